//! Ties loot to Quake's world: its files, its deaths and its distances.

use std::collections::HashMap;

use pegasus_progs::Kind;
use pegasus_server::{Fields, Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, Str};

use super::arguments::{is_empty_slot, optional_field};
use super::channel::Channel;
use super::cost;
use super::game::Stream;
use crate::loot::cell::to_text;
use crate::loot::{self, Dice, Loot, Outcome, Tables};
use crate::{DecodeError, Slot};

const DEAD_DEAD: f32 = 2.0;
const DEFAULT_REACH: f32 = 96.0;
const MAX_FILES: usize = 32;
/// Each client half keeps its own copy of every corpse's items.
const MAX_COPIES: usize = 16 * loot::Server::MAX_HELD;

/// How an entity was last seen. One that never had health has not died by having none.
#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Unseen,
    Alive,
    Dead,
}

pub(super) struct Looting {
    pub(super) server: loot::Server,
    /// From a client's eye to the nearest point of a corpse's box.
    pub(super) reach: f32,
    /// By file name, oldest first.
    files: Vec<(String, Tables)>,
    dice: Dice,
    table_field: Option<u16>,
    /// By entity number.
    lives: Vec<Life>,
    /// Item names as QuakeC strings that a mod may keep.
    strings: HashMap<String, Str>,
}

impl Looting {
    pub(super) fn new(server: &Server) -> Self {
        Self {
            server: loot::Server::default(),
            reach: DEFAULT_REACH,
            files: Vec::new(),
            dice: Dice::new(Stream::Loot.seed(server)),
            table_field: optional_field(server, "loot_table", Kind::String),
            lives: Vec::new(),
            strings: HashMap::new(),
        }
    }

    pub(super) fn start_level(&mut self, down: &mut Channel) {
        self.server.clear_level(down);
        self.lives.clear();
        self.strings.clear();
    }

    pub(super) fn forget(&mut self, entity: Entity, down: &mut Channel) {
        self.server.remove(entity.0, down);
        *self.life(entity) = Life::Unseen;
    }

    fn life(&mut self, entity: Entity) -> &mut Life {
        let index = entity.0 as usize;
        self.lives.resize(self.lives.len().max(index + 1), Life::Unseen);
        &mut self.lives[index]
    }

    /// Returns the number of tables in the file.
    pub(super) fn load(&mut self, server: &mut Server, file: String) -> Result<usize> {
        let shown = readable(file.as_bytes());
        let bytes =
            server.options().files.read(&file).map_err(|error| Fault::new(error.to_string()))?;
        server.charge(cost::FILE + bytes.len() * cost::BYTE);
        let tables =
            Tables::parse(&bytes).map_err(|error| Fault::new(format!("{shown}: {error}")))?;
        for column in tables.ignored_columns() {
            server.note("columns that loot ignores", format!("`{column}` in {shown}"));
        }
        self.files.retain(|(loaded, _)| *loaded != file);
        if self.files.len() == MAX_FILES {
            return Err(Fault::new(format!("over the limit of {MAX_FILES} files")));
        }
        let count = tables.iter().len();
        self.files.push((file, tables));
        Ok(count)
    }

    /// An item's name as the first file that has it spells it, so that it makes one stack.
    pub(super) fn spelling(&self, item: &[u8]) -> String {
        let item = to_text(item);
        self.files.iter().find_map(|(_, tables)| tables.item(&item)).unwrap_or(&item).to_owned()
    }

    pub(super) fn lasting_string(&mut self, server: &mut Server, item: &str) -> Result<Str> {
        if let Some(&string) = self.strings.get(item) {
            return Ok(string);
        }
        let string = server.vm.new_string(item.as_bytes())?;
        self.strings.insert(item.to_owned(), string);
        Ok(string)
    }

