//! The server's console: lines typed at standard input, and notes as they come up.

use crate::io;
use pegasus_server::{Note, Server};
use std::collections::BTreeSet;
use std::io::{BufRead, Read};
use std::sync::mpsc::{Receiver, sync_channel};

const MAX_LINE_BYTES: u64 = 1024;

pub(super) struct Terminal {
    lines: Receiver<Vec<u8>>,
    told: BTreeSet<Note>,
}

impl Terminal {
    /// The end of standard input ends nothing else, so that a server can run as a service.
    pub(super) fn open() -> Self {
        let (sender, lines) = sync_channel(0);
        std::thread::spawn(move || {
            let mut input = std::io::stdin().lock();
            loop {
                let mut line = Vec::new();
                let read = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
                let is_cut = line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n");
                if is_cut && input.skip_until(b'\n').is_ok() {
                    io::report(&format!("note: a command may have {MAX_LINE_BYTES} bytes\n"));
                } else if !matches!(read, Ok(1..)) || sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self { lines, told: BTreeSet::new() }
    }

    pub(super) fn next_line(&self) -> Option<Vec<u8>> {
        self.lines.try_recv().ok()
    }

    /// Reports each note once, when it first comes up.
    pub(super) fn report_notes(&mut self, server: &Server) {
        if server.output.notes.len() > self.told.len() {
            let mut new = server.output.notes.clone();
            new.retain(|note, _| self.told.insert(note.clone()));
            io::report(&crate::run::notes_text("", &new));
        }
    }
}
