//! The commands that a client may send. None reaches the server's console.

use crate::rate::Rate;
use crate::seat::{Seat, Stage};
use pegasus_server::{Action, Server, Signon};
use pegasus_text::{Words, leading_number, readable};
use std::time::Duration;

/// Commands beyond this wait their turn.
const COMMANDS: Rate = Rate { burst: 32, per_second: 10 };
const MAX_COMMAND_BYTES: usize = 255;
/// As in Quake.
const MAX_NAME_BYTES: usize = 15;
const MAX_COLOUR: u8 = 13;

/// What a client says of itself before it joins.
pub(crate) struct Profile {
    pub(crate) name: Vec<u8>,
    colours: [u8; 2],
}

impl Default for Profile {
    fn default() -> Self {
        Self { name: b"unconnected".to_vec(), colours: [0; 2] }
    }
}

impl Seat {
    /// Runs the commands that wait, and says whether one asked who is playing.
    pub(crate) fn run_commands(&mut self, server: &mut Server, now: Duration) -> bool {
        let mut wants_status = false;
        while !self.is_leaving()
            && let Some(mut text) =
                self.commands.pop_front_if(|_| self.command_limiter.allows(COMMANDS, now))
        {
            text.retain(|byte| !byte.is_ascii_control());
            text.truncate(MAX_COMMAND_BYTES);
            let words: Vec<_> = Words::new(&text).map(|word| word.text).collect();
            let Some((verb, arguments)) = words.split_first() else { continue };
            match verb.to_ascii_lowercase().as_slice() {
                b"prespawn" => _ = server.answer_signon(self.client, Signon::Prespawn),
                b"spawn" => self.spawn(server),
                b"begin" if server.answer_signon(self.client, Signon::Begin) => {
                    self.stage = Stage::Playing;
                }
                b"name" => self.rename(&arguments.join(&b' ')),
                b"color" => self.recolour(arguments),
                b"status" | b"ping" => wants_status = true,
                // Engines announce these, which nothing here uses.
                b"begin" | b"rate" | b"rate_burstsize" | b"pmodel" => {}
                _ if !self.has_joined => {}
                b"say" | b"say_team" | b"tell" | b"kill" => {
                    self.tell_console(&readable(&text));
                    self.actions.push(Action::Command(text));
                }
                _ if server.vm.program().function(b"SV_ParseClientCommand").is_some() => {
                    self.actions.push(Action::Command(text));
                }
                _ => self.link.print(&[b"This server does not take ", *verb].concat()),
            }
        }
        wants_status
    }

    /// The game keeps its players through a change of level, so only the first `spawn` joins.
    fn spawn(&mut self, server: &mut Server) {
        if server.answer_signon(self.client, Signon::Spawn) && !self.has_joined {
            let Profile { name, colours } = &self.profile;
            self.actions.push(Action::Connect(name.clone(), *colours));
            self.has_joined = true;
            self.tell_console(&format!("joined from {}", self.link.address));
        }
    }

    fn rename(&mut self, name: &[u8]) {
        // Mods paste names into console commands, which these would end.
        let safe = name.iter().copied().filter(|byte| !b"\";".contains(byte));
        let name: Vec<u8> = safe.take(MAX_NAME_BYTES).collect();
        if name.trim_ascii().is_empty() || name == self.profile.name {
            return;
        }
        if self.overlay.screen.is_listed {
            self.actions.push(Action::Verb("rename", vec![name.clone()]));
        } else if self.has_joined {
            self.actions.push(Action::Command([b"name \"", &name[..], b"\""].concat()));
        }
        self.profile.name = name;
    }

    fn recolour(&mut self, arguments: &[&[u8]]) {
        let (&[shirt @ trousers] | &[shirt, trousers, ..]) = arguments else { return };
        let colours = [shirt, trousers].map(|it| (leading_number(it) as u8 & 15).min(MAX_COLOUR));
        if std::mem::replace(&mut self.profile.colours, colours) != colours && self.has_joined {
            let [shirt, trousers] = colours;
            self.actions.push(Action::Command(format!("color {shirt} {trousers}").into()));
        }
    }
}
