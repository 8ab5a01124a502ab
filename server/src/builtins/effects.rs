//! Extensions that only draw. Where the protocol has no message for one, a call becomes an event
//! that names its arguments.

use crate::{Builtin, Destination, Message, Result, Server, Value, json_text};
use Argument::*;
use pegasus_progs::Kind;
use pegasus_vm::{Entity, truncate};
use serde_json::{Map, json};
use std::sync::Arc;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(232, "clientstat", |server| {
        show(server, "clientstat", &[Float("number"), Float("type"), Field("field")])
    }),
    Builtin::new(233, "globalstat", |server| {
        show(server, "globalstat", &[Float("number"), Float("type"), Text("name")])
    }),
    Builtin::new(336, "trailparticles", |server| {
        show(server, "trailparticles", &[Unnamed, Unnamed, Vector("start"), Vector("end")])
    }),
    Builtin::new(335, "particleeffectnum", particleeffectnum),
    Builtin::new(337, "pointparticles", |server| {
        let arguments = [Effect("name"), Vector("origin"), Vector("direction"), Float("count")];
        show(server, "pointparticles", &arguments)
    }),
    Builtin::new(409, "te_particlerain", |server| show(server, "rain", WEATHER)),
    Builtin::new(410, "te_particlesnow", |server| show(server, "snow", WEATHER)),
    Builtin::new(427, "te_explosion2", |server| {
        let (origin, [colour, colours]) =
            (server.vector_argument(0), [1, 2].map(|index| server.float_argument(index)));
        server.send(Destination::Broadcast, Message::Explosion { origin, colour, colours });
        Ok(())
    }),
];

const WEATHER: &[Argument] =
    &[Vector("mins"), Vector("maxs"), Vector("velocity"), Float("count"), Float("colour")];
/// Past this many effects, a new one gets the number 0, which draws nothing.
const MAX_EFFECTS: usize = 1024;

/// What an argument is, and its name in the event.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    /// Whom the event is for.
    Client,
    /// Left out of the event, as engines disagree on what it is.
    Unnamed,
    Float(&'static str),
    Vector(&'static str),
    Text(&'static str),
    Field(&'static str),
    Effect(&'static str),
}

pub(super) fn show(server: &mut Server, kind: &'static str, arguments: &[Argument]) -> Result {
    let client = matches!(arguments, [Client, ..]).then(|| server.vm.argument::<Entity>(0));
    server.emit(kind, client, |server| {
        let given = arguments.iter().take(server.vm.argument_count()).enumerate();
        let named = given.filter_map(|(index, &argument)| describe(server, index, argument));
        named.map(|(name, value)| (name.into(), value)).collect::<Map<_, _>>().into()
    });
    Ok(())
}

fn describe(
    server: &Server,
    index: usize,
    argument: Argument,
) -> Option<(&'static str, serde_json::Value)> {
    Some(match argument {
        Client | Unnamed => return None,
        Float(name) => (name, json!(server.float_argument(index))),
        Vector(name) => (name, json!(server.vector_argument(index).to_array())),
        Text(name) => {
            (name, json_text(server.translations.get(server.text_argument(index).ok()?)).into())
        }
        Field(name) => {
            let field = Value::read(&server.vm, Kind::Field, &[server.vm.argument(index)]);
            (name, field.to_string().into())
        }
        Effect(name) => {
            let place = (truncate(server.float_argument(index)) as usize).checked_sub(1)?;
            (name, json_text(server.state.precache.effects.get(place)?).into())
        }
    })
}

fn particleeffectnum(server: &mut Server) -> Result {
    let name = server.text_argument(0)?.to_vec();
    server.charge(server.state.precache.effects.len() * (1 + name.len()));
    let effects = &server.state.precache.effects;
    let number = match effects.iter().position(|known| known.eq_ignore_ascii_case(&name)) {
        Some(place) => place + 1,
        None if name.is_empty() || effects.len() == MAX_EFFECTS => 0,
        None => {
            let effects = &mut Arc::make_mut(&mut server.state.precache).effects;
            effects.push(name);
            effects.len()
        }
    };
    server.answer(number as f32)
}
