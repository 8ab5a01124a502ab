//! The server's half of the list. It checks names, times clients out, and sends each change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::{MAX_NAME, Message, Reason, Request};
use crate::wire::Text;
use crate::{DecodeError, Delivery, Slot, Transport};

/// A flood of renames goes out early, so that the queue stays small.
const MAX_WAITING: usize = 1024;

/// The server's half of the player list.
#[derive(Clone, Debug)]
pub struct Server {
    /// The silence after which a client is dropped: 30 s by default.
    pub timeout: Duration,
    /// Shared between clones, as it is large and seldom changes.
    refused_words: Arc<BTreeSet<String>>,
    last_heard: BTreeMap<Slot, Duration>,
    /// No time in `last_heard` is earlier, which saves a search in most frames.
    all_heard_since: Duration,
    listed: BTreeMap<Slot, Text>,
    leaving: Vec<(Slot, Reason)>,
    registering: Vec<(Slot, Text)>,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            refused_words: Arc::default(),
            last_heard: BTreeMap::new(),
            all_heard_since: Duration::ZERO,
            listed: BTreeMap::new(),
            leaving: Vec::new(),
            registering: Vec::new(),
        }
    }
}

impl Server {
    /// From now on refuses every name that contains `word`, in any letter case or colour.
    /// Returns how many words are refused.
    pub fn refuse_word(&mut self, word: &[u8]) -> usize {
        if (1..=MAX_NAME).contains(&word.len()) {
            Arc::make_mut(&mut self.refused_words).insert(plain(word));
        }
        self.refused_words.len()
    }

    /// Starts to watch a client for silence. It is not listed until it registers.
    pub fn connect(&mut self, client: Slot, now: Duration) {
        self.disconnect(client, Reason::Closed);
        self.last_heard.insert(client, now);
        self.all_heard_since = self.all_heard_since.min(now);
    }

    /// Forgets a client. The others are told at the next update.
    pub fn disconnect(&mut self, client: Slot, reason: Reason) {
        self.last_heard.remove(&client);
        self.registering.retain(|&(slot, _)| slot != client);
        if self.listed.remove(&client).is_some() {
            self.leaving.push((client, reason));
        }
    }

    /// Lists or renames a connected client at the next update, and gives the name as it will stand.
    /// If the word filter refuses the name, only that client is told.
    pub fn register(
        &mut self,
        client: Slot,
        name: &[u8],
        out: &mut impl Transport,
    ) -> Option<Vec<u8>> {
        self.last_heard.get(&client)?;
        let name = clean(name, client);
        let compared = plain(&name.0);
        if self.refused_words.iter().any(|word| compared.contains(word)) {
            out.send(client, Delivery::Reliable, &Message::NameRefused { name }.encode());
            return None;
        }
        if self.registering.len() == MAX_WAITING {
            self.announce(out);
        }
        self.registering.push((client, name.clone()));
        Some(name.0)
    }

    /// Takes one message from a client, and gives the client's new name if it got one.
    pub fn receive(
        &mut self,
        client: Slot,
        bytes: &[u8],
        now: Duration,
        out: &mut impl Transport,
    ) -> Result<Option<Vec<u8>>, DecodeError> {
        let request = Request::decode(bytes)?;
        self.last_heard.entry(client).and_modify(|heard| *heard = now);
        self.all_heard_since = self.all_heard_since.min(now);
        Ok(match request {
            Request::Register { name } => self.register(client, &name.0, out),
            Request::Heartbeat {} => None,
        })
    }

    /// Sends the frame's changes, disconnects first. Gives the clients that have just timed out,
    /// for the engine to drop. Call it once a frame.
    pub fn update(&mut self, now: Duration, out: &mut impl Transport) -> Vec<Slot> {
        let mut silent = Vec::new();
        if let Some(deadline) = now.checked_sub(self.timeout)
            && self.all_heard_since <= deadline
        {
            self.all_heard_since = self.last_heard.values().copied().min().unwrap_or(now);
            let late = self.last_heard.iter().filter(|(_, heard)| **heard <= deadline);
            silent.extend(late.map(|(&slot, _)| slot));
        }
        for &client in &silent {
            self.disconnect(client, Reason::TimedOut);
        }
        self.announce(out);
        silent
    }

    /// The players in order of slot.
    pub fn list(&self) -> impl Iterator<Item = (Slot, &[u8])> {
        self.listed.iter().map(|(&slot, name)| (slot, &name.0[..]))
    }

    fn announce(&mut self, out: &mut impl Transport) {
        for (slot, reason) in std::mem::take(&mut self.leaving) {
            self.broadcast(Message::Left { slot, reason }, out);
        }
        for (slot, name) in std::mem::take(&mut self.registering) {
            match self.listed.get_mut(&slot) {
                Some(old) if *old == name => {}
                Some(old) => {
                    old.clone_from(&name);
                    self.broadcast(Message::Renamed { slot, name }, out);
                }
                None => {
                    self.broadcast(Message::Joined { slot, name: name.clone() }, out);
                    self.admit(slot, name, out);
                }
            }
        }
    }

    #[cfg(feature = "server")]
    pub(crate) fn refused_words(&self) -> Vec<String> {
        self.refused_words.iter().cloned().collect()
    }

    /// Lists a connected client of a saved game at once, with no notice that it has joined.
    #[cfg(feature = "server")]
    pub(crate) fn readmit(
        &mut self,
        slot: Slot,
        name: &[u8],
        out: &mut impl Transport,
    ) -> Option<()> {
        self.last_heard.get(&slot)?;
        let name = clean(name, slot);
        self.broadcast(Message::Existing { slot, name: name.clone() }, out);
        self.admit(slot, name, out);
        Some(())
    }

    fn admit(&mut self, joiner: Slot, name: Text, out: &mut impl Transport) {
        self.listed.insert(joiner, name);
        for (&slot, name) in &self.listed {
            let existing = Message::Existing { slot, name: name.clone() };
            out.send(joiner, Delivery::Reliable, &existing.encode());
        }
    }

    fn broadcast(&self, message: Message, out: &mut impl Transport) {
        let bytes = message.encode();
        self.listed.keys().for_each(|&client| out.send(client, Delivery::Reliable, &bytes));
    }
}

fn clean(name: &[u8], slot: Slot) -> Text {
    let mut name: Vec<u8> = name.iter().copied().filter(|byte| !byte.is_ascii_control()).collect();
    // In UTF-8 there are more control characters; in Quake's text those bytes are coloured letters.
    if let Ok(text) = str::from_utf8(&name) {
        name = text.replace(char::is_control, "").into_bytes();
    }
    if name.len() < 2 { Text(format!("Player{slot}").into()) } else { Text::cut(&name, MAX_NAME) }
}

fn plain(text: &[u8]) -> String {
    pegasus_text::readable(text).to_lowercase()
}
