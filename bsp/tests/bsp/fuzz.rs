//! Mutated files must be refused or work: no panic and no hang.

use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{
    Brush, Error, Geometry, Map, Parry, Sketch, Solids, Sweep, parse_entities, trace_box,
    trace_box_exact,
};

use crate::support::{any_box, at, offset, rock, room};
use crate::writer::{BspFile, FORMATS};

const ODD_FLOATS: [f32; 8] = [0.0, -1.0, 1e-30, 1e9, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
const ODD_WORDS: [&str; 14] =
    ["{", "}", "(", ")", "\"", "//", "/*", "\n", "-", "e9", ".00001", "999", " origin ", " *"];

/// Tries `slice` mutants of the seeds, or as many as fit in `PEGASUS_FUZZ_SECONDS`.
fn fuzz(seeds: &[Vec<u8>], slice: usize, mut accepts: impl FnMut(&[u8], &mut Rng) -> bool) {
    let seconds = std::env::var("PEGASUS_FUZZ_SECONDS").ok().map(|text| text.parse().unwrap());
    let deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let rng = &mut Rng::with_seed(12);
    let (mut count, mut accepted) = (0, 0);
    while deadline.map_or(count < slice, |deadline| Instant::now() < deadline) {
        let mut bytes = seeds[count % seeds.len()].clone();
        for _ in 0..rng.usize(1..4) {
            mutate(&mut bytes, rng);
        }
        accepted += usize::from(accepts(&bytes, rng));
        count += 1;
    }
    println!("{count} inputs, {accepted} accepted");
    assert!(0 < accepted && accepted < count);
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let start = rng.usize(..=bytes.len());
    let (start, removed, new) = match rng.u8(..8) {
        0 => (start, 1, vec![rng.u8(..)]),
        1 => (start & !3, 4, rng.choice(ODD_FLOATS).unwrap().to_le_bytes().to_vec()),
        2 => (start & !3, 4, rng.i32(-9..40).to_le_bytes().to_vec()),
        3 => (start, rng.usize(..40), Vec::new()),
        4 => (start, 0, rng.choice(ODD_WORDS).unwrap().into()),
        5 => (start, 0, bytes.iter().skip(rng.usize(..=start)).take(60).copied().collect()),
        _ => {
            let digit = bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            (start + digit, 1, vec![rng.u8(b'0'..=b'9')])
        }
    };
    bytes.splice(start..bytes.len().min(start + removed), new);
}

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
    fuzz(&FORMATS.map(|format| file.bytes(format)), 2000, |bytes, rng| {
        exercise(Map::from_bsp(bytes), rng)
    });
}

#[test]
fn fuzz_map_sources() {
    let rng = &mut Rng::with_seed(1);
    let door = [rock(rng, at(0, 0, 0)), Brush::cuboid(at(0, 0, 0), at(8, 8, 8)).texture("origin")];
    let sketches = [
        room().brush(Brush::wedge(at(0, 0, 0), at(64, 64, 32), Vec3::X).texture("*water")),
        Sketch::new().brush(rock(rng, at(9, 9, 9))).entity(&[("classname", "func_door")], door),
    ];
    fuzz(&sketches.map(|sketch| sketch.to_string().into()), 400, |text, rng| {
        exercise(Map::from_source(text), rng)
    });
}

#[test]
fn fuzz_entity_text() {
    let text = b"{\n\"classname\" \"worldspawn\"\n}\n// a comment\n{ /* and */ \"origin\" \"1 2 3\" bare word }";
    fuzz(&[text.to_vec()], 20_000, |text, _| parse_entities(text).is_ok());
}
