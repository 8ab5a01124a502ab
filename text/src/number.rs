//! Numbers as Quake reads them from maps, cvars and saves.

/// The decimal number that `text` starts with, or 0: C's `atof`, so `"2.5 apples"` is 2.5.
pub fn leading_number(text: &[u8]) -> f64 {
    let text = text.trim_ascii_start();
    let digits = |at: usize| at + text[at..].iter().take_while(|b| b.is_ascii_digit()).count();
    let skip =
        |at: usize, any: &[u8]| at + usize::from(text.get(at).is_some_and(|b| any.contains(b)));
    let mantissa = digits(skip(digits(skip(0, b"+-")), b"."));
    let marker = skip(mantissa, b"eE");
    let exponent = if marker > mantissa { digits(skip(marker, b"+-")) } else { mantissa };
    let parse = |end: usize| str::from_utf8(&text[..end]).ok()?.parse().ok();
    parse(exponent).or_else(|| parse(mantissa)).unwrap_or(0.0)
}

#[test]
fn reads_as_much_as_is_a_number() {
    for (text, number) in [
        (" -1.5e2x", -150.0),
        (".5", 0.5),
        ("3.", 3.0),
        ("2e", 2.0),
        ("1-2", 1.0),
        ("1.2.3", 1.2),
        ("-", 0.0),
        ("", 0.0),
    ] {
        assert_eq!(leading_number(text.as_bytes()), number, "{text}");
    }
}