    /// Says whether the corpse is now lootable; `None` if there is no such table.
    pub(super) fn generate(
        &mut self,
        server: &Server,
        corpse: Entity,
        table_name: &[u8],
        down: &mut Channel,
    ) -> Result<Option<bool>> {
        let name = to_text(table_name);
        let Some(table) = self.files.iter().rev().find_map(|(_, tables)| tables.get(&name)) else {
            return Ok(None);
        };
        let mut loot = table.roll(&mut self.dice);
        server.charge((table.rows_reached() + loot.items.len() * self.files.len()) * cost::ROW);
        let limit = loot::Server::MAX_HELD.min(MAX_COPIES / server.options().clients as usize);
        if self.server.held_beside(corpse.0) + loot.items.len() > limit {
            return Err(Fault::new(format!(
                "loot from `{}` for entity {} goes over the limit of {limit} items on corpses \
                 and stacks owned",
                readable(table_name),
                corpse.0
            )));
        }
        loot.items.iter_mut().for_each(|item| *item = self.spelling(item.as_bytes()));
        if !is_alive(server.entity(corpse)) {
            *self.life(corpse) = Life::Dead;
        }
        self.server.fill(corpse.0, loot, down);
        Ok(Some(self.server.loot(corpse.0).is_some()))
    }

    /// Gives loot to what has died, and takes it from what has come back to life.
    pub(super) fn update(&mut self, server: &mut Server, down: &mut Channel) -> Result {
        if let Some(field) = self.table_field.filter(|_| !self.files.is_empty()) {
            let mut last = Entity::WORLD;
            while let Some(entity) = self.next_to_watch(server, last, field) {
                if server.is_live(entity) && !is_empty_slot(server, entity) {
                    self.watch(server, entity, server.vm.field(entity, field), down)?;
                }
                last = entity;
            }
        }
        self.settle(server, down);
        Ok(())
    }

    /// Passes over nearly all: those that are as alive as they were, or have no table.
    fn next_to_watch(&self, server: &Server, last: Entity, table_field: u16) -> Option<Entity> {
        let lives = &self.lives[..];
        server.vm.find_entity(last.0 + 1..u32::MAX, |entity, fields| {
            !(lives.get(entity.0 as usize) == Some(&Life::Alive) && is_alive(fields))
                && server.vm.field::<Str>(entity, table_field) != Str::NULL
        })
    }

    fn watch(
        &mut self,
        server: &mut Server,
        entity: Entity,
        table: Str,
        down: &mut Channel,
    ) -> Result {
        let (fields, life) = (server.entity(entity), self.life(entity));
        if is_alive(fields) {
            if std::mem::replace(life, Life::Alive) == Life::Dead {
                self.server.fill(entity.0, Loot::default(), down);
            }
        } else if (*life == Life::Alive || fields.deadflag != 0.0 || fields.health < 0.0)
            && std::mem::replace(life, Life::Dead) != Life::Dead
            && self.server.loot(entity.0).is_none()
            && let Ok(name @ [_, ..]) = server.vm.string(table)
            && self.generate(server, entity, name, down)?.is_none()
        {
            server.note("loot tables that are not loaded", readable(name));
        }
        Ok(())
    }

    /// Tells clients which corpses have finished dying.
    pub(super) fn settle(&mut self, server: &Server, down: &mut Channel) {
        self.server.update(|corpse| server.entity(Entity(corpse)).deadflag == DEAD_DEAD, down);
    }

    /// Carries out a client's request. The dead reach nothing.
    pub(super) fn receive(
        &mut self,
        server: &Server,
        client: Slot,
        bytes: &[u8],
        down: &mut Channel,
    ) -> std::result::Result<Outcome, DecodeError> {
        let in_reach = |corpse| {
            let (looter, corpse) =
                (server.entity(Entity(client.into())), server.entity(Entity(corpse)));
            let eye = looter.eye() - corpse.origin;
            looter.deadflag == 0.0
                && eye.max(corpse.mins).min(corpse.maxs).distance(eye) <= self.reach
        };
        self.server.receive(client, bytes, in_reach, down)
    }
}

#[inline]
fn is_alive(fields: &Fields) -> bool {
    fields.health > 0.0 && fields.deadflag == 0.0
}
