//! The loop over a run's frames.

use super::{Logs, Setup, audit, summary};
use crate::io::interrupt::{self, Stopped};
use crate::io::{self, OutputFile};
use anyhow::{Context, Result};
use pegasus_lab::{Frame, Session};
use pegasus_server::Server;
use std::path::Path;

/// When nobody reads its output, a run goes on to find its exit status, if the end is this near.
const MAX_UNREAD_FRAMES: u64 = 100_000;

/// Something that watches a run.
pub(crate) trait Instrument {
    /// Called when the level has started, and after each frame.
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()>;

    /// Called in place of `record` for a frame that ends in a fault, with its output so far.
    fn record_fault(&mut self, _: &Server, _output: &Frame, _fault: &anyhow::Error) {}

    /// Called at the end, also of a run that a fault has cut short.
    fn finish(self: Box<Self>, _: &mut Server) -> Result<()> {
        Ok(())
    }
}

/// Plays a session for `first` and the files that `logs` asks for, prints the mod's text, and
/// reports what was amiss. The result is that of [`each_frame`].
pub(crate) fn play(
    session: &mut Session,
    title: &str,
    setup: &Setup,
    logs: &Logs,
    first: impl Instrument,
) -> Result<Result<()>> {
    let mut outputs = Outputs::open(logs, &mut session.server, title)?;
    outputs.instruments.insert(0, Box::new(first));
    let outcome =
        each_frame(session, title, setup.frames, |server, frame| outputs.record(server, frame))?;
    outputs.finish(session, &outcome)?;
    if setup.audit_traces {
        io::report(&audit::text(session.server.extension()));
    }
    Ok(outcome)
}

/// Where a game's frames go: the mod's text, the instruments, and at the end the notes and a save.
pub(crate) struct Outputs<'a> {
    instruments: Vec<Box<dyn Instrument + 'a>>,
    save: Option<(OutputFile, &'a Path)>,
}

impl<'a> Outputs<'a> {
    pub(crate) fn open(logs: &'a Logs, server: &mut Server, title: &str) -> Result<Self> {
        let instruments = logs.instruments(server, title)?;
        Ok(Self { instruments, save: OutputFile::if_named(&logs.save)?.zip(logs.save.as_deref()) })
    }

    pub(crate) fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()> {
        io::print(&frame.console)?;
        self.instruments.iter_mut().try_for_each(|instrument| instrument.record(server, frame))
    }

    /// `outcome` is the fault that ended the game, if one did.
    pub(crate) fn finish(self, session: &mut Session, outcome: &Result<()>) -> Result<()> {
        let output = session.take_output();
        io::print(&output.console)?;
        for mut instrument in self.instruments {
            if let Err(fault) = outcome {
                instrument.record_fault(&session.server, &output, fault);
            }
            instrument.finish(&mut session.server)?;
        }
        io::report(&summary::notes(&session.server));
        match (outcome, self.save) {
            (Ok(()), Some((file, _))) => file.finish_with(session.server.save())?,
            (Err(_), Some((_, path))) => io::report(&format!(
                "note: {} is not written, as the fault left a frame half done; \
                 to save before it, use fewer --frames\n",
                path.display()
            )),
            (_, None) => {}
        }
        Ok(())
    }
}

/// Starts the level, which is frame 0, and runs the frames after it. The outer error is `visit`'s,
/// or Ctrl-C. The inner is the mod's fault, after which the frames so far are still worth a report.
pub(super) fn each_frame(
    session: &mut Session,
    title: &str,
    frames: u64,
    mut visit: impl FnMut(&mut Server, &Frame) -> Result<()>,
) -> Result<Result<()>> {
    interrupt::catch();
    for number in 0..=frames {
        interrupt::check()?;
        if frames - number > MAX_UNREAD_FRAMES && io::is_unread() {
            return Err(Stopped::CLOSED_PIPE.into());
        }
        match if number == 0 { session.start() } else { session.step() } {
            Ok(frame) => visit(&mut session.server, &frame)?,
            Err(fault) => return Ok(Err(fault).context(format!("{title}: frame {number}"))),
        }
    }
    session.server.note_fallen();
    Ok(Ok(()))
}
