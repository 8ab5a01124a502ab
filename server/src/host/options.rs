//! How a server is set up.

use crate::Files;
use pegasus_bsp::Geometry;
use pegasus_vm::Engine;
use std::path::PathBuf;
use std::sync::Arc;

/// As many as the protocol's scoreboard can number.
pub(crate) const MAX_CLIENTS: u32 = 255;

/// How to run a server. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many client slots there are.
    pub clients: u32,
    /// Frames in a second of game time.
    pub fps: f64,
    /// The seed of `random()` and of monster movement.
    pub seed: u32,
    /// Cvars to set, or to create, after the game's configs and before the level starts.
    pub cvars: Vec<(String, String)>,
    /// Where models, maps and configs are found.
    pub files: Arc<Files>,
    /// Where the files that the mod writes are kept. With `None` they last only as long as the server.
    pub write_folder: Option<PathBuf>,
    /// How everything that moves meets the level.
    pub collision: Collision,
    /// What runs the QuakeC.
    pub engine: Engine,
    /// How many statements one call from the engine may run before it counts as a runaway loop.
    /// Above 2^28, it also raises the work that one frame may do: see [`Server::charge`](crate::Server::charge).
    pub statement_budget: u64,
    /// Whether to record what clients would see and hear, in [`Output::events`](crate::Output::events).
    pub events: bool,
    /// Whether to keep what the mod and the engine send, in [`Output::messages`](crate::Output::messages).
    pub messages: bool,
}

impl Default for Options {
    fn default() -> Self {
        let machine = pegasus_vm::Options::default();
        Self {
            clients: 1,
            fps: 72.0,
            seed: 1,
            cvars: Vec::new(),
            files: Arc::default(),
            write_folder: None,
            collision: Collision::Hull,
            engine: machine.engine,
            statement_budget: machine.statement_budget,
            events: false,
            messages: false,
        }
    }
}

/// How a box meets the level and its entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collision {
    /// As in Quake, where the level knows three sizes of box.
    #[default]
    Hull,
    /// At its true size. The level's clip brushes count only with [`Geometry::Brushes`].
    Exact(Geometry),
}

impl Collision {
    /// Itself if it is exact, and otherwise the exact sweep that every map has.
    pub(crate) fn exact(self) -> Self {
        if self == Self::Hull { Self::Exact(Geometry::Leaves) } else { self }
    }
}
