//! Traces through clip hulls and against entities' boxes.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{Bounds, HullSize, Map, Sweep, trace_box};

use crate::plain;
use crate::support::{PLAYER, any_box, at, offset, room};
use crate::writer::{BspFile, FORMATS, Node};

fn any_sweep(rng: &mut Rng) -> Sweep {
    let (start, reach) = (offset(rng, 120.0), rng.choice([0.0, 0.1, 8.0, 64.0, 400.0]).unwrap());
    Sweep::new(start, start + offset(rng, reach), any_box(rng))
}

#[test]
fn the_tuned_trace_equals_the_plain_one_in_every_format() {
    let rng = &mut Rng::with_seed(1);
    let mut hits = 0;
    for format in FORMATS.repeat(20) {
        let file = BspFile::random(rng, 8);
        let map = Map::from_bsp(&file.bytes(format)).unwrap();
        for _ in 0..2000 {
            let (origin, sweep) = (offset(rng, 16.0), any_sweep(rng));
            let shift = HullSize::for_box(&sweep).bounds().mins - sweep.mins + origin;
            let trace = map.world().trace(origin, &sweep);
            assert_eq!(trace, plain::trace(&file.nodes, shift, &sweep), "{sweep:?}");
            assert_eq!(
                map.world().contents(sweep.end).0,
                plain::contents(&file.nodes, 0, sweep.end)
            );
            hits += usize::from(trace.fraction < 1.0);
        }
    }
    assert!(hits > 10_000, "{hits}");
}

#[test]
fn an_entitys_box_equals_a_hull_of_six_planes() {
    let rng = &mut Rng::with_seed(2);
    let mut hits = 0;
    for _ in 0..200_000 {
        let (origin, bounds, sweep) = (offset(rng, 40.0), any_box(rng), any_sweep(rng));
        let nodes = [0, 1, 2, 3, 4, 5].map(|side: usize| {
            let inside = if side == 5 { -2 } else { side as i32 + 1 };
            let (corner, children) = match side % 2 {
                0 => (bounds.maxs - sweep.mins, [-1, inside]),
                _ => (bounds.mins - sweep.maxs, [inside, -1]),
            };
            Node { normal: Vec3::AXES[side / 2], distance: corner[side / 2], children }
        });
        let trace = trace_box(origin, bounds, &sweep);
        assert_eq!(trace, plain::trace(&nodes, origin, &sweep), "{bounds:?} {sweep:?}");
        hits += usize::from(trace.fraction < 1.0);
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn width_alone_picks_the_hull() {
    use HullSize::{Large, Player, Point};
    for (width, hull) in [(2.9, Point), (3.0, Player), (32.0, Player), (32.1, Large)] {
        let maxs = Vec3::new(width, 500.0, 500.0);
        assert_eq!(HullSize::for_box(&Sweep { maxs, ..Sweep::default() }), hull);
    }
}

#[test]
fn a_hull_is_anchored_at_the_lowest_corner_of_the_box() {
    let map = room().build().unwrap();
    let small = Bounds { mins: at(-4, -4, -4), maxs: at(4, 4, 4) };
    let stop = |to, size| map.world().trace(Vec3::ZERO, &Sweep::new(at(0, 0, 64), to, size)).end;
    assert_eq!(stop(at(512, 0, 64), PLAYER).x, 240.0 - 1.0 / 32.0);
    assert_eq!(stop(at(-512, 0, 64), small).x, -252.0 + 1.0 / 32.0);
    assert_eq!(stop(at(512, 0, 64), small).x, 228.0 - 1.0 / 32.0);
}

#[test]
fn the_cache_answers_as_the_world_does() {
    let rng = &mut Rng::with_seed(3);
    for round in 0..40 {
        let map = Map::from_bsp(&BspFile::random(rng, 6 + round % 8).bytes(FORMATS[0])).unwrap();
        let map = std::sync::Arc::new(map);
        let mut cache = pegasus_bsp::WorldCache::new(map.clone());
        for _ in 0..5000 {
            // The far origins fill the table, so that cells evict each other.
            let reach = rng.choice([0.0, 16.0, 2000.0, 1e5]).unwrap();
            let (origin, sweep) = (offset(rng, reach), any_sweep(rng));
            for origin in [origin, origin, origin + Vec3::Z] {
                let expected = map.world().trace(origin, &sweep);
                assert_eq!(cache.trace(origin, &sweep), expected, "{sweep:?}");
            }
            assert_eq!(cache.contents(sweep.end), map.world().contents(sweep.end), "{sweep:?}");
        }
    }
}
