//! Numbers, strings, vectors and characters.

use super::lexer::Lexer;
use crate::Warning;
use crate::syntax::Token;

/// Quake draws a letter with this bit set in its second colour.
const COLOURED: u8 = 0x80;

fn parse_number(text: &[u8]) -> Option<f32> {
    let text = str::from_utf8(text).ok()?;
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return u64::from_str_radix(digits, 16).ok().map(|number| number as f32);
    }
    let digits = text.strip_suffix(['f', 'F']).unwrap_or(text);
    let plain = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+'));
    // Other compilers round twice, through a double, and so must we.
    digits.parse::<f64>().ok().filter(|_| plain).map(|number| number as f32)
}

/// The byte that the escape after a backslash stands for, and that escape's length.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let code = |digits, radix| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    let byte = match *text.first()? {
        b'x' | b'X' => return Some((code(text.get(1..3)?, 16)?, 3)),
        b'{' => {
            let close = text.iter().take(8).position(|&byte| byte == b'}')?;
            let byte = match &text[1..close] {
                [b'x', digits @ ..] => code(digits, 16),
                digits => code(digits, 10),
            };
            return Some((byte?, close + 1));
        }
        digit @ b'0'..=b'9' => digit - b'0' + 18,
        same @ (b'"' | b'\'' | b'\\' | b'#') => same,
        letter => {
            let (letters, bytes) =
                (b"nrt[].<->(=)+", b"\n\r\t\x10\x11\x1c\x1d\x1e\x1f\x80\x81\x82\x83");
            bytes[letters.iter().position(|&known| known == letter)?]
        }
    };
    Some((byte, 1))
}

impl Lexer<'_> {
    pub(super) fn number(&mut self, from: usize) -> Token {
        let text = &self.text[from..*self.at];
        if let [b'0', digits @ ..] = text
            && let Ok(octal @ 8..) = u64::from_str_radix(&String::from_utf8_lossy(digits), 8)
        {
            let message = format!("a leading 0 makes this octal, so it is {octal}");
            self.report.warn(Warning::Malformed, self.span_from(from), message);
            return Token::number(octal as f32);
        } else if text.len() < 8 && text.iter().all(u8::is_ascii_digit) {
            let whole = text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
            return Token::number(whole as f32);
        }
        match parse_number(text) {
            Some(number) => Token::number(number),
            None if text.strip_suffix(b"i").and_then(parse_number).is_some() => {
                self.invalid(from, "unsupported feature: integer literals")
            }
            None => self.invalid(from, "this is not a number"),
        }
    }

    pub(super) fn string(&mut self, from: usize) -> Token {
        let rest = self.rest();
        if let Some(end) = memchr::memchr3(b'"', b'\\', b'\n', rest)
            && rest[end] == b'"'
        {
            *self.at += end + 1;
            return Token::String(self.names.intern(&rest[..end]));
        }
        let (mut bytes, mut colour) = (Vec::new(), 0);
        loop {
            let (byte, length) = match self.rest() {
                [] | [b'\n', ..] => return self.invalid(from, "this string is never closed"),
                [b'"', ..] => {
                    *self.at += 1;
                    return Token::String(self.names.intern(&bytes));
                }
                [b'\\', b'b' | b's', ..] => {
                    colour ^= COLOURED;
                    (None, 2)
                }
                [b'\\', b'\n', ..] => (None, 2),
                [b'\\', b'\r', b'\n', ..] => (None, 3),
                [b'\\', after @ ..] => match escape(after) {
                    Some((byte, length)) => (Some(byte), 1 + length),
                    None => {
                        *self.at += 1;
                        self.invalid(*self.at - 1, r"unknown escape; write `\\` for a backslash");
                        continue;
                    }
                },
                &[control @ ..b' ', ..] => (Some(control), 1),
                &[letter, ..] => (Some(letter | colour), 1),
            };
            bytes.extend(byte);
            *self.at += length;
        }
    }

    fn malformed(&mut self, from: usize, [x, y, z]: [f32; 3]) -> Token {
        let message = format!("this vector is read as '{x} {y} {z}'");
        self.report
            .warn(Warning::Malformed, self.span_from(from), message)
            .help("write three numbers with spaces between");
        Token::Vector(self.names.intern_vector([x, y, z]))
    }

    pub(super) fn vector_or_character(&mut self, from: usize) -> Token {
        let rest = self.rest();
        let character = match rest {
            [b'\\', after @ ..] => escape(after).map(|(byte, length)| (byte, 1 + length)),
            _ => rest.first().filter(|&&byte| byte != b'\n').map(|&byte| (byte, 1)),
        };
        if let Some((byte, length)) = character
            && rest.get(length) == Some(&b'\'')
        {
            *self.at += length + 1;
            return Token::number(byte.into());
        }
        let length = memchr::memchr2(b'\'', b'\n', rest).unwrap_or(rest.len());
        let closed = rest.get(length) == Some(&b'\'');
        *self.at += length + usize::from(closed);
        let inside = &rest[..length];
        let words =
            inside.split(|&byte| byte <= b' ' || byte == b',').filter(|word| !word.is_empty());
        let (mut parts, has_commas) = (words.map(parse_number), inside.contains(&b','));
        match [(); 4].map(|()| parts.next()) {
            [Some(Some(x)), Some(Some(y)), Some(Some(z)), None] if closed && !has_commas => {
                Token::Vector(self.names.intern_vector([x, y, z]))
            }
            [Some(Some(x)), Some(Some(y)), None, _] if closed && !has_commas => {
                self.malformed(from, [x, y, 0.0])
            }
            // fteqcc reads each `,n` as a number that is 0.
            [Some(Some(x)), Some(_), Some(_), None] if closed && !inside.contains(&b' ') => {
                self.malformed(from, [x, 0.0, 0.0])
            }
            _ => self.invalid(from, "a vector is three numbers in single quotes, as in '1 0 -2.5'"),
        }
    }
}
