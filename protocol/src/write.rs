//! The pieces from which a mod builds messages by hand.

use crate::{Protocol, Writer};

/// One call of a `Write*` builtin. A number too large for its size loses its high bits when sent.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named after its builtin")]
pub enum Write {
    Byte(i32),
    Char(i32),
    Short(i32),
    Long(i32),
    Coord(f32),
    Angle(f32),
    String(Vec<u8>),
    Entity(u32),
}

impl Write {
    /// Appends it.
    pub fn write(&self, out: &mut Writer<'_>) {
        match *self {
            Self::Byte(value) | Self::Char(value) => out.put(&(value as u8)),
            Self::Short(value) => out.put(&(value as u16)),
            Self::Long(value) => out.put(&value),
            Self::Coord(value) => out.coord(value),
            Self::Angle(value) => out.angle(value),
            Self::String(ref text) => out.put(text),
            Self::Entity(number) => out.put(&(number as u16)),
        }
    }

    /// How many bytes it takes.
    pub fn size(&self, protocol: Protocol) -> usize {
        Writer::measure(protocol, |out| self.write(out))
    }
}
