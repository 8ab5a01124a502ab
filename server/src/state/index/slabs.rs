//! The broad phase for a usual number of entities: bit sets of them, by where their boxes lie.
//!
//! The level is cut into 64 slabs along each axis. For each of a box's six sides and each slab, one
//! set holds the entities whose side lies in that slab or further out. The entities near any box
//! are then the intersection of six sets, and a move of a few units changes one bit or none.

use super::AbsBox;
use super::sets::WORDS;
use glam::Vec3A;
use pegasus_bsp::Bounds;
use pegasus_vm::Entity;

const SLABS: usize = 64;
const LAST: u8 = SLABS as u8 - 1;
const BLOCK: usize = 64 * WORDS;
/// A query reads a bit for every entity here, so those from this number on are kept in a grid.
pub(super) const SLAB_ENTITIES: usize = 4 * BLOCK;

type Bits = [u64; WORDS];

/// The sets, for one run of entity numbers.
#[derive(Clone)]
#[repr(align(64))]
struct Block {
    reaching: [[Bits; SLABS]; 6],
}

/// For a box's three low sides and then its high ones, the slab, counted from that side of the level.
type Place = [u8; 6];
/// Past the last slab, and so in none of the sets.
const NOWHERE: Place = [SLABS as u8; 6];

pub(super) struct Slabs {
    corner: Vec3A,
    slabs_per_unit: Vec3A,
    blocks: Vec<Block>,
    places: Vec<Place>,
}

impl Slabs {
    pub(super) fn new(level: Bounds) -> Self {
        let size = Vec3A::from(level.maxs - level.mins).max(Vec3A::ONE);
        let (corner, slabs_per_unit) = (level.mins.into(), SLABS as f32 / size);
        Self { corner, slabs_per_unit, blocks: Vec::new(), places: Vec::new() }
    }

    /// Adds entities that have a box of zeros, or drops the last ones.
    pub(super) fn resize(&mut self, entities: usize) {
        for dropped in (entities..self.places.len()).map(|number| Entity(number as u32)) {
            self.move_to(dropped, NOWHERE);
        }
        let added = self.places.len()..entities;
        self.places.resize(entities, NOWHERE);
        let empty = || Block { reaching: [[[0; _]; _]; _] };
        self.blocks.resize_with(entities.div_ceil(BLOCK), empty);
        added.for_each(|number| self.place(Entity(number as u32), AbsBox::default()));
    }

    /// The slabs in which the sides of a box lie. A box with a NaN covers the level.
    #[inline(always)]
    fn slabs(&self, AbsBox { low, high }: AbsBox) -> Place {
        let (first, last) = (Vec3A::ZERO, Vec3A::splat(LAST.into()));
        // Adding this rounds to a whole number, and leaves that in the float's low bits.
        let rounder = (1 << 23) as f32;
        let (low, high) =
            ((low - self.corner) * self.slabs_per_unit, (high - self.corner) * self.slabs_per_unit);
        let low = Vec3A::select(low.cmpgt(first), low.min(last), first) + rounder;
        let high = Vec3A::select(high.cmplt(last), high.max(first), last) + rounder;
        let [a, b, c, d, e, f] = [low.x, low.y, low.z, high.x, high.y, high.z];
        let slab = |rounded: f32| rounded.to_bits() as u8 & LAST;
        [slab(a), slab(b), slab(c), LAST - slab(d), LAST - slab(e), LAST - slab(f)]
    }

    #[inline]
    pub(super) fn place(&mut self, entity: Entity, area: AbsBox) {
        self.move_to(entity, self.slabs(area));
    }

    #[inline(always)]
    fn move_to(&mut self, entity: Entity, new: Place) {
        let (block, word, bit) = position(entity);
        let old = std::mem::replace(&mut self.places[entity.0 as usize], new);
        if old != new {
            for (side, sets) in self.blocks[block].reaching.iter_mut().enumerate() {
                let passed = old[side].min(new[side]).into()..old[side].max(new[side]).into();
                sets[passed].iter_mut().for_each(|set| set[word] ^= bit);
            }
        }
    }

    /// Visits in order the entities in a set whose boxes may meet `area`, but for one.
    #[inline(always)]
    pub(super) fn near(
        &self,
        set: &[u64],
        area: AbsBox,
        but: Entity,
        mut visit: impl FnMut(Entity),
    ) {
        let (slabs, but) = (self.slabs(area), position(but));
        for (index, (block, members)) in self.blocks.iter().zip(set.as_chunks().0).enumerate() {
            let mut bits: Bits = *members;
            if bits == Bits::default() {
                continue;
            }
            for (side, sets) in block.reaching.iter().enumerate() {
                let set = &sets[usize::from(LAST - slabs[(side + 3) % 6])];
                bits = std::array::from_fn(|word| bits[word] & set[word]);
            }
            let mut filled = 0u32;
            for (word, bits) in bits.iter_mut().enumerate() {
                *bits &= !if (index, word) == (but.0, but.1) { but.2 } else { 0 };
                filled |= u32::from(*bits != 0) << word;
            }
            while filled != 0 {
                let word = filled.trailing_zeros() as usize % WORDS;
                visit(Entity((index * BLOCK + word * 64) as u32 + bits[word].trailing_zeros()));
                bits[word] &= bits[word] - 1;
                filled ^= u32::from(bits[word] == 0) << word;
            }
        }
    }
}

/// An entity's block, word and bit.
#[inline(always)]
fn position(entity: Entity) -> (usize, usize, u64) {
    let number = entity.0 as usize;
    (number / BLOCK, number / 64 % WORDS, 1 << (number % 64))
}
