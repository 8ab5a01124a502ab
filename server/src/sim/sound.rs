//! Sounds, which both the physics and the mod start.

use crate::{Destination, Message, Server};
use pegasus_vm::Entity;

/// A splash or a thud from the physics.
pub(crate) fn engine_sound(server: &mut Server, entity: Entity, name: &[u8]) {
    start_sound(server, entity, 0, name.to_vec(), [1.0, 1.0]);
}

#[doc(alias = "SV_StartSound")]
pub(crate) fn start_sound(
    server: &mut Server,
    entity: Entity,
    channel: u8,
    name: Vec<u8>,
    [volume, attenuation]: [f32; 2],
) {
    let origin = server.entity(entity).centre();
    let sound = Message::Sound { entity, channel, name, origin, volume, attenuation };
    server.send(Destination::Broadcast, sound);
}
