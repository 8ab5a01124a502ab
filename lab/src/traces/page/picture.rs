//! What the pictures of one disagreement show: the box that was stopped, what stopped it, and the
//! box that got past.

use super::brief;
use super::section::Section;
use crate::traces::scene::{EPSILON, Scene, directions, grown, hull_sized, resting};
use crate::traces::{Cause, Disagreement, Leg, Outcome, is_clear};
use glam::Vec3;
use pegasus_bsp::{Face, Geometry, Sweep, Trace};
use serde_json::{Value, json};

/// How far away free space is looked for, from a start in solid.
const WAYS_OUT: [f32; 4] = [1.0, 4.0, 16.0, 48.0];

/// A method's name, and a move as that method makes it.
type Attempt = (&'static str, Sweep);

pub(super) fn picture(scene: Scene, faces: &[Face], found: &Disagreement, legs: &[Leg]) -> Value {
    let sweep = &found.sweep;
    let (hull, exact) = (("hull", hull_sized(sweep)), ("exact", *sweep));
    let ((stopper, stopped), passers) = match (found.emulated, found.false_clear) {
        (false, true) => (exact, vec![hull]),
        (false, false) => (hull, vec![exact]),
        (true, true) => (hull, flown(legs, sweep)),
        (true, false) => (refused(legs, sweep), vec![hull]),
    };
    let trace = if stopper == "exact" { scene.exact(&stopped) } else { scene.hull(&stopped) };
    let stop = if trace.start_solid { stopped.start } else { trace.end };
    let passings = passers.iter().map(|&(method, path)| (method, path, nearest(&path, stop)));
    let passing = passings.min_by(|a, b| a.2.distance(stop).total_cmp(&b.2.distance(stop)));

    let visible = obstacle(scene, Geometry::Leaves, &stopped, &trace);
    let clip = visible.is_none().then(|| obstacle(scene, Geometry::Brushes, &stopped, &trace));
    let clip = clip.flatten();
    let (centre, half) = (stopped.mins.midpoint(stopped.maxs), (stopped.maxs - stopped.mins) / 2.0);
    let face = visible.as_ref().or(clip.as_ref());
    // With no face to go by, the box's side that leads into the hull's plane.
    let leading_side = -trace.normal.round() * half;
    let focus =
        face.map_or(stop + centre + leading_side, |face| contact(stop + centre, half, face));

    // What stops a box and cannot be seen: a clip brush, or else solid that only the hull has.
    let is_invisible_solid = |place: Vec3| match clip {
        Some(_) => is_in_clip_brush(scene, place),
        None => {
            let there = resting(&stopped, place - centre - leading_side);
            scene.hull(&there).start_solid && !scene.exact(&there).start_solid
        }
    };
    let is_rounding = matches!(found.cause, Cause::Epsilon | Cause::OneWayHull);
    let is_invisible = visible.is_none() && stopper != "exact" && (clip.is_some() || !is_rounding);
    let invisible = is_invisible.then_some(&is_invisible_solid);
    let heading = (sweep.end - sweep.start).with_z(0.0).normalize_or(Vec3::X);
    let reach = sweep.start.distance(sweep.end) + 4.0 * half.max_element() + 128.0;
    let views = [[heading, Vec3::Z.cross(heading)], [heading, Vec3::Z]]
        .map(|axes| Section::new(faces, focus, axes, reach).with_invisible(focus, invisible));

    let placed = |method: &str, size: &Sweep, origin: Vec3| {
        json!({
            "method": method, "origin": brief(origin),
            "mins": brief(size.mins), "maxs": brief(size.maxs),
        })
    };
    json!({
        "stopped": placed(stopper, &stopped, stop),
        "passed": passing.map(|(method, path, origin)| placed(method, &path, origin)),
        "starts_in_solid": trace.start_solid,
        "obstacle": match (&visible, &clip) {
            (None, Some(_)) => "clip",
            (None, None) if is_invisible => "hull",
            _ => "wall",
        },
        "face": face.map(|face| face.corners.iter().copied().map(brief).collect::<Vec<_>>()),
        "focus": brief(focus),
        "views": views,
    })
}

/// The moves that the pegasus made, or the move asked for if the tracebox uses no `walkmove`.
fn flown(legs: &[Leg], asked: &Sweep) -> Vec<Attempt> {
    let made = |&Leg { sweep, outcome, .. }: &Leg| match outcome {
        Outcome::Flown => Some(sweep),
        Outcome::FlownLevel => Some(Sweep { end: sweep.end.with_z(sweep.start.z), ..sweep }),
        _ => None,
    };
    let moves: Vec<_> = legs.iter().filter_map(made).collect();
    let moves = if moves.is_empty() { vec![*asked] } else { moves };
    moves.iter().map(|sweep| ("emulated", hull_sized(sweep))).collect()
}

/// The last move that the pegasus could not make, or the move asked for.
fn refused(legs: &[Leg], asked: &Sweep) -> Attempt {
    let failed = |leg: &&Leg| !matches!(leg.outcome, Outcome::Flown | Outcome::Room);
    ("emulated", hull_sized(legs.iter().rfind(failed).map_or(asked, |leg| &leg.sweep)))
}

/// The point of a path that is nearest to `place`.
fn nearest(path: &Sweep, place: Vec3) -> Vec3 {
    let travel = path.end - path.start;
    let share = (place - path.start).dot(travel) / travel.length_squared().max(f32::EPSILON);
    path.start + travel * share.clamp(0.0, 1.0)
}

/// The face of this geometry that accounts for where `trace` stopped, if one does.
fn obstacle(scene: Scene, geometry: Geometry, sweep: &Sweep, trace: &Trace) -> Option<Face> {
    let solids = scene.server.level().map.solids(geometry).ok()?;
    let stop = if trace.start_solid { sweep.start } else { trace.end };
    let padded = grown(&resting(sweep, stop), 2.0 * EPSILON);
    let onward = Sweep { end: sweep.end, start: stop, ..*sweep };
    let ahead = solids.trace(0, Vec3::ZERO, &onward);
    if !ahead.start_solid && !is_clear(&ahead) && ahead.end.distance(stop) < 32.0 {
        return solids.blocking_face(0, Vec3::ZERO, &onward);
    }
    // A box that overlaps or only touches something meets it on coming back from free space.
    let size = if ahead.start_solid { resting(sweep, stop) } else { padded };
    let returns = WAYS_OUT.into_iter().flat_map(|far| directions().map(move |way| way * far));
    let returns = returns.map(|offset| Sweep { start: stop + offset, ..size });
    let meets = |back: &Sweep| {
        let met = solids.trace(0, Vec3::ZERO, back);
        !met.start_solid && (trace.normal == Vec3::ZERO || met.normal.dot(trace.normal) > 0.9)
    };
    let overlaps = solids.trace(0, Vec3::ZERO, &size).start_solid;
    let mut returns = returns.take_while(|_| overlaps).filter(meets);
    returns.find_map(|back| solids.blocking_face(0, Vec3::ZERO, &back))
}

fn is_in_clip_brush(scene: Scene, place: Vec3) -> bool {
    // Clip brushes let a point through, so the probe is as thin a box as they stop.
    let probe = Sweep { start: place, end: place, mins: Vec3::X * -1.5, maxs: Vec3::X * 1.5 };
    scene.brushes(&probe).is_some_and(|trace| trace.start_solid) && !scene.exact(&probe).start_solid
}

/// About where a box touches a face, moved a little into its solid so that cuts pass through it.
/// A cut within a floor or a ceiling would show nothing, so there it is moved a little out.
fn contact(centre: Vec3, half: Vec3, Face { corners, normal, .. }: &Face) -> Vec3 {
    let low = corners.iter().fold(Vec3::MAX, |low, &corner| low.min(corner));
    let high = corners.iter().fold(Vec3::MIN, |high, &corner| high.max(corner));
    let shared = (centre - half).max(low).midpoint((centre + half).min(high));
    let depth = if normal.z.abs() > 0.99 { -0.25 } else { 0.25 };
    shared - *normal * (normal.dot(shared - corners[0]) + depth)
}
