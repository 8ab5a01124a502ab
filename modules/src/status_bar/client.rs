//! Turns a format and its values into the line that a player reads.

use std::io::Write;

use super::{Line, MAX_INDEX, MAX_TEXT, Message, Values};
use crate::{DecodeError, Slot};

/// A client's half of its bar.
#[derive(Clone, Debug)]
pub struct Client {
    texts: [Vec<u8>; 2],
    values: Values,
}

impl Default for Client {
    fn default() -> Self {
        Self { texts: Default::default(), values: [1, 0, 0, 0, 0, 0, 0, 0] }
    }
}

impl Client {
    /// Applies one message from the server. A bad one changes nothing.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        match Message::decode(bytes)? {
            Message::Text { line, text } => self.texts[line as usize] = text.within(MAX_TEXT)?,
            Message::Value { index: index @ 1..=MAX_INDEX, value } => {
                self.values[usize::from(index)] = value;
            }
            Message::Value { .. } => return Err(DecodeError::Invalid("index")),
        }
        Ok(())
    }

    /// What a line shows now. `name` gives the name of the player in a slot, if there is one.
    pub fn render<'a>(&self, line: Line, name: impl Fn(Slot) -> Option<&'a [u8]>) -> Vec<u8> {
        let text = &self.texts[line as usize];
        if text.is_empty() {
            return Vec::new();
        }
        let mut shown = Vec::with_capacity(2 * text.len());
        for mut part in text.split(|&byte| byte == b'\n') {
            if self.take_value(&mut part).unwrap_or(0) == 0 {
                continue;
            }
            while let Some(&byte) = part.split_off_first() {
                if byte != b'%' {
                    shown.push(byte);
                    continue;
                }
                match part.split_off_first() {
                    Some(b'%') => shown.push(b'%'),
                    escape => match (escape, self.take_value(&mut part)) {
                        (Some(b'i'), Some(value)) => _ = write!(shown, "{value}"),
                        (Some(b'p'), Some(value)) => {
                            let player = Slot::try_from(value).ok().and_then(&name);
                            shown.extend_from_slice(player.unwrap_or(b"******"));
                        }
                        _ => {}
                    },
                }
            }
        }
        shown
    }

    /// Takes an index off the front of `text` and looks it up. No digits at all mean index 0.
    fn take_value(&self, text: &mut &[u8]) -> Option<i16> {
        let mut index = 0_usize;
        while let [digit @ b'0'..=b'9', rest @ ..] = *text {
            index = index.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
            *text = rest;
        }
        self.values.get(index).copied()
    }
}
