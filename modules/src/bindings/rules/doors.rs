//! Opens and closes the bound entities as the doors' bits change.

use pegasus_server::{MoveType, Obstacles, Result, Server, Solid};
use pegasus_vm::{Entity, Str};
use serde_json::json;

use super::access::{state_mut, with_state};
use crate::bindings::state::{Door, State};

pub(crate) fn update(server: &mut Server) -> Result {
    let state = state_mut(server);
    let Some(doors) = &mut state.doors else { return Ok(()) };
    doors.server.update(state.now.into(), &mut state.down);
    let bits = doors.server.state(state.now.into());
    if doors.reported.replace(bits) != Some(bits) {
        server.emit("module_doors", None, |_| json!({ "state": bits }));
    }
    let should_close = |door: &Door| bits >> door.bit & 1 == 1;
    let to_move: Vec<(usize, Door)> = with_state(server, |state, server| {
        let is_wrong = |(_, door): &(usize, Door)| match should_close(door) {
            true => !door.closed,
            // The mod may give a door a model or a solidity while it is open.
            false => door.closed || is_present(server, door.entity),
        };
        bound(state).iter().copied().enumerate().filter(is_wrong).collect()
    });
    for (place, mut door) in to_move {
        open(server, &mut door);
        if should_close(&door) {
            close(server, &mut door)?;
        }
        state_mut(server).wake_doors().bound[place] = door;
    }
    Ok(())
}

fn bound(state: &State) -> &[Door] {
    state.doors.as_ref().map_or(&[], |doors| &doors.bound)
}

fn is_present(server: &Server, door: Entity) -> bool {
    let fields = server.entity(door);
    fields.model != Str::NULL || fields.solid != Solid::NOT
}

/// Takes the entity's model and solidity away, and keeps them for when it closes.
fn open(server: &mut Server, door: &mut Door) {
    door.closed = false;
    let fields = server.entity_mut(door.entity);
    if fields.model != Str::NULL {
        door.model = Some((fields.model, fields.modelindex));
        (fields.model, fields.modelindex) = (Str::NULL, 0.0);
    }
    if fields.solid != Solid::NOT {
        door.solid = Some(std::mem::replace(&mut fields.solid, Solid::NOT));
        server.link(door.entity);
    }
}

/// Closes an open door, unless something stands in it.
fn close(server: &mut Server, door: &mut Door) -> Result {
    let (model, modelindex) = door.model.unwrap_or_default();
    let is_brush = server.vm.string(model)?.starts_with(b"*");
    let fields = server.entity_mut(door.entity);
    let usual =
        if is_brush && fields.movetype == MoveType::PUSH { Solid::BSP } else { Solid::BBOX };
    (fields.model, fields.modelindex) = (model, modelindex);
    fields.solid = door.solid.unwrap_or(usual);
    server.link(door.entity);
    door.closed = true;
    if with_state(server, |state, server| traps_anything(server, door.entity, bound(state)))? {
        open(server, door);
    }
    Ok(())
}

fn traps_anything(server: &Server, door: Entity, doors: &[Door]) -> Result<bool> {
    let closed = server.entity(door);
    let (low, high) = (closed.origin + closed.mins, closed.origin + closed.maxs);
    for entity in server.entities() {
        let fields = server.entity(entity);
        let is_body = matches!(fields.solid, Solid::BBOX | Solid::SLIDE_BOX)
            || (fields.deadflag == 0.0 && server.is_client(entity));
        let overlaps =
            (fields.origin + fields.mins).cmplt(high) & (fields.origin + fields.maxs).cmpgt(low);
        if is_body && overlaps.all() && doors.iter().all(|door| door.entity != entity) {
            let in_place = fields.sweep_to(fields.origin);
            if server.trace(&in_place, Obstacles::All, entity)?.trace.start_solid {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
