//! Follows a plan's steps with a player's keys, and tells what went wrong.

use super::controls::{Intent, has_footing, is_grounded, is_swimming};
use super::gunner::is_target;
use super::links::vehicle;
use super::{Episode, PLAYER, Turn};
use crate::explore::nav::{Attempt, Gait, Lesson, Link, LinkKind, Step, cell, is_moving, region};
use crate::explore::progress::keys;
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_server::{Hit, MoveType, Obstacles, STEP_HEIGHT};
use pegasus_vm::Entity;

/// How many seconds without headway are borne, by what is in the way.
const WALL_PATIENCE: f32 = 0.9;
const SHUT_DOOR_PATIENCE: f32 = 0.6;
const MONSTER_PATIENCE: f32 = 6.0;
const MOVER_PATIENCE: f32 = 15.0;

/// How the try at one step ended.
enum Ending {
    /// At the step of this index, which may be a later one.
    At(usize),
    Failed(Attempt),
}

impl Episode<'_, '_> {
    /// Returns how many of the steps were left undone.
    pub(super) fn follow(&mut self, steps: &[Step]) -> Turn<usize> {
        let mut index = 0;
        while index < steps.len() {
            // A link is begun a step early, as what sets it off may come before its first place.
            let link =
                steps[index..].iter().take(2).enumerate().find_map(|(ahead, step)| {
                    match step.gait {
                        Gait::Link(link) if ahead == 0 || steps[index].gait == Gait::Walk => {
                            Some((ahead, link))
                        }
                        _ => None,
                    }
                });
            let ending = match link {
                Some((ahead, link)) => {
                    match self.take_link(self.knowledge.links[usize::from(link)])? {
                        true => {
                            self.learn(Lesson::Worked(Attempt::Link(link)));
                            Ending::At(ahead)
                        }
                        false => Ending::Failed(Attempt::Link(link)),
                    }
                }
                None => self.take_step(&steps[index..])?,
            };
            match ending {
                Ending::At(ahead) => index += ahead + 1,
                Ending::Failed(attempt) => {
                    self.learn(Lesson::Failed(attempt));
                    break;
                }
            }
        }
        Ok(steps.len() - index)
    }

    fn is_at(&self, step: &Step) -> bool {
        let player = self.player();
        let gap = player.origin - step.to;
        let is_level = match step.gait {
            Gait::Walk => (-STEP_HEIGHT - 2.0..56.0).contains(&gap.z),
            Gait::Swim => gap.z.abs() < 24.0,
            Gait::Link(_) => false,
            _ => has_footing(player) && gap.z.abs() <= STEP_HEIGHT,
        };
        is_level && gap.truncate().length() < if step.gait == Gait::Leap { 40.0 } else { 18.0 }
    }

    /// Moves the player's box, among doors and monsters as they stand.
    fn trace(&self, start: Vec3, end: Vec3) -> Option<Hit> {
        let sweep = Sweep { start, ..self.player().sweep_to(end) };
        self.server.trace(&sweep, Obstacles::All, PLAYER).ok()
    }

    pub(super) fn has_floor(&self, place: Vec3) -> bool {
        let hit = self.trace(place + Vec3::Z * 4.0, place - Vec3::Z * (STEP_HEIGHT + 4.0));
        hit.is_none_or(|hit| hit.entity.is_some())
    }

    /// Whether the player's next frame or two would take it over an edge.
    pub(super) fn is_at_edge(&self) -> bool {
        let player = self.player();
        let stride = player.velocity.with_z(0.0) * self.tick() * 1.3;
        is_grounded(player) && !self.has_floor(player.origin + stride)
    }

