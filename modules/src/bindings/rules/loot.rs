//! Ties loot to Quake's world: its files, its deaths, its distances and the mod's callbacks.

use std::time::Duration;

use pegasus_server::{Fields, Flags, Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, Func, Str};

use super::access::{is_empty_slot, state_mut, with_state};
use super::delivery::{change, garbled};
use crate::Slot;
use crate::bindings::cost;
use crate::bindings::state::{Life, State};
use crate::loot::{self, Loot, Outcome, Request, Tables};

const DEAD_DEAD: f32 = 2.0;
/// id's monsters never set `.deadflag`. Their animations step every 0.1 s, so one that keeps its
/// `.frame` for this long has ended.
const STILL_FOR: Duration = Duration::from_millis(250);
/// Each client half keeps its own copy of every corpse's items.
const MAX_COPIES: usize = 16 * loot::Server::MAX_HELD;

/// Reads a spreadsheet, and returns the number of tables in it.
pub(crate) fn load(server: &mut Server, file: String) -> Result<usize> {
    let shown = readable(file.as_bytes());
    let bytes =
        server.options().files.read(&file).map_err(|error| Fault::new(error.to_string()))?;
    server.charge(cost::FILE + bytes.len() * cost::BYTE);
    let tables = Tables::parse(&bytes).map_err(|error| Fault::new(format!("{shown}: {error}")))?;
    for column in tables.ignored_columns() {
        server.note("columns that loot ignores", format!("`{column}` in {shown}"));
    }
    for note in tables.notes() {
        server.note("loot sheets that may be misread", format!("{shown}: {note}"));
    }
    let count = tables.iter().len();
    change(server, |state| state.loot.add_file(file, tables))?.map(|()| count)
}

/// An item's name as a string that lasts, so that the mod may keep it.
pub(crate) fn lasting_string(server: &mut Server, item: &str) -> Result<Str> {
    if let Some(&string) = state_mut(server).loot.strings.get(item) {
        return Ok(string);
    }
    let string = server.vm.new_string(item.as_bytes())?;
    state_mut(server).loot.strings.insert(item.to_owned(), string);
    Ok(string)
}

/// The limit on the items on corpses plus the stacks of owners.
pub(crate) fn max_held(server: &Server) -> usize {
    loot::Server::MAX_HELD.min(MAX_COPIES / server.options().clients as usize)
}

/// Rolls new loot, and says whether the corpse is now lootable; `None` if there is no such table.
pub(crate) fn generate(server: &mut Server, corpse: Entity, table: &[u8]) -> Result<Option<bool>> {
    let Some((loot, rows)) = state_mut(server).loot.roll(table) else { return Ok(None) };
    server.charge(rows * cost::ROW);
    let limit = max_held(server);
    let fields = server.entity(corpse);
    let (alive, frame) = (is_alive(fields), fields.frame);
    let is_monster = fields.flags.any(Flags::MONSTER);

    let state = state_mut(server);
    if state.loot.server.held_beside(corpse.0) + loot.items.len() > limit {
        return Err(Fault::new(format!(
            "loot from `{}` for entity {} goes over the limit of {limit} items on corpses \
             and stacks owned",
            readable(table),
            corpse.0
        )));
    }
    if !alive {
        let was_alive = std::mem::replace(state.loot.life(corpse), Life::Dead) == Life::Alive;
        // A chest has no health either, but it has not died.
        if was_alive || is_monster {
            state.loot.poses.insert(corpse.0, (frame, state.now));
        }
    }
    state.loot.server.fill(corpse.0, loot, &mut state.down);
    Ok(Some(state.loot.server.loot(corpse.0).is_some()))
}

/// Gives loot to what has died, and takes it from what has come back to life.
pub(super) fn update(server: &mut Server) -> Result {
    for (entity, table) in with_state(server, changed_lives) {
        let fields = server.entity(entity);
        let (alive, was_killed) = (is_alive(fields), fields.deadflag != 0.0 || fields.health < 0.0);
        let state = state_mut(server);
        match (*state.loot.life(entity), alive) {
            (Life::Dead, true) => {
                state.loot.server.fill(entity.0, Loot::default(), &mut state.down);
                state.loot.poses.remove(&entity.0);
                *state.loot.life(entity) = Life::Alive;
            }
            (_, true) => *state.loot.life(entity) = Life::Alive,
            (Life::Unseen, false) if !was_killed => {}
            (_, false) => die(server, entity, table)?,
        }
    }
    update_sparkles(server);
    Ok(())
}

