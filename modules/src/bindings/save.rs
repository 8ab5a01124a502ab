//! The modules in a saved game. Only the server halves are saved. Loading puts them back, and they
//! tell the clients again, so messages that were on their way and old notices are gone.

use std::time::Duration;

use pegasus_server::{Result, Server, Solid};
use pegasus_vm::{Entity, Fault};

use super::rules::{self, state_mut};
use super::state::{Bar, Life, MAX_FILTER_WORDS, Modules, State};
use crate::loot::{self, Dice, Loot};
use crate::status_bar::MAX_INDEX;
use crate::wire::{Text, messages};
use crate::{Slot, doors};

/// Far more credits or items than a game can give, and far from an overflow.
const MAX_OWNED: u64 = 1 << 60;

messages! {
    /// Saves last, so a kind's fields never change. A float is stored as its bits.
    enum Record {
        /// The first. It starts the modules afresh.
        0x01 => Start { earlier_levels_ns: u64, reach: u32, dice: u64 },
        0x10 => Bar { slot: Slot, auto_id: bool, first: Text, second: Text, values: Vec<i16> },
        0x20 => File { name: String },
        0x21 => Corpse { corpse: u32, at_rest: bool, credits: u32, items: Vec<String> },
        0x22 => Owner { owner: u32, credits: u64, viewing: Option<u32> },
        0x23 => Stack { owner: u32, item: String, count: u64 },
        0x24 => Lives { dead: bool, entities: Vec<u32> },
        /// The corpses whose death animation is followed.
        0x25 => Poses { corpses: Vec<u32> },
        0x30 => Doors { random: u64, seeded: u32, interval: u32, keep_period: bool, sync: Vec<u8> },
        0x31 => Door { entity: u32, bit: u8, closed: bool, model: Text, index: u32, solid: Option<u32> },
        0x40 => List { timeout_ms: u64, refused: Vec<String> },
        0x41 => Listed { slot: Slot, name: Text },
        0x42 => Silent { slot: Slot },
    }
}

pub(super) fn save(server: &Server) -> Vec<Vec<u8>> {
    let Some(state) = &server.extension_ref::<Modules>().state else { return Vec::new() };
    let mut records = vec![Record::Start {
        earlier_levels_ns: state.earlier_levels.as_nanos() as u64,
        reach: state.loot.reach.to_bits(),
        dice: state.loot.dice.seed(),
    }];
    for (&slot, client) in &state.clients {
        records.extend(client.bar.as_ref().map(|bar| {
            let ([first, second], values) = bar.server.wanted();
            Record::Bar { slot, auto_id: bar.server.auto_id(), first, second, values }
        }));
    }
    save_loot(state, &mut records);
    save_doors(server, state, &mut records);
    if let Some(list) = &state.players {
        let timeout_ms = list.timeout.as_millis() as u64;
        records.push(Record::List { timeout_ms, refused: list.refused_words() });
        let listed = |(slot, name): (Slot, &[u8])| Record::Listed { slot, name: Text(name.into()) };
        records.extend(list.list().map(listed));
    }
    records.extend(state.up.silent.iter().map(|&slot| Record::Silent { slot }));
    records.iter().map(Record::encode).collect()
}

fn save_loot(State { loot, .. }: &State, records: &mut Vec<Record>) {
    records.extend(loot.files.iter().map(|file| Record::File { name: file.0.clone() }));
    for (corpse, at_rest) in loot.server.corpses() {
        let Loot { credits, items } = loot.server.loot(corpse).cloned().unwrap_or_default();
        records.push(Record::Corpse { corpse, at_rest, credits, items });
    }
    for (owner, stacks) in loot.server.owners() {
        let (credits, viewing) = (loot.server.credits(owner), loot.server.viewing(owner));
        records.push(Record::Owner { owner, credits, viewing });
        let stack =
            |(item, &count): (&String, _)| Record::Stack { owner, item: item.clone(), count };
        records.extend(stacks.iter().map(stack));
    }
    for life in [Life::Alive, Life::Dead] {
        let seen = (0..).zip(&loot.lives).filter(|(_, seen)| **seen == life);
        let entities = seen.map(|(entity, _)| entity).collect();
        records.push(Record::Lives { dead: life == Life::Dead, entities });
    }
    records.push(Record::Poses { corpses: loot.poses.keys().copied().collect() });
}

fn save_doors(server: &Server, state: &State, records: &mut Vec<Record>) {
    // Loading steps the doors up to the saved time, so the save has them there already.
    let mut state = state.clone();
    state.set_time(server.time());
    let Some(doors) = &mut state.doors else { return };
    doors.server.update(state.now.into(), &mut state.down);
    let doors::Options { interval, keep_period, .. } = doors.server.options;
    let (random, seeded, sync) = doors.server.saved();
    records.push(Record::Doors { random, seeded, interval, keep_period, sync });
    records.extend(doors.bound.iter().map(|door| {
        let (model, index) = door.model.unwrap_or_default();
        Record::Door {
            entity: door.entity.0,
            bit: door.bit,
            closed: door.closed,
            model: Text(server.vm.string(model).unwrap_or_default().to_vec()),
            index: index.to_bits(),
            solid: door.solid.map(|solid| solid.0.to_bits()),
        }
    }));
}

