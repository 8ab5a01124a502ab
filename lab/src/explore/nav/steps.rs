//! The edges of the graph: the neighbouring cells that a player can walk, jump, fall or swim to.

use super::terrain::Probe;
use super::{CELL, RUN_SPEED, cell};
use glam::{Vec2, Vec3, vec2};
use pegasus_bsp::{Contents, HullSize, Sweep};
use pegasus_server::STEP_HEIGHT;
use pegasus_vm::Entity;

/// The upward speed of a jump, less what a slow frame rate takes from it.
const JUMP_SPEED: f32 = 257.0;
/// How far a swimmer rises in climbing out.
const WATER_JUMP_HEIGHT: f32 = 56.0;
const LONGEST_FALL: f32 = 4096.0;
/// The steepest surface that is a floor has this much of its normal pointing up.
const FLOOR: f32 = 0.7;
const HEADINGS: [[f32; 2]; 8] =
    [[1., 0.], [0., 1.], [-1., 0.], [0., -1.], [1., 1.], [-1., 1.], [-1., -1.], [1., -1.]];
/// Where in a cell to stand, best first. They lie between the multiples of 8 that walls keep to,
/// and between them find any gap that is 8 units wider than a player.
const SPOTS: [[f32; 2]; 10] = [
    [12., 12.],
    [20., 12.],
    [12., 20.],
    [4., 12.],
    [12., 4.],
    [28., 12.],
    [12., 28.],
    [20., 20.],
    [4., 4.],
    [28., 28.],
];

/// How a step is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explore) enum Gait {
    /// On the level, on stairs or on a slope.
    Walk,
    /// A jump onto a ledge, or out of the water.
    Hop,
    /// Off a ledge.
    Drop,
    /// A running jump across a gap.
    Leap,
    Swim,
    /// By the [`Link`](super::Link) of this index.
    Link(u16),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::explore) struct Step {
    pub(in crate::explore) to: Vec3,
    pub(in crate::explore) gait: Gait,
    /// What must get out of the way first, or the world.
    pub(in crate::explore) door: Entity,
    /// What the player ends up standing on.
    pub(in crate::explore) floor: Entity,
    /// Whether that is in slime or lava.
    pub(super) is_harmful: bool,
}

impl Step {
    pub(super) fn new(to: Vec3, gait: Gait) -> Self {
        Self { to, gait, door: Entity::WORLD, floor: Entity::WORLD, is_harmful: false }
    }
}

pub(super) fn jump_height(gravity: f32) -> f32 {
    JUMP_SPEED * JUMP_SPEED / (2.0 * gravity)
}

pub(super) fn steps_from(probe: &mut Probe, from: Vec3) -> Vec<Step> {
    let (mut steps, swims) = (Vec::with_capacity(10), probe.liquid(from).is_some());
    for heading in HEADINGS.map(Vec2::from) {
        let Some(to) = spot(probe, from, heading) else { continue };
        let Some(step) = through_doors(probe, |probe| cross(probe, from, to)) else { continue };
        steps.push(step);
        if !swims && matches!(step.gait, Gait::Drop | Gait::Swim) && step.door == Entity::WORLD {
            leap(probe, from, heading * CELL, step.to.z, &mut steps);
        }
    }
    for rise in [CELL, -CELL].into_iter().filter(|_| swims) {
        steps.extend(through_doors(probe, |probe| {
            let (trace, entity) = probe.hit(&player_move(from, from + Vec3::Z * rise));
            if entity != Entity::WORLD {
                probe.door = Some(entity);
            }
            (trace.fraction > 0.25).then_some((trace.end, Gait::Swim))
        }));
    }
    steps
}

fn player_move(start: Vec3, end: Vec3) -> Sweep {
    Sweep::new(start, end, HullSize::Player.bounds())
}