    /// Makes the first of `steps`.
    fn take_step(&mut self, steps: &[Step]) -> Turn<Ending> {
        let step = steps[0];
        let failure = match step.gait {
            Gait::Leap => Attempt::Leap(region(step.to)),
            _ => Attempt::Enter(cell(step.to)),
        };
        if step.gait == Gait::Leap {
            self.back_up_for(step.to)?;
        }
        let (mut nearest, mut stalled, mut has_flown) = (f32::INFINITY, 0.0, false);
        loop {
            if let Some(ahead) = steps.iter().take(3).rposition(|step| self.is_at(step)) {
                let door = Attempt::Door(step.door, keys(self.player()));
                if step.door != Entity::WORLD
                    && self.knowledge.failures(door) > 0.0
                    && stalled > 0.0
                {
                    self.learn(Lesson::Worked(door));
                }
                return Ok(Ending::At(ahead));
            }
            let player = *self.player();
            let distance = player.origin.distance(step.to);
            has_flown |= !has_footing(&player);
            if distance < nearest - 2.0 {
                (nearest, stalled) = (distance, if has_flown { stalled } else { 0.0 });
            } else {
                // A jump takes its time, and more under low gravity.
                stalled += self.tick()
                    * if has_footing(&player) { 1.0 } else { self.terrain.gravity / 1400.0 };
            }
            let has_missed = has_flown && has_footing(&player) && step.gait == Gait::Leap;
            if has_missed && (distance > 64.0) || has_footing(&player) && distance > nearest + 160.0
            {
                return Ok(Ending::Failed(failure));
            }
            let (mut intent, mut patience) = (self.intent_for(&step), (WALL_PATIENCE, failure));
            if steps.iter().take(2).any(|step| self.awaits_floor(step)) {
                (intent, patience.0) = (Intent::braking(&player), MOVER_PATIENCE);
            } else if stalled > 0.1 {
                patience = self.get_past(&step, stalled, &mut intent).unwrap_or(patience);
            }
            if stalled > patience.0 {
                return Ok(Ending::Failed(patience.1));
            }
            self.act(intent)?;
            if self.passage.was_teleported {
                let is_near = |step: &Step| step.to.distance(self.player().origin) < 128.0;
                return Ok(steps
                    .iter()
                    .position(is_near)
                    .map_or(Ending::Failed(failure), Ending::At));
            }
        }
    }

    fn intent_for(&self, step: &Step) -> Intent {
        let player = self.player();
        let gap = step.to - player.origin;
        let mut intent = Intent::towards(player, step.to);
        match step.gait {
            // Climbing out takes facing the bank, with the head above water.
            Gait::Hop if player.waterlevel > 0.0 && !is_grounded(player) => {
                let ahead = gap.with_z(0.0).normalize_or_zero();
                (intent.wish, intent.facing) = (ahead.with_z(1.0) * 280.0, Some(ahead));
            }
            Gait::Hop => {
                intent.jump =
                    is_grounded(player) && gap.z > STEP_HEIGHT && gap.truncate().length() < 56.0
            }
            Gait::Leap if is_grounded(player) => {
                intent.jump = gap.truncate().length() > 48.0 && self.is_at_edge()
            }
            Gait::Leap | Gait::Drop | Gait::Swim if !has_footing(player) && gap.z < 64.0 => {
                let margin = if step.gait == Gait::Leap { 12.0 } else { 0.0 };
                let spot = step.to + player.velocity.with_z(0.0).normalize_or_zero() * margin;
                intent = Intent::landing_on(player, spot, self.terrain.gravity);
            }
            // Where it went wrong before, it may have been for speed.
            Gait::Walk if self.knowledge.failures(Attempt::Enter(cell(step.to))) % 2.0 == 1.0 => {
                intent.wish *= 0.4;
            }
            _ => {}
        }
        intent
    }

    /// Whether a step is onto a lift, train or bridge that has yet to arrive.
    fn awaits_floor(&self, step: &Step) -> bool {
        let player = self.player();
        step.floor != Entity::WORLD
            && step.floor != player.groundentity
            && is_grounded(player)
            && self.server.is_live(step.floor)
            && is_moving(self.server.entity(step.floor))
            && !self.has_floor(step.to)
    }

