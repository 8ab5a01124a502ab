//! How far one line of play has got. Each state of an entity that it brings about for the first
//! time is a milestone, and adds to its score.

use super::nav::{Area, Errand, is_moving};
use glam::Vec3;
use pegasus_server::{Fields, Flags, MoveType, Server, Solid};
use pegasus_vm::{Entity, Func, Str, truncate};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// The bits of `.items` that the engine's status bar shows as the silver and the gold key.
pub(super) const KEYS: i32 = 3 << 17;
/// Those that it shows as weapons.
const WEAPONS: i32 = 127;
/// An entity that keeps changing, such as a train, is progress only this many times.
const MOST_STATES: u8 = 8;
/// How many of the latest errands are remembered, so as to take turns among buttons.
const RECENT: usize = 6;

pub(super) fn keys(player: &Fields) -> i32 {
    truncate(player.items) & KEYS
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// One of the entities that the level began with.
#[derive(Clone, Copy)]
struct Tracked {
    entity: Entity,
    /// A hash, or `None` once it is removed and its number may be another's.
    state: Option<u64>,
    changes: u8,
    /// What a change adds to the score.
    worth: u8,
}

#[derive(Clone)]
pub(super) struct Progress {
    pub(super) score: u32,
    /// The game time at which the score last rose.
    pub(super) scored_at: f64,
    /// Ordered by number.
    tracked: Arc<Vec<Tracked>>,
    /// Hashes of the milestones, and of the errands that have been run.
    done: Arc<FxHashSet<u64>>,
    /// The newest first.
    recent: [Entity; RECENT],
    /// The keys and weapons that the player has had.
    items: i32,
}

/// The fields that say what an entity will do to a player, without those that change all the time.
fn state(fields: &Fields) -> u64 {
    if fields.flags.any(Flags::MONSTER) {
        return hash(fields.health > 0.0);
    }
    // Health that falls with no damage taken is a boss's, who is hurt by other means.
    let health = if fields.takedamage == 0.0 { fields.health as i32 } else { i32::MAX };
    let rests = fields.movetype == MoveType::PUSH && !is_moving(fields);
    let place = rests.then(|| (fields.origin / 8.0).round().as_ivec3());
    hash((fields.solid.0 as i32, fields.touch.0, fields.on_use.0, health, place))
}

impl Progress {
    pub(super) fn new(server: &Server) -> Self {
        let track = |entity| {
            let fields: &Fields = server.entity(entity);
            let is_common = fields.flags.any(Flags::MONSTER | Flags::ITEM);
            let worth = if is_common && fields.target == Str::NULL { 1 } else { 3 };
            let matters = fields.solid != Solid::NOT || fields.on_use != Func::NULL;
            matters.then(|| Tracked { entity, state: Some(state(fields)), changes: 0, worth })
        };
        let of_the_map = server.entities().filter(|entity| entity.0 > server.options().clients);
        let tracked: Vec<_> = of_the_map.filter_map(track).collect();
        let done = tracked.iter().map(|each| hash((each.entity.0, each.state))).collect();
        let (tracked, done) = (Arc::new(tracked), Arc::new(done));
        Self {
            score: 1,
            scored_at: server.time(),
            tracked,
            done,
            recent: [Entity::WORLD; RECENT],
            items: 0,
        }
    }

    /// Looks for new milestones, and gives each to `reached` with its entity.
    pub(super) fn update(
        &mut self,
        server: &Server,
        player: Entity,
        mut reached: impl FnMut(Entity, u64),
    ) {
        let score = self.score;
        for index in 0..self.tracked.len() {
            let Tracked { entity, state: before, changes, worth } = self.tracked[index];
            let is_there = before.is_some() && server.is_live(entity);
            let now = is_there.then(|| state(server.entity(entity)));
            if now == before {
                continue;
            }
            let tracked = &mut Arc::make_mut(&mut self.tracked)[index];
            tracked.state = now;
            let milestone = hash((entity.0, now));
            if changes < MOST_STATES && !self.done.contains(&milestone) {
                Arc::make_mut(&mut self.done).insert(milestone);
                tracked.changes += 1;
                self.score += u32::from(worth);
                reached(entity, milestone);
            }
        }
        let gained = truncate(server.entity(player).items) & (KEYS | WEAPONS) & !self.items;
        self.items |= gained;
        self.score += 20 * (gained & KEYS).count_ones() + 3 * (gained & WEAPONS).count_ones();
        if self.score > score {
            self.scored_at = server.time();
        }
    }

    /// Whether this is one of the level's own entities, and has changed.
    pub(super) fn has_changed(&self, entity: Entity) -> bool {
        let index = self.tracked.binary_search_by_key(&entity.0, |tracked| tracked.entity.0);
        index.is_ok_and(|index| self.tracked[index].changes > 0)
    }

    /// A door is worth touching again with each new key.
    fn errand_hash(server: &Server, entity: Entity, errand: Errand, keys: i32) -> u64 {
        let fields = server.entity(entity);
        let may_lock = errand == Errand::Touch && !fields.flags.any(Flags::ITEM);
        let keys =
            if may_lock && (fields.solid == Solid::BSP || fields.items != 0.0) { keys } else { 0 };
        hash((entity.0, fields.classname.0, errand, keys))
    }

    pub(super) fn has_done(
        &self,
        server: &Server,
        entity: Entity,
        errand: Errand,
        keys: i32,
    ) -> bool {
        let is_brush = server.entity(entity).solid == Solid::BSP;
        let has_opened = is_brush && self.has_changed(entity);
        (has_opened && errand != Errand::Board)
            || self.done.contains(&Self::errand_hash(server, entity, errand, keys))
    }

    pub(super) fn mark_done(&mut self, server: &Server, entity: Entity, errand: Errand, keys: i32) {
        let errand = Self::errand_hash(server, entity, errand, keys);
        if !self.done.contains(&errand) {
            Arc::make_mut(&mut self.done).insert(errand);
        }
    }

    /// Marks the triggers that the player is in, and gives each to `touched`. One that needs the
    /// player to face its way is left for an errand of its own.
    pub(super) fn mark_triggers(
        &mut self,
        server: &Server,
        player: Entity,
        mut touched: impl FnMut(Entity),
    ) {
        let (area, held) = (Area::of(server.entity(player)), keys(server.entity(player)));
        for entity in server.entities() {
            let fields = server.entity(entity);
            if fields.solid == Solid::TRIGGER && area.meets(Area::of(fields)) {
                touched(entity);
                if fields.movedir == Vec3::ZERO {
                    self.mark_done(server, entity, Errand::Touch, held);
                }
            }
        }
    }

    pub(super) fn mark_recent(&mut self, entity: Entity) {
        self.recent.rotate_right(1);
        self.recent[0] = entity;
    }

    /// From 1 for the goal of the last errand down to 0 for those of long ago.
    pub(super) fn recency(&self, entity: Entity) -> f32 {
        let age = self.recent.iter().position(|&recent| recent == entity);
        age.map_or(0.0, |age| 1.0 / (1 << age) as f32)
    }
}
