//! `pegasus check`: explores each map, and reports its exits, its findings and the code reached.

mod accept;
mod setup;
mod summary;

use crate::io::{self, OutputFile};
use crate::wording::counted;
use crate::{embedded, mod_source};
use accept::Accepted;
use anyhow::{Context, Result, ensure};
use pegasus_lab::Coverage;
use pegasus_lab::explore::{self, Explorer, Report};
use pegasus_server::Level;
use rayon::prelude::*;
pub(crate) use setup::{Setup, Subject, command_line, file_stem, progress_bar};
use std::path::PathBuf;
use summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus check
  pegasus check mymod --html check.html
  pegasus check mymod --map e1m1 --basedir ~/Quake
  pegasus check mymod --map maps/ --deny-warnings --accept accepted.txt --lcov lcov.info")]
pub(crate) struct Arguments {
    /// A folder with a progs.src or a progs.dat, either file itself, or one .qc file
    #[arg(value_name = "MOD")]
    source: Option<PathBuf>,
    /// The search's budget for each map. After an exit it goes on for a sixth of that at most
    #[arg(long, value_name = "N", default_value_t = Explorer::FRAMES, value_parser = clap::value_parser!(u64).range(..1 << 40))]
    frames: u64,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the findings that this file lists
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a page with a plan of each map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the coverage of lines and functions as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let Arguments { source, setup, .. } = arguments;
    let mut accepted =
        arguments.accept.as_deref().map(Accepted::read).transpose()?.unwrap_or_default();
    if source.is_none() && mod_source::find(std::path::Path::new(".")).is_ok() {
        io::report("note: this is the demo; for the mod in this folder, add `.`\n");
    }
    let load = |path| mod_source::load(path, &setup.compile);
    let loaded = source.as_deref().map_or_else(embedded::demo, load)?;
    let (subject, program) =
        (Subject { path: source.as_deref(), loaded: &loaded }, &loaded.program);
    ensure!(
        arguments.lcov.is_none() || !program.source().lines.is_empty(),
        "--lcov needs the mod's source, and {} is compiled",
        loaded.name
    );
    let (maps, levels): (Vec<_>, Vec<_>) = setup.levels(subject)?.into_iter().unzip();
    let [json, html, lcov] =
        [&arguments.json, &arguments.html, &arguments.lcov].map(OutputFile::if_named);
    let (json, html, lcov) = (json?, html?, lcov?);

    crate::io::interrupt::catch();
    setup.make_out_folder()?;
    let reports = explore_all(arguments, subject, &maps, &levels)?;
    let mut coverage = Coverage::new(program);
    reports.iter().for_each(|report| coverage.merge(&report.coverage));
    let summary = Summary::new(setup, subject, &maps, &reports, &coverage, &mut accepted)?;

    let value = serde_json::to_value(&summary)?;
    json.map_or(Ok(()), |file| file.finish_with(format!("{value:#}\n")))?;
    let title = format!("Check of {}", loaded.name);
    html.map_or(Ok(()), |file| file.finish_with(explore::page(&title, &value, &reports)))?;
    lcov.map_or(Ok(()), |file| file.finish_with(coverage.lcov(program, loaded.name.as_ref())))?;
    io::print(summary.to_string())?;
    let names: Vec<_> = reports.iter().map(|report| &*report.level.name).collect();
    for place in accepted.stale(&names) {
        io::report(&format!("note: {place}: no such finding came up\n"));
    }
    crate::io::interrupt::check()?;
    let (errors, warnings) = summary.counts();
    ensure!(errors == 0, "the check found {}", counted(errors, "error"));
    ensure!(
        warnings == 0 || !arguments.deny_warnings,
        "{}, with --deny-warnings",
        counted(warnings, "warning")
    );
    Ok(())
}

/// The maps' reports in order. After Ctrl-C, those that had not begun are left off.
fn explore_all(
    arguments: &Arguments,
    subject: Subject,
    maps: &[Option<PathBuf>],
    levels: &[Level],
) -> Result<Vec<Report>> {
    let bar = progress_bar(arguments.frames * maps.len() as u64)?;
    // One map keeps only so many threads busy, and each map at once takes its own memory.
    let at_once = arguments.setup.threads().div_ceil(Explorer::MOST_THREADS).min(maps.len());
    let explore = |(map, level): (&Option<PathBuf>, &Level)| -> Result<Report> {
        bar.set_message(pegasus_text::readable(level.name.as_bytes()));
        let advance = |frames| bar.inc(frames);
        let mut explorer = arguments.setup.explorer(subject, map.as_deref())?;
        (explorer.frames, explorer.progress) = (arguments.frames, &advance);
        explorer.threads /= at_once;
        let report = explorer
            .explore(level)
            .with_context(|| format!("{} on {}", subject.loaded.name, level.name))?;
        bar.inc(arguments.frames.saturating_sub(report.frames));
        Ok(report)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(at_once).build()?;
    let waiting = maps
        .iter()
        .zip(levels)
        .enumerate()
        .take_while(|&(index, _)| index == 0 || crate::io::interrupt::check().is_ok());
    let numbered = |(index, map)| Ok((index, explore(map)?));
    let mut reports =
        pool.install(|| waiting.par_bridge().map(numbered).collect::<Result<Vec<_>>>())?;
    bar.finish_and_clear();
    reports.sort_by_key(|&(index, _)| index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}
