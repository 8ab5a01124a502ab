//! One episode of the search: some seconds of play from a checkpoint, and what came of them.

mod controls;
mod follow;
mod gunner;
mod links;
mod tactics;

use super::findings::{self, Finding, Ledger};
use super::nav::{Area, Knowledge, Lesson, Terrain, region};
use super::play::{Line, Play};
use super::progress::Progress;
use super::search::Worker;
use super::{Dearest, Game};
use crate::diff::OldServer;
use controls::{Controls, FULL_SPEED, Intent, has_footing};
use fastrand::Rng;
use glam::Vec3;
use gunner::Gunner;
use links::Passage;
use pegasus_bsp::Contents;
use pegasus_server::{Action, Fields, Flags, MoveType, Save, Server, Snapshot, Solid};
use pegasus_vm::{Entity, Fault};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub(super) const PLAYER: Entity = Entity(1);
/// The second player of a game for two, who runs about and shoots.
pub(super) const RIVAL: Entity = Entity(2);
/// How long a death, a cutscene or an intermission is sat through.
const LONGEST_WAIT: f32 = 120.0;
const LONGEST_IN_LAVA: f32 = 8.0;
/// A frame that runs this many statements counts as one more against the budget.
const STATEMENTS_PER_FRAME: u64 = 100_000;

/// A state of the game from which to play on.
pub(super) struct Checkpoint {
    pub(super) snapshot: Snapshot,
    pub(super) old_snapshot: Option<Snapshot>,
    /// How it came about.
    pub(super) play: Play,
    pub(super) progress: Progress,
    pub(super) ledger: Ledger,
    pub(super) place: Vec3,
    /// Whether nobody had been in its region before.
    pub(super) is_new_ground: bool,
    /// For how many seconds its play has gone on without scoring.
    pub(super) idle: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tactic {
    Seek,
    Roam,
    TakeRisks,
}

/// All that decides how an episode goes.
pub(super) struct Job {
    pub(super) from: Arc<Checkpoint>,
    pub(super) tactic: Tactic,
    pub(super) knowledge: Knowledge,
    pub(super) frames: u64,
    pub(super) seed: u64,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// What it counts as against the budget.
    pub(super) frames: u64,
    pub(super) checkpoints: Vec<Checkpoint>,
    pub(super) lessons: Vec<Lesson>,
    pub(super) milestones: Vec<u64>,
    /// The triggers that were touched, the monsters that were seen, and whatever changed.
    pub(super) used: FxHashSet<Entity>,
    /// The monsters and secrets that were counted as killed or found.
    pub(super) scored: FxHashSet<Entity>,
    pub(super) findings: Vec<Finding>,
    /// The map that the mod changed to, and the play up to then.
    pub(super) exit: Option<(String, Play)>,
    pub(super) dearest: Option<Dearest>,
    /// The statements that ran.
    pub(super) statements: Vec<u32>,
    pub(super) old_statements: Vec<u32>,
    /// The play in whose last frame the old version differed.
    pub(super) divergence: Option<Play>,
}

/// The episode has ended: by its time, a fault, a death or an exit.
struct Over;
type Turn<T = ()> = Result<T, Over>;

struct Episode<'a, 'old> {
    game: &'a Game<'a>,
    server: &'a mut Server,
    old_server: &'a mut Option<OldServer<'old>>,
    terrain: &'a mut Terrain,
    knowledge: Knowledge,
    random: Rng,
    /// Up to the present frame, but for `lines` and `track`.
    play: Play,
    lines: Vec<Line>,
    track: Vec<Vec3>,
    progress: Progress,
    ledger: Ledger,
    outcome: Outcome,
    last_frame: u64,
    last_checkpoint: u64,
    /// How many regions it was the first to reach.
    discoveries: u32,
    /// Once it may have cheated or left the level, it yields only faults and coverage.
    is_coverage_only: bool,
    is_hurried: bool,
    frames_in_lava: u64,
    /// For the coming frame.
    actions: Vec<(Entity, Action)>,
    controls: Controls,
    gunner: Gunner,
    /// Where to fire when there is no target.
    blind_aim: Option<Vec3>,
    rival: (Controls, Gunner, Intent),
    passage: Passage,
    hazards: findings::Hazards,
}

pub(super) fn play(game: &Game, worker: &mut Worker, job: Job) -> Result<Outcome, Fault> {
    let Worker { server, old_server, terrain } = worker;
    if let (Some(old_server), Some(snapshot)) = (old_server.as_mut(), &job.from.old_snapshot) {
        old_server.restore(snapshot)?;
    }
    server.restore(&job.from.snapshot)?;
    server.vm.truncate_reached(0);
    findings::start_counting(server);
    terrain.gravity = server.cvar("sv_gravity").max(50.0);
    let first_frame = job.from.play.frames;
    let mut episode = Episode {
        game,
        passage: Passage::new(server, server.entity(PLAYER)),
        server,
        old_server,
        terrain,
        knowledge: job.knowledge,
        random: Rng::with_seed(job.seed),
        play: job.from.play.clone(),
        lines: Vec::new(),
        track: Vec::new(),
        progress: job.from.progress.clone(),
        ledger: job.from.ledger.clone(),
        outcome: Outcome::default(),
        last_frame: first_frame + job.frames,
        last_checkpoint: first_frame,
        discoveries: 0,
        is_coverage_only: false,
        is_hurried: false,
        frames_in_lava: 0,
        actions: Vec::new(),
        controls: Controls::default(),
        gunner: Gunner::default(),
        blind_aim: None,
        rival: Default::default(),
        hazards: findings::Hazards::default(),
    };
    if episode.random.u8(..8) == 0 {
        episode.gunner.favourite = Some(episode.random.u8(2..=8));
    }
    let (Ok(()) | Err(Over)) = match job.tactic {
        Tactic::Seek => episode.seek(),
        Tactic::Roam => episode.roam(),
        Tactic::TakeRisks => episode.take_risks(),
    };
    episode
        .outcome
        .old_statements
        .extend(episode.old_server.iter().flat_map(|old| old.server.vm.reached()));
    episode.outcome.statements.extend(episode.server.vm.reached());
    Ok(episode.outcome)
}

impl Episode<'_, '_> {
    fn player(&self) -> &Fields {
        self.server.entity(PLAYER)
    }

