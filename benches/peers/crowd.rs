//! How a run grows with a crowd of solid, bouncing entities: whole processes.

use crate::{Bench, Table, best_times, time};
use anyhow::Result;
use std::process::Command;

const SIZES: [u32; 2] = [3000, 30_000];
const FRAMES: &str = "100";
const RUNS: usize = 3;

pub(crate) fn measure(bench: &Bench, table: &mut Table) -> Result<()> {
    let folder = bench.shared.join("faults/other");
    let programs = bench.programs().map_or(vec![crate::ours()], Vec::from);
    for (program, name) in programs.into_iter().zip(["", ", baseline"]) {
        let mut runs = SIZES.map(|size| {
            let mut run = Command::new(program);
            run.arg("run").arg(folder.join("crowd.qc")).arg("--map").arg(folder.join("hall.map"));
            run.args(["-DSOL=2", &format!("-DN={size}"), "--frames", FRAMES]);
            run
        });
        let times = best_times(RUNS, &mut runs, |run| Ok(time(run)?.0))?;
        let work = format!("{FRAMES} frames of a crowd of {}{name}", SIZES[0]);
        table.aside(&work, times[0], &format!("a crowd of {}", SIZES[1]), times[1]);
    }
    Ok(())
}
