//! Bit sets of entities, by what they are.

use pegasus_vm::Entity;

/// A set's words come in runs of this many, which the broad phase takes at once.
pub(super) const WORDS: usize = 4;

/// What an entity can be.
#[derive(Clone, Copy)]
pub(crate) enum Set {
    /// Linked, and in the way of moves.
    Solid,
    /// Linked, and waiting to be touched.
    Trigger,
    /// Of a movetype that doors and lifts push.
    Pushable,
    /// Pushable, with a `.groundentity` other than the world.
    Rider,
    /// With `.effects`.
    HasEffects,
    /// The physics may have something to do.
    Awake,
}

impl Set {
    /// The sets that are searched by place, in the order of their numbers.
    pub(super) const SEARCHED: [Self; 3] = [Self::Solid, Self::Trigger, Self::Pushable];

    /// Its bit in a mask of sets, or 0.
    #[inline(always)]
    pub(super) const fn bit_if(self, is_member: bool) -> u8 {
        (is_member as u8) << self as u8
    }
}

#[derive(Default)]
pub(super) struct Sets {
    members: [Vec<u64>; Set::Awake as usize + 1],
    /// For each entity, a mask of its sets but `Awake`. They seldom change, which this shows at once.
    masks: Vec<u8>,
}

impl Sets {
    /// Adds entities that are in no set, or drops the last ones, which must be in none.
    pub(super) fn resize(&mut self, entities: usize) {
        self.masks.resize(entities, 0);
        let words = entities.div_ceil(64).next_multiple_of(WORDS);
        self.members.iter_mut().for_each(|set| set.resize(words, 0));
    }

    /// Of the sets in the mask `decided`, puts an entity in just those of `new`. Whether that changed any.
    #[inline(always)]
    pub(super) fn replace(&mut self, entity: Entity, decided: u8, new: u8) -> bool {
        let (number, mask) = (entity.0 as usize, &mut self.masks[entity.0 as usize]);
        let mut changed = (*mask ^ new) & decided;
        let is_changed = changed != 0;
        *mask ^= changed;
        while changed != 0 {
            self.members[changed.trailing_zeros() as usize][number / 64] ^= 1 << (number % 64);
            changed &= changed - 1;
        }
        is_changed
    }

    #[inline(always)]
    pub(super) fn set_awake(&mut self, entity: Entity, is_awake: bool) {
        let word = &mut self.members[Set::Awake as usize][entity.0 as usize / 64];
        let bit = 1 << (entity.0 % 64);
        *word = if is_awake { *word | bit } else { *word & !bit };
    }

    /// Wakes any of the 64 entities from `64 * index`.
    pub(super) fn wake_word(&mut self, index: usize, bits: u64) {
        self.members[Set::Awake as usize][index] |= bits;
    }

    pub(super) fn contains(&self, set: Set, entity: Entity) -> bool {
        self.members(set)[entity.0 as usize / 64] >> (entity.0 % 64) & 1 != 0
    }

    /// A bit for each entity.
    #[inline(always)]
    pub(super) fn members(&self, set: Set) -> &[u64] {
        &self.members[set as usize]
    }

    /// The first entity in a set that has at least this number.
    #[inline]
    pub(super) fn first(&self, set: Set, least: u32) -> Option<Entity> {
        let (mut index, mut wanted) = (least as usize / 64, u64::MAX << (least % 64));
        loop {
            let word = self.members(set).get(index)? & wanted;
            if word != 0 {
                return Some(Entity(64 * index as u32 + word.trailing_zeros()));
            }
            (index, wanted) = (index + 1, u64::MAX);
        }
    }
}
