//! Plays two versions of a mod in lockstep, and finds the first thing that differs.
//!
//! Functions, fields and globals are matched across the versions even if they were renamed. One that
//! only one version has is not compared.

mod blame;
mod code;
mod matching;
mod state;

use crate::Coverage;
use crate::coverage::locate;
use crate::explore::{Explorer, Kind, Play};
use matching::Matching;
use pegasus_server::{Action, Level, Result, Script, Server, Snapshot};
use pegasus_vm::{Entity, Fault, Location, Program};
use state::{Comparer, clear_output};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The first thing that differs in a play.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// After which frame; 0 is the start of the level.
    pub frame: u64,
    /// Whose field it is, if it is a field.
    pub entity: Option<Entity>,
    /// That entity's `.classname`.
    pub class: Option<String>,
    /// The new version's name of a field or a global, or `@message`, `@console`, `@fault` or `@exists`.
    pub field: String,
    /// In the old version.
    pub old: Side,
    /// In the new one.
    pub new: Side,
    /// The play that leads to it, if the explorer found it.
    pub play: Option<Play>,
}

/// One version's part in a [`Difference`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Side {
    /// What it has after the frame.
    pub value: String,
    /// The last changed line that ran before the difference came about.
    pub cause: Option<Location>,
    /// The line that made the value or sent the message, unless none did.
    pub writer: Option<Location>,
}

/// Two versions of a mod, and how much of each has run. In every pair the old one comes first.
pub struct Diff {
    programs: [Arc<Program>; 2],
    matching: Matching,
    coverage: [Coverage; 2],
}

/// What players do in each frame.
type Actions<'a> = &'a dyn Fn(u64) -> &'a [(Entity, Action)];

/// Frame 0 starts the level.
pub(crate) fn advance(server: &mut Server, frame: u64, actions: &[(Entity, Action)]) -> Result {
    if frame == 0 { server.start() } else { server.frame(actions) }
}

fn by_frame(play: &Play) -> BTreeMap<u64, Vec<(Entity, Action)>> {
    let mut frames = BTreeMap::<_, Vec<_>>::new();
    play.lines().for_each(|(frame, client, action)| {
        frames.entry(*frame).or_default().push((*client, action.clone()))
    });
    frames
}

impl Diff {
    /// Matches the versions' functions, fields and globals.
    pub fn new(programs: [Arc<Program>; 2]) -> Self {
        let both = programs.each_ref().map(|program| &**program);
        Self { matching: Matching::new(both), coverage: both.map(Coverage::new), programs }
    }

    /// Has the new version's explorer search a level, while the old version follows its every key.
    pub fn explore(
        &mut self,
        [old, new]: [&Explorer; 2],
        level: &Level,
    ) -> Result<Option<Difference>> {
        let report =
            new.search(level, Some(&OldVersion { explorer: old, matching: &self.matching }))?;
        self.coverage[0].add(&Vec::from_iter(report.old_statements));
        self.coverage[1].merge(&report.coverage);
        let Some(play) = report.divergence else {
            // If both stop before anybody has played, nothing was compared.
            let fault = report.findings.iter().find(|finding| finding.kind == Kind::Fault);
            return match fault.filter(|_| report.furthest.is_none()) {
                Some(fault) => Err(Fault::new(format!("both versions stop: {}", fault.message))),
                None => Ok(None),
            };
        };
        let actions = by_frame(&play);
        // What was found is explained even after Ctrl-C.
        let difference = self.lockstep([old, new], level, &play, &|| false, &|frame| {
            actions.get(&frame).map_or(&[], Vec::as_slice)
        })?;
        let difference = difference
            .ok_or_else(|| Fault::new("a difference did not come up again in a replay"))?;
        Ok(Some(Difference { play: Some(play), ..difference }))
    }

    /// Plays a script for `clients` slots. Without `frames`, it goes on for ten seconds after its
    /// last line. The outer error is the script's.
    pub fn run_script(
        &mut self,
        explorers: [&Explorer; 2],
        level: &Level,
        (script, clients): (&[u8], u32),
        frames: Option<u64>,
    ) -> std::result::Result<Result<Option<Difference>>, String> {
        let mut play = Play::new(&[], clients);
        let script = match explorers[1].server(level, &play, false) {
            Ok(server) => Script::parse(script, &server)?,
            Err(fault) => return Ok(Err(fault)),
        };
        play.frames =
            frames.unwrap_or(script.last_frame() + (10.0 * explorers[1].options.fps) as u64);
        let is_interrupted = explorers[1].is_interrupted;
        Ok(self.lockstep(explorers, level, &play, is_interrupted, &|frame| script.actions(frame)))
    }

