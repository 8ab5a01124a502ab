//! Loot's builtins and script verbs, and the functions of the mod that they call.

use pegasus_server::{Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, Func};

use super::arguments::{Arguments, is_empty_slot};
use super::channel::Channel;
use super::game::{Game, Seat};
use super::looting::Looting;
use super::{cost, read_seat, with};
use crate::Slot;
use crate::loot::{Loot, Notice, Outcome};

const CHAT_LINES: usize = 32;

impl Seat {
    /// Adds to this client's chat, under the name that the looter has now.
    pub(super) fn hear(&mut self, server: &Server, notice: &Notice) {
        let line = notice.text(|looter| {
            let player = Slot::try_from(looter).ok().and_then(|slot| self.name_of(server, slot));
            player.unwrap_or(b"Someone").to_vec()
        });
        self.chat.truncate(CHAT_LINES - 1);
        self.chat.push_front(line);
    }
}

/// Calls `LootBegin` or `LootTaken`, where the mod defines them, with `self` as the looter.
pub(super) fn tell_mod(server: &mut Server, looter: Entity, outcome: Outcome) -> Result {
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
                let item = with(server, |game, server| game.loot.lasting_string(server, &item))?;
                server.vm.set_argument(1, item);
                call(server, function)?;
            }
        }
        (Outcome::Refused(why), ..) => server.note("loot requests refused", why.to_string()),
        _ => {}
    }
    Ok(())
}

/// Sends a client's request. With no corpse named, it is the open one or else the nearest sparkle.
pub(super) fn obey(
    game: &mut Game,
    server: &Server,
    slot: Slot,
    verb: &str,
    words: &[Vec<u8>],
) -> Result {
    let Some(Seat { loot: client, .. }) = game.seats.get_mut(&slot) else { return Ok(()) };
    let corpse = match words.get(usize::from(verb == "take")) {
        Some(word) => readable(word).parse().map_err(|_| {
            let word = readable(word);
            Fault::new(format!("`{verb}` takes a corpse's entity number, not `{word}`"))
        })?,
        None => {
            let here = server.entity(Entity(slot.into())).origin;
            let away = |&corpse: &u32| server.entity(Entity(corpse)).centre().distance(here);
            let known = client.sparkles().filter(|&corpse| server.is_live(Entity(corpse)));
            let open = client.panel().filter(|_| verb != "open").map(|(corpse, _)| corpse);
            open.or_else(|| known.min_by(|a, b| away(a).total_cmp(&away(b)))).unwrap_or(0)
        }
    };
    match (verb, words) {
        ("open", _) => client.open(corpse, &mut game.up),
        ("take", [item, ..]) => client.take(corpse, &game.loot.spelling(item), &mut game.up),
        ("takeall", _) => client.take_all(corpse, &mut game.up),
        _ => client.close(&mut game.up),
    }
    Ok(())
}

/// Answers with what `work` gives for the owner in the first argument.
fn as_owner(
    server: &mut Server,
    work: impl FnOnce(&mut Looting, u32, &Server, &mut Channel) -> Result<f32>,
) -> Result {
    let owner = server.living(0, "owner")?;
    let answer =
        with(server, |game, server| work(&mut game.loot, owner.0, server, &mut game.down))?;
    server.answer(answer)
}

/// Has the first argument loot the second. `work` gives the answer and the outcome, unless refused.
fn as_looter(
    server: &mut Server,
    work: impl FnOnce(&mut Looting, u32, u32, &mut Channel) -> Option<(f32, Outcome)>,
) -> Result {
    let (looter, corpse) = (server.living(0, "looter")?, server.entity_argument(1)?);
    let done = with(server, |game, server| {
        let items = game.loot.server.loot(corpse.0).map_or(0, |loot| loot.items.len());
        server.charge(items * cost::ROW + game.loot.server.records() * cost::VISIT);
        // What an empty slot took would be lost.
        let present = !is_empty_slot(server, looter);
        Ok(present.then(|| work(&mut game.loot, looter.0, corpse.0, &mut game.down)).flatten())
    })?;
    let Some((answer, outcome)) = done else { return server.answer(0.0_f32) };
    tell_mod(server, looter, outcome)?;
    server.answer(answer)
}

/// Reads what the first argument holds, if it is lootable.
fn read_corpse<T>(server: &mut Server, read: impl FnOnce(&Loot) -> T) -> Result<Option<T>> {
    let corpse = server.entity_argument(0)?;
    with(server, |game, _| Ok(game.loot.server.loot(corpse.0).map(read)))
}

pub(super) fn loot_load(server: &mut Server) -> Result {
    let file = String::from_utf8_lossy(server.string_argument(0)?).into_owned();
    let tables = with(server, |game, server| game.loot.load(server, file))?;
    server.answer(tables as f32)
}

