//! A profile as tables for a terminal.

use super::Profile;
use super::breakdown::Row;
use super::lines::LineRow;
use super::report::{Spike, Spread};
use std::fmt::{self, Display, Formatter};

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
        write!(out, "\n{:<26}", "A frame")?;
        ["mean", "median", "90%", "99%", "worst"]
            .iter()
            .try_for_each(|h| write!(out, "{h:>10}"))?;
        let spreads = [
            ("µs here, while profiled", &self.frame_us, 1),
            ("µs in QuakeSpasm, about", &self.quakespasm_us, 1),
            ("statements", &self.frame_statements, 0),
        ];
        for (name, &Spread { mean, p50, p90, p99, worst, .. }, decimals) in spreads {
            write!(out, "\n  {name:<24}")?;
            for figure in [mean, p50, p90, p99, worst] {
                write!(out, " {figure:>9.decimals$}")?;
            }
            if decimals > 0 {
                write!(out, "  {:.1}% of the budget", 100.0 * worst / self.budget_us)?;
            }
        }
        writeln!(out)
    }

    /// Figures are means over the frames.
    fn write_rows(&self, out: &mut Formatter<'_>, heading: &str, rows: &[Row]) -> fmt::Result {
        writeln!(out, "\n  self  self µs total µs self stmts total stmts    calls  {heading}")?;
        let frames = self.frames as f64;
        for row in rows.iter().take(ROWS) {
            let share = 100.0 * row.self_us / frames / self.frame_us.mean;
            let [own, total] = [row.self_us, row.total_us].map(|sum| sum / frames);
            let [own_count, total_count, calls] =
                [row.self_statements, row.total_statements, row.calls]
                    .map(|sum| sum as f64 / frames);
            write!(out, "{share:>5.1}% {own:>8.2} {total:>8.2} {own_count:>10.1} ")?;
            writeln!(out, "{total_count:>11.1} {calls:>8.2}  {}", named(&row.name, &row.place))?;
        }
        Ok(())
    }

    fn write_gauges(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "\n{:<26}      mean      peak  in frame id's limit QuakeSpasm's",
            "In a frame"
        )?;
        for gauge in &self.gauges {
            let (name, mean, peak, frame) = (&gauge.name, gauge.mean, gauge.peak, gauge.peak_frame);
            write!(out, "  {name:<24} {mean:>9.1} {peak:>9} {frame:>9}")?;
            match gauge.limits {
                Some(limits) => writeln!(out, " {:>10} {:>12}", limits.id, limits.quakespasm)?,
                None => writeln!(out)?,
            }
        }
        Ok(())
    }

    fn write_spikes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "\nWorst frames    µs here  in QuakeSpasm  statements")?;
        for Spike { frame, us, quakespasm_us, statements, .. } in &self.spikes {
            writeln!(out, "  {frame:<10} {us:>10.1} {quakespasm_us:>14.1} {statements:>11}")?;
        }
        let usual = self.quakespasm_us.p50;
        let spikes = self.spikes.iter().filter(|spike| spike.quakespasm_us > SPIKE_FACTOR * usual);
        for spike in self.spikes.iter().take(spikes.count().clamp(1, TREES)) {
            writeln!(out, "\ntotal µs  total stmts    calls  Frame {}", spike.frame)?;
            let matters = |row: &&Row| {
                row.total_us > SMALLEST_SHARE * spike.us
                    || row.total_statements as f64 > SMALLEST_SHARE * spike.statements as f64
            };
            for row in spike.tree.iter().filter(matters).take(TREE_ROWS) {
                let Row { total_us, total_statements, calls, .. } = row;
                let (indent, name) = (row.depth.unwrap_or(0), named(&row.name, &row.place));
                writeln!(
                    out,
                    "{total_us:>8.1} {total_statements:>12} {calls:>8}  {:indent$}{name}",
                    ""
                )?;
            }
            for line in spike.lines.iter().take(LINES_OF_A_SPIKE) {
                let (us, statements) = (line.us, line.statements);
                writeln!(out, "{us:>8.1} {statements:>12} {:>8}  {}", "line", quoted(line))?;
            }
        }
        Ok(())
    }
}

fn write_lines(out: &mut Formatter<'_>, lines: &[LineRow], frames: f64) -> fmt::Result {
    if lines.is_empty() {
        return writeln!(out, "\nCosts by line need the mod's source.");
    }
    writeln!(out, "\n             µs          statements  Line")?;
    lines.iter().try_for_each(|line| {
        let (us, statements) = (line.us / frames, line.statements as f64 / frames);
        writeln!(out, "{us:>15.2} {statements:>19.1}  {}", quoted(line))
    })
}

fn named(name: &str, place: &Option<String>) -> String {
    place.as_ref().map_or(name.to_owned(), |place| format!("{name} ({place})"))
}

fn quoted(line: &LineRow) -> String {
    format!("{}: {:.60}", named(&line.function, &line.place), line.text)
}
