//! Every message that a client sends.

use crate::{Cause, Protocol, Reader, Result, Wire, Writer};
use glam::Vec3;

/// A message from a client, named as its `clc_` constant is.
///
/// With ProQuake's [fine aim](crate::control::Request::Connect), a client of protocol 15 codes its
/// messages as in [`Protocol::FITZQUAKE`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientMessage {
    /// Keeps a connection alive.
    Nop,
    /// Ends it.
    Disconnect,
    /// What the player holds down.
    Move(Move),
    /// A console command for the server, such as `say hello` or the signon's `prespawn`.
    StringCmd(Vec<u8>),
}

/// A player's keys and aim in one frame. Reading refuses a number that is not finite.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "usercmd_t")]
pub struct Move {
    /// The server's time as the client last heard it.
    pub time: f32,
    /// Pitch, yaw and roll.
    pub angles: Vec3,
    /// The speed wished for: forward, to the right and up.
    pub wish: [i16; 3],
    /// Whether the trigger is held.
    pub attack: bool,
    /// Whether the jump key is held.
    pub jump: bool,
    /// An impulse, or 0.
    pub impulse: u8,
}

impl ClientMessage {
    /// The bytes of a packet's messages.
    pub fn encode(messages: &[Self], protocol: Protocol) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut out = Writer::new(&mut bytes, protocol);
        messages.iter().for_each(|message| out.put(message));
        bytes
    }

    /// The messages in a packet.
    #[doc(alias = "SV_ReadClientMessage")]
    pub fn decode(bytes: &[u8], protocol: Protocol) -> Result<Vec<Self>> {
        let mut from = Reader::new(bytes, protocol);
        std::iter::from_fn(|| (!from.is_empty()).then(|| from.get())).collect()
    }
}

impl Wire for ClientMessage {
    fn write(&self, out: &mut Writer<'_>) {
        match self {
            Self::Nop => out.put(&1u8),
            Self::Disconnect => out.put(&2u8),
            Self::Move(keys) => {
                out.put(&3u8);
                out.put(keys);
            }
            Self::StringCmd(text) => {
                out.put(&4u8);
                out.put(text);
            }
        }
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok(match from.get::<u8>()? {
            1 => Self::Nop,
            2 => Self::Disconnect,
            3 => Self::Move(from.get()?),
            4 => Self::StringCmd(from.get()?),
            number => return Err(from.error(Cause::Unknown("client message", number.into()))),
        })
    }
}

impl Wire for Move {
    fn write(&self, out: &mut Writer<'_>) {
        out.put(&self.time);
        let angle = if out.protocol.is_extended() { Writer::angle16 } else { Writer::angle };
        self.angles.to_array().into_iter().for_each(|part| angle(out, part));
        out.put(&self.wish);
        out.bytes(&[u8::from(self.attack) | u8::from(self.jump) << 1, self.impulse]);
    }

    #[doc(alias = "SV_ReadClientMove")]
    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let angle = if from.protocol.is_extended() { Reader::angle16 } else { Reader::angle };
        let time: f32 = from.get()?;
        let angles = Vec3::new(angle(from)?, angle(from)?, angle(from)?);
        if !(time.is_finite() && angles.is_finite()) {
            return Err(from.error(Cause::NotFinite));
        }
        let (wish, buttons, impulse) = (from.get()?, from.get::<u8>()?, from.get()?);
        Ok(Self { time, angles, wish, attack: buttons & 1 != 0, jump: buttons & 2 != 0, impulse })
    }
}
