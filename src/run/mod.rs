//! `pegasus run`: plays a mod on a map, past the instruments that the flags ask for.

mod link;
mod logs;
mod setup;
mod summary;

use crate::io::{self, OutputFile};
use anyhow::{Context, Result};
use pegasus_lab::{Frame, Session};
use pegasus_server::Server;
pub(crate) use setup::Setup;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    logs: logs::Arguments,
    /// Write the summary as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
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
    let (mut session, title) = arguments.setup.session(arguments.logs.wants_events())?;
    let mut instruments = arguments.logs.instruments(&session.server)?;
    let outcome = play(&mut session, arguments.setup.frames, &mut instruments)?;
    for instrument in instruments {
        instrument.finish(&mut session.server)?;
    }
    io::report(&summary::notes(&session.server));
    outcome.context(title.clone())?;
    io::report(&(summary::text(&title, &session) + &link::text(&mut session.server)));
    let mut summary = summary::json(&session);
    summary["modules"] = link::json(&mut session.server);
    json.map_or(Ok(()), |file| file.finish_with(format!("{summary:#}\n")))
}

/// Starts the level and runs its frames. The inner error is the mod's, and leaves logs worth keeping.
fn play(
    session: &mut Session,
    frames: u64,
    instruments: &mut [Box<dyn Instrument>],
) -> Result<Result<()>> {
    for number in 0..=frames {
        let step = match number {
            0 => session.server.start().map(|()| session.take_output()),
            _ => session.step(),
        };
        let frame = match step {
            Ok(frame) => frame,
            Err(fault) => {
                io::print(session.take_output().console)?;
                return Ok(Err(fault).context(format!("frame {number}")));
            }
        };
        io::print(&frame.console)?;
        for instrument in &mut *instruments {
            instrument.record(&mut session.server, &frame)?;
        }
    }
    Ok(Ok(()))
}
