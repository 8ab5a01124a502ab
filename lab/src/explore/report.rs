//! What the search of one level found.

use super::{Finding, Play};
use crate::Coverage;
use glam::IVec3;
use pegasus_server::Level;
use pegasus_vm::Program;
use rustc_hash::FxHashSet;

/// A mod that prints in a loop could otherwise make a finding of every frame.
const MOST_OF_A_KIND: usize = 100;

/// The result of [`Explorer::explore`](super::Explorer::explore).
#[non_exhaustive]
pub struct Report {
    /// The level.
    pub level: Level,
    /// How many frames of the budget were used.
    pub frames: u64,
    /// False in deathmatch, where no exit is sought.
    pub seeks_exit: bool,
    /// Each map that the mod changed to, in the order found, with the shortest play that led there.
    pub exits: Vec<(String, Play)>,
    /// The play that got furthest, unless the level did not start.
    pub furthest: Option<Play>,
    /// How many of the level's monsters were killed in one play or another, and how many it has.
    pub kills: (usize, usize),
    /// The same for secrets.
    pub secrets: (usize, usize),
    /// What is wrong, or may be.
    pub findings: Vec<Finding>,
    /// The code that ran.
    pub coverage: Coverage,
    /// The frame that took the most work.
    pub dearest: Option<Dearest>,
    /// The regions that were reached.
    pub(super) regions: Vec<IVec3>,
    /// The play in whose last frame the old version first differed.
    pub(crate) divergence: Option<Play>,
    /// The old version's statements that ran.
    pub(crate) old_statements: FxHashSet<u32>,
}

/// A frame that took much work. It is counted and not timed, so that a seed gives one result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dearest {
    /// How many QuakeC statements it ran.
    pub statements: u64,
    /// How many moves it traced.
    pub traces: u64,
    /// The play whose last frame it is.
    pub play: Play,
}

impl Dearest {
    /// A trace takes about as long as a hundred statements.
    pub(super) fn work_of(statements: u64, traces: u64) -> u64 {
        statements + 100 * traces
    }

    pub(super) fn work(&self) -> u64 {
        Self::work_of(self.statements, self.traces)
    }
}

impl Report {
    pub(super) fn new(level: &Level, program: &Program) -> Self {
        Self {
            level: level.clone(),
            frames: 0,
            seeks_exit: false,
            exits: Vec::new(),
            furthest: None,
            kills: (0, 0),
            secrets: (0, 0),
            findings: Vec::new(),
            coverage: Coverage::new(program),
            dearest: None,
            regions: Vec::new(),
            divergence: None,
            old_statements: FxHashSet::default(),
        }
    }

    /// The shortest play that finishes the level.
    pub fn route(&self) -> Option<&Play> {
        self.exits.iter().map(|(_, play)| play).min_by_key(|play| play.frames)
    }

    /// Keeps each finding once, with the play that shows it best.
    pub(super) fn add(&mut self, finding: Finding) {
        let alike = self.findings.iter().filter(|known| known.kind == finding.kind).count();
        match self.findings.iter_mut().find(|known| known.is_same(&finding)) {
            Some(known) if finding.is_plainer_than(known) => *known = finding,
            None if alike < MOST_OF_A_KIND => self.findings.push(finding),
            _ => {}
        }
    }

    pub(super) fn add_exit(&mut self, map: String, play: Play) {
        match self.exits.iter_mut().find(|(known, _)| *known == map) {
            Some((_, known)) if play.frames < known.frames => *known = play,
            Some(_) => {}
            None => self.exits.push((map, play)),
        }
    }

    pub(super) fn keep_dearest(&mut self, frame: Option<Dearest>) {
        if frame.as_ref().map(Dearest::work) > self.dearest.as_ref().map(Dearest::work) {
            self.dearest = frame;
        }
    }
}
