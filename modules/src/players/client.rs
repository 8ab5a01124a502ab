//! A client's half of the list: a copy of it, and a feed of its changes.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::{MAX_NAME, Message, Reason, Request};
use crate::wire::Text;
use crate::{DecodeError, Delivery, Slot, Transport};

const NOTICE_LIFE: Duration = Duration::from_secs(5);
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
const MAX_NOTICES: usize = 1024;

/// One line of the feed. Names are Quake text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// This player registered after the client did.
    Joined(Vec<u8>),
    /// This player left, for this reason.
    Left(Vec<u8>, Reason),
    /// A player's old name and new name.
    Renamed(Vec<u8>, Vec<u8>),
    /// The server refused the name that this client asked for.
    NameRefused(Vec<u8>),
}

impl Notice {
    /// The notice in English.
    pub fn text(&self) -> Vec<u8> {
        let parts: &[&[u8]] = match self {
            Self::Joined(name) => &[name, b" joined"],
            Self::Left(name, Reason::Closed) => &[name, b" left (closed by the client)"],
            Self::Left(name, Reason::Kicked) => &[name, b" left (kicked)"],
            Self::Left(name, Reason::TimedOut) => &[name, b" left (timed out)"],
            Self::Renamed(old, new) => &[old, b" is now ", new],
            Self::NameRefused(name) => &[b"The name ", name, b" was refused"],
        };
        parts.concat()
    }
}

/// A client's half of the player list.
#[derive(Clone, Debug)]
pub struct Client {
    slot: Slot,
    list: BTreeMap<Slot, Vec<u8>>,
    /// Each with the time at which it goes.
    notices: VecDeque<(Duration, Notice)>,
    /// How many there have been.
    pub(crate) notice_count: usize,
    pub(crate) next_heartbeat: Duration,
}

impl Client {
    /// A client with an empty list.
    pub fn new(slot: Slot) -> Self {
        let (list, notices) = Default::default();
        Self { slot, list, notices, notice_count: 0, next_heartbeat: Duration::ZERO }
    }

    /// Asks to join the list under `name`, or to be renamed.
    pub fn register(&self, name: &[u8], out: &mut impl Transport) {
        let request = Request::Register { name: Text(name.to_vec()) };
        out.send(self.slot, Delivery::Reliable, &request.encode());
    }

    /// Tells the server once a second that the client is still there. Call it every frame.
    pub fn update(&mut self, now: Duration, out: &mut impl Transport) {
        if now >= self.next_heartbeat {
            self.next_heartbeat = now + HEARTBEAT_INTERVAL;
            out.send(self.slot, Delivery::Unreliable, &Request::Heartbeat {}.encode());
        }
    }

    /// Applies one message from the server. A bad one changes nothing.
    pub fn receive(&mut self, bytes: &[u8], now: Duration) -> Result<(), DecodeError> {
        let unlisted = DecodeError::Invalid("slot");
        let notice = match Message::decode(bytes)? {
            Message::Left { slot, reason } => {
                Notice::Left(self.list.remove(&slot).ok_or(unlisted)?, reason)
            }
            Message::Joined { slot, name } => {
                let name = name.within(MAX_NAME)?;
                self.list.insert(slot, name.clone());
                Notice::Joined(name)
            }
            Message::Existing { slot, name } => {
                self.list.insert(slot, name.within(MAX_NAME)?);
                return Ok(());
            }
            Message::Renamed { slot, name } => {
                let name = name.within(MAX_NAME)?;
                let listed = self.list.get_mut(&slot).ok_or(unlisted)?;
                Notice::Renamed(std::mem::replace(listed, name.clone()), name)
            }
            Message::NameRefused { name } => Notice::NameRefused(name.within(MAX_NAME)?),
        };
        while self.notices.pop_front_if(|(end, _)| *end <= now).is_some() {}
        if self.notices.len() == MAX_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back((now + NOTICE_LIFE, notice));
        self.notice_count += 1;
        Ok(())
    }

    /// The players in order of slot, this client among them.
    pub fn list(&self) -> impl Iterator<Item = (Slot, &[u8])> {
        self.list.iter().map(|(&slot, name)| (slot, &name[..]))
    }

    /// The name of the player in `slot`.
    pub fn name(&self, slot: Slot) -> Option<&[u8]> {
        self.list.get(&slot).map(Vec::as_slice)
    }

    /// The notices of the last 5 s, oldest first.
    pub fn notices(&self, now: Duration) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(move |(end, _)| *end > now).map(|(_, notice)| notice)
    }
}
