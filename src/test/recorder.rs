//! Gives a test's frames to the instruments of `run`. They pass inside its QuakeC, so a probe sees them.

use super::Arguments;
use crate::io::OutputFile;
use crate::run::demo::Demo;
use crate::run::{Instrument, Logs};
use anyhow::{Error, Result};
use pegasus_lab::Frame;
use pegasus_server::{Builtin, Extension, Mark, Phase, Server};
use pegasus_vm::{Fault, FaultKind};
use std::cell::RefCell;
use std::rc::Rc;

/// An instrument takes the whole server, so it is reached through a pointer of its own.
#[derive(Clone, Default)]
pub(super) struct Recorder(Rc<RefCell<Recording>>);

#[derive(Default)]
struct Recording {
    instruments: Vec<Box<dyn Instrument>>,
    demo: Option<Demo>,
    /// How much of the output they have seen. It stays in the server, for the test's assertions.
    events_seen: usize,
    console_seen: usize,
    error: Option<Error>,
}

impl Extension for Recorder {
    const BUILTINS: &[Builtin] = &[];
}

impl Recorder {
    pub(super) fn attach(server: &mut Server, arguments: &Arguments, title: &str) -> Result<()> {
        let (instruments, demo) =
            (arguments.logs.instruments(server, title)?, arguments.demo.attach(server)?);
        if !instruments.is_empty() || demo.is_some() {
            server.extension::<Self>().0.replace(Recording {
                instruments,
                demo,
                ..Default::default()
            });
            server.add_probe(record);
        }
        Ok(())
    }

    /// Writes the files, of a failed test too.
    pub(super) fn finish(
        server: &mut Server,
        logs: &Logs,
        result: &Result<(), Fault>,
    ) -> Result<()> {
        let mut recording = server.extension::<Self>().0.take();
        let last = recording.news(server);
        recording.error.map_or(Ok(()), Err)?;
        for mut instrument in recording.instruments {
            if let Err(fault) = result {
                instrument.record_fault(server, &last, &fault.clone().into());
            }
            instrument.finish(server)?;
        }
        recording.demo.map_or(Ok(()), |demo| demo.finish(server))?;
        OutputFile::if_named(&logs.save)?.map_or(Ok(()), |file| file.finish_with(server.save()))
    }
}

impl Recording {
    fn news(&mut self, server: &Server) -> Frame {
        let (mut frame, output) = (Frame::default(), &server.output);
        frame.number = server.frame_number();
        frame.events = output.events[self.events_seen..].to_vec();
        frame.console = output.console[self.console_seen..].to_vec();
        (self.events_seen, self.console_seen) = (output.events.len(), output.console.len());
        frame
    }
}

fn record(server: &mut Server, mark: Mark) -> pegasus_server::Result {
    if !matches!(mark, Mark::End(Phase::Start | Phase::Frame)) {
        return Ok(());
    }
    let recorder = server.extension::<Recorder>().clone();
    let mut recording = recorder.0.borrow_mut();
    let frame = recording.news(server);
    let recorded =
        recording.instruments.iter_mut().try_for_each(|each| each.record(server, &frame));
    let recorded = recorded
        .and_then(|()| recording.demo.iter_mut().try_for_each(|demo| demo.write_packets(server)));
    recorded.map_err(|error| {
        recording.error = Some(error);
        Fault::of_kind(FaultKind::Stopped, "a file could not be written")
    })
}
