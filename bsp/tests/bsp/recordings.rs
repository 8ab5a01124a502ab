//! Recordings of a real engine.

use std::process::Command;

use glam::Vec3;
use pegasus_bsp::{Geometry, Map, Parry, Solids, Sweep};

use crate::support::{shared, shared_map};

/// Each map that has a recording of this kind, with the moves and the numbers of their answers.
fn recordings(kind: &str) -> impl Iterator<Item = (String, Map, Vec<(Sweep, Vec<f32>)>)> {
    let files = shared("conformance/recordings").read_dir().unwrap();
    files.filter_map(move |file| {
        let path = file.unwrap().path();
        let name = path.file_stem()?.to_str()?.strip_prefix(kind)?.to_owned();
        let text = Command::new("xzcat").arg(&path).output().unwrap().stdout;
        let row = |line: &str| {
            let numbers: Vec<f32> = line.split_whitespace().map(|n| n.parse().unwrap()).collect();
            let [start, end, mins, maxs] = [0, 3, 6, 9].map(|at| Vec3::from_slice(&numbers[at..]));
            (Sweep { start, end, mins, maxs }, numbers[12..].to_vec())
        };
        let rows = str::from_utf8(&text).unwrap().lines().map(row).collect();
        let map = shared_map(&format!("maps/{name}.bsp"));
        Some((name, map, rows))
    })
}

#[test]
#[ignore = "reads ../shared"]
fn hull_traces_equal_the_engines() {
    let mut count = 0;
    for (name, map, rows) in recordings("hull-") {
        for (sweep, answer) in rows {
            let t = map.world().trace(Vec3::ZERO, &sweep);
            let flags = [t.start_solid, t.all_solid, t.in_open, t.in_water].map(f32::from);
            let ours = [&[t.fraction][..], t.end.as_ref(), t.normal.as_ref(), &flags].concat();
            assert_eq!(ours, answer, "{name}: {sweep:?}");
            count += 1;
        }
    }
    assert!(count > 30_000, "{count}");
}

#[test]
#[ignore = "reads ../shared"]
fn exact_sweeps_lie_within_the_bounds_from_the_brushes() {
    let (mut count, mut parry_outside) = (0, 0);
    for (name, map, rows) in recordings("exact-") {
        let solids = Solids::new(&map, Geometry::Leaves).unwrap();
        let parry = Parry::new(&solids);
        for (sweep, bounds) in rows {
            let bounds = bounds[0] - 1e-6..=bounds[1] + 1e-6;
            let trace = solids.trace(0, Vec3::ZERO, &sweep);
            assert!(bounds.contains(&trace.fraction), "{name}: {sweep:?} {trace:?} {bounds:?}");
            parry_outside += usize::from(!bounds.contains(&parry.trace(&sweep).fraction));
            count += 1;
        }
    }
    assert!(count > 10_000 && parry_outside < count / 1000, "{parry_outside} of {count}");
}
