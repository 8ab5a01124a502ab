//! What each frame costs, and where.
//!
//! While a frame runs, the recorder logs events (phases and builtins), and the machine logs the runs
//! of statements between them. Between frames both logs are added to one call tree, and kept if the
//! frame is among the worst.
//! Every table of the report is a view of such a tree.

mod baseline;
mod breakdown;
mod clock;
mod estimate;
mod frames;
mod gauges;
mod lines;
mod recorder;
mod report;
mod speedscope;
mod text;
mod think_bursts;
mod tree;

pub use baseline::{Baseline, Change};
pub use report::Profile;

use breakdown::Legend;
use estimate::Work;
use frames::Frames;
use gauges::Gauges;
use pegasus_protocol::Protocol;
use pegasus_server::Server;
use pegasus_vm::{Entity, Run};
use recorder::Recorder;
use think_bursts::ThinkBursts;
use tree::{Event, Tree};

/// How many frames keep their own call tree for having the most work, and for taking the longest.
/// A slow frame is as often the machine's doing as the mod's, so work comes first.
const BUSIEST: usize = 5;
const SLOWEST: usize = 2;
/// Figures kept over all frames. A frame has ten, and one for each client slot.
const MAX_FIGURES: u64 = 1 << 23;

#[derive(Clone, Copy)]
struct Sample {
    ticks: u64,
    statements: u64,
    estimate: f64,
}

/// One of the worst frames: what `start` holds, and then `log` with its `runs`.
struct WorstFrame {
    frame: u64,
    sample: Sample,
    start: Option<Tree>,
    log: Vec<Event>,
    runs: Vec<Run>,
}

/// Profiles a server, which runs on the interpreter meanwhile.
pub struct Profiler {
    tree: Tree,
    samples: Vec<Sample>,
    worst: Vec<WorstFrame>,
    /// What a frame must pass to be among the busiest, and among the slowest.
    threshold: (f64, u64),
    work: Work,
    gauges: Gauges,
    bursts: ThinkBursts,
    each_frame: Option<Frames>,
}

impl Profiler {
    /// Starts to observe a server that has not started.
    pub fn attach(server: &mut Server) -> Self {
        let recorder = Recorder::new(server.vm.program());
        server.vm.add_observer(recorder);
        server.vm.set_logging_for::<Recorder>(true);
        server.add_probe(recorder::probe);
        if server.protocol().is_none() {
            server.transmit(Protocol::NETQUAKE);
        }
        Self {
            tree: Tree::new(),
            samples: Vec::new(),
            worst: Vec::new(),
            threshold: (0.0, 0),
            work: Work::default(),
            gauges: Gauges::new(server.options().clients),
            bursts: ThinkBursts::default(),
            each_frame: None,
        }
    }

    /// Keeps each frame's own call tree, so that the page can open any frame and not only the worst.
    pub fn keep_each_frame(&mut self) {
        self.each_frame.get_or_insert_with(Frames::new);
    }

    /// How many frames of this server a profile has room for.
    pub fn max_frames(server: &Server) -> u64 {
        MAX_FIGURES / (10 + u64::from(server.options().clients))
    }

    /// Takes in the frame that has just run. Frame 0, the start, is not part of the profile.
    pub fn record(&mut self, server: &mut Server, frame: u64) {
        let Some(recorder) = server.vm.observer_mut::<Recorder>() else { return };
        let start = recorder.overflow.take();
        let Some(recorder) = server.vm.observer::<Recorder>().filter(|_| frame > 0) else { return };
        let (before, now) = (recorder.before, server.usage());
        let work = Work::of_engine(server, before, now);
        let runs = server.vm.execution_log::<Recorder>();
        self.fold(frame, work, start, (&recorder.log, runs), &recorder.legend(server));
        self.bursts.add(frame, &recorder.thinks);

        let (thinks, traces) = (recorder.thinks.len() as u32, (now.traces - before.traces) as u32);
        let updates = (1..=server.options().clients).map(Entity).map(|slot| {
            if server.is_client(slot) { server.datagram_bytes(slot) as u32 } else { 0 }
        });
        self.gauges.add(now, [thinks, traces], updates);
    }

    fn fold(
        &mut self,
        frame: u64,
        mut work: Work,
        mut start: Option<Tree>,
        (mut log, mut runs): (&[Event], &[Run]),
        legend: &Legend<'_>,
    ) {
        let before = self.tree.total;
        match &mut start {
            Some(whole) => {
                whole.fold(std::mem::take(&mut log), std::mem::take(&mut runs));
                self.tree.merge(whole);
            }
            None => self.tree.fold(log, runs),
        }
        let after = self.tree.total;
        let (ticks, statements) =
            (after.ticks - before.ticks, after.statements - before.statements);
        (work.statements, work.calls) = (statements, after.calls - before.calls);
        let sample = Sample { ticks, statements, estimate: work.quakespasm_microseconds() };
        self.work += work;
        self.samples.push(sample);
        if let Some(frames) =
            self.each_frame.as_mut().filter(|all| all.wants(frame, sample.estimate))
        {
            let mut tree = start.as_ref().map_or_else(Tree::new, Tree::clone);
            tree.fold(log, runs);
            frames.add(frame, sample.estimate, &tree, legend);
        }
        if sample.estimate > self.threshold.0 || sample.ticks > self.threshold.1 {
            self.keep(WorstFrame { frame, sample, start, log: log.to_vec(), runs: runs.to_vec() });
        }
    }

    /// Leaves the worst frames in order of their work.
    fn keep(&mut self, kept: WorstFrame) {
        self.worst.push(kept);
        self.worst.sort_by(|a, b| b.sample.estimate.total_cmp(&a.sample.estimate));
        let mut times: Vec<_> = self.worst.iter().map(|kept| kept.sample.ticks).collect();
        times.sort_by(|a, b| b.cmp(a));
        if self.worst.len() >= BUSIEST {
            self.threshold = (self.worst[BUSIEST - 1].sample.estimate, times[SLOWEST - 1]);
            let mut others = self.worst.split_off(BUSIEST);
            others.retain(|kept| kept.sample.ticks >= self.threshold.1);
            self.worst.extend(others.into_iter().take(SLOWEST));
        }
    }
}
