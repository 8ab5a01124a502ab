//! Who hurt whom, from the engine's own fields, so that it holds for any mod.
//!
//! After each think, touch or entry point, whatever can take damage is checked for lost `.health`,
//! and a player also for `.dmg_take` and `.dmg_save`. The source is the player's `.dmg_inflictor`, or
//! else the entity whose function ran. A source that is no monster or player stands for its `.owner`.

use super::track::name;
use pegasus_server::{Fields, Flags, Mark, Phase, Server};
use pegasus_vm::{Entity, Str};
use serde::Serialize;
use std::time::Duration;

/// How many checks of an entity a frame gets. A frame with thousands of monsters and of thinks
/// needs more, and its later hits on monsters are blamed on the world.
const CHECKS: usize = 1 << 20;

#[derive(Serialize)]
pub(super) struct Hit {
    frame: u64,
    victim: Party,
    attacker: Party,
    /// The class of the missile or the like, if the attacker used one.
    inflictor: Option<String>,
    damage: f32,
    /// What armour took besides.
    armour: f32,
    /// What is left.
    health: f32,
    kill: bool,
}

#[derive(Serialize)]
struct Party {
    entity: u32,
    name: String,
}

/// `.health`, `.dmg_take` and `.dmg_save`.
type Wounds = [f32; 3];

fn wounds(fields: &Fields) -> Wounds {
    [fields.health, fields.dmg_take, fields.dmg_save]
}

#[derive(Default)]
pub(super) struct HitFinder {
    hits: Vec<Hit>,
    /// The time that finding them took, which is no part of the frame's cost.
    pub(super) spent: Duration,
    /// What could take damage as the frame began, and how it was at the last check.
    targets: Vec<(Entity, Wounds)>,
    /// The entities whose functions are running, the innermost last.
    running: Vec<Entity>,
    checks_left: usize,
}

impl HitFinder {
    /// Whether [`Self::mark`] has any use for this mark.
    pub(super) fn minds(mark: Mark) -> bool {
        let (Mark::Begin(phase, _) | Mark::End(phase)) = mark;
        matches!(phase, Phase::Frame | Phase::Entry | Phase::Think | Phase::Touch)
    }

    /// The hits of the frame that has just run, and the time spent on them.
    pub(super) fn take(&mut self, frame: u64) -> (Vec<Hit>, Duration) {
        let hits = self.hits.drain(..).map(|hit| Hit { frame, ..hit });
        (hits.collect(), std::mem::take(&mut self.spent))
    }

    pub(super) fn mark(&mut self, server: &Server, mark: Mark) {
        match mark {
            Mark::Begin(Phase::Frame, _) => {
                let all = server.entities().map(|entity| (entity, server.entity(entity)));
                let targets =
                    all.filter(|&(entity, it)| it.takedamage != 0.0 || server.is_client(entity));
                self.targets = targets.map(|(entity, fields)| (entity, wounds(fields))).collect();
                self.checks_left = CHECKS;
            }
            Mark::End(Phase::Frame) => {
                self.checks_left = CHECKS;
                self.check(server, Entity::WORLD);
                self.targets.clear();
            }
            Mark::Begin(_, entity) => {
                if let Some(&outer) = self.running.last() {
                    self.check(server, outer);
                }
                self.running.push(entity);
            }
            Mark::End(_) => {
                let ran = self.running.pop().unwrap_or(Entity::WORLD);
                self.check(server, ran);
            }
        }
    }

    fn check(&mut self, server: &Server, ran: Entity) {
        let Some(left) = self.checks_left.checked_sub(self.targets.len()) else { return };
        self.checks_left = left;
        for (victim, known) in &mut self.targets {
            let now = wounds(server.entity(*victim));
            if now != *known {
                self.hits.extend(Hit::new(server, *victim, std::mem::replace(known, now), ran));
            }
        }
    }
}

impl Hit {
    fn new(server: &Server, victim: Entity, before: Wounds, ran: Entity) -> Option<Self> {
        let fields = server.entity(victim);
        let [lost, taken, armour] =
            [before[0] - fields.health, fields.dmg_take - before[1], fields.dmg_save - before[2]]
                .map(|amount| if amount.is_finite() { amount.max(0.0) } else { 0.0 });
        let is_told = taken + armour > 0.0;
        // An item that takes health back, as a megahealth does, is no attack.
        if !is_told && (lost == 0.0 || server.entity(ran).flags.any(Flags::ITEM)) {
            return None;
        }
        let real = |entity| server.vm.check_entity(entity).ok().filter(|&it| it != Entity::WORLD);
        let source = match real(fields.dmg_inflictor) {
            Some(inflictor) if is_told => inflictor,
            None if is_told && ran == victim => Entity::WORLD,
            _ => ran,
        };
        let &Fields { flags, owner, classname, .. } = server.entity(source);
        let owner = real(owner).filter(|_| !flags.any(Flags::MONSTER) && !server.is_client(source));
        let party = |entity: Entity| Party { entity: entity.0, name: name(server, entity) };
        Some(Self {
            frame: 0,
            victim: party(victim),
            attacker: party(owner.unwrap_or(source)),
            inflictor: (owner.is_some() && classname != Str::default())
                .then(|| name(server, source)),
            damage: if is_told { taken } else { lost },
            armour,
            health: fields.health,
            kill: before[0] > 0.0 && fields.health <= 0.0,
        })
    }
}
