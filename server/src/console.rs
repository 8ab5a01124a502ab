//! The server's console: the commands of `quake.rc`, its configs, and `localcmd`.

use crate::travel::Journey;
use crate::{Result, Server};
use pegasus_text::{Words, decode, readable};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// How much text may wait, and how much `exec` and aliases may add to it in one frame.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// What an `exec` or an alias counts as at least, so that a loop of them ends soon.
const LEAST_EXPANSION: usize = 4096;
/// As in Quake, the rest of a longer command is dropped.
const MAX_COMMAND_BYTES: usize = 1023;
/// Of cvars, and of aliases.
const MAX_NAMES: usize = 4096;
/// What id's `quake.rc` does for a server.
const STOCK_RC: &[u8] = b"exec default.cfg; exec config.cfg; exec autoexec.cfg";

#[derive(Debug, Default)]
pub(crate) struct Console {
    waiting: VecDeque<u8>,
    aliases: FxHashMap<Vec<u8>, Vec<u8>>,
    /// What `exec` and aliases have added in this frame.
    expanded: usize,
    overflowed: bool,
    /// Whether the coming frame's commands have run.
    pub(crate) done: bool,
}

impl Console {
    /// Adds text, which need not be a whole command, after all that waits.
    pub(crate) fn append(&mut self, text: &[u8]) {
        self.overflowed |= self.waiting.len() + text.len() > MAX_TEXT_BYTES;
        if !self.overflowed {
            self.waiting.extend(text);
        }
    }

    /// Adds commands in front of all that waits.
    fn expand(&mut self, text: &[u8]) {
        self.expanded += text.len().max(LEAST_EXPANSION);
        self.overflowed |= self.expanded.max(self.waiting.len() + text.len()) > MAX_TEXT_BYTES;
        if !self.overflowed {
            text.iter().chain(b"\n").rev().for_each(|&byte| self.waiting.push_front(byte));
        }
    }

    /// A command ends with its line, or at a semicolon outside quotes and comments.
    fn next_command(&mut self) -> Option<Vec<u8>> {
        if self.waiting.is_empty() || self.overflowed {
            return None;
        }
        let (mut command, mut quoted, mut comment) = (Vec::new(), false, false);
        while let Some(byte) = self.waiting.pop_front() {
            match byte {
                b'\n' | b'\r' => break,
                b';' if !quoted && !comment => break,
                b'"' => quoted = !quoted,
                b'/' if !quoted && self.waiting.front() == Some(&b'/') => comment = true,
                _ => {}
            }
            if !comment && command.len() < MAX_COMMAND_BYTES {
                command.push(byte);
            }
        }
        Some(command)
    }
}

pub(crate) fn words(command: &[u8]) -> Vec<&[u8]> {
    Words::new(command).map(|word| word.text).collect()
}

impl Server {
    /// Takes the cvars and aliases of the game's configs, and then the caller's cvars. Configs are
    /// mostly for a client, so what else they say is passed over in silence.
    pub(crate) fn run_configs(&mut self) {
        let before = self.cvars.clone();
        let rc = self.find_file(b"quake.rc");
        self.console.expand(&decode(rc.as_ref().map_or(STOCK_RC, |found| &found.bytes)));
        while let Some(command) = self.console.next_command() {
            self.configure(&words(&command));
        }
        self.end_commands();
        let forced = self.options.cvars.clone();
        let is_forced = |name: &[u8]| forced.iter().any(|(forced, _)| forced.as_bytes() == name);
        for (name, text) in self.cvars.changes_from(&before) {
            if !is_forced(&name) {
                let setting = format!("{} {}", readable(&name), readable(&text));
                self.note("cvars changed by quake.rc and its configs", setting);
            }
        }
        for (name, text) in forced {
            self.cvars.set(name.as_bytes(), text.as_bytes());
        }
    }

    /// Runs the commands that the mod has left, up to a `wait` or a change of level, once for each
    /// frame. [`Server::frame`] does so too; call it first to keep a level's loading out of a timing.
    pub fn run_console(&mut self) -> Result {
        if std::mem::replace(&mut self.console.done, true) {
            return Ok(());
        }
        let mut journey = None;
        while journey.is_none()
            && let Some(command) = self.console.next_command()
        {
            let words = words(&command);
            let Some((verb, arguments)) = words.split_first() else { continue };
            let owned = |map: &[u8]| String::from_utf8_lossy(map).into_owned();
            match (verb.to_ascii_lowercase().as_slice(), arguments) {
                (b"wait", _) => break,
                (b"echo", _) => self.print(&[arguments.join(&b' ').as_slice(), b"\n"].concat()),
                (b"restart", _) => journey = Some(Journey::Restart),
                (b"changelevel", [map, ..]) => journey = Some(Journey::Onward(owned(map))),
                (b"map", [map, ..]) => journey = Some(Journey::NewGame(owned(map))),
                _ if self.configure(&words) => {}
                _ => self.note("console commands that pegasus does not run", readable(verb)),
            }
        }
        self.end_commands();
        journey.map_or(Ok(()), |journey| self.travel(&journey))
    }

    fn end_commands(&mut self) {
        self.console.expanded = 0;
        if std::mem::take(&mut self.console.overflowed) {
            self.console.waiting.clear();
            self.note(
                "output dropped",
                "console commands that run each other without end, or fill 8 MiB",
            );
        }
    }

    /// Runs a command that concerns configs, aliases or cvars, and says whether it was one.
    fn configure(&mut self, words: &[&[u8]]) -> bool {
        let Some((&verb, arguments)) = words.split_first() else { return true };
        let lowered = verb.to_ascii_lowercase();
        match (lowered.as_slice(), arguments) {
            (b"exec", [file, ..]) => {
                let found = self.find_file(file);
                self.console.expand(&decode(found.as_ref().map_or(&[], |found| &found.bytes)));
            }
            (b"alias", [name, body @ ..]) => {
                let (name, aliases) = (name.to_ascii_lowercase(), &mut self.console.aliases);
                if aliases.len() < MAX_NAMES || aliases.contains_key(&name) {
                    aliases.insert(name, body.join(&b' '));
                } else {
                    self.note("aliases dropped at the limit of 4,096", readable(&name));
                }
            }
            (b"set" | b"seta", [name, value, ..]) => match self.cvar_named(name) {
                None if self.cvars.len() >= MAX_NAMES => {
                    self.note("cvars dropped at the limit of 4,096", readable(name));
                }
                known => self.cvars.set(known.as_deref().unwrap_or(name), value),
            },
            _ => match (self.console.aliases.get(&lowered).cloned(), self.cvar_named(verb)) {
                (Some(body), _) => self.console.expand(&body),
                (_, Some(name)) => {
                    arguments.iter().take(1).for_each(|text| self.cvars.set(&name, text))
                }
                _ => return false,
            },
        }
        true
    }

    /// The name of the cvar that someone typed, perhaps in capitals.
    fn cvar_named(&self, typed: &[u8]) -> Option<Vec<u8>> {
        let spellings = [typed.to_vec(), typed.to_ascii_lowercase()];
        spellings.into_iter().find(|name| self.cvars.text(name).is_some())
    }
}
