//! The commands of whoever runs the server.

use crate::Host;
use crate::seat::{Exit, Stage};
use pegasus_server::{Action, FileError, Files, Server};
use pegasus_text::readable;
use pegasus_vm::Entity;
use std::ops::ControlFlow;
use std::time::Duration;

const HELP: &str = "\
status           who is playing
say TEXT         tell the players something
kick NAME, #N    drop a player
changelevel MAP  go on to a map; `map` starts a new game there
restart          start this level again
CVAR [VALUE]     show or set a cvar
quit             stop the server";

/// Refuses a map that clients could not load, with the cure.
pub fn check_map(files: &Files, name: &str) -> Result<(), String> {
    let shown = readable(name.as_bytes());
    match files.read(&format!("maps/{name}.bsp")) {
        Ok(_) => Ok(()),
        Err(FileError::Missing { .. }) => Err(format!(
            "there is no maps/{shown}.bsp for clients to load; compile the map with qbsp, and put \
             the .bsp in the maps folder of the server's game and of each player's"
        )),
        Err(error) => Err(error.to_string()),
    }
}

impl Host {
    /// Runs a line typed at the server's console. It breaks on `quit`.
    pub fn command(&mut self, server: &Server, line: &[u8], now: Duration) -> ControlFlow<()> {
        let line = line.trim_ascii();
        let (verb, rest) = line.split_at(line.iter().take_while(|it| **it > b' ').count());
        let rest = unquoted(rest.trim_ascii());
        match verb.to_ascii_lowercase().as_slice() {
            b"" => {}
            b"quit" | b"exit" => return ControlFlow::Break(()),
            b"help" => self.log.extend(HELP.lines().map(String::from)),
            b"status" => self.log.extend(self.status(server, now, true)),
            b"kick" => self.kick(server, rest, now),
            b"say" => {
                let host = server.cvar_text("hostname").unwrap_or_default();
                // The first byte makes it chat, which clients colour and announce.
                let text = [b"\x01<", host, b"> ", &rest[..rest.len().min(255)]].concat();
                let playing = self.seats.iter_mut().filter(|seat| seat.stage == Stage::Playing);
                playing.for_each(|seat| seat.link.print(&text));
            }
            b"map" | b"changelevel"
                if let Err(refusal) =
                    check_map(&server.options().files, &String::from_utf8_lossy(rest)) =>
            {
                self.log.push(refusal);
            }
            name if let (b"", Some(value)) = (rest, server.cvar_text(name))
                && verb == line =>
            {
                self.log.push(format!("{} is \"{}\"", readable(name), readable(value)));
            }
            _ => self.actions.push((Entity::WORLD, Action::Console(line.to_vec()))),
        }
        ControlFlow::Continue(())
    }

    fn kick(&mut self, server: &Server, who: &[u8], now: Duration) {
        let number = who.strip_prefix(b"#").and_then(|it| readable(it).trim().parse().ok());
        let is_named = |&client: &Entity| {
            readable(server.client_name(client)).eq_ignore_ascii_case(&readable(who))
        };
        let client = number.map(Entity).or_else(|| server.clients().find(is_named));
        match (self.seats.iter_mut().find(|seat| Some(seat.client) == client), client) {
            (Some(seat), _) => seat.leave(Exit::Kicked("by the console"), now),
            (_, Some(bot)) if server.is_client(bot) => {
                self.actions.push((bot, Action::Verb("kick", Vec::new())));
            }
            _ => self.log.push(format!("there is no player `{}`; see `status`", readable(who))),
        }
    }
}

fn unquoted(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\"").and_then(|text| text.strip_suffix(b"\"")).unwrap_or(text)
}