pub(super) fn loot_generate(server: &mut Server) -> Result {
    let corpse = server.living(0, "corpse")?;
    let lootable = with(server, |game, server| {
        server.charge(game.loot.server.records() * cost::VISIT);
        let table = server.string_argument(1)?;
        let unknown = || Fault::new(format!("no table named `{}` is loaded", readable(table)));
        game.loot.generate(server, corpse, table, &mut game.down)?.ok_or_else(unknown)
    })?;
    server.answer(f32::from(lootable))
}

pub(super) fn loot_is_lootable(server: &mut Server) -> Result {
    let lootable = read_corpse(server, |_| ())?.is_some();
    server.answer(f32::from(lootable))
}

pub(super) fn loot_count(server: &mut Server) -> Result {
    let count = read_corpse(server, |loot| loot.items.len())?;
    server.answer(count.unwrap_or(0) as f32)
}

pub(super) fn loot_item(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let item = read_corpse(server, |loot| loot.items.get(index).cloned())?.flatten();
    let item = item.unwrap_or_default();
    let item = with(server, |game, server| game.loot.lasting_string(server, &item))?;
    server.answer(item)
}

pub(super) fn loot_begin(server: &mut Server) -> Result {
    as_looter(server, |loot, looter, corpse, down| {
        let credits = loot.server.begin(looter, corpse, down).ok()?;
        Some((credits as f32, Outcome::Began(corpse)))
    })
}

pub(super) fn loot_take(server: &mut Server) -> Result {
    let item = server.string_argument(2)?.to_vec();
    as_looter(server, |loot, looter, corpse, down| {
        let item = loot.spelling(&item);
        loot.server.take(looter, corpse, &item, down).ok()?;
        Some((1.0, Outcome::Took(vec![item])))
    })
}

pub(super) fn loot_take_all(server: &mut Server) -> Result {
    as_looter(server, |loot, looter, corpse, down| {
        let items = loot.server.take_all(looter, corpse, down).ok()?;
        Some((items.len() as f32, Outcome::Took(items)))
    })
}

pub(super) fn loot_close(server: &mut Server) -> Result {
    let looter = server.living(0, "looter")?;
    with(server, |game, _| {
        game.loot.server.close(looter.0, &mut game.down);
        Ok(())
    })
}

pub(super) fn loot_viewing(server: &mut Server) -> Result {
    let looter = server.living(0, "looter")?;
    let corpse = with(server, |game, _| {
        Ok(match Slot::try_from(looter.0).ok().and_then(|slot| game.seats.get(&slot)) {
            Some(seat) => seat.loot.panel().map(|(corpse, _)| corpse),
            None => game.loot.server.viewing(looter.0),
        })
    })?;
    // A client that lags may still have a corpse of the last level open.
    server.answer(
        corpse.and_then(|it| server.vm.check_entity(Entity(it)).ok()).unwrap_or(Entity::WORLD),
    )
}

pub(super) fn loot_sparkles(server: &mut Server) -> Result {
    let corpse = server.entity_argument(1)?;
    with(server, |game, server| {
        server.charge(game.loot.server.records() * cost::VISIT);
        game.loot.settle(server, &mut game.down);
        Ok(())
    })?;
    let sparkles = read_seat(server, |seat, _, _| seat.loot.sparkles().any(|it| it == corpse.0))?;
    server.answer(f32::from(sparkles))
}

pub(super) fn loot_notice(server: &mut Server) -> Result {
    let age = server.count(1, "age")? as usize;
    let text = read_seat(server, |seat, _, _| seat.chat.get(age).cloned())?;
    server.answer_text(&text.unwrap_or_default())
}

pub(super) fn loot_credits(server: &mut Server) -> Result {
    as_owner(server, |loot, owner, _, _| Ok(loot.server.credits(owner) as f32))
}

pub(super) fn loot_owned(server: &mut Server) -> Result {
    as_owner(server, |loot, owner, server, _| {
        Ok(loot.server.owned(owner, &loot.spelling(server.string_argument(1)?)) as f32)
    })
}

pub(super) fn loot_spend(server: &mut Server) -> Result {
    as_owner(server, |loot, owner, server, down| {
        Ok(loot.server.spend(owner, server.count(1, "credits")?, down).into())
    })
}

pub(super) fn loot_consume(server: &mut Server) -> Result {
    as_owner(server, |loot, owner, server, down| {
        let item = loot.spelling(server.string_argument(1)?);
        Ok(loot.server.consume(owner, &item, server.count(2, "count")?, down).into())
    })
}

pub(super) fn loot_reach(server: &mut Server) -> Result {
    with(server, |game, server| {
        game.loot.reach = server.count(0, "units")? as f32;
        Ok(())
    })
}
