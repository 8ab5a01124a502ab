//! Sounds, and temporary entities such as explosions and lightning.

use crate::flags::Flags;
use crate::{Cause, Reader, Result, Wire, Writer};
use glam::Vec3;

const VOLUME: u32 = 1 << 0;
const ATTENUATION: u32 = 1 << 1;
const LARGE_ENTITY: u32 = 1 << 3;
const LARGE_SOUND: u32 = 1 << 4;

/// A sound that an entity makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// Which entity.
    pub entity: u16,
    /// From 1 to 7, it cuts off the entity's last sound on that channel.
    pub channel: u8,
    /// The sound's place in the precache.
    pub sound: u16,
    /// Out of 255.
    pub volume: u8,
    /// In 64ths; `None` is 1.
    pub attenuation: Option<u8>,
    /// Where it is heard from.
    pub origin: Vec3,
}

impl Sound {
    /// Whether its numbers are too large for protocol 15.
    pub fn is_large(&self) -> bool {
        self.flags().has(LARGE_ENTITY | LARGE_SOUND)
    }

    fn flags(&self) -> Flags {
        Flags::of([
            (VOLUME, self.volume != u8::MAX),
            (ATTENUATION, self.attenuation.is_some()),
            (LARGE_ENTITY, self.entity >= 1 << 13 || self.channel >= 8),
            (LARGE_SOUND, self.sound > 255),
        ])
    }
}

impl Wire for Sound {
    fn write(&self, out: &mut Writer<'_>) {
        let flags = self.flags();
        out.put(&(flags.0 as u8));
        out.put_some(flags.has(VOLUME).then_some(self.volume));
        out.put_some(self.attenuation);
        if flags.has(LARGE_ENTITY) {
            out.put(&self.entity);
            out.put(&self.channel);
        } else {
            out.put(&(self.entity << 3 | u16::from(self.channel)));
        }
        out.index(self.sound, flags.has(LARGE_SOUND));
        out.put(&self.origin);
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let flags = Flags(from.get::<u8>()?.into());
        let volume = from.get_if(flags.has(VOLUME))?.unwrap_or(u8::MAX);
        let attenuation = from.get_if(flags.has(ATTENUATION))?;
        let (entity, channel) = match from.get::<u16>()? {
            entity if flags.has(LARGE_ENTITY) => (entity, from.get()?),
            both => (both >> 3, both as u8 & 7),
        };
        let sound = from.index(flags.has(LARGE_SOUND))?;
        Ok(Self { entity, channel, sound, volume, attenuation, origin: from.get()? })
    }
}

/// A sound for one player, which comes from nowhere. It holds the sound's place in the precache.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalSound(pub u16);

impl Wire for LocalSound {
    fn write(&self, out: &mut Writer<'_>) {
        let flags = Flags::of([(LARGE_SOUND, self.0 > 255)]);
        out.put(&(flags.0 as u8));
        out.index(self.0, flags.has(LARGE_SOUND));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        let flags = Flags(from.get::<u8>()?.into());
        from.index(flags.has(LARGE_SOUND)).map(Self)
    }
}

/// A sound that loops for the whole level.
#[derive(Clone, Debug, PartialEq)]
pub struct StaticSound {
    /// Where it is heard from.
    pub origin: Vec3,
    /// The sound's place in the precache.
    pub sound: u16,
    /// Out of 255.
    pub volume: u8,
    /// In 64ths.
    pub attenuation: u8,
}

impl StaticSound {
    /// Whether its number is too large for protocol 15.
    pub fn is_large(&self) -> bool {
        self.sound > 255
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.put(&self.origin);
        out.index(self.sound, self.is_large());
        out.bytes(&[self.volume, self.attenuation]);
    }

    pub(crate) fn read(from: &mut Reader<'_>, large: bool) -> Result<Self> {
        let (origin, sound) = (from.get()?, from.index(large)?);
        Ok(Self { origin, sound, volume: from.get()?, attenuation: from.get()? })
    }
}

const COLOURED_EXPLOSION: u8 = 12;

/// An effect that a client draws by itself. A `kind` is one of QuakeC's `TE_` numbers.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum TempEntity {
    /// An impact, an explosion, a splash or a teleport: kinds 0 to 4, 7, 8, 10 and 11.
    Point { kind: u8, origin: Vec3 },
    /// Lightning or a grappling hook, which replaces the entity's last: kinds 5, 6, 9 and 13.
    Beam { kind: u8, entity: u16, start: Vec3, end: Vec3 },
    /// `TE_EXPLOSION2`, in a run of `colours` from the palette that starts at `colour`.
    ColouredExplosion { origin: Vec3, colour: u8, colours: u8 },
}

impl Wire for TempEntity {
    fn write(&self, out: &mut Writer<'_>) {
        match self {
            Self::Point { kind, origin } => {
                out.put(kind);
                out.put(origin);
            }
            Self::Beam { kind, entity, start, end } => {
                out.put(kind);
                out.put(entity);
                out.put(start);
                out.put(end);
            }
            Self::ColouredExplosion { origin, colour, colours } => {
                out.put(&COLOURED_EXPLOSION);
                out.put(origin);
                out.bytes(&[*colour, *colours]);
            }
        }
    }

    fn read(from: &mut Reader<'_>) -> Result<Self> {
        Ok(match from.get()? {
            kind @ (0..=4 | 7 | 8 | 10 | 11) => Self::Point { kind, origin: from.get()? },
            kind @ (5 | 6 | 9 | 13) => {
                Self::Beam { kind, entity: from.get()?, start: from.get()?, end: from.get()? }
            }
            COLOURED_EXPLOSION => Self::ColouredExplosion {
                origin: from.get()?,
                colour: from.get()?,
                colours: from.get()?,
            },
            kind => return Err(from.error(Cause::Unknown("temporary entity", kind.into()))),
        })
    }
}