/// The entities with a `.loot_table` that are not as alive or as dead as they were last seen.
fn changed_lives(state: &State, server: &Server) -> Vec<(Entity, Str)> {
    let Some(field) = state.fields.loot_table.filter(|_| !state.loot.files.is_empty()) else {
        return Vec::new();
    };
    let lives = &state.loot.lives[..];
    let next = |last: Entity| {
        server.vm.find_entity(last.0 + 1..u32::MAX, |entity, fields| {
            let life = if is_alive(fields) { Life::Alive } else { Life::Dead };
            lives.get(entity.0 as usize) != Some(&life)
                && server.vm.field::<Str>(entity, field) != Str::NULL
        })
    };
    std::iter::successors(next(Entity::WORLD), |&last| next(last))
        .filter(|&entity| server.is_live(entity) && !is_empty_slot(server, entity))
        .map(|entity| (entity, server.vm.field(entity, field)))
        .collect()
}

/// Rolls an entity's table, unless the mod has given it loot already.
fn die(server: &mut Server, entity: Entity, table: Str) -> Result {
    let table = server.vm.string(table).unwrap_or_default().to_vec();
    if !table.is_empty()
        && state_mut(server).loot.server.loot(entity.0).is_none()
        && generate(server, entity, &table)?.is_none()
    {
        server.note("loot tables that are not loaded", readable(&table));
    }
    let frame = server.entity(entity).frame;
    let state = state_mut(server);
    *state.loot.life(entity) = Life::Dead;
    state.loot.poses.insert(entity.0, (frame, state.now));
    Ok(())
}

/// Tells clients which corpses have finished dying.
pub(crate) fn update_sparkles(server: &mut Server) {
    let changed: Vec<_> = with_state(server, |state, server| {
        let look = |(corpse, at_rest): (loot::Entity, bool)| {
            let fields = server.entity(Entity(corpse));
            let pose = (fields.deadflag == 0.0).then(|| state.loot.poses.get(&corpse)).flatten();
            let (over, new_frame) = match pose {
                // Once it lies still, a twitch does not put the sparkle out.
                Some(_) if at_rest => (!is_alive(fields), None),
                Some(&(frame, _)) if frame != fields.frame => (false, Some(fields.frame)),
                Some(&(_, since)) => (!is_alive(fields) && state.now >= since + STILL_FOR, None),
                None => (fields.deadflag == DEAD_DEAD, None),
            };
            (over != at_rest || new_frame.is_some()).then_some((corpse, over, new_frame))
        };
        state.loot.server.corpses().filter_map(look).collect()
    });
    for (corpse, over, new_frame) in changed {
        let state = state_mut(server);
        state.loot.poses.extend(new_frame.map(|frame| (corpse, (frame, state.now))));
        state.loot.server.set_at_rest(corpse, over, &mut state.down);
    }
}

/// Carries out a client's request. The dead reach nothing.
pub(super) fn serve_request(server: &mut Server, client: Slot, bytes: &[u8]) -> Result {
    let looter = Entity(client.into());
    let in_reach = match Request::decode(bytes).map_err(garbled)? {
        Request::Open { corpse } | Request::Take { corpse, .. } | Request::TakeAll { corpse } => {
            with_state(server, |state, server| {
                state.loot.server.loot(corpse).is_some()
                    && server.entity(looter).deadflag == 0.0
                    && distance(server, looter, Entity(corpse)) <= state.loot.reach
            })
        }
        Request::Close {} => true,
    };
    let outcome = change(server, |state| {
        state.loot.server.receive(client, bytes, |_| in_reach, &mut state.down)
    })?;
    tell_mod(server, looter, outcome.map_err(garbled)?)
}

/// From the looter's eye to the nearest point of the corpse's box.
pub(crate) fn distance(server: &Server, looter: Entity, corpse: Entity) -> f32 {
    let corpse = server.entity(corpse);
    let eye = server.entity(looter).eye() - corpse.origin;
    eye.max(corpse.mins).min(corpse.maxs).distance(eye)
}

/// Calls `LootBegin` or `LootTaken`, where the mod defines them, with `self` as the looter.
pub(crate) fn tell_mod(server: &mut Server, looter: Entity, outcome: Outcome) -> Result {
    let call = |server: &mut Server, function: Func| {
        server.vm.set_argument(0, looter);
        let this = std::mem::replace(&mut server.globals_mut().this, looter);
        server.call(function).map(|()| server.globals_mut().this = this)
    };
    let defined = |name: &[u8]| server.vm.program().function(name);
    match (outcome, defined(b"LootBegin"), defined(b"LootTaken")) {
        (Outcome::Began(corpse), Some(function), _) => {
            server.vm.set_argument(1, Entity(corpse));
            call(server, function)?;
        }
        (Outcome::Took(items), _, Some(function)) => {
            for item in items {
                let item = lasting_string(server, &item)?;
                server.vm.set_argument(1, item);
                call(server, function)?;
            }
        }
        (Outcome::Refused(why), ..) => server.note("loot requests refused", why.to_string()),
        _ => {}
    }
    Ok(())
}

#[inline]
fn is_alive(fields: &Fields) -> bool {
    fields.health > 0.0 && fields.deadflag == 0.0
}
