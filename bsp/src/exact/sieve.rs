//! Finds the boxes that meet a box, by and-ing six rows of bits.
//!
//! Space is cut into slabs along each axis. For each slab, one row marks the boxes that start in
//! or below it, and another those that end in or above it. Unlike the descent of a tree, a look-up
//! has hardly a branch to mispredict.

use glam::Vec3A;

use crate::convex::{Vector, narrow};

const MOST_SLABS: usize = 256;
const WORD: usize = u64::BITS as usize;

type Extent = [Vector; 2];

/// An index of boxes. It is fastest when they were put in order by [`arrange`].
#[derive(Debug)]
pub(super) struct Sieve {
    origin: Vec3A,
    slabs_a_unit: Vec3A,
    slabs: usize,
    /// For each 64 boxes, a word in each of the `6 * slabs` rows.
    boxes: Vec<u64>,
    /// The same for the bounds of those groups, so that most of their words are never read.
    groups: Vec<u64>,
}

impl Sieve {
    pub(super) fn new(boxes: &[Extent]) -> Self {
        let [mins, maxs] = enclose(boxes.iter().copied()).map(|corner| Vec3A::from(narrow(corner)));
        let slabs = boxes.len().clamp(1, MOST_SLABS);
        let slabs_a_unit = slabs as f32 / (maxs - mins).max(Vec3A::ONE);
        let blank =
            Self { origin: mins, slabs_a_unit, slabs, boxes: Vec::new(), groups: Vec::new() };
        let groups: Vec<_> =
            boxes.chunks(WORD).map(|group| enclose(group.iter().copied())).collect();
        Self { boxes: blank.mark(boxes), groups: blank.mark(&groups), ..blank }
    }

    #[inline]
    fn slabs_at(&self, point: Vector) -> [usize; 3] {
        let place = (Vec3A::from(narrow(point)) - self.origin) * self.slabs_a_unit;
        let slab = place.max(Vec3A::ZERO).min(Vec3A::splat((self.slabs - 1) as f32));
        // Adding 2^23 leaves the nearest whole number in the low bits, at less cost than a cast.
        (slab + 8_388_608.0).to_array().map(|part| part.to_bits() as usize % MOST_SLABS)
    }

    fn mark(&self, boxes: &[Extent]) -> Vec<u64> {
        let slabs = self.slabs;
        let mut words = vec![0; boxes.len().div_ceil(WORD) * 6 * slabs];
        for (group, rows) in boxes.chunks(WORD).zip(words.chunks_mut(6 * slabs)) {
            for (bit, extent) in group.iter().enumerate() {
                for (row, slab) in extent.iter().flat_map(|&at| self.slabs_at(at)).enumerate() {
                    rows[row * slabs + slab] |= 1 << bit;
                }
            }
            let (starts, ends) = rows.split_at_mut(3 * slabs);
            let carry = |seen: u64, word: &mut u64| {
                *word |= seen;
                *word
            };
            for (starts, ends) in starts.chunks_mut(slabs).zip(ends.chunks_mut(slabs)) {
                starts.iter_mut().fold(0, carry);
                ends.iter_mut().rfold(0, carry);
            }
        }
        words
    }

    /// Visits the index of each box that shares a slab with `extent` along every axis.
    #[inline]
    pub(super) fn for_each(&self, extent: &Extent, mut visit: impl FnMut(usize)) {
        let ([x, y, z], [high_x, high_y, high_z]) =
            (self.slabs_at(extent[0]), self.slabs_at(extent[1]));
        let slabs = [high_x, high_y, high_z, x, y, z];
        let rows: [usize; 6] = std::array::from_fn(|row| row * self.slabs + slabs[row]);
        let sift = |words: &[u64], group: usize| {
            let words = &words[group * 6 * self.slabs..];
            let mut word = rows.iter().fold(!0, |word, &row| word & words[row]);
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros())?;
                word &= word - 1;
                Some(group * WORD + bit as usize)
            })
        };
        let mut top = 0;
        while top * 6 * self.slabs < self.groups.len() {
            for group in sift(&self.groups, top) {
                sift(&self.boxes, group).for_each(&mut visit);
            }
            top += 1;
        }
    }
}

fn enclose(boxes: impl Iterator<Item = Extent>) -> Extent {
    boxes.reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])]).unwrap_or_default()
}

/// Orders `items` so that each 64 in a row lie close together.
pub(super) fn arrange<T>(items: &mut [T], extent: &impl Fn(&T) -> Extent) {
    if items.len() <= WORD {
        return;
    }
    let middle = |item: &T| extent(item).iter().sum::<Vector>();
    let [mins, maxs] = enclose(items.iter().map(|item| [middle(item); 2]));
    let axis = (maxs - mins).imax();
    let half = (items.len() / 2).next_multiple_of(WORD);
    items.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    let (low, high) = items.split_at_mut(half);
    arrange(low, extent);
    arrange(high, extent);
}
