//! The strings that builtins make and take, and numbers as text.

use crate::work::{BYTE, CALL};
use crate::{Builtin, Result, Server, Value};
use pegasus_text::leading_number;
use pegasus_vm::{Entity, Str, Vm, truncate};
use rustc_hash::FxHashSet;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(26, "ftos", ftos),
    Builtin::new(27, "vtos", vtos),
    Builtin::new(65, "etos", etos),
    Builtin::new(81, "stof", stof),
    Builtin::new(117, "stov", stov),
    Builtin::new(118, "strzone", strzone),
    Builtin::new(119, "strunzone", strunzone),
];

/// The most that a string from a builtin holds, as in DarkPlaces. The rest is cut off.
pub(super) const MAX_TEXT: usize = 16383;

/// The strings that builtins have made on this level.
#[derive(Debug, Default)]
pub(crate) struct Strings {
    /// Those of `ftos` and `vtos`, as many as in QuakeSpasm.
    classic: Ring<16>,
    /// Those of the extensions, whose users count on more.
    extended: Ring<1024>,
    zoned: FxHashSet<Str>,
    /// What `tokenize` last found.
    pub(super) tokens: Vec<Vec<u8>>,
}

/// Temporary strings, reused in turn, so that one which a mod keeps changes under it.
#[derive(Debug, Default)]
struct Ring<const SIZE: usize> {
    strings: Vec<Str>,
    next: usize,
}

impl<const SIZE: usize> Ring<SIZE> {
    fn put(&mut self, vm: &mut Vm, text: &[u8]) -> Result<Str> {
        match self.strings.get(self.next) {
            Some(&string) => vm.set_string(string, text)?,
            None => self.strings.push(vm.new_string(text)?),
        }
        let string = self.strings[self.next];
        self.next = (self.next + 1) % SIZE;
        Ok(string)
    }
}

fn clipped(text: &[u8]) -> &[u8] {
    &text[..text.len().min(MAX_TEXT)]
}

impl Server {
    /// Ends a builtin with a temporary string as its result, which lasts for 1,023 more.
    pub fn answer_text(&mut self, text: &[u8]) -> Result {
        let string = self.temporary(text)?;
        self.answer(string)
    }

    pub(crate) fn temporary(&mut self, text: &[u8]) -> Result<Str> {
        self.charge(4 * CALL + text.len() * BYTE);
        self.world.strings.extended.put(&mut self.vm, clipped(text))
    }

    fn answer_classic(&mut self, text: &str) -> Result {
        // Large numbers are slow to spell.
        self.charge(text.len() * 16 * BYTE);
        let string = self.world.strings.classic.put(&mut self.vm, text.as_bytes())?;
        self.answer(string)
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

/// C's `%5.1f`.
fn one_decimal(number: f32) -> String {
    if number.is_nan() {
        format!("{:>5}", Value::Float(number).to_string())
    } else {
        format!("{number:5.1}")
    }
}

fn ftos(server: &mut Server) -> Result {
    let number = server.float_argument(0);
    let whole = truncate(number);
    let text = if number == whole as f32 { whole.to_string() } else { one_decimal(number) };
    server.answer_classic(&text)
}

fn vtos(server: &mut Server) -> Result {
    let [x, y, z] = server.vector_argument(0).to_array().map(one_decimal);
    server.answer_classic(&format!("'{x} {y} {z}'"))
}

fn etos(server: &mut Server) -> Result {
    server.answer_text(format!("entity {}", server.vm.argument::<Entity>(0).0).as_bytes())
}

fn stof(server: &mut Server) -> Result {
    server.answer(leading_number(server.string_argument(0)?) as f32)
}

fn stov(server: &mut Server) -> Result {
    let text = server.joined_arguments(0)?;
    let mut parts = text.split(|byte| b" \t'".contains(byte)).filter(|part| !part.is_empty());
    server.answer([(); 3].map(|()| parts.next().map_or(0.0, leading_number) as f32))
}

fn strzone(server: &mut Server) -> Result {
    let string = server.vm.new_string(&server.joined_arguments(0)?)?;
    server.world.strings.zoned.insert(string);
    server.answer(string)
}

fn strunzone(server: &mut Server) -> Result {
    let string = server.vm.argument(0);
    if server.world.strings.zoned.remove(&string) {
        server.vm.free_string(string);
    } else if string != Str::NULL {
        server.note("strunzone of a string that is not from strzone, in", server.caller());
    }
    Ok(())
}
