//! The program's strings and those that the host makes.

use crate::fault::Trap;
use crate::{Fault, Str, Vm};
use std::ffi::CStr;

/// How many bytes the made strings may take in all.
const MAX_BYTES: usize = 64 << 20;
/// What a string is charged beyond its bytes, so that empty ones are limited too.
const OVERHEAD: usize = 64;
/// Every text ends in this many zeros, so that it can be compared a word at a time.
const PADDING: [u8; 8] = [0; 8];

/// Made strings count down from -1, as in Quake, so handle `h` is slot `!h`.
pub(crate) struct Strings {
    pub(crate) constants: Vec<u8>,
    /// Offsets below this are constants.
    pub(crate) constant_end: u32,
    made: Vec<Made>,
    free: Vec<u32>,
    bytes: usize,
}

struct Made {
    padded: Vec<u8>,
    live: bool,
}

fn until_zero(text: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes)
}

impl Strings {
    pub(crate) fn new(table: &[u8]) -> Self {
        Self {
            constants: [table, &PADDING].concat(),
            constant_end: table.len().clamp(1, i32::MAX as usize) as u32,
            made: Vec::new(),
            free: Vec::new(),
            bytes: 0,
        }
    }

    /// A string's bytes, running on to at least [`PADDING`] after its end.
    #[inline(always)]
    pub(crate) fn padded(&self, handle: u32) -> Option<&[u8]> {
        if handle < self.constant_end {
            self.constants.get(handle as usize..)
        } else {
            Some(&self.made.get(!handle as usize)?.padded)
        }
    }

    /// glibc's `strcmp`, which gives the difference of the first unequal bytes. The error is the
    /// handle that is no string.
    #[inline(always)]
    pub(crate) fn compare(&self, a: u32, b: u32) -> Result<i32, u32> {
        const ONES: u64 = u64::MAX / 0xff;
        let (a, b) = (self.padded(a).ok_or(a)?, self.padded(b).ok_or(b)?);
        for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
            let (a, b) = (u64::from_le_bytes(*a), u64::from_le_bytes(*b));
            let zeros = a.wrapping_sub(ONES) & !a & ONES << 7;
            let stops = zeros | (a ^ b);
            if stops != 0 {
                let shift = stops.trailing_zeros() & !7;
                return Ok(i32::from((a >> shift) as u8) - i32::from((b >> shift) as u8));
            }
        }
        Ok(0)
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self, handle: u32) -> Result<bool, u32> {
        Ok(handle == 0 || self.padded(handle).ok_or(handle)?.first() == Some(&0))
    }

    /// Accounts for a string that takes `new` bytes where it took `old`.
    fn charge(&mut self, old: usize, new: usize) -> Result<(), Fault> {
        let bytes = self.bytes - old + new;
        if bytes > MAX_BYTES {
            return Err(Fault::new(format!("strings take more than {} MB", MAX_BYTES >> 20)));
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Made {
    fn len(&self) -> usize {
        self.padded.len() - PADDING.len()
    }

    fn write(&mut self, text: &[u8]) {
        self.padded.clear();
        // Small buffers are kept for reuse; large ones would escape the limit.
        self.padded.shrink_to(OVERHEAD);
        self.padded.reserve_exact(text.len() + PADDING.len());
        self.padded.extend_from_slice(text);
        self.padded.extend_from_slice(&PADDING);
    }
}

impl Vm {
    /// A string's bytes. One that has been freed is empty until its handle is used again.
    #[inline]
    pub fn string(&self, string: Str) -> Result<&[u8], Fault> {
        let padded = self.strings.padded(string.0);
        padded.map(until_zero).ok_or_else(|| Trap::String.fault(string.0, self))
    }

    /// Makes a string from `text`, up to its first zero byte. Made strings may take 64 MB in all.
    pub fn new_string(&mut self, text: &[u8]) -> Result<Str, Fault> {
        let (strings, text) = (&mut self.strings, until_zero(text));
        strings.charge(0, text.len() + OVERHEAD)?;
        let slot = strings.free.pop().unwrap_or_else(|| {
            strings.made.push(Made { padded: Vec::new(), live: true });
            strings.made.len() as u32 - 1
        });
        let made = &mut strings.made[slot as usize];
        made.live = true;
        made.write(text);
        Ok(Str(!slot))
    }

    /// Rewrites a made string in place, so that every copy of its handle reads the new text.
    pub fn set_string(&mut self, string: Str, text: &[u8]) -> Result<(), Fault> {
        let (slot, text) = (!string.0 as usize, until_zero(text));
        let Some(made) = self.strings.made.get(slot).filter(|made| made.live) else {
            return Err(Fault::new(format!("string {} cannot be changed", string.0 as i32)));
        };
        self.strings.charge(made.len(), text.len())?;
        self.strings.made[slot].write(text);
        Ok(())
    }

    /// Frees a made string. It does nothing to a constant, or to one that is already free.
    pub fn free_string(&mut self, string: Str) {
        let strings = &mut self.strings;
        if let Some(made) = strings.made.get_mut(!string.0 as usize).filter(|made| made.live) {
            strings.bytes -= made.len() + OVERHEAD;
            made.live = false;
            made.write(b"");
            strings.free.push(!string.0);
        }
    }
}