    /// Shoots, jumps or sidesteps. For an entity in the way, gives the patience and what to blame.
    fn get_past(
        &mut self,
        step: &Step,
        stalled: f32,
        intent: &mut Intent,
    ) -> Option<(f32, Attempt)> {
        let player = *self.player();
        let ahead = if is_swimming(&player) { step.to } else { step.to.with_z(player.origin.z) };
        let blocker = self.trace(player.origin, ahead)?.entity.filter(|&hit| hit != Entity::WORLD);
        let blocker = blocker.map(|entity| (entity, *self.server.entity(entity)));
        if let Some((entity, _)) = blocker.filter(|(_, fields)| is_target(fields)) {
            self.gunner.priority = Some(entity);
        }
        let door = blocker.filter(|(_, fields)| fields.movetype == MoveType::PUSH);
        let is_wall = blocker.is_none() || door.is_some_and(|(door, _)| door != step.door);
        intent.jump |= is_wall && is_grounded(&player) && stalled > 0.15;
        if door.is_none() && stalled % 0.8 > 0.45 {
            let side = if (cell(step.to).element_sum() + (stalled / 0.8) as i32) % 2 == 0 {
                1.0
            } else {
                -1.0
            };
            intent.wish = intent.wish * 0.3 + intent.wish.cross(Vec3::Z) * side;
        }
        let (entity, fields) = blocker?;
        let blame = match door {
            Some(_) if entity == step.door => Attempt::Door(entity, keys(&player)),
            _ => Attempt::Enter(cell(step.to)),
        };
        let patience = match door {
            Some(_) if is_moving(&fields) || fields.nextthink > fields.ltime => MOVER_PATIENCE,
            Some(_) if !is_target(&fields) => SHUT_DOOR_PATIENCE,
            _ => MONSTER_PATIENCE,
        };
        Some((patience, blame))
    }

    /// Takes a run-up for a long leap, if the player is not already running that way.
    fn back_up_for(&mut self, landing: Vec3) -> Turn {
        let gap = (landing - self.player().origin).with_z(0.0);
        let heading = gap.normalize_or_zero();
        if gap.length() < 130.0 || self.player().velocity.dot(heading) > 200.0 {
            return Ok(());
        }
        let start = self.player().origin - heading * 32.0;
        for _ in 0..self.frames_in(0.25) {
            if self.player().origin.distance(start) < 16.0
                || !self.has_floor(start - heading * 16.0)
            {
                break;
            }
            self.act(Intent::towards(self.player(), start))?;
        }
        Ok(())
    }

    /// Does what once led from one end of a link to the other. Whether it did again.
    fn take_link(&mut self, link: Link) -> Turn<bool> {
        let wait = if link.kind == LinkKind::Ride { 8.0 } else { 1.5 };
        let (mut has_started, mut has_left) = (false, false);
        for _ in 0..self.frames_in(link.seconds * 1.3 + wait) {
            let player = *self.player();
            let gap = link.to - player.origin;
            if has_footing(&player) && gap.truncate().length() < 32.0 && gap.z.abs() < 40.0 {
                return Ok(true);
            }
            let is_riding = vehicle(self.server, &player).is_some();
            has_started |=
                player.origin.distance(link.from) < 20.0 || !has_footing(&player) || is_riding;
            has_left |= match link.kind {
                LinkKind::Teleport => self.passage.was_teleported,
                LinkKind::Ride => is_riding,
                _ => !has_footing(&player) || player.origin.distance(link.from) > 96.0,
            };
            let boarding = link.from.lerp(link.via, 0.7);
            let mut intent = match link.kind {
                _ if !has_started => Intent::towards(&player, link.from),
                LinkKind::Ride if is_riding && (gap.z > STEP_HEIGHT || gap.length() > 96.0) => {
                    self.stay_aboard()
                }
                LinkKind::Ride if !has_left && !self.has_floor(boarding) => {
                    Intent::braking(&player)
                }
                _ if !has_left => Intent::towards(&player, link.via),
                _ if has_footing(&player) || gap.z > 0.0 => Intent::towards(&player, link.to),
                _ => Intent::landing_on(&player, link.to, self.terrain.gravity),
            };
            // A ladder is climbed by holding the key.
            intent.jump = link.has_jumped
                && has_started
                && (!has_left || gap.z > 0.0 && !is_grounded(&player));
            intent.facing = intent.jump.then(|| (link.via - link.from).with_z(0.0));
            self.act(intent)?;
        }
        Ok(false)
    }

    /// Moves in from the edge of what the player stands on.
    pub(super) fn stay_aboard(&self) -> Intent {
        let player = self.player();
        let Some(deck) = vehicle(self.server, player).map(|entity| self.server.entity(entity))
        else {
            return Intent::braking(player);
        };
        let room = (deck.size / 2.0 - 28.0).max(Vec3::ZERO);
        let inside = player.origin.max(deck.centre() - room).min(deck.centre() + room);
        let gap = (inside - player.origin).with_z(0.0);
        let is_safe = gap.length() > 8.0 && self.has_floor(player.origin + gap.normalize() * 16.0);
        if is_safe { Intent::along(gap.normalize() * 160.0) } else { Intent::braking(player) }
    }
}
