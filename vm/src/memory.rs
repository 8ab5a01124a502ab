//! Globals and entities, as the host sees them.
//!
//! A value is any [`Pod`] of one or three words. An accessor panics when given an entity, offset or
//! type that does not fit, so pass an entity that came from QuakeC through [`Vm::check_entity`].

use crate::changes::Changes;
use crate::fault::Trap;
use crate::{Entity, Fault, FaultKind, Vm};
use bytemuck::Pod;
use pegasus_progs::{MAX_PARAMETERS, PARAMETERS, RETURN};
use std::ops::Range;

/// How many words all entities may take, which also keeps a field's address within one word.
const MAX_ENTITY_WORDS: usize = 1 << 26;

/// The fields of all entities, end to end. A field's address is its index in `words`.
pub(crate) struct Entities {
    pub(crate) words: Vec<u32>,
    /// Words in each entity.
    pub(crate) stride: usize,
    pub(crate) count: usize,
    /// 1 while the world is protected, else 0.
    pub(crate) first_writable: usize,
    pub(crate) changes: Changes,
}

impl Entities {
    /// Just the world.
    pub(crate) fn new(stride: usize) -> Self {
        Self {
            words: vec![0; stride],
            stride,
            count: 1,
            first_writable: 0,
            changes: Changes::new(),
        }
    }

    /// Leaves just the world, unprotected and all zeros.
    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.words.resize(self.stride, 0);
        (self.count, self.first_writable) = (1, 0);
        self.changes.restore(1, &[]);
        self.changes.note_unwatched(0);
    }

    /// Where an entity starts. Every stride fits the mask, which only tells the optimiser that the
    /// product cannot overflow.
    #[inline(always)]
    fn start<T>(&self, entity: Entity) -> usize {
        assert!(words_in::<T>() <= self.stride);
        entity.0 as usize * (self.stride & 0x1_ffff)
    }
}

const fn words_in<T>() -> usize {
    const { assert!(size_of::<T>().is_multiple_of(4) && align_of::<T>() <= 4) };
    size_of::<T>() / 4
}

#[inline(always)]
fn view<T: Pod>(words: &[u32], at: usize) -> &T {
    bytemuck::from_bytes(bytemuck::cast_slice(&words[at..at + words_in::<T>()]))
}

#[inline(always)]
fn view_mut<T: Pod>(words: &mut [u32], at: usize) -> &mut T {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut words[at..at + words_in::<T>()]))
}

#[inline(always)]
fn parameter_slot(index: usize) -> usize {
    assert!(index < MAX_PARAMETERS);
    usize::from(PARAMETERS) + 3 * index
}

impl Vm {
    /// The host's globals, from word 0. Panics if `T` is longer than `Options::host_globals`.
    #[inline]
    pub fn globals<T: Pod>(&self) -> &T {
        view(&self.globals[..self.options.host_globals], 0)
    }

    /// The host's globals, to change.
    #[inline]
    pub fn globals_mut<T: Pod>(&mut self) -> &mut T {
        view_mut(&mut self.globals[..self.options.host_globals], 0)
    }

    /// Any global. Compiled code keeps locals and unnamed temporaries to itself.
    #[inline]
    pub fn global<T: Pod>(&self, offset: u16) -> T {
        *view(&self.globals, offset.into())
    }

    /// A global as the function at `Vm::stack()[frame]` sees it, which for one of its locals may
    /// differ from what a deeper call has put there. `None` if there is no such frame, or if it or a
    /// deeper one runs as machine code. None does that was entered while there was an observer.
    pub fn local<T: Pod>(&self, frame: usize, offset: u16) -> Option<T> {
        let words = (usize::from(offset)..).take(words_in::<T>());
        let words: Option<Vec<u32>> = words.map(|word| self.word_in_frame(frame, word)).collect();
        Some(*view(&words?, 0))
    }

    /// Sets any global, even one that the program treats as a constant. Compiled functions that are
    /// running at the time keep a constant's old value until they return.
    #[inline]
    pub fn set_global<T: Pod>(&mut self, offset: u16, value: T) {
        self.write_globals(offset.into(), bytemuck::cast_slice(&[value]));
    }

    /// How many entities there are, the world included.
    #[inline]
    pub fn entity_count(&self) -> usize {
        self.entities.count
    }