/// A place in the next cell where a player fits, at about the height of `from`.
fn spot(probe: &Probe, from: Vec3, heading: Vec2) -> Option<Vec2> {
    let corner = ((from.truncate() / CELL).floor() + heading) * CELL;
    let highest = jump_height(probe.terrain.gravity).max(2.0 * WATER_JUMP_HEIGHT);
    let fits = |spot: Vec2, rise: f32| probe.fits(spot.extend(from.z + rise));
    let mut spots = SPOTS.iter().map(|&spot| corner + Vec2::from(spot));
    let near = spots.clone().find(|&spot| [0.0, 41.0].iter().any(|&rise| fits(spot, rise)));
    near.or_else(|| {
        let rises = [STEP_HEIGHT, -24.0, WATER_JUMP_HEIGHT, highest / 2.0, highest * 0.75, highest];
        spots.next().filter(|&spot| rises.iter().any(|&rise| fits(spot, rise)))
    })
}

/// Tries a move, and again as if doors were open if one was in the way. Then lets the player fall.
fn through_doors(
    probe: &mut Probe,
    attempt: impl Fn(&mut Probe) -> Option<(Vec3, Gait)>,
) -> Option<Step> {
    probe.door = None;
    let mut moved = attempt(probe);
    if moved.is_some() {
        // A lift that was stepped onto is no door. One that the player ends up inside is noted below.
        probe.door = None;
    } else if probe.door.is_some() {
        probe.passes_doors = true;
        moved = attempt(probe);
        probe.passes_doors = false;
    }
    let (place, gait) = moved?;
    let step = land(probe, place, gait)?;
    Some(Step { door: probe.door.unwrap_or(Entity::WORLD), ..step })
}

/// Gets from `from` to above or below `to`.
fn cross(probe: &mut Probe, from: Vec3, to: Vec2) -> Option<(Vec3, Gait)> {
    let is_askew =
        (to - from.truncate()).abs().to_array().iter().any(|&way| way != 0.0 && way != CELL);
    let corners = [vec2(from.x, to.y), vec2(to.x, from.y)].into_iter().filter(|_| is_askew);
    let walked = walk(probe, from, to).or_else(|| {
        corners
            .clone()
            .find_map(|corner| walk(probe, from, corner).and_then(|at| walk(probe, at, to)))
    });
    walked.map(|place| (place, Gait::Walk)).or_else(|| Some((hop(probe, from, to)?, Gait::Hop)))
}

/// Goes straight, up stairs and slopes, and down where the ceiling requires.
fn walk(probe: &mut Probe, mut at: Vec3, to: Vec2) -> Option<Vec3> {
    for _ in 0..5 {
        let level = probe.sweep(at, to.extend(at.z));
        if level.start_solid || level.fraction == 1.0 {
            return (!level.start_solid).then_some(level.end);
        }
        let top = probe.sweep(level.end, level.end + Vec3::Z * STEP_HEIGHT).end;
        let stride = (to - top.truncate()).clamp_length_max(16.0).extend(0.0);
        let over = probe.sweep(top, top + stride);
        let from = if over.fraction > 0.1 { over.end } else { level.end };
        let down = probe.sweep(from, from - Vec3::Z * STEP_HEIGHT);
        let is_too_steep = down.fraction < 1.0 && down.normal.z <= FLOOR && down.end.z > at.z;
        if is_too_steep || (over.fraction <= 0.1 && down.fraction < 0.25) {
            return None;
        }
        at = down.end;
    }
    None
}

fn hop(probe: &mut Probe, from: Vec3, to: Vec2) -> Option<Vec3> {
    let above = from + Vec3::Z * 48.0;
    let height = match probe.liquid(from) {
        None => jump_height(probe.terrain.gravity),
        Some(_) if probe.liquid(above).is_some() => return None,
        Some(_) => surface(probe, from, above).z - from.z + WATER_JUMP_HEIGHT,
    };
    let top = probe.sweep(from, from + Vec3::Z * height).end.z;
    // Under low gravity, a ledge may be at any height of a long way up.
    let heights = std::iter::successors(Some(top), |z| Some(z - 24.0));
    let mut crossings = heights
        .take_while(|&z| z > from.z + STEP_HEIGHT)
        .map(|z| probe.sweep(from.with_z(z), to.extend(z)));
    crossings.find(|trace| trace.fraction == 1.0 && !trace.start_solid).map(|trace| trace.end)
}

