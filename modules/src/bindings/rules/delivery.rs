//! Hands clients the messages that have reached them, and reports each one sent as an event.

use std::fmt::Debug;

use pegasus_server::{Result, Server};
use pegasus_vm::{Entity, Fault};
use serde_json::json;

use super::access::{player_name, state_mut, with_state};
use crate::bindings::cost;
use crate::bindings::state::{Logged, MAX_BACKLOG, State};
use crate::{DecodeError, Module, Packet, Slot, doors, loot, players, status_bar};

/// Changes the state and then delivers, so that a perfect link shows the change at once.
pub(crate) fn change<T>(server: &mut Server, change: impl FnOnce(&mut State) -> T) -> Result<T> {
    let state = state_mut(server);
    let value = change(state);
    if has_mail(state) {
        deliver(server)?;
    }
    Ok(value)
}

/// Reads the state beside the world, and then delivers.
pub(crate) fn read<T>(server: &mut Server, read: impl FnOnce(&State, &Server) -> T) -> Result<T> {
    let value = with_state(server, read);
    deliver(server).map(|()| value)
}

fn has_mail(state: &State) -> bool {
    state.down.link.backlog() > 0 || state.down.needs_report() || state.up.needs_report()
}

pub(crate) fn deliver(server: &mut Server) -> Result {
    loop {
        let state = state_mut(server);
        let Some(packet) = state.down.link.receive() else {
            let quiet = !state.down.needs_report() && !state.up.needs_report();
            return if quiet { Ok(()) } else { report(server) };
        };
        let notice = receive(state, &packet).map_err(garbled)?;
        server.charge(cost::MESSAGE + packet.bytes.len() * cost::BYTE);
        if let Some(notice) = notice {
            add_to_chat(server, packet.client, &notice);
        }
    }
}

/// Gives a message to the client half that it is for. Loot's may bring a line for the chat.
fn receive(
    state: &mut State,
    Packet { client, bytes }: &Packet,
) -> std::result::Result<Option<loot::Notice>, DecodeError> {
    let Some(client) = state.clients.get_mut(client) else { return Ok(None) };
    client.view.stale = true;
    match (Module::of(bytes), &mut client.bar) {
        (Some(Module::Loot), _) => return client.loot.receive(bytes),
        (Some(Module::StatusBar), Some(bar)) => bar.client.receive(bytes)?,
        (Some(Module::Doors), _) => client.doors.receive(bytes, state.now.into(), &mut state.up)?,
        _ => client.players.receive(bytes, state.now)?,
    }
    Ok(None)
}

/// The line keeps the name that the looter has now.
fn add_to_chat(server: &mut Server, reader: Slot, notice: &loot::Notice) {
    let line = with_state(server, |state, server| {
        notice.text(|looter| {
            let slot = Slot::try_from(looter).ok();
            let name = slot.and_then(|slot| player_name(server, &state.clients[&reader], slot));
            name.unwrap_or(b"Someone").to_vec()
        })
    });
    state_mut(server).clients.entry(reader).and_modify(|client| client.add_to_chat(line));
}

pub(super) fn garbled(error: DecodeError) -> Fault {
    Fault::new(format!("the halves of a module disagree: {error}"))
}

/// Emits an event for each message since the last call, and fails if the link has overflowed.
fn report(server: &mut Server) -> Result {
    let State { down, up, .. } = state_mut(server);
    let overflowed = down.overflowed || up.overflowed;
    for (to, log) in [("client", down.drain_log()), ("server", up.drain_log())] {
        for Logged { client, bytes, lost } in log {
            server.emit("module_message", Some(Entity(client.into())), |_| {
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                let (module, message) = (Module::of(&bytes).map(Module::name), describe(&bytes));
                json!({ "module": module, "to": to, "message": message, "bytes": hex, "lost": lost })
            });
        }
    }
    if overflowed {
        let limit = MAX_BACKLOG >> 20;
        return Err(Fault::new(format!("over the limit of {limit} MiB of messages on their way")));
    }
    Ok(())
}

fn describe(bytes: &[u8]) -> Option<String> {
    fn shown(message: impl Debug) -> String {
        format!("{message:?}")
    }
    (status_bar::Message::decode(bytes).map(shown))
        .or_else(|_| loot::Message::decode(bytes).map(shown))
        .or_else(|_| loot::Request::decode(bytes).map(shown))
        .or_else(|_| doors::Message::decode(bytes).map(shown))
        .or_else(|_| doors::Request::decode(bytes).map(shown))
        .or_else(|_| players::Message::decode(bytes).map(shown))
        .or_else(|_| players::Request::decode(bytes).map(shown))
        .ok()
}
