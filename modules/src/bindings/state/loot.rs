//! The server's half of loot, the tables that are loaded, and who has died.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use pegasus_text::utf8_or_windows_1252;
use pegasus_vm::{Entity, Fault, Str};

use super::channel::Channel;
use crate::loot::{self, Dice, Loot, Tables};

const DEFAULT_REACH: f32 = 96.0;
const MAX_FILES: usize = 32;

/// How an entity was last seen. One that never had health has not died by having none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Life {
    Unseen,
    Alive,
    Dead,
}

#[derive(Clone)]
pub(crate) struct Looting {
    pub(crate) server: loot::Server,
    /// From a client's eye to the nearest point of a corpse's box.
    pub(crate) reach: f32,
    /// Each file's name and tables, oldest first.
    pub(crate) files: Vec<Arc<(String, Tables)>>,
    pub(crate) dice: Dice,
    /// By entity number.
    pub(crate) lives: Vec<Life>,
    /// For each corpse whose death animation is followed: its `.frame`, and since when.
    pub(crate) poses: BTreeMap<loot::Entity, (f32, Duration)>,
    /// Item names as QuakeC strings that a mod may keep.
    pub(crate) strings: HashMap<String, Str>,
}

impl Looting {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            server: loot::Server::default(),
            reach: DEFAULT_REACH,
            files: Vec::new(),
            dice: Dice::new(seed),
            lives: Vec::new(),
            poses: BTreeMap::new(),
            strings: HashMap::new(),
        }
    }

    pub(super) fn start_level(&mut self, down: &mut Channel) {
        self.server.clear_level(down);
        self.lives.clear();
        self.poses.clear();
        self.strings.clear();
    }

    pub(super) fn forget(&mut self, entity: Entity, down: &mut Channel) {
        self.server.remove(entity.0, down);
        self.poses.remove(&entity.0);
        *self.life(entity) = Life::Unseen;
    }

    pub(crate) fn life(&mut self, entity: Entity) -> &mut Life {
        let index = entity.0 as usize;
        self.lives.resize(self.lives.len().max(index + 1), Life::Unseen);
        &mut self.lives[index]
    }

    /// A file that is loaded again replaces its old tables.
    pub(crate) fn add_file(&mut self, name: String, tables: Tables) -> Result<(), Fault> {
        self.files.retain(|file| file.0 != name);
        if self.files.len() == MAX_FILES {
            return Err(Fault::new(format!("over the limit of {MAX_FILES} files")));
        }
        self.files.push(Arc::new((name, tables)));
        Ok(())
    }

    /// An item's name as the first file that has it spells it, so that it makes one stack.
    pub(crate) fn spelling(&self, item: &[u8]) -> String {
        let item = utf8_or_windows_1252(item);
        self.files.iter().find_map(|file| file.1.item(&item)).unwrap_or(&item).to_owned()
    }

    /// Rolls the newest table of this name, if there is one. Also gives the rows that it looked at.
    pub(crate) fn roll(&mut self, table: &[u8]) -> Option<(Loot, usize)> {
        let name = utf8_or_windows_1252(table);
        let table = self.files.iter().rev().find_map(|file| file.1.get(&name))?;
        let mut loot = table.roll(&mut self.dice);
        let rows = table.rows_reached() + loot.items.len() * self.files.len();
        loot.items.iter_mut().for_each(|item| *item = self.spelling(item.as_bytes()));
        Some((loot, rows))
    }
}
