//! The time and memory of snapshots of a real game, taken a second of play apart.
//!
//! `cargo bench --bench snapshots -- PROGS.DAT MAP.BSP`; it reads its memory from Linux's `/proc`.

use anyhow::{Context, Result};
use pegasus_lab::Session;
use pegasus_modules::Modules;
use pegasus_server::{Extensions, Level, Options, Server};
use pegasus_vm::Program;
use std::time::{Duration, Instant};

const SNAPSHOTS: usize = 5000;
/// A search goes back to earlier snapshots, and so does this: a game played straight on goes quiet.
const BRANCH: usize = 50;

fn resident_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    Ok(line.context("no VmRSS")?.trim_end_matches("kB").trim().parse::<f64>()? / 1e3)
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    times.push(started.elapsed());
    result
}

fn main() -> Result<()> {
    let files: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let [progs, map] = &files[..] else {
        println!("snapshots: name a progs.dat and a map");
        return Ok(());
    };
    let progs = pegasus_progs::Progs::from_bytes(&std::fs::read(progs)?)?.verify()?;
    let level = Level::from_file(map.as_ref(), &std::fs::read(map)?)?;
    let mut options = Options::default();
    options.cvars = vec![("coop".into(), "1".into()), ("pr_checkextension".into(), "0".into())];
    let extensions = Extensions::default().with(Modules::default());
    let server = Server::new(Program::new(progs, Default::default()), level, options, extensions)?;
    let mut session = Session::new(server, Default::default()).with_bots(1);
    session.start()?;

    let mut random = fastrand::Rng::with_seed(1);
    let (mut snapshots, mut checkpoints) = (Vec::new(), vec![session.snapshot()?]);
    let (mut taking, mut restoring, before) = (Vec::new(), Vec::new(), resident_megabytes()?);
    for count in 1..=SNAPSHOTS {
        (0..72).try_for_each(|_| session.step().map(drop))?;
        snapshots.push(timed(&mut taking, || session.server.snapshot())?);
        if count % BRANCH == 0 {
            checkpoints.push(session.snapshot()?);
            for _ in 0..BRANCH {
                let any = &snapshots[random.usize(..count)];
                timed(&mut restoring, || session.server.restore(any))?;
            }
            session.restore(&checkpoints[random.usize(..checkpoints.len())])?;
        }
    }
    for (what, mut times) in [("snapshot", taking), ("restore", restoring)] {
        times.sort();
        println!(
            "{what}: median {:.1?}, p90 {:.1?}",
            times[SNAPSHOTS / 2],
            times[SNAPSHOTS * 9 / 10]
        );
    }
    println!("{SNAPSHOTS} snapshots: {:.0} MB", resident_megabytes()? - before);
    Ok(())
}
