//! Collision bugs that were reported against other engines and map compilers, each as a test here.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{Bounds, Brush, Contents, Geometry, HullSize, Map, Solids, Sweep, Trace};

use crate::support::{PLAYER, at, point_in, room, shared_map};

/// The hull trace and the exact sweep against one model.
fn both_ways(map: &Map, model: usize) -> impl Fn(Sweep) -> [Trace; 2] {
    let solids = Solids::new(map, Geometry::Brushes).unwrap();
    move |sweep| {
        [
            map.model(model).unwrap().trace(Vec3::ZERO, &sweep),
            solids.trace(model, Vec3::ZERO, &sweep),
        ]
    }
}

/// <https://github.com/ericwa/ericw-tools/issues/306>
#[test]
fn a_crouching_box_fits_a_vent_only_when_swept_exactly() {
    let map = room().solid(at(0, -256, 40), at(99, 256, 256)).build().unwrap();
    let crouching = Bounds { maxs: at(16, 16, 4), ..PLAYER };
    let [hull, exact] = both_ways(&map, 0)(Sweep::new(at(-64, 0, 24), at(64, 0, 24), crouching));
    assert_eq!((hull.end.x, exact.end.x), (-16.03125, 64.0));
}

/// <https://github.com/Shpoike/Quakespasm/issues/127>
#[test]
fn a_jump_onto_a_steep_wedge_never_ends_in_it() {
    let map = room().brush(Brush::wedge(at(0, -64, 0), at(64, 64, 111), Vec3::X)).build().unwrap();
    let (trace, rng) = (both_ways(&map, 0), &mut Rng::with_seed(7));
    let mut landings = 0;
    for _ in 0..5000 {
        let start = point_in(rng, Bounds { mins: at(-99, -99, 140), maxs: at(64, 99, 200) });
        let end = point_in(rng, Bounds { mins: at(0, -64, 0), maxs: at(64, 64, 60) });
        for (way, landing) in trace(Sweep::new(start, end, PLAYER)).into_iter().enumerate() {
            assert!(!trace(Sweep::new(landing.end, end, PLAYER))[way].start_solid, "{start} {end}");
            landings += usize::from((landing.normal.z - 0.5).abs() < 0.01);
        }
    }
    assert!(landings > 3000, "{landings}");
}

/// <https://github.com/Novum/vkQuake/issues/170>
#[test]
fn the_foot_of_a_ramp_has_no_phantom_wall() {
    let map =
        room().brush(Brush::wedge(at(0, -256, 0), at(200, 256, 70), Vec3::X)).build().unwrap();
    let (trace, rng) = (both_ways(&map, 0), &mut Rng::with_seed(8));
    for way in [0, 1].repeat(500) {
        let mut place = point_in(rng, Bounds { mins: at(0, -99, 99), maxs: at(99, 99, 99) });
        let stride = point_in(rng, Bounds { mins: at(-6, -1, 0), maxs: at(-2, 1, 0) });
        while place.x > -64.0 {
            let fall = trace(Sweep::new(place, place - Vec3::Z * 99.0, PLAYER))[way];
            let downhill = stride.reject_from_normalized(fall.normal);
            let step = trace(Sweep::new(fall.end, fall.end + downhill, PLAYER))[way];
            assert!(
                !step.start_solid && (step.fraction == 1.0 || step.normal == Vec3::Z),
                "{step:?}"
            );
            place = trace(Sweep::new(step.end, step.end + stride, PLAYER))[way].end;
            assert_eq!(place, step.end + stride);
        }
    }
}

/// <https://github.com/ericwa/ericw-tools/issues/438>
#[test]
#[ignore = "reads ../shared"]
fn the_clip_part_of_a_wall_stops_boxes_and_lets_them_slide() {
    let map = shared_map("formats/map/q1_clip_and_solid_func_wall.map");
    let trace = both_ways(&map, 1);
    let (start, end) = (at(0, 70, 60), at(200, 90, 60));
    assert_eq!(trace(Sweep::line(start, end)), [Trace::clear(end); 2]);
    for stop in trace(Sweep::new(start, end, PLAYER)) {
        assert_eq!((stop.end.x, stop.normal), (47.96875, Vec3::NEG_X));
        let along = stop.end + Vec3::Y * 99.0;
        assert_eq!(trace(Sweep::new(stop.end, along, PLAYER)), [Trace::clear(along); 2]);
    }
}

/// <https://github.com/ericwa/ericw-tools/issues/499>
#[test]
fn a_pocket_can_be_empty_for_points_and_solid_for_boxes() {
    let map = room().room(at(0, 0, 16), at(48, 48, 64)).build().unwrap();
    let (middle, world) = (at(24, 24, 40), map.world());
    assert_eq!(world.hull_contents(HullSize::Point, middle), Contents::EMPTY);
    assert_eq!(world.hull_contents(HullSize::Player, middle), Contents::SOLID);
    let armour = Sweep::new(
        middle,
        middle - Vec3::Z,
        Bounds { mins: at(-16, -16, 0), maxs: at(16, 16, 16) },
    );
    assert_eq!(HullSize::for_box(&armour), HullSize::Player);
    assert_eq!(both_ways(&map, 0)(armour).map(|trace| trace.start_solid), [true, false]);
}
