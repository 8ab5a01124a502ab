//! Numbers, strings, vectors and characters.

use super::lexer::Lexer;
use crate::Warning;
use crate::syntax::Token;

/// Quake draws a letter with this bit set in its second colour.
const COLOURED: u8 = 0x80;

/// fteqcc's code for a symbol of Quake's font is this plus its byte.
const QUAKE_SYMBOLS: u32 = 0xe000;

/// The decimal number that `text` starts with, or 0.
pub(super) fn leading_number(text: &[u8]) -> f64 {
    let digits =
        |from: usize| from + text[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let whole = digits(usize::from(matches!(text, [b'-' | b'+', ..])));
    let end = if text.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
    String::from_utf8_lossy(&text[..end]).parse().unwrap_or(0.0)
}

fn whole_number(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

/// The character that the escape after a backslash stands for, and that escape's length.
fn escape(text: &[u8]) -> Option<(u32, usize)> {
    let hexadecimal = |count| Some((whole_number(text.get(1..=count)?, 16)? as u32, 1 + count));
    let (letters, bytes) = (b"nrtavf\"'\\#", b"\n\r\t\x07\x0b\x0c\"'\\#");
    let (signs, symbols) = (b"[].<->(=)+", b"\x10\x11\x1c\x1d\x1e\x1f\x80\x81\x82\x83");
    let code = match *text.first()? {
        b'x' | b'X' => return hexadecimal(2),
        b'u' => return hexadecimal(4),
        b'U' => return hexadecimal(8),
        b'{' => {
            let close = text.iter().take(12).position(|&byte| byte == b'}')?;
            let code = match &text[1..close] {
                [b'x', digits @ ..] => whole_number(digits, 16),
                digits => whole_number(digits, 10),
            };
            return Some((code? as u32, close + 1));
        }
        digit @ b'0'..=b'9' => QUAKE_SYMBOLS + u32::from(digit - b'0' + 18),
        byte if let Some(index) = memchr::memchr(byte, letters) => bytes[index].into(),
        byte => QUAKE_SYMBOLS + u32::from(symbols[memchr::memchr(byte, signs)?]),
    };
    Some((code, 1))
}

impl Lexer<'_> {
    pub(super) fn number(&mut self, from: usize) -> Token {
        let text = &self.text[from..*self.at];
        if text.len() < 8 && text.iter().all(u8::is_ascii_digit) && !matches!(text, [b'0', _, ..]) {
            let whole = text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
            return Token::number(whole as f32);
        }
        let text = self.before_range(from);
        let (hexadecimal, text) = match text {
            [b'0', b'x' | b'X', digits @ ..] => (true, digits),
            _ => (false, text),
        };
        let is_digit = |byte: &&u8| {
            if hexadecimal { byte.is_ascii_hexdigit() } else { matches!(byte, b'0'..=b'9' | b'.') }
        };
        let (digits, suffix) = text.split_at(text.iter().take_while(is_digit).count());
        // Other compilers round twice, through a double, and so must we.
        let mut number = if hexadecimal {
            whole_number(digits, 16).map(|whole| whole as f64)
        } else {
            Some(leading_number(digits))
        };
        if !hexadecimal
            && digits[0] == b'0'
            && let Some(octal @ 8..) = whole_number(digits, 8)
        {
            let message = format!("a leading 0 makes this octal, so it is {octal}");
            self.report.warn(Warning::Malformed, self.span_from(from), message);
            number = Some(octal as f64);
        } else if digits.iter().filter(|&&byte| byte == b'.').count() > 1 {
            let message = format!("this number is read as {}", leading_number(digits));
            self.report.warn(Warning::Malformed, self.span_from(from), message);
        }
        match (number, &suffix.to_ascii_lowercase()[..]) {
            (Some(number), b"" | b"f") => Token::number(number as f32),
            (Some(number), b"i" | b"u") => Token::Integer(number as i64 as i32),
            (Some(_), b"d" | b"l" | b"ll" | b"ul" | b"ull" | b"lu" | b"llu") => {
                self.invalid(from, "unsupported feature: 64-bit numbers")
            }
            _ => self.invalid(from, "this is not a number"),
        }
    }

    /// `R"tag(text)tag"`, in which nothing is an escape.
    pub(super) fn raw_string(&mut self, from: usize) -> Token {
        let rest = self.rest();
        let Some(open) = rest.iter().take(64).position(|&byte| byte == b'(') else {
            return self.invalid(from, "a raw string is written `R\"tag(text)tag\"`");
        };
        let (closer, inside) = ([b")", &rest[..open], b"\""].concat(), &rest[open + 1..]);
        let Some(length) = memchr::memmem::find(inside, &closer) else {
            *self.at = self.text.len();
            return self.invalid(from, "this string is never closed");
        };
        *self.at += open + 1 + length + closer.len();
        let text = &inside[..length];
        let text = text.strip_prefix(b"\\\n").or(text.strip_prefix(b"\\\r\n")).unwrap_or(text);
        Token::String(self.names.intern(text))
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
                [b'\\', b'\n', ..] => (Some(b'\n').filter(|_| !self.in_macro), 2),
                [b'\\', b'\r', b'\n', ..] => (Some(b'\n').filter(|_| !self.in_macro), 3),
                [b'\\', b'.', ..] => (Some(0x1c | colour), 2),
                [b'\\', after @ ..] => match escape(after) {
                    Some((code, length)) if matches!(after[0], b'u' | b'U') => {
                        let character = char::from_u32(code).unwrap_or_default();
                        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                        (None, 1 + length)
                    }
                    Some((code, length)) => (Some(code as u8), 1 + length),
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

    pub(super) fn vector_or_character(&mut self, from: usize) -> Token {
        let rest = self.rest();
        let character = match rest {
            [b'\\', after @ ..] => escape(after).map(|(code, length)| (code, 1 + length)),
            [] | [b'\n', ..] => None,
            &[byte, ..] => {
                Some(self.character().map_or((byte.into(), 1), |c| (c.into(), c.len_utf8())))
            }
        };
        if let Some((code, length)) = character
            && rest.get(length) == Some(&b'\'')
        {
            *self.at += length + 1;
            return Token::number(code as f32);
        }
        let (mut parts, mut count, mut is_tidy) = ([0.0; 3], 0, true);
        while self.more_in_file() && self.rest()[0] != b'\'' && count < 3 {
            // id's compiler and fteqcc take any first byte for a sign, so `,2` is a number, and is 0.
            let is_digit = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.');
            let (part, after) =
                self.rest().split_at(1 + self.rest()[1..].iter().take_while(is_digit).count());
            is_tidy &= matches!(part, [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', _, ..]);
            (parts[count], count) = (leading_number(part) as f32, count + 1);
            *self.at += part.len() + usize::from(after.starts_with(b"f"));
        }
        if count < 2 || !self.rest().starts_with(b"'") {
            let end = memchr::memchr2(b'\'', b'\n', rest).unwrap_or(rest.len());
            *self.at = from + 1 + end + usize::from(rest.get(end) == Some(&b'\''));
            return self
                .invalid(from, "a vector is three numbers in single quotes, as in '1 0 -2.5'");
        }
        *self.at += 1;
        if !is_tidy || count < 3 && !std::mem::replace(&mut self.report.saw_flat_vector, true) {
            let message =
                format!("this vector is read as '{} {} {}'", parts[0], parts[1], parts[2]);
            let warning = self.report.warn(Warning::Malformed, self.span_from(from), message);
            warning.help("write three numbers with spaces between");
        }
        Token::Vector(self.names.intern_vector(parts))
    }
}
