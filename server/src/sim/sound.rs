//! Sounds, which both the physics and the mod start.

use crate::{Server, json_text};
use pegasus_vm::Entity;
use serde_json::{Value, json};

/// The size of the message in id's protocol. It takes a byte more for a volume or an attenuation.
pub(crate) const SOUND_BYTES: u64 = 11;

/// A splash or a thud from the physics.
#[doc(alias = "SV_StartSound")]
pub(crate) fn engine_sound(server: &mut Server, entity: Entity, name: &[u8]) {
    server.state.counters.broadcast_bytes += SOUND_BYTES;
    server.emit("sound", None, |server| sound_event(server, entity, name, 0, [1.0, 1.0]));
}

pub(crate) fn sound_event(
    server: &Server,
    entity: Entity,
    name: &[u8],
    channel: i32,
    [volume, attenuation]: [f32; 2],
) -> Value {
    json!({
        "entity": entity.0,
        "name": json_text(name),
        "origin": server.entity(entity).centre().to_array(),
        "channel": channel,
        "volume": volume,
        "attenuation": attenuation,
    })
}
