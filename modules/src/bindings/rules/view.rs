//! Reports what each client has on its screen, as events that carry only the parts that changed.

use std::time::Duration;

use pegasus_server::{Server, json_text};
use pegasus_vm::Entity;
use serde_json::{Map, Value, json};

use super::access::{render_bar, state_mut, with_state};
use crate::bindings::state::{Bar, Client};

const CHAT_LINES: usize = 5;

pub(super) fn report(server: &mut Server) {
    let state = state_mut(server);
    let mut stale = Vec::new();
    for (&slot, Client { view, doors, players, .. }) in &mut state.clients {
        let timed = (doors.state(state.now.into()), players.notices(state.now).count());
        if view.stale || view.timed != timed {
            (view.stale, view.timed) = (false, timed);
            stale.push(slot);
        }
    }
    for slot in stale {
        let changed: Map<String, Value> = with_state(server, |state, server| {
            let client = &state.clients[&slot];
            let parts = parts(client, server, state.now).into_iter();
            let changed = parts.filter(|(name, part)| client.view.parts.get(*name) != Some(part));
            changed.map(|(name, part)| (name.into(), part)).collect()
        });
        if !changed.is_empty() {
            let client = state_mut(server).clients.entry(slot);
            client.and_modify(|client| client.view.parts.extend(changed.clone()));
            server.emit("module_view", Some(Entity(slot.into())), |_| changed.into());
        }
    }
}

fn parts(client: &Client, server: &Server, now: Duration) -> [(&'static str, Value); 9] {
    let bar = Bar::LINES.map(|line| json_text(&render_bar(server, client, line)));
    let panel =
        client.loot.panel().map(|(corpse, items)| json!({ "corpse": corpse, "items": items }));
    [
        ("bar", json!(bar)),
        ("panel", json!(panel)),
        ("sparkles", client.loot.sparkles().collect()),
        ("credits", json!(client.loot.credits())),
        ("inventory", client.loot.inventory().collect()),
        ("chat", client.chat.iter().take(CHAT_LINES).map(|line| json_text(line)).collect()),
        ("doors", json!(client.doors.state(now.into()))),
        ("players", client.players.list().map(|(_, name)| json_text(name)).collect()),
        ("feed", client.players.notices(now).map(|notice| json_text(&notice.text())).collect()),
    ]
}
