//! The exact sweep on generated brushes, against brute force and parry3d.

use fastrand::Rng;
use glam::{DVec3, Vec3};
use pegasus_bsp::{Brush, Geometry, Parry, Sketch, Solids, Sweep};

use crate::support::{ROOM, any_box, at, offset, point_in, quarry};

/// When a box, grown by `margin`, first meets a tetrahedron, by trying every separating axis.
fn brute_force(corners: &[DVec3; 4], sweep: &Sweep, margin: f64) -> f64 {
    let centre = (sweep.start + sweep.mins.midpoint(sweep.maxs)).as_dvec3();
    let half_size = (sweep.maxs - sweep.mins).as_dvec3() / 2.0 + margin;
    let edges = corners.iter().flat_map(|&a| corners.map(|b| a - b)).chain(DVec3::AXES);
    let (mut enter, mut leave) = (0.0, 1.0);
    for axis in
        edges.clone().flat_map(|a| edges.clone().filter_map(move |b| a.cross(b).try_normalize()))
    {
        let top = corners.iter().map(|corner| corner.dot(axis)).fold(f64::MIN, f64::max);
        let gap = centre.dot(axis) - half_size.dot(axis.abs()) - top;
        match (sweep.end - sweep.start).as_dvec3().dot(axis) {
            rate if rate < 0.0 => enter = f64::max(enter, -gap / rate),
            rate if rate > 0.0 => leave = f64::min(leave, -gap / rate),
            _ if gap >= 0.0 => return 1.0,
            _ => {}
        }
    }
    if enter < leave { enter } else { 1.0 }
}

fn tetrahedron(corners: [Vec3; 4]) -> Brush {
    (0..4).fold(Brush::cuboid(at(-999, -999, -999), at(999, 999, 999)), |brush, first| {
        let [a, b, c, inside] = [0, 1, 2, 3].map(|step| corners[(first + step) % 4]);
        let normal = (b - a).cross(c - a);
        brush.cut(a, normal * normal.dot(a - inside).signum())
    })
}

#[test]
fn sweeps_agree_with_brute_force() {
    let rng = &mut Rng::with_seed(4);
    let mut hits = 0;
    for _ in 0..30 {
        let shapes = [(); 3].map(|()| [(); 4].map(|()| offset(rng, 100.0).round()));
        let map =
            shapes.map(tetrahedron).into_iter().fold(Sketch::new(), Sketch::brush).build().unwrap();
        let shapes = shapes.map(|corners| corners.map(|corner| corner.as_dvec3()));
        let both =
            [Geometry::Leaves, Geometry::Brushes].map(|from| Solids::new(&map, from).unwrap());
        for _ in 0..300 {
            let sweep = Sweep::new(offset(rng, 200.0), offset(rng, 120.0), any_box(rng));
            let first = |margin| {
                shapes.iter().map(|shape| brute_force(shape, &sweep, margin)).fold(1.0, f64::min)
            };
            let (early, late) = (first(0.04), first(-0.01));
            for solids in both.iter().filter(|_| early > 0.0) {
                let trace = solids.trace(0, Vec3::ZERO, &sweep);
                assert!(
                    (early..=late).contains(&trace.fraction.into()),
                    "{sweep:?} {trace:?} {early} {late}"
                );
                assert!(!trace.start_solid);
                hits += usize::from(late < 1.0);
            }
        }
    }
    assert!(hits > 4000, "{hits}");
}

#[test]
fn sweeps_agree_with_parry() {
    let rng = &mut Rng::with_seed(5);
    let (mut count, mut outside) = (0, 0);
    for _ in 0..5 {
        let map = quarry(rng).build().unwrap();
        let solids = Solids::new(&map, Geometry::Leaves).unwrap();
        let parry = Parry::new(&Solids::new(&map, Geometry::Brushes).unwrap());
        for _ in 0..2000 {
            let start = point_in(rng, ROOM);
            let sweep = Sweep::new(start, start + offset(rng, 300.0), any_box(rng));
            let grown = |by: f32| Sweep { mins: sweep.mins - by, maxs: sweep.maxs + by, ..sweep };
            let early = parry.trace(&grown(0.125));
            if early.start_solid || sweep.mins == sweep.maxs {
                continue;
            }
            let bounds = early.fraction..=parry.trace(&grown(-0.125)).fraction;
            outside += usize::from(!bounds.contains(&solids.trace(0, Vec3::ZERO, &sweep).fraction));
            count += 1;
        }
    }
    assert!(count > 2000 && outside == 0, "{outside} of {count}");
}

/// Boxes are thrown about and slide along what they hit, as in the game, near the origin and far
/// from it, where positions are coarse.
#[test]
fn an_end_is_always_a_free_start() {
    let rng = &mut Rng::with_seed(6);
    let (mut hits, mut snags) = (0, 0);
    for origin in [Vec3::ZERO, at(3000, -4000, 2000), at(60_000, -70_000, 0)] {
        let map = quarry(rng).build().unwrap();
        let solids = Solids::new(&map, Geometry::Leaves).unwrap();
        for _ in 0..400 {
            let (size, mut place) = (any_box(rng), origin + offset(rng, 200.0).with_z(190.0));
            if solids.trace(0, origin, &Sweep::new(place, place, size)).start_solid {
                continue;
            }
            let (mut travel, mut last_normal) = (Vec3::ZERO, Vec3::ZERO);
            for step in 0..100 {
                if step % 3 == 0 {
                    (travel, last_normal) = (offset(rng, 60.0) - Vec3::Z * 24.0, Vec3::ZERO);
                }
                let trace = solids.trace(0, origin, &Sweep::new(place, place + travel, size));
                assert!(!trace.start_solid, "{place} {size:?}");
                hits += usize::from(trace.fraction < 1.0);
                snags += usize::from(trace.normal.dot(last_normal) > 0.99999 && origin.x < 9000.0);
                travel -= trace.normal * travel.dot(trace.normal);
                (place, last_normal) = (trace.end, trace.normal);
            }
        }
    }
    // A snag is a slide that is stopped by the very plane that it runs along.
    assert!(hits > 20_000 && snags == 0, "{snags} of {hits}");
}
