//! The time of day. It is the run's own clock, so that a seed still gives one run.

use crate::host::budget::CALL;
use crate::state::strings::MAX_TEXT;
use crate::{Builtin, Result, Server};
use chrono::DateTime;
use std::fmt::Write;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(478, "strftime", strftime),
    Builtin::new(519, "gettime", |server| server.answer(seconds_run(server) as f32)),
];

/// Every run begins at midnight UTC on 22 June 1996, the day that Quake came out.
const START: i64 = 835_401_600;

fn seconds_run(server: &Server) -> f64 {
    server.state.frame as f64 / server.options.fps
}

/// The first argument asks for local time, which is UTC too. A bad directive gives no text.
fn strftime(server: &mut Server) -> Result {
    let format = server.joined_arguments(1)?;
    server.charge(format.len() * 4 * CALL);
    let now = DateTime::from_timestamp(START.saturating_add(seconds_run(server) as i64), 0);
    // Quake's letters are bytes, and pass through as the characters of the same numbers.
    let (format, mut text): (String, _) =
        (format.into_iter().map(char::from).collect(), String::new());
    _ = write!(text, "{}", now.unwrap_or_default().format(&format));
    server.answer_text(&text.chars().take(MAX_TEXT).map(|letter| letter as u8).collect::<Vec<_>>())
}
