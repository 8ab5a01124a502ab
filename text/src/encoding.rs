//! From a file as an editor saved it to Quake's bytes, and from those to text fit to show.

use std::borrow::Cow;

/// Drops a byte order mark and turns UTF-16, marked or not, into UTF-8. If all lines end in a
/// bare carriage return, those become line feeds. Other bytes are kept.
pub fn decode(file: &[u8]) -> Cow<'_, [u8]> {
    let text = match file {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.into(),
        [0xff, 0xfe, rest @ ..] | rest @ [1..=255, 0, 1..=255, 0, ..] => {
            utf16(rest, u16::from_le_bytes)
        }
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=255, 0, 1..=255, ..] => {
            utf16(rest, u16::from_be_bytes)
        }
        _ => file.into(),
    };
    if text.contains(&b'\n') || !text.contains(&b'\r') {
        return text;
    }
    text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, [u8]> {
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_bytes() {
        let files: [&[u8]; 6] =
            [b"ab", b"\xef\xbb\xbfab", b"\xff\xfea\0b\0", b"\xfe\xff\0a\0b", b"a\0b\0", b"\0a\0b"];
        for file in files {
            assert_eq!(*decode(file), *b"ab", "{file:?}");
        }
        assert_eq!(*decode(b"\xe1\xa0"), *b"\xe1\xa0");
    }

    #[test]
    fn readable_text_has_no_control_characters() {
        assert_eq!(readable(b"\xd2ed\x90\x93\x91\x1c\n"), "Red[1]. ");
        assert_eq!(readable("é\x1b[2J\u{9b}".as_bytes()), "é.[2J.");
    }
}
