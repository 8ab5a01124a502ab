//! Which entities have been written to, so that a host need not look at them all in every frame.

use crate::{Entity, Vm};
use std::cell::Cell;
use std::hint::select_unpredictable;

/// Follows the last entity in the list.
const END: u32 = u32::MAX;

/// A linked list in one array, which compiled code shares. Slot 0 holds the first entity's slot, and
/// slot `n + 1` that of the entity after `n`, or 0 if `n` is not listed.
pub(crate) struct Changes(pub(crate) Vec<Cell<u32>>);

impl Changes {
    /// With room for the world.
    pub(crate) fn new() -> Self {
        Self(vec![END.into(), 0.into()])
    }

    pub(crate) fn add_entity(&mut self) {
        self.0.push(0.into());
    }

    /// The listed entities, in the order in which they will be taken.
    pub(crate) fn listed(&self) -> Vec<u32> {
        let next = |slot: &u32| Some(self.0[*slot as usize].get()).filter(|&next| next != END);
        std::iter::successors(next(&0), next).map(|slot| slot - 1).collect()
    }

    /// Makes this the list of `entity_count` entities, of which [`Self::listed`] gave these.
    pub(crate) fn restore(&mut self, entity_count: usize, listed: &[u32]) {
        self.0.clear();
        self.0.resize(entity_count + 1, 0.into());
        self.0[0].set(END);
        listed.iter().rev().for_each(|&entity| self.note(entity as usize));
    }

    /// Lists an entity. It has no branch, since whether the entity is listed already is a coin toss.
    #[inline(always)]
    pub(crate) fn note(&self, entity: usize) {
        let (Some(own), Some(first)) = (self.0.get(entity + 1), self.0.first()) else { return };
        let (next, head) = (own.get(), first.get());
        own.set(select_unpredictable(next == 0, head, next));
        first.set(select_unpredictable(next == 0, entity as u32 + 1, head));
    }
}

impl Vm {
    /// Takes one of the entities that QuakeC or the host may have written to since they were last
    /// taken. A write beyond [`Options::watched_fields`](crate::Options::watched_fields) need not count.
    #[inline]
    pub fn take_changed(&self) -> Option<Entity> {
        let slots = &self.entities.changes.0;
        let slot = slots[0].get();
        slots[0].set(slots.get(slot as usize)?.take());
        Some(Entity(slot - 1))
    }
}
