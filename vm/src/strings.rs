//! The program's strings and those that the host makes.
#![allow(unsafe_code)]

use crate::fault::Trap;
use crate::{Fault, FaultKind, Str, Vm};
use std::ffi::CStr;
use std::sync::Arc;

/// How many bytes the made strings may take in all.
const MAX_BYTES: usize = 64 << 20;
/// What a string is charged beyond its bytes, so that empty ones are limited too.
const OVERHEAD: usize = 128;
/// Every text is followed by at least this many bytes, the first a zero, so that it can be compared
/// a word at a time.
pub(crate) const PADDING: usize = 32;
/// Snapshots share made strings in groups of this many.
const GROUP: usize = 16;

/// Made strings count down from -1, as in Quake, so handle `h` is slot `!h`.
pub(crate) struct Strings {
    pub(crate) constants: Vec<u8>,
    /// Offsets below this are constants.
    pub(crate) constant_end: u32,
    made: Vec<Made>,
    /// The address of each made string's bytes, for the engines.
    pub(crate) starts: Vec<usize>,
    free: Vec<u32>,
    bytes: usize,
    /// How often a made string has been written.
    version: u64,
    /// For each slot that there has ever been, the version at which it last changed or vanished.
    written_at: Vec<u64>,
    /// For each group of made strings, a snapshot's copy of it if it has not changed since.
    copies: Vec<Option<Arc<[Made]>>>,
}

/// The made strings, as a snapshot holds them.
pub(crate) struct SavedStrings {
    groups: Vec<Arc<[Made]>>,
    free: Vec<u32>,
    bytes: usize,
}

#[derive(Clone, Default)]
struct Made {
    padded: Vec<u8>,
    live: bool,
}

pub(crate) fn until_zero(text: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(text).map_or(text, CStr::to_bytes)
}

impl Strings {
    pub(crate) fn new(table: &[u8]) -> Self {
        Self {
            constants: [table, &[0; PADDING]].concat(),
            constant_end: table.len().clamp(1, i32::MAX as usize) as u32,
            made: Vec::new(),
            starts: Vec::new(),
            free: Vec::new(),
            bytes: 0,
            version: 0,
            written_at: Vec::new(),
            copies: Vec::new(),
        }
    }

    pub(crate) fn forget_made(&mut self) {
        self.made.clear();
        self.starts.clear();
        self.free.clear();
        self.bytes = 0;
        self.copies.clear();
        self.version += 1;
        self.written_at.fill(self.version);
    }

    pub(crate) fn save(&mut self) -> SavedStrings {
        self.copies.resize(self.made.len().div_ceil(GROUP), None);
        let groups = self.copies.iter_mut().zip(self.made.chunks(GROUP));
        let groups = groups.map(|(copy, group)| copy.get_or_insert_with(|| group.into()).clone());
        SavedStrings { groups: groups.collect(), free: self.free.clone(), bytes: self.bytes }
    }

    pub(crate) fn restore(&mut self, saved: &SavedStrings) {
        let count = saved.groups.iter().map(|group| group.len()).sum();
        self.made.resize_with(count, Made::default);
        self.starts.resize(count, 0);
        self.copies.resize(saved.groups.len(), None);
        for (index, group) in saved.groups.iter().enumerate() {
            if self.copies[index].as_ref().is_some_and(|copy| Arc::ptr_eq(copy, group)) {
                continue;
            }
            for (slot, made) in (index * GROUP..).zip(&**group) {
                self.made[slot].live = made.live;
                self.write(slot, made.text());
            }
            self.copies[index] = Some(group.clone());
        }
        self.free.clone_from(&saved.free);
        self.bytes = saved.bytes;
        self.version += 1;
        self.written_at[count..].fill(self.version);
    }

    /// Where a string's bytes start. The error is the handle, if it is no string.
    #[inline(always)]
    fn start(&self, handle: u32) -> Result<*const u8, u32> {
        if handle < self.constant_end {
            Ok(self.constants.as_ptr().wrapping_add(handle as usize))
        } else {
            Ok(*self.starts.get(!handle as usize).ok_or(handle)? as *const u8)
        }
    }

    #[inline(always)]
    pub(crate) fn compare(&self, a: u32, b: u32) -> Result<i32, u32> {
        // SAFETY: both are padded texts.
        Ok(unsafe { compare(self.start(a)?, self.start(b)?) })
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self, handle: u32) -> Result<bool, u32> {
        // SAFETY: every text has at least its padding.
        Ok(handle == 0 || unsafe { *self.start(handle)? } == 0)
    }

