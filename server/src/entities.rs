//! Which entities are in use, and which number the next one gets.

use crate::work::VISIT;
use crate::{Notice, Result, Server, Solid, fault};
use glam::Vec3;
use pegasus_bsp::Leaf;
use pegasus_text::readable;
use pegasus_vm::{Entity, Str};

/// What the engine keeps beside an entity's fields.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    pub(crate) freed_at: Option<f32>,
    /// An origin, and the `.watertype` and `.waterlevel` that go with it.
    pub(crate) surroundings: Option<(Vec3, (f32, f32))>,
    /// Where it last looked for a client from, and the leaf there.
    pub(crate) viewpoint: Option<(Vec3, Leaf)>,
}

impl Server {
    /// Makes an entity with all fields zero.
    pub fn spawn(&mut self) -> Result<Entity> {
        let world = &mut self.world;
        // A number rests half a second, so that clients do not take a new entity for the old one
        // moved. While the level starts, no client is looking.
        let rested = |&number: &u32| {
            let freed_at = world.slots[number as usize].freed_at;
            freed_at.is_some_and(|at| at < 2.0 || world.time - f64::from(at) > 0.5)
        };
        let pass = |_: &u32| self.work.charge(VISIT);
        let Some(number) = world.free.iter().copied().inspect(pass).find(rested) else {
            return self.spawn_new();
        };
        world.free.remove(&number);
        world.slots[number as usize].freed_at = None;
        self.vm.entity_words_mut(Entity(number)).fill(0);
        self.charge(self.vm.entity_words(Entity(number)).len());
        Ok(Entity(number))
    }

    /// Makes an entity under a number that has not been used yet.
    pub(crate) fn spawn_new(&mut self) -> Result<Entity> {
        let entity = self.vm.add_entity()?;
        self.world.slots.push(Slot::default());
        self.world.census.get_mut().add();
        Ok(entity)
    }

    /// Removes an entity. Most of its fields keep their values, and mods do read them.
    pub fn remove(&mut self, entity: Entity) -> Result {
        if entity == Entity::WORLD {
            fault!("the world cannot be removed");
        }
        self.world.census.get_mut().link(entity, None, Default::default());
        self.world.slots[entity.0 as usize].freed_at = Some(self.world.time as f32);
        if !self.is_client_slot(entity) {
            self.world.free.insert(entity.0);
        }
        let fields = self.entity_mut(entity);
        (fields.model, fields.modelindex, fields.colormap) = (Str::NULL, 0.0, 0.0);
        (fields.skin, fields.frame, fields.takedamage) = (0.0, 0.0, 0.0);
        (fields.origin, fields.angles) = (Vec3::ZERO, Vec3::ZERO);
        (fields.nextthink, fields.solid) = (-1.0, Solid::NOT);
        self.notify(Notice::Freed(entity))
    }

    /// Whether the entity exists and has not been removed.
    #[inline]
    pub fn is_live(&self, entity: Entity) -> bool {
        self.world.slots.get(entity.0 as usize).is_some_and(|slot| slot.freed_at.is_none())
    }

    /// The live entities in order, the world first.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        std::iter::once(Entity::WORLD).chain(self.entities_after(Entity::WORLD))
    }

    pub(crate) fn entities_after(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let slots = self.world.slots.iter().enumerate().skip(entity.0 as usize + 1);
        slots.filter(|(_, slot)| slot.freed_at.is_none()).map(|(number, _)| Entity(number as u32))
    }

    /// Every number given out so far, the world's and removed entities' too.
    pub(crate) fn all_slots(&self) -> impl Iterator<Item = Entity> + use<> {
        (0..self.world.slots.len() as u32).map(Entity)
    }

    /// An entity as messages name it: `monster_army (entity 12) at '0 576 24'`.
    pub fn describe(&self, entity: Entity) -> String {
        let fields = self.entity(entity);
        let class = self.vm.string(fields.classname).map(readable).unwrap_or_default();
        let [x, y, z] = fields.origin.to_array();
        format!("{class} (entity {}) at '{x:.0} {y:.0} {z:.0}'", entity.0).trim_start().to_owned()
    }
}
