//! What lies outside the game, and so outside a snapshot: options, the game's files, output, the
//! budget for a frame's work, and other engines' limits. It knows no server.

pub(crate) mod budget;
pub(crate) mod engine_limits;
mod events;
pub(crate) mod files;
pub(crate) mod options;
pub(crate) mod output;
pub(crate) mod translations;
pub(crate) mod write_folder;
