//! A profile as tables for a terminal.

use super::Profile;
use super::breakdown::Row;
use super::lines::LineRow;
use super::report::{Spike, Spread};
use crate::table;
use std::fmt::{self, Display, Formatter};
use std::iter::once;

const ROWS: usize = 10;
/// A spike's tree leaves out what is under this part of both its time and its statements.
const SMALLEST_SHARE: f64 = 0.1;
const TREE_ROWS: usize = 16;
const LINES_OF_A_SPIKE: usize = 3;
/// A frame is a spike if its work is this many times the median's. The worst is shown in any case.
const SPIKE_FACTOR: f64 = 2.0;
const TREES: usize = 2;

impl Display for Profile {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { title, frames, fps, budget_us, .. } = self;
        writeln!(out, "{title}: {frames} frames at {fps} Hz, with {budget_us:.0} µs for each")?;
        if *frames == 0 {
            return Ok(());
        }
        self.write_spreads(out)?;
        self.write_rows(out, "Function", &self.functions)?;
        write_lines(out, &self.lines[..self.lines.len().min(ROWS)], *frames as f64)?;
        self.write_rows(out, "Builtin", &self.builtins)?;
        self.write_rows(out, "Entity class", &self.classes)?;
        self.write_rows(out, "Engine phase", &self.phases)?;
        self.write_gauges(out)?;
        self.write_spikes(out)?;
        if !self.warnings.is_empty() {
            writeln!(out, "\nWatch out\n  {}", self.warnings.join("\n  "))?;
        }
        Ok(())
    }
}

impl Profile {
    fn write_spreads(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let spreads = [
            ("µs here, while profiled", &self.frame_us, 1),
            ("µs in QuakeSpasm, about", &self.quakespasm_us, 1),
            ("statements", &self.frame_statements, 0),
        ];
        let rows = spreads.map(|(name, &Spread { mean, p50, p90, p99, worst, .. }, decimals)| {
            let mut row = vec![format!("  {name}")];
            row.extend([mean, p50, p90, p99, worst].map(|figure| format!("{figure:.decimals$}")));
            let share = 100.0 * worst / self.budget_us;
            row.extend((decimals > 0).then(|| format!("{share:.1}% of the budget")));
            row
        });
        write_table(out, "<>>>>><", &["A frame", "mean", "median", "90%", "99%", "worst"], rows)
    }

    /// Figures are means over the frames.
    fn write_rows(&self, out: &mut Formatter<'_>, heading: &str, rows: &[Row]) -> fmt::Result {
        let frames = self.frames as f64;
        let rows = rows.iter().take(ROWS).map(|row| {
            [
                format!("{:.1}%", 100.0 * row.self_us / frames / self.frame_us.mean),
                format!("{:.2}", row.self_us / frames),
                format!("{:.2}", row.total_us / frames),
                format!("{:.1}", row.self_statements as f64 / frames),
                format!("{:.1}", row.total_statements as f64 / frames),
                format!("{:.2}", row.calls as f64 / frames),
                named(&row.name, &row.place),
            ]
        });
        let headings =
            ["self", "self µs", "total µs", "self stmts", "total stmts", "calls", heading];
        write_table(out, " >>>>>><", &headings, rows)
    }

    fn write_gauges(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let rows = self.gauges.iter().map(|gauge| {
            let mut row = vec![format!("  {}", gauge.name), format!("{:.1}", gauge.mean)];
            row.extend([gauge.peak.to_string(), gauge.peak_frame.to_string()]);
            row.extend(
                gauge.limits.iter().flat_map(|it| [it.id, it.quakespasm]).map(|it| it.to_string()),
            );
            row
        });
        let headings = ["In a frame", "mean", "peak", "in frame", "id's limit", "QuakeSpasm's"];
        write_table(out, "<>>>>>", &headings, rows)
    }

    fn write_spikes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let rows =
            self.spikes.iter().map(|Spike { frame, us, quakespasm_us, statements, .. }| {
                let remark =
                    self.interrupted.contains(frame).then_some("interrupted by the machine");
                let figures =
                    [format!("  {frame}"), format!("{us:.1}"), format!("{quakespasm_us:.1}")];
                figures.into_iter().chain([statements.to_string()]).chain(remark.map(String::from))
            });
        write_table(
            out,
            "<>>><",
            &["Worst frames", "µs here", "in QuakeSpasm", "statements"],
            rows,
        )?;
        let usual = self.quakespasm_us.p50;
        let spikes = self.spikes.iter().filter(|spike| spike.quakespasm_us > SPIKE_FACTOR * usual);
        let mut shown = self.spikes.iter().take(spikes.count().clamp(1, TREES));
        shown.try_for_each(|spike| write_tree(out, spike))
    }
}

fn write_tree(out: &mut Formatter<'_>, spike: &Spike) -> fmt::Result {
    let matters = |row: &&Row| {
        row.total_us > SMALLEST_SHARE * spike.us
            || row.total_statements as f64 > SMALLEST_SHARE * spike.statements as f64
    };
    let calls = spike.tree.iter().filter(matters).take(TREE_ROWS).map(|row| {
        let name = " ".repeat(row.depth.unwrap_or(0)) + &named(&row.name, &row.place);
        [
            format!("{:.1}", row.total_us),
            row.total_statements.to_string(),
            row.calls.to_string(),
            name,
        ]
    });
    let lines = spike.lines.iter().take(LINES_OF_A_SPIKE).map(|line| {
        [format!("{:.1}", line.us), line.statements.to_string(), "line".into(), quoted(line)]
    });
    let headings = ["total µs", "total stmts", "calls", &format!("Frame {}", spike.frame)];
    write_table(out, ">>><", &headings, calls.chain(lines))
}

fn write_lines(out: &mut Formatter<'_>, lines: &[LineRow], frames: f64) -> fmt::Result {
    if lines.is_empty() {
        return writeln!(out, "\nCosts by line need the mod's source.");
    }
    let rows = lines.iter().map(|line| {
        let (us, statements) = (line.us / frames, line.statements as f64 / frames);
        [format!("{us:.2}"), format!("{statements:.1}"), quoted(line)]
    });
    write_table(out, "  >><", &["µs", "statements", "Line"], rows)
}

fn write_table(
    out: &mut Formatter<'_>,
    alignments: &str,
    headings: &[&str],
    rows: impl IntoIterator<Item: IntoIterator<Item = String>>,
) -> fmt::Result {
    let headings = headings.iter().map(|heading| heading.to_string()).collect();
    let rows = once(headings).chain(rows.into_iter().map(Vec::from_iter));
    write!(out, "\n{}", table(alignments, rows))
}

fn named(name: &str, place: &Option<String>) -> String {
    place.as_ref().map_or(name.to_owned(), |place| format!("{name} ({place})"))
}

fn quoted(line: &LineRow) -> String {
    format!("{}: {:.60}", named(&line.function, &line.place), line.text)
}