    /// The length of a frame in seconds.
    fn tick(&self) -> f32 {
        self.server.options().fps.recip() as f32
    }

    fn frames_in(&self, seconds: f32) -> u64 {
        ((seconds / self.tick()).round() as u64).max(1)
    }

    fn queue(&mut self, action: Action) {
        self.actions.push((PLAYER, action));
    }

    fn learn(&mut self, lesson: Lesson) {
        self.knowledge.learn(lesson);
        if !self.is_coverage_only {
            self.outcome.lessons.push(lesson);
        }
    }

    fn play_so_far(&mut self) -> Play {
        self.play.append(std::mem::take(&mut self.lines), std::mem::take(&mut self.track));
        self.play.clone()
    }

    fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            if !self.outcome.findings.iter().any(|known| known.is_same(&finding)) {
                let play = Some(self.play_so_far());
                self.outcome.findings.push(Finding { play, ..finding });
            }
        }
    }

    /// Plays one frame as intended, and then sits through whatever takes the controls away.
    fn act(&mut self, intent: Intent) -> Turn {
        if self.play.frames >= self.last_frame {
            return Err(Over);
        }
        let aim = self.gunner.aim(self.server, PLAYER).or(self.blind_aim);
        let before = self.player().origin;
        self.run_frame(intent, aim)?;
        let mut waited = 0;
        while self.player().movetype == MoveType::NONE || self.player().health <= 0.0 {
            self.is_coverage_only |= self.player().health <= 0.0;
            waited += 1;
            if waited > self.frames_in(LONGEST_WAIT) || !self.server.is_client(PLAYER) {
                return Err(Over);
            }
            // Mods go on at a fresh press of either key.
            let beat = waited / self.frames_in(0.2) % 4;
            let intent = Intent { jump: beat == 3, ..Intent::default() };
            self.run_frame(intent, (beat == 1).then_some(Vec3::X))?;
        }
        let player = self.server.entity(PLAYER);
        let is_new_ground = || !self.knowledge.regions.contains_key(&region(player.origin));
        let link =
            self.passage.update(self.server, player, (intent.wish, intent.jump), is_new_ground);
        if self.passage.was_teleported && !self.is_coverage_only {
            // The player is gone from a teleporter before it can be seen in one.
            let near = Area::of_player(before - 16.0, before + 16.0);
            let is_near =
                |fields: &Fields| fields.solid == Solid::TRIGGER && near.meets(Area::of(fields));
            self.outcome.used.extend(
                self.server.entities().filter(|&entity| is_near(self.server.entity(entity))),
            );
        }
        if let Some(link) = link {
            self.learn(Lesson::Link(link));
        }
        let is_in_lava = self.server.contents(self.player().origin) == Contents::LAVA;
        self.frames_in_lava = if is_in_lava { self.frames_in_lava + 1 } else { 0 };
        // Lava kills, so mappers leave no way out of it.
        if self.frames_in_lava > self.frames_in(LONGEST_IN_LAVA) && !self.is_coverage_only {
            return Err(Over);
        }
        if self.play.frames.is_multiple_of(self.frames_in(0.1)) {
            self.look_around(intent);
        }
        if self.hazards.is_lost_for_good() { Err(Over) } else { Ok(()) }
    }

    fn run_frame(&mut self, intent: Intent, aim: Option<Vec3>) -> Turn {
        let Self { server, controls, actions, .. } = self;
        controls.press(server.entity(PLAYER), intent, aim, |action| actions.push((PLAYER, action)));
        if self.server.is_client(RIVAL) && self.actions.iter().all(|(client, _)| *client != RIVAL) {
            self.move_rival();
        }
        let time = self.server.time();
        self.step()?;
        if let Some(map) = self.server.next_map().map(pegasus_text::readable) {
            if !self.is_coverage_only {
                self.outcome.exit = Some((map, self.play_so_far()));
            }
        } else if self.server.time() >= time {
            return Ok(());
        }
        // The mod's code for leaving and entering a level deserves a run too.
        self.is_coverage_only = true;
        (0..self.frames_in(0.5)).try_for_each(|_| self.step())?;
        Err(Over)
    }

    /// Runs the server for a frame, with the actions that have been queued.
    fn step(&mut self) -> Turn {
        let Self { server, play, actions, .. } = self;
        play.frames += 1;
        let loaded = server.run_console();
        let (statements, traces) = (server.vm.statements(), server.usage().traces);
        let result = loaded.and_then(|()| server.frame(actions));
        let statements = server.vm.statements() - statements;
        let traces = server.usage().traces - traces;
        let agrees = self
            .old_server
            .as_mut()
            .is_none_or(|old| old.follow(server, &result, play.frames, actions));
        self.lines.extend(actions.drain(..).map(|(client, action)| (play.frames, client, action)));
        self.outcome.frames += 1 + statements / STATEMENTS_PER_FRAME;
        if !agrees {
            self.outcome.divergence = Some(self.play_so_far());
            return Err(Over);
        }
        // What is wrong with the next map is for that map's own check.
        let is_here = self.server.level().name == self.game.level.name;
        let complaints = findings::complaints(self.server);
        self.report(complaints.into_iter().filter(|_| is_here));
        if let Err(fault) = result {
            let finding = findings::fault(self.server, &fault);
            self.report([Finding { place: finding.place.filter(|_| is_here), ..finding }]);
            return Err(Over);
        }
        let work = Dearest::work_of(statements, traces);
        if self.outcome.dearest.as_ref().is_none_or(|dearest| work > dearest.work()) {
            self.outcome.dearest = Some(Dearest { statements, traces, play: self.play_so_far() });
        }
        Ok(())
    }

    fn move_rival(&mut self) {
        let Self { server, rival: (controls, gunner, intent), random, actions, .. } = self;
        if random.u8(..20) == 0 {
            let gap = server.entity(PLAYER).origin - server.entity(RIVAL).origin;
            let heading = controls::heading(random.f32() * 360.0).extend(0.0);
            *intent = Intent::along(
                if random.bool() { gap.normalize_or_zero() } else { heading } * FULL_SPEED,
            );
            gunner.favourite = Some(random.u8(1..=8));
            gunner.look(server, RIVAL, &self.progress, random);
            actions.extend(gunner.arm(server, RIVAL).map(|action| (RIVAL, action)));
        }
        let respawn = (server.entity(RIVAL).health <= 0.0 && random.bool()).then_some(Vec3::X);
        let aim =
            if server.entity(RIVAL).health > 0.0 { gunner.aim(server, RIVAL) } else { respawn };
        controls.press(server.entity(RIVAL), *intent, aim, |action| actions.push((RIVAL, action)));
    }

    /// What is done ten times a second.
    fn look_around(&mut self, intent: Intent) {
        let Self { server, progress, outcome, gunner, random, .. } = self;
        gunner.look(server, PLAYER, progress, random);
        self.actions.extend(gunner.arm(server, PLAYER).map(|action| (PLAYER, action)));
        if self.is_coverage_only {
            return;
        }
        self.track.push(server.entity(PLAYER).origin);
        outcome
            .used
            .extend(gunner.target().filter(|&seen| server.entity(seen).flags.any(Flags::MONSTER)));
        progress.update(server, PLAYER, |entity, milestone| {
            outcome.used.insert(entity);
            outcome.milestones.push(milestone);
        });
        progress.mark_triggers(server, PLAYER, |trigger| _ = outcome.used.insert(trigger));
        let mut found = self.ledger.update(server, |entity| _ = outcome.scored.insert(entity));
        found.extend(self.hazards.update(server, PLAYER, intent.wish));
        self.report(found);
        if has_footing(self.player()) && !self.hazards.is_lost() && self.frames_in_lava == 0 {
            self.consider_checkpoint();
        }
    }

    fn consider_checkpoint(&mut self) {
        let (place, score) = (self.player().origin, self.progress.score);
        let best = self.knowledge.regions.get(&region(place)).copied();
        let is_due = self.play.frames >= self.last_checkpoint + self.frames_in(0.8);
        // An equal one is offered now and then, since some things take only time.
        if best.is_some_and(|best| {
            !is_due || score < best || score == best && self.random.u8(..40) > 0
        }) {
            return;
        }
        let Ok(snapshot) = self.server.snapshot() else { return };
        let old_snapshot = self.old_server.as_mut().and_then(|old| old.server.snapshot().ok());
        self.discoveries += u32::from(best.is_none());
        self.last_checkpoint = self.play.frames;
        self.learn(Lesson::Reached(region(place), score));
        let (play, progress, ledger) =
            (self.play_so_far(), self.progress.clone(), self.ledger.clone());
        let is_new_ground = best.is_none();
        self.outcome.checkpoints.push(Checkpoint {
            snapshot,
            old_snapshot,
            play,
            progress,
            ledger,
            place,
            is_new_ground,
            idle: self.server.time() - self.progress.scored_at,
        });
    }

    /// Saves the game, and goes on in a new server that loads it.
    fn save_and_load(&mut self) -> Turn {
        let file = self.server.save();
        let mut server = self.game.server(&self.play).map_err(|_| Over)?;
        self.last_frame = self.last_frame.saturating_sub(self.play.frames);
        self.play = Play::from_save(file.clone(), self.play.cvars);
        (self.lines, self.track, self.actions, self.controls) = Default::default();
        self.gunner = Gunner::default();
        self.outcome.frames += self.frames_in(5.0);
        let loaded = Save::parse(&file).and_then(|save| server.resume(&save));
        self.outcome.statements.extend(self.server.vm.reached());
        *self.server = server;
        let loaded =
            loaded.map_err(|cause| Fault::new(format!("its saved game does not load: {cause}")));
        loaded.flatten().map_err(|fault| {
            self.report([findings::fault(self.server, &fault)]);
            Over
        })
    }
}
