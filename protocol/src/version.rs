//! The three protocols, and how exactly each sends coordinates and angles.

const SHORT_ANGLES: u32 = 1 << 1;
const FLOAT_ANGLES: u32 = 1 << 2;
const COORDS_24: u32 = 1 << 3;
const FLOAT_COORDS: u32 = 1 << 4;
const COORDS_32: u32 = 1 << 7;

/// A version of the protocol. The default is QuakeSpasm's, 666.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protocol {
    number: u32,
    /// The `PRFL_` bits, which only protocol 999 has.
    pub(crate) flags: u32,
}

/// How a coordinate is sent.
pub(crate) enum CoordFormat {
    /// Eighths of a unit, in 16 bits.
    Eighths,
    /// Whole units in 16 bits, then 255ths in a byte.
    WithFraction,
    /// Sixteenths of a unit, in 32 bits.
    Sixteenths,
    Float,
}

/// How an angle is sent.
pub(crate) enum AngleFormat {
    Byte,
    Short,
    Float,
}

impl Default for Protocol {
    fn default() -> Self {
        Self::FITZQUAKE
    }
}

impl Protocol {
    /// 15, id's own, which every engine reads: 256 models, sounds and frames.
    pub const NETQUAKE: Self = Self { number: 15, flags: 0 };
    /// 666, which adds larger numbers, transparency and scale.
    pub const FITZQUAKE: Self = Self { number: 666, flags: 0 };
    /// 999 as QuakeSpasm serves it, which adds 32-bit coordinates and 16-bit angles.
    pub const RMQ: Self = Self { number: 999, flags: COORDS_32 | SHORT_ANGLES };

    /// The protocol with this number: 15, 666 or 999.
    pub fn from_number(number: u32) -> Option<Self> {
        [Self::NETQUAKE, Self::FITZQUAKE, Self::RMQ].into_iter().find(|it| it.number == number)
    }

    /// 15, 666 or 999.
    pub fn number(self) -> u32 {
        self.number
    }

    /// Whether it has what 666 added.
    pub fn is_extended(self) -> bool {
        self != Self::NETQUAKE
    }

    /// Whether it is 999, with any flags.
    pub fn is_rmq(self) -> bool {
        self.number == Self::RMQ.number
    }

    pub(crate) fn coords(self) -> CoordFormat {
        match self.flags {
            flags if flags & FLOAT_COORDS != 0 => CoordFormat::Float,
            flags if flags & COORDS_32 != 0 => CoordFormat::Sixteenths,
            flags if flags & COORDS_24 != 0 => CoordFormat::WithFraction,
            _ => CoordFormat::Eighths,
        }
    }

    pub(crate) fn angles(self) -> AngleFormat {
        match self.flags {
            flags if flags & FLOAT_ANGLES != 0 => AngleFormat::Float,
            flags if flags & SHORT_ANGLES != 0 => AngleFormat::Short,
            _ => AngleFormat::Byte,
        }
    }
}
