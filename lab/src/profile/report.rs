//! A finished profile. Every form of output is made from it, and its JSON is its fields.

use super::breakdown::{Breakdown, Kind, Legend, Row};
use super::bunches::Bunch;
use super::estimate::Work;
use super::gauges::Gauge;
use super::lines::{LineRow, lines};
use super::recorder::Recorder;
use super::tree::Tree;
use super::{Profiler, Suspect};
use crate::html::Page;
use pegasus_server::Server;
use serde::Serialize;

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: include_str!("page.css"),
    script: concat!(include_str!("flame.js"), include_str!("page.js")),
};
/// A frame this much slower than its estimate most likely waited for the processor.
const STALL_US: f64 = 1000.0;
const STALL_FACTOR: f64 = 10.0;
const BUNCHES_WARNED_OF: usize = 5;
const LINES_OF_A_SPIKE: usize = 20;

/// What a run's frames cost. It displays as tables for a terminal, and serialises as
/// `docs/profiling.md` describes.
#[derive(Debug, Serialize)]
pub struct Profile {
    pub(super) title: String,
    pub(super) map: String,
    pub(super) seed: u32,
    pub(super) fps: f64,
    pub(super) clients: u32,
    pub(super) frames: u64,
    pub(super) statements: u64,
    pub(super) budget_us: f64,
    pub(super) frame_us: Spread,
    pub(super) quakespasm_us: Spread,
    pub(super) frame_statements: Spread,
    pub(super) work: Work,
    pub(super) functions: Vec<Row>,
    pub(super) builtins: Vec<Row>,
    pub(super) classes: Vec<Row>,
    pub(super) phases: Vec<Row>,
    pub(super) lines: Vec<LineRow>,
    pub(super) tree: Vec<Row>,
    pub(super) spikes: Vec<Spike>,
    pub(super) bunches: Vec<Bunch>,
    pub(super) gauges: Vec<Gauge>,
    pub(super) warnings: Vec<String>,
}

/// One figure over all frames.
#[derive(Debug, Serialize)]
pub(super) struct Spread {
    pub(super) mean: f64,
    pub(super) p50: f64,
    pub(super) p90: f64,
    pub(super) p99: f64,
    pub(super) worst: f64,
    /// From frame 1, to two decimals.
    pub(super) values: Vec<f64>,
}

impl Spread {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut sorted: Vec<_> = values.collect();
        let values = sorted.iter().map(|value| (value * 100.0).round() / 100.0).collect();
        sorted.sort_by(f64::total_cmp);
        let [p50, p90, p99, worst] = [50, 90, 99, 100].map(|percent| {
            let rank = (sorted.len() * percent).div_ceil(100);
            sorted.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
        });
        let mean = sorted.iter().fold(0.0, |sum, value| sum + value) / sorted.len().max(1) as f64;
        Self { mean, p50, p90, p99, worst, values }
    }
}

/// One of the worst frames.
#[derive(Debug, Serialize)]
pub(super) struct Spike {
    pub(super) frame: u64,
    pub(super) us: f64,
    pub(super) quakespasm_us: f64,
    pub(super) statements: u64,
    pub(super) tree: Vec<Row>,
    /// The dearest.
    pub(super) lines: Vec<LineRow>,
}

impl Spike {
    fn new(Suspect { frame, sample, start, log, trail }: Suspect, legend: &Legend<'_>) -> Self {
        let mut tree = start.unwrap_or_else(Tree::new);
        tree.fold(&log, &trail);
        let mut lines = lines(&tree, legend);
        lines.truncate(LINES_OF_A_SPIKE);
        Self {
            frame,
            us: sample.ticks as f64 * legend.microseconds_per_tick,
            quakespasm_us: sample.estimate,
            statements: sample.statements,
            tree: Breakdown::new(&tree, legend).tree(),
            lines,
        }
    }
}

impl Profiler {
    /// The profile of the frames recorded. Panics if the server's observer has been replaced.
    pub fn finish(self, server: &Server, title: &str) -> Profile {
        let recorder = server.vm.observer::<Recorder>().expect("the profiler is still attached");
        let legend = Legend {
            program: server.vm.program(),
            classes: &recorder.classes.names,
            microseconds_per_tick: recorder.clock.microseconds_per_tick(),
        };
        let (breakdown, samples) = (Breakdown::new(&self.tree, &legend), self.samples.iter());
        let (frames, options) = (samples.len() as u64, server.options());
        let microseconds = |ticks| ticks as f64 * legend.microseconds_per_tick;
        let profile = Profile {
            title: title.to_owned(),
            map: server.level().name.clone(),
            seed: options.seed,
            clients: options.clients,
            fps: options.fps,
            frames,
            statements: self.tree.total.statements,
            budget_us: 1e6 / options.fps,
            frame_us: Spread::new(samples.clone().map(|sample| microseconds(sample.ticks))),
            quakespasm_us: Spread::new(samples.clone().map(|sample| sample.estimate)),
            frame_statements: Spread::new(samples.map(|sample| sample.statements as f64)),
            work: self.work,
            functions: breakdown.table(Kind::Function),
            builtins: breakdown.table(Kind::Builtin),
            classes: breakdown.table(Kind::Class),
            phases: breakdown.table(Kind::Phase),
            lines: lines(&self.tree, &legend),
            tree: breakdown.tree(),
            spikes: self.suspects.into_iter().map(|suspect| Spike::new(suspect, &legend)).collect(),
            bunches: self.bunches.find(frames, legend.classes, legend.program),
            gauges: self.gauges.finish(),
            warnings: Vec::new(),
        };
        Profile { warnings: profile.find_warnings(), ..profile }
    }
}

impl Profile {
    /// A page with a timeline and a flame graph, which needs no other file.
    pub fn html(&self) -> String {
        PAGE.render(&self.title, self)
    }

    fn find_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let late = self.quakespasm_us.values.iter().filter(|&&us| us > self.budget_us).count();
        if late > 0 {
            warnings.push(format!("frames that would pass the budget in QuakeSpasm: {late}"));
        }
        let times = self.frame_us.values.iter().zip(&self.quakespasm_us.values);
        let stalled = times.filter(|&(&us, &work)| us > STALL_US + STALL_FACTOR * work).count();
        if stalled > 0 {
            warnings.push(format!(
                "frames that took far longer than their work explains: {stalled}; if this machine \
                 was busy, go by the statements and the estimate"
            ));
        }
        for gauge in &self.gauges {
            let (name, peak, frame) = (&gauge.name, gauge.peak, gauge.peak_frame);
            let over = |engine| format!("{name}: {peak} in frame {frame} is over {engine} limit");
            warnings.extend(gauge.overflows().map(over));
        }
        // Every level has some that think together once, as it starts.
        let lasting = self.bunches.iter().filter(|bunch| bunch.frames > 1);
        for Bunch { class, function, most, worst_frame, mean, frames } in
            lasting.take(BUNCHES_WARNED_OF)
        {
            warnings.push(format!(
                "thinks of {class} bunch in {frames} of the frames: {most} in frame {worst_frame} \
                 ({function}), against a mean of {mean:.1}"
            ));
        }
        warnings
    }
}
