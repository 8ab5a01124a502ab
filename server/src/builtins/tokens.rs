//! Splitting a string into words, as DarkPlaces does.

use super::text::place;
use crate::host::budget::CALL;
use crate::{Builtin, Result, Server};
use pegasus_vm::Str;

pub(super) const BUILTINS: &[Builtin] =
    &[Builtin::new(441, "tokenize", tokenize), Builtin::new(442, "argv", argv)];

const SPACES: &[u8] = b" \t\r\n";
/// Each is a word of its own.
const MARKS: &[u8] = b"{}()[]:,;";

fn tokenize(server: &mut Server) -> Result {
    let mut rest = server.text_argument(0)?;
    let tokens: Vec<_> = std::iter::from_fn(|| next_token(&mut rest)).collect();
    server.charge(tokens.len() * 2 * CALL);
    server.state.strings.tokens = tokens;
    server.answer(server.state.strings.tokens.len() as f32)
}

/// Skips comments. Single and double quotes both group, and have backslash escapes.
#[doc(alias = "COM_ParseToken_VM_Tokenize")]
fn next_token(text: &mut &[u8]) -> Option<Vec<u8>> {
    loop {
        let until = |ends: &dyn Fn(&u8) -> bool| text.iter().position(ends).unwrap_or(text.len());
        let skipped = match **text {
            [] => return None,
            [first, ..] if SPACES.contains(&first) => 1,
            [b'/', b'/', ..] => until(&|byte| b"\r\n".contains(byte)),
            [b'/', b'*', ..] => {
                memchr::memmem::find(&text[1..], b"*/").map_or(text.len(), |at| at + 3)
            }
            [quote @ (b'"' | b'\''), ..] => return Some(unquote(text, quote)),
            _ => {
                let length = until(&|byte| SPACES.contains(byte) || MARKS.contains(byte));
                return text.split_off(..length.max(1)).map(Vec::from);
            }
        };
        *text = &text[skipped..];
    }
}

fn unquote(text: &mut &[u8], quote: u8) -> Vec<u8> {
    *text = &text[1..];
    let next = || match *text.split_off_first()? {
        byte if byte == quote => None,
        b'\\' => text.split_off_first().map(|&escaped| match escaped {
            b'n' => b'\n',
            b't' => b'\t',
            other => other,
        }),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

fn argv(server: &mut Server) -> Result {
    let tokens = &server.state.strings.tokens;
    match tokens.get(place(server, 0, tokens.len()) as usize).cloned() {
        Some(token) => server.answer_text(&token),
        None => server.answer(Str::NULL),
    }
}
