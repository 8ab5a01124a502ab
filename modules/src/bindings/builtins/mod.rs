//! The builtins, a file for each module.

mod arguments;
pub(super) mod doors;
pub(super) mod loot;
pub(super) mod players;
pub(super) mod status_bar;
