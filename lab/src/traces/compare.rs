//! Traces many moves by all three methods, across threads, and counts where they disagree.

use super::accuracy::groups_of;
use super::sample::Sampler;
use super::signature::Answer;
use super::{Accuracy, Cause, Emulator, Ends, Tracebox, hull_faults, is_clear, sweep_flags};
use glam::Vec3;
use pegasus_bsp::{Bounds, Geometry, Parry, Solids, Sweep};
use pegasus_server::{Level, Result};
use pegasus_vm::Fault;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

/// The moves that one thread takes at a time. Each such chunk has a seed of its own, so the result
/// does not depend on the number of threads.
const CHUNK: usize = 16384;
/// The moves that are timed together: few enough that a busy machine seldom interrupts a round.
/// Parry is slow, and gets only the first few.
const ROUND: usize = 64;
const PARRY_ROUND: usize = 8;
/// How many disagreements are kept of one cause on one map. All are counted.
const KEPT: usize = 1000;

/// Which moves to compare.
#[derive(Clone, Copy, Debug)]
pub enum Moves<'a> {
    /// Drawn at random.
    Sampled {
        /// How many.
        count: usize,
        /// The same seed gives the same moves.
        seed: u64,
        /// One box for all, or else a mix.
        size: Option<Bounds>,
    },
    /// These.
    Given(&'a [Sweep]),
}

/// One move on which two methods differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Disagreement {
    /// The move.
    pub sweep: Sweep,
    /// Whether it is the emulator that differs from the hull, or the hull from the exact sweep.
    pub emulated: bool,
    /// Whether it is a false clear, or a false block.
    pub false_clear: bool,
    /// Why.
    pub cause: Cause,
}

impl Disagreement {
    /// The key of its two methods in the JSON.
    pub(super) fn between(&self) -> &'static str {
        if self.emulated { "emulated_vs_hull" } else { "hull_vs_exact" }
    }
}

/// What one answer costs. Times are in nanoseconds: the median over rounds of the mean in a round.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its method")]
pub struct Costs {
    pub emulated_ns: f64,
    pub hull_ns: f64,
    pub exact_ns: f64,
    pub parry_ns: f64,
    pub emulated_statements: f64,
}

/// The disagreements on one level.
pub(super) struct Findings {
    pub(super) level: Level,
    /// The start of a command that asks about this level.
    pub(super) command: String,
    pub(super) disagreements: Vec<Disagreement>,
}

impl Findings {
    pub(super) fn replay(&self, disagreement: &Disagreement) -> String {
        format!("{} {}", self.command, sweep_flags(&disagreement.sweep))
    }
}

/// How the three methods compare, on any number of levels.
#[derive(Default)]
pub struct Comparison {
    /// The emulator, judged by the hull.
    pub emulated_vs_hull: Accuracy,
    /// The hull, judged by the exact sweep.
    pub hull_vs_exact: Accuracy,
    pub(super) levels: Vec<Findings>,
    ends: Option<Ends>,
    /// For each round, the nanoseconds of an emulated, a hull, an exact and a parry answer.
    rounds: Vec<[f64; 4]>,
    statements: u64,
}

impl Comparison {
    /// Compares the methods on one level. `command` is the start of a `pegasus trace` for it, and
    /// `progress` hears how many more moves are done.
    pub fn new(
        tracebox: &Tracebox,
        level: &Level,
        moves: Moves,
        command: &str,
        progress: impl Fn(usize) + Sync,
    ) -> Result<Self> {
        let refuse =
            |cause: &dyn ToString| Fault::new(format!("map {}: {}", level.name, cause.to_string()));
        let solids = level.map.solids(Geometry::Leaves).map_err(|error| refuse(&error))?;
        let (parry, faces) =
            (Parry::new(solids), level.map.surface().map_err(|error| refuse(&error))?);
        let sampler = Sampler::new(&faces);
        let count = match moves {
            Moves::Sampled { count, .. } => count,
            Moves::Given(sweeps) => sweeps.len(),
        };
        let compare_chunk = |chunk: usize| {
            let mut methods =
                Methods { emulator: Emulator::new(tracebox, level)?, level, solids, parry: &parry };
            let range = chunk * CHUNK..count.min((chunk + 1) * CHUNK);
            let sweeps = match moves {
                Moves::Given(sweeps) => sweeps[range].to_vec(),
                Moves::Sampled { seed, size, .. } => {
                    let sampler = sampler.as_ref().ok_or_else(|| refuse(&"it has no surface"))?;
                    let mut rng = fastrand::Rng::with_seed(seed.rotate_left(32) ^ chunk as u64);
                    range.map(|_| sampler.draw(methods.emulator.scene(), size, &mut rng)).collect()
                }
            };
            let (mut part, mut found) = (Self::default(), Vec::new());
            for round in sweeps.chunks(ROUND) {
                methods.compare(round, &mut part, &mut found)?;
                progress(round.len());
            }
            Ok((part, found))
        };
        let (mut whole, disagreements) = (0..count.div_ceil(CHUNK))
            .into_par_iter()
            .map(compare_chunk)
            .try_reduce(Default::default, |(whole, kept), (part, found)| -> Result<_> {
                Ok((whole.merge(part), first_of_each_cause(kept.into_iter().chain(found), KEPT)))
            })?;
        whole.levels.push(Findings {
            level: level.clone(),
            command: command.into(),
            disagreements,
        });
        Ok(whole)
    }

