//! How messages with optional parts say which follow, and how protocol 666 widens them.

use crate::{Cause, Protocol, Reader, Result, Writer};

/// The flags that say which parts of a message follow.
#[derive(Clone, Copy)]
pub(crate) struct Flags(pub(crate) u32);

impl Flags {
    /// Protocol 666 sends a third byte of flags after this one, and a fourth after the next.
    const THIRD_BYTE: u32 = 1 << 15;
    const FOURTH_BYTE: u32 = 1 << 23;

    /// The union of the flags whose conditions hold.
    #[inline]
    pub(crate) fn of<const N: usize>(conditions: [(u32, bool); N]) -> Self {
        Self(conditions.iter().fold(0, |all, &(flag, holds)| all | (flag * u32::from(holds))))
    }

    #[inline]
    pub(crate) fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// Announces the third and fourth bytes if they are needed, or clears them in protocol 15.
    #[inline]
    pub(crate) fn fitted_to(self, protocol: Protocol) -> Self {
        let flags = if protocol.is_extended() { self.0 } else { self.0 & 0xffff };
        let more = [(Self::THIRD_BYTE, flags >> 16 != 0), (Self::FOURTH_BYTE, flags >> 24 != 0)];
        Self(flags | Self::of(more).0)
    }

    pub(crate) fn write_extension(self, out: &mut Writer<'_>) {
        out.put_some(self.has(Self::THIRD_BYTE).then_some((self.0 >> 16) as u8));
        out.put_some(self.has(Self::FOURTH_BYTE).then_some((self.0 >> 24) as u8));
    }

    /// Adds the bytes that the first two announce.
    pub(crate) fn read_extension(mut self, from: &mut Reader<'_>) -> Result<Self> {
        if self.has(Self::THIRD_BYTE) && !from.protocol.is_extended() {
            return Err(from.error(Cause::Unknown("flag in protocol 15 worth", Self::THIRD_BYTE)));
        }
        for (flag, shift) in [(Self::THIRD_BYTE, 16), (Self::FOURTH_BYTE, 24)] {
            self.0 |= u32::from(from.get_if::<u8>(self.has(flag))?.unwrap_or(0)) << shift;
        }
        Ok(self)
    }
}

/// Protocol 666 sends a large number's low byte where protocol 15 does, and its high byte later.
pub(crate) fn low_byte(number: Option<u16>) -> Option<u8> {
    number.map(|number| number as u8)
}

/// The high byte, unless it is zero.
pub(crate) fn high_byte(number: Option<u16>) -> Option<u8> {
    number.map(|number| (number >> 8) as u8).filter(|&byte| byte != 0)
}

/// The number of which either byte was sent.
pub(crate) fn join_bytes(low: Option<u8>, high: Option<u8>) -> Option<u16> {
    low.or(high).map(|_| u16::from_le_bytes([low.unwrap_or(0), high.unwrap_or(0)]))
}
