//! Two lines of text whose format is sent once, after which only its numbers travel.
//!
//! The design is Team Fortress Classic's, as Robin of Valve described it. A line's text is split
//! into parts at each newline. A part that starts with an index shows only while that value is not
//! zero. In a part, `%iN` is value N, `%pN` the name of the player whose slot is value N, and `%%` a
//! percent sign.

mod client;
mod server;

pub use client::Client;
pub use server::{Server, Target};

use crate::wire::{Text, byte_enum, messages};

/// How far the ray that identifies a player reaches from the eye.
pub const ID_RANGE: f32 = 2048.0;
/// The bytes of text that a line holds.
pub const MAX_TEXT: usize = 127;
/// The highest index of a value. Index 0 always holds 1.
pub const MAX_INDEX: u8 = 7;

type Values = [i16; MAX_INDEX as usize + 1];

/// One of the bar's two lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// Line 0, free for the game's own use.
    First,
    /// Line 1, which player ID takes when it is on.
    Second,
}
byte_enum!(Line, "line", [First, Second]);

messages! {
    enum Message {
        0x10 => Text { line: Line, text: Text },
        0x11 => Value { index: u8, value: i16 },
    }
}
