//! Making, removing, linking and listing entities, the clients among them.

use crate::host::budget::VISIT;
use crate::host::engine_limits::{ENTITIES, Limit};
use crate::state::clients::Client;
use crate::state::edicts::AreaList;
use crate::state::index::{EntityIndex, Set};
use crate::state::precache::GUESSED_BOUNDS;
use crate::{Fields, Flags, Notice, Result, Server, Solid, fault};
use glam::Vec3;
use pegasus_bsp::Bounds;
use pegasus_text::readable;
use pegasus_vm::{Entity, Str};
use std::cell::RefMut;

impl Server {
    /// Makes an entity with all fields zero.
    #[doc(alias = "ED_Alloc")]
    pub fn spawn(&mut self) -> Result<Entity> {
        let Some(entity) = self.state.edicts.first_reusable(self.state.time, &self.work) else {
            return self.spawn_new();
        };
        self.state.edicts.mark_live(entity);
        self.vm.entity_words_mut(entity).fill(0);
        self.charge(self.vm.entity_words(entity).len());
        Ok(entity)
    }

    /// Makes an entity under a number that has not been used yet.
    pub(crate) fn spawn_new(&mut self) -> Result<Entity> {
        let entity = self.vm.add_entity()?;
        self.state.edicts.push();
        self.cache.resize(self.state.edicts.len());
        let quakespasm = self.state.max_edicts;
        self.check_limit(Limit { quakespasm, ..ENTITIES }, self.state.edicts.len());
        Ok(entity)
    }

    /// Removes an entity. Most of its fields keep their values, and mods do read them.
    #[doc(alias = "ED_Free")]
    pub fn remove(&mut self, entity: Entity) -> Result {
        if entity == Entity::WORLD {
            fault!("the world cannot be removed");
        }
        self.link_into(entity, None);
        if let Some(transmitter) = &mut self.state.transmitter {
            transmitter.entities.set_alpha(entity, 0.0);
        }
        self.state.edicts.mark_free(entity, self.state.time as f32);
        let fields = self.entity_mut(entity);
        (fields.model, fields.modelindex, fields.colormap) = (Str::NULL, 0.0, 0.0);
        (fields.skin, fields.frame, fields.takedamage) = (0.0, 0.0, 0.0);
        (fields.origin, fields.angles) = (Vec3::ZERO, Vec3::ZERO);
        (fields.nextthink, fields.solid) = (-1.0, Solid::NOT);
        self.notify(Notice::Freed(entity))
    }

    /// Tells the server where an entity now is, touching nothing.
    #[doc(alias = "SV_LinkEdict")]
    pub fn link(&mut self, entity: Entity) {
        if entity == Entity::WORLD || !self.is_live(entity) {
            return;
        }
        let fields: &mut Fields = self.vm.entity_mut(entity);
        // Items reach out to be picked up; all else gets a unit, as moves stop just short.
        let margin =
            if fields.flags.any(Flags::ITEM) { Vec3::new(15.0, 15.0, 0.0) } else { Vec3::ONE };
        fields.absmin = fields.origin + fields.mins - margin;
        fields.absmax = fields.origin + fields.maxs + margin;
        let list = match fields.solid {
            Solid::NOT => None,
            Solid::TRIGGER => Some(AreaList::Trigger),
            _ => Some(AreaList::Solid),
        };
        if let Some(transmitter) = &mut self.state.transmitter {
            transmitter.entities.link(entity, fields);
        }
        self.link_into(entity, list);
    }

    #[inline]
    fn link_into(&mut self, entity: Entity, list: Option<AreaList>) {
        let &Fields { absmin: mins, absmax: maxs, .. } = self.entity(entity);
        self.state.edicts.link(entity, list, Bounds { mins, maxs });
        self.cache.index.get_mut().link(entity, list);
    }

    /// Whether the entity exists and has not been removed.
    #[inline]
    pub fn is_live(&self, entity: Entity) -> bool {
        self.state.edicts.is_live(entity)
    }

    /// The live entities in order, the world first.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        std::iter::once(Entity::WORLD).chain(self.state.edicts.live_after(Entity::WORLD))
    }

    /// Whether an entity's box is only a guess, because it is that of a model with no file.
    pub fn has_guessed_size(&self, entity: Entity) -> bool {
        let &Fields { modelindex, mins, maxs, .. } = self.entity(entity);
        self.state.precache.is_absent(modelindex) && Bounds { mins, maxs } == GUESSED_BOUNDS
    }

    /// The entity index, brought up to date.
    #[inline(always)]
    pub(crate) fn index(&self) -> RefMut<'_, EntityIndex> {
        let mut index = self.cache.index.borrow_mut();
        index.catch_up(&self.vm);
        index
    }

    /// The same for a query that leaves out `asker`. As a rule that is the only entity to have
    /// changed, and it will change again before it has finished its move.
    #[inline(always)]
    pub(crate) fn index_without(&self, asker: Entity) -> RefMut<'_, EntityIndex> {
        if self.vm.is_only_change(asker) { self.cache.index.borrow_mut() } else { self.index() }
    }

    /// The first entity in a set that has at least this number.
    #[inline]
    pub(crate) fn first_member(&self, set: Set, least: u32) -> Option<Entity> {
        self.index().first(set, least)
    }

    /// The entities in a set whose numbers are above that of `last`.
    #[inline]
    pub(crate) fn members_after(&self, set: Set, last: Entity) -> impl Iterator<Item = Entity> {
        let next = move |last: &Entity| self.first_member(set, last.0 + 1);
        std::iter::successors(next(&last), next).inspect(|_| self.charge(VISIT))
    }

    /// An entity as messages name it: `monster_army (entity 12) at '0 576 24'`.
    pub fn describe(&self, entity: Entity) -> String {
        let fields = self.entity(entity);
        let class = self.vm.string(fields.classname).map(readable).unwrap_or_default();
        let [x, y, z] = fields.origin.to_array();
        format!("{class} (entity {}) at '{x:.0} {y:.0} {z:.0}'", entity.0).trim_start().to_owned()
    }

    /// The clients that are in the game. A client is its entity, whose number is its slot.
    pub fn clients(&self) -> impl DoubleEndedIterator<Item = Entity> {
        self.client_slots().filter(|&slot| self.is_client(slot))
    }

    /// Whether this entity is a client in the game.
    pub fn is_client(&self, entity: Entity) -> bool {
        self.is_client_slot(entity) && self.client(entity).connected
    }

    /// A client's name, which is empty for a free slot. Panics unless `slot` is one.
    pub fn client_name(&self, slot: Entity) -> &[u8] {
        self.vm.string(self.client(slot).name).unwrap_or_default()
    }

    /// A client's shirt in the high four bits, and its trousers in the low four.
    pub fn client_colours(&self, slot: Entity) -> u8 {
        self.client(slot).colours
    }

    #[inline]
    pub(crate) fn is_client_slot(&self, entity: Entity) -> bool {
        (1..=self.options.clients).contains(&entity.0)
    }

    pub(crate) fn client_slots(&self) -> impl DoubleEndedIterator<Item = Entity> + use<> {
        (1..self.options.clients + 1).map(Entity)
    }

    pub(crate) fn client(&self, slot: Entity) -> &Client {
        &self.state.clients[slot.0 as usize - 1]
    }

    pub(crate) fn client_mut(&mut self, slot: Entity) -> &mut Client {
        &mut self.state.clients[slot.0 as usize - 1]
    }
}
