//! Tables for a terminal.

use comfy_table::{CellAlignment, Row, Table, presets};

/// Lines up rows of cells by their width on screen, with two spaces between columns.
///
/// `alignments` has a `<` or a `>` for each column, as in `format!`. Spaces before it indent the
/// table.
///
/// ```
/// let text = pegasus_lab::table(" <>", [["item", "rate"], ["剣", "5%"]]);
/// assert_eq!(text, " item  rate\n 剣      5%\n");
/// ```
pub fn table<Cells>(alignments: &str, rows: impl IntoIterator<Item = Cells>) -> String
where
    Cells: IntoIterator<Item: ToString>,
{
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows.into_iter().map(Row::from));
    let marks = alignments.trim_start();
    let mut gap = (alignments.len() - marks.len()) as u16;
    for (column, mark) in table.column_iter_mut().zip(marks.chars()) {
        column.set_padding((gap, 0));
        column.set_cell_alignment(match mark {
            '>' => CellAlignment::Right,
            _ => CellAlignment::Left,
        });
        gap = 2;
    }
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
