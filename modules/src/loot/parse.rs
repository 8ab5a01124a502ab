//! From a sheet's rows to tables that are safe to roll.

use std::collections::HashMap;

use super::sheet::{Column, Row, Sheet, TableError};
use super::table::{Entry, Prize, Rules, Tables};
use super::{cell, notes};

/// Tables within tables, which is also the depth to which rolling recurses.
const MAX_DEPTH: usize = 64;
/// Tables that name another twice can double the work at each level.
const MAX_ROWS_A_KILL: usize = 20_000;
/// Over all tables. A row counts once for each level of nesting, as the odds visit it that often.
const MAX_ROWS_REACHED: usize = 1_000_000;

impl Tables {
    /// The size of the largest spreadsheet that is read.
    pub const MAX_FILE_BYTES: usize = 4 << 20;

    /// Reads a spreadsheet saved as CSV, with the columns `table`, `base_credit`, `credit_spread`,
    /// `item`, `rate` and, optionally, `group`.
    pub fn parse(file: &[u8]) -> Result<Self, TableError> {
        let sheet = Sheet::read(file)?;
        let mut tables = Self::default();
        tables.add_tables(&sheet.rows)?;
        tables.add_entries(&sheet)?;
        tables.notes = notes::about(&sheet, &tables);
        tables.ignored_columns = sheet.ignored_columns;

        let mut heights = vec![None; tables.rules.len()];
        let mut rows_reached = 0;
        for table in 0..tables.rules.len() {
            let height = tables.measure(table, &mut Vec::new(), &mut heights)?;
            rows_reached += tables.rules[table].rows_reached * height;
            if rows_reached > MAX_ROWS_REACHED {
                let problem = format!("the tables reach over the limit of {MAX_ROWS_REACHED} rows");
                return Err(TableError::in_file(problem));
            }
        }
        Ok(tables)
    }

    /// Names every table and reads its credits, so that a row may use a table below it.
    fn add_tables(&mut self, rows: &[Row]) -> Result<(), TableError> {
        let used = |mark: char| rows.iter().any(|row| row.cell(Column::Rate).contains(mark));
        let decimal_mark = match (used('.'), used(',')) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ => None,
        };
        for row in rows {
            let name = row.cell(Column::Table);
            if name.is_empty() {
                return Err(row.error(Column::Table, "the cell is empty; each row names its table"));
            }
            let table = self.names.add(name);
            let first = table == self.rules.len();
            if first {
                self.rules.push(Rules::default());
            }
            let Rules { base_credit, credit_spread, .. } = &mut self.rules[table];
            for (column, kept) in
                [(Column::BaseCredit, base_credit), (Column::CreditSpread, credit_spread)]
            {
                if row.cell(column).is_empty() {
                    continue;
                }
                let credits = cell::credits(row.cell(column), decimal_mark)
                    .map_err(|problem| row.error(column, problem))?;
                if !first && credits != *kept {
                    let problem = format!("the first row of `{name}` gives {kept}, not {credits}");
                    return Err(row.error(column, problem));
                }
                *kept = credits;
            }
        }
        Ok(())
    }

    fn add_entries(&mut self, sheet: &Sheet) -> Result<(), TableError> {
        // By table and name: a group's place in its table, and the sum of its rates.
        let mut named = HashMap::<(usize, String), (usize, f64)>::new();
        for row in &sheet.rows {
            let Some(entry) = self.entry(row, sheet.rates_in_percent)? else { continue };
            let table = self.names.add(row.cell(Column::Table));
            let (groups, group) = (&mut self.rules[table].groups, row.cell(Column::Group));
            if group.is_empty() {
                groups.push(vec![entry]);
                continue;
            }
            let (place, sum) = named.entry((table, cell::key(group))).or_insert_with(|| {
                groups.push(Vec::new());
                (groups.len() - 1, 0.0)
            });
            groups[*place].push(entry);
            *sum += entry.rate;
            if *sum > 1.0 + 1e-9 {
                let percent = (*sum * 1e10).round() / 1e8;
                let problem = format!("the group `{group}` comes to {percent}% here, above 100%");
                return Err(row.error(Column::Rate, problem));
            }
        }
        Ok(())
    }

    /// `None` for a row that only gives credits.
    fn entry(&mut self, row: &Row, in_percent: bool) -> Result<Option<Entry>, TableError> {
        let (item, rate) = (row.cell(Column::Item), row.cell(Column::Rate));
        match (item, rate, row.cell(Column::BaseCredit)) {
            ("", "", "") => return Err(row.error(Column::Item, "the row has no item or credits")),
            ("", "", _) => return Ok(None),
            ("", ..) if notes::is_named_as_sum(row.cell(Column::Table)) => {
                return Err(
                    row.error(Column::Table, "this looks like a sum of the others; delete it")
                );
            }
            ("", ..) => return Err(row.error(Column::Item, "the row has a rate but no item")),
            (_, "", _) => return Err(row.error(Column::Rate, format!("`{item}` has no rate"))),
            _ => {}
        }
        let rate = cell::rate(rate, in_percent).map_err(|why| row.error(Column::Rate, why))?;
        // Spreadsheets take a leading `@` for a formula, unless an apostrophe guards it.
        let prize = match item.strip_prefix('@').or(item.strip_prefix("'@")) {
            None => Prize::Item(self.items.add(item)),
            Some(name) => Prize::Table(self.names.find(name).ok_or_else(|| {
                row.error(Column::Item, format!("there is no table named `{}`", name.trim()))
            })?),
        };
        Ok(Some(Entry { rate, prize, row: row.number }))
    }

    /// Counts the rows that a table reaches and returns its height, refusing cycles on the way.
    /// `path` holds the tables that led here.
    fn measure(
        &mut self,
        table: usize,
        path: &mut Vec<usize>,
        heights: &mut [Option<usize>],
    ) -> Result<usize, TableError> {
        if let Some(height) = heights[table] {
            return Ok(height);
        }
        path.push(table);
        let (mut height, mut rows) = (1, 0);
        for Entry { prize, row, .. } in self.rules[table].groups.concat() {
            let refuse = |problem: String| Err(TableError::at(row, Column::Item, problem));
            rows += 1;
            if let Prize::Table(inner) = prize {
                if let Some(start) = path.iter().position(|&outer| outer == inner) {
                    let cycle = path[start..].iter().chain([&inner]);
                    let names: Vec<_> = cycle.map(|&t| &self.names.spellings[t][..]).collect();
                    return refuse(format!("the tables form a cycle: {}", names.join(" -> ")));
                }
                if path.len() + heights[inner].unwrap_or(1) > MAX_DEPTH {
                    return refuse(format!("tables nest deeper than the limit of {MAX_DEPTH}"));
                }
                height = height.max(1 + self.measure(inner, path, heights)?);
                rows += self.rules[inner].rows_reached;
            }
            if rows > MAX_ROWS_A_KILL {
                return refuse(format!(
                    "one kill reaches over the limit of {MAX_ROWS_A_KILL} rows"
                ));
            }
        }
        path.pop();
        self.rules[table].rows_reached = rows;
        heights[table] = Some(height);
        Ok(height)
    }
}