    /// Passes an entity that exists. The other accessors panic on one that does not.
    #[inline]
    pub fn check_entity(&self, entity: Entity) -> Result<Entity, Fault> {
        if (entity.0 as usize) < self.entities.count {
            Ok(entity)
        } else {
            Err(Trap::Entity.fault(entity.0, self))
        }
    }

    /// Adds an entity whose fields are all zero. Freeing and reusing entities is up to the host.
    pub fn add_entity(&mut self) -> Result<Entity, Fault> {
        let Entities { words, stride, count, changes, .. } = &mut self.entities;
        if *count >= self.options.max_entities.min(MAX_ENTITY_WORDS / (*stride).max(1)) {
            return Err(Fault::of_kind(
                FaultKind::Limit,
                format!("too many entities: the limit is {count}"),
            ));
        }
        words.resize(words.len() + *stride, 0);
        *count += 1;
        changes.resize(*count);
        Ok(Entity(*count as u32 - 1))
    }

    /// Says whether it is a fault for QuakeC to assign to a field of the world.
    pub fn protect_world(&mut self, protected: bool) {
        self.entities.first_writable = protected.into();
    }

    /// All the fields of an entity.
    #[inline]
    pub fn entity_words(&self, entity: Entity) -> &[u32] {
        let start = entity.0 as usize * self.entities.stride;
        &self.entities.words[start..][..self.entities.stride]
    }

    /// All the fields of an entity, to change.
    #[inline]
    pub fn entity_words_mut(&mut self, entity: Entity) -> &mut [u32] {
        self.entities.changes.note(entity.0 as usize);
        let start = entity.0 as usize * self.entities.stride;
        &mut self.entities.words[start..][..self.entities.stride]
    }

    /// The first fields of an entity. Panics if `T` is longer than an entity.
    #[inline]
    pub fn entity<T: Pod>(&self, entity: Entity) -> &T {
        view(&self.entities.words, self.entities.start::<T>(entity))
    }

    /// The first fields of an entity, to change.
    #[inline]
    pub fn entity_mut<T: Pod>(&mut self, entity: Entity) -> &mut T {
        self.entities.changes.note(entity.0 as usize);
        let start = self.entities.start::<T>(entity);
        view_mut(&mut self.entities.words, start)
    }

    /// The first entity in `range` whose first fields are `wanted`. This is the fast way to scan.
    #[inline]
    pub fn find_entity<T: Pod>(
        &self,
        range: Range<u32>,
        mut wanted: impl FnMut(Entity, &T) -> bool,
    ) -> Option<Entity> {
        let Entities { words, stride, count, .. } = &self.entities;
        assert!(words_in::<T>() <= *stride);
        let mut rest = words
            .get(range.start as usize * stride..range.end.min(*count as u32) as usize * stride)?;
        let mut entity = Entity(range.start);
        while let Some((row, next)) = rest.split_at_checked(*stride) {
            if wanted(entity, view(row, 0)) {
                return Some(entity);
            }
            (entity, rest) = (Entity(entity.0 + 1), next);
        }
        None
    }

    /// One field of an entity. Panics if it lies outside the entity.
    #[inline]
    pub fn field<T: Pod>(&self, entity: Entity, offset: u16) -> T {
        *view(self.entity_words(entity), offset.into())
    }

    /// Sets one field of an entity.
    #[inline]
    pub fn set_field<T: Pod>(&mut self, entity: Entity, offset: u16, value: T) {
        *view_mut(self.entity_words_mut(entity), offset.into()) = value;
    }

    /// How many arguments the running builtin was called with.
    #[inline]
    pub fn argument_count(&self) -> usize {
        self.argument_count
    }

    /// One of the eight parameter slots. Past the argument count it holds what an earlier call left.
    #[inline]
    pub fn argument<T: Pod>(&self, index: usize) -> T {
        *view(&self.globals[parameter_slot(index)..][..3], 0)
    }

    /// Sets a parameter slot, before a [`call`](crate::call).
    #[inline]
    pub fn set_argument<T: Pod>(&mut self, index: usize, value: T) {
        *view_mut(&mut self.globals[parameter_slot(index)..][..3], 0) = value;
    }

    /// What the last function or builtin returned.
    #[inline]
    pub fn result<T: Pod>(&self) -> T {
        *view(&self.globals[RETURN.into()..][..3], 0)
    }

    /// Sets what the running builtin returns.
    #[inline]
    pub fn set_result<T: Pod>(&mut self, value: T) {
        *view_mut(&mut self.globals[RETURN.into()..][..3], 0) = value;
    }
}