    /// Both comparisons as one.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.emulated_vs_hull.merge(&other.emulated_vs_hull);
        self.hull_vs_exact.merge(&other.hull_vs_exact);
        self.levels.extend(other.levels);
        if let Some(ends) = other.ends {
            self.ends.get_or_insert_default().merge(ends);
        }
        self.rounds.extend(other.rounds);
        self.statements += other.statements;
        self
    }

    /// How many moves were compared.
    pub fn samples(&self) -> u64 {
        self.hull_vs_exact.all.samples
    }

    /// Where the emulator stopped, if it is a full tracebox and not one that answers yes or no.
    pub fn ends(&self) -> Option<Ends> {
        self.ends
    }

    /// What each method cost.
    pub fn costs(&self) -> Costs {
        let [emulated_ns, hull_ns, exact_ns, parry_ns] = std::array::from_fn(|method| {
            let mut times: Vec<_> = self.rounds.iter().map(|round| round[method]).collect();
            times.sort_by(f64::total_cmp);
            times.get(times.len() / 2).copied().unwrap_or(0.0)
        });
        let emulated_statements = self.statements as f64 / self.samples().max(1) as f64;
        Costs { emulated_ns, hull_ns, exact_ns, parry_ns, emulated_statements }
    }

    /// The first thousand disagreements of each cause on each level, each with the level's name
    /// and the command that replays it.
    pub fn disagreements(&self) -> impl Iterator<Item = (&Disagreement, &str, String)> {
        self.levels.iter().flat_map(|findings| {
            let name = findings.level.name.as_str();
            findings.disagreements.iter().map(move |found| (found, name, findings.replay(found)))
        })
    }

    /// The tables, without the disagreements themselves.
    pub(super) fn summary(&self) -> Value {
        json!({
            "samples": self.samples(),
            "maps": self.levels.iter().map(|findings| &findings.level.name).collect::<Vec<_>>(),
            "emulated_vs_hull": self.emulated_vs_hull.to_json(),
            "hull_vs_exact": self.hull_vs_exact.to_json(),
            "ends": self.ends,
            "cost": self.costs(),
        })
    }

    /// Everything that it holds.
    pub fn to_json(&self) -> Value {
        let mut all = self.summary();
        let rows = self.disagreements().map(|(found, map, replay)| {
            json!({
                "map": map,
                "between": found.between(),
                "kind": if found.false_clear { "false_clear" } else { "false_block" },
                "cause": found.cause,
                "replay": replay,
            })
        });
        all["disagreements"] = rows.collect();
        all
    }
}

pub(super) fn first_of_each_cause(
    all: impl Iterator<Item = Disagreement>,
    most: usize,
) -> Vec<Disagreement> {
    let mut seen = BTreeMap::new();
    let has_room = |found: &Disagreement| {
        let count = seen.entry((found.emulated, found.cause)).or_insert(0);
        *count += 1;
        *count <= most
    };
    all.filter(has_room).collect()
}

/// The four methods, ready on one level.
struct Methods<'a> {
    emulator: Emulator,
    level: &'a Level,
    solids: &'a Solids,
    parry: &'a Parry,
}

impl Methods<'_> {
    fn compare(
        &mut self,
        round: &[Sweep],
        into: &mut Comparison,
        found: &mut Vec<Disagreement>,
    ) -> Result {
        let (world, statements) = (self.level.map.world(), self.emulator.statements());
        let (emulated, emulated_ns) = timed(round, |sweep| self.emulator.answer(sweep));
        let (hull, hull_ns) = timed(round, |sweep| world.trace(Vec3::ZERO, sweep));
        let (exact, exact_ns) = timed(round, |sweep| self.solids.trace(0, Vec3::ZERO, sweep));
        let (_, parry_ns) =
            timed(&round[..round.len().min(PARRY_ROUND)], |sweep| self.parry.trace(sweep));
        into.rounds.push([emulated_ns, hull_ns, exact_ns, parry_ns]);
        into.statements += self.emulator.statements() - statements;

        for (((sweep, emulated), hull), exact) in round.iter().zip(emulated).zip(hull).zip(exact) {
            let (Answer { clear: emulated, trace }, hull_is_clear) = (emulated?, is_clear(&hull));
            if let Some(trace) = &trace {
                into.ends.get_or_insert_default().add(self.emulator.scene(), sweep, trace, &hull);
            }
            let (mut emulator_fault, mut hull_fault) = (None, None);
            if emulated != hull_is_clear {
                // A function that answers differently the second time has no cause to be found.
                emulator_fault =
                    self.emulator.examine(sweep)?.emulated_vs_hull.or(Some(Cause::Unexplained));
            }
            if hull_is_clear != is_clear(&exact) {
                hull_fault = hull_faults::explain(self.emulator.scene(), sweep);
            }
            let groups = &groups_of(sweep, hull.start_solid);
            into.emulated_vs_hull.add(emulated, emulator_fault, groups);
            into.hull_vs_exact.add(hull_is_clear, hull_fault, groups);
            for (emulated, false_clear, cause) in
                [(true, emulated, emulator_fault), (false, hull_is_clear, hull_fault)]
            {
                found.extend(cause.map(|cause| Disagreement {
                    sweep: *sweep,
                    emulated,
                    false_clear,
                    cause,
                }));
            }
        }
        Ok(())
    }
}

fn timed<T>(sweeps: &[Sweep], method: impl FnMut(&Sweep) -> T) -> (Vec<T>, f64) {
    let started = Instant::now();
    let answers = black_box(sweeps.iter().map(method).collect());
    (answers, started.elapsed().as_nanos() as f64 / sweeps.len() as f64)
}
