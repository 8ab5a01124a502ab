//! What each frame costs, and where.
//!
//! While a frame runs, the recorder logs phases and builtins, and the machine keeps a trail of
//! statements. Between frames both are folded into one call tree, and kept if the frame is among the
//! worst. Every table of the report is a view of such a tree.

mod baseline;
mod breakdown;
mod bunches;
mod clock;
mod estimate;
mod gauges;
mod lines;
mod recorder;
mod report;
mod speedscope;
mod text;
mod tree;
mod updates;

pub use baseline::{Baseline, Change};
pub use report::Profile;

use bunches::Bunches;
use estimate::Work;
use gauges::Gauges;
use pegasus_server::Server;
use pegasus_vm::{Entity, Run};
use recorder::Recorder;
use tree::{Event, Tree};
use updates::Updates;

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

/// One of the worst frames: what `start` holds, and then `log` with its `trail`.
struct Suspect {
    frame: u64,
    sample: Sample,
    start: Option<Tree>,
    log: Vec<Event>,
    trail: Vec<Run>,
}

/// Profiles a server, which runs on the interpreter meanwhile.
pub struct Profiler {
    tree: Tree,
    samples: Vec<Sample>,
    suspects: Vec<Suspect>,
    /// What a frame must pass to be among the busiest, and among the slowest.
    bar: (f64, u64),
    work: Work,
    gauges: Gauges,
    bunches: Bunches,
    updates: Updates,
}

impl Profiler {
    /// Becomes the observer and the probe of a server that has not started.
    pub fn attach(server: &mut Server) -> Self {
        let recorder = Recorder::new(server.vm.program());
        server.vm.set_observer(Some(Box::new(recorder)));
        server.vm.keep_trail();
        server.set_probe(Some(recorder::probe));
        Self {
            tree: Tree::new(),
            samples: Vec::new(),
            suspects: Vec::new(),
            bar: (0.0, 0),
            work: Work::default(),
            gauges: Gauges::new(server.options().clients),
            bunches: Bunches::default(),
            updates: Updates::default(),
        }
    }

    /// How many frames of this server a profile has room for.
    pub fn max_frames(server: &Server) -> u64 {
        MAX_FIGURES / (10 + u64::from(server.options().clients))
    }

    /// Takes in the frame that has just run. Frame 0, the start, is not part of the profile.
    pub fn record(&mut self, server: &mut Server, frame: u64) {
        let Some(recorder) = server.vm.observer_mut::<Recorder>() else { return };
        let (start, new_level) =
            (recorder.overflow.take(), std::mem::take(&mut recorder.new_level));
        if new_level {
            self.updates = Updates::new(server);
        }
        let Some(recorder) = server.vm.observer::<Recorder>().filter(|_| frame > 0) else { return };
        let (before, now) = (recorder.before, server.usage());
        let work = Work::of_engine(server, before, now);
        self.fold(frame, work, start, &recorder.log, server.vm.trail());
        self.bunches.add(frame, &recorder.thinks);

        let (thinks, traces) = (recorder.thinks.len() as u32, (now.traces - before.traces) as u32);
        let broadcast = (now.broadcast_bytes - before.broadcast_bytes) as u32;
        let update = |slot| match server.is_client(slot) {
            true => self.updates.bytes(server, slot).saturating_add(broadcast),
            false => 0,
        };
        let updates = (1..=server.options().clients).map(Entity).map(update);
        self.gauges.add(now, [thinks, traces], updates);
    }

    fn fold(
        &mut self,
        frame: u64,
        mut work: Work,
        mut start: Option<Tree>,
        mut log: &[Event],
        mut trail: &[Run],
    ) {
        let before = self.tree.total;
        match &mut start {
            Some(whole) => {
                whole.fold(std::mem::take(&mut log), std::mem::take(&mut trail));
                self.tree.merge(whole);
            }
            None => self.tree.fold(log, trail),
        }
        let after = self.tree.total;
        let (ticks, statements) =
            (after.ticks - before.ticks, after.statements - before.statements);
        (work.statements, work.calls) = (statements, after.calls - before.calls);
        let sample = Sample { ticks, statements, estimate: work.quakespasm_microseconds() };
        self.work += work;
        self.samples.push(sample);
        if sample.estimate > self.bar.0 || sample.ticks > self.bar.1 {
            self.keep(Suspect { frame, sample, start, log: log.to_vec(), trail: trail.to_vec() });
        }
    }

    /// Leaves the suspects in order of their work.
    fn keep(&mut self, suspect: Suspect) {
        self.suspects.push(suspect);
        self.suspects.sort_by(|a, b| b.sample.estimate.total_cmp(&a.sample.estimate));
        let mut times: Vec<_> = self.suspects.iter().map(|suspect| suspect.sample.ticks).collect();
        times.sort_by(|a, b| b.cmp(a));
        if self.suspects.len() >= BUSIEST {
            self.bar = (self.suspects[BUSIEST - 1].sample.estimate, times[SLOWEST - 1]);
            let mut others = self.suspects.split_off(BUSIEST);
            others.retain(|suspect| suspect.sample.ticks >= self.bar.1);
            self.suspects.extend(others.into_iter().take(SLOWEST));
        }
    }
}
