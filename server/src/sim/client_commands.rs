//! The commands that a player types.

use super::client_fields::show_colours;
use crate::host::budget::CALL;
use crate::{Destination, Flags, Message, MoveType, Result, Server};
use glam::Vec3;
use pegasus_text::{Words, cvar_number, leading_integer, leading_number, readable};
use pegasus_vm::Entity;

/// As in Quake.
const MAX_NAME_BYTES: usize = 15;

/// Gives a command to the mod's `SV_ParseClientCommand`, which may pass it back by
/// `clientcommand`. A mod without one leaves all to the engine.
pub(crate) fn offer_command(server: &mut Server, client: Entity, text: &[u8]) -> Result {
    match server.vm.program().function(b"SV_ParseClientCommand") {
        Some(parse) if server.is_client(client) => {
            let text = server.temporary(text)?;
            server.vm.set_argument(0, text);
            server.enter(parse, client)
        }
        _ => run_client_command(server, client, text),
    }
}

pub(crate) fn run_client_command(server: &mut Server, client: Entity, text: &[u8]) -> Result {
    let mut words = Words::new(text.split(|&byte| byte == b'\n').next().unwrap_or_default());
    let (true, Some(verb)) = (server.is_client(client), words.next()) else { return Ok(()) };
    // The engine's `Cmd_Args`: the rest as it was typed.
    let typed = words.rest().trim_ascii_start();
    let arguments: Vec<_> = words.map(|word| word.text).collect();
    server.charge((1 + arguments.len()) * CALL);
    let verb = verb.text.to_ascii_lowercase();
    let may_cheat = server.globals().deathmatch == 0.0 && !server.client(client).is_remote;
    match (verb.as_slice(), &arguments[..]) {
        (b"kill", _) if server.entity(client).health > 0.0 => {
            let this = server.globals().this;
            server.enter(server.globals().client_kill, client)?;
            server.globals_mut().this = this;
        }
        (b"name", [first, more @ ..]) => {
            let name = if more.is_empty() { first } else { typed };
            server.rename(client, &name[..name.len().min(MAX_NAME_BYTES)])?;
            server.entity_mut(client).netname = server.client(client).name;
        }
        (b"color", [shirt, more @ ..]) => {
            let colour = |text| (leading_integer(text) as u8 & 15).min(13);
            set_colours(server, client, colour(shirt) << 4 | colour(more.first().unwrap_or(shirt)));
        }
        (b"say" | b"say_team", [_, ..]) => say(server, client, typed, verb == b"say_team")?,
        (b"tell", [name, words @ ..]) => tell(server, client, name, &words.join(&b' ')),
        _ if may_cheat && cheat(server, client, &verb, &arguments) => {}
        _ => server.note("players' commands that did nothing", readable(&verb)),
    }
    Ok(())
}

#[doc(alias = "Host_Say")]
fn say(server: &mut Server, speaker: Entity, typed: &[u8], to_team: bool) -> Result {
    let said = match typed.strip_prefix(b"\"") {
        Some(quoted) => quoted.strip_suffix(b"\"").unwrap_or(quoted),
        None => typed,
    };
    let line = [server.client_name(speaker), b": ", said, b"\n"].concat();
    let is_ally = |&client: &Entity| server.entity(client).team == server.entity(speaker).team;
    let listeners = match to_team && server.cvar("teamplay") != 0.0 {
        true => server.clients().filter(is_ally).map(Destination::One).collect(),
        false => vec![Destination::Each],
    };
    for listener in listeners {
        server.send(listener, Message::Chat(line.clone()));
    }
    Ok(())
}

#[doc(alias = "Host_Tell_f")]
fn tell(server: &mut Server, speaker: Entity, name: &[u8], said: &[u8]) {
    let line = [server.client_name(speaker), b": ", said, b"\n"].concat();
    let listener = server.clients().find(|&it| server.client_name(it).eq_ignore_ascii_case(name));
    if let Some(listener) = listener {
        server.send(Destination::One(listener), Message::Chat(line));
    }
}

/// Runs a cheat, and says whether the command was one. Without a value, a mode is toggled.
#[doc(alias = "Host_God_f", alias = "Host_Noclip_f", alias = "Host_SetPos_f")]
fn cheat(server: &mut Server, client: Entity, verb: &[u8], arguments: &[&[u8]]) -> bool {
    let fields = server.entity_mut(client);
    let turns_on =
        |is_on: bool| arguments.first().map_or(!is_on, |value| cvar_number(value) != 0.0);
    let vector =
        |at: usize| Vec3::from([0, 1, 2].map(|part| leading_number(arguments[at + part]) as f32));
    match (verb, arguments.len()) {
        (b"god" | b"notarget", 0 | 1) => {
            let bit = if verb == b"god" { Flags::GOD_MODE } else { Flags::NO_TARGET };
            if turns_on(fields.flags.any(bit)) {
                fields.flags.insert(bit)
            } else {
                fields.flags.remove(bit)
            }
        }
        (b"noclip" | b"fly", 0 | 1) => {
            let mode = if verb == b"fly" { MoveType::FLY } else { MoveType::NOCLIP };
            fields.movetype = if turns_on(fields.movetype == mode) { mode } else { MoveType::WALK };
        }
        (b"setpos", count @ (3 | 6)) => {
            (fields.movetype, fields.velocity, fields.origin) =
                (MoveType::NOCLIP, Vec3::ZERO, vector(0));
            if count == 6 {
                (fields.angles, fields.fixangle) = (vector(3), 1.0);
            }
            server.link(client);
        }
        _ => return false,
    }
    true
}

pub(crate) fn set_colours(server: &mut Server, client: Entity, colours: u8) {
    server.client_mut(client).colours = colours;
    server.entity_mut(client).team = team_of(colours);
    show_colours(server, client);
}

/// One more than the colour of the trousers.
pub(super) fn team_of(colours: u8) -> f32 {
    f32::from(colours % 16 + 1)
}
