//! What the modules read from the world and do to it.
//!
//! Their state lives inside the server, so a rule works in steps: it reads the world, changes the
//! state, and then changes the world. No borrow lasts across a call into QuakeC.

mod access;
mod delivery;
pub(super) mod doors;
mod frame;
pub(super) mod loot;
pub(super) mod players;
pub(super) mod status_bar;
mod view;

pub(super) use access::{is_empty_slot, render_bar, state_mut, with_state};
pub(super) use delivery::{change, deliver, read};
pub(super) use frame::{end_frame, serve_requests};
