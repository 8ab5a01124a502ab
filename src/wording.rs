//! How counts, vectors and flags are spelt in every report.

use glam::Vec3;
use pegasus_lab::traces::Counts;
use std::path::Path;

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `3 false clears, 1 false block`.
pub(crate) fn wrong_answers(counts: Counts) -> String {
    let kinds = [(counts.false_clear, "false clear"), (counts.false_block, "false block")];
    let found = kinds.into_iter().filter(|&(count, _)| count > 0);
    found.map(|(count, kind)| counted(count as usize, kind)).collect::<Vec<_>>().join(", ")
}

pub(crate) fn short(number: f32) -> f64 {
    (f64::from(number) * 1e3).round() / 1e3 + 0.0
}

/// As QuakeC writes one, to three decimals at most.
pub(crate) fn vector(vector: Vec3) -> String {
    let [x, y, z] = vector.to_array().map(short);
    format!("'{x} {y} {z}'")
}

pub(crate) fn size(size: Vec3) -> String {
    let [x, y, z] = size.to_array().map(short);
    format!("{x}×{y}×{z}")
}

/// ` --name value` if there is a value.
pub(crate) fn flag(name: &str, value: Option<&Path>) -> String {
    value.map_or(String::new(), |value| format!(" --{name} {}", quoted(&value.to_string_lossy())))
}

/// One argument, quoted if it must be, in a way that common shells share.
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/\\._-:+=".contains(letter);
    match word {
        plain if plain.chars().all(is_plain) => plain.into(),
        live if live.contains(['$', '`', '"', '!']) => format!("'{}'", live.replace('\'', r"'\''")),
        other => format!("\"{other}\""),
    }
}