    fn write(&mut self, slot: usize, text: &[u8]) {
        let padded = &mut self.made[slot].padded;
        padded.clear();
        // Small buffers are kept for reuse; large ones would escape the limit.
        padded.shrink_to(2 * PADDING);
        padded.reserve_exact(text.len() + PADDING);
        padded.extend_from_slice(text);
        padded.extend_from_slice(&[0; PADDING]);
        self.starts[slot] = padded.as_ptr() as usize;
        self.version += 1;
        self.written_at.resize(self.written_at.len().max(slot + 1), 0);
        self.written_at[slot] = self.version;
        if let Some(copy) = self.copies.get_mut(slot / GROUP) {
            *copy = None;
        }
    }

    /// Accounts for a string that takes `new` bytes where it took `old`.
    fn charge(&mut self, old: usize, new: usize) -> Result<(), Fault> {
        let bytes = self.bytes - old + new;
        if bytes > MAX_BYTES {
            let message = format!("strings take more than {} MB", MAX_BYTES >> 20);
            return Err(Fault::of_kind(FaultKind::Limit, message));
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Made {
    fn text(&self) -> &[u8] {
        &self.padded[..self.padded.len() - PADDING]
    }
}

/// glibc's `strcmp`, which gives the difference of the first unequal bytes.
///
/// # Safety
/// Each must point to a text with its [`PADDING`].
#[inline(always)]
pub(crate) unsafe fn compare(mut a: *const u8, mut b: *const u8) -> i32 {
    const ONES: u64 = u64::MAX / 0xff;
    loop {
        // SAFETY: the loop ends at the first word that holds the end of either text.
        let [x, y] =
            [a, b].map(|text| u64::from_le(unsafe { text.cast::<u64>().read_unaligned() }));
        let stops = (x.wrapping_sub(ONES) & !x & ONES << 7) | (x ^ y);
        if stops != 0 {
            let at = stops.trailing_zeros() as usize / 8;
            // SAFETY: these bytes have just been read.
            return unsafe { i32::from(*a.add(at)) - i32::from(*b.add(at)) };
        }
        (a, b) = (a.wrapping_add(8), b.wrapping_add(8));
    }
}

impl Vm {
    /// A string's bytes. One that has been freed is empty until its handle is used again.
    #[inline]
    pub fn string(&self, string: Str) -> Result<&[u8], Fault> {
        let strings = &self.strings;
        if string.0 < strings.constant_end {
            return Ok(until_zero(&strings.constants[string.0 as usize..]));
        }
        let made = strings.made.get(!string.0 as usize);
        made.map(Made::text).ok_or_else(|| Trap::String.fault(string.0, self))
    }

    /// A number that is greater after any change to the made strings. While it stays the same, every
    /// handle reads as it did.
    #[inline]
    pub fn strings_version(&self) -> u64 {
        self.strings.version
    }

    /// The made strings that may read otherwise than at an earlier
    /// [`strings_version`](Self::strings_version).
    pub fn strings_written_since(&self, version: u64) -> impl Iterator<Item = Str> {
        let slots =
            if version == self.strings.version { &[][..] } else { &self.strings.written_at };
        (0u32..).zip(slots).filter(move |&(_, &at)| at > version).map(|(slot, _)| Str(!slot))
    }

    /// Makes a string from `text`, up to its first zero byte. Made strings may take 64 MB in all.
    pub fn new_string(&mut self, text: &[u8]) -> Result<Str, Fault> {
        let (strings, text) = (&mut self.strings, until_zero(text));
        strings.charge(0, text.len() + OVERHEAD)?;
        let slot = strings.free.pop().unwrap_or_else(|| {
            strings.made.push(Made { padded: Vec::new(), live: true });
            strings.starts.push(0);
            strings.made.len() as u32 - 1
        });
        strings.made[slot as usize].live = true;
        strings.write(slot as usize, text);
        Ok(Str(!slot))
    }

    /// Rewrites a made string in place, so that every copy of its handle reads the new text.
    pub fn set_string(&mut self, string: Str, text: &[u8]) -> Result<(), Fault> {
        let (slot, text) = (!string.0 as usize, until_zero(text));
        let Some(made) = self.strings.made.get(slot).filter(|made| made.live) else {
            return Err(Fault::new(format!("string {} cannot be changed", string.0 as i32)));
        };
        self.strings.charge(made.text().len(), text.len())?;
        self.strings.write(slot, text);
        Ok(())
    }

    /// Frees a made string. It does nothing to a constant, or to one that is already free.
    pub fn free_string(&mut self, string: Str) {
        let strings = &mut self.strings;
        if let Some(made) = strings.made.get_mut(!string.0 as usize).filter(|made| made.live) {
            strings.bytes -= made.text().len() + OVERHEAD;
            made.live = false;
            strings.write(!string.0 as usize, b"");
            strings.free.push(!string.0);
        }
    }
}
