//! Quake's text saved games, version 5.
//!
//! A save is a header of one value a line, a block of globals, and a block for each entity, empty if
//! it is removed. It has room for one player, so ours describe their clients, late precaches and
//! extensions in comments after the header, which other engines skip.

mod extensions;
mod read;
mod restore;
mod write;

use crate::state::LIGHT_STYLES;
use crate::state::precache::Asset;
use pegasus_vm::Entity;
use std::collections::BTreeMap;

const VERSION: u32 = 5;
/// The same, with the name of the game folder after it.
const RERELEASE_VERSION: u32 = 6;
/// What our comments start with.
const OURS: &str = "// pegasus";

/// A saved game whose form is sound. [`Server::resume`](crate::Server::resume) fits it to a mod.
#[derive(Clone, Debug)]
pub struct Save {
    /// The file with its header blanked, so that lines keep their numbers.
    blocks: Vec<u8>,
    map: String,
    map_line: usize,
    skill: f32,
    time: f64,
    light_styles: Vec<Vec<u8>>,
    slots: u32,
    /// What each client that is in the game carries from level to level.
    clients: BTreeMap<u32, [f32; 16]>,
    /// Each with its line.
    precaches: Vec<(usize, Asset, Vec<u8>)>,
    records: Vec<extensions::Record>,
}

impl Save {
    /// The name of its map, such as `e1m1`.
    pub fn map(&self) -> &str {
        &self.map
    }

    /// How many client slots it has. A server needs at least as many to resume it.
    pub fn slots(&self) -> u32 {
        self.slots
    }

    /// A saved entity's number in a server with these `slots`: more of them push the others up.
    fn renumber(&self, number: u32, slots: u32) -> Entity {
        Entity(if number > self.slots { number + slots - self.slots } else { number })
    }
}
