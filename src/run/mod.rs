//! `pegasus run`: plays a mod on a map, past the instruments that the flags ask for.

mod audit;
mod link;
mod logs;
mod setup;
mod summary;
mod tour;

use crate::io::{self, OutputFile};
use anyhow::{Context, Result};
pub(crate) use logs::Logs;
use pegasus_lab::{Coverage, Frame, Session};
use pegasus_server::{Selector, Server};
pub(crate) use setup::{Setup, assignment};
use std::path::PathBuf;
pub(crate) use summary::notes;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus run
  pegasus run mymod --map e1m1 --basedir ~/Quake --bots 2 --set coop=1
  pegasus run mymod --map arena.map --input walk.txt --replay walk.html
  pegasus run mymod --map maps/ --seed 1,2,3 --bots 2")]
pub(crate) struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    logs: Logs,
    /// Print each change to a field, with its frame and source line. ENTITY is a number, a
    /// classname or *
    #[arg(long, value_name = "ENTITY.FIELD", value_parser = watched_field)]
    watch_field: Vec<(Selector, String)>,
    /// Say how many of the mod's functions ran; --json names those that did not. This interprets all
    #[arg(long, conflicts_with = "watch_field")]
    coverage: bool,
    /// Write the summary as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn watched_field(text: &str) -> Result<(Selector, String), &'static str> {
    let parts =
        text.split_once('.').filter(|(entity, field)| !entity.is_empty() && !field.is_empty());
    let (entity, field) =
        parts.ok_or("expected ENTITY.FIELD, such as 1.health or monster_dog.enemy")?;
    Ok((entity.into(), field.to_owned()))
}

/// Something that watches a run.
pub(crate) trait Instrument {
    /// Called when the level has started, and after each frame.
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()>;

    /// Called at the end, also of a run that a fault has cut short.
    fn finish(self: Box<Self>, server: &mut Server) -> Result<()>;
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let json = arguments.json.as_deref().map(OutputFile::create).transpose()?;
    let stops = arguments.setup.stops();
    let observes =
        arguments.coverage || arguments.setup.audit_traces || !arguments.watch_field.is_empty();
    if stops.len() > 1 && arguments.logs.is_empty() && !observes {
        return tour::main(&arguments.setup, &stops, json);
    }
    let (mut session, title) = arguments.setup.session(arguments.logs.wants_events())?;
    for (entities, field) in &arguments.watch_field {
        session.server.watch(entities.clone(), field).context("--watch-field")?;
    }
    if arguments.coverage {
        let vm = &mut session.server.vm;
        vm.set_observer(Some(Box::new(Coverage::new(vm.program()))));
    }
    let outcome = play(&mut session, &title, &arguments.setup, &arguments.logs, |_, _| {})?;
    io::report(&(summary::text(&title, &session) + &link::text(&mut session.server)));
    let mut summary = summary::json(&session);
    summary["modules"] = link::json(&mut session.server);
    if arguments.coverage {
        summary["functions"] = summary::coverage(&session.server)?;
    }
    if arguments.setup.audit_traces {
        summary["audit"] = audit::json(session.server.extension());
    }
    if let Err(fault) = &outcome {
        summary["error"] = format!("{fault:#}").into();
    }
    json.map_or(Ok(()), |file| file.finish_with(format!("{summary:#}\n")))?;
    outcome
}

/// Plays a session to its end, writes the files that `logs` asks for, and reports what was amiss.
/// `after_frame` sees frame 0 too. The inner error is the mod's fault, after which the frames so
/// far are still worth reporting.
pub(crate) fn play(
    session: &mut Session,
    title: &str,
    setup: &Setup,
    logs: &Logs,
    mut after_frame: impl FnMut(&mut Server, &Frame),
) -> Result<Result<()>> {
    let mut instruments = logs.instruments(&session.server, title)?;
    let save = logs.save.as_deref().map(OutputFile::create).transpose()?;
    let mut outcome = Ok(());
    for number in 0..=setup.frames {
        let frame = match if number == 0 { session.start() } else { session.step() } {
            Ok(frame) => frame,
            Err(fault) => {
                io::print(session.take_output().console)?;
                outcome = Err(fault).context(format!("{title}: frame {number}"));
                break;
            }
        };
        io::print(&frame.console)?;
        after_frame(&mut session.server, &frame);
        for instrument in &mut instruments {
            instrument.record(&mut session.server, &frame)?;
        }
    }
    for instrument in instruments {
        instrument.finish(&mut session.server)?;
    }
    session.server.note_fallen();
    io::report(&summary::notes(&session.server));
    if setup.audit_traces {
        io::report(&audit::text(session.server.extension()));
    }
    if let (Ok(()), Some(file)) = (&outcome, save) {
        file.finish_with(session.server.save())?;
    }
    Ok(outcome)
}
