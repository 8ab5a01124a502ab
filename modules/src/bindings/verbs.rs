//! What an input script can make a client do.

use pegasus_server::{Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault};

use super::rules::{self, change, with_state};
use crate::players::Reason;
use crate::{Slot, loot};

pub(super) fn run(server: &mut Server, client: Entity, verb: &str, words: &[Vec<u8>]) -> Result {
    let slot = client.0 as Slot;
    match verb {
        "kick" => rules::players::drop_client(server, slot, Reason::Kicked),
        "timeout" => rules::players::drop_client(server, slot, Reason::TimedOut),
        "rename" | "silent" => player_list_verb(server, slot, verb, words),
        _ => loot_verb(server, slot, verb, words),
    }?;
    rules::serve_requests(server)
}

fn player_list_verb(server: &mut Server, slot: Slot, verb: &str, words: &[Vec<u8>]) -> Result {
    change(server, |state| {
        state.wake_players();
        match (verb, words.first().map_or(&b"1"[..], Vec::as_slice)) {
            ("rename", name) => state.clients[&slot].players.register(name, &mut state.up),
            (_, on @ (b"0" | b"1")) => state.silence(slot, on == b"1"),
            (_, other) => {
                let other = readable(other);
                return Err(Fault::new(format!("`{verb}` takes 0 or 1, not `{other}`")));
            }
        }
        Ok(())
    })?
}

/// Sends a client's request. With no corpse named, it is the open one or else the nearest sparkle.
fn loot_verb(server: &mut Server, slot: Slot, verb: &str, words: &[Vec<u8>]) -> Result {
    let corpse = match words.get(usize::from(verb == "take")).map(|word| readable(word)) {
        Some(word) => word.parse().map_err(|_| {
            Fault::new(format!("`{verb}` takes a corpse's entity number, not `{word}`"))
        })?,
        None => with_state(server, |state, server| {
            let client = &state.clients.get(&slot)?.loot;
            let open = client.panel().filter(|_| verb != "open").map(|(corpse, _)| corpse);
            open.or_else(|| nearest_sparkle(server, slot, client))
        })
        .unwrap_or(0),
    };
    change(server, |state| {
        let Some(client) = state.clients.get_mut(&slot) else { return };
        let (client, up) = (&mut client.loot, &mut state.up);
        match (verb, words) {
            ("open", _) => client.open(corpse, up),
            ("take", [item, ..]) => client.take(corpse, &state.loot.spelling(item), up),
            ("takeall", _) => client.take_all(corpse, up),
            _ => client.close(up),
        }
    })
}

fn nearest_sparkle(server: &Server, slot: Slot, client: &loot::Client) -> Option<loot::Entity> {
    let here = server.entity(Entity(slot.into())).origin;
    let away = |&corpse: &u32| server.entity(Entity(corpse)).centre().distance(here);
    let known = client.sparkles().filter(|&corpse| server.is_live(Entity(corpse)));
    known.min_by(|a, b| away(a).total_cmp(&away(b)))
}
