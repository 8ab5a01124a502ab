//! `sprintf`: C's conversions on QuakeC's values.

use crate::host::budget::{BYTE, CALL};
use crate::state::strings::MAX_TEXT;
use crate::{Builtin, Result, Server};
use pegasus_text::readable;

pub(super) const BUILTINS: &[Builtin] = &[Builtin::new(627, "sprintf", sprintf)];

/// One `%` directive.
#[derive(Default)]
struct Directive {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    /// Whether the argument holds an integer's bits, as an entity does, and not a float.
    integer: bool,
    conversion: u8,
    argument: usize,
}

fn sprintf(server: &mut Server) -> Result {
    let (mut rest, mut text, mut next) = (server.text_argument(0)?, Vec::new(), 1);
    while let Some((&byte, after)) = rest.split_first().filter(|_| text.len() < MAX_TEXT) {
        rest = after;
        if byte != b'%' || skip(&mut rest, b'%') {
            text.push(byte);
        } else if let Some(directive) = Directive::parse(server, &mut rest, &mut next) {
            server.spend(64 * CALL + directive.precision.unwrap_or(0) * BYTE)?;
            text.extend(directive.render(server)?);
        } else {
            let format = readable(server.text_argument(0)?);
            server.note("formats that sprintf cut short at a bad directive", format);
            break;
        }
    }
    server.answer_text(&text)
}

fn skip(text: &mut &[u8], byte: u8) -> bool {
    text.strip_prefix(&[byte]).map(|rest| *text = rest).is_some()
}

/// Takes the number that `text` starts with. One too large to matter becomes [`MAX_TEXT`].
pub(super) fn digits(text: &mut &[u8]) -> Option<usize> {
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let values = digits.iter().map(|digit| usize::from(digit - b'0'));
    values.reduce(|number, digit| (number * 10 + digit).min(MAX_TEXT))
}

/// Takes the `2$` that names an argument.
fn position(text: &mut &[u8]) -> Option<usize> {
    let mut rest = *text;
    let position = digits(&mut rest).filter(|_| skip(&mut rest, b'$'))?;
    *text = rest;
    Some(position)
}

impl Directive {
    /// `next` is the first argument that no directive has taken in turn.
    fn parse(server: &Server, text: &mut &[u8], next: &mut usize) -> Option<Self> {
        let mut in_turn = || std::mem::replace(next, *next + 1);
        let (mut this, named) = (Self::default(), position(text));
        loop {
            match text.first()? {
                b'-' => this.left = true,
                b'0' => this.zeros = true,
                b'#' => this.alternate = true,
                b'+' => this.plus = "+",
                b' ' => this.plus = this.plus.max(" "),
                _ => break,
            }
            *text = &text[1..];
        }
        let mut amount = |text: &mut &[u8]| match skip(text, b'*') {
            true => server.optional_whole(position(text).unwrap_or_else(&mut in_turn)),
            false => digits(text).map(|amount| amount as i32),
        };
        let width = amount(text).unwrap_or(0);
        this.left |= width < 0;
        this.width = (width.unsigned_abs() as usize).min(MAX_TEXT);
        let precision = skip(text, b'.').then(|| amount(text).unwrap_or(0));
        this.precision =
            precision.and_then(|places| Some(usize::try_from(places).ok()?.min(MAX_TEXT)));
        let sizes =
            text.split_off(..text.iter().take_while(|byte| b"hlLjzt".contains(byte)).count())?;
        this.conversion =
            *text.split_off_first().filter(|byte| b"diouxXeEfFgGvVcs".contains(byte))?;
        this.integer = sizes.last().map_or(this.conversion == b'i', |size| b"lL".contains(size));
        this.argument = named.unwrap_or_else(in_turn);
        Some(this)
    }

    /// An argument that was not given reads as zero or as the empty string.
    fn render(&self, server: &Server) -> Result<Vec<u8>> {
        let given = self.argument < server.vm.argument_count();
        let words: [u32; 3] = if given { server.vm.argument(self.argument) } else { [0; 3] };
        let numbers = words.map(|word| match self.integer {
            true => f64::from(word as i32),
            false => f32::from_bits(word).into(),
        });
        Ok(match self.conversion {
            b's' => {
                let text = if given { server.text_argument(self.argument)? } else { b"" };
                self.padded("", &text[..text.len().min(self.precision.unwrap_or(MAX_TEXT))], false)
            }
            b'c' => self.padded("", &[numbers[0] as i64 as u8], false),
            b'v' | b'V' => numbers.map(|number| self.real(number)).join(&b' '),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.whole(numbers[0] as i64),
            _ => self.real(numbers[0]),
        })
    }

    fn padded(&self, prefix: &str, body: &[u8], with_zeros: bool) -> Vec<u8> {
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        match (self.left, with_zeros && self.zeros) {
            (true, _) => [prefix.as_bytes(), body, &fill(b' ')].concat(),
            (_, true) => [prefix.as_bytes(), &fill(b'0'), body].concat(),
            _ => [&fill(b' '), prefix.as_bytes(), body].concat(),
        }
    }

    fn whole(&self, number: i64) -> Vec<u8> {
        let unsigned = if number < 0 { (number as u32).into() } else { number };
        let marked = |mark| if self.alternate && number != 0 { mark } else { "" };
        let (prefix, digits) = match self.conversion {
            b'u' => ("", unsigned.to_string()),
            b'o' => (marked("0"), format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => (if number < 0 { "-" } else { self.plus }, number.unsigned_abs().to_string()),
        };
        let least = self.precision.unwrap_or(1);
        let digits = format!("{:0>least$}", digits.trim_start_matches('0'));
        self.padded(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn real(&self, number: f64) -> Vec<u8> {
        let (size, places) = (number.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match self.conversion.to_ascii_lowercase() {
            _ if !size.is_finite() => (size.to_string().to_lowercase(), None),
            b'f' => (format!("{size:.places$}"), None),
            b'e' => scientific(size, places),
            _ => self.shortest(size, places.max(1)),
        };
        if self.alternate && size.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if self.conversion.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let sign = if number.is_sign_negative() { "-" } else { self.plus };
        self.padded(sign, digits.as_bytes(), size.is_finite())
    }

    /// `%g`: so many significant digits, with an exponent only for the very large and small.
    fn shortest(&self, size: f64, significant: usize) -> (String, Option<i32>) {
        let (mut digits, exponent) = match scientific(size, significant - 1) {
            (_, Some(exponent)) if (-4..significant as i32).contains(&exponent) => {
                (format!("{size:.*}", (significant as i32 - 1 - exponent) as usize), None)
            }
            other => other,
        };
        if !self.alternate && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (digits, exponent)
    }
}

fn scientific(size: f64, places: usize) -> (String, Option<i32>) {
    let text = format!("{size:.places$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.into(), exponent.parse().ok())
}
