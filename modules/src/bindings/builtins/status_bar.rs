//! The status bar's builtins.

use std::time::Duration;

use pegasus_server::{Result, Server};

use super::arguments::{Arguments, read_client};
use crate::bindings::rules;
use crate::bindings::state::Bar;
use crate::status_bar::{self, Line, MAX_INDEX};

/// Changes the bar of the client in the first argument, which gets one at its first use.
fn change(server: &mut Server, change: impl FnOnce(&mut status_bar::Server)) -> Result {
    let slot = server.slot(0)?;
    rules::change(server, |state| {
        if let Some(client) = state.clients.get_mut(&slot) {
            if client.bar.is_none() {
                state.next_bar = Duration::ZERO;
            }
            change(&mut client.bar.get_or_insert_default().server);
        }
    })
}

fn line(server: &Server) -> Result<Line> {
    Ok(Bar::LINES[server.whole(1, "line", 0..=1)? as usize])
}

pub(crate) fn sbar_text(server: &mut Server) -> Result {
    let (line, text) = (line(server)?, server.string_argument(2)?.to_vec());
    change(server, |bar| bar.set_text(line, &text))
}

pub(crate) fn sbar_value(server: &mut Server) -> Result {
    let index = server.whole(1, "slot", 1..=MAX_INDEX.into())?;
    let value = server.number(2, "value")?;
    change(server, |bar| bar.set_value(index as u8, value as i16))
}

pub(crate) fn sbar_auto_id(server: &mut Server) -> Result {
    let on = server.float_argument(1) != 0.0;
    change(server, |bar| bar.set_auto_id(on))
}

pub(crate) fn sbar_render(server: &mut Server) -> Result {
    let line = line(server)?;
    let text = read_client(server, |client, server, _| rules::render_bar(server, client, line))?;
    server.answer_text(&text)
}

pub(crate) fn sbar_bytes(server: &mut Server) -> Result {
    let bytes = read_client(server, |client, _, _| {
        client.bar.as_ref().map_or(0, |bar| bar.server.payload_bytes())
    })?;
    server.answer(bytes as f32)
}