    /// Plays both for the frames of `play`, up to a difference or a fault.
    fn lockstep<'a>(
        &mut self,
        explorers: [&Explorer; 2],
        level: &Level,
        play: &Play,
        is_interrupted: &dyn Fn() -> bool,
        actions: Actions<'a>,
    ) -> Result<Option<Difference>> {
        let fresh = |version: usize| explorers[version].server(level, play, true);
        let (mut servers, mut comparer) = ([fresh(0)?, fresh(1)?], Comparer::new(&self.matching));
        let mut difference = None;
        for frame in (0..=play.frames).take_while(|_| !is_interrupted()) {
            let before = [servers[0].snapshot()?, servers[1].snapshot()?];
            let results = servers.each_mut().map(|server| advance(server, frame, actions(frame)));
            if let Some(mismatch) = comparer.compare(servers.each_ref(), results.each_ref()) {
                let again = |version: usize, server: &mut Server, prepare: &dyn Fn(&mut Server)| {
                    server.restore(&before[version])?;
                    prepare(server);
                    advance(server, frame, actions(frame))
                };
                difference = Some(blame::explain(
                    &self.matching,
                    &mut servers,
                    (frame, results, mismatch),
                    &again,
                ));
                break;
            }
            if let [Err(fault), _] = results {
                return Err(Fault::of_kind(
                    fault.kind(),
                    format!("both versions stop at frame {frame}: {fault}"),
                ));
            }
            servers.iter_mut().for_each(clear_output);
        }
        self.coverage
            .iter_mut()
            .zip(&servers)
            .for_each(|(coverage, server)| coverage.add(server.vm.reached()));
        Ok(difference)
    }

    /// Each version's changed lines, with whether each has run. Without the source, a line is a statement.
    pub fn changed_lines(&self) -> [Vec<(Location, bool)>; 2] {
        [0, 1].map(|version| {
            let (program, mut lines) = (&self.programs[version], BTreeMap::new());
            let changed = (0..)
                .zip(&self.matching.is_changed[version])
                .filter(|&(_, &is_changed)| is_changed);
            for (statement, _) in changed {
                let line = program.source().lines.get(statement as usize).ok_or(statement);
                let is_end =
                    program.progs().statements[statement as usize].op == pegasus_progs::Op::Done;
                if !is_end {
                    lines.entry(line).or_insert((statement, false)).1 |=
                        self.coverage[version].has(statement);
                }
            }
            lines
                .into_values()
                .map(|(statement, has_run)| (locate(program, statement), has_run))
                .collect()
        })
    }
}

/// The old version, as the explorer of the new one sees it.
pub(crate) struct OldVersion<'a> {
    explorer: &'a Explorer<'a>,
    matching: &'a Matching,
}

/// A server of the old version, which is given the same keys as one of the new.
pub(crate) struct OldServer<'a> {
    pub(crate) server: Server,
    comparer: Comparer<'a>,
}

impl<'a> OldVersion<'a> {
    pub(crate) fn server(&self, level: &Level, rules: &Play) -> Result<OldServer<'a>> {
        Ok(OldServer {
            server: self.explorer.server(level, rules, true)?,
            comparer: Comparer::new(self.matching),
        })
    }
}

impl OldServer<'_> {
    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result {
        self.comparer.forget();
        self.server.vm.truncate_reached(0);
        self.server.restore(snapshot)
    }

    /// Plays the frame that `leader` has just played with this `result`. Whether they still agree.
    pub(crate) fn follow(
        &mut self,
        leader: &mut Server,
        result: &Result,
        frame: u64,
        actions: &[(Entity, Action)],
    ) -> bool {
        let own = advance(&mut self.server, frame, actions);
        let agree = self.comparer.compare([&self.server, leader], [&own, result]).is_none();
        [&mut self.server, leader].into_iter().for_each(clear_output);
        agree
    }
}
