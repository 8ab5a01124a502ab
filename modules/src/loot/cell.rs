//! The names and numbers in a spreadsheet's cells, as people type them in any country.

use unicode_normalization::UnicodeNormalization;

/// The largest base or spread. Their sum stays exact in a QuakeC float.
const MAX_CREDITS: f64 = 10_000_000.0;

/// One line with single spaces, fit to show anywhere.
pub(super) fn tidy(cell: &str) -> String {
    let gap = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}');
    let words: Vec<&str> = cell.split(gap).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    // A space after the separator hides a cell's quotes from the CSV reader.
    let line = line.strip_prefix('"').and_then(|line| line.strip_suffix('"')).unwrap_or(&line);
    pegasus_text::readable(line.trim().as_bytes()).nfc().collect()
}

/// What two spellings of one name have in common.
pub(super) fn key(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return name.to_ascii_lowercase();
    }
    tidy(name).trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Plain digits, without the spaces and apostrophes that group them.
fn digits(cell: &str) -> String {
    cell.nfkc().filter(|letter| !matches!(letter, ' ' | '\'' | '’')).collect()
}

fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A chance from 0 to 1. `in_percent` says that the column's header has a `%`.
pub(super) fn rate(cell: &str, in_percent: bool) -> Result<f64, String> {
    let text = digits(cell);
    let bare = text.strip_suffix('%').or(text.strip_prefix('%'));
    let written = number(bare.unwrap_or(&text))
        .ok_or_else(|| format!("`{cell}` is not a rate; write one as 0.25 or 25%"))?;
    let rate = if bare.is_some() || in_percent { written / 100.0 } else { written };
    match rate {
        0.0..=1.0 => Ok(rate.abs()),
        1.0..=100.0 if rate == written => {
            Err(format!("the rate {cell} is above 1; for a percentage, write {cell}%"))
        }
        _ => Err(format!("the rate {cell} is outside 0 to 1 (0% to 100%)")),
    }
}

/// A whole number of credits. `decimal_mark` is the one that the sheet's rates use, if that is
/// clear; it tells 1.500 the thousand and a half from 1.500 the one and a half.
pub(super) fn credits(cell: &str, decimal_mark: Option<char>) -> Result<u32, String> {
    let mut text = digits(cell);
    for (mark, other) in [(',', '.'), ('.', ',')] {
        let groups: Vec<&str> = text.split(other).next().unwrap_or_default().split(mark).collect();
        let grouped = groups.len() > 1
            && (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3 && group.parse::<u16>().is_ok());
        if grouped && (groups.len() > 2 || text.contains(other) || decimal_mark == Some(other)) {
            text = text.replace(mark, "");
            break;
        } else if grouped && decimal_mark.is_none() {
            let plain = groups.concat();
            return Err(format!(
                "`{cell}` may mean {plain} or a fraction; write it without `{mark}`"
            ));
        }
    }
    match number(&text) {
        None => Err(format!("`{cell}` is not a number")),
        Some(credits) if credits.fract() != 0.0 => Err(format!("credits are whole, not {cell}")),
        Some(credits @ 0.0..=MAX_CREDITS) => Ok(credits as u32),
        Some(_) => Err(format!("{cell} is outside 0 to {MAX_CREDITS}")),
    }
}
