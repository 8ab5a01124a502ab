//! Several maps and seeds at once, across threads, ending in one table.

use super::Setup;
use super::play::each_frame;
use super::setup::Job;
use super::summary::{Summary, add_coverage, notes_text};
use crate::io::{self, OutputFile, interrupt};
use crate::mod_source::Mod;
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use pegasus_text::readable;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::iter::once;

const HEADINGS: [&str; 10] = [
    "map",
    "seed",
    "frames",
    "mean µs",
    "p99 µs",
    "worst µs",
    "statements",
    "entities",
    "kills",
    "",
];

/// How one job went.
struct Run {
    /// The map on which it started.
    map: String,
    seed: u32,
    /// `None` if the level could not be loaded.
    summary: Option<Summary>,
    error: Option<String>,
    /// The statements that ran, with `--coverage`.
    reached: Vec<u32>,
}

pub(super) fn main(
    setup: &Setup,
    jobs: &[Job],
    coverage: bool,
    json: Option<OutputFile>,
) -> Result<()> {
    let loaded = setup.load_mod()?;
    let bar = ProgressBar::new(jobs.len() as u64);
    let runs = jobs.par_iter().with_max_len(1).map(|job| play(setup, &loaded, job, coverage));
    let runs: Result<Vec<Run>> = runs.inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    let runs = runs?;

    let rows = once(HEADINGS.map(String::from).into()).chain(runs.iter().map(Run::row));
    io::print(pegasus_lab::table("<>>>>>>>><", rows))?;
    io::report(&notes(&runs));
    let mut summary = to_json(&runs);
    if coverage {
        let reached: Vec<_> = runs.iter().flat_map(|run| &run.reached).copied().collect();
        add_coverage(&loaded.program, &reached, &mut summary)?;
    }
    json.map_or(Ok(()), |file| file.finish_with(format!("{summary:#}\n")))?;
    let errors: Vec<_> = runs.iter().flat_map(|run| &run.error).collect();
    errors.iter().for_each(|error| io::report(&format!("error: {error}\n")));
    ensure!(errors.is_empty(), "{} of {} runs failed", errors.len(), runs.len());
    Ok(())
}

/// Only Ctrl-C is an error here. A run that fails spares the others.
fn play(setup: &Setup, loaded: &Mod, job: &Job, coverage: bool) -> Result<Run> {
    interrupt::check()?;
    let mut reached = Vec::new();
    let (map, summary, outcome) = match setup.session_at(loaded, job, false) {
        Ok((mut session, title)) => {
            let (map, title) =
                (session.server.level().name.clone(), format!("{title}, seed {}", job.seed));
            if coverage {
                session.server.vm.track_coverage();
            }
            let outcome = each_frame(&mut session, &title, setup.frames, |_, _| Ok(()))?;
            reached.extend(session.server.vm.reached());
            (map, Some(Summary::of(&session)), outcome)
        }
        Err(error) => {
            let name = job.map.as_deref().and_then(|map| map.file_stem()).unwrap_or_default();
            (name.to_string_lossy().into(), None, Err(error))
        }
    };
    let error = outcome.err().map(|error| format!("{error:#}"));
    Ok(Run { map, seed: job.seed, summary, error, reached })
}

impl Run {
    /// The level on which it ended, if that is another.
    fn last_map(&self) -> Option<&str> {
        self.summary.as_ref().map(|summary| &summary.map[..]).filter(|last| *last != self.map)
    }

    fn row(&self) -> Vec<String> {
        let mut row = vec![readable(self.map.as_bytes()), self.seed.to_string()];
        if let Some(summary) = &self.summary {
            row.push(summary.frames.to_string());
            row.extend([summary.mean, summary.p99, summary.worst].map(|us| format!("{us:.1}")));
            row.extend([summary.statements.to_string(), summary.entities.to_string()]);
            row.extend(summary.bots.as_ref().map(|tally| tally.kills.to_string()));
        }
        row.resize(HEADINGS.len() - 1, "-".into());
        let went_on = self.last_map().map(|last| format!("ended on {}", readable(last.as_bytes())));
        let remarks = went_on.into_iter().chain(self.error.as_ref().map(|_| "failed".into()));
        row.push(remarks.collect::<Vec<_>>().join(", "));
        row
    }

    fn to_json(&self) -> Value {
        let mut run = self.summary.as_ref().map_or(json!({ "seed": self.seed }), Summary::to_json);
        run["map"] = json!(self.map);
        for (key, text) in [("last_map", self.last_map()), ("error", self.error.as_deref())] {
            text.inspect(|text| run[key] = json!(text));
        }
        run
    }
}

/// Each map's notes, once for all its seeds, with the most times that one run met each.
fn notes(runs: &[Run]) -> String {
    let of_map = |runs: &[Run]| {
        let mut notes = BTreeMap::new();
        for (note, &count) in runs.iter().flat_map(|run| &run.summary).flat_map(|it| &it.notes) {
            notes.entry(note.clone()).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
        notes_text(&format!("{}: ", readable(runs[0].map.as_bytes())), &notes)
    };
    runs.chunk_by(|a, b| a.map == b.map).map(of_map).collect()
}

fn to_json(runs: &[Run]) -> Value {
    let summaries = runs.iter().flat_map(|run| &run.summary);
    let frames: u64 = summaries.clone().map(|summary| summary.frames).sum();
    let time: f64 = summaries.map(|summary| summary.frames as f64 * summary.mean).sum();
    json!({
        "frames": frames,
        "frame_us": { "mean": time / frames.max(1) as f64 },
        "runs": runs.iter().map(Run::to_json).collect::<Value>(),
    })
}
