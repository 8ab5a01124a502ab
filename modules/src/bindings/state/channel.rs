//! One direction of the link, with its traffic counted and logged.

use std::collections::BTreeSet;

use crate::{Delivery, Link, Module, Slot, Transport};

/// A mod that sends in a loop must not fill the memory before its budget ends it.
pub(crate) const MAX_BACKLOG: usize = 64 << 20;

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

/// A message that is still to be reported as an event.
#[derive(Clone)]
pub(crate) struct Logged {
    pub(crate) client: Slot,
    pub(crate) bytes: Vec<u8>,
    pub(crate) lost: bool,
}

#[derive(Clone)]
pub(crate) struct Channel {
    pub(crate) link: Link,
    /// Clients whose messages are never sent.
    pub(crate) silent: BTreeSet<Slot>,
    traffic: [Traffic; 4],
    /// `None` if no events are wanted.
    log: Option<Vec<Logged>>,
    /// Whether the backlog has passed its limit, after which nothing is sent.
    pub(crate) overflowed: bool,
}

impl Channel {
    pub(crate) fn new(link: Link, logged: bool) -> Self {
        let (silent, traffic) = Default::default();
        Self { link, silent, traffic, log: logged.then(Vec::new), overflowed: false }
    }

    pub(crate) fn traffic(&self, module: Module) -> Traffic {
        self.traffic[module as usize]
    }

    pub(crate) fn disconnect(&mut self, client: Slot) {
        self.link.disconnect(client);
        self.silent.remove(&client);
    }

    /// Whether there is a message to log or an overflow to report.
    pub(crate) fn needs_report(&self) -> bool {
        self.overflowed || self.log.as_ref().is_some_and(|log| !log.is_empty())
    }

    /// The messages sent since the last call.
    pub(crate) fn drain_log(&mut self) -> Vec<Logged> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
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
            log.push(Logged { client, bytes: bytes.to_vec(), lost });
        }
    }
}
