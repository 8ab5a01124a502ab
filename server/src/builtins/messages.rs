//! What a mod sends to clients.

use super::rerelease::message_arguments;
use crate::sim::sound::start_sound;
use crate::state::LIGHT_STYLES;
use crate::{Builtin, Destination, Engines, Message, Result, Server, fault};
use pegasus_protocol::Write;
use pegasus_text::readable;
use pegasus_vm::{Entity, truncate};
use std::sync::Arc;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(8, "sound", sound),
    Builtin::new(21, "stuffcmd", stuffcmd),
    Builtin::new(23, "bprint", |server| bprint(server, message_arguments(server, 0)?)),
    Builtin::new(24, "sprint", |server| {
        tell(server, Message::Print(message_arguments(server, 1)?))
    }),
    Builtin::new(35, "lightstyle", lightstyle),
    Builtin::new(48, "particle", particle),
    Builtin::new(52, "WriteByte", |server| write_whole(server, Write::Byte)),
    Builtin::new(53, "WriteChar", |server| write_whole(server, Write::Char)),
    Builtin::new(54, "WriteShort", |server| write_whole(server, Write::Short)),
    Builtin::new(55, "WriteLong", |server| write_whole(server, Write::Long)),
    Builtin::new(56, "WriteCoord", |server| write(server, Write::Coord(server.float_argument(1)))),
    Builtin::new(57, "WriteAngle", |server| write(server, Write::Angle(server.float_argument(1)))),
    Builtin::new(58, "WriteString", |server| {
        write(server, Write::String(server.translations.get(server.text_argument(1)?).to_vec()))
    }),
    Builtin::new(59, "WriteEntity", |server| write(server, Write::Entity(server.vm.argument(1)))),
    Builtin::new(73, "centerprint", |server| {
        tell(server, Message::CenterPrint(message_arguments(server, 1)?))
    }),
    Builtin::new(74, "ambientsound", ambientsound),
];

/// The name in the argument at `index`, if that sound can play.
fn precached_sound(server: &mut Server, index: usize) -> Result<Option<Vec<u8>>> {
    let name = server.string_argument(index)?;
    if server.state.precache.sounds.contains_key(name) {
        return Ok(Some(name.to_vec()));
    }
    if !name.is_empty() {
        server.note("sounds played without a precache", readable(name));
    }
    Ok(None)
}

fn sound(server: &mut Server) -> Result {
    let (entity, channel) = (server.entity_argument(0)?, truncate(server.float_argument(1)));
    let (volume, attenuation) = (server.float_argument(3), server.float_argument(4));
    if !(0..=7).contains(&channel) {
        fault!("sound: channel {channel} is outside 0 to 7");
    } else if !(0..=255).contains(&truncate(volume * 255.0)) {
        fault!("sound: volume {volume} is outside 0 to 1");
    } else if !attenuation.is_nan() && !(0.0..=4.0).contains(&attenuation) {
        fault!("sound: attenuation {attenuation} is outside 0 to 4");
    }
    if let Some(name) = precached_sound(server, 2)? {
        start_sound(server, entity, channel as u8, name, [volume, attenuation]);
    }
    Ok(())
}

fn ambientsound(server: &mut Server) -> Result {
    if let Some(name) = precached_sound(server, 1)? {
        let origin = server.vector_argument(0);
        let (volume, attenuation) = (server.float_argument(2), server.float_argument(3));
        server.send(Destination::Init, Message::AmbientSound { origin, name, volume, attenuation });
    }
    Ok(())
}

fn particle(server: &mut Server) -> Result {
    let (origin, direction) = (server.vector_argument(0), server.vector_argument(1));
    let (colour, count) = (server.float_argument(2), server.float_argument(3));
    server.send(Destination::Broadcast, Message::Particle { origin, direction, colour, count });
    Ok(())
}

fn lightstyle(server: &mut Server) -> Result {
    let (style, pattern) = (truncate(server.float_argument(0)), server.text_argument(1)?.to_vec());
    let styles = Arc::make_mut(&mut server.state.light_styles);
    styles.resize(LIGHT_STYLES, Vec::new());
    let Some(kept) = styles.get_mut(style as usize) else {
        server.would_stop(Engines::Id, "a light style outside 0 to 63");
        return Ok(());
    };
    kept.clone_from(&pattern);
    server.send(Destination::Each, Message::LightStyle { style, pattern });
    Ok(())
}

pub(super) fn bprint(server: &mut Server, text: Vec<u8>) -> Result {
    server.send(Destination::Each, Message::Print(text));
    Ok(())
}

/// Sends a message to the client in the first argument.
pub(super) fn tell(server: &mut Server, message: Message) -> Result {
    let client = server.entity_argument(0)?;
    if server.is_client_slot(client) {
        server.send(Destination::One(client), message);
    } else {
        server.note("messages sent to something other than a client", server.describe(client));
    }
    Ok(())
}

/// Passes a client slot, and faults on any other entity.
pub(super) fn require_client(server: &Server, entity: Entity, role: &str) -> Result<Entity> {
    if !server.is_client_slot(server.vm.check_entity(entity)?) {
        fault!("{role} must be a client, not {}", server.describe(entity));
    }
    Ok(entity)
}

fn stuffcmd(server: &mut Server) -> Result {
    require_client(server, server.vm.argument(0), "stuffcmd's first argument")?;
    tell(server, Message::StuffCmd(server.joined_arguments(1)?))
}

fn write_whole(server: &mut Server, kind: fn(i32) -> Write) -> Result {
    write(server, kind(truncate(server.float_argument(1))))
}

#[doc(alias = "WriteDest")]
fn write(server: &mut Server, value: Write) -> Result {
    let to = match truncate(server.float_argument(0)) {
        0 => Destination::Broadcast,
        1 => Destination::One(require_client(server, server.globals().msg_entity, "msg_entity")?),
        2 => Destination::All,
        3 => Destination::Init,
        other => fault!("there is no message destination {other}"),
    };
    server.send(to, Message::Write(value));
    Ok(())
}
