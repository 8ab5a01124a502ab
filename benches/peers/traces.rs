//! The clip-hull trace, on the conformance batches.

use crate::{Bench, RUNS, Table, best_times, time};
use anyhow::{Context, Result};
use glam::Vec3;
use pegasus_bsp::{Bounds, Map, Sweep};
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

const REPEATS: usize = 30;
/// Each map, with QuakeSpasm's recorded nanoseconds a trace.
const MAPS: [(&str, f64); 4] = [("dm4", 350.0), ("e1m1", 483.0), ("e2m2", 555.0), ("e4m3", 432.0)];

pub(crate) fn measure(bench: &Bench, table: &mut Table) -> Result<()> {
    let mut batches = Vec::new();
    for (name, _) in MAPS {
        let map = Map::from_bsp(&std::fs::read(bench.map(name))?)?;
        let batch = bench.shared.join(format!("conformance/recordings/hull-{name}.xz"));
        let (_, batch) = time(Command::new("xzcat").arg(batch))?;
        let sweeps: Option<Vec<_>> = batch.lines().map(sweep).collect();
        batches.push((map, sweeps.context("a trace is not twelve numbers")?));
    }
    let times = best_times(RUNS, &mut batches, |(map, sweeps)| {
        let start = Instant::now();
        for sweep in (0..REPEATS).flat_map(|_| &*sweeps) {
            black_box(map.world().trace(Vec3::ZERO, black_box(sweep)));
        }
        Ok(start.elapsed().as_secs_f64() / (REPEATS * sweeps.len()) as f64)
    })?;
    for ((name, recorded), ours) in MAPS.into_iter().zip(times) {
        let theirs = bench.scaled(recorded * 1e-9);
        table.row(&format!("a hull trace on {name}"), ours, "QuakeSpasm*", theirs);
    }
    table.summary("hull traces");
    Ok(())
}

fn sweep(row: &str) -> Option<Sweep> {
    let mut numbers = row.split_whitespace().map(|word| word.parse().ok());
    let mut vector = || Some(Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??));
    Some(Sweep::new(vector()?, vector()?, Bounds { mins: vector()?, maxs: vector()? }))
}
