//! Monsters that try to move and get nowhere, or that stand in solid.

use super::scene::Scene;
use super::{Cause, hull_faults, is_clear};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_server::{Collision, Fields, Flags, STEP_HEIGHT, Server, Solid};
use pegasus_text::readable;
use pegasus_vm::Entity;
use rustc_hash::FxHashMap;

/// A monster is stuck once it has stayed this near one place, for this long, over this many tries.
const RADIUS: f32 = 12.0;
const SECONDS: f64 = 3.0;
const TRIES: u32 = 6;
/// After a longer rest, it is no longer trying.
const PAUSE: f64 = 3.0;
/// How often all monsters are checked for standing in solid.
const SOLID_CHECK_SECONDS: f64 = 0.5;

/// A monster that was stuck.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stuck {
    /// Its number.
    pub entity: Entity,
    /// Its `.classname`.
    pub class: String,
    /// The map that it was on.
    pub map: String,
    /// Where it stood, and the step that it could not take.
    pub step: Sweep,
    /// For how long.
    pub seconds: f64,
    /// What held it, in words.
    pub obstacle: String,
    /// Why the hull stops it, if its true box would fit.
    pub would_fit: Option<Cause>,
}

/// Since when a monster has been trying to leave one place.
struct Stay {
    place: Vec3,
    since: f64,
    last_try: f64,
    tries: u32,
}

#[derive(Default)]
pub(super) struct StuckFinder {
    stays: FxHashMap<Entity, Stay>,
    /// By map and entity.
    worst: FxHashMap<(String, Entity), Stuck>,
    next_solid_check: f64,
}

/// A walker's step as one sweep: on the level if the hull lets it, and otherwise a stair's height up.
pub(super) fn walking_step(scene: Scene, step: Vec3) -> Sweep {
    let fields = scene.server.entity(scene.mover);
    let level = fields.sweep_to(fields.origin + step);
    let lift = Vec3::Z * STEP_HEIGHT;
    let lifted = Sweep { start: level.start + lift, end: level.end + lift, ..level };
    if !is_clear(&scene.hull(&level)) && is_clear(&scene.hull(&lifted)) { lifted } else { level }
}

fn is_live_monster(fields: &Fields) -> bool {
    fields.flags.any(Flags::MONSTER) && fields.health > 0.0 && fields.solid != Solid::NOT
}

impl StuckFinder {
    pub(super) fn stuck(&self) -> Vec<&Stuck> {
        let mut all: Vec<_> = self.worst.values().collect();
        all.sort_by(|a, b| {
            b.seconds.total_cmp(&a.seconds).then((&a.map, a.entity.0).cmp(&(&b.map, b.entity.0)))
        });
        all
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.stays.remove(&entity);
    }

    pub(super) fn forget_all(&mut self) {
        (self.stays, self.next_solid_check) = Default::default();
    }

    /// A monster in solid is stuck even while it sleeps.
    pub(super) fn look_in_solid(&mut self, server: &Server) {
        if server.time() < self.next_solid_check {
            return;
        }
        self.next_solid_check = server.time() + SOLID_CHECK_SECONDS;
        for monster in server.entities().filter(|&entity| is_live_monster(server.entity(entity))) {
            let fields = server.entity(monster);
            if Scene::new(server, monster).hull(&fields.sweep_to(fields.origin)).start_solid {
                self.attempt(server, monster, Vec3::ZERO, false);
            }
        }
    }

    /// Hears of a step that a monster is about to try: this one, or one as long towards its goal.
    pub(super) fn attempt(
        &mut self,
        server: &Server,
        monster: Entity,
        mut step: Vec3,
        to_goal: bool,
    ) {
        let (fields, now) = (server.entity(monster), server.time());
        let near = |other: Entity| {
            let other = server.entity(server.vm.check_entity(other).unwrap_or(Entity::WORLD));
            let gap = (other.absmin - fields.absmax).max(fields.absmin - other.absmax);
            gap.max_element() <= step.length()
        };
        // One that has reached its enemy is where it wants to be.
        if !is_live_monster(fields) || (fields.enemy != Entity::WORLD && near(fields.enemy)) {
            return self.forget(monster);
        }
        let fresh = || Stay { place: fields.origin, since: now, last_try: now, tries: 0 };
        let stay = self.stays.entry(monster).or_insert_with(fresh);
        if stay.place.distance(fields.origin) > RADIUS || now - stay.last_try > PAUSE {
            *stay = fresh();
        }
        (stay.last_try, stay.tries) = (now, stay.tries + 1);
        let seconds = now - stay.since;
        if seconds < SECONDS || stay.tries < TRIES {
            return;
        }
        if let (true, Ok(goal)) = (to_goal, server.vm.check_entity(fields.goalentity)) {
            let way = (server.entity(goal).origin - fields.origin).with_z(0.0);
            step = way.normalize_or_zero() * step.length();
        }
        let key = (server.level().name.clone(), monster);
        if self.worst.get(&key).is_none_or(|worst| worst.seconds < seconds) {
            self.worst.insert(key, diagnose(Scene::new(server, monster), step, seconds));
        }
    }
}

fn diagnose(scene: Scene, step: Vec3, seconds: f64) -> Stuck {
    let Scene { server, mover, .. } = scene;
    let fields = server.entity(mover);
    let (flies, still) =
        (fields.flags.any(Flags::FLY | Flags::SWIM), fields.sweep_to(fields.origin));
    // Far enough to meet what keeps it within the radius.
    let step = step.normalize_or_zero() * step.length().max(2.0 * RADIUS);
    let step = match scene.hull(&still).start_solid {
        true => still,
        false if flies => fields.sweep_to(fields.origin + step),
        false => walking_step(scene, step),
    };
    let hit = scene.hit(Collision::Hull, &step);
    let obstacle = match hit.entity {
        Some(Entity::WORLD) if hit.trace.start_solid => "inside the level's walls".into(),
        Some(Entity::WORLD) => "against a wall".into(),
        Some(other) if hit.trace.start_solid => format!("inside {}", server.describe(other)),
        Some(other) => format!("against {}", server.describe(other)),
        None if fields.flags.any(Flags::SWIM) => "with nothing ahead but the water's edge".into(),
        None if flies => "with nothing in its way".into(),
        None if fields.flags.any(Flags::ON_GROUND) => "with no footing ahead".into(),
        None => "off the ground".into(),
    };
    Stuck {
        entity: mover,
        class: server.vm.string(fields.classname).map(readable).unwrap_or_default(),
        map: server.level().name.clone(),
        step,
        seconds,
        obstacle,
        would_fit: hull_faults::explain(scene, &step).filter(|_| !is_clear(&hit.trace)),
    }
}
