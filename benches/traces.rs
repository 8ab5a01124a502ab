//! Loading maps and tracing in them. `PEGASUS_MAPS` names a folder with id's maps; without them, a
//! generated level stands in.

use std::hint::black_box;
use std::path::PathBuf;

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{
    Bounds, Brush, Contents, Geometry, HullSize, Map, Parry, Sketch, Solids, Sweep, Trace,
    trace_box, trace_box_exact,
};

const PLAYER: Bounds = HullSize::Player.bounds();
/// Too many for a branch predictor to learn.
const MOVES: usize = 4096;

fn point_in(rng: &mut Rng, Bounds { mins, maxs }: Bounds) -> Vec3 {
    mins + (maxs - mins) * Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

/// A hall with 400 blocks and ramps in it.
fn generated() -> Sketch {
    let rng = &mut Rng::with_seed(1);
    let hall = Bounds { mins: Vec3::ZERO, maxs: Vec3::new(3072.0, 3072.0, 512.0) };
    let sizes = Bounds { mins: Vec3::splat(32.0), maxs: Vec3::splat(256.0) };
    let light = [("classname", "light"), ("origin", "1 1 1")];
    (0..400).fold(Sketch::new().room(hall.mins, hall.maxs).entity(&light, []), |sketch, index| {
        let mins = point_in(rng, hall).round();
        let maxs = mins + point_in(rng, sizes).round();
        sketch.brush(if index % 4 == 0 {
            Brush::wedge(mins, maxs, Vec3::X)
        } else {
            Brush::cuboid(mins, maxs)
        })
    })
}

/// A player's moves in every direction, from free starts.
fn moves(map: &Map, length: f32) -> Vec<Sweep> {
    let (rng, world) = (&mut Rng::with_seed(2), map.world());
    let mut moves = Vec::new();
    while moves.len() < MOVES {
        let start = point_in(rng, world.bounds());
        let direction = point_in(rng, Bounds { mins: -Vec3::ONE, maxs: Vec3::ONE }).normalize();
        if world.hull_contents(HullSize::Player, start) != Contents::SOLID {
            moves.push(Sweep::new(start, start + direction * length, PLAYER));
        }
    }
    moves
}

fn time(criterion: &mut Criterion, name: String, moves: &[Sweep], trace: impl Fn(&Sweep) -> Trace) {
    let mut moves = moves.iter().cycle();
    criterion.bench_function(&name, |timer| timer.iter(|| moves.next().map(&trace)));
}

fn time_map(criterion: &mut Criterion, name: &str, map: &Map) {
    let prepare = || Solids::new(black_box(map), Geometry::Leaves).unwrap();
    criterion
        .bench_function(&format!("{name}/prepare"), |timer| timer.iter_with_large_drop(prepare));
    let solids = prepare();
    let parry = Parry::new(&solids);
    for length in [16.0, 64.0, 512.0] {
        let (moves, name) = (moves(map, length), |method| format!("{name}/{length}/{method}"));
        time(criterion, name("hull"), &moves, |sweep| map.world().trace(Vec3::ZERO, sweep));
        time(criterion, name("exact"), &moves, |sweep| solids.trace(0, Vec3::ZERO, sweep));
        time(criterion, name("parry"), &moves, |sweep| parry.trace(sweep));
    }
}

fn real_maps(criterion: &mut Criterion) -> usize {
    let folder = PathBuf::from(std::env::var_os("PEGASUS_MAPS").unwrap_or("../shared/maps".into()));
    let read = |name| Some((name, std::fs::read(folder.join(format!("{name}.bsp"))).ok()?));
    let files: Vec<_> = ["dm4", "e1m1", "e2m2", "e4m3"].into_iter().filter_map(read).collect();
    for (name, bytes) in &files {
        let load = || Map::from_bsp(black_box(bytes)).unwrap();
        criterion.bench_function(&format!("{name}/load"), |timer| timer.iter(load));
        time_map(criterion, name, &load());
    }
    files.len()
}

fn maps(criterion: &mut Criterion) {
    let text = generated().to_string();
    let compile = || Map::from_source(black_box(text.as_bytes())).unwrap();
    criterion.bench_function("generated/compile", |timer| timer.iter(compile));
    if real_maps(criterion) == 0 {
        time_map(criterion, "generated", &compile());
    }
}

fn entities(criterion: &mut Criterion) {
    let rng = &mut Rng::with_seed(3);
    let near = Bounds { mins: Vec3::splat(-96.0), maxs: Vec3::splat(96.0) };
    let moves: Vec<_> =
        (0..MOVES).map(|_| Sweep::new(point_in(rng, near), point_in(rng, near), PLAYER)).collect();
    time(criterion, "entity/hull".into(), &moves, |sweep| trace_box(Vec3::ZERO, PLAYER, sweep));
    time(criterion, "entity/exact".into(), &moves, |sweep| {
        trace_box_exact(Vec3::ZERO, PLAYER, sweep)
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = maps, entities
}
criterion_main!(benches);
