//! The modules' work at the end of a frame, and their answers to clients' requests.

use pegasus_server::{Action, Result, Server};
use pegasus_vm::Entity;

use super::access::state_mut;
use super::delivery::{change, deliver, garbled};
use super::{doors, loot, players, status_bar, view};
use crate::{Module, Packet};

pub(crate) fn end_frame(server: &mut Server) -> Result {
    let state = state_mut(server);
    if state.up.link.backlog() + state.down.link.backlog() > 0 {
        serve_requests(server)?;
    }
    status_bar::update(server)?;
    loot::update(server)?;
    doors::update(server)?;
    for timed_out in change(server, players::update)? {
        server.act(Entity(timed_out.into()), &Action::Leave)?;
    }
    if server.options().events {
        view::report(server);
        deliver(server)?;
    }
    Ok(())
}

/// Hands the server halves the messages that have reached them.
pub(crate) fn serve_requests(server: &mut Server) -> Result {
    loop {
        let state = state_mut(server);
        let Some(Packet { client, bytes }) = state.up.link.receive() else {
            return deliver(server);
        };
        let entity = Entity(client.into());
        match (Module::of(&bytes), &mut state.doors, &mut state.players) {
            (Some(Module::Doors), Some(doors), _) => {
                doors.server.receive(client, &bytes).map_err(garbled)?;
            }
            (Some(Module::Players), _, Some(players)) => {
                let name = players.receive(client, &bytes, state.now, &mut state.down);
                if let Some(name) = name.map_err(garbled)? {
                    server.rename(entity, &name)?;
                }
            }
            _ => loot::serve_request(server, client, &bytes)?,
        }
    }
}
