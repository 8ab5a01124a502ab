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
        ..0.2 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

impl Table {
    pub(crate) fn new() -> Self {
        println!("| work | pegasus | peer | its time | ratio |\n|---|--:|---|--:|--:|");
        Self { ratios: Vec::new() }
    }

    pub(crate) fn row(&mut self, work: &str, ours: f64, peer: &str, theirs: f64) {
        self.aside(work, ours, peer, theirs);
        self.ratios.push(theirs / ours);
    }

    /// A row that counts in no summary.
    pub(crate) fn aside(&self, work: &str, ours: f64, peer: &str, theirs: f64) {
        let (ratio, ours, theirs) = (theirs / ours, duration(ours), duration(theirs));
        println!("| {work} | {ours} | {peer} | {theirs} | {ratio:.2}x |");
    }

    pub(crate) fn summary(&mut self, work: &str) {
        let ratios = std::mem::take(&mut self.ratios);
        let work = format!("{work}, geometric mean of {}", ratios.len());
        self.figure(&work, geometric_mean(&ratios));
    }

    pub(crate) fn figure(&self, work: &str, ratio: f64) {
        println!("| **{work}** | | | | **{ratio:.2}x** |");
    }
}
