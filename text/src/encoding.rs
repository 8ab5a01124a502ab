//! From a file as an editor saved it to Quake's bytes, and from those to text fit to show.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Drops a byte order mark, turns UTF-16 into UTF-8, and makes a line feed of each carriage return
/// that ends a line by itself. Other bytes are kept, as Quake's text is not UTF-8.
pub fn decode(file: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = Encoding::for_bom(file).unwrap_or(match file {
        // Quake's text has no zero bytes, so these can only be UTF-16.
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    with_line_feeds(if encoding == UTF_8 {
        file[mark..].into()
    } else {
        let whole_units = &file[mark..file.len() & !1];
        encoding.decode_without_bom_handling(whole_units).0.into_owned().into_bytes().into()
    })
}

/// In a file that has line feeds too, a carriage return inside quotes stays: it is Quake's arrow.
fn with_line_feeds(mut text: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    let is_lone = |text: &[u8], at: usize| !matches!(text.get(at + 1), Some(b'\r' | b'\n'));
    let is_mixed = text.contains(&b'\n');
    if !memchr::memchr_iter(b'\r', &text).any(|at| !is_mixed || is_lone(&text, at)) {
        return text;
    }
    let (mut in_quotes, mut in_comment) = (false, false);
    for at in 0..text.len() {
        match text[at..] {
            [b'\r', ..] if !is_mixed || !in_quotes && is_lone(&text, at) => {
                text.to_mut()[at] = b'\n';
                in_comment = false;
            }
            [b'\n', ..] => (in_quotes, in_comment) = (false, false),
            [b'/', b'/', ..] => in_comment |= !in_quotes,
            [b'"', ..] if !in_comment && !text[..at].ends_with(b"\\") => in_quotes = !in_quotes,
            _ => {}
        }
    }
    text
}

/// A spreadsheet's text: UTF-8, or else Windows-1252, which is Excel's plain "CSV" in the West.
pub fn utf8_or_windows_1252(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

/// Quake's text for JSON: UTF-8, or else one character for each byte, so that none is lost.
pub fn utf8_or_latin1(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Cow::from)
}

/// One line that is safe on a terminal: UTF-8 stays, Quake's coloured letters lose their colour,
/// and control characters become spaces or dots.
pub fn readable(text: &[u8]) -> String {
    let uncoloured = |byte: &u8| match byte & 0x7f {
        16 => '[',
        17 => ']',
        digit @ 18..=27 => char::from(b'0' + digit - 18),
        other => char::from(other),
    };
    let printable = |letter: char| match letter {
        '\t' | '\n' | '\r' => ' ',
        _ if letter.is_control() => '.',
        _ => letter,
    };
    match str::from_utf8(text) {
        Ok(text) => text.chars().map(printable).collect(),
        Err(_) => text.iter().map(uncoloured).map(printable).collect(),
    }
}

/// [`readable`] for any number of lines: line feeds and tabs stay.
pub fn readable_lines(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for part in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\t')) {
        match part {
            [line @ .., end @ (b'\n' | b'\t')] => {
                shown += &readable(line);
                shown.push(char::from(*end));
            }
            _ => shown += &readable(part),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_bytes() {
        let files: [&[u8]; 7] = [
            b"ab",
            b"\xef\xbb\xbfab",
            b"\xff\xfea\0b\0",
            b"\xff\xfea\0b\0\n",
            b"\xfe\xff\0a\0b",
            b"a\0b\0",
            b"\0a\0b",
        ];
        for file in files {
            assert_eq!(*decode(file), *b"ab", "{file:?}");
        }
        assert_eq!(*decode(b"\xe1\xa0"), *b"\xe1\xa0");
    }

    #[test]
    fn no_line_is_lost_however_lines_end() {
        for (saved, read) in [
            ("a\r\r\"b\rc\r", "a\n\n\"b\nc\n"),
            ("a\r\nb\r\r\nc\n", "a\r\nb\r\r\nc\n"),
            ("a\n// 5\" gun\rb\r", "a\n// 5\" gun\nb\n"),
            ("\"\r // \\\" \r\"\rb\n", "\"\r // \\\" \r\"\nb\n"),
        ] {
            assert_eq!(decode(saved.as_bytes()), read.as_bytes(), "{saved:?}");
        }
    }

    #[test]
    fn bytes_that_are_not_utf8_become_letters() {
        assert_eq!(utf8_or_windows_1252(b"\x80 caf\xe9"), "€ café");
        assert_eq!(utf8_or_latin1(b"\x80\xe9"), "\u{80}é");
        assert_eq!(utf8_or_windows_1252("меч".as_bytes()), "меч");
    }

    #[test]
    fn readable_text_has_no_control_characters() {
        assert_eq!(readable(b"\xd2ed\x90\x93\x91\x1c\n"), "Red[1]. ");
        assert_eq!(readable("é\x1b[2J\u{9b}".as_bytes()), "é.[2J.");
        assert_eq!(readable_lines(b"\x1b]0;a\x07\tb\n\x9b2J\r"), ".]0;a.\tb\n92J ");
    }
}
