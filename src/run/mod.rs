//! `pegasus run`: plays a mod on a map, with the instruments that the flags ask for.

mod audit;
mod batch;
pub(crate) mod demo;
mod digest;
mod link;
mod logs;
mod play;
mod setup;
mod summary;

use crate::io::{self, OutputFile};
use anyhow::{Context, Result};
pub(crate) use demo::protocol;
pub(crate) use logs::Logs;
use logs::Unmatched;
use pegasus_server::Selector;
pub(crate) use play::{Instrument, Outputs, play};
pub(crate) use setup::{Setup, assignment, frame_rate};
use std::path::PathBuf;
pub(crate) use summary::{Summary, notes_text};

/// What follows the demo when it was given no flags.
const NEXT_STEPS: &str = "
That was the demo. Next, try:
  pegasus run --bots 2 --replay replay.html   watch players in it
  pegasus new mymod                           start a mod of your own
  pegasus run --help                          run an existing one
";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus run
  pegasus run mymod --map e1m1 --basedir ~/Quake --bots 2 --set coop=1
  pegasus run mymod --map arena.map --input walk.txt --replay walk.html
  pegasus run mymod --map e1m1 --basedir ~/Quake --bots 1 --demo fight.dem
  pegasus run mymod --map maps/ --seed 1,2,3 --bots 2")]
pub(crate) struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    demo: demo::Arguments,
    /// Print each change to a field, with its frame and source line. ENTITY is a number, a
    /// classname or *
    #[arg(long, value_name = "ENTITY.FIELD", value_parser = watched_field)]
    watch_field: Vec<(Selector, String)>,
    /// Say how many functions and lines ran, on all maps; --json names the functions that did not.
    /// This interprets all
    #[arg(long)]
    coverage: bool,
    /// Write the summary as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub(crate) fn watched_field(text: &str) -> Result<(Selector, String), &'static str> {
    let parts =
        text.split_once('.').filter(|(entity, field)| !entity.is_empty() && !field.is_empty());
    let (entity, field) =
        parts.ok_or("expected ENTITY.FIELD, such as 1.health or monster_dog.enemy")?;
    Ok((entity.into(), field.to_owned()))
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let json = OutputFile::if_named(&arguments.json)?;
    let jobs = arguments.setup.jobs();
    let observes = arguments.setup.audit_traces || !arguments.watch_field.is_empty();
    if jobs.len() > 1 && arguments.logs.is_empty() && arguments.demo.is_empty() && !observes {
        return batch::main(&arguments.setup, &jobs, arguments.coverage, json);
    }
    let (mut session, title) = arguments.setup.session(arguments.logs.wants_events())?;
    for (entities, field) in &arguments.watch_field {
        session.server.watch(entities.clone(), field).context("--watch-field")?;
    }
    if arguments.coverage {
        session.server.vm.track_coverage();
    }
    let watched = arguments.watch_field.iter().map(|(entities, _)| entities.clone()).collect();
    let mut demo = arguments.demo.attach(&mut session.server)?;
    let own = (Unmatched(watched), demo.as_mut());
    let outcome = play(&mut session, &title, &arguments.setup, &arguments.logs, own)?;
    let outcome = outcome.and(demo.map_or(Ok(()), |demo| demo.finish(&mut session.server)));
    let summary = Summary::of(&session);
    io::report(&(summary.to_text(&title) + &link::text(&mut session.server)));
    let mut summary = summary.to_json();
    summary["scene"] = arguments.setup.scene()?.into_iter().collect();
    summary["modules"] = link::json(&mut session.server);
    if arguments.coverage {
        let vm = &session.server.vm;
        summary::add_coverage(vm.program(), vm.reached(), &mut summary)?;
    }
    if arguments.setup.audit_traces {
        summary["audit"] = audit::json(session.server.extension());
    }
    if let Err(fault) = &outcome {
        summary["error"] = format!("{fault:#}").into();
    }
    json.map_or(Ok(()), |file| file.finish_with(format!("{summary:#}\n")))?;
    if std::env::args_os().len() == 2 {
        io::report(NEXT_STEPS);
    }
    outcome
}
