//! Finds why the hull trace differs from the exact sweep.

use super::scene::{EPSILON, Scene, directions, grown, hull_sized, nudges, resting};
use super::{Cause, is_clear};
use glam::Vec3;
use pegasus_bsp::{Contents, Sweep, Trace};
use pegasus_server::Obstacles;

/// How far a pocket is searched for a way out.
const POCKET_REACH: f32 = 1024.0;
/// How far from a contact the face that the hull carries on is looked for.
const CORNER_REACH: [f32; 6] = [0.5, 2.0, 4.0, 8.0, 16.0, 32.0];

/// `None` if they agree.
pub(super) fn explain(scene: Scene, sweep: &Sweep) -> Option<Cause> {
    let differ = |scene: Scene| is_clear(&scene.hull(sweep)) != is_clear(&scene.exact(sweep));
    if !differ(scene) {
        return None;
    }
    // Only brushes have hulls, so other entities would get in the way of the tests.
    let brushes_alone = Scene { obstacles: Obstacles::Brushes, ..scene };
    let (scene, sized) = match differ(brushes_alone) {
        true => (brushes_alone, hull_sized(sweep)),
        false => (scene, *sweep),
    };
    let hull = scene.hull(sweep);
    let agrees = |trace: Trace| is_clear(&trace) == is_clear(&hull);
    let blocked = !is_clear(&hull);
    let margin = if blocked { EPSILON } else { -EPSILON };
    let resized = grown(&sized, margin);
    Some(if agrees(scene.exact(&sized)) {
        Cause::BoxSize
    } else if agrees(scene.exact(&resized)) || nudges(&sized).any(|near| agrees(scene.exact(&near)))
    {
        Cause::Epsilon
    } else if blocked && scene.brushes(&resized).is_some_and(agrees) {
        Cause::ClipBrush
    } else if scene.is_one_way(sweep) {
        Cause::OneWayHull
    } else if hull.start_solid && is_sealed(scene, &sized) {
        Cause::FilledPocket
    } else if !blocked && is_in_the_void(scene, &sized) {
        Cause::UnfilledVoid
    } else if blocked && overhangs_a_face(scene, &sized, &hull) {
        Cause::HullCorner
    } else if blocked
        && scene.brushes(sweep).is_none()
        && is_solid_only_in_hull(scene, &sized, &hull)
    {
        Cause::HullOnlySolid
    } else {
        Cause::Unexplained
    })
}

/// Whether the hull is solid wherever the box can truly go from its start, in a straight line.
fn is_sealed(scene: Scene, sweep: &Sweep) -> bool {
    directions().all(|direction| {
        let ray = Sweep { end: sweep.start + direction * POCKET_REACH, ..*sweep };
        let reach = scene.brushes(&ray).unwrap_or_else(|| scene.exact(&ray));
        scene.hull(&Sweep { end: reach.end, ..ray }).all_solid
    })
}

fn is_in_the_void(scene: Scene, sweep: &Sweep) -> bool {
    let (centre, half) = (sweep.mins.midpoint(sweep.maxs), (sweep.maxs - sweep.mins) / 2.0);
    let is_solid =
        |side: Vec3| scene.server.contents(sweep.start + centre + side * half) == Contents::SOLID;
    scene.exact(sweep).start_solid
        && scene.brushes(sweep).map_or_else(|| directions().all(is_solid), |trace| is_clear(&trace))
}

/// Whether, just past where it was stopped, the box is well inside the hull's solid and well clear
/// of the level's.
fn is_solid_only_in_hull(scene: Scene, sweep: &Sweep, hull: &Trace) -> bool {
    let step = (sweep.end - sweep.start).normalize_or_zero();
    let stop = if hull.start_solid { sweep.start } else { hull.end };
    let mut places =
        [0.0, 0.25, 1.0, 4.0, 16.0].into_iter().map(|past| resting(sweep, stop + step * past));
    places.any(|still| {
        nudges(&still).all(|near| scene.hull(&near).start_solid && !scene.exact(&near).start_solid)
    })
}

/// Whether the box, slid along the plane that stopped it in the hull, comes to lie on a real face.
/// Only a slanted face can be carried too far: those along the axes bound their brush.
fn overhangs_a_face(scene: Scene, sweep: &Sweep, hull: &Trace) -> bool {
    let lies_on_a_face = |contact: Trace| {
        let along =
            directions().filter_map(|step| step.reject_from(contact.normal).try_normalize());
        let is_slanted = contact.normal.abs().max_element() < 1.0;
        is_slanted
            && along.flat_map(|step| CORNER_REACH.map(|reach| contact.end + step * reach)).any(
                |place| {
                    let press = Sweep {
                        end: place - contact.normal * 4.0 * EPSILON,
                        ..resting(sweep, place)
                    };
                    scene.exact(&press).normal.dot(contact.normal) > 0.999
                },
            )
    };
    // From a start in solid, the plane is the one met on coming back from outside.
    let from_outside = |step: Vec3| {
        scene.hull(&Sweep { start: sweep.start + step * 8.0, end: sweep.start, ..*sweep })
    };
    match hull.start_solid {
        false => lies_on_a_face(*hull),
        true => directions().map(from_outside).filter(|back| !back.start_solid).any(lies_on_a_face),
    }
}

#[test]
fn a_slope_carried_past_its_edge_is_a_hull_corner() {
    use pegasus_bsp::{Brush, HullSize, Sketch};
    use pegasus_server::{Level, Server};

    let source = [include_str!("../../../qc/defs.qc"), "void() worldspawn = {};"].concat();
    let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result().unwrap();
    let program = pegasus_vm::Program::new(compiled.progs.verify().unwrap(), compiled.source_map);
    let slope = |run: f32| Brush::wedge([0., -64., 0.], [run, 64., run / 2.0], Vec3::X);
    let ramp = Sketch::new().room([-256., -256., 0.], [256.; 3]).brush(slope(128.0));
    // Our compiler bevels every edge, so the excess is a clip brush that the source then disowns.
    let cause = |excess: Brush, height: f32| {
        let mut map = ramp.clone().brush(excess.texture("clip")).build().unwrap();
        map.add_brushes(ramp.to_string().as_bytes()).unwrap();
        let (level, options) = (Level::new("ramp", map), Default::default());
        let mut server = Server::new(program.clone(), level, options, Default::default()).unwrap();
        server.start().unwrap();
        let [start, end] = [height, 94.0].map(|z| Vec3::new(134.0, 0.0, z));
        let fall = Sweep::new(start, end, HullSize::Player.bounds());
        explain(Scene::new(&server, pegasus_vm::Entity::WORLD), &fall)
    };
    assert_eq!(cause(slope(160.0), 130.0), Some(Cause::HullCorner));
    assert_eq!(cause(slope(160.0), 95.0), Some(Cause::HullCorner), "from a start in solid");
    let steeper = Brush::wedge([80., -64., 0.], [160., 64., 86.], Vec3::X);
    assert_eq!(cause(steeper, 130.0), Some(Cause::Unexplained));
}
