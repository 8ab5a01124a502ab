//! Updates the status bars that are due, with the ray that identifies players.

use std::time::Duration;

use pegasus_bsp::Sweep;
use pegasus_server::{Obstacles, Result, Server, angle_vectors};
use pegasus_vm::Entity;

use super::access::{render_bar, state_mut, with_state};
use crate::Slot;
use crate::bindings::state::{Bar, ModFields, State};
use crate::status_bar::{ID_RANGE, Target};

/// A bar that is due.
struct Due {
    viewer: Slot,
    target: Option<Target>,
    /// What sending its lines as rendered text would cost.
    rendered_bytes: u64,
}

/// [`update`], for a bar that is new.
pub(crate) fn update_now(server: &mut Server) -> Result {
    state_mut(server).next_bar = Duration::ZERO;
    update(server)
}

pub(super) fn update(server: &mut Server) -> Result {
    let state = state_mut(server);
    if state.now < state.next_bar {
        return Ok(());
    }
    let due = with_state(server, due_bars)?;
    let state = state_mut(server);
    for Due { viewer, target, rendered_bytes } in due {
        if let Some(bar) = state.clients.get_mut(&viewer).and_then(|client| client.bar.as_mut()) {
            bar.server.update(viewer, state.now, target, &mut state.down);
        }
        state.rendered_bar_bytes += rendered_bytes;
    }
    let bars = state.clients.values().flat_map(|client| &client.bar);
    state.next_bar = bars.map(|bar| bar.server.next_update).min().unwrap_or(Duration::MAX);
    Ok(())
}

fn due_bars(state: &State, server: &Server) -> Result<Vec<Due>> {
    let mut due = Vec::with_capacity(state.clients.len());
    for (&viewer, client) in &state.clients {
        let Some(bar) = client.bar.as_ref().filter(|bar| bar.server.is_due(state.now)) else {
            continue;
        };
        let target = match bar.server.auto_id() {
            true => identify(server, state.fields, Entity(viewer.into()))?,
            false => None,
        };
        // A text message has a kind, a line and an end besides. Blank lines count for nothing.
        let lengths = Bar::LINES.map(|line| render_bar(server, client, line).len() as u64);
        let rendered_bytes = lengths.iter().filter(|&&n| n > 0).map(|n| n + 3).sum();
        due.push(Due { viewer, target, rendered_bytes });
    }
    Ok(due)
}

/// The player under `viewer`'s crosshair.
fn identify(server: &Server, optional: ModFields, viewer: Entity) -> Result<Option<Target>> {
    let fields = server.entity(viewer);
    let forward = angle_vectors(fields.v_angle + fields.punchangle).forward;
    let ray = Sweep::line(fields.eye(), fields.eye() + forward * ID_RANGE);
    let hit = server.trace(&ray, Obstacles::All, viewer)?.entity;
    Ok(hit.filter(|&hit| server.is_client(hit)).map(|player| {
        let read = |entity, field: Option<u16>| field.map_or(0.0, |at| server.vm.field(entity, at));
        let percent =
            |value: f32, max: f32, usual| 100.0 * value / if max > 0.0 { max } else { usual };
        let seen = server.entity(player);
        let ally = server.cvar("teamplay") != 0.0 && seen.team == fields.team;
        Target {
            slot: player.0 as Slot,
            trusted: ally || read(viewer, optional.medic) != 0.0,
            health: percent(seen.health, seen.max_health, 100.0),
            armor: percent(seen.armorvalue, read(player, optional.max_armor), 200.0),
        }
    }))
}
