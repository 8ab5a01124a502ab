//! Cutting, searching and comparing strings. They are bytes, whatever the encoding.

use crate::host::budget::BYTE;
use crate::state::strings::MAX_TEXT;
use crate::{Builtin, Result, Server};
use pegasus_vm::truncate;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(114, "strlen", |server| server.answer(server.string_argument(0)?.len() as f32)),
    Builtin::new(115, "strcat", |server| server.answer_text(&server.joined_arguments(0)?)),
    Builtin::new(116, "substring", substring),
    Builtin::new(221, "strstrofs", strstrofs),
    Builtin::new(222, "str2chr", str2chr),
    Builtin::new(223, "chr2str", chr2str),
    Builtin::new(224, "strconv", strconv),
    Builtin::new(225, "strpad", strpad),
    Builtin::new(226, "infoadd", infoadd),
    Builtin::new(227, "infoget", infoget),
    Builtin::new(228, "strncmp", |server| compare(server, |byte| *byte)),
    Builtin::new(229, "strcasecmp", |server| compare(server, u8::to_ascii_lowercase)),
    Builtin::new(230, "strncasecmp", |server| compare(server, u8::to_ascii_lowercase)),
    Builtin::new(480, "strtolower", |server| rewrite(server, <[u8]>::to_ascii_lowercase)),
    Builtin::new(481, "strtoupper", |server| rewrite(server, <[u8]>::to_ascii_uppercase)),
    Builtin::new(484, "strreplace", |server| replace(server, <[u8]>::to_vec)),
    Builtin::new(485, "strireplace", |server| replace(server, <[u8]>::to_ascii_lowercase)),
    Builtin::new(0, "strtrim", |server| rewrite(server, |text| text.trim_ascii().to_vec())),
];

/// The bit that makes a character red.
const RED: u8 = 128;

/// The index in the argument at `index`, of which a negative one counts back from `length`.
pub(super) fn place(server: &Server, index: usize, length: usize) -> i64 {
    let place = i64::from(server.optional_whole(index).unwrap_or(0));
    if place < 0 { place + length as i64 } else { place }
}

/// A negative length ends the part that far from the end, -1 being the end itself.
fn substring(server: &mut Server) -> Result {
    let text = server.string_argument(0)?;
    let (size, start) = (text.len() as i64, place(server, 1, text.len()).max(0));
    let end = match i64::from(truncate(server.float_argument(2))) {
        length @ 0.. => start + length,
        back => size + back + 1,
    };
    let part = text.get(start as usize..end.clamp(0, size) as usize).unwrap_or_default().to_vec();
    server.answer_text(&part)
}

fn strstrofs(server: &mut Server) -> Result {
    let (text, part) = (server.string_argument(0)?, server.string_argument(1)?);
    let start = server.optional_whole(2).unwrap_or(0) as usize;
    let found = text.get(start..).and_then(|rest| memchr::memmem::find(rest, part));
    server.answer(found.map_or(-1.0, |at| (start + at) as f32))
}

fn str2chr(server: &mut Server) -> Result {
    let text = server.string_argument(0)?;
    let byte = text.get(place(server, 1, text.len()) as usize);
    server.answer(f32::from(byte.copied().unwrap_or(0)))
}

fn chr2str(server: &mut Server) -> Result {
    let bytes: Vec<_> =
        (0..).map_while(|index| Some(server.optional_whole(index)? as u8)).collect();
    server.answer_text(&bytes)
}

