//! The three ways in which an episode is spent: seeking goals, wandering, and taking risks.

use super::controls::{FULL_SPEED, Intent, has_footing, heading, is_grounded, is_swimming};
use super::gunner::{AXE, is_target};
use super::links::vehicle;
use super::{Episode, PLAYER, RIVAL, Turn};
use crate::explore::nav::{self, Area, Attempt, Errand, Goal, Goals, Lesson, is_moving, region};
use crate::explore::progress::keys;
use glam::{Vec2, Vec3};
use pegasus_server::{Action, Fields, Flags, Solid};
use pegasus_vm::Str;

/// A search for goals ends after this many in a row that led to nothing.
const MOST_MISSES: u32 = 6;
/// Planning through this many cells counts as a frame against the budget.
const NODES_PER_FRAME: u64 = 100;

impl Episode<'_, '_> {
    /// Goes from goal to goal for as long as that gets anywhere.
    pub(super) fn seek(&mut self) -> Turn {
        if self.random.u8(..4) > 0 {
            self.linger(None)?;
        }
        self.is_hurried = self.random.u8(..4) > 0;
        let mut misses = 0;
        while misses < MOST_MISSES {
            let before = self.gains();
            if !self.run_errand()? && self.random.u8(..3) == 0 {
                self.wander(1.0)?;
            }
            misses = if self.gains() > before { 0 } else { misses + 1 };
        }
        Ok(())
    }

    /// Plays at random, which finds the ways that the planner cannot see, and follows one up.
    pub(super) fn roam(&mut self) -> Turn {
        let (discoveries, score) = (self.discoveries, self.progress.score);
        self.wander(3.0)?;
        self.linger(None)?;
        let has_found = self.discoveries > discoveries || self.progress.score > score + 2;
        if has_found { self.seek() } else { Ok(()) }
    }

    /// Plays without god mode, with any weapon and any impulse, and dies in one way or another.
    pub(super) fn take_risks(&mut self) -> Turn {
        self.is_coverage_only = true;
        if self.random.u8(..4) > 0 {
            self.queue(Action::God(false));
        }
        if self.random.bool() {
            // By custom this gives all weapons.
            self.queue(Action::Impulse(9));
        }
        loop {
            self.gunner.favourite = Some(self.random.u8(1..=8));
            self.gunner.holds_fire = self.random.bool();
            match self.random.u8(..40) {
                0 => self.queue(Action::Command(b"kill".to_vec())),
                1 if self.play.clients > 1 => self.rejoin()?,
                // One version's save need not fit the other.
                1 if self.old_server.is_none() => self.save_and_load()?,
                2..9 => {
                    let choices = [
                        self.random.u8(9..=12),
                        self.random.u8(13..=32),
                        self.random.u8(33..),
                        255,
                    ];
                    let impulse = choices[self.random.usize(..choices.len())];
                    self.queue(Action::Impulse(impulse));
                }
                9..14 => self.fire_blindly()?,
                14..22 => self.charge()?,
                22..28 => self.stand(if self.player().waterlevel == 3.0 { 20.0 } else { 3.0 })?,
                28..32 => self.wander(2.0)?,
                _ => _ = self.run_errand()?,
            }
            self.stand(0.2)?;
        }
    }

    /// Grows with each milestone and each new region.
    fn gains(&self) -> u32 {
        self.progress.score + self.discoveries
    }

    fn goals(&mut self) -> Goals {
        nav::goals(
            self.server,
            PLAYER,
            &self.progress,
            &self.knowledge,
            self.is_hurried,
            &mut self.random,
        )
    }

    /// Plans a way to the best goal, goes there and uses it. Whether it got there.
    fn run_errand(&mut self) -> Turn<bool> {
        let goals = self.goals();
        let Self { server, terrain, knowledge, random, .. } = self;
        let mut nodes = 0;
        let plan = nav::plan(server, PLAYER, &goals, terrain, knowledge, random, &mut nodes);
        self.outcome.frames += nodes / NODES_PER_FRAME;
        let Some(plan) = plan else {
            self.stand(0.5)?;
            return Ok(false);
        };
        let Some(goal) = plan.goal else {
            let place = plan.steps.last().map_or(Vec3::ZERO, |step| step.to);
            self.learn(Lesson::Failed(Attempt::Visit(region(place))));
            let left = self.follow(&plan.steps)?;
            self.stand(0.1)?;
            return Ok(left == 0);
        };
        let (held, had_changed) = (keys(self.player()), self.progress.has_changed(goal.entity));
        let attempt = Attempt::Goal(goal.entity, held);
        self.gunner.priority = (goal.errand == Errand::Shoot).then_some(goal.entity);
        // A teleporter or a wind takes the player before the last steps are made.
        if self.follow(&plan.steps)? > 2 {
            if self.random.u8(..3) == 0 {
                self.learn(Lesson::Failed(attempt));
            }
            return Ok(false);
        }
        let before = self.gains();
        // Taken back below if it works. The episode may end first, as it does at an exit.
        self.learn(Lesson::Failed(attempt));
        self.progress.mark_done(self.server, goal.entity, goal.errand, held);
        self.progress.mark_recent(goal.entity);
        match goal.errand {
            Errand::Touch => self.touch(&goal).and_then(|()| self.climb(&goal))?,
            Errand::Shoot => self.shoot(&goal)?,
            Errand::Board => self.board(&goal)?,
        }
        if !self.server.entity(goal.entity).flags.any(Flags::MONSTER) {
            self.linger(Some(&goal))?;
        }
        if self.gains() > before + 1 || self.progress.has_changed(goal.entity) && !had_changed {
            self.learn(Lesson::Worked(attempt));
        }
        Ok(true)
    }