/// The highest place between a `wet` one and a `dry` one at which a player still swims.
fn surface(probe: &Probe, wet: Vec3, dry: Vec3) -> Vec3 {
    let at = |level: i32| wet.with_z(level as f32 * 2.0);
    let (mut low, mut high) = ((wet.z / 2.0).floor() as i32, (dry.z / 2.0).ceil() as i32);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if probe.liquid(at(middle)).is_some() { &mut low } else { &mut high }) = middle;
    }
    at(low).max(wet)
}

/// A swimmer can be at any height. Keeping to a few in each cell lets the cache know the place again.
fn settle_in_liquid(probe: &Probe, place: Vec3) -> Vec3 {
    let bottom = cell(place).z as f32 * CELL;
    let mut places =
        [12.5, 20.5, 4.5, 24.5, 8.5, 16.5, 0.5].into_iter().map(|rise| place.with_z(bottom + rise));
    places.find(|&place| probe.fits(place) && probe.liquid(place).is_some()).unwrap_or(place)
}

/// Lets a player at `place` fall to a floor or into liquid.
fn land(probe: &mut Probe, place: Vec3, gait: Gait) -> Option<Step> {
    let is_wet = probe.liquid(place).is_some();
    let depth = if is_wet { 1.0 } else { LONGEST_FALL };
    let (fall, floor) = probe.hit(&player_move(place, place - Vec3::Z * depth));
    let (mut to, gait) = match gait {
        _ if fall.start_solid => return None,
        _ if is_wet => (settle_in_liquid(probe, place), Gait::Swim),
        _ if probe.liquid(fall.end).is_some() => (surface(probe, fall.end, place), Gait::Swim),
        _ if fall.fraction == 1.0 => return None,
        Gait::Hop | Gait::Leap if fall.normal.z <= FLOOR => return None,
        Gait::Walk if place.z - fall.end.z > 2.0 * STEP_HEIGHT => (fall.end, Gait::Drop),
        gait => (fall.end, gait),
    };
    // Rounded, so that the same floor gives the same key in the cache.
    to.z = (to.z * 8.0).ceil() / 8.0;
    let feet = probe.liquid(to - Vec3::Z * 26.0);
    let is_harmful = matches!(feet, Some(Contents::SLIME | Contents::LAVA));
    Some(Step { floor, is_harmful, ..Step::new(to, gait) })
}

/// Follows a running jump one `stride` at a time, and adds a step wherever the floor below it
/// rises. A player can brake in the air, so each of those can be landed on.
fn leap(probe: &mut Probe, from: Vec3, stride: Vec2, mut below: f32, steps: &mut Vec<Step>) {
    let (gravity, mut at, mut rising) = (probe.terrain.gravity, from, JUMP_SPEED);
    for count in 1..=(10.0 * 800.0 / gravity).min(32.0) as u8 {
        // The ledge ends somewhere within the first stride.
        let seconds = stride.length() / RUN_SPEED * if count == 1 { 0.6 } else { 1.0 };
        let end = at + stride.extend((rising - gravity * seconds / 2.0) * seconds);
        rising -= gravity * seconds;
        let mut flight = probe.sweep(at, end);
        if flight.normal.z.abs() > FLOOR {
            rising = 0.0;
            flight = probe.sweep(flight.end, end.with_z(flight.end.z));
        }
        if flight.fraction < 1.0 || flight.start_solid {
            return;
        }
        (at, probe.door) = (flight.end, None);
        let Some(step) = land(probe, at, Gait::Leap) else { continue };
        if step.to.z > below + 8.0 && step.gait == Gait::Leap && probe.door.is_none() {
            steps.push(step);
        }
        below = step.to.z;
        if at.z - below < 1.0 {
            return;
        }
    }
}
