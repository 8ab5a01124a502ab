//! What each client has on its screen, as events that carry only the parts that changed.

use std::time::Duration;

use pegasus_server::{Result, Server, json_text};
use pegasus_vm::Entity;
use serde_json::{Map, Value, json};

use super::game::{Game, Seat};
use crate::status_bar::Line;

const CHAT_LINES: usize = 5;

/// What was last reported of one client.
#[derive(Default)]
pub(super) struct View {
    /// Whether a message or a name may have changed it.
    pub(super) stale: bool,
    /// The doors and the length of the feed, which change with time alone.
    timed: (u8, usize),
    parts: Map<String, Value>,
}

pub(super) fn report(game: &mut Game, server: &mut Server) -> Result {
    for (&slot, seat) in &mut game.seats {
        let timed = (seat.doors.state(game.now.into()), seat.players.notices(game.now).count());
        if !std::mem::take(&mut seat.view.stale) && timed == seat.view.timed {
            continue;
        }
        seat.view.timed = timed;
        let mut changed = Map::new();
        for (name, part) in parts(seat, server, game.now) {
            if seat.view.parts.get(name) != Some(&part) {
                seat.view.parts.insert(name.into(), part.clone());
                changed.insert(name.into(), part);
            }
        }
        if !changed.is_empty() {
            server.emit("module_view", Some(Entity(slot.into())), |_| changed.into());
        }
    }
    Ok(())
}

fn parts(seat: &Seat, server: &Server, now: Duration) -> [(&'static str, Value); 9] {
    let bar = [Line::First, Line::Second].map(|line| json_text(&seat.render(server, line)));
    let panel =
        seat.loot.panel().map(|(corpse, items)| json!({ "corpse": corpse, "items": items }));
    [
        ("bar", json!(bar)),
        ("panel", json!(panel)),
        ("sparkles", seat.loot.sparkles().collect()),
        ("credits", json!(seat.loot.credits())),
        ("inventory", seat.loot.inventory().collect()),
        ("chat", seat.chat.iter().take(CHAT_LINES).map(|line| json_text(line)).collect()),
        ("doors", json!(seat.doors.state(now.into()))),
        ("players", seat.players.list().map(|(_, name)| json_text(name)).collect()),
        ("feed", seat.players.notices(now).map(|notice| json_text(&notice.text())).collect()),
    ]
}
