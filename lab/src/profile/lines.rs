//! Cost by line of source. The counts are exact. A line's time is that of the builtins that it
//! calls, and its share of its function's own time by statements.

use super::breakdown::Legend;
use super::tree::{Scope, Spent, Tree};
use pegasus_text::readable;
use pegasus_vm::Func;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// A longer line is cut to this many bytes, and a longer function to this many lines.
const LINE_BYTES: usize = 200;
const LISTING_LINES: u32 = 5000;
/// How many lines before its first statement a function's name is looked for.
const HEADING_LINES: u32 = 24;

/// What one line of one function cost.
pub(super) struct LineCost {
    pub(super) function: Func,
    /// The first of its statements that ran.
    pub(super) statement: u32,
    pub(super) statements: u64,
    pub(super) us: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct LineRow {
    pub(super) function: String,
    /// Its file and line, or `None` for code that the compiler made up.
    pub(super) place: Option<String>,
    pub(super) text: String,
    pub(super) statements: u64,
    pub(super) us: f64,
}

/// The source of a function.
#[derive(Debug, Serialize)]
pub(super) struct Listing {
    function: String,
    file: String,
    first_line: u32,
    text: Vec<String>,
}

/// The lines that ran, in the order of the source; none for a mod without source.
pub(super) fn line_costs(tree: &Tree, legend: &Legend<'_>) -> impl Iterator<Item = LineCost> {
    let source = legend.program.source();
    let (mut functions, mut in_builtins) = (BTreeMap::new(), FxHashMap::<usize, u64>::default());
    for node in &tree.nodes {
        let Scope::Call(function, site) = node.scope else { continue };
        match legend.first_statement(function) {
            Some(first) => {
                functions.entry(first as usize).or_insert((function, Spent::default())).1 +=
                    node.spent;
            }
            None => *in_builtins.entry(site as usize).or_default() += node.spent.ticks,
        }
    }
    let mut sums = BTreeMap::new();
    for (statement, count) in tree.statement_counts() {
        let Some(&line) = source.lines.get(statement) else { break };
        let owner = functions.range(..=statement).next_back().map(|(_, &owner)| owner);
        let (function, own) = owner.unwrap_or((Func::NULL, Spent::default()));
        let new = LineCost { function, statement: statement as u32, statements: 0, us: 0.0 };
        let cost = sums.entry((line, function)).or_insert(new);
        let share = own.ticks as f64 * count as f64 / own.statements.max(1) as f64;
        let ticks = share + in_builtins.get(&statement).copied().unwrap_or(0) as f64;
        cost.statements += count;
        cost.us += ticks * legend.microseconds_per_tick;
    }
    sums.into_values()
}

/// The lines that ran, with their text, by falling time.
pub(super) fn lines(tree: &Tree, legend: &Legend<'_>) -> Vec<LineRow> {
    let mut texts = Texts { legend, files: FxHashMap::default() };
    let rows = line_costs(tree, legend).map(|LineCost { function, statement, statements, us }| {
        let line = legend.program.source().lines[statement as usize];
        LineRow {
            function: legend.function_name(function),
            place: legend.place(statement),
            text: cut(texts.line(line.file, line.number).trim_ascii()),
            statements,
            us,
        }
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|a, b| b.us.total_cmp(&a.us));
    rows
}

/// The source of each function that ran, from its name to its last statement.
pub(super) fn listings(tree: &Tree, legend: &Legend<'_>) -> Vec<Listing> {
    let (program, mut texts) = (legend.program, Texts { legend, files: FxHashMap::default() });
    let all = (0..program.progs().functions.len() as u32).map(Func);
    let starts: BTreeSet<_> = all.filter_map(|function| legend.first_statement(function)).collect();
    let ran: BTreeSet<_> = line_costs(tree, legend).map(|line| line.function).collect();
    let listing = |function: Func| {
        let (source, start) = (program.source(), legend.first_statement(function)?);
        let end = starts.range(start + 1..).next().map_or(source.lines.len(), |&end| end as usize);
        let known = source.lines.get(start as usize..end)?.iter().filter(|line| line.number > 0);
        let file = known.clone().next()?.file;
        let numbers = known.filter(|line| line.file == file).map(|line| line.number);
        let (first, last) = (numbers.clone().min()?, numbers.max()?);
        let name = program.function_name(function);
        let names_it = |&number: &u32| {
            let mut words =
                texts.line(file, number).split(|&b| !b.is_ascii_alphanumeric() && b != b'_');
            words.any(|word| word == name)
        };
        let first_line =
            (first.saturating_sub(HEADING_LINES).max(1)..=first).rfind(names_it).unwrap_or(first);
        let shown = first_line..=last.min(first_line + LISTING_LINES);
        let untabbed =
            |line: &[u8]| line.split(|&b| b == b'\t').collect::<Vec<_>>().join(&b"    "[..]);
        Some(Listing {
            function: legend.function_name(function),
            file: readable(source.files.get(file as usize)?.name.as_bytes()),
            first_line,
            text: shown
                .map(|number| cut(untabbed(texts.line(file, number)).trim_ascii_end()))
                .collect(),
        })
    };
    ran.into_iter().filter_map(listing).collect()
}

fn cut(line: &[u8]) -> String {
    readable(&line[..line.len().min(LINE_BYTES)])
}

/// Source files, each split into lines when it is first needed.
struct Texts<'a> {
    legend: &'a Legend<'a>,
    files: FxHashMap<u32, Vec<&'a [u8]>>,
}

impl<'a> Texts<'a> {
    fn line(&mut self, file: u32, number: u32) -> &'a [u8] {
        let text = self.legend.program.source().files.get(file as usize).map(|file| &file.text[..]);
        let split = || text.unwrap_or_default().split(|&byte| byte == b'\n').collect();
        let lines = self.files.entry(file).or_insert_with(split);
        lines.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }
}