/// Changes the case of letters, their colour, and the style of digits.
fn strconv(server: &mut Server) -> Result {
    let [case, letters, digits] = [0, 1, 2].map(|index| truncate(server.float_argument(index)));
    let mut text = server.joined_arguments(3)?;
    for (index, byte) in text.iter_mut().enumerate() {
        let (plain, colour) = (*byte & !RED, *byte & RED);
        let colour = match letters {
            1 => 0,
            2 => RED,
            5 | 6 if plain.is_ascii_alphabetic() => RED * u8::from(index as i32 % 2 == letters - 5),
            _ => colour,
        };
        *byte = match plain {
            // The font has the digits twice: white and red in their usual place, and gold from 18.
            b'0'..=b'9' | 18..=27 => {
                let digit = if plain < b'0' { plain - 18 } else { plain - b'0' };
                let zeros = [b'0', b'0' | RED, 18, 18 | RED];
                zeros.get((digits as usize).wrapping_sub(1)).map_or(*byte, |zero| zero + digit)
            }
            ..16 => *byte,
            _ if case == 1 => plain.to_ascii_lowercase() | colour,
            _ if case == 2 => plain.to_ascii_uppercase() | colour,
            _ => plain | colour,
        };
    }
    server.answer_text(&text)
}

/// A negative width puts the spaces in front.
fn strpad(server: &mut Server) -> Result {
    let (width, text) = (truncate(server.float_argument(0)), server.joined_arguments(1)?);
    let spaces =
        vec![b' '; (width.unsigned_abs() as usize).min(MAX_TEXT).saturating_sub(text.len())];
    server.answer_text(&if width < 0 { [spaces, text] } else { [text, spaces] }.concat())
}

/// The keys and values of `\key\value\key\value`.
fn pairs(info: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut parts = info.strip_prefix(b"\\").unwrap_or(info).split(|&byte| byte == b'\\');
    std::iter::from_fn(move || Some((parts.next()?, parts.next()?)))
}

fn infoget(server: &mut Server) -> Result {
    let (info, wanted) = (server.text_argument(0)?, server.string_argument(1)?);
    let value = pairs(info).find(|&(key, _)| key == wanted).map(|(_, value)| value.to_vec());
    server.answer_text(&value.unwrap_or_default())
}

/// An empty value removes the key. What an info string cannot hold changes nothing.
fn infoadd(server: &mut Server) -> Result {
    let (info, key) = (server.text_argument(0)?, server.text_argument(1)?);
    let value = server.joined_arguments(2)?;
    let others = pairs(info).filter(|&(other, _)| other != key);
    let all = others.chain((!value.is_empty()).then_some((key, value.as_slice())));
    let text: Vec<u8> = all.flat_map(|(key, value)| [b"\\", key, b"\\", value].concat()).collect();
    server.charge(info.len() * 4 * BYTE);
    let is_sound = !key.is_empty() && !key.iter().chain(&value).any(|byte| b"\\\"".contains(byte));
    let text = if is_sound && text.len() <= MAX_TEXT { text } else { info.to_vec() };
    server.answer_text(&text)
}

/// -1, 0 or 1. After the strings may come a length, and an offset into each.
fn compare(server: &mut Server, fold: fn(&u8) -> u8) -> Result {
    let length = server.optional_whole(2).map_or(usize::MAX, |length| length as usize);
    let side = |index: usize| -> Result<_> {
        let offset = server.optional_whole(3 + index).unwrap_or(0) as usize;
        Ok(server.string_argument(index)?.iter().skip(offset).take(length).map(fold))
    };
    let order = side(0)?.cmp(side(1)?);
    server.answer(f32::from(order as i8))
}

fn rewrite(server: &mut Server, change: fn(&[u8]) -> Vec<u8>) -> Result {
    server.answer_text(&change(server.text_argument(0)?))
}

/// The arguments are what to find, what to put, and the text. They are compared after `fold`.
fn replace(server: &mut Server, fold: fn(&[u8]) -> Vec<u8>) -> Result {
    let (old, new, text) =
        (server.text_argument(0)?, server.text_argument(1)?, server.text_argument(2)?);
    let (mut result, mut done) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(&fold(text), &fold(old)) {
        if result.len() < MAX_TEXT {
            result.extend(text[done..at].iter().chain(new));
        }
        done = at + old.len();
    }
    result.extend(&text[done..]);
    server.answer_text(&result)
}
