//! Which entities have been written to, so that neither a host nor a snapshot need look at them all.

use crate::{Entity, Vm};
use std::cell::Cell;
use std::hint::select_unpredictable;

/// Follows the last entity in the list.
const END: u32 = u32::MAX;

/// The bit of [`Slot::unseen`] that [`Vm::entity_version`] clears.
const BY_VERSION: u8 = 1;
/// The bit that taking or restoring a snapshot clears.
const BY_SNAPSHOT: u8 = 2;

/// Compiled code writes these too.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Slot {
    /// The slot of the next entity in the list of changed ones, or 0 if this one is not listed.
    pub(crate) next: Cell<u32>,
    /// A bit for each reader that has yet to learn of a write to any field. A write sets them all.
    pub(crate) unseen: Cell<u8>,
}

/// Slot 0 is the head of the list, and slot `n + 1` is entity `n`'s.
pub(crate) struct Changes {
    pub(crate) slots: Vec<Slot>,
    /// By entity. It never shrinks, so that a number that is used again does not repeat a version.
    versions: Vec<Cell<u64>>,
}

impl Changes {
    /// With room for the world.
    pub(crate) fn new() -> Self {
        let head = Slot { next: END.into(), unseen: 0.into() };
        let mut changes = Self { slots: vec![head], versions: Vec::new() };
        changes.resize(1);
        changes
    }

    /// New entities count as written to, and are not listed. The list must hold none that is dropped.
    pub(crate) fn resize(&mut self, entities: usize) {
        self.slots.resize(entities + 1, Slot { next: 0.into(), unseen: u8::MAX.into() });
        self.versions.resize(self.versions.len().max(entities), 0.into());
    }

    /// The listed entities, in the order in which they will be taken.
    pub(crate) fn listed(&self) -> Vec<u32> {
        let next = |&slot: &u32| Some(self.slots[slot as usize].next.get()).filter(|&to| to != END);
        std::iter::successors(next(&0), next).map(|slot| slot - 1).collect()
    }

    /// Makes this the list of so many entities, of which [`Self::listed`] gave these.
    pub(crate) fn restore(&mut self, entities: usize, listed: &[u32]) {
        while self.take().is_some() {}
        self.resize(entities);
        listed.iter().rev().for_each(|&entity| self.list(entity as usize));
    }

    /// Records a write, and lists the entity.
    #[inline(always)]
    pub(crate) fn note(&self, entity: usize) {
        self.note_unwatched(entity);
        self.list(entity);
    }

    /// Records a write to a field that the host does not watch.
    #[inline(always)]
    pub(crate) fn note_unwatched(&self, entity: usize) {
        if let Some(slot) = self.slots.get(entity + 1) {
            slot.unseen.set(u8::MAX);
        }
    }

    /// It has no branch, since whether the entity is listed already is a coin toss.
    #[inline(always)]
    pub(crate) fn list(&self, entity: usize) {
        let (Some(own), Some(head)) = (self.slots.get(entity + 1), self.slots.first()) else {
            return;
        };
        let (next, first) = (own.next.get(), head.next.get());
        own.next.set(select_unpredictable(next == 0, first, next));
        head.next.set(select_unpredictable(next == 0, entity as u32 + 1, first));
    }

    #[inline]
    fn take(&self) -> Option<Entity> {
        let head = &self.slots[0].next;
        let slot = head.get();
        head.set(self.slots.get(slot as usize)?.next.take());
        Some(Entity(slot - 1))
    }

    #[inline]
    fn take_unseen(&self, entity: usize, reader: u8) -> bool {
        let unseen = &self.slots[entity + 1].unseen;
        unseen.replace(unseen.get() & !reader) & reader != 0
    }

    /// Whether an entity has been written to since this was last asked.
    pub(crate) fn take_written_since_snapshot(&self, entity: usize) -> bool {
        self.take_unseen(entity, BY_SNAPSHOT)
    }

    /// Records that a snapshot's words have been copied over an entity.
    pub(crate) fn note_restored(&self, entity: usize) {
        self.slots[entity + 1].unseen.set(!BY_SNAPSHOT);
    }
}

impl Vm {
    /// Takes one of the entities that QuakeC or the host may have written to since they were last
    /// taken. A write beyond [`Options::watched_fields`](crate::Options::watched_fields) need not count.
    #[inline]
    pub fn take_changed(&self) -> Option<Entity> {
        self.entities.changes.take()
    }

    /// Whether [`take_changed`](Self::take_changed) would give this entity and then no more.
    #[inline]
    pub fn is_only_change(&self, entity: Entity) -> bool {
        let slots = &self.entities.changes.slots;
        let own = slots.get(entity.0 as usize + 1);
        own.is_some_and(|own| (own.next.get() == END) & (slots[0].next.get() == entity.0 + 1))
    }

    /// A number that is greater after any write to any field of an entity, a restore or a reset
    /// included. While it stays the same, the entity does. Panics unless the entity exists.
    #[inline]
    pub fn entity_version(&self, entity: Entity) -> u64 {
        let (changes, entity) = (&self.entities.changes, entity.0 as usize);
        let version = &changes.versions[entity];
        version.set(version.get() + u64::from(changes.take_unseen(entity, BY_VERSION)));
        version.get()
    }
}
