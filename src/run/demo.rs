//! `--demo`: what one client is sent, as a file that Quake plays.

use super::Instrument;
use crate::io::{self, OutputFile};
use anyhow::{Result, ensure};
use clap::value_parser;
use pegasus_lab::Frame;
use pegasus_net::Overlay;
use pegasus_protocol::demo::{Block, HEADER};
use pegasus_protocol::{Protocol, ServerMessage, encode};
use pegasus_server::{Connection, Packet, Server};
use pegasus_text::readable;
use pegasus_vm::Entity;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "demo-flags")]
#[command(next_help_heading = "Output")]
pub(crate) struct Arguments {
    /// Write what one client is sent, as a demo that any Quake engine plays
    #[arg(long, value_name = "FILE.dem")]
    demo: Option<PathBuf>,
    /// Whose view the demo shows
    #[arg(long, value_name = "N", default_value_t = 1, requires = "demo", value_parser = value_parser!(u32).range(1..=255))]
    demo_client: u32,
    /// 15 plays in every engine; 666 adds transparency and more models; 999 adds larger maps
    /// [default: 666]
    #[arg(long, value_name = "15|666|999", value_parser = protocol)]
    protocol: Option<Protocol>,
}

pub(crate) fn protocol(text: &str) -> Result<Protocol, &'static str> {
    text.parse().ok().and_then(Protocol::from_number).ok_or("expected 15, 666 or 999")
}

impl Arguments {
    pub(crate) fn is_empty(&self) -> bool {
        self.demo.is_none() && self.protocol.is_none()
    }

    /// Has a server that has not started transmit, if a flag asks for that.
    pub(crate) fn attach(&self, server: &mut Server) -> Result<Option<Demo>> {
        let protocol = self.protocol.unwrap_or_default();
        if !self.is_empty() {
            server.transmit(protocol);
        }
        let Some(path) = &self.demo else { return Ok(None) };
        let (client, slots) = (Entity(self.demo_client), server.options().clients);
        if client.0 > slots {
            return Err(crate::misuse(&format!(
                "--demo-client is {}, and the last slot is {slots}; --clients and --bots add more",
                client.0
            )));
        }
        server.connect(client, Connection::LOCAL);
        let mut file = OutputFile::create(path)?;
        file.write(|out| out.write_all(HEADER))?;
        let (overlay, maps) = Default::default();
        Ok(Some(Demo { client, protocol, file, overlay, maps, has_ended: false }))
    }
}

/// It lasts from its client's joining to its first leaving.
pub(crate) struct Demo {
    client: Entity,
    protocol: Protocol,
    file: OutputFile,
    overlay: Overlay,
    /// The files of the levels so far.
    maps: BTreeSet<String>,
    has_ended: bool,
}

impl Demo {
    pub(crate) fn write_packets(&mut self, server: &mut Server) -> Result<()> {
        let mut packets = server.take_packets(self.client);
        self.overlay.draw(server, self.client, self.protocol, &mut packets);
        for Packet { view, messages, .. } in packets {
            if self.has_ended {
                break;
            }
            for message in &messages {
                match message {
                    ServerMessage::ServerInfo(info) => {
                        self.maps.extend(info.models.first().map(|map| readable(map)));
                    }
                    ServerMessage::Disconnect => self.has_ended = true,
                    _ => {}
                }
            }
            let block = Block { view, payload: &encode(&messages, self.protocol) }.to_bytes();
            self.file.write(|out| out.write_all(&block))?;
        }
        Ok(())
    }

    /// Ends the file, also after a fault.
    pub(crate) fn finish(mut self, server: &mut Server) -> Result<()> {
        server.disconnect(self.client);
        self.write_packets(server)?;
        let (client, protocol) = (self.client.0, self.protocol.number());
        ensure!(
            !self.maps.is_empty(),
            "no demo was written, since client {client} never joined; add --bots or --input"
        );
        self.file.finish()?;
        let maps = Vec::from_iter(self.maps).join(", ");
        io::report(&format!(
            "wrote a demo of client {client} in protocol {protocol}; playing it needs {maps}\n"
        ));
        Ok(())
    }
}

/// Another instrument, and the demo if there is one.
impl<First: Instrument> Instrument for (First, Option<&mut Demo>) {
    fn record(&mut self, server: &mut Server, frame: &Frame) -> Result<()> {
        self.0.record(server, frame)?;
        self.1.as_mut().map_or(Ok(()), |demo| demo.write_packets(server))
    }

    fn record_fault(&mut self, server: &Server, output: &Frame, fault: &anyhow::Error) {
        self.0.record_fault(server, output, fault);
    }

    fn finish(self: Box<Self>, server: &mut Server) -> Result<()> {
        Box::new(self.0).finish(server)
    }
}
