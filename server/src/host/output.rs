//! What a run produces. The server only gathers it; printing is the caller's business.

use crate::{Destination, EngineStop, Message};
use pegasus_vm::Entity;
use serde_json::Value;
use std::collections::BTreeMap;

/// A mod that prints in a loop must not fill the memory before its budget ends it.
pub(crate) const MAX_CONSOLE_BYTES: usize = 64 << 20;
const MAX_EVENTS: usize = 1 << 17;
const MAX_EVENT_BYTES: usize = 64 << 20;
const TOO_MANY_EVENTS: &str = "over 131,072 events, or 64 MiB of them, in one frame";
const MAX_NOTES: usize = 4096;
const MAX_SUBJECT_BYTES: usize = 1024;

/// Something that clients would see or hear.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Such as `sound` or `print`.
    pub kind: &'static str,
    /// The one client that it is for, or `None` for all.
    pub client: Option<Entity>,
    /// An object with the details, which depend on the kind.
    pub data: Value,
}

/// Something amiss that did not stop the run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// What is amiss, worded as a heading.
    pub topic: &'static str,
    /// To what it happened.
    pub subject: String,
}

/// What has gathered since the caller last took it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The text of `dprint` and its kin.
    pub console: Vec<u8>,
    /// Empty unless [`Options::events`](crate::Options::events) is set.
    pub events: Vec<Event>,
    /// What the mod and the engine sent, in order. Empty unless
    /// [`Options::messages`](crate::Options::messages) is set.
    pub messages: Vec<(Destination, Message)>,
    /// Each note, with how often it came up.
    pub notes: BTreeMap<Note, u64>,
    /// What would have stopped a real engine, each cause once. Each is among the notes too.
    pub engine_stops: Vec<EngineStop>,
    /// What `events` holds, unless the caller has emptied it since.
    event_bytes: usize,
    /// The same for the text in `messages`.
    message_bytes: usize,
}

impl Output {
    /// Counts a note. Past the limit on different notes, new ones are dropped.
    pub(crate) fn note(&mut self, topic: &'static str, subject: &str) {
        let subject = subject[..subject.floor_char_boundary(MAX_SUBJECT_BYTES)].to_owned();
        let note = Note { topic, subject };
        if self.notes.len() < MAX_NOTES || self.notes.contains_key(&note) {
            *self.notes.entry(note).or_default() += 1;
        }
    }

    /// Whether another event, or an addition to the last, is within the limits.
    pub(crate) fn has_room(&mut self) -> bool {
        if self.events.is_empty() {
            self.event_bytes = 0;
        }
        self.events.len() < MAX_EVENTS && self.event_bytes < MAX_EVENT_BYTES
    }

    /// Adds an event, or a write to the last event, if there is room.
    pub(crate) fn add_event(&mut self, event: impl FnOnce() -> Event) {
        if !self.has_room() {
            return self.note("output dropped", TOO_MANY_EVENTS);
        }
        let mut event = event();
        self.count(&event.data);
        if !self.events.last_mut().is_some_and(|last| last.absorb(&mut event)) {
            self.events.push(event);
        }
    }

    pub(crate) fn add_message(&mut self, to: Destination, message: Message) {
        if self.messages.is_empty() {
            self.message_bytes = 0;
        }
        if self.messages.len() == MAX_EVENTS || self.message_bytes >= MAX_EVENT_BYTES {
            return self.note("output dropped", TOO_MANY_EVENTS);
        }
        self.message_bytes += message.text().len();
        self.messages.push((to, message));
    }

    fn count(&mut self, data: &Value) {
        self.event_bytes += size_of::<Value>();
        match data {
            Value::String(text) => self.event_bytes += text.len(),
            Value::Array(parts) => parts.iter().for_each(|part| self.count(part)),
            Value::Object(parts) => parts.values().for_each(|part| self.count(part)),
            _ => {}
        }
    }
}

/// Quake text for an event: UTF-8 if it is that, and otherwise one character for each byte.
pub fn json_text(text: &[u8]) -> String {
    pegasus_text::utf8_or_latin1(text).into_owned()
}
