//! The six VM kernels. Every engine runs the same `progs.dat`, from fteqcc at `-O2`. A round's time
//! is that of the whole process, less that of one whose rounds do nothing, so it includes the JIT.

use crate::{Bench, Table, geometric_mean, pegasus, time};
use anyhow::{Context, Result, ensure};
use std::process::Command;

const RUNS: usize = 7;
const ROUNDS: u32 = 100;
/// Each kernel, with QuakeSpasm's recorded time over DarkPlaces's.
const KERNELS: [(&str, f64); 6] = [
    ("scalar", 6.6 / 4.0),
    ("vectors", 6.3 / 4.8),
    ("calls", 5.4 / 6.1),
    ("fields", 1.0),
    ("builtins", 2.7 / 2.6),
    ("logic", 7.6 / 8.5),
];
const ENGINES: [&str; 4] = ["darkplaces", "interpreter", "jit", "auto"];

/// Returns the yardstick. Without a table, it times DarkPlaces alone.
pub(crate) fn measure(bench: &Bench, table: Option<&mut Table>) -> Result<f64> {
    let source = bench.copy(&bench.shared.join("conformance/mods"), "mods")?.join("kernels");
    time(Command::new("fteqcc").arg("-O2").current_dir(&source))?;
    let game = bench.scratch.path().join("quake/id1");
    std::fs::create_dir_all(game.join("maps"))?;
    std::fs::copy(source.join("progs.dat"), game.join("progs.dat"))?;
    std::fs::copy(bench.map("dm4"), game.join("maps/dm4.bsp"))?;

    let engines = &ENGINES[..if table.is_some() { ENGINES.len() } else { 1 }];
    let mut best = [[f64::INFINITY; KERNELS.len() + 1]; ENGINES.len()];
    // The engines take turns, so that a busy moment does not fall on one alone.
    for kernel in (0..RUNS).flat_map(|_| 0..=KERNELS.len()) {
        let mut checksums = Vec::new();
        for (engine, best) in engines.iter().zip(&mut best) {
            let (seconds, printed) = time(&mut command(bench, engine, kernel))?;
            best[kernel] = best[kernel].min(seconds);
            checksums.push(checksum(&printed).with_context(|| format!("{engine}: {printed}"))?);
        }
        let agree = checksums.iter().all(|&checksum| checksum == checksums[0]);
        ensure!(agree, "the checksums of kernel {kernel} differ: {checksums:?}");
    }

    let rounds = best.map(|[idle, busy @ ..]| busy.map(|time| (time - idle) / f64::from(ROUNDS)));
    if let Some(table) = table {
        for (engine, ours) in ENGINES.iter().zip(rounds).skip(1) {
            for (((name, share), ours), theirs) in KERNELS.into_iter().zip(ours).zip(rounds[0]) {
                let peer = if share < 1.0 { "QuakeSpasm*" } else { "DarkPlaces" };
                table.row(&format!("{name}, {engine}"), ours, peer, theirs * share.min(1.0));
            }
            table.summary(&format!("kernels, {engine}"));
        }
    }
    Ok(geometric_mean(&rounds[0]))
}

fn command(bench: &Bench, engine: &str, kernel: usize) -> Command {
    let base = bench.scratch.path().join("quake");
    let mut command;
    let flags = if engine == "darkplaces" {
        // By default it listens on every address, and announces itself.
        command = Command::new("unshare");
        command.args(["-n", "/usr/games/darkplaces-server", "-basedir"]).arg(base);
        format!(
            "-nohome +sv_public 0 +net_address 127.0.0.1 +developer 1 \
             +temp1 {kernel} +saved1 {ROUNDS} +map dm4 +quit"
        )
    } else {
        command = pegasus("run", &base.join("id1/progs.dat"));
        command.arg("--map").arg(bench.map("dm4"));
        format!("--frames 0 --engine {engine} --set temp1={kernel} --set saved1={ROUNDS}")
    };
    command.args(flags.split(' '));
    command
}

/// DarkPlaces prints a line of its own between the label and the number.
fn checksum(printed: &str) -> Option<u32> {
    let (_, rest) = printed.split_once("= checksum")?;
    rest.lines().find_map(|line| line.trim().parse().ok())
}
