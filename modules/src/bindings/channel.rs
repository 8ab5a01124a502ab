//! One direction of the link, with its traffic counted and logged.

use std::collections::BTreeSet;
use std::fmt::Debug;

use pegasus_server::{Result, Server};
use pegasus_vm::{Entity, Fault};
use serde_json::json;

use crate::{Delivery, Link, Module, Slot, Transport, doors, loot, players, status_bar};

/// A mod that sends in a loop must not fill the memory before its budget ends it.
const MAX_BACKLOG: usize = 64 << 20;

/// A count of what was sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The messages, lost ones too.
    pub messages: u64,
    /// Their bytes, each one's kind included.
    pub bytes: u64,
    /// The messages that the link lost.
    pub lost: u64,
}

impl std::ops::Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            messages: self.messages + other.messages,
            bytes: self.bytes + other.bytes,
            lost: self.lost + other.lost,
        }
    }
}

pub(super) struct Channel {
    pub(super) link: Link,
    /// Clients whose messages are never sent.
    pub(super) silent: BTreeSet<Slot>,
    traffic: [Traffic; 4],
    /// What is still to be told as events, with whether it was lost. `None` if none are wanted.
    log: Option<Vec<(Slot, Vec<u8>, bool)>>,
    overflowed: bool,
}

impl Channel {
    pub(super) fn new(link: Link, logged: bool) -> Self {
        let (silent, traffic) = Default::default();
        Self { link, silent, traffic, log: logged.then(Vec::new), overflowed: false }
    }

    pub(super) fn traffic(&self, module: Module) -> Traffic {
        self.traffic[module as usize]
    }

    pub(super) fn disconnect(&mut self, client: Slot) {
        self.link.disconnect(client);
        self.silent.remove(&client);
    }

    /// Emits an event for each message since the last call.
    #[inline]
    pub(super) fn report(&mut self, server: &mut Server, to: &str) -> Result {
        if self.log.is_some() || self.overflowed { self.report_news(server, to) } else { Ok(()) }
    }

    fn report_news(&mut self, server: &mut Server, to: &str) -> Result {
        for (client, bytes, lost) in self.log.iter_mut().flat_map(std::mem::take) {
            server.emit("module_message", Some(Entity(client.into())), |_| {
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                let (module, message) = (Module::of(&bytes).map(Module::name), describe(&bytes));
                json!({ "module": module, "to": to, "message": message, "bytes": hex, "lost": lost })
            });
        }
        if self.overflowed {
            let limit = MAX_BACKLOG >> 20;
            return Err(Fault::new(format!(
                "over the limit of {limit} MiB of messages on their way"
            )));
        }
        Ok(())
    }
}

impl Transport for Channel {
    fn send(&mut self, client: Slot, delivery: Delivery, bytes: &[u8]) {
        self.overflowed |= self.link.backlog() > MAX_BACKLOG;
        if self.overflowed || self.silent.contains(&client) {
            return;
        }
        let lost = !self.link.carry(client, delivery, bytes);
        if let Some(module) = Module::of(bytes) {
            let sent = Traffic { messages: 1, bytes: bytes.len() as u64, lost: lost.into() };
            self.traffic[module as usize] = self.traffic(module) + sent;
        }
        if let Some(log) = &mut self.log {
            log.push((client, bytes.to_vec(), lost));
        }
    }
}

fn describe(bytes: &[u8]) -> Option<String> {
    fn shown(message: impl Debug) -> String {
        format!("{message:?}")
    }
    (status_bar::Message::decode(bytes).map(shown))
        .or_else(|_| loot::Message::decode(bytes).map(shown))
        .or_else(|_| loot::Request::decode(bytes).map(shown))
        .or_else(|_| doors::Message::decode(bytes).map(shown))
        .or_else(|_| doors::Request::decode(bytes).map(shown))
        .or_else(|_| players::Message::decode(bytes).map(shown))
        .or_else(|_| players::Request::decode(bytes).map(shown))
        .ok()
}
