//! From a file as a spreadsheet saved it to rows of named cells.

use std::fmt;

use pegasus_text::{decode, utf8_or_windows_1252};

use super::Tables;
use super::cell::{key, tidy};

const MAX_CELL_BYTES: usize = 127;
/// How far down the header may stand.
const MAX_TITLE_ROWS: usize = 100;
const MAX_COLUMNS: usize = 16_384;

/// What is wrong with a spreadsheet, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableError {
    /// The row, from 1, unless the whole file is at fault.
    pub row: Option<usize>,
    /// The column's name or number, unless the whole row is at fault.
    pub column: Option<String>,
    /// The cause.
    pub problem: String,
}

impl TableError {
    pub(super) fn in_file(problem: impl Into<String>) -> Self {
        Self { row: None, column: None, problem: problem.into() }
    }

    pub(super) fn at(row: usize, column: impl ToString, problem: impl Into<String>) -> Self {
        Self { row: Some(row), column: Some(column.to_string()), problem: problem.into() }
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row, &self.column) {
            (Some(row), Some(column)) => write!(f, "row {row}, column {column}: ")?,
            (Some(row), None) => write!(f, "row {row}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.problem)
    }
}

impl std::error::Error for TableError {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    Table,
    BaseCredit,
    CreditSpread,
    Item,
    Rate,
    Group,
}

impl Column {
    pub(super) const NAMES: [Self; 3] = [Self::Table, Self::Item, Self::Group];
    const REQUIRED: [Self; 5] =
        [Self::Table, Self::BaseCredit, Self::CreditSpread, Self::Item, Self::Rate];

    fn from_header(header: &str) -> Option<Self> {
        let words = key(header.split('(').next()?).replace(|c: char| !c.is_alphanumeric(), "");
        match words.strip_suffix('s').unwrap_or(&words) {
            "table" | "loottable" => Some(Self::Table),
            "basecredit" => Some(Self::BaseCredit),
            "creditspread" | "creditsspread" => Some(Self::CreditSpread),
            "item" => Some(Self::Item),
            "rate" | "droprate" => Some(Self::Rate),
            "group" => Some(Self::Group),
            _ => None,
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["table", "base_credit", "credit_spread", "item", "rate", "group"];
        f.write_str(names[*self as usize])
    }
}

/// A row below the header that is not empty.
pub(super) struct Row {
    pub(super) number: usize,
    cells: [String; 6],
}

impl Row {
    pub(super) fn cell(&self, column: Column) -> &str {
        &self.cells[column as usize]
    }

    pub(super) fn error(&self, column: Column, problem: impl Into<String>) -> TableError {
        TableError::at(self.number, column, problem)
    }
}

pub(super) struct Sheet {
    pub(super) rows: Vec<Row>,
    pub(super) rates_in_percent: bool,
    pub(super) ignored_columns: Vec<String>,
    pub(super) is_utf8: bool,
}

impl Sheet {
    pub(super) fn read(file: &[u8]) -> Result<Self, TableError> {
        if file.len() > Tables::MAX_FILE_BYTES {
            let limit = Tables::MAX_FILE_BYTES >> 20;
            return Err(TableError::in_file(format!("the file is over the limit of {limit} MiB")));
        }
        if file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(TableError::in_file("this is a workbook; save its sheet as CSV"));
        }
        // The CSV reader skips empty lines and lets a quote run to the end of the file. With a space
        // on every line, records count as rows do, and the last is blank if all quotes were closed.
        let bytes = decode(file);
        let text = utf8_or_windows_1252(&bytes).replace("\r\n", "\n");
        let text = text.replace(['\r', '\n'], " \n") + " \n ";
        let header = Header::find(&text)?;