    fn touch(&mut self, goal: &Goal) -> Turn {
        let mut contacts = 0;
        for frame in 0..self.frames_in(1.5) {
            let (player, fields) = (self.player(), self.server.entity(goal.entity));
            let area = Area::of(fields);
            let is_far = area.nearest_point(player.origin).distance(player.origin) > 200.0;
            if fields.solid == Solid::NOT || is_far || contacts > 3 {
                break;
            }
            contacts += u32::from(area.meets(Area::of(player)));
            let spot = if frame < self.frames_in(0.8) {
                area.approach(player.origin)
            } else {
                area.centre()
            };
            let mut intent = Intent::towards(player, spot);
            let is_overhead = area.low.z > player.absmax.z;
            intent.jump = is_grounded(player)
                && contacts == 0
                && (is_overhead || frame > self.frames_in(0.5));
            // Some triggers fire only for a player who faces their way.
            let has_direction =
                fields.solid == Solid::TRIGGER && fields.movedir.truncate() != Vec2::ZERO;
            intent.facing = has_direction.then_some(fields.movedir.with_z(0.0));
            if contacts > 0 && fields.solid == Solid::TRIGGER {
                self.outcome.used.insert(goal.entity);
            }
            self.act(intent)?;
        }
        Ok(())
    }

    /// A trigger that has a direction and reaches overhead may be a ladder, which mods have a player
    /// climb by facing it and holding the jump key.
    fn climb(&mut self, goal: &Goal) -> Turn {
        let &Fields { solid, movedir, target, .. } = self.server.entity(goal.entity);
        let is_tall = goal.area.high.z > self.player().absmax.z;
        if solid != Solid::TRIGGER
            || movedir.truncate() == Vec2::ZERO
            || target != Str::NULL
            || !is_tall
        {
            return Ok(());
        }
        let ahead = movedir.with_z(0.0);
        let intent = Intent { wish: ahead * FULL_SPEED / 2.0, jump: true, facing: Some(ahead) };
        let mut height = f32::MIN;
        while self.player().origin.z > height + 8.0 {
            height = self.player().origin.z;
            (0..self.frames_in(0.4)).try_for_each(|_| self.act(intent))?;
        }
        Ok(())
    }

    /// Fires until the goal falls, or has been neither seen nor hurt for a while.
    fn shoot(&mut self, goal: &Goal) -> Turn {
        let (mut lowest, mut in_vain) = (self.server.entity(goal.entity).health, 0.0);
        let is_monster = self.server.entity(goal.entity).flags.any(Flags::MONSTER);
        self.gunner.priority = Some(goal.entity);
        loop {
            let (player, fields) = (self.player(), self.server.entity(goal.entity));
            let is_in_sight = self.gunner.target() == Some(goal.entity);
            in_vain += self.tick() * if is_in_sight && is_monster { 0.35 } else { 1.0 };
            if fields.health < lowest {
                (lowest, in_vain) = (fields.health, 0.0);
            }
            if !is_target(fields) || is_moving(fields) || in_vain > 2.0 {
                self.gunner.priority = None;
                return Ok(());
            }
            let gap = fields.centre() - player.origin;
            let is_safe = is_swimming(player)
                || self.has_floor(player.origin + gap.with_z(0.0).clamp_length_max(40.0));
            let closes_in = is_safe && (!is_in_sight && in_vain > 0.3 || gap.length() > 250.0);
            self.act(if closes_in {
                Intent::towards(player, fields.centre())
            } else {
                Intent::braking(player)
            })?;
        }
    }

    /// Lifts start for a player who is well inside their edge.
    fn board(&mut self, goal: &Goal) -> Turn {
        for _ in 0..self.frames_in(0.7) {
            let (player, centre) = (self.player(), self.server.entity(goal.entity).centre());
            let gap = (centre - player.origin).with_z(0.0);
            if gap.length() < 16.0 || vehicle(self.server, player).is_some() {
                break;
            }
            self.act(Intent::along(gap.normalize() * (gap.length() * 6.0).min(FULL_SPEED)))?;
        }
        Ok(())
    }

