//! The server's console: printing, errors, cvars and commands.

use super::messages::require_client;
use super::rerelease::message_arguments;
use crate::host::budget::{BYTE, CALL, VISIT};
use crate::sim::client_commands::{run_client_command, set_colours};
use crate::sim::client_fields;
use crate::sim::console::create_cvar;
use crate::{Builtin, Engines, Result, Server, Value, fault, json_text, whole_fields};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, FaultKind, truncate};
use serde_json::json;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(6, "break", |_| fault!("the mod called break(), which crashes Quake")),
    Builtin::new(10, "error", error),
    Builtin::new(11, "objerror", objerror),
    Builtin::new(25, "dprint", dprint),
    Builtin::new(28, "coredump", |server| dump(server, server.entities().collect())),
    Builtin::new(31, "eprint", |server| dump(server, vec![server.entity_argument(0)?])),
    Builtin::new(45, "cvar", cvar),
    Builtin::new(46, "localcmd", localcmd),
    Builtin::new(70, "changelevel", changelevel),
    Builtin::new(72, "cvar_set", cvar_set),
    Builtin::new(78, "setspawnparms", setspawnparms),
    Builtin::new(93, "registercvar", registercvar),
    Builtin::new(99, "checkextension", checkextension),
    Builtin::new(103, "qsg_cvar_string", cvar_string),
    Builtin::new(339, "print", dprint),
    Builtin::new(401, "setcolor", setcolor),
    Builtin::new(440, "clientcommand", clientcommand),
    Builtin::new(448, "cvar_string", cvar_string),
    Builtin::new(495, "cvar_type", |server| {
        server.answer(f32::from(server.state.cvars.text(server.string_argument(0)?).is_some()))
    }),
];

fn dprint(server: &mut Server) -> Result {
    let text = message_arguments(server, 0)?;
    server.print(&text);
    Ok(())
}

/// Prints the fields that are not zero, one a line.
fn dump(server: &mut Server, entities: Vec<Entity>) -> Result {
    let fields = whole_fields(server.vm.program().progs());
    server.charge(server.vm.program().progs().field_defs.len() * 8 * CALL);
    for entity in entities {
        let is_live = server.is_live(entity);
        let state = if is_live { "" } else { " (removed)" };
        server.print(format!("\nEDICT {}:{state}\n", entity.0).as_bytes());
        for def in fields.iter().filter(|_| is_live) {
            server.spend(VISIT)?;
            let words = &server.vm.entity_words(entity)[def.offset.into()..][..def.kind.words()];
            if words.iter().any(|&word| word != 0) {
                let name = readable(server.vm.program().progs().string(def.name));
                let line = format!("{name:<14} {}\n", Value::read(&server.vm, def.kind, words));
                server.charge(line.len() * 8 * BYTE);
                server.print(line.as_bytes());
            }
        }
    }
    Ok(())
}

/// What the mod gave `error` or `objerror` to say.
fn error_text(server: &Server) -> Result<String> {
    Ok(readable(&message_arguments(server, 0)?).trim_end().into())
}

fn complaint(server: &Server, text: &str) -> Result<String> {
    Ok(format!("{text}; self is {}", server.describe(server.this()?)))
}

fn error(server: &mut Server) -> Result {
    let complaint = complaint(server, &error_text(server)?)?;
    Err(Fault::of_kind(FaultKind::Error, format!("the mod called error(): {complaint}")))
}

/// Unlike `error`, this only removes `self`.
fn objerror(server: &mut Server) -> Result {
    let (entity, text) = (server.this()?, error_text(server)?);
    let complaint = complaint(server, &text)?;
    if entity == Entity::WORLD {
        return Err(Fault::of_kind(
            FaultKind::Error,
            format!("the mod called objerror(): {complaint}"),
        ));
    }
    server.would_stop(Engines::Id, &format!("objerror in {}: {text}", server.caller()));
    server.note("entities removed by objerror", complaint);
    server.remove(entity)
}

fn cvar(server: &mut Server) -> Result {
    let name = server.string_argument(0)?;
    let value = server.cvar(name);
    server.state.extensions_offered |= name == b"pr_checkextension" && value != 0.0;
    server.answer(value)
}

fn cvar_set(server: &mut Server) -> Result {
    let (name, value) = (server.string_argument(0)?.to_vec(), server.joined_arguments(1)?);
    if server.state.cvars.text(&name).is_some() {
        server.set_cvar(&name, &value);
    } else {
        server.note("cvars set by the mod that do not exist (--set creates one)", readable(&name));
    }
    Ok(())
}

/// Creates a cvar, and says whether it is new.
fn registercvar(server: &mut Server) -> Result {
    let (name, value) = (server.text_argument(0)?.to_vec(), server.text_argument(1)?.to_vec());
    let is_new = server.state.cvars.text(&name).is_none() && create_cvar(server, &name, &value);
    server.answer(f32::from(is_new))
}

fn cvar_string(server: &mut Server) -> Result {
    let text = server.state.cvars.text(&server.joined_arguments(0)?).unwrap_or_default().to_vec();
    server.answer_text(&text)
}

fn localcmd(server: &mut Server) -> Result {
    let text = server.joined_arguments(0)?;
    server.state.commands.append(&text);
    server.emit("localcmd", None, |_| json!({ "text": json_text(&text) }));
    Ok(())
}

fn changelevel(server: &mut Server) -> Result {
    let map = server.text_argument(0)?.to_vec();
    if server.state.next_map.is_none() {
        server.state.commands.append(&[b"changelevel ", map.as_slice(), b"\n"].concat());
        server.emit("changelevel", None, |_| json!({ "text": json_text(&map) }));
        server.state.next_map = Some(map);
    }
    Ok(())
}

/// The first argument, if it is a client in the game. The extensions only warn of any other entity.
pub(super) fn client_argument(server: &mut Server) -> Result<Option<Entity>> {
    let entity = server.entity_argument(0)?;
    if !server.is_client(entity) {
        server.note("commands for something other than a client, ignored in", server.caller());
    }
    Ok(server.is_client(entity).then_some(entity))
}

fn clientcommand(server: &mut Server) -> Result {
    let Some(client) = client_argument(server)? else { return Ok(()) };
    let text = server.text_argument(1)?.to_vec();
    run_client_command(server, client, &text)
}

/// The shirt is in the high four bits, and the trousers in the low four.
fn setcolor(server: &mut Server) -> Result {
    let Some(client) = client_argument(server)? else { return Ok(()) };
    let colours = truncate(server.float_argument(1)) as u8;
    set_colours(server, client, colours);
    server.emit("colours", None, |_| json!({ "entity": client.0, "colours": colours }));
    Ok(())
}

fn setspawnparms(server: &mut Server) -> Result {
    let client = require_client(server, server.vm.argument(0), "setspawnparms's argument")?;
    server.globals_mut().parms = server.client(client).parms;
    Ok(())
}

fn checkextension(server: &mut Server) -> Result {
    let asked = server.string_argument(0)?.to_ascii_uppercase();
    let known =
        server.extensions.names.iter().any(|name| asked.eq_ignore_ascii_case(name.as_bytes()));
    client_fields::enable(server, &asked);
    server.answer(f32::from(known))
}
