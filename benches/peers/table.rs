//! The results, printed as Markdown as they come.

use crate::geometric_mean;

pub(crate) struct Table {
    /// The ratios since the last summary.
    ratios: Vec<f64>,
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-4 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

impl Table {
    pub(crate) fn new() -> Self {
        println!("| work | pegasus | peer | its time | ratio |\n|---|--:|---|--:|--:|");
        Self { ratios: Vec::new() }
    }

    pub(crate) fn row(&mut self, work: &str, ours: f64, peer: &str, theirs: f64) {
        let (ratio, ours, theirs) = (theirs / ours, duration(ours), duration(theirs));
        println!("| {work} | {ours} | {peer} | {theirs} | {ratio:.1}x |");
        self.ratios.push(ratio);
    }

    pub(crate) fn summary(&mut self, work: &str) {
        let ratios = std::mem::take(&mut self.ratios);
        let mean = geometric_mean(&ratios);
        println!("| **{work}**, geometric mean of {} | | | | **{mean:.2}x** |", ratios.len());
    }
}
