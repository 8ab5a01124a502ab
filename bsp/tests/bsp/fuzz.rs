//! Mutated files must be refused or work: no panic and no hang.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{
    Brush, Error, Geometry, Map, Parry, Sketch, Solids, Sweep, parse_entities, trace_box,
    trace_box_exact,
};
use pegasus_fuzz::{mutant, mutants, seeds};

use crate::support::{any_box, at, offset, rock, room};
use crate::writer::{BspFile, FORMATS};

const ODD_FLOATS: [f32; 8] = [0.0, -1.0, 1e-30, 1e9, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];

/// Asks a map everything, with numbers that a mod gone wrong might give.
fn exercise(map: Result<Map, Error>, rng: &mut Rng) -> bool {
    let Ok(map) = map else { return false };
    let _ = (parse_entities(map.entities()), map.surface());
    let prepared = [Geometry::Leaves, Geometry::Brushes].map(|from| Solids::new(&map, from));
    let parry = prepared.iter().flatten().next().map(Parry::new);
    for _ in 0..8 {
        let size = any_box(rng);
        let mut vectors =
            [offset(rng, 300.0), offset(rng, 300.0), size.mins, size.maxs, Vec3::ZERO];
        if rng.bool() {
            vectors[rng.usize(..5)][rng.usize(..3)] = rng.choice(ODD_FLOATS).unwrap();
        }
        let [start, end, mins, maxs, origin] = vectors;
        let (sweep, model) = (Sweep { start, end, mins, maxs }, rng.usize(..map.model_count()));
        map.sees(map.leaf_at(start), map.leaf_at(end));
        map.model(model).unwrap().trace(origin, &sweep);
        trace_box(origin, size, &sweep);
        trace_box_exact(origin, size, &sweep);
        for solids in prepared.iter().flatten() {
            assert!(
                (0.0..=1.0).contains(&solids.trace(model, origin, &sweep).fraction),
                "{sweep:?}"
            );
            solids.blocking_face(model, origin, &sweep);
        }
        if let Some(parry) = &parry {
            parry.trace(&sweep);
            parry.clearance(start, mins, maxs);
        }
    }
    true
}

#[test]
fn fuzz_compiled_maps() {
    let file =
        BspFile { visibility: vec![3, 0, 1, 9], ..BspFile::random(&mut Rng::with_seed(1), 4) };
    let samples = FORMATS.map(|format| file.bytes(format));
    seeds(2000, |rng| exercise(Map::from_bsp(&mutant(&samples, rng)), rng));
}

#[test]
fn fuzz_map_sources() {
    let rng = &mut Rng::with_seed(1);
    let door = [rock(rng, at(0, 0, 0)), Brush::cuboid(at(0, 0, 0), at(8, 8, 8)).texture("origin")];
    let sketches = [
        room().brush(Brush::wedge(at(0, 0, 0), at(64, 64, 32), Vec3::X).texture("*water")),
        Sketch::new().brush(rock(rng, at(9, 9, 9))).entity(&[("classname", "func_door")], door),
    ];
    let samples = sketches.map(|sketch| sketch.to_string());
    seeds(600, |rng| exercise(Map::from_source(&mutant(&samples, rng)), rng));
}

#[test]
fn fuzz_entity_text() {
    let text = b"{\n\"classname\" \"worldspawn\"\n}\n// a comment\n{ /* and */ \"origin\" \"1 2 3\" bare word }";
    mutants(&[text], 20_000, |text| parse_entities(text).is_ok());
}
