//! What a run produces. The server only gathers it; printing is the caller's business.

use crate::EngineStop;
use pegasus_vm::Entity;
use serde_json::Value;
use std::collections::BTreeMap;

/// A mod that prints in a loop must not fill the memory before its budget ends it.
pub(crate) const MAX_CONSOLE_BYTES: usize = 64 << 20;
const MAX_EVENTS: usize = 1 << 17;
const MAX_EVENT_BYTES: usize = 64 << 20;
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
    /// Each note, with how often it came up.
    pub notes: BTreeMap<Note, u64>,
    /// What would have stopped a real engine, each cause once. Each is among the notes too.
    pub engine_stops: Vec<EngineStop>,
    /// What `events` holds, unless the caller has emptied it since.
    event_bytes: usize,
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

    pub(crate) fn count(&mut self, data: &Value) {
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
    let by_byte = |_| text.iter().copied().map(char::from).collect();
    str::from_utf8(text).map_or_else(by_byte, str::to_owned)
}
