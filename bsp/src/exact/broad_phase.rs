//! The broad phase: finds the cells whose bounds meet a box, by the AND of six rows of bits.
//!
//! Space is cut into slabs along each axis. For each slab, one row marks the boxes that start in
//! or below it, and another those that end in or above it. Unlike the descent of a tree, a look-up
//! has hardly a branch to mispredict, and no load that waits for another.

use glam::Vec3A;

use crate::convex::{Vector, enclose, narrow};

const MOST_SLABS: usize = 256;
const WORD: usize = u64::BITS as usize;

type Extent = [Vector; 2];

/// An index of boxes. It is fastest when they were put in order by [`arrange`].
#[derive(Debug)]
pub(super) struct BroadPhase {
    origin: Vec3A,
    slabs_per_unit: Vec3A,
    last_slab: Vec3A,
    /// A row starts with a bit for the bounds of each group of 64 boxes, so that most of the rest
    /// is never read. This is how many words those take.
    summary_length: usize,
    row_length: usize,
    /// For each slab: the rows of starts along x, y and z, then those of ends.
    words: Vec<u64>,
}

impl BroadPhase {
    pub(super) fn new(boxes: &[Extent]) -> Self {
        let groups = boxes.chunks(WORD).map(|group| enclose(group.iter().copied()));
        let groups: Vec<_> = groups.collect();
        let [mins, maxs] = enclose(groups.iter().copied()).map(|at| Vec3A::from(narrow(at)));
        let slabs = boxes.len().clamp(1, MOST_SLABS);
        let summary_length = groups.len().div_ceil(WORD);
        let row_length = summary_length + groups.len();
        let mut index = Self {
            origin: mins,
            slabs_per_unit: slabs as f32 / (maxs - mins).max(Vec3A::ONE),
            last_slab: Vec3A::splat((slabs - 1) as f32),
            summary_length,
            row_length,
            words: vec![0; slabs * 6 * row_length],
        };
        for (bit, extent) in (0..).zip(&groups).chain((summary_length * WORD..).zip(boxes)) {
            for row in index
                .rows(Vec3A::from(narrow(extent[0])) - 0.5, Vec3A::from(narrow(extent[1])) + 0.5)
            {
                index.words[row + bit / WORD] |= 1 << (bit % WORD);
            }
        }
        // Starts carry over to higher slabs, and ends to lower ones.
        let (half, words) = (3 * row_length, &mut index.words);
        for step in 1..slabs {
            let (starts, ends) = (2 * half * step, 2 * half * (slabs - step) - half);
            for word in 0..half {
                words[starts + word] |= words[starts + word - 2 * half];
                words[ends + word] |= words[ends + word + 2 * half];
            }
        }
        index
    }

    /// Where the rows of starts are for one point, and those of ends for another.
    #[inline(always)]
    fn rows(&self, starts: Vec3A, ends: Vec3A) -> [usize; 6] {
        let slabs_at = |point: Vec3A| {
            let place = (point - self.origin) * self.slabs_per_unit;
            // Adding 2^23 leaves the nearest whole number in the low bits, and is cheaper than a cast.
            (place.max(Vec3A::ZERO).min(self.last_slab) + 8_388_608.0).to_array()
        };
        let slabs = [slabs_at(starts), slabs_at(ends)];
        std::array::from_fn(|row| {
            (slabs[row / 3][row % 3].to_bits() as usize % MOST_SLABS * 6 + row) * self.row_length
        })
    }

    /// Visits the index of each box within half a unit of some bounds, and of a few further off.
    #[inline(always)]
    pub(super) fn for_each(&self, [mins, maxs]: [Vec3A; 2], mut visit: impl FnMut(usize)) {
        let rows = self.rows(maxs, mins);
        let rows = rows.map(|row| &self.words[row..][..self.row_length]);
        let in_all_rows = |word: usize| rows.iter().fold(!0, |bits, row| bits & row[word]);
        for summary in 0..self.summary_length {
            let first = summary * WORD;
            let members = |group| in_all_rows(self.summary_length + first + group);
            // Most groups that are near turn out to have no box that is. Not branching on that is
            // worth reading the others twice.
            let mut groups = 0;
            for group in ones(in_all_rows(summary)) {
                groups |= u64::from(members(group) != 0) << group;
            }
            for group in ones(groups) {
                for member in ones(members(group)) {
                    visit((first + group) * WORD + member);
                }
            }
        }
    }
}

/// The places of the bits that are set.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Orders `items` so that each 64 in a row lie close together.
pub(super) fn arrange<T>(items: &mut [T], extent: &impl Fn(&T) -> Extent) {
    if items.len() <= WORD {
        return;
    }
    // Splitting by a side, and not by the centre, also separates large boxes from small ones.
    let spread = |corner: usize| {
        let [least, most] = enclose(items.iter().map(|item| [extent(item)[corner]; 2]));
        most - least
    };
    let spreads = [spread(0), spread(1)];
    let corner = usize::from(spreads[1].max() > spreads[0].max());
    let axis = spreads[corner].imax();
    let side = |item: &T| extent(item)[corner][axis];
    let half = (items.len() / 2).next_multiple_of(WORD);
    items.select_nth_unstable_by(half, |a, b| side(a).total_cmp(&side(b)));
    let (low, high) = items.split_at_mut(half);
    arrange(low, extent);
    arrange(high, extent);
}
