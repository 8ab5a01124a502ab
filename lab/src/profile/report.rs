//! A finished profile. Every form of output is made from it, and its JSON is its fields.

use super::baseline::Scene;
use super::breakdown::{Breakdown, Kind, Legend, Row};
use super::estimate::Work;
use super::frames::Frames;
use super::gauges::Gauge;
use super::lines::{LineRow, Listing, lines, listings};
use super::recorder::Recorder;
use super::think_bursts::ThinkBurst;
use super::tree::Tree;
use super::{Profiler, WorstFrame};
use crate::html::Page;
use pegasus_server::Server;
use serde::Serialize;

const PAGE: Page = Page {
    body: include_str!("page.html"),
    style: include_str!("page.css"),
    script: concat!(include_str!("frames.js"), include_str!("flame.js"), include_str!("page.js")),
};
/// A frame that takes this many times as long as its work usually does, and this many microseconds
/// more, most likely waited for the processor.
const INTERRUPTED_FACTOR: f64 = 5.0;
const INTERRUPTED_US: f64 = 100.0;
const BURSTS_WARNED_OF: usize = 5;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scene: Option<Scene>,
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
    #[serde(rename = "bunches")]
    pub(super) bursts: Vec<ThinkBurst>,
    pub(super) gauges: Vec<Gauge>,
    pub(super) warnings: Vec<String>,
    /// The frames whose times say more of the machine than of the mod.
    pub(super) interrupted: Vec<u64>,
    /// What ended the run, in the frame after the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
    #[serde(skip)]
    page_only: PageOnly,
}

/// What the page has besides the JSON.
#[derive(Debug, Serialize)]
struct PageOnly {
    listings: Vec<Listing>,
    each_frame: Option<Frames>,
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
    /// The dearest: by time or, if the frame was interrupted, by statements.
    pub(super) lines: Vec<LineRow>,
}

impl Spike {
    fn new(worst: WorstFrame, legend: &Legend<'_>, interrupted: &[u64]) -> Self {
        let WorstFrame { frame, sample, start, log, runs } = worst;
        let mut tree = start.unwrap_or_else(Tree::new);
        tree.fold(&log, &runs);
        let mut lines = lines(&tree, legend);
        if interrupted.contains(&frame) {
            lines.sort_by_key(|line| std::cmp::Reverse(line.statements));
        }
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
    /// The profile of the frames recorded. Panics if this is not the server that it was attached to.
    pub fn finish(self, server: &Server, title: &str) -> Profile {
        let recorder = server.vm.observer::<Recorder>().expect("the profiler is still attached");
        let legend = recorder.legend(server);
        let (breakdown, samples) = (Breakdown::new(&self.tree, &legend), self.samples.iter());
        let (frames, options) = (samples.len() as u64, server.options());
        let microseconds = |ticks| ticks as f64 * legend.microseconds_per_tick;
        let frame_us = Spread::new(samples.clone().map(|sample| microseconds(sample.ticks)));
        let quakespasm_us = Spread::new(samples.clone().map(|sample| sample.estimate));
        let interrupted = interrupted_frames(&frame_us.values, &quakespasm_us.values);
        let spike = |worst| Spike::new(worst, &legend, &interrupted);
        let profile = Profile {
            title: title.to_owned(),
            map: server.level().name.clone(),
            seed: options.seed,
            clients: options.clients,
            fps: options.fps,
            frames,
            statements: self.tree.total.statements,
            budget_us: 1e6 / options.fps,
            frame_us,
            quakespasm_us,
            frame_statements: Spread::new(samples.map(|sample| sample.statements as f64)),
            work: self.work,
            functions: breakdown.table(Kind::Function),
            builtins: breakdown.table(Kind::Builtin),
            classes: breakdown.table(Kind::Class),
            phases: breakdown.table(Kind::Phase),
            lines: lines(&self.tree, &legend),
            tree: breakdown.tree(),
            spikes: self.worst.into_iter().map(spike).collect(),
            bursts: self.bursts.find(frames, legend.classes, legend.program),
            gauges: self.gauges.finish(),
            warnings: Vec::new(),
            interrupted,
            fault: None,
            scene: None,
            page_only: PageOnly {
                listings: listings(&self.tree, &legend),
                each_frame: self.each_frame,
            },
        };
        Profile { warnings: profile.find_warnings(), ..profile }
    }
}

/// The frames that took far longer than their `estimates` explain, at this run's usual pace.
fn interrupted_frames(times: &[f64], estimates: &[f64]) -> Vec<u64> {
    let pairs = times.iter().zip(estimates);
    let pace = Spread::new(pairs.clone().map(|(us, estimate)| us / estimate.max(1.0))).p50.max(1.0);
    let is_late =
        |(us, estimate): (&f64, &f64)| *us > INTERRUPTED_US + INTERRUPTED_FACTOR * pace * estimate;
    (1..).zip(pairs).filter(|&(_, pair)| is_late(pair)).map(|(frame, _)| frame).collect()
}

impl Profile {
    /// Notes that a fault ended the run, so that the page and the JSON say so.
    pub fn set_fault(&mut self, fault: &str) {
        self.fault = Some(fault.into());
    }

    /// A page with a timeline, a flame graph and the source, which needs no other file.
    pub fn html(&self) -> String {
        #[derive(Serialize)]
        struct Data<'a> {
            #[serde(flatten)]
            profile: &'a Profile,
            #[serde(flatten)]
            more: &'a PageOnly,
        }
        PAGE.render(&self.title, &Data { profile: self, more: &self.page_only })
    }

    fn find_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let late = self.quakespasm_us.values.iter().filter(|&&us| us > self.budget_us).count();
        if late > 0 {
            warnings.push(format!("frames that would pass the budget in QuakeSpasm: {late}"));
        }
        let stalled = self.interrupted.len();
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
        let lasting = self.bursts.iter().filter(|burst| burst.frames > 1);
        for ThinkBurst { class, function, most, worst_frame, mean, frames } in
            lasting.take(BURSTS_WARNED_OF)
        {
            warnings.push(format!(
                "thinks of {class} bunch in {frames} of the frames: {most} in frame {worst_frame} \
                 ({function}), against a mean of {mean:.1}"
            ));
        }
        warnings
    }
}

#[test]
fn a_slow_frame_counts_as_interrupted_only_if_it_had_little_to_do() {
    let estimates = [20.0, 20.0, 2000.0, 20.0, 20.0];
    assert_eq!(interrupted_frames(&[15.0, 15.0, 4000.0, 400.0, 15.0], &estimates), [4]);
    // On a slow machine, every frame takes longer.
    assert_eq!(interrupted_frames(&[200.0, 200.0, 40000.0, 400.0, 9000.0], &estimates), [5]);
}