        let mut rows = Vec::new();
        let mut records = records(&text, header.separator).skip(header.row).peekable();
        while let Some((number, record)) = records.next() {
            if records.peek().is_none() && !record.as_slice().trim().is_empty() {
                let problem = "a quote opens here and never closes";
                return Err(TableError::at(number, header.name(record.len() - 1), problem));
            }
            rows.extend(header.read_row(number, &record)?);
        }
        if rows.is_empty() {
            return Err(TableError::in_file("there are no rows below the header"));
        }
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        let mut sheet =
            Self { rows, rates_in_percent: false, ignored_columns: Vec::new(), is_utf8 };
        for (title, column) in header.columns {
            match column {
                Some(Column::Rate) => sheet.rates_in_percent = title.contains('%'),
                None if !title.is_empty() => sheet.ignored_columns.push(title),
                _ => {}
            }
        }
        Ok(sheet)
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, csv::StringRecord)> {
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).flexible(true).delimiter(separator);
    // Reading UTF-8 from memory, in rows of any length, has no way to fail.
    (1..).zip(format.from_reader(text.as_bytes()).into_records().map_while(Result::ok))
}

struct Header {
    row: usize,
    separator: u8,
    columns: Vec<(String, Option<Column>)>,
}

impl Header {
    /// Finds the row and the separator that give the most known columns.
    fn find(text: &str) -> Result<Self, TableError> {
        let separators = match text.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', stated @ 0..0x80, ..] => vec![*stated],
            _ => ",;\t|".bytes().filter(|&mark| text.contains(char::from(mark))).collect(),
        };
        let candidates = separators.into_iter().flat_map(|separator| {
            records(text, separator).take(MAX_TITLE_ROWS).map(move |(row, record)| {
                let titles = record.iter().take(MAX_COLUMNS);
                let columns = titles.map(|title| (tidy(title), Column::from_header(title)));
                Self { row, separator, columns: columns.collect() }
            })
        });
        let best = candidates.min_by_key(|header| header.missing().count());
        let expected = "table, base_credit, credit_spread, item and rate";
        let Some(header) = best.filter(|header| header.missing().count() < 4) else {
            return Err(TableError::in_file(format!("no header row has the columns {expected}")));
        };
        if let Some(column) = header.missing().next() {
            let problem = format!("the header lacks this column; it needs {expected}");
            return Err(TableError::at(header.row, column, problem));
        }
        let mut seen = [false; 6];
        for column in header.columns.iter().filter_map(|&(_, column)| column) {
            if std::mem::replace(&mut seen[column as usize], true) {
                return Err(TableError::at(header.row, column, "the header has this column twice"));
            }
        }
        Ok(header)
    }

    fn missing(&self) -> impl Iterator<Item = Column> {
        let absent = |&wanted: &Column| self.columns.iter().all(|(_, has)| *has != Some(wanted));
        Column::REQUIRED.into_iter().filter(absent)
    }

    fn name(&self, place: usize) -> String {
        let column = self.columns.get(place).and_then(|&(_, column)| column);
        column.map_or_else(|| (place + 1).to_string(), |column| column.to_string())
    }

    /// `None` for a row that is empty, a `#` comment or a Markdown fence.
    fn read_row(
        &self,
        number: usize,
        record: &csv::StringRecord,
    ) -> Result<Option<Row>, TableError> {
        let mut row = Row { number, cells: Default::default() };
        let mut filled = record.iter().filter(|cell| !cell.trim().is_empty());
        if filled
            .next()
            .is_none_or(|first| first.starts_with(['#', '`']) && filled.next().is_none())
        {
            return Ok(None);
        }
        for (place, cell) in record.iter().map(tidy).enumerate() {
            match self.columns.get(place) {
                Some(&(_, Some(column))) if cell.len() > MAX_CELL_BYTES => {
                    let problem = format!("the cell is over the limit of {MAX_CELL_BYTES} bytes");
                    return Err(row.error(column, problem));
                }
                Some(&(_, Some(column))) => {
                    let next = record.get(place + 1).unwrap_or_default().trim_end();
                    if column == Column::Rate && self.splits_a_rate(&cell, next, record.len()) {
                        let problem = format!(
                            "`{cell},{next}` may be one rate or two cells; write {cell}.{next} or {cell}.0,{next}"
                        );
                        return Err(row.error(column, problem));
                    }
                    row.cells[column as usize] = cell;
                }
                None if !cell.is_empty() => {
                    let problem =
                        "the header ends before this cell; is a quote missing in the row?";
                    return Err(TableError::at(number, place + 1, problem));
                }
                _ => {}
            }
        }
        Ok(row.cells.iter().any(|cell| !cell.is_empty()).then_some(row))
    }

    /// Whether a decimal comma outside quotes seems to have cut a rate in two.
    fn splits_a_rate(&self, rate: &str, next: &str, width: usize) -> bool {
        let whole = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        self.separator == b','
            && whole(rate)
            && whole(next.trim_end_matches('%'))
            && (rate == "0" || next.ends_with('%') || width > self.columns.len())
    }
}
