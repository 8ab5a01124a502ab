//! Games beside the baseline: the mean frame of some conformance cases, and long play.
//!
//! QuakeSpasm has no headless clock of its own. A patched one was once timed in turns with pegasus
//! at commit bb2f4a6, so with that as the baseline, the two ratios multiply.

use crate::{Bench, RUNS, Table, best_times, geometric_mean, pegasus, time};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each case, with QuakeSpasm's recorded time over bb2f4a6's.
const CASES: [(&str, f64); 12] = [
    ("id1-dm2", 1.46),
    ("id1-e1m1", 1.82),
    ("id1-e1m2", 1.49),
    ("id1-e2m2", 2.21),
    ("id1-e4m3", 1.83),
    ("arena-dm2", 1.91),
    ("arena-e1m1", 2.02),
    ("arena-e1m2", 2.03),
    ("arena-e2m2", 2.31),
    ("arena-e4m3", 2.60),
    ("copper-e2m2", 1.65),
    ("ad-e2m5", 1.65),
];
const LONG_CASES: [&str; 3] = ["id1-e1m2", "copper-e2m2", "ad-e2m5"];
/// Long play repeats a case's script this often, each time this many frames later.
const REPEATS: u32 = 30;
const PERIOD: u32 = 1000;
const LONG_RUNS: usize = 5;

/// A row of `cases.tsv`, with its mod compiled, so that every program runs the same statements.
struct Case {
    progs: PathBuf,
    map: PathBuf,
    script: PathBuf,
    flags: Vec<String>,
}

impl Case {
    /// `None` if the path of its mod was not given.
    fn prepare(bench: &Bench, name: &str) -> Result<Option<Self>> {
        let data = bench.shared.join("conformance");
        let cases = std::fs::read_to_string(data.join("cases.tsv"))?;
        let mut rows = cases.lines().map(|row| row.split('\t').collect::<Vec<_>>());
        let Some(&[_, _, game, map, flags]) = rows.find(|row| row[0] == name).as_deref() else {
            bail!("cases.tsv has no case {name}");
        };
        let probe = Some(data.join("mods").join(game)).filter(|folder| folder.exists());
        let Some(source) = bench.mods.get(game).or(probe.as_ref()) else { return Ok(None) };
        let progs = bench.scratch.path().join(format!("{game}.dat"));
        time(pegasus("build", source).arg("-o").arg(&progs))?;
        let script = data.join(format!("recordings/{name}.input"));
        let flags = flags.split(' ').map(String::from).collect();
        Ok(Some(Self { progs, map: bench.map(map), script, flags }))
    }

    /// Repeats the script, with its joins once and nobody leaving.
    fn lengthen(mut self, bench: &Bench) -> Result<Self> {
        let (short, mut long) = (std::fs::read_to_string(&self.script)?, String::new());
        for repeat in 0..REPEATS {
            for (frame, action) in short.lines().filter_map(|line| line.split_once(' ')) {
                let verb = action.split(' ').nth(1);
                let is_kept = verb != Some("leave") && (verb != Some("join") || repeat == 0);
                if is_kept && let Ok(frame) = frame.parse::<u32>() {
                    long += &format!("{} {action}\n", frame + repeat * PERIOD);
                }
            }
        }
        self.script = bench.scratch.path().join("long.input");
        std::fs::write(&self.script, long)?;
        let frames =
            self.flags.iter().position(|flag| flag == "--frames").context("no --frames")?;
        self.flags[frames + 1] = (REPEATS * PERIOD).to_string();
        self.flags.extend(["--set", "pr_checkextension=0"].map(String::from));
        Ok(self)
    }

    fn run_by(&self, program: &Path) -> Command {
        let mut run = Command::new(program);
        run.arg("run").arg(&self.progs).arg("--map").arg(&self.map);
        run.arg("--input").arg(&self.script).args(&self.flags);
        run
    }
}

pub(crate) fn measure(bench: &Bench, table: &mut Table) -> Result<()> {
    let Some(programs) = bench.programs() else { return Ok(()) };
    let report = bench.scratch.path().join("run.json");
    let mut over_quakespasm = Vec::new();
    for (name, recorded) in CASES {
        let Some(case) = Case::prepare(bench, name)? else { continue };
        let times = best_times(RUNS, &mut programs.clone(), |program| {
            time(case.run_by(program).arg("--json").arg(&report))?;
            let report: serde_json::Value = serde_json::from_slice(&std::fs::read(&report)?)?;
            Ok(report["frame_us"]["mean"].as_f64().context("the report has no mean")? * 1e-6)
        })?;
        table.row(&format!("a frame of {name}"), times[0], "baseline", times[1]);
        over_quakespasm.push(recorded * times[1] / times[0]);
    }
    table.summary("frames");
    table.figure(
        "frames beside QuakeSpasm, if the baseline is bb2f4a6",
        geometric_mean(&over_quakespasm),
    );
    Ok(())
}

/// Whole processes.
pub(crate) fn measure_long_play(bench: &Bench, table: &mut Table) -> Result<()> {
    let Some([ours, baseline]) = bench.programs() else { return Ok(()) };
    for name in LONG_CASES {
        let Some(case) = Case::prepare(bench, name)? else { continue };
        let case = case.lengthen(bench)?;
        let mut runs = [ours, baseline, ours, ours].map(|program| case.run_by(program));
        runs[2].args(["--engine", "interpreter"]);
        runs[3].arg("--state").arg(bench.scratch.path().join("state.tsv"));
        let times = best_times(LONG_RUNS, &mut runs, |run| Ok(time(run)?.0))?;
        let work = format!("{} frames of {name}", REPEATS * PERIOD);
        table.aside(&work, times[0], "baseline", times[1]);
        table.aside("the same", times[0], "its interpreter", times[2]);
        table.aside("the same", times[0], "itself with `--state`", times[3]);
    }
    Ok(())
}
