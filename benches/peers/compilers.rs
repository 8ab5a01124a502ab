//! Compiling, and getting from source to the first frame: whole processes, with default options.

use crate::{Bench, RUNS, Table, best_times, pegasus, time};
use anyhow::Result;
use std::process::Command;

/// The mods that Debian's fteqcc is too old for, with the recorded seconds of a newer one.
const MODERN: [(&str, &str, f64); 2] =
    [("copper", "Copper", 0.189), ("ad", "Arcane Dimensions", 0.718)];
/// QuakeSpasm's recorded seconds to load and settle e1m1.
const MAP_LOAD: f64 = 8.3e-3;

pub(crate) fn measure(bench: &Bench, table: &mut Table) -> Result<()> {
    let best =
        |commands: &mut [&mut Command]| best_times(RUNS, commands, |command| Ok(time(command)?.0));
    let output = bench.scratch.path().join("built.dat");
    if let Some(id1) = bench.mods.get("id1") {
        let times = best(&mut [
            Command::new("fteqcc").current_dir(bench.copy(id1, "id1/source")?),
            pegasus("build", id1).arg("-o").arg(&output),
            pegasus("run", id1).args(["--frames", "1", "--map"]).arg(bench.map("e1m1")),
        ])?;
        let (fteqcc, build, run) = (times[0], times[1], times[2]);
        table.row("compiling id1", build, "Debian's fteqcc", fteqcc);
        let theirs = fteqcc + bench.scaled(MAP_LOAD);
        table.row("id1 from source to e1m1's first frame", run, "fteqcc, QuakeSpasm*", theirs);
    }
    for (name, title, recorded) in MODERN {
        if let Some(source) = bench.mods.get(name) {
            let build = best(&mut [pegasus("build", source).arg("-o").arg(&output)])?[0];
            table.row(&format!("compiling {title}"), build, "fteqcc 2024*", bench.scaled(recorded));
        }
    }
    Ok(())
}
