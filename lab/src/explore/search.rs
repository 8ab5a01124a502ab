//! The search of one level under one set of rules: it hands out episodes and gathers what they find.
//!
//! Episode `n` is chosen when the outcomes up to `n - WINDOW` are in, however many more are ready.
//! So a seed gives one result on any number of threads.

use super::archive::Archive;
use super::episode::{self, Checkpoint, Job, Outcome, PLAYER, RIVAL, Tactic};
use super::findings::{self, Ledger, Opening};
use super::nav::{Knowledge, Terrain};
use super::progress::Progress;
use super::{Game, Play, Report};
use crate::diff::{OldServer, advance};
use fastrand::Rng;
use glam::Vec3;
use pegasus_server::{Action, Result, Server};
use pegasus_vm::Entity;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

/// How many episodes are under way at once, and so how many threads one level can use.
pub(super) const WINDOW: usize = 8;
/// What the archive's snapshots would take if they shared nothing.
const ARCHIVE_BYTES: usize = 600 << 20;
/// How many frames without getting further a search sits through at least.
const LEAST_PATIENCE: u64 = 20_000;

/// What one thread plays with.
pub(super) struct Worker<'a> {
    pub(super) server: Server,
    pub(super) old_server: Option<OldServer<'a>>,
    pub(super) terrain: Terrain,
}

type Order = (Job, Sender<Result<Outcome>>);

pub(super) struct Search<'a> {
    game: &'a Game<'a>,
    pub(super) report: &'a mut Report,
    /// Whether it plays by the user's rules, so that its exits and routes count.
    is_main: bool,
    pub(super) opening: Opening,
    pub(super) archive: Archive,
    pub(super) knowledge: Knowledge,
    random: Rng,
    milestones: FxHashSet<u64>,
    /// As in an [`Outcome`], over all episodes.
    pub(super) used: FxHashSet<Entity>,
    pub(super) scored: FxHashSet<Entity>,
    /// The best checkpoint from before the search started over.
    furthest: Option<Arc<Checkpoint>>,
    episodes: usize,
    pub(super) frames: u64,
    /// The count of frames when the search last started over, and when it last got further.
    restarted: u64,
    advanced: u64,
    /// The count when it first reached an exit.
    finished: Option<u64>,
}

impl Worker<'_> {
    /// Plays one frame of a level's opening. False after a fault or a difference.
    fn open(&mut self, play: &mut Play, actions: &[(Entity, Action)], report: &mut Report) -> bool {
        let Self { server, old_server, .. } = self;
        play.append(
            actions.iter().map(|(client, action)| (play.frames, *client, action.clone())).collect(),
            Vec::new(),
        );
        let result = advance(server, play.frames, actions);
        if old_server.as_mut().is_some_and(|old| !old.follow(server, &result, play.frames, actions))
        {
            report.divergence = Some(play.clone());
        }
        let fault = result.as_ref().err().map(|fault| findings::fault(server, fault));
        findings::complaints(server)
            .into_iter()
            .chain(fault)
            .for_each(|finding| report.add(finding.shown_by(play)));
        result.is_ok() && report.divergence.is_none()
    }
}

