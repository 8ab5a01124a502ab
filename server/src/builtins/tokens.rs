//! Splitting a string into words, as DarkPlaces does.

use super::text::place;
use crate::host::budget::CALL;
use crate::state::strings::Token;
use crate::{Builtin, Result, Server};
use pegasus_vm::Str;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(441, "tokenize", |server| tokenize(server, Syntax::Script)),
    Builtin::new(442, "argv", argv),
    Builtin::new(479, "tokenizebyseparator", tokenizebyseparator),
    Builtin::new(514, "tokenize_console", |server| tokenize(server, Syntax::Console)),
    Builtin::new(515, "argv_start_index", |server| answer_offset(server, |token| token.span.start)),
    Builtin::new(516, "argv_end_index", |server| answer_offset(server, |token| token.span.end)),
];

const SPACES: &[u8] = b" \t\r\n";
const MARKS: &[u8] = b"{}()[]:,;";

/// Both skip `//` comments, and group by double quotes.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// Also has `/* */`, single quotes and all escapes, and each of [`MARKS`] is a word.
    Script,
    /// A backslash escapes only a quote or itself.
    Console,
}

fn tokenize(server: &mut Server, syntax: Syntax) -> Result {
    let text = server.text_argument(0)?;
    let mut rest = text;
    let next = || {
        skip_space(&mut rest, syntax)?;
        let start = text.len() - rest.len();
        let word = take_word(&mut rest, syntax);
        Some(Token { text: word, span: start..text.len() - rest.len() })
    };
    let tokens = std::iter::from_fn(next).collect();
    answer_tokens(server, tokens)
}

/// Skips white space and comments. `None` if nothing follows.
fn skip_space(text: &mut &[u8], syntax: Syntax) -> Option<()> {
    loop {
        let skipped = match **text {
            [] => return None,
            [first, ..] if SPACES.contains(&first) => 1,
            [b'/', b'/', ..] => text.iter().position(|byte| b"\r\n".contains(byte))?,
            [b'/', b'*', ..] if syntax == Syntax::Script => {
                memchr::memmem::find(&text[1..], b"*/")? + 3
            }
            _ => return Some(()),
        };
        *text = &text[skipped..];
    }
}

#[doc(alias = "COM_ParseToken_VM_Tokenize", alias = "COM_ParseToken_Console")]
fn take_word(text: &mut &[u8], syntax: Syntax) -> Vec<u8> {
    let (is_script, quote) = (syntax == Syntax::Script, text[0]);
    if quote != b'"' && !(quote == b'\'' && is_script) {
        let ends = |byte: &u8| SPACES.contains(byte) || (is_script && MARKS.contains(byte));
        let length = text.iter().position(ends).unwrap_or(text.len()).max(1);
        return text.split_off(..length).unwrap_or_default().to_vec();
    }
    *text = &text[1..];
    let next = || match *text.split_off_first()? {
        byte if byte == quote => None,
        b'\\' if is_script || matches!(text.first(), Some(b'"' | b'\\')) => {
            text.split_off_first().map(|&escaped| match escaped {
                b'n' => b'\n',
                b't' => b'\t',
                other => other,
            })
        }
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

/// Splits at any of the other arguments. A separator at the very end starts no word.
fn tokenizebyseparator(server: &mut Server) -> Result {
    let text = server.text_argument(0)?;
    let separators = (1..server.vm.argument_count()).map(|index| server.text_argument(index));
    let mut separators = separators.collect::<Result<Vec<_>>>()?;
    separators.retain(|separator| !separator.is_empty());
    server.spend(text.len() * (CALL + separators.concat().len() / 8))?;
    let (mut tokens, mut start) = (Vec::new(), 0);
    while start < text.len() || tokens.is_empty() {
        let separator_at =
            |at: usize| Some((at, separators.iter().find(|s| text[at..].starts_with(s))?.len()));
        let (end, skipped) = (start..text.len()).find_map(separator_at).unwrap_or((text.len(), 0));
        tokens.push(Token { text: text[start..end].to_vec(), span: start..end });
        start = end + skipped;
    }
    answer_tokens(server, tokens)
}

fn answer_tokens(server: &mut Server, tokens: Vec<Token>) -> Result {
    server.charge(tokens.len() * 2 * CALL);
    server.state.strings.tokens = tokens.into();
    server.answer(server.state.strings.tokens.len() as f32)
}

/// A negative index counts from the last word.
fn token_argument(server: &Server) -> Option<&Token> {
    let tokens = &server.state.strings.tokens;
    tokens.get(place(server, 0, tokens.len()) as usize)
}

fn argv(server: &mut Server) -> Result {
    match token_argument(server).cloned() {
        Some(token) => server.answer_text(&token.text),
        None => server.answer(Str::NULL),
    }
}

fn answer_offset(server: &mut Server, offset: fn(&Token) -> usize) -> Result {
    server.answer(token_argument(server).map_or(-1.0, |token| offset(token) as f32))
}