/// `renumber` gives the entity that a saved number now stands for, if the save has it.
pub(super) fn load(
    server: &mut Server,
    record: &[u8],
    renumber: &dyn Fn(u32) -> Option<Entity>,
) -> Result {
    let entity = |number| renumber(number).ok_or_else(|| damaged("entity"));
    match Record::decode(record).map_err(|_| damaged("record"))? {
        Record::Start { earlier_levels_ns, reach, dice } => {
            // The mod has just spawned the level again, and may have loaded newer tables.
            let spawned = server.extension::<Modules>().state.take();
            let state = state_mut(server);
            state.loot.files = spawned.map(|spawned| spawned.loot.files).unwrap_or_default();
            state.earlier_levels = Duration::from_nanos(earlier_levels_ns);
            (state.loot.reach, state.loot.dice) = (f32::from_bits(reach), Dice::new(dice));
        }
        Record::Bar { slot, auto_id, first, second, values } => {
            let client = state_mut(server).clients.get_mut(&slot).ok_or_else(|| damaged("slot"))?;
            let bar = &mut client.bar.insert(Bar::default()).server;
            (Bar::LINES.into_iter().zip([first, second]))
                .for_each(|(at, it)| bar.set_text(at, &it.0));
            (1..=MAX_INDEX).zip(values).for_each(|(index, value)| bar.set_value(index, value));
            rules::status_bar::update_now(server)?;
            // Only now, so that the player who was identified stays shown until the next update.
            let bars = state_mut(server).clients.get_mut(&slot).and_then(|it| it.bar.as_mut());
            bars.into_iter().for_each(|bar| bar.server.set_auto_id(auto_id));
        }
        Record::File { name } => {
            if state_mut(server).loot.files.iter().all(|file| file.0 != name) {
                rules::loot::load(server, name)?;
            }
        }
        Record::Corpse { corpse, at_rest, credits, items } => {
            let (corpse, room) = (entity(corpse)?.0, rules::loot::max_held(server));
            let (state, loot) = (state_mut(server), Loot { credits, items });
            let half = &mut state.loot.server;
            if half.loot(corpse).is_some() || half.held_beside(corpse) + loot.items.len() > room {
                return Err(damaged("corpse"));
            }
            half.fill(corpse, loot, &mut state.down);
            half.set_at_rest(corpse, at_rest, &mut state.down);
        }
        Record::Owner { owner, credits, viewing } => {
            let (owner, viewing) = (entity(owner)?.0, viewing.map(entity).transpose()?);
            let State { loot, down, .. } = state_mut(server);
            loot.server.set_credits(owner, credits.min(MAX_OWNED), down);
            viewing.inspect(|corpse| _ = loot.server.begin(owner, corpse.0, down));
        }
        Record::Stack { owner, item, count } => {
            let (owner, State { loot, down, .. }) = (entity(owner)?.0, state_mut(server));
            if loot.server.held_beside(Entity::WORLD.0) >= loot::Server::MAX_HELD {
                return Err(damaged("stack"));
            }
            loot.server.set_stack(owner, &item, count.min(MAX_OWNED), down);
        }
        Record::Lives { dead, entities } => {
            for number in entities {
                *state_mut(server).loot.life(entity(number)?) =
                    if dead { Life::Dead } else { Life::Alive };
            }
        }
        Record::Poses { corpses } => {
            for number in corpses {
                let corpse = entity(number)?;
                let (frame, state) = (server.entity(corpse).frame, state_mut(server));
                state.loot.poses.insert(corpse.0, (frame, state.now));
            }
        }
        Record::Doors { random, seeded, interval, keep_period, sync } => {
            let state = state_mut(server);
            let half = &mut state.wake_doors().server;
            (half.options.interval, half.options.keep_period) = (interval, keep_period);
            half.resume(random, seeded, &sync).map_err(|_| damaged("state of the doors"))?;
            rules::doors::update(server)?;
        }
        Record::Door { entity: number, bit, closed, model, index, solid } => {
            let model =
                (!model.0.is_empty()).then(|| server.vm.new_string(&model.0)).transpose()?;
            let door = state_mut(server).wake_doors().bind(entity(number)?, bit & 7)?;
            door.model = model.map(|model| (model, f32::from_bits(index)));
            (door.closed, door.solid) = (closed, solid.map(|bits| Solid(f32::from_bits(bits))));
        }
        Record::List { timeout_ms, refused } => {
            let list = state_mut(server).wake_players().0;
            list.timeout = Duration::from_millis(timeout_ms);
            if refused.iter().any(|word| list.refuse_word(word.as_bytes()) > MAX_FILTER_WORDS) {
                return Err(damaged("word filter"));
            }
        }
        Record::Listed { slot, name } => {
            let (list, down) = state_mut(server).wake_players();
            list.readmit(slot, &name.0, down).ok_or_else(|| damaged("slot"))?;
        }
        Record::Silent { slot } => state_mut(server).silence(slot, true),
    }
    rules::deliver(server)
}

fn damaged(what: &str) -> Fault {
    Fault::new(format!("the modules' saved {what} is damaged; without these lines the game loads"))
}
