//! The level as the planner sees it: the world's hull, and the brush entities as they stand.

use super::steps::{Step, steps_from};
use super::{Area, is_moving};
use glam::{Vec3, Vec3A};
use pegasus_bsp::{Bounds, Contents, HullSize, Map, Sweep, Trace, trace_box};
use pegasus_server::{Fields, Flags, MoveType, Server, Solid};
use pegasus_vm::{Entity, Func};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

/// The cache of steps is emptied at this many places, which is about 40 MB.
const MOST_PLACES: usize = 100_000;
/// For how many positions of the obstacles near it a place keeps its steps.
const MOST_VERSIONS: usize = 4;

/// A solid entity that is neither a player, a monster nor a missile.
struct Obstacle {
    entity: Entity,
    /// Its brush model; without one, it is a box.
    model: Option<usize>,
    origin: Vec3,
    size: Bounds,
    area: Area,
    /// Whether it might get out of the way of a player who touches or shoots it.
    may_yield: bool,
    hash: u64,
}

/// The steps from one place. They hold while the obstacles in `area` are the same.
struct Cached {
    area: Area,
    hash: u64,
    steps: Rc<[Step]>,
}

/// Answers depend only on the last [`Terrain::update`], and never on what the cache holds.
pub(in crate::explore) struct Terrain {
    map: Arc<Map>,
    pub(in crate::explore) gravity: f32,
    obstacles: Vec<Obstacle>,
    cache: FxHashMap<[u32; 3], Vec<Cached>>,
}

impl Terrain {
    pub(in crate::explore) fn new(map: Arc<Map>) -> Self {
        Self { map, gravity: 800.0, obstacles: Vec::new(), cache: FxHashMap::default() }
    }

    /// Takes each moving obstacle to be where it will stop, except the one that `player` rides.
    pub(in crate::explore) fn update(&mut self, server: &Server, player: Entity) {
        let ground = server.entity(player).groundentity;
        self.gravity = server.cvar("sv_gravity").max(50.0);
        self.obstacles.clear();
        for entity in server.entities().skip(1) {
            let fields = server.entity(entity);
            let model = (fields.modelindex as usize).wrapping_sub(1);
            let model = match fields.solid {
                Solid::BSP => (model < self.map.model_count()).then_some(model),
                Solid::BBOX if is_fixture(fields) => None,
                _ => continue,
            };
            let mut origin = fields.origin;
            if is_moving(fields) && entity != ground && fields.nextthink > fields.ltime {
                origin = (origin + fields.velocity * (fields.nextthink - fields.ltime)).round();
            }
            let size = Bounds { mins: fields.mins, maxs: fields.maxs };
            let area = Area { low: (origin + size.mins).into(), high: (origin + size.maxs).into() };
            let may_yield = fields.takedamage != 0.0 || fields.blocked != Func::NULL;
            let shape = [origin, size.mins, size.maxs].map(bits);
            let hash = FxBuildHasher.hash_one((entity.0, model, shape, may_yield));
            self.obstacles.push(Obstacle { entity, model, origin, size, area, may_yield, hash });
        }
        if self.cache.len() > MOST_PLACES {
            self.cache.clear();
        }
    }

    /// Where a player can get from `place` in one step.
    pub(super) fn steps(&mut self, place: Vec3) -> Rc<[Step]> {
        let mut versions = self.cache.get(&bits(place)).into_iter().flatten();
        if let Some(cached) = versions.find(|cached| cached.hash == self.hash(cached.area)) {
            return cached.steps.clone();
        }
        let mut probe = self.probe(place);
        let steps: Rc<[Step]> = steps_from(&mut probe, place).into();
        let cached =
            Cached { area: probe.swept, hash: self.hash(probe.swept), steps: steps.clone() };
        let versions = self.cache.entry(bits(place)).or_insert_with(|| Vec::with_capacity(1));
        versions.truncate(MOST_VERSIONS - 1);
        versions.insert(0, cached);
        steps
    }

    fn hash(&self, area: Area) -> u64 {
        let inside = self.obstacles.iter().filter(|obstacle| obstacle.area.meets(area));
        inside.fold(self.gravity.to_bits().into(), |sum, obstacle| sum.wrapping_add(obstacle.hash))
    }

    pub(super) fn probe(&self, place: Vec3) -> Probe<'_> {
        let swept = Area::of_player(place, place);
        Probe { terrain: self, swept, passes_doors: false, door: None }
    }
}

fn is_fixture(fields: &Fields) -> bool {
    matches!(fields.movetype, MoveType::NONE | MoveType::PUSH)
        && !fields.flags.any(Flags::MONSTER | Flags::CLIENT)
        && fields.size.x > 0.0
}

fn bits(place: Vec3) -> [u32; 3] {
    place.to_array().map(f32::to_bits)
}

/// Traces through a [`Terrain`], and remembers what they met.
pub(super) struct Probe<'a> {
    pub(super) terrain: &'a Terrain,
    /// All that the traces have covered.
    swept: Area,
    /// Whether to take the obstacles that may yield for gone.
    pub(super) passes_doors: bool,
    /// The first such obstacle that a trace met.
    pub(super) door: Option<Entity>,
}

impl Probe<'_> {
    /// Moves a player's box.
    pub(super) fn sweep(&mut self, start: Vec3, end: Vec3) -> Trace {
        self.hit(&Sweep::new(start, end, HullSize::Player.bounds())).0
    }

    /// How a move ends, and on what. It passes through an obstacle in which it starts.
    pub(super) fn hit(&mut self, sweep: &Sweep) -> (Trace, Entity) {
        let Terrain { map, obstacles, .. } = self.terrain;
        let mut nearest = (map.world().trace(Vec3::ZERO, sweep), Entity::WORLD);
        let area = Area::of_player(sweep.start, nearest.0.end);
        self.swept.low = Vec3A::min(self.swept.low, area.low);
        self.swept.high = Vec3A::max(self.swept.high, area.high);
        for obstacle in obstacles.iter().filter(|obstacle| obstacle.area.meets(area)) {
            let trace = match obstacle.model.and_then(|index| map.model(index)) {
                Some(model) => model.trace(obstacle.origin, sweep),
                None => trace_box(obstacle.origin, obstacle.size, sweep),
            };
            if !trace.start_solid && trace.fraction >= nearest.0.fraction {
                continue;
            }
            if obstacle.may_yield && (trace.start_solid || sweep.start.z == sweep.end.z) {
                self.door.get_or_insert(obstacle.entity);
            }
            if !(trace.start_solid || obstacle.may_yield && self.passes_doors) {
                nearest = (trace, obstacle.entity);
            }
        }
        nearest
    }

    /// Whether a player fits at `place`, as far as the world goes.
    pub(super) fn fits(&self, place: Vec3) -> bool {
        self.terrain.map.world().hull_contents(HullSize::Player, place) != Contents::SOLID
    }

    /// The liquid in which a player at `place` swims.
    pub(super) fn liquid(&self, place: Vec3) -> Option<Contents> {
        let at_waist = self.terrain.map.world().contents(place + Vec3::Z * 4.0);
        (at_waist.0 <= Contents::WATER.0 && at_waist != Contents::SKY).then_some(at_waist)
    }
}
