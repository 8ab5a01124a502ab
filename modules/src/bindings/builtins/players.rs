//! The player list's builtins.

use std::time::Duration;

use pegasus_server::{Result, Server};
use pegasus_vm::Fault;

use super::arguments::{Arguments, read_client};
use crate::bindings::cost;
use crate::bindings::rules::{self, change};
use crate::bindings::state::MAX_FILTER_WORDS;
use crate::players::Reason;

pub(crate) fn players_register(server: &mut Server) -> Result {
    let (slot, wanted) = (server.slot(0)?, server.string_argument(1)?.to_vec());
    server.charge(MAX_FILTER_WORDS * cost::VISIT);
    let name = change(server, |state| {
        let (list, down) = state.wake_players();
        list.register(slot, &wanted, down)
    })?;
    server.answer(f32::from(name.is_some()))
}

pub(crate) fn players_drop(server: &mut Server) -> Result {
    let reasons = [Reason::Closed, Reason::Kicked, Reason::TimedOut];
    let (slot, reason) = (server.slot(0)?, server.whole(1, "reason", 0..=2)?);
    rules::players::drop_client(server, slot, reasons[reason as usize])
}

pub(crate) fn players_count(server: &mut Server) -> Result {
    let count = read_client(server, |client, _, _| client.players.list().count())?;
    server.answer(count as f32)
}

pub(crate) fn players_name(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let name =
        read_client(server, |client, _, _| Some(client.players.list().nth(index)?.1.to_vec()))?;
    server.answer_text(&name.unwrap_or_default())
}

pub(crate) fn players_notice(server: &mut Server) -> Result {
    let index = server.count(1, "index")? as usize;
    let text =
        read_client(server, |client, _, now| Some(client.players.notices(now).nth(index)?.text()))?;
    server.answer_text(&text.unwrap_or_default())
}

pub(crate) fn players_filter(server: &mut Server) -> Result {
    let word = server.string_argument(0)?.to_vec();
    if change(server, |state| state.wake_players().0.refuse_word(&word))? > MAX_FILTER_WORDS {
        return Err(Fault::new(format!("over the limit of {MAX_FILTER_WORDS} words")));
    }
    Ok(())
}

pub(crate) fn players_timeout(server: &mut Server) -> Result {
    // Any less would drop healthy clients, whose heartbeats come once a second.
    let timeout = server.seconds(0)?.max(Duration::from_secs(2));
    change(server, |state| state.wake_players().0.timeout = timeout)
}

pub(crate) fn players_silence(server: &mut Server) -> Result {
    let (slot, on) = (server.slot(0)?, server.float_argument(1) != 0.0);
    change(server, |state| state.silence(slot, on))
}
