//! The player list's builtins and script verbs.

use pegasus_server::{Action, Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault};

use super::arguments::Arguments;
use super::channel::Channel;
use super::game::Game;
use super::{cost, read_seat, with};
use crate::Slot;
use crate::players::{self, Reason};

const MAX_FILTER_WORDS: usize = 4096;

/// Wakes the module if this is its first use.
fn list(game: &mut Game) -> (&mut players::Server, &mut Channel) {
    let list = game.players.get_or_insert_with(|| {
        let mut list = players::Server::default();
        game.seats.keys().for_each(|&slot| list.connect(slot, game.now));
        list
    });
    (list, &mut game.down)
}

/// Gives the clients that have timed out.
pub(super) fn update(game: &mut Game) -> Vec<Slot> {
    let Some(list) = &mut game.players else { return Vec::new() };
    if game.now >= game.next_heartbeat {
        game.seats.values_mut().for_each(|seat| seat.players.update(game.now, &mut game.up));
        let times = game.seats.values().map(|seat| seat.players.next_heartbeat);
        game.next_heartbeat = times.min().unwrap_or_default();
    }
    list.update(game.now, &mut game.down)
}

pub(super) fn drop_client(server: &mut Server, slot: Slot, reason: Reason) -> Result {
    with(server, |game, _| {
        game.players.iter_mut().for_each(|list| list.disconnect(slot, reason));
        Ok(())
    })?;
    let client = Entity(slot.into());
    if server.is_client(client) { server.act(client, &Action::Leave) } else { Ok(()) }
}

fn silence(game: &mut Game, slot: Slot, on: bool) {
    if on && game.seats.contains_key(&slot) {
        game.up.silent.insert(slot);
    } else {
        game.up.silent.remove(&slot);
    }
}

pub(super) fn obey(game: &mut Game, slot: Slot, verb: &str, words: &[Vec<u8>]) -> Result {
    list(game);
    match (verb, words.first().map_or(&b"1"[..], Vec::as_slice)) {
        ("rename", name) => game.seats[&slot].players.register(name, &mut game.up),
        (_, on @ (b"0" | b"1")) => silence(game, slot, on == b"1"),
        (_, other) => {
            return Err(Fault::new(format!("`{verb}` takes 0 or 1, not `{}`", readable(other))));
        }
    }
    Ok(())
}

pub(super) fn players_register(server: &mut Server) -> Result {
    let slot = server.slot(0)?;
    let name = with(server, |game, server| {
        server.charge(MAX_FILTER_WORDS * cost::VISIT);
        let (list, down) = list(game);
        Ok(list.register(slot, server.string_argument(1)?, down))
    })?;
    server.answer(f32::from(name.is_some()))
}

pub(super) fn players_drop(server: &mut Server) -> Result {
    let reasons = [Reason::Closed, Reason::Kicked, Reason::TimedOut];
    let (slot, reason) = (server.slot(0)?, server.whole(1, "reason", 0..=2)?);
    drop_client(server, slot, reasons[reason as usize])
}

pub(super) fn players_count(server: &mut Server) -> Result {
    let count = read_seat(server, |seat, _, _| seat.players.list().count())?;
    server.answer(count as f32)
}

pub(super) fn players_name(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let name = read_seat(server, |seat, _, _| Some(seat.players.list().nth(index)?.1.to_vec()))?;
    server.answer_text(&name.unwrap_or_default())
}

pub(super) fn players_notice(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let text =
        read_seat(server, |seat, _, now| Some(seat.players.notices(now).nth(index)?.text()))?;
    server.answer_text(&text.unwrap_or_default())
}

pub(super) fn players_filter(server: &mut Server) -> Result {
    with(server, |game, server| {
        if list(game).0.refuse_word(server.string_argument(0)?) > MAX_FILTER_WORDS {
            return Err(Fault::new(format!("over the limit of {MAX_FILTER_WORDS} words")));
        }
        Ok(())
    })
}

pub(super) fn players_timeout(server: &mut Server) -> Result {
    with(server, |game, server| {
        // Any less would drop healthy clients, whose heartbeats come once a second.
        list(game).0.timeout = server.seconds(0)?.max(std::time::Duration::from_secs(2));
        Ok(())
    })
}

pub(super) fn players_silence(server: &mut Server) -> Result {
    let (slot, on) = (server.slot(0)?, server.float_argument(1) != 0.0);
    with(server, |game, _| {
        silence(game, slot, on);
        Ok(())
    })
}
