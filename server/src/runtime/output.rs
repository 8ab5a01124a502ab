//! Putting out console text, events and notes.

use crate::host::budget::{BYTE, CALL};
use crate::host::output::MAX_CONSOLE_BYTES;
use crate::{Event, Note, Server};
use pegasus_vm::Entity;
use serde_json::Value;

impl Server {
    /// Adds to the console's text.
    pub fn print(&mut self, text: &[u8]) {
        let earlier = self.take_debugger_text();
        self.charge(earlier.len() * 8 * BYTE);
        if self.output.console.len() < MAX_CONSOLE_BYTES {
            self.output.console.extend(earlier.as_bytes());
            self.output.console.extend(text);
        } else {
            self.note("output dropped", "over 64 MiB of text in one frame");
        }
    }

    /// Records an event. `data` runs only if events are wanted.
    #[inline]
    pub fn emit(
        &mut self,
        kind: &'static str,
        client: Option<Entity>,
        data: impl FnOnce(&Self) -> Value,
    ) {
        if self.options.events {
            let data = if self.output.has_room() { data(self) } else { Value::Null };
            self.output.add_event(|| Event { kind, client, data });
        }
    }

    /// Records something amiss that is no worse for coming up on every level.
    pub(crate) fn note_once(&mut self, topic: &'static str, subject: String) {
        let note = Note { topic, subject };
        if !self.output.notes.contains_key(&note) {
            self.output.note(topic, &note.subject);
        }
    }

    /// Records something amiss.
    pub fn note(&mut self, topic: &'static str, subject: impl Into<String>) {
        let subject = subject.into();
        self.charge(16 * CALL + subject.len() * 4 * BYTE);
        self.output.note(topic, &subject);
    }
}
