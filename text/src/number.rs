//! Numbers in text. The engine reads them with three functions, which differ at the edges.

/// The number that `text` starts with, or 0, so `"2.5 apples"` is 2.5. This is C's `atof`, which
/// reads maps and `stof`: it knows exponents, hexadecimal, `inf` and `nan`.
#[doc(alias = "atof")]
pub fn leading_number(text: &[u8]) -> f64 {
    let (sign, text) = take_sign(text, b"+-");
    let starts =
        |word: &[u8]| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let size = match text {
        _ if starts(b"inf") => Some(f64::INFINITY),
        _ if starts(b"nan") => Some(f64::NAN),
        _ if starts(b"0x") => Some(hexadecimal(&text[2..])),
        _ => decimal(text),
    };
    size.map_or(0.0, |size| size.copysign(sign))
}

/// The whole number that `text` starts with, or 0. This is C's `atoi`, so `"1e3"` is 1.
#[doc(alias = "atoi")]
pub fn leading_integer(text: &[u8]) -> i32 {
    let (sign, text) = take_sign(text, b"+-");
    let add =
        |number: i64, digit| number.saturating_mul(10).saturating_add(digit as i64 * sign as i64);
    digits(text, 10).fold(0, add) as i32
}

/// A cvar's number, as Quake's own `Q_atof` reads it: it knows hexadecimal and `'c` for a
/// character's code, but no exponent and no plus sign, and the last of several points counts.
#[doc(alias = "Q_atof")]
pub fn cvar_number(text: &[u8]) -> f32 {
    let (sign, text) = take_sign(text, b"-");
    let size = match text {
        [b'0', b'x' | b'X', rest @ ..] => accumulate(digits(rest, 16), 16.0),
        [b'\'', rest @ ..] => rest.first().map_or(0.0, |&byte| f64::from(byte as i8)),
        _ => {
            let length = text.iter().take_while(|byte| matches!(byte, b'.' | b'0'..=b'9')).count();
            let mut runs = text[..length].split(|&byte| byte == b'.');
            let whole = accumulate(runs.clone().flat_map(|run| digits(run, 10)), 10.0);
            runs.next();
            // One division a place, which rounds differently from one by a power of ten.
            runs.next_back().unwrap_or_default().iter().fold(whole, |number, _| number / 10.0)
        }
    };
    (size * sign) as f32
}

/// Skips C's white space and one of `signs`, and gives 1 or -1 with the rest.
fn take_sign<'a>(text: &'a [u8], signs: &[u8]) -> (f64, &'a [u8]) {
    let spaces = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    match &text[spaces..] {
        [sign, rest @ ..] if signs.contains(sign) => (if *sign == b'-' { -1.0 } else { 1.0 }, rest),
        rest => (1.0, rest),
    }
}

fn digits(text: &[u8], radix: u32) -> impl Iterator<Item = u32> {
    text.iter().map_while(move |&byte| char::from(byte).to_digit(radix))
}

fn accumulate(digits: impl Iterator<Item = u32>, radix: f64) -> f64 {
    digits.fold(0.0, |number, digit| number * radix + f64::from(digit))
}

fn decimal(text: &[u8]) -> Option<f64> {
    let after_digits = |at: usize| at + digits(&text[at..], 10).count();
    let skip =
        |at: usize, any: &[u8]| at + usize::from(text.get(at).is_some_and(|b| any.contains(b)));
    let mantissa = after_digits(skip(after_digits(0), b"."));
    let marker = skip(mantissa, b"eE");
    let exponent = if marker > mantissa { after_digits(skip(marker, b"+-")) } else { mantissa };
    let parse = |end: usize| str::from_utf8(&text[..end]).ok()?.parse().ok();
    parse(exponent).or_else(|| parse(mantissa))
}

/// What follows `0x`: digits, perhaps a fraction, and perhaps a power of two after `p`.
fn hexadecimal(text: &[u8]) -> f64 {
    let (whole, rest) = text.split_at(digits(text, 16).count());
    let rest_of_digits = rest.strip_prefix(b".").unwrap_or(rest);
    let (fraction, rest) = rest_of_digits.split_at(digits(rest_of_digits, 16).count());
    let power = match rest {
        [b'p' | b'P', power @ ..] if !power.starts_with(b" ") => leading_integer(power),
        _ => 0,
    };
    match accumulate(digits(whole, 16).chain(digits(fraction, 16)), 16.0) {
        0.0 => 0.0,
        mantissa => mantissa * (f64::from(power) - 4.0 * fraction.len() as f64).exp2(),
    }
}

#[test]
fn each_reader_takes_what_its_c_function_takes() {
    for (text, atof, atoi, q_atof) in [
        (" -1.5e2x", -150.0, -1, -1.5),
        (".5", 0.5, 0, 0.5),
        ("3.", 3.0, 3, 3.0),
        ("2e", 2.0, 2, 2.0),
        ("1e3", 1000.0, 1, 1.0),
        ("1-2", 1.0, 1, 1.0),
        ("1.2.3", 1.2, 1, 12.3),
        ("+4", 4.0, 4, 0.0),
        ("--4", 0.0, 0, 0.0),
        ("\x0b7", 7.0, 7, 7.0),
        ("0x1f", 31.0, 0, 31.0),
        ("-0X1.8p1", -3.0, 0, -1.0),
        ("0xg", 0.0, 0, 0.0),
        ("'A", 0.0, 0, 65.0),
        ("-Infinity", f64::NEG_INFINITY, 0, 0.0),
        ("4294967297", 4294967297.0, 1, 4294967297.0),
        ("-", 0.0, 0, 0.0),
        ("", 0.0, 0, 0.0),
    ] {
        let bytes = text.as_bytes();
        let read = (leading_number(bytes), leading_integer(bytes), cvar_number(bytes));
        assert_eq!(read, (atof, atoi, q_atof), "{text}");
    }
    assert!(leading_number(b"NaN").is_nan());
}
