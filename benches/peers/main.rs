//! Times pegasus beside its peers, and prints the table of docs/performance.md.
//!
//! ```text
//! cargo bench --bench peers -- [PART]... [baseline=PROGRAM] [id1=PATH] [copper=PATH] [ad=PATH]
//! ```
//!
//! The parts are `kernels`, `frames`, `play`, `crowd`, `traces` and `compilers`; the default is all.
//! `frames` and `play` are timed beside the baseline, an earlier release build of pegasus.
//!
//! It needs `../shared`, Debian's `fteqcc`, `darkplaces-server` and `xz-utils`, and the right to
//! `unshare -n`. Rows for a mod whose path is not given are left out.
//!
//! Peers that cannot run here were timed once on another machine, beside DarkPlaces. Their times
//! are scaled by the *yardstick*: the geometric mean of DarkPlaces's six kernel times.

mod compilers;
mod crowd;
mod frames;
mod kernels;
mod table;
mod traces;

use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use table::Table;

/// Short jobs take the best of this many runs.
const RUNS: usize = 15;
/// The yardstick, in seconds, of the machine on which the recorded peers were timed.
const RECORDED_YARDSTICK: f64 = 5.0e-3;
const PARTS: [&str; 6] = ["kernels", "frames", "play", "crowd", "traces", "compilers"];

struct Bench {
    shared: PathBuf,
    scratch: tempfile::TempDir,
    mods: HashMap<String, PathBuf>,
    baseline: Option<PathBuf>,
    yardstick: f64,
}

impl Bench {
    fn map(&self, name: &str) -> PathBuf {
        self.shared.join(format!("maps/{name}.bsp"))
    }

    /// This build and the baseline, if there is one.
    fn programs(&self) -> Option<[&Path; 2]> {
        Some([ours(), self.baseline.as_deref()?])
    }

    /// What a recorded time would be on this machine.
    fn scaled(&self, seconds: f64) -> f64 {
        seconds * self.yardstick / RECORDED_YARDSTICK
    }

    /// Copies a folder to where a peer may write.
    fn copy(&self, from: &Path, to: &str) -> Result<PathBuf> {
        let copy = self.scratch.path().join(to);
        std::fs::create_dir_all(&copy)?;
        for entry in std::fs::read_dir(from).with_context(|| from.display().to_string())? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if path.is_file() {
                std::fs::write(copy.join(&*name), std::fs::read(&path)?)?;
            } else if !path.is_symlink() && !name.starts_with('.') {
                self.copy(&path, &format!("{to}/{name}"))?;
            }
        }
        Ok(copy)
    }
}

fn ours() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_pegasus"))
}

fn pegasus(subcommand: &str, target: &Path) -> Command {
    let mut command = Command::new(ours());
    command.arg(subcommand).arg(target);
    command
}

/// Runs a command, and returns how many seconds it took and what it printed.
fn time(command: &mut Command) -> Result<(f64, String)> {
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("{command:?}"))?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok((seconds, String::from_utf8_lossy(&output.stdout).into()))
}

/// The best time of each job. They take turns, so that a busy moment does not fall on one alone.
fn best_times<T>(
    runs: usize,
    jobs: &mut [T],
    mut run: impl FnMut(&mut T) -> Result<f64>,
) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; jobs.len()];
    for index in (0..jobs.len()).cycle().take(runs * jobs.len()) {
        best[index] = best[index].min(run(&mut jobs[index])?);
    }
    Ok(best)
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

fn main() -> Result<()> {
    let (mut parts, mut mods) = (Vec::new(), HashMap::new());
    for argument in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        match argument.split_once('=') {
            Some((name @ ("id1" | "copper" | "ad" | "baseline"), path)) => {
                mods.insert(name.into(), std::fs::canonicalize(path).context(path.to_owned())?);
            }
            None if PARTS.contains(&&*argument) => parts.push(argument),
            _ => bail!(
                "`{argument}` is none of {}, baseline=, id1=, copper= or ad=",
                PARTS.join(", ")
            ),
        }
    }
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let baseline = mods.remove("baseline");
    let mut bench = Bench { shared, scratch: tempfile::tempdir()?, mods, baseline, yardstick: 0.0 };
    let mut table = Table::new();
    if ["kernels", "traces", "compilers"].into_iter().any(wanted) {
        bench.yardstick = kernels::measure(&bench, wanted("kernels").then_some(&mut table))?;
    }
    for (part, measure) in [
        ("frames", frames::measure as fn(&Bench, &mut Table) -> Result<()>),
        ("play", frames::measure_long_play),
        ("crowd", crowd::measure),
        ("traces", traces::measure),
        ("compilers", compilers::measure),
    ] {
        if wanted(part) {
            measure(&bench, &mut table)?;
        }
    }
    if bench.baseline.is_none() && (wanted("frames") || wanted("play")) {
        println!("\nFrames and long play were left out: they need baseline=PROGRAM.");
    }
    if bench.yardstick > 0.0 {
        let [here, there] = [bench.yardstick, RECORDED_YARDSTICK].map(|seconds| seconds * 1e3);
        println!("\nA * marks a recorded time, scaled by the yardstick:");
        println!("{here:.2} ms here, {there:.2} ms where it was recorded.");
    }
    Ok(())
}