impl<'a> Search<'a> {
    /// Starts the level and lets it settle, as it has before any real player is in. Then players
    /// join. `None` if it faults on the way, which is then in the report.
    pub(super) fn new(
        game: &'a Game,
        mut play: Play,
        report: &'a mut Report,
    ) -> Result<Option<Self>> {
        let mut worker = game.worker(&play)?;
        findings::start_counting(&mut worker.server);
        let has_settled = (0..=game.explorer.options.fps.ceil() as u64).all(|frame| {
            play.frames = frame;
            worker.open(&mut play, &[], report)
        });
        report.seeks_exit |= play.cvars.is_empty() && worker.server.globals().deathmatch == 0.0;
        let (ledger, miscounts) = Ledger::new(&mut worker.server);
        let (opening, progress) =
            (Opening::new(&worker.server, &ledger), Progress::new(&worker.server));
        miscounts.into_iter().for_each(|finding| report.add(finding.shown_by(&play)));
        let joining = [
            (PLAYER, Action::Join(b"explorer".to_vec())),
            (PLAYER, Action::God(true)),
            (RIVAL, Action::Join(b"rival".to_vec())),
        ];
        play.frames += 1;
        let joining = &joining[..=play.clients as usize];
        let has_joined = has_settled && worker.open(&mut play, joining, report);
        let Worker { server, old_server, .. } = &mut worker;
        report.coverage.add(server.vm.reached());
        report.old_statements.extend(old_server.iter().flat_map(|old| old.server.vm.reached()));
        if !has_joined {
            return Ok(None);
        }
        let start = Checkpoint {
            snapshot: server.snapshot()?,
            old_snapshot: old_server.as_mut().map(|old| old.server.snapshot()).transpose()?,
            place: server.entity(PLAYER).origin,
            play: play.clone(),
            progress,
            ledger,
            is_new_ground: true,
            idle: 0.0,
        };
        let copies = 1 + usize::from(old_server.is_some());
        let bytes =
            copies * size_of_val(server.vm.entity_words(PLAYER)) * (server.vm.entity_count() + 200);
        Ok(Some(Self {
            game,
            report,
            is_main: play.cvars.is_empty(),
            opening,
            archive: Archive::new(start.into(), (ARCHIVE_BYTES / bytes).clamp(16, 1500)),
            knowledge: Knowledge::default(),
            random: Rng::with_seed(game.explorer.options.seed.into()),
            milestones: FxHashSet::default(),
            used: FxHashSet::default(),
            scored: FxHashSet::default(),
            furthest: None,
            episodes: 0,
            frames: 0,
            restarted: 0,
            advanced: 0,
            finished: None,
        }))
    }

    /// Plays for `budget` frames, or less if all is done.
    pub(super) fn run(&mut self, budget: u64) -> Result {
        let (orders, queue) = channel();
        let (queue, game, rules) = (Mutex::new(queue), self.game, self.archive.best().play.clone());
        std::thread::scope(|scope| {
            for _ in 0..game.explorer.threads.clamp(1, WINDOW) {
                scope.spawn(|| work(game, &rules, &queue));
            }
            // The workers end when this returns and drops the sender.
            let orders: Sender<Order> = orders;
            let mut under_way = VecDeque::<(u64, Receiver<_>)>::new();
            loop {
                let promised =
                    self.frames + under_way.iter().map(|(frames, _)| frames).sum::<u64>();
                if under_way.len() < WINDOW && promised < budget && !self.is_done(budget) {
                    let (job, (sender, receiver)) = (self.next_job(budget - promised), channel());
                    under_way.push_back((job.frames, receiver));
                    _ = orders.send((job, sender));
                } else if let Some((_, receiver)) = under_way.pop_front() {
                    // Only a worker's panic closes the channel, and the scope passes that on.
                    let Ok(outcome) = receiver.recv() else { return Ok(()) };
                    self.merge(outcome?);
                } else {
                    return Ok(());
                }
            }
        })
    }

    /// The checkpoint with the highest score of all.
    pub(super) fn furthest(&self) -> &Arc<Checkpoint> {
        let best = self.archive.best();
        self.furthest
            .as_ref()
            .filter(|old| old.progress.score > best.progress.score)
            .unwrap_or(best)
    }

    fn seeks_exit(&self) -> bool {
        self.is_main && self.report.seeks_exit && self.report.exits.is_empty()
    }

