//! Cost by line of source. The counts are exact. A line's time is that of the builtins that it
//! calls, and its share of its function's own time by statements.

use super::breakdown::Legend;
use super::tree::{Scope, Spent, Tree};
use pegasus_text::readable;
use pegasus_vm::Func;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize)]
pub(super) struct LineRow {
    pub(super) function: String,
    /// Its file and line, or `None` for code that the compiler made up.
    pub(super) place: Option<String>,
    pub(super) text: String,
    pub(super) statements: u64,
    pub(super) us: f64,
}

/// The lines that ran, by falling time; none for a mod without source.
pub(super) fn lines(tree: &Tree, legend: &Legend<'_>) -> Vec<LineRow> {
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
        let (_, statements, ticks) = sums.entry((line, function)).or_insert((statement, 0, 0.0));
        *statements += count;
        *ticks += own.ticks as f64 * count as f64 / own.statements.max(1) as f64;
        *ticks += in_builtins.get(&statement).copied().unwrap_or(0) as f64;
    }
    let mut texts = FxHashMap::<u32, Vec<&[u8]>>::default();
    let rows = sums.into_iter().map(|((line, function), (statement, statements, ticks))| {
        let file = source.files.get(line.file as usize).map_or(&[][..], |file| &file.text);
        let all = texts.entry(line.file).or_insert_with(|| file.split(|&b| b == b'\n').collect());
        let text =
            all.get((line.number as usize).wrapping_sub(1)).map_or(&[][..], |t| t.trim_ascii());
        LineRow {
            function: legend.function_name(function),
            place: legend.place(statement as u32),
            text: readable(&text[..text.len().min(200)]),
            statements,
            us: ticks * legend.microseconds_per_tick,
        }
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by(|a, b| b.us.total_cmp(&a.us));
    rows
}
