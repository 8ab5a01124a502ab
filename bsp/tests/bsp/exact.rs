//! The exact sweep, on geometry made for each of its promises.

use glam::{Vec3, vec3};
use pegasus_bsp::{Bounds, Brush, Geometry, Parry, Sketch, Solids, Sweep, Trace, trace_box_exact};

use crate::support::{PLAYER, POINT, at, cube, room};

const OFF: f32 = 1.0 / 32.0;

fn solids(sketch: &Sketch, geometry: Geometry) -> Solids {
    Solids::new(&sketch.build().unwrap(), geometry).unwrap()
}

/// The trace, which must be the same against leaves and against brushes.
fn sweep(sketch: &Sketch, start: Vec3, end: Vec3, size: Bounds) -> Trace {
    let [leaves, brushes] = [Geometry::Leaves, Geometry::Brushes].map(|geometry| {
        solids(sketch, geometry).trace(0, Vec3::ZERO, &Sweep::new(start, end, size))
    });
    assert_eq!(leaves, brushes);
    leaves
}

#[test]
fn a_box_stops_just_off_the_wall() {
    let size = Bounds { mins: at(-3, -5, -7), maxs: at(11, 13, 17) };
    let trace = sweep(&room(), at(0, 0, 64), at(512, 0, 64), size);
    let hit = Trace {
        fraction: (245.0 - OFF) / 512.0,
        normal: Vec3::NEG_X,
        distance: -245.0,
        ..Trace::clear(vec3(245.0 - OFF, 0.0, 64.0))
    };
    assert_eq!(trace, hit);
}

#[test]
fn touching_is_free() {
    let pillar = room().solid(at(0, 0, 0), at(64, 64, 256));
    for (what, start, end, size) in [
        ("along floor and wall", at(240, -200, 24), at(240, 200, 24), PLAYER),
        ("out of a corner", at(240, 240, 24), at(200, 200, 90), PLAYER),
        ("up to a wall", at(200, 0, 24), at(240, 0, 24), PLAYER),
        ("along a pillar", at(-16, -100, 24), at(-16, 200, 24), PLAYER),
        ("past its edge", at(-48, 16, 24), at(16, -48, 24), PLAYER),
        ("a point along the ceiling", at(-9, -200, 256), at(-9, 200, 256), POINT),
        ("a point along a crease", at(-256, -200, 0), at(-256, 200, 0), POINT),
        ("a point past an edge", at(-32, 32, 9), at(32, -32, 9), POINT),
    ] {
        assert_eq!(sweep(&pillar, start, end, size), Trace::clear(end), "{what}");
    }
    for (start, size) in [(at(-99, 0, 24), PLAYER), (at(-99, 0, 0), POINT)] {
        let trace = sweep(&pillar, start, start + at(9, 0, -1), size);
        assert_eq!((trace.fraction, trace.normal, trace.start_solid), (0.0, Vec3::Z, false));
    }
}

#[test]
fn a_gap_just_as_wide_as_the_box_lets_it_through() {
    let gap =
        |width| room().solid(at(0, -256, 0), at(9, 0, 256)).solid(at(0, width, 0), at(9, 256, 256));
    assert_eq!(sweep(&gap(32), at(-99, 16, 24), at(99, 16, 24), PLAYER).fraction, 1.0);
    assert_eq!(sweep(&gap(31), at(-99, 16, 24), at(99, 16, 24), PLAYER).end.x, -16.0 - OFF);
}

#[test]
fn nothing_slips_through_a_seam() {
    let wall = room().solid(at(0, -256, 0), at(9, 0, 256)).solid(at(0, 0, 0), at(9, 256, 256));
    let blade = Bounds { mins: at(0, 0, 0), maxs: at(0, 0, 30) };
    for (z, size) in [(64, POINT), (0, POINT), (64, blade)] {
        let trace = sweep(&wall, at(-99, 0, z), at(99, 0, z), size);
        assert_eq!((trace.end.x, trace.normal), (-OFF, Vec3::NEG_X));
    }
    assert!(sweep(&wall, at(4, 0, 64), at(4, 0, 64), POINT).all_solid);
}

#[test]
fn a_start_in_solid_runs_on_to_the_next_solid() {
    let pillar = room().solid(at(0, 0, 0), at(32, 64, 256)).solid(at(32, 0, 0), at(64, 64, 256));
    let flags = |trace: Trace| (trace.start_solid, trace.all_solid, trace.end.x);
    let to = |x| flags(sweep(&pillar, at(9, 9, 64), at(x, 9, 64), cube(4.0)));
    assert_eq!(
        [to(60), to(99), to(999)],
        [(true, true, 60.), (true, false, 99.), (true, false, 252. - OFF)]
    );
    let void = Sweep::line(at(9000, 0, 0), at(9000, 0, 9));
    assert!(solids(&room(), Geometry::Leaves).trace(0, Vec3::ZERO, &void).all_solid);
}

