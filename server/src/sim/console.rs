//! The server's console: the commands of `quake.rc`, its configs, and `localcmd`.

use super::client_commands::{chat_line, kick};
use super::level_change::{Arrivals, LevelChange, change_level};
use crate::state::cvars::Cvars;
use crate::{Destination, Message, Result, Server};
use pegasus_text::{Words, cvar_number, decode, readable};
use std::sync::Arc;

/// In one frame. A level that restarts itself at once would hang a real engine; here the rest wait.
const MAX_LEVEL_CHANGES: usize = 4;
/// Of cvars, and of aliases.
const MAX_NAMES: usize = 4096;
/// What id's `quake.rc` does for a server.
const STOCK_RC: &[u8] = b"exec default.cfg; exec config.cfg; exec autoexec.cfg";

fn words(command: &[u8]) -> Vec<&[u8]> {
    Words::new(command).map(|word| word.text).collect()
}

impl Server {
    /// Runs the commands that the mod has left, up to a `wait`, once for each frame. If they change
    /// the level, the clients then enter the new one. [`Server::frame`] calls this; call it first to
    /// keep a level's loading out of a timing.
    pub fn run_console(&mut self) -> Result {
        if std::mem::replace(&mut self.state.commands.done, true) {
            return Ok(());
        }
        let (mut arrivals, mut changes) = (Arrivals::default(), 0);
        while changes < MAX_LEVEL_CHANGES
            && let Some(command) = self.state.commands.next_command()
        {
            let words = words(&command);
            let Some((verb, arguments)) = words.split_first() else { continue };
            let owned = |map: &[u8]| String::from_utf8_lossy(map).into_owned();
            let mut change = None;
            match (verb.to_ascii_lowercase().as_slice(), arguments) {
                (b"wait", _) => break,
                (b"echo", _) => self.print(&[arguments, &[&b"\n"[..]]].concat().join(&b' ')),
                (b"say", [_, ..]) => say(self, &command),
                (b"kick", _) => kick(self, None, arguments)?,
                (b"restart", _) => change = Some(LevelChange::Restart),
                (b"changelevel", [map]) => change = Some(LevelChange::NextLevel(owned(map))),
                (b"map", [map, ..]) => {
                    change =
                        Some(LevelChange::NewGame(owned(map.strip_suffix(b".bsp").unwrap_or(map))));
                }
                _ if configure(self, &words) => {}
                _ => self.note("console commands that pegasus does not run", readable(verb)),
            }
            if let Some(change) = change {
                change_level(self, &change, &mut arrivals)?;
                changes += 1;
            }
        }
        end_commands(self);
        arrivals.enter(self)
    }
}

/// A dedicated server speaks under its `hostname`.
fn say(server: &mut Server, command: &[u8]) {
    let mut words = Words::new(command);
    words.next();
    let speaker = [b"<", server.cvar_text("hostname").unwrap_or_default()].concat();
    let line = chat_line(&speaker, b"> ", words.rest().trim_ascii_start());
    server.send(Destination::Each, Message::Chat(line));
}

/// Takes the cvars and aliases of the game's configs, and then the caller's cvars. Configs are
/// mostly for a client, so what else they say is passed over in silence.
pub(crate) fn run_configs(server: &mut Server) {
    let before = server.state.cvars.clone();
    let rc = server.find_file(b"quake.rc");
    server.state.commands.expand(&decode(rc.as_ref().map_or(STOCK_RC, |found| &found.bytes)));
    while let Some(command) = server.state.commands.next_command() {
        configure(server, &words(&command));
    }
    end_commands(server);
    let forced = server.options.cvars.clone();
    let is_forced = |name: &[u8]| forced.iter().any(|(forced, _)| forced.as_bytes() == name);
    for (name, text) in server.state.cvars.changes_from(&before) {
        if !is_forced(&name) {
            let setting = format!("{} {}", readable(&name), readable(&text));
            server.note("cvars changed by quake.rc and its configs", setting);
        }
    }
    for (name, text) in forced {
        server.state.cvars.set(name.as_bytes(), text.as_bytes());
    }
}

fn end_commands(server: &mut Server) {
    if server.state.commands.end_frame() {
        server.note(
            "output dropped",
            "console commands that run each other without end, or fill 8 MiB",
        );
    }
}

/// Runs a command that concerns configs, aliases or cvars, and says whether it was one.
fn configure(server: &mut Server, words: &[&[u8]]) -> bool {
    let Some((&verb, arguments)) = words.split_first() else { return true };
    let lowered = verb.to_ascii_lowercase();
    match (lowered.as_slice(), arguments) {
        (b"exec", [file]) => {
            let found = server.find_file(file);
            server.state.commands.expand(&decode(found.as_ref().map_or(&[], |found| &found.bytes)));
        }
        (b"alias", [name, body @ ..]) if !body.is_empty() => {
            let (name, aliases) =
                (name.to_ascii_lowercase(), Arc::make_mut(&mut server.state.commands.aliases));
            if aliases.len() < MAX_NAMES || aliases.contains_key(&name) {
                aliases.insert(name, body.join(&b' '));
            } else {
                server.note("aliases dropped at the limit of 4,096", readable(&name));
            }
        }
        (b"unalias", [name]) => {
            _ = Arc::make_mut(&mut server.state.commands.aliases).remove(&name.to_ascii_lowercase())
        }
        (b"unaliasall", _) => server.state.commands.aliases = Arc::default(),
        (b"reset", [name]) => {
            let default = Cvars::defaults().find(|(known, _)| known == name);
            default.into_iter().for_each(|(name, text)| server.set_cvar(name, text));
        }
        (b"set" | b"seta", [name, value, ..]) => _ = create_cvar(server, name, value),
        (b"toggle" | b"inc" | b"cycle", [name, values @ ..])
            if server.state.cvars.text(name).is_some() =>
        {
            let stepped = step_cvar(&server.state.cvars, &lowered, name, values);
            stepped.into_iter().for_each(|text| server.set_cvar(name, &text));
        }
        _ => match server.state.commands.aliases.get(&lowered).cloned() {
            Some(body) => server.state.commands.expand(&body),
            None if server.state.cvars.text(verb).is_none() => return false,
            None => arguments.iter().take(1).for_each(|text| server.set_cvar(verb, text)),
        },
    }
    true
}

/// What QuakeSpasm's `toggle`, `inc` or `cycle` makes of a cvar.
fn step_cvar(cvars: &Cvars, verb: &[u8], name: &[u8], values: &[&[u8]]) -> Option<Vec<u8>> {
    let number = cvars.number(name);
    let is_current = |value: &&[u8]| match cvar_number(value) {
        0.0 => cvars.text(name) == Some(value),
        listed => listed == number,
    };
    let number = match (verb, values) {
        (b"toggle", []) => f32::from(number == 0.0),
        (b"inc", []) => number + 1.0,
        (b"inc", [amount]) => number + cvar_number(amount),
        (b"cycle", [_, ..]) => {
            let next = values.iter().position(is_current).map_or(0, |at| (at + 1) % values.len());
            return Some(values[next].to_vec());
        }
        _ => return None,
    };
    Some(format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').into())
}

/// Sets a cvar that need not exist, and says whether there was room for it.
pub(crate) fn create_cvar(server: &mut Server, name: &[u8], value: &[u8]) -> bool {
    let has_room = server.state.cvars.text(name).is_some() || server.state.cvars.len() < MAX_NAMES;
    if has_room {
        server.set_cvar(name, value);
    } else {
        server.note("cvars dropped at the limit of 4,096", readable(name));
    }
    has_room
}
