//! What a mod or the engine tells clients. Events, demos, the network and the profiler's byte
//! counts all derive from these values.

use crate::Fields;
use glam::Vec3;
use pegasus_protocol::Write;
use pegasus_vm::{Entity, Vm};

/// Whom a message is for, and by which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// `MSG_BROADCAST`: everyone, in this frame's datagram, which may be lost.
    Broadcast,
    /// `MSG_ONE`: one client, reliably.
    One(Entity),
    /// `MSG_ALL`: everyone, reliably, after what each is sent alone in this frame.
    All,
    /// `MSG_INIT`: everyone who enters this level from now on.
    Init,
    /// Everyone, reliably, in order with what each is sent alone, as by `bprint`.
    Each,
}

impl Destination {
    /// The client, if it is for only one.
    pub fn client(self) -> Option<Entity> {
        if let Self::One(client) = self { Some(client) } else { None }
    }
}

/// A message as the game gives it: with names and not precache numbers, and nothing rounded.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are named as the builtins' arguments are")]
#[non_exhaustive]
pub enum Message {
    /// `bprint` and `sprint`.
    Print(Vec<u8>),
    /// A line that a player said, which clients print in colour and with a beep.
    Chat(Vec<u8>),
    /// `centerprint`.
    CenterPrint(Vec<u8>),
    /// `stuffcmd`.
    StuffCmd(Vec<u8>),
    /// `sound`, or a splash or a thud from the physics.
    Sound {
        entity: Entity,
        channel: u8,
        name: Vec<u8>,
        origin: Vec3,
        volume: f32,
        attenuation: f32,
    },
    /// `ambientsound`.
    AmbientSound { origin: Vec3, name: Vec<u8>, volume: f32, attenuation: f32 },
    /// `localsound`, by the sound's name.
    LocalSound(Vec<u8>),
    /// `particle`.
    Particle { origin: Vec3, direction: Vec3, colour: f32, count: f32 },
    /// `te_explosion2`.
    Explosion { origin: Vec3, colour: f32, colours: f32 },
    /// `lightstyle`.
    LightStyle { style: i32, pattern: Vec<u8> },
    /// `makestatic`, of an entity that has not been removed yet.
    Static { entity: Entity, model: Vec<u8>, frame: f32, skin: f32, origin: Vec3, angles: Vec3 },
    /// A client's `.dmg_take` and `.dmg_save` at the end of a frame, and where they came from.
    Damage { taken: f32, saved: f32, source: Vec3 },
    /// A client's `.angles` at the end of a frame in which `.fixangle` was set.
    View(Vec3),
    /// One call of a `Write*` builtin.
    Write(Write),
}

impl Message {
    /// Its text, or the name of its sound or model.
    pub(crate) fn text(&self) -> &[u8] {
        match self {
            Self::Print(text)
            | Self::Chat(text)
            | Self::CenterPrint(text)
            | Self::StuffCmd(text)
            | Self::Sound { name: text, .. }
            | Self::AmbientSound { name: text, .. }
            | Self::LocalSound(text)
            | Self::LightStyle { pattern: text, .. }
            | Self::Static { model: text, .. }
            | Self::Write(Write::String(text)) => text,
            _ => &[],
        }
    }
}

/// What a client is told only once: that it was hurt, and that its view was turned.
pub(crate) fn feedback(vm: &Vm, client: Entity) -> [Option<Message>; 2] {
    let &Fields { dmg_take: taken, dmg_save: saved, dmg_inflictor, fixangle, angles, .. } =
        vm.entity(client);
    let damage = (taken != 0.0 || saved != 0.0).then(|| {
        let inflictor = vm.check_entity(dmg_inflictor).unwrap_or(Entity::WORLD);
        Message::Damage { taken, saved, source: vm.entity::<Fields>(inflictor).centre() }
    });
    [damage, (fixangle != 0.0).then_some(Message::View(angles))]
}
