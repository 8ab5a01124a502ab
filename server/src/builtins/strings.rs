//! Text that builtins make and take.

use crate::{Builtin, Result, Server, Value};
use pegasus_vm::{Str, truncate};

pub(super) const BUILTINS: &[Builtin] =
    &[Builtin::new(26, "ftos", ftos), Builtin::new(27, "vtos", vtos)];

/// The most that one message from a builtin holds.
const MAX_MESSAGE: usize = 1023;

/// The strings that builtins return. As in QuakeSpasm there are sixteen, reused in turn, so one
/// that a mod keeps changes under it.
#[derive(Debug, Default)]
pub(crate) struct TemporaryStrings {
    ring: [Str; 16],
    next: usize,
}

impl Server {
    /// Ends a builtin with a temporary string as its result.
    pub fn answer_text(&mut self, text: &[u8]) -> Result {
        let TemporaryStrings { ring, next } = &mut self.world.temporaries;
        *next = (*next + 1) % ring.len();
        let string = &mut ring[*next];
        match *string {
            Str::NULL => *string = self.vm.new_string(text)?,
            made => self.vm.set_string(made, text)?,
        }
        let string = *string;
        self.answer(string)
    }

    /// The string arguments from `first` on, joined.
    pub(crate) fn message_arguments(&self, first: usize) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        for index in first..self.vm.argument_count() {
            text.extend(self.string_argument(index)?.iter().take(MAX_MESSAGE - text.len()));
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
    server.answer_text(text.as_bytes())
}

fn vtos(server: &mut Server) -> Result {
    let [x, y, z] = server.vector_argument(0).to_array().map(one_decimal);
    server.answer_text(format!("'{x} {y} {z}'").as_bytes())
}
