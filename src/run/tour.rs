//! Several maps and seeds at once, across threads, ending in one table.

use super::play::each_frame;
use super::{Setup, summary};
use crate::io::{self, OutputFile};
use crate::mod_source::Mod;
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::fmt::Write;
use std::path::PathBuf;

/// One run of a tour.
pub(crate) struct Stop {
    /// `None` for the demo's map, or that of a saved game.
    pub(super) map: Option<PathBuf>,
    pub(super) seed: u32,
}

/// Each column's heading, the place of its value in a summary, and its decimals.
const COLUMNS: [(&str, &str, usize); 8] = [
    ("seed", "/seed", 0),
    ("frames", "/frames", 0),
    ("mean µs", "/frame_us/mean", 1),
    ("p99 µs", "/frame_us/p99", 1),
    ("worst µs", "/frame_us/worst", 1),
    ("statements", "/statements", 0),
    ("entities", "/entities", 0),
    ("kills", "/bots/kills", 0),
];

pub(super) fn main(setup: &Setup, stops: &[Stop], json: Option<OutputFile>) -> Result<()> {
    let loaded = setup.load_mod()?;
    let bar = ProgressBar::new(stops.len() as u64);
    let visit = |stop: &Stop| {
        let summary = play(setup, &loaded, stop).unwrap_or_else(|error| {
            let map = stop.map.as_deref().and_then(|map| map.file_stem()).unwrap_or_default();
            json!({ "map": map.to_string_lossy(), "seed": stop.seed, "error": format!("{error:#}") })
        });
        bar.inc(1);
        summary
    };
    let runs: Vec<Value> = stops.par_iter().with_max_len(1).map(visit).collect();
    bar.finish_and_clear();
    io::print(table(&runs)?)?;
    if let Some(file) = json {
        let frames = |run: &Value| run["frames"].as_u64().unwrap_or(0);
        let time =
            |run: &Value| frames(run) as f64 * run["frame_us"]["mean"].as_f64().unwrap_or(0.0);
        let total: u64 = runs.iter().map(frames).sum();
        let mean = runs.iter().map(time).sum::<f64>() / total.max(1) as f64;
        file.finish_with(format!(
            "{:#}\n",
            json!({ "frames": total, "frame_us": { "mean": mean }, "runs": runs })
        ))?;
    }
    let errors: Vec<_> = runs.iter().filter_map(|run| run["error"].as_str()).collect();
    errors.iter().for_each(|error| io::report(&format!("error: {error}\n")));
    ensure!(errors.is_empty(), "{} of {} runs failed", errors.len(), runs.len());
    Ok(())
}

fn play(setup: &Setup, loaded: &Mod, stop: &Stop) -> Result<Value> {
    let (mut session, title) = setup.session_at(loaded, stop, false)?;
    let title = format!("{title}, seed {}", stop.seed);
    each_frame(&mut session, &title, setup.frames, |_, _| Ok(()))??;
    Ok(summary::json(&session))
}

fn table(runs: &[Value]) -> Result<String> {
    let map =
        |run: &Value| pegasus_text::readable(run["map"].as_str().unwrap_or_default().as_bytes());
    let width = runs.iter().map(|run| map(run).chars().count()).fold(3, usize::max);
    let mut text = format!("{:width$}", "map");
    COLUMNS.iter().try_for_each(|(heading, ..)| write!(text, " {heading:>10}"))?;
    for run in runs {
        write!(text, "\n{:width$}", map(run))?;
        for (_, place, decimals) in COLUMNS {
            match run.pointer(place).and_then(Value::as_f64) {
                Some(value) => write!(text, " {value:10.decimals$}")?,
                None => write!(text, " {:>10}", "-")?,
            }
        }
        text += if run["error"].is_null() { "" } else { "  failed" };
    }
    Ok(text + "\n")
}
