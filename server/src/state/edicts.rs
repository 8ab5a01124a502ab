//! What the engine keeps beside each entity's fields: whether it is in use, and how it is linked.

use crate::host::budget::{VISIT, Work};
use pegasus_bsp::Bounds;
use pegasus_vm::Entity;
use std::collections::BTreeSet;

/// How an entity was last linked into the world. QuakeC may have changed its fields since.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) list: Option<AreaList>,
    /// Its `.absmin` and `.absmax` at the time.
    pub(crate) bounds: Bounds,
    /// How many links came before it, which is its place in the list.
    pub(crate) order: u64,
}

/// The engine's two lists of linked entities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AreaList {
    Solid,
    Trigger,
}

const UNLINKED: Link = Link {
    list: None,
    bounds: Bounds { mins: glam::Vec3::ZERO, maxs: glam::Vec3::ZERO },
    order: 0,
};

/// One record for each of the machine's entities.
#[doc(alias = "edict_t")]
#[derive(Clone, Debug)]
pub(crate) struct Edicts {
    /// The time at which each was removed.
    freed_at: Vec<Option<f32>>,
    links: Vec<Link>,
    link_count: u64,
    /// The removed entities whose numbers may be given out again. A client's never is.
    reusable: BTreeSet<u32>,
    client_slots: u32,
}

impl Edicts {
    /// The world and the clients' slots.
    pub(crate) fn new(client_slots: u32) -> Self {
        let count = client_slots as usize + 1;
        let (freed_at, links) = (vec![None; count], vec![UNLINKED; count]);
        Self { freed_at, links, link_count: 0, reusable: BTreeSet::new(), client_slots }
    }

    /// How many numbers have been given out.
    #[doc(alias = "num_edicts")]
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.freed_at.len()
    }

    pub(crate) fn live_count(&self) -> usize {
        let removed_clients = self.freed_at[..=self.client_slots as usize].iter().flatten().count();
        self.len() - self.reusable.len() - removed_clients
    }

    #[inline]
    pub(crate) fn is_live(&self, entity: Entity) -> bool {
        self.freed_at.get(entity.0 as usize) == Some(&None)
    }

    /// Every number given out so far, the world's and removed entities' too.
    pub(crate) fn all(&self) -> impl Iterator<Item = Entity> + use<> {
        (0..self.len() as u32).map(Entity)
    }

    pub(crate) fn live_after(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let rest = self.freed_at.iter().enumerate().skip(entity.0 as usize + 1);
        rest.filter(|(_, freed_at)| freed_at.is_none()).map(|(number, _)| Entity(number as u32))
    }

    /// Adds a live entity after the last.
    pub(crate) fn push(&mut self) {
        self.freed_at.push(None);
        self.links.push(UNLINKED);
    }

    /// The lowest number that may be used again. It must have been free for half a second, so that
    /// clients do not take the new entity for the old one moved; while a level starts none is looking.
    pub(crate) fn first_reusable(&self, time: f64, work: &Work) -> Option<Entity> {
        let is_ready = |&number: &u32| {
            work.charge(VISIT);
            self.freed_at[number as usize].is_some_and(|at| at < 2.0 || time - f64::from(at) > 0.5)
        };
        self.reusable.iter().copied().find(is_ready).map(Entity)
    }

    pub(crate) fn mark_live(&mut self, entity: Entity) {
        self.reusable.remove(&entity.0);
        self.freed_at[entity.0 as usize] = None;
    }

    pub(crate) fn mark_free(&mut self, entity: Entity, time: f32) {
        self.freed_at[entity.0 as usize] = Some(time);
        if entity.0 > self.client_slots {
            self.reusable.insert(entity.0);
        }
    }

    #[inline]
    pub(crate) fn link_of(&self, entity: Entity) -> &Link {
        &self.links[entity.0 as usize]
    }

    /// Puts an entity at the end of a list, or in none.
    #[inline]
    pub(crate) fn link(&mut self, entity: Entity, list: Option<AreaList>, bounds: Bounds) {
        self.link_count += 1;
        self.links[entity.0 as usize] = Link { list, bounds, order: self.link_count };
    }
}
