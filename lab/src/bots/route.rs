//! Finds a way on foot by trying it: a breadth-first search whose steps are traces of the player's
//! own box. Nothing is kept between searches, so lifts and bridges count as they stand.

use glam::{IVec3, Vec3};
use pegasus_bsp::{Contents, Sweep};
use pegasus_server::{Hit, Obstacles, Result, STEP_HEIGHT, Server};
use pegasus_vm::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

/// Short enough to find a doorway a little wider than a player.
const STRIDE: f32 = 24.0;
const JUMP_HEIGHT: f32 = 42.0;
const LONGEST_FALL: f32 = 400.0;
/// Bounds the cost of a search in an open map.
const MOST_PLACES: usize = 6000;
const HEADINGS: [[f32; 2]; 8] = [
    [1.0, 0.0],
    [0.0, 1.0],
    [-1.0, 0.0],
    [0.0, -1.0],
    [1.0, 1.0],
    [-1.0, 1.0],
    [-1.0, -1.0],
    [1.0, -1.0],
];

/// How good a place is to go to.
pub(super) enum Score {
    /// No route may pass here.
    Blocked,
    /// Higher is better, if no goal turns up.
    Some(f32),
    /// Go here.
    Goal,
}

pub(super) struct Pathfinder<'a> {
    pub(super) server: &'a Server,
    pub(super) player: Entity,
    /// Its keys include the doors that did not open.
    pub(super) locked: &'a FxHashMap<Entity, f64>,
}

impl Pathfinder<'_> {
    /// The places on the way to the nearest goal, or else to the place with the best score, last first.
    pub(super) fn route(&self, mut score: impl FnMut(Vec3) -> Score) -> Result<Vec<Vec3>> {
        let start = self.server.entity(self.player).origin;
        let cell = |place: Vec3| ((place - start) / STRIDE).round().as_ivec3();
        let mut reached = FxHashSet::from_iter([IVec3::ZERO]);
        // Each place, with the index of the one before it.
        let mut places = vec![(start, 0)];
        let (mut best, mut highest) = (0, f32::MIN);
        let mut next = 0;
        'search: while let Some(&(from, _)) = places.get(next).filter(|_| next < MOST_PLACES) {
            let level = HEADINGS.map(|[x, y]| Vec3::new(x, y, 0.0));
            let upright = self.is_swimming(from).then_some([Vec3::Z, Vec3::NEG_Z]);
            for heading in level.into_iter().chain(upright.into_iter().flatten()) {
                let towards = from + heading * STRIDE;
                if reached.contains(&cell(towards)) {
                    continue;
                }
                let Some(place) =
                    self.stride(from, towards)?.filter(|&place| reached.insert(cell(place)))
                else {
                    continue;
                };
                let value = match score(place) {
                    Score::Blocked => continue,
                    Score::Some(value) => value,
                    Score::Goal => f32::INFINITY,
                };
                if value > highest {
                    (best, highest) = (places.len(), value);
                }
                places.push((place, next));
                if value == f32::INFINITY {
                    break 'search;
                }
            }
            next += 1;
        }
        let indices = std::iter::successors(Some(best), |&index| Some(places[index].1));
        Ok(indices.take_while(|&index| index != 0).map(|index| places[index].0).collect())
    }

    fn is_swimming(&self, place: Vec3) -> bool {
        matches!(self.server.contents(place), Contents::WATER | Contents::SLIME | Contents::LAVA)
    }

    fn is_harmful(&self, place: Vec3) -> bool {
        let feet = place.with_z(place.z + self.server.entity(self.player).mins.z + 1.0);
        matches!(self.server.contents(feet), Contents::SLIME | Contents::LAVA)
    }

    fn sweep(&self, start: Vec3, end: Vec3) -> Result<Hit> {
        let sweep = Sweep { start, ..self.server.entity(self.player).sweep_to(end) };
        self.server.trace(&sweep, Obstacles::Brushes, self.player)
    }

    /// Where a player ends up who walks, jumps or swims from one place towards the next.
    fn stride(&self, from: Vec3, towards: Vec3) -> Result<Option<Vec3>> {
        let mut door = None;
        for lift in [0.0, STEP_HEIGHT, JUMP_HEIGHT] {
            let rise = match lift {
                0.0 => Vec3::ZERO,
                _ => self.sweep(from, from + Vec3::Z * lift)?.trace.end - from,
            };
            let Hit { trace, entity } = self.sweep(from + rise, towards + rise)?;
            if trace.fraction == 1.0 && !trace.start_solid {
                return self.settle(from, trace.end);
            }
            if door.is_none()
                && entity.is_some_and(|hit| hit != Entity::WORLD && !self.locked.contains_key(&hit))
            {
                door = Some(towards + rise);
            }
        }
        // Whether a door opens is found out by walking into it.
        let world = self.server.level().map.world();
        let fields = self.server.entity(self.player);
        let only_world =
            |start, end| world.trace(Vec3::ZERO, &Sweep { start, ..fields.sweep_to(end) });
        let open = |&end: &Vec3| {
            let trace = only_world(from.with_z(end.z), end);
            trace.fraction == 1.0 && !trace.start_solid
        };
        Ok(door.filter(open).map(|end| {
            let floor = only_world(end, end - Vec3::Z * 2.0 * STEP_HEIGHT);
            if floor.fraction < 1.0 { floor.end } else { end }
        }))
    }

    /// Lets a player at `place` fall to a floor that does no harm, unless it is swimming.
    fn settle(&self, from: Vec3, place: Vec3) -> Result<Option<Vec3>> {
        let rest = if self.is_swimming(place) {
            Some(place)
        } else {
            let fall = self.sweep(place, place - Vec3::Z * LONGEST_FALL)?.trace;
            let too_steep = fall.normal.z <= 0.7 && fall.end.z > from.z;
            (fall.fraction < 1.0 && !too_steep).then_some(fall.end)
        };
        Ok(rest.filter(|&rest| !self.is_harmful(rest) || self.is_harmful(from)))
    }
}
