//! Finds what a sheet says that is valid, but probably not what its author meant.

use super::Tables;
use super::cell::key;
use super::sheet::{Column, Row, Sheet};

const MAX_NOTES: usize = 16;

/// What spreadsheets and people call a row that adds up the others.
const SUM_WORDS: [&str; 18] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "ergebnis",
    "totale",
    "totaal",
    "somme",
    "suma",
    "razem",
    "итого",
    "итог",
    "всего",
    "合计",
    "总计",
    "合計",
];

pub(super) fn about(sheet: &Sheet, tables: &Tables) -> Vec<String> {
    let mut notes = Vec::from_iter(encoding(sheet));
    let mut sums = [0, 0];
    for (index, rules) in tables.rules.iter().enumerate() {
        let name = &tables.names.spellings[index];
        let credits = [rules.base_credit, rules.credit_spread].map(u64::from);
        let adds_up = index >= 2 && credits == sums && sums[0] > 0;
        if index > 0 && rules.groups.is_empty() && (adds_up || is_named_as_sum(name)) {
            let is_first = |row: &&Row| row.cell(Column::Table) == name;
            let row = sheet.rows.iter().find(is_first).map_or(0, |row| row.number);
            notes.push(format!(
                "row {row}, `{name}`, looks like a sum of the others, but is read as a table; \
                 delete it if it is a sum"
            ));
        } else {
            sums = [sums[0] + credits[0], sums[1] + credits[1]];
        }
        if notes.len() == MAX_NOTES {
            break;
        }
    }
    notes
}

pub(super) fn is_named_as_sum(table: &str) -> bool {
    key(table).split([' ', ':']).any(|word| SUM_WORDS.contains(&word))
}

fn encoding(sheet: &Sheet) -> Option<String> {
    if sheet.is_utf8 {
        return None;
    }
    let example = sheet.rows.iter().find_map(|row| {
        let name =
            Column::NAMES.map(|column| row.cell(column)).into_iter().find(|it| !it.is_ascii());
        Some(format!(", so row {} has `{}`", row.number, name?))
    });
    Some(format!(
        "the sheet is not UTF-8 and was read as Windows-1252{}; \
         if names look wrong, save it as \"CSV UTF-8\"",
        example.unwrap_or_default()
    ))
}
