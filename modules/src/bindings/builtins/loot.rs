//! Loot's builtins.

use pegasus_server::{Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault};

use super::arguments::{Arguments, read_client};
use crate::Slot;
use crate::bindings::cost;
use crate::bindings::rules::{self, change, is_empty_slot, state_mut};
use crate::bindings::state::{Channel, Looting};
use crate::loot::{Loot, Outcome};

/// Charges for a builtin that may look at every corpse and owner.
fn charge_for_records(server: &mut Server) {
    let records = state_mut(server).loot.server.records();
    server.charge(records * cost::VISIT);
}

/// Answers with what `work` gives for this owner.
fn as_owner(
    server: &mut Server,
    owner: Entity,
    work: impl FnOnce(&mut Looting, u32, &mut Channel) -> f32,
) -> Result {
    let answer = change(server, |state| work(&mut state.loot, owner.0, &mut state.down))?;
    server.answer(answer)
}

/// Has the first argument loot the second. `work` gives the answer and the outcome, unless refused.
fn as_looter(
    server: &mut Server,
    work: impl FnOnce(&mut Looting, u32, u32, &mut Channel) -> Option<(f32, Outcome)>,
) -> Result {
    let (looter, corpse) = (server.living(0, "looter")?, server.entity_argument(1)?);
    let items = state_mut(server).loot.server.loot(corpse.0).map_or(0, |loot| loot.items.len());
    server.charge(items * cost::ROW);
    charge_for_records(server);
    // What an empty slot took would be lost.
    let present = !is_empty_slot(server, looter);
    let done = change(server, |state| {
        present.then(|| work(&mut state.loot, looter.0, corpse.0, &mut state.down)).flatten()
    })?;
    let Some((answer, outcome)) = done else { return server.answer(0.0_f32) };
    rules::loot::tell_mod(server, looter, outcome)?;
    server.answer(answer)
}

/// Reads what the first argument holds, if it is lootable.
fn read_corpse<T>(server: &mut Server, read: impl FnOnce(&Loot) -> T) -> Result<Option<T>> {
    let corpse = server.entity_argument(0)?;
    change(server, |state| state.loot.server.loot(corpse.0).map(read))
}

pub(crate) fn loot_load(server: &mut Server) -> Result {
    let file = String::from_utf8_lossy(server.string_argument(0)?).into_owned();
    let tables = rules::loot::load(server, file)?;
    server.answer(tables as f32)
}

pub(crate) fn loot_generate(server: &mut Server) -> Result {
    let (corpse, table) = (server.living(0, "corpse")?, server.string_argument(1)?.to_vec());
    charge_for_records(server);
    let lootable = rules::loot::generate(server, corpse, &table)?
        .ok_or_else(|| Fault::new(format!("no table named `{}` is loaded", readable(&table))))?;
    rules::deliver(server)?;
    server.answer(f32::from(lootable))
}

pub(crate) fn loot_is_lootable(server: &mut Server) -> Result {
    let lootable = read_corpse(server, |_| ())?.is_some();
    server.answer(f32::from(lootable))
}

pub(crate) fn loot_count(server: &mut Server) -> Result {
    let count = read_corpse(server, |loot| loot.items.len())?;
    server.answer(count.unwrap_or(0) as f32)
}

pub(crate) fn loot_item(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let item = read_corpse(server, |loot| loot.items.get(index).cloned())?.flatten();
    let item = rules::loot::lasting_string(server, &item.unwrap_or_default())?;
    server.answer(item)
}

pub(crate) fn loot_begin(server: &mut Server) -> Result {
    as_looter(server, |loot, looter, corpse, down| {
        let credits = loot.server.begin(looter, corpse, down).ok()?;
        Some((credits as f32, Outcome::Began(corpse)))
    })
}

pub(crate) fn loot_take(server: &mut Server) -> Result {
    let item = server.string_argument(2)?.to_vec();
    as_looter(server, |loot, looter, corpse, down| {
        let item = loot.spelling(&item);
        loot.server.take(looter, corpse, &item, down).ok()?;
        Some((1.0, Outcome::Took(vec![item])))
    })
}

pub(crate) fn loot_take_all(server: &mut Server) -> Result {
    as_looter(server, |loot, looter, corpse, down| {
        let items = loot.server.take_all(looter, corpse, down).ok()?;
        Some((items.len() as f32, Outcome::Took(items)))
    })
}

pub(crate) fn loot_close(server: &mut Server) -> Result {
    let looter = server.living(0, "looter")?;
    change(server, |state| state.loot.server.close(looter.0, &mut state.down))
}

pub(crate) fn loot_viewing(server: &mut Server) -> Result {
    let looter = server.living(0, "looter")?;
    let corpse = change(server, |state| {
        match Slot::try_from(looter.0).ok().and_then(|slot| state.clients.get(&slot)) {
            Some(client) => client.loot.panel().map(|(corpse, _)| corpse),
            None => state.loot.server.viewing(looter.0),
        }
    })?;
    // A client that lags may still have a corpse of the last level open.
    server.answer(
        corpse.and_then(|it| server.vm.check_entity(Entity(it)).ok()).unwrap_or(Entity::WORLD),
    )
}

pub(crate) fn loot_sparkles(server: &mut Server) -> Result {
    let corpse = server.entity_argument(1)?;
    charge_for_records(server);
    rules::loot::update_sparkles(server);
    rules::deliver(server)?;
    let sparkles =
        read_client(server, |client, _, _| client.loot.sparkles().any(|it| it == corpse.0))?;
    server.answer(f32::from(sparkles))
}

pub(crate) fn loot_notice(server: &mut Server) -> Result {
    let age = server.count(1, "age")? as usize;
    let text = read_client(server, |client, _, _| client.chat.get(age).cloned())?;
    server.answer_text(&text.unwrap_or_default())
}

pub(crate) fn loot_credits(server: &mut Server) -> Result {
    let owner = server.living(0, "owner")?;
    as_owner(server, owner, |loot, owner, _| loot.server.credits(owner) as f32)
}

pub(crate) fn loot_owned(server: &mut Server) -> Result {
    let (owner, item) = (server.living(0, "owner")?, server.string_argument(1)?.to_vec());
    as_owner(server, owner, |loot, owner, _| loot.server.owned(owner, &loot.spelling(&item)) as f32)
}

pub(crate) fn loot_spend(server: &mut Server) -> Result {
    let (owner, credits) = (server.living(0, "owner")?, server.count(1, "credits")?);
    as_owner(server, owner, |loot, owner, down| loot.server.spend(owner, credits, down).into())
}

pub(crate) fn loot_consume(server: &mut Server) -> Result {
    let (owner, item) = (server.living(0, "owner")?, server.string_argument(1)?.to_vec());
    let count = server.count(2, "count")?;
    as_owner(server, owner, |loot, owner, down| {
        let item = loot.spelling(&item);
        loot.server.consume(owner, &item, count, down).into()
    })
}

pub(crate) fn loot_reach(server: &mut Server) -> Result {
    let reach = server.count(0, "units")? as f32;
    change(server, |state| state.loot.reach = reach)
}
