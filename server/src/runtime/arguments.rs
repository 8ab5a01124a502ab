//! A builtin's arguments and result.

use crate::host::budget::{BYTE, CALL};
use crate::state::strings::{MAX_TEXT, clipped};
use crate::{Result, Server, fault};
use bytemuck::Pod;
use glam::Vec3;
use pegasus_text::readable;
use pegasus_vm::{Entity, Str, truncate};

impl Server {
    /// The argument at `index`, counted from 0.
    #[inline]
    pub fn float_argument(&self, index: usize) -> f32 {
        self.vm.argument(index)
    }

    /// The argument at `index`.
    #[inline]
    pub fn vector_argument(&self, index: usize) -> Vec3 {
        self.vm.argument(index)
    }

    /// The argument at `index`, or a fault if there is no such entity. It may have been removed.
    #[inline]
    pub fn entity_argument(&self, index: usize) -> Result<Entity> {
        self.vm.check_entity(self.vm.argument(index))
    }

    /// The argument at `index`, or a fault if there is no such string.
    #[inline]
    pub fn string_argument(&self, index: usize) -> Result<&[u8]> {
        self.vm.string(self.vm.argument(index)).inspect(|text| self.charge(text.len() * BYTE))
    }

    /// The argument at `index` without its fraction, if the call has that many.
    pub(crate) fn optional_whole(&self, index: usize) -> Option<i32> {
        (index < self.vm.argument_count()).then(|| truncate(self.float_argument(index)))
    }

    /// The argument at `index`, as the offset of a field that is `words` long.
    pub(crate) fn field_argument(&self, index: usize, words: u32) -> Result<u16> {
        let offset: u32 = self.vm.argument(index);
        if offset.saturating_add(words) > self.vm.program().progs().entity_words {
            fault!("there is no field at offset {offset}");
        }
        Ok(offset as u16)
    }

    /// Ends a builtin with its result: a float, vector, entity or string handle.
    #[inline]
    pub fn answer(&mut self, result: impl Pod) -> Result {
        self.vm.set_result(result);
        Ok(())
    }

    /// The name of the function that called the running builtin.
    pub(crate) fn caller(&self) -> String {
        let function = self.vm.stack().last().map(|frame| frame.function).unwrap_or_default();
        readable(self.vm.program().function_name(function))
    }

    /// QuakeC's `self`, or a fault if there is no such entity.
    #[inline]
    pub fn this(&self) -> Result<Entity> {
        self.vm.check_entity(self.globals().this)
    }

    /// Ends a builtin with a temporary string as its result, which lasts for 1,023 more.
    pub fn answer_text(&mut self, text: &[u8]) -> Result {
        let string = self.temporary(text)?;
        self.answer(string)
    }

    pub(crate) fn temporary(&mut self, text: &[u8]) -> Result<Str> {
        self.charge(4 * CALL + text.len() * BYTE);
        self.state.strings.extended.put(&mut self.vm, clipped(text))
    }

    /// The string argument at `index`, cut to a length that is safe to keep.
    pub(crate) fn text_argument(&self, index: usize) -> Result<&[u8]> {
        self.string_argument(index).map(clipped)
    }

    /// The string arguments from `first` on, joined.
    pub(crate) fn joined_arguments(&self, first: usize) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        for index in first..self.vm.argument_count() {
            text.extend(self.string_argument(index)?.iter().take(MAX_TEXT - text.len()));
        }
        Ok(text)
    }
}