    /// Waits for what has been set off to end: a button's travel, a ride or a flight.
    fn linger(&mut self, goal: Option<&Goal>) -> Turn {
        let (drift, mut calm, mut waited) = (self.random_heading(), 0.0, 0.0);
        let is_item =
            goal.is_none_or(|goal| self.server.entity(goal.entity).flags.any(Flags::ITEM));
        // A train may pass the place to get off without stopping.
        let longest_ride = if self.random.bool() { 120.0 } else { 2.0 + 15.0 * self.random.f32() };
        while calm < if is_item { 0.05 } else { 0.3 } && waited < longest_ride {
            let player = self.player();
            let is_riding = vehicle(self.server, player).is_some();
            let is_pressed = goal.is_some_and(|goal| is_moving(self.server.entity(goal.entity)));
            let is_calm = has_footing(player) && !is_riding && !(is_pressed && waited < 1.0);
            (calm, waited) = (if is_calm { calm + self.tick() } else { 0.0 }, waited + self.tick());
            let intent =
                if has_footing(player) { self.stay_aboard() } else { Intent::along(drift) };
            // An episode does not end in the middle of a ride.
            self.last_frame += u64::from(is_riding);
            self.act(intent)?;
        }
        Ok(())
    }

    fn random_heading(&mut self) -> Vec3 {
        heading(self.random.f32() * 360.0).extend(0.0) * FULL_SPEED
    }

    /// Runs, jumps, swims and waits at random, often towards a goal nearby.
    fn wander(&mut self, seconds: f32) -> Turn {
        let (here, end) = (self.player().origin, self.play.frames + self.frames_in(seconds));
        let mut nearby = self.goals().all;
        nearby.retain(|goal| goal.is_fresh && goal.area.nearest_point(here).distance(here) < 600.0);
        nearby.truncate(3);
        while self.play.frames < end {
            let target = self.random.choice(&nearby).filter(|_| self.random.bool());
            let target = target.map(|goal| goal.area.centre());
            let wish = self.random_heading().with_z(FULL_SPEED * self.random.i8(-1..=1) as f32);
            let style = self.random.u8(..12);
            let duration = 0.3 + self.random.f32() * if style == 0 { 4.0 } else { 1.2 };
            for frame in 0..self.frames_in(duration) {
                let player = self.player();
                let mut intent =
                    target.map_or(Intent::along(wish), |target| Intent::towards(player, target));
                let is_blocked = frame > 3 && player.velocity.truncate().length() < 100.0;
                match style {
                    0 => intent = self.stay_aboard(),
                    // As one climbs a ladder, or out of water.
                    1 | 2 => (intent.jump, intent.facing) = (true, Some(intent.wish.with_z(0.0))),
                    3..9 => intent.jump = is_blocked && is_grounded(player) || self.is_at_edge(),
                    _ => {}
                }
                self.act(intent)?;
                if is_blocked && style >= 9 {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn stand(&mut self, seconds: f32) -> Turn {
        (0..self.frames_in(seconds)).try_for_each(|_| self.act(Intent::braking(self.player())))
    }

    /// Runs at the nearest monster or player, which then fights hand to hand.
    fn charge(&mut self) -> Turn {
        let here = self.player().origin;
        let foes = self
            .server
            .entities()
            .filter(|&foe| foe != PLAYER && is_target(self.server.entity(foe)));
        let Some(foe) =
            foes.min_by_key(|&foe| self.server.entity(foe).centre().distance(here) as u32)
        else {
            return Ok(());
        };
        if self.random.bool() {
            self.gunner.favourite = Some(AXE);
        }
        for _ in 0..self.frames_in(4.0) {
            if !self.server.is_live(foe) {
                break;
            }
            self.act(Intent::towards(self.player(), self.server.entity(foe).centre()))?;
        }
        Ok(())
    }

    /// Fires at walls, floors and the sky, with or without ammunition.
    fn fire_blindly(&mut self) -> Turn {
        let weapon = self.random.u8(1..=8);
        self.queue(Action::Impulse(weapon));
        self.blind_aim = Some(self.random_heading().with_z((self.random.f32() - 0.5) * 1600.0));
        let fired = self.stand(1.5);
        self.blind_aim = None;
        fired
    }

    /// The other player leaves and comes back.
    fn rejoin(&mut self) -> Turn {
        self.actions.push((RIVAL, Action::Leave));
        self.stand(1.0)?;
        self.actions.push((RIVAL, Action::Join(b"rival".to_vec())));
        Ok(())
    }
}