#[test]
fn sky_and_clip_stop_boxes_and_let_points_through() {
    let under =
        |texture| room().brush(Brush::cuboid(at(-99, -99, 99), at(99, 99, 128)).texture(texture));
    let (low, high) = (at(0, 0, 50), at(0, 0, 200));
    assert_eq!(sweep(&under("sky"), low, high, cube(4.0)).end.z, 95.0 - OFF);
    for texture in ["sky", "*water"] {
        assert_eq!(
            sweep(&under(texture), low, high, POINT),
            Trace { in_water: true, ..Trace::clear(high) }
        );
    }
    let top = |geometry, size| {
        solids(&under("clip"), geometry).trace(0, Vec3::ZERO, &Sweep::new(low, high, size)).end.z
    };
    assert_eq!(top(Geometry::Brushes, cube(4.0)), 95.0 - OFF);
    assert_eq!([top(Geometry::Brushes, POINT), top(Geometry::Leaves, cube(4.0))], [200.0; 2]);
}

#[test]
fn doors_and_entities_are_met_where_they_stand() {
    let bounds = Bounds { mins: at(0, -32, 0), maxs: at(8, 32, 96) };
    let door =
        room().entity(&[("classname", "func_door")], [Brush::cuboid(bounds.mins, bounds.maxs)]);
    let (origin, walk) = (at(50, 0, 0), Sweep::new(at(-99, 0, 24), at(99, 0, 24), cube(5.0)));
    let solids = solids(&door, Geometry::Leaves);
    assert_eq!(solids.trace(1, origin, &walk).end.x, 45.0 - OFF);
    assert_eq!(solids.trace(1, origin, &walk), trace_box_exact(origin, bounds, &walk));
    let face = solids.blocking_face(1, origin, &walk).unwrap();
    assert_eq!((face.normal, face.corners.len()), (Vec3::NEG_X, 4));
    assert!(face.corners.iter().all(|corner| corner.x == 50.0 && corner.y.abs() == 32.0));
    assert_eq!(solids.blocking_face(0, Vec3::ZERO, &walk), None);
}

#[test]
fn clearance_is_a_gap_or_a_depth() {
    let parry = Parry::new(&solids(&room(), Geometry::Brushes));
    for (z, expected) in [(64, 40.0), (25, 1.0), (19, -5.0)] {
        let clearance = parry.clearance(at(0, 0, z), PLAYER.mins, PLAYER.maxs);
        assert!((clearance - expected).abs() < 0.01, "{z}: {clearance}");
    }
    let corner =
        Parry::new(&solids(&Sketch::new().solid(at(0, 0, 0), at(9, 9, 9)), Geometry::Brushes));
    for point in (0..8).map(|bits| at(bits & 1, bits >> 1 & 1, bits >> 2) * 9.0) {
        assert_eq!(corner.clearance(point, POINT.mins, POINT.maxs), 0.0);
    }
    let nothing = Parry::new(&solids(&Sketch::new(), Geometry::Leaves));
    assert_eq!(nothing.clearance(Vec3::ZERO, PLAYER.mins, PLAYER.maxs), f32::INFINITY);
}

#[test]
fn parry_takes_the_void_around_a_sealed_level_for_solid() {
    let (near, far) = (at(9000, 0, 64), at(9100, 0, 64));
    let around = |geometry| {
        let parry = Parry::new(&solids(&room(), geometry));
        let [near_gap, far_gap] = [near, far].map(|at| parry.clearance(at, POINT.mins, POINT.maxs));
        let gained = (far_gap - near_gap).round();
        (parry.trace(&Sweep::line(near, far)).start_solid, near_gap.signum(), gained)
    };
    assert_eq!(around(Geometry::Leaves), (true, -1.0, -100.0));
    // Brushes know no void.
    assert_eq!(around(Geometry::Brushes), (false, 1.0, 100.0));
}

#[test]
fn the_surface_encloses_the_open_space() {
    let ramp = room().brush(Brush::wedge(at(0, 0, 0), at(128, 64, 32), Vec3::NEG_Y));
    let mut volume = 0.0;
    for face in ramp.build().unwrap().surface().unwrap() {
        let first = face.corners[0].as_dvec3();
        for pair in face.corners[1..].windows(2) {
            let area = (pair[0].as_dvec3() - first).cross(pair[1].as_dvec3() - first) / 2.0;
            assert!(area.dot(face.normal.as_dvec3()) > -0.01, "{face:?}");
            volume -= area.dot(first) / 3.0;
        }
    }
    assert!((volume - f64::from(512 * 512 * 256 - 128 * 64 * 16)).abs() < 9.0, "{volume}");
}
