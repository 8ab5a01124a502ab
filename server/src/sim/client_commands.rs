//! The commands that a player types.

use super::cheats::cheat;
use super::client_fields::show_colours;
use super::clients::drop_client;
use crate::host::budget::CALL;
use crate::{Destination, Message, Result, Server};
use pegasus_protocol::Write;
use pegasus_text::{Words, cvar_number, leading_integer, readable};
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
    let is_local = !server.client(client).is_remote;
    let may_cheat = is_local && server.globals().deathmatch == 0.0;
    match (verb.as_slice(), &arguments[..]) {
        (b"kill", _) if server.entity(client).health > 0.0 => {
            let this = server.globals().this;
            let function = server.required("ClientKill", server.globals().client_kill);
            server.enter(function, client)?;
            server.globals_mut().this = this;
        }
        (b"kill", _) => reply(server, client, "Can't suicide -- already dead!\n"),
        (b"name", [first, more @ ..]) => {
            let name = if more.is_empty() { first } else { typed };
            server.rename(client, &name[..name.len().min(MAX_NAME_BYTES)])?;
            server.entity_mut(client).netname = server.client(client).name;
        }
        (b"color", [shirt, more @ ..]) => {
            let colour = |text| (leading_integer(text) as u8 & 15).min(13);
            set_colours(server, client, colour(shirt) << 4 | colour(more.first().unwrap_or(shirt)));
        }
        (b"say" | b"say_team", [_, ..]) => say(server, client, typed, verb == b"say_team"),
        (b"tell", [name, _, ..]) => tell(server, client, name, typed),
        (b"pause", _) if is_local => pause(server, client),
        (b"kick", _) if may_cheat => kick(server, Some(client), &arguments)?,
        _ if may_cheat && cheat(server, client, &verb, &arguments) => {}
        _ => server.note("players' commands that did nothing", readable(&verb)),
    }
    Ok(())
}

pub(super) fn reply(server: &mut Server, client: Entity, text: impl Into<Vec<u8>>) {
    server.send(Destination::One(client), Message::Print(text.into()));
}

/// What was typed, without the quotes around it, as a line that starts with who said it.
pub(super) fn chat_line(speaker: &[u8], separator: &[u8], typed: &[u8]) -> Vec<u8> {
    let said = match typed.strip_prefix(b"\"") {
        Some(quoted) => quoted.strip_suffix(b"\"").unwrap_or(quoted),
        None => typed,
    };
    [speaker, separator, said, b"\n"].concat()
}

#[doc(alias = "Host_Say")]
fn say(server: &mut Server, speaker: Entity, typed: &[u8], to_team: bool) {
    let line = chat_line(server.client_name(speaker), b": ", typed);
    let is_ally = |&client: &Entity| server.entity(client).team == server.entity(speaker).team;
    let listeners = match to_team && server.cvar("teamplay") != 0.0 {
        true => server.clients().filter(is_ally).map(Destination::One).collect(),
        false => vec![Destination::Each],
    };
    for listener in listeners {
        server.send(listener, Message::Chat(line.clone()));
    }
}

fn client_named(server: &Server, name: &[u8]) -> Option<Entity> {
    server.clients().find(|&client| server.client_name(client).eq_ignore_ascii_case(name))
}

/// As in the engine, the line has the listener's name in it too.
#[doc(alias = "Host_Tell_f")]
fn tell(server: &mut Server, speaker: Entity, name: &[u8], typed: &[u8]) {
    if let Some(listener) = client_named(server, name) {
        reply(server, listener, chat_line(server.client_name(speaker), b": ", typed));
    }
}

#[doc(alias = "Host_Pause_f")]
fn pause(server: &mut Server, client: Entity) {
    const SVC_SETPAUSE: i32 = 24;
    if server.cvar("pausable") == 0.0 {
        return reply(server, client, "Pause not allowed.\n");
    }
    server.state.paused ^= true;
    let did: &[u8] = if server.state.paused { b" paused" } else { b" unpaused" };
    let line = [server.client_name(client), did, b" the game\n"].concat();
    server.send(Destination::Each, Message::Print(line));
    for byte in [SVC_SETPAUSE, server.state.paused.into()] {
        server.send(Destination::All, Message::Write(Write::Byte(byte)));
    }
}

/// `kick NAME` or `kick # SLOT`, and perhaps a reason. The console has no `kicker`.
#[doc(alias = "Host_Kick_f")]
pub(super) fn kick(server: &mut Server, kicker: Option<Entity>, arguments: &[&[u8]]) -> Result {
    let (target, reason) = match arguments {
        [b"#", slot, reason @ ..] => (Some(Entity(cvar_number(slot) as u32)), reason),
        [name, reason @ ..] => (client_named(server, name), reason),
        [] => return Ok(()),
    };
    let Some(target) = target.filter(|&it| server.is_client(it) && Some(it) != kicker) else {
        return Ok(());
    };
    let kicker = kicker.map_or(&b"Console"[..], |kicker| server.client_name(kicker));
    let colon: &[u8] = if reason.is_empty() { b"" } else { b": " };
    let line = [b"Kicked by ", kicker, colon, &reason.join(&b' '), b"\n"].concat();
    reply(server, target, line);
    drop_client(server, target)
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
