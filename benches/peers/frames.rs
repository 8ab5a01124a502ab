//! The mean frame of some conformance cases, with no log written.

use crate::{Bench, Table, best_times, pegasus, time};
use anyhow::{Context, Result};

/// Each case, with QuakeSpasm's recorded microseconds a frame.
const CASES: [(&str, f64); 12] = [
    ("id1-dm2", 14.8),
    ("id1-e1m1", 18.6),
    ("id1-e1m2", 60.5),
    ("id1-e2m2", 27.1),
    ("id1-e4m3", 50.7),
    ("arena-dm2", 19.2),
    ("arena-e1m1", 35.8),
    ("arena-e1m2", 80.6),
    ("arena-e2m2", 60.8),
    ("arena-e4m3", 104.5),
    ("copper-e2m2", 74.3),
    ("ad-e2m5", 73.5),
];

pub(crate) fn measure(bench: &Bench, table: &mut Table) -> Result<()> {
    let data = bench.shared.join("conformance");
    let cases = std::fs::read_to_string(data.join("cases.tsv"))?;
    let report = bench.scratch.path().join("run.json");
    let mut runs = Vec::new();
    for (name, recorded) in CASES {
        let mut rows = cases.lines().map(|row| row.split('\t').collect::<Vec<_>>());
        let Some(&[_, _, game, map, flags]) = rows.find(|row| row[0] == name).as_deref() else {
            anyhow::bail!("cases.tsv has no case {name}");
        };
        let probe = Some(data.join("mods").join(game)).filter(|folder| folder.exists());
        let Some(source) = bench.mods.get(game).or(probe.as_ref()) else { continue };
        let mut run = pegasus("run", source);
        run.arg("--map").arg(bench.map(map)).args(flags.split(' ')).arg("--json").arg(&report);
        run.arg("--input").arg(data.join(format!("recordings/{name}.input")));
        runs.push((name, recorded, run));
    }
    let times = best_times(&mut runs, |(.., run)| {
        time(run)?;
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(&report)?)?;
        report["frame_us"]["mean"].as_f64().context("the report has no mean")
    })?;
    for ((name, recorded, _), ours) in runs.into_iter().zip(times) {
        let theirs = bench.scaled(recorded * 1e-6);
        table.row(&format!("a frame of {name}"), ours * 1e-6, "QuakeSpasm*", theirs);
    }
    table.summary("frames");
    Ok(())
}
