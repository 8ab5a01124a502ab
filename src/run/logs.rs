//! The files that a run writes as it goes.

use super::Instrument;
use crate::io::OutputFile;
use anyhow::Result;
use pegasus_lab::{Frame, StateLog};
use pegasus_server::Server;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "logs")]
#[command(next_help_heading = "Output")]
pub(super) struct Arguments {
    /// Write every change to an entity's field, as tab-separated rows
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Write what clients would see and hear, as JSON Lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn wants_events(&self) -> bool {
        self.events.is_some()
    }

    pub(super) fn instruments(&self, server: &Server) -> Result<Vec<Box<dyn Instrument>>> {
        let mut instruments: Vec<Box<dyn Instrument>> = Vec::new();
        if let Some(path) = &self.state {
            let mut file = OutputFile::create(path)?;
            let log = file.write(|out| StateLog::new(server, out))?;
            instruments.push(Box::new(States(log, file)));
        }
        if let Some(path) = &self.events {
            instruments.push(Box::new(Events(OutputFile::create(path)?)));
        }
        Ok(instruments)
    }
}

struct States(StateLog, OutputFile);

impl Instrument for States {
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()> {
        self.1.write(|out| self.0.record(server, frame.number, out))
    }

    fn finish(self: Box<Self>, _: &mut Server) -> Result<()> {
        self.1.finish()
    }
}

struct Events(OutputFile);

impl Instrument for Events {
    fn record(&mut self, _: &mut Server, frame: &Frame) -> Result<()> {
        for event in &frame.events {
            let (number, kind, client) =
                (frame.number, event.kind, json!(event.client.map(|client| client.0)));
            let data = &event.data;
            self.0.write(|out| {
                writeln!(
                    out,
                    r#"{{"frame":{number},"event":"{kind}","client":{client},"data":{data}}}"#
                )
            })?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &mut Server) -> Result<()> {
        self.0.finish()
    }
}
