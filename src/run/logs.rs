//! The files that a run writes as it goes.

use super::Instrument;
use crate::io::OutputFile;
use anyhow::{Result, anyhow};
use pegasus_lab::{Frame, Replay, StateLog};
use pegasus_server::{Selector, Server};
use pegasus_vm::Entity;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "logs")]
#[command(next_help_heading = "Output")]
pub(crate) struct Logs {
    /// Write every change to an entity's field, as tab-separated rows
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Keep the state log to these entities
    #[arg(long, value_name = "N,...", value_delimiter = ',', requires = "state")]
    state_entity: Vec<u32>,
    /// Keep the state log to entities of these classes
    #[arg(long, value_name = "CLASS,...", value_delimiter = ',', requires = "state")]
    state_class: Vec<String>,
    /// Keep the state log to these fields
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', requires = "state")]
    state_field: Vec<String>,
    /// Write what clients would see and hear, as JSON Lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write a page that plays the run back on a plan of the map
    #[arg(long, value_name = "FILE.html")]
    replay: Option<PathBuf>,
    /// Save the game after the last frame, as Quake does
    #[arg(long, value_name = "FILE.sav")]
    pub(crate) save: Option<PathBuf>,
}

impl Logs {
    pub(crate) fn is_empty(&self) -> bool {
        self.state.is_none() && self.save.is_none() && !self.wants_events()
    }

    pub(crate) fn wants_events(&self) -> bool {
        self.events.is_some() || self.replay.is_some()
    }

    pub(crate) fn instruments(
        &self,
        server: &mut Server,
        title: &str,
    ) -> Result<Vec<Box<dyn Instrument>>> {
        let mut instruments: Vec<Box<dyn Instrument>> = Vec::new();
        if let Some(path) = &self.state {
            let mut file = OutputFile::create(path)?;
            let mut log = file.write(|out| StateLog::new(server, out))?;
            let entities = self.state_entities();
            instruments.push(Box::new(Unmatched(entities.clone())));
            self.narrow(&mut log, entities)?;
            instruments.push(Box::new(States(log, file)));
        }
        if let Some(path) = &self.events {
            instruments.push(Box::new(Events(OutputFile::create(path)?)));
        }
        if let Some(path) = &self.replay {
            let (replay, file) = (Replay::attach(server), OutputFile::create(path)?);
            instruments.push(Box::new(ReplayPage { replay, title: title.to_owned(), file }));
        }
        Ok(instruments)
    }

    fn state_entities(&self) -> Vec<Selector> {
        let numbers = self.state_entity.iter().map(|&number| Selector::Number(Entity(number)));
        let classes = self.state_class.iter().cloned().map(Selector::Class);
        numbers.chain(classes).collect()
    }

    fn narrow(&self, log: &mut StateLog, entities: Vec<Selector>) -> Result<()> {
        if !entities.is_empty() {
            log.narrow_entities(entities);
        }
        if !self.state_field.is_empty() {
            log.narrow_fields(&self.state_field)
                .map_err(|name| anyhow!("--state-field: the state log has no field `{name}`"))?;
        }
        Ok(())
    }
}

/// The entities that a flag names and that have not been seen yet. A class may be misspelt.
pub(super) struct Unmatched(pub(super) Vec<Selector>);

impl Instrument for Unmatched {
    fn record(&mut self, server: &mut Server, _: &Frame) -> Result<()> {
        self.0.retain(|named| !server.entities().any(|entity| named.matches(&server.vm, entity)));
        Ok(())
    }

    fn finish(self: Box<Self>, server: &mut Server) -> Result<()> {
        for named in self.0 {
            server.note("entities asked for, but not there after any frame", named.to_string());
        }
        Ok(())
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

struct ReplayPage {
    replay: Replay,
    title: String,
    file: OutputFile,
}

impl Instrument for ReplayPage {
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()> {
        self.replay.record(server, frame);
        Ok(())
    }

    fn record_fault(&mut self, server: &Server, output: &Frame, fault: &anyhow::Error) {
        self.replay.record_fault(server, output, &format!("{fault:#}"));
    }

    fn finish(self: Box<Self>, server: &mut Server) -> Result<()> {
        if self.replay.is_cut_short() {
            server.note("output dropped", "the end of a run too long for a replay page");
        }
        self.file.finish_with(self.replay.html(&self.title))
    }
}
