//! The temporary and zoned strings that builtins have made.

use crate::Result;
use pegasus_vm::{Str, Vm};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::Arc;

/// The most that a string from a builtin holds, as in DarkPlaces. The rest is cut off.
pub(crate) const MAX_TEXT: usize = 16383;

/// The strings that builtins have made on this level.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strings {
    /// Those of `ftos` and `vtos`, as many as in QuakeSpasm.
    pub(crate) classic: Ring<16>,
    /// Those of the extensions, whose users count on more.
    pub(crate) extended: Ring<1024>,
    pub(crate) zoned: FxHashSet<Str>,
    /// What `tokenize` last found.
    pub(crate) tokens: Arc<[Token]>,
    /// By the number that `buf_create` gave.
    pub(crate) buffers: Vec<Option<Arc<Vec<Str>>>>,
}

/// A word, and where it stood in the text with its quotes.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) text: Vec<u8>,
    pub(crate) span: Range<usize>,
}

/// Temporary strings, reused in turn, so that one which a mod keeps changes under it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ring<const SIZE: usize> {
    strings: Vec<Str>,
    next: usize,
}

impl<const SIZE: usize> Ring<SIZE> {
    pub(crate) fn put(&mut self, vm: &mut Vm, text: &[u8]) -> Result<Str> {
        match self.strings.get(self.next) {
            Some(&string) => vm.set_string(string, text)?,
            None => self.strings.push(vm.new_string(text)?),
        }
        let string = self.strings[self.next];
        self.next = (self.next + 1) % SIZE;
        Ok(string)
    }
}

pub(crate) fn clipped(text: &[u8]) -> &[u8] {
    &text[..text.len().min(MAX_TEXT)]
}
