//! Sends the player list's heartbeats and changes, and drops clients.

use pegasus_server::{Action, Result, Server};
use pegasus_vm::Entity;

use super::delivery::change;
use crate::Slot;
use crate::bindings::state::State;
use crate::players::Reason;

/// Gives the clients that have timed out.
pub(super) fn update(state: &mut State) -> Vec<Slot> {
    let Some(list) = &mut state.players else { return Vec::new() };
    if state.now >= state.next_heartbeat {
        for client in state.clients.values_mut() {
            client.players.update(state.now, &mut state.up);
        }
        let times = state.clients.values().map(|client| client.players.next_heartbeat);
        state.next_heartbeat = times.min().unwrap_or_default();
    }
    list.update(state.now, &mut state.down)
}

pub(crate) fn drop_client(server: &mut Server, slot: Slot, reason: Reason) -> Result {
    change(server, |state| {
        state.players.iter_mut().for_each(|list| list.disconnect(slot, reason))
    })?;
    let client = Entity(slot.into());
    if server.is_client(client) { server.act(client, &Action::Leave) } else { Ok(()) }
}
