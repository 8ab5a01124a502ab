//! From the game's messages to the protocol's: names become numbers, and floats become bytes.

use crate::Message;
use crate::state::LIGHT_STYLES;
use crate::state::precache::Precache;
use pegasus_protocol::{
    Angles, LocalSound, Protocol, ServerMessage, Sound, StaticSound, TempEntity,
};
use pegasus_vm::truncate;

/// Makes a client print a line in colour, and beep.
const CHAT_MARK: u8 = 1;

/// C's cast on x86-64: the low bits of the whole part.
pub(super) fn byte(value: f32) -> u8 {
    truncate(value) as u8
}

/// `None` for what the engine leaves out, such as a sound that the protocol cannot number. A static
/// entity needs more than the precache, and is left to the caller.
#[inline]
pub(crate) fn translate(
    message: &Message,
    precache: &Precache,
    protocol: Protocol,
) -> Option<ServerMessage> {
    let sound_number = |name: &[u8]| {
        let number = *precache.sounds.get(name)? as u16;
        (protocol.is_extended() || number <= 255).then_some(number)
    };
    Some(match *message {
        Message::Print(ref text) => ServerMessage::Print(text.clone()),
        Message::Chat(ref text) => ServerMessage::Print([&[CHAT_MARK], &text[..]].concat()),
        Message::CenterPrint(ref text) => ServerMessage::CenterPrint(text.clone()),
        Message::StuffCmd(ref text) => ServerMessage::StuffText(text.clone()),
        Message::Sound { entity, channel, ref name, origin, volume, attenuation } => {
            let sound = Sound {
                entity: entity.0 as u16,
                channel,
                sound: sound_number(name)?,
                volume: byte(volume * 255.0),
                attenuation: (attenuation != 1.0).then(|| byte(attenuation * 64.0)),
                origin,
            };
            (protocol.is_extended() || !sound.is_large()).then_some(ServerMessage::Sound(sound))?
        }
        Message::AmbientSound { origin, ref name, volume, attenuation } => {
            let (volume, attenuation) = (byte(volume * 255.0), byte(attenuation * 64.0));
            let sound = sound_number(name)?;
            ServerMessage::SpawnStaticSound(StaticSound { origin, sound, volume, attenuation })
        }
        Message::LocalSound(ref name) => ServerMessage::LocalSound(LocalSound(sound_number(name)?)),
        Message::Particle { origin, direction, colour, count } => ServerMessage::Particle {
            origin,
            direction: direction
                .to_array()
                .map(|part| truncate(part * 16.0).clamp(-128, 127) as i8),
            count: byte(count),
            colour: byte(colour),
        },
        Message::Explosion { origin, colour, colours } => {
            // Clients divide by the number of colours.
            let (colour, colours) = (byte(colour), byte(colours).max(1));
            ServerMessage::TempEntity(TempEntity::ColouredExplosion { origin, colour, colours })
        }
        Message::LightStyle { style, ref pattern } if (style as usize) < LIGHT_STYLES => {
            ServerMessage::LightStyle { style: style as u8, pattern: pattern.clone() }
        }
        Message::LightStyle { .. } | Message::Static { .. } => return None,
        Message::Damage { taken, saved, source } => {
            ServerMessage::Damage { saved: byte(saved), taken: byte(taken), source }
        }
        Message::View(angles) => ServerMessage::SetAngle(Angles(angles)),
        Message::Write(ref write) => ServerMessage::Raw(write.clone()),
    })
}
