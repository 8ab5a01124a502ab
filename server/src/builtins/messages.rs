//! What a mod sends to clients. With no clients to draw it, each message becomes an event.

use super::rerelease::message_arguments;
use crate::sim::sound::{SOUND_BYTES, sound_event};
use crate::state::LIGHT_STYLES;
use crate::{Builtin, Result, Server, fault, json_text};
use pegasus_text::readable;
use pegasus_vm::{Entity, truncate};
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(8, "sound", sound),
    Builtin::new(21, "stuffcmd", stuffcmd),
    Builtin::new(23, "bprint", |server| {
        send_text(server, "print", None, &message_arguments(server, 0)?)
    }),
    Builtin::new(24, "sprint", |server| tell(server, "print", &message_arguments(server, 1)?)),
    Builtin::new(35, "lightstyle", lightstyle),
    Builtin::new(48, "particle", particle),
    Builtin::new(52, "WriteByte", |server| write_whole(server, 1)),
    Builtin::new(53, "WriteChar", |server| write_whole(server, 1)),
    Builtin::new(54, "WriteShort", |server| write_whole(server, 2)),
    Builtin::new(55, "WriteLong", |server| write_whole(server, 4)),
    Builtin::new(56, "WriteCoord", |server| {
        write(server, 2, |server| server.float_argument(1).into())
    }),
    Builtin::new(57, "WriteAngle", |server| {
        write(server, 1, |server| server.float_argument(1).into())
    }),
    Builtin::new(58, "WriteString", write_string),
    Builtin::new(59, "WriteEntity", |server| {
        write(server, 2, |server| server.vm.argument::<u32>(1).into())
    }),
    Builtin::new(73, "centerprint", |server| {
        tell(server, "centerprint", &message_arguments(server, 1)?)
    }),
    Builtin::new(74, "ambientsound", ambientsound),
];

const PARTICLE_BYTES: u64 = 12;

/// The string argument at `index`, for an event; the builtin has already checked it.
fn text_at(server: &Server, index: usize) -> &[u8] {
    server.text_argument(index).unwrap_or_default()
}

/// Whether the sound named by the argument at `index` can play.
fn is_precached(server: &mut Server, index: usize) -> Result<bool> {
    let name = server.string_argument(index)?;
    let precached = server.state.precache.sounds.contains(name);
    if !precached && !name.is_empty() {
        server.note("sounds played without a precache", readable(name));
    }
    Ok(precached)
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
    if is_precached(server, 2)? {
        server.state.counters.broadcast_bytes +=
            SOUND_BYTES + u64::from(volume != 1.0) + u64::from(attenuation != 1.0);
        server.emit("sound", None, |server| {
            sound_event(server, entity, text_at(server, 2), channel, [volume, attenuation])
        });
    }
    Ok(())
}

fn ambientsound(server: &mut Server) -> Result {
    if is_precached(server, 1)? {
        server.emit("ambientsound", None, |server| {
            json!({
                "origin": server.vector_argument(0).to_array(),
                "name": json_text(text_at(server, 1)),
                "volume": server.float_argument(2),
                "attenuation": server.float_argument(3),
            })
        });
    }
    Ok(())
}

fn particle(server: &mut Server) -> Result {
    server.state.counters.broadcast_bytes += PARTICLE_BYTES;
    server.emit("particle", None, |server| {
        json!({
            "origin": server.vector_argument(0).to_array(),
            "direction": server.vector_argument(1).to_array(),
            "colour": server.float_argument(2),
            "count": server.float_argument(3),
        })
    });
    Ok(())
}

fn lightstyle(server: &mut Server) -> Result {
    let (style, pattern) = (truncate(server.float_argument(0)), server.text_argument(1)?.to_vec());
    server.emit("lightstyle", None, |_| json!({ "style": style, "pattern": json_text(&pattern) }));
    let styles = Arc::make_mut(&mut server.state.light_styles);
    styles.resize(LIGHT_STYLES, Vec::new());
    if let Some(kept) = styles.get_mut(style as usize) {
        *kept = pattern;
    }
    Ok(())
}

pub(super) fn send_text(
    server: &mut Server,
    kind: &'static str,
    client: Option<Entity>,
    text: &[u8],
) -> Result {
    server.emit(kind, client, |_| json!({ "text": json_text(text) }));
    Ok(())
}

/// Sends text to the client in the first argument.
pub(super) fn tell(server: &mut Server, kind: &'static str, text: &[u8]) -> Result {
    let client = server.entity_argument(0)?;
    if !server.is_client_slot(client) {
        server.note("messages sent to something other than a client", server.describe(client));
        return Ok(());
    }
    send_text(server, kind, Some(client), text)
}

/// Passes a client slot, and faults on any other entity.
pub(super) fn require_client(server: &Server, entity: Entity, role: &str) -> Result<Entity> {
    if !server.is_client_slot(server.vm.check_entity(entity)?) {
        fault!("{role} must be a client, not {}", server.describe(entity));
    }
    Ok(entity)
}

fn stuffcmd(server: &mut Server) -> Result {
    let client = require_client(server, server.vm.argument(0), "stuffcmd's first argument")?;
    send_text(server, "stuffcmd", Some(client), &server.joined_arguments(1)?)
}

fn write_whole(server: &mut Server, bytes: usize) -> Result {
    write(server, bytes, |server| truncate(server.float_argument(1)).into())
}

fn write_string(server: &mut Server) -> Result {
    let text = server.translations.get(server.text_argument(1)?).to_vec();
    write(server, text.len() + 1, |_| json_text(&text).into())
}

/// Adds a value to a raw message. A run of writes to one destination makes one event.
fn write(server: &mut Server, bytes: usize, value: impl FnOnce(&Server) -> Value) -> Result {
    const MAX_VALUES: usize = 16;
    let (channel, client) = match truncate(server.float_argument(0)) {
        0 => ("broadcast", None),
        1 => ("one", Some(require_client(server, server.globals().msg_entity, "msg_entity")?)),
        2 => ("all", None),
        3 => ("init", None),
        other => fault!("there is no message destination {other}"),
    };
    if channel == "broadcast" {
        server.state.counters.broadcast_bytes += bytes as u64;
    }
    if !server.options.events {
        return Ok(());
    }
    let value = value(server);
    server.output.count(&value);
    if server.output.has_room()
        && let Some(last) = server.output.events.last_mut()
        && (last.kind, last.client) == ("message", client)
        && last.data["channel"] == channel
        && let Some(values) =
            last.data["values"].as_array_mut().filter(|values| values.len() < MAX_VALUES)
    {
        values.push(value);
        last.data["bytes"] = (last.data["bytes"].as_u64().unwrap_or(0) + bytes as u64).into();
    } else {
        server.emit(
            "message",
            client,
            |_| json!({ "channel": channel, "values": [value], "bytes": bytes }),
        );
    }
    Ok(())
}