    fn is_done(&mut self, budget: u64) -> bool {
        let stalled = self.frames - self.advanced;
        if self.report.divergence.is_some() || (self.game.explorer.is_interrupted)() {
            return true;
        }
        if !self.seeks_exit() {
            let since_exit = self.finished.map_or(0, |finished| self.frames - finished);
            return since_exit > (budget / 6).max(LEAST_PATIENCE)
                || stalled > (budget / 10).max(LEAST_PATIENCE);
        }
        // Start over after a long stall, in case its own play has closed the way for good.
        if stalled > (self.advanced - self.restarted).max(budget / 10) {
            self.furthest = Some(self.furthest().clone());
            self.archive.restart();
            self.knowledge.restart();
            (self.restarted, self.advanced) = (self.frames, self.frames);
        }
        false
    }

    fn next_job(&mut self, frames_left: u64) -> Job {
        use Tactic::{Roam, Seek, TakeRisks};
        let turns: &[_] = match self.seeks_exit() {
            true => &[
                Seek, Roam, Roam, Roam, Roam, Seek, Roam, Roam, Roam, Roam, Roam, Seek, Roam, Roam,
                Roam, TakeRisks,
            ],
            false => &[Seek, Roam, TakeRisks, Roam, Roam, TakeRisks, Roam],
        };
        let tactic = turns[self.episodes % turns.len()];
        self.episodes += 1;
        let unused = self.opening.landmarks.iter().filter(|mark| !self.used.contains(&mark.entity));
        let goals: Vec<Vec3> =
            unused.filter(|mark| mark.is_worth_seeking()).map(|mark| mark.place).collect();
        let seconds = match tactic {
            // Now and then a long one, for goals that are far apart or take several errands in a row.
            Seek if self.random.u8(..4) == 0 => 90.0,
            Seek => 30.0,
            Roam => 7.0,
            TakeRisks => 20.0,
        };
        Job {
            from: self.archive.choose(tactic, &goals, &mut self.random),
            tactic,
            knowledge: self.knowledge.clone(),
            frames: frames_left.min((seconds * self.game.explorer.options.fps) as u64),
            seed: self.random.u64(..),
        }
    }

    fn merge(&mut self, outcome: Outcome) {
        let before = (
            self.milestones.len(),
            self.knowledge.regions.len(),
            self.archive.best().progress.score,
        );
        // Restoring and planning cost something, however soon the episode ended.
        let frames = outcome.frames.max(10);
        self.frames += frames;
        self.report.frames += frames;
        (self.game.explorer.progress)(frames);
        outcome.lessons.into_iter().for_each(|lesson| self.knowledge.learn(lesson));
        outcome.checkpoints.into_iter().for_each(|checkpoint| self.archive.offer(checkpoint));
        outcome.findings.into_iter().for_each(|finding| self.report.add(finding));
        self.milestones.extend(outcome.milestones);
        self.used.extend(outcome.used);
        self.scored.extend(outcome.scored);
        let has_new_code =
            outcome.statements.iter().any(|&statement| !self.report.coverage.has(statement));
        self.report.coverage.add(&outcome.statements);
        self.report.old_statements.extend(outcome.old_statements);
        self.report.divergence = self.report.divergence.take().or(outcome.divergence);
        self.report.keep_dearest(outcome.dearest);
        if let Some((map, play)) = outcome.exit.filter(|_| self.is_main) {
            self.report.add_exit(map, play);
            self.finished.get_or_insert(self.frames);
        }
        let after = (
            self.milestones.len(),
            self.knowledge.regions.len(),
            self.archive.best().progress.score,
        );
        if before != after || has_new_code && !self.seeks_exit() {
            self.advanced = self.frames;
        }
    }
}

fn work(game: &Game, rules: &Play, queue: &Mutex<Receiver<Order>>) {
    let mut worker = game.worker(rules);
    let next = || queue.lock().ok()?.recv().ok();
    while let Some((job, outcomes)) = next() {
        let worker = worker.as_mut().map_err(|fault| fault.clone());
        _ = outcomes.send(worker.and_then(|worker| episode::play(game, worker, job)));
    }
}
