//! The rules that step a game: a level's start and change, clients, console commands, physics,
//! collision and monsters. They reach the builtins only through QuakeC.

pub(crate) mod cheats;
pub(crate) mod client_commands;
pub(crate) mod client_fields;
pub(crate) mod clients;
pub(crate) mod collision;
pub(crate) mod console;
pub(crate) mod engine_checks;
mod frame;
pub(crate) mod level_change;
pub(crate) mod level_start;
pub(crate) mod mapper_notes;
pub(crate) mod monsters;
pub(crate) mod physics;
pub(crate) mod precache;
pub(crate) mod sound;
pub(crate) mod transmit;
