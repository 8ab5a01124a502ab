//! `pegasus profile`: a run on the interpreter, with the cost of each frame taken apart.

use crate::io::{self, OutputFile};
use crate::run::{Instrument, Logs, Setup, play};
use anyhow::{Result, anyhow, ensure};
use pegasus_lab::{Baseline, Frame, Profiler};
use pegasus_server::Server;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus profile mymod --map e1m2 --bots 2 --html profile.html
  pegasus profile mymod --load fight.sav --json before.json
  pegasus profile mymod --load fight.sav --baseline before.json --fail-above 5")]
pub(crate) struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    logs: Logs,
    /// Write a page with a timeline, a flame graph of any frame, and the cost of each line
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write every figure as JSON, which also serves as a baseline
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a file that speedscope opens
    #[arg(long, value_name = "FILE")]
    speedscope: Option<PathBuf>,
    /// Compare statement counts with an earlier --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Fail if the statements have grown by more than this since the baseline
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = percentage)]
    fail_above: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("expected 0 or more")
}

impl Instrument for &mut Profiler {
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()> {
        Profiler::record(self, server, frame.number);
        Ok(())
    }
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let blame = |path: &PathBuf, cause| anyhow!("baseline {}: {cause}", path.display());
    let baseline = match &arguments.baseline {
        Some(path) => Some((path, Baseline::parse(&io::read(path)?).map_err(|e| blame(path, e))?)),
        None => None,
    };
    let (html, json) =
        (OutputFile::if_named(&arguments.html)?, OutputFile::if_named(&arguments.json)?);
    let speedscope = OutputFile::if_named(&arguments.speedscope)?;

    let (mut session, title) = arguments.setup.session(arguments.logs.wants_events())?;
    let scene = arguments.setup.scene()?;
    let most = Profiler::max_frames(&session.server);
    ensure!(arguments.setup.frames <= most, "a profile of this server holds up to {most} frames");
    let mut profiler = Profiler::attach(&mut session.server);
    if html.is_some() {
        profiler.keep_each_frame();
    }
    let outcome = play(&mut session, &title, &arguments.setup, &arguments.logs, &mut profiler)?;
    let mut profile = profiler.finish(&session.server, &title);
    profile.set_scene(scene);
    if let Err(fault) = &outcome {
        profile.set_fault(&format!("{fault:#}"));
    }

    if let Some(file) = html {
        file.finish_with(profile.html())?;
    }
    if let Some(file) = json {
        file.finish_with(serde_json::to_string(&profile)? + "\n")?;
    }
    if let Some(file) = speedscope {
        file.finish_with(profile.speedscope().to_string())?;
    }
    if outcome.is_err() {
        return io::print(profile.to_string()).and(outcome);
    }
    let compared = baseline.map(|(path, then)| then.compare(&profile).map_err(|e| blame(path, e)));
    let change = compared.transpose()?;
    let verdict = change.as_ref().map(|change| format!("{change}\n")).unwrap_or_default();
    io::print(verdict + &profile.to_string())?;
    if let (Some(change), Some(allowed)) = (change, arguments.fail_above) {
        let grown = change.percent();
        ensure!(
            grown <= allowed,
            "statements have grown by {grown:.2}%, which is above {allowed}%"
        );
    }
    Ok(())
}
