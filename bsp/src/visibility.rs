//! Which parts of a map may see each other, as monsters ask before they look for a player.

use glam::Vec3;

use crate::hull::Node;
use crate::{Bounds, HullSize, Map, limits};

/// One of the convex regions into which the world is cut. The default is leaf 0, which stands for
/// everything solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leaf(u32);

/// The leaves that may be visible from somewhere.
#[derive(Clone, Debug)]
pub struct LeafSet(
    /// A bit for each leaf from 1, or `None` for all.
    Option<Vec<u8>>,
);

impl LeafSet {
    /// Whether it has this leaf.
    #[inline]
    pub fn contains(&self, leaf: Leaf) -> bool {
        let Some(bit) = leaf.0.checked_sub(1) else { return false };
        let byte = |bits: &Vec<u8>| bits.get(bit as usize / 8).copied().unwrap_or(0);
        self.0.as_ref().map_or(u8::MAX, byte) & 1 << (bit % 8) != 0
    }
}

/// A row of bits for each leaf, with runs of zero bytes packed as a zero and a count.
#[derive(Debug, Default)]
pub(crate) struct Visibility {
    pub packed: Vec<u8>,
    /// Where each leaf's row starts. A leaf whose row is not in `packed` sees everything.
    pub rows: Vec<u32>,
}

impl Map {
    /// The leaf of the world that holds `point`. Unlike a trace, it counts a point on a plane as
    /// behind it.
    pub fn leaf_at(&self, point: Vec3) -> Leaf {
        let is_in_front = |height| height > 0.0;
        let leaf = if self.packed.has_false_axes {
            self.world().hull(HullSize::Point).leaf(point, is_in_front)
        } else {
            self.world().packed_hull(HullSize::Point).leaf_by(point, is_in_front)
        };
        Leaf(leaf.leaf_number())
    }

    /// Whether anything in `to` may be visible from `from`. Nothing sees into leaf 0; every other
    /// leaf is seen from leaf 0, and from anywhere in a map without visibility data.
    pub fn sees(&self, from: Leaf, to: Leaf) -> bool {
        let Some(bit) = to.0.checked_sub(1) else { return false };
        self.row(from).is_none_or(|row| unpacked_byte(row, bit / 8) & 1 << (bit % 8) != 0)
    }

    /// All that any of these leaves [`sees`](Map::sees), for asking about many.
    pub fn seen_from(&self, leaves: &[Leaf]) -> LeafSet {
        let mut bits = vec![0; self.visibility.rows.len().div_ceil(8)];
        for &leaf in leaves {
            let Some(mut row) = self.row(leaf) else { return LeafSet(None) };
            let mut at = 0;
            while at < bits.len()
                && let Some((byte, run)) = next_run(&mut row)
            {
                bits[at] |= byte;
                at += run as usize;
            }
        }
        LeafSet(Some(bits))
    }

    /// Replaces `leaves` with the open leaves of the world that a box reaches into. Returns false,
    /// with only some of them, if there are over `most`.
    #[doc(alias = "SV_FindTouchedLeafs")]
    pub fn leaves_in(&self, bounds: Bounds, most: usize, leaves: &mut Vec<Leaf>) -> bool {
        let Bounds { mins, maxs } = bounds;
        self.collect_leaves(most, leaves, |normal, node| match node.axis() {
            Some(axis) if node.distance <= mins[axis] => [true, false],
            Some(axis) => [node.distance < maxs[axis], true],
            None => {
                let negative = normal.cmplt(Vec3::ZERO);
                let front = normal.dot(Vec3::select(negative, mins, maxs));
                let back = normal.dot(Vec3::select(negative, maxs, mins));
                [front >= node.distance, back < node.distance]
            }
        })
    }

    /// The open leaves of the world that a point is in, if each plane may be off by `margin`.
    #[doc(alias = "SV_AddToFatPVS")]
    pub fn leaves_near(&self, point: Vec3, margin: f32) -> Vec<Leaf> {
        /// Far more than meet at one place in any real map.
        const MOST: usize = 1024;
        let mut leaves = Vec::new();
        self.collect_leaves(MOST, &mut leaves, |normal, node| {
            let height = point.dot(normal) - node.distance;
            [height >= -margin, height <= margin]
        });
        leaves
    }

    /// Walks the world's tree, down the sides of each plane that `sides` picks: front, back or both.
    fn collect_leaves(
        &self,
        most: usize,
        leaves: &mut Vec<Leaf>,
        sides: impl Fn(Vec3, &Node) -> [bool; 2],
    ) -> bool {
        let hull = self.world().hull(HullSize::Point);
        let (mut child, mut waiting) = (hull.root, Vec::new());
        leaves.clear();
        // Nodes can be shared, so a small map can have any number of paths.
        for _ in 0..most * limits::TREE_DEPTH {
            if let Some(node) = hull.node(child) {
                let [front, back] = sides(hull.normal(node), node);
                if front && back {
                    waiting.push(node.children[1]);
                }
                child = node.children[usize::from(!front)];
                continue;
            }
            leaves.extend(Some(Leaf(child.leaf_number())).filter(|leaf| leaf.0 != 0));
            match waiting.pop() {
                Some(next) if leaves.len() <= most => child = next,
                _ => return leaves.len() <= most,
            }
        }
        false
    }

    /// `None` for a leaf that sees everything.
    fn row(&self, leaf: Leaf) -> Option<&[u8]> {
        let start = self.visibility.rows.get(leaf.0 as usize).filter(|_| leaf.0 != 0)?;
        self.visibility.packed.get(*start as usize..).filter(|row| !row.is_empty())
    }
}

/// Takes a byte, and how often it repeats, from a packed row.
#[inline]
fn next_run(row: &mut &[u8]) -> Option<(u8, u32)> {
    let (byte, run);
    (byte, run, *row) = match *row {
        [] | [0] | [0, 0, ..] => return None,
        [0, run, rest @ ..] => (0, u32::from(*run), rest),
        [byte, rest @ ..] => (*byte, 1, rest),
    };
    Some((byte, run))
}

fn unpacked_byte(mut row: &[u8], mut index: u32) -> u8 {
    while let Some((byte, run)) = next_run(&mut row) {
        let Some(further) = index.checked_sub(run) else { return byte };
        index = further;
    }
    0
}

#[test]
fn runs_of_zeros_unpack() {
    let bytes = [0, 1, 2, 3, 4, 5].map(|index| unpacked_byte(&[5, 0, 3, 9], index));
    assert_eq!(bytes, [5, 0, 0, 0, 9, 0]);
}

#[test]
fn packed_hulls_lead_to_the_leaf_that_the_tree_does() {
    let wedge = crate::Brush::wedge([-8.0; 3], [8.0; 3], Vec3::X);
    let map = crate::Sketch::new().room([-16.0; 3], [16.0; 3]).brush(wedge).build().unwrap();
    assert!(!map.packed.has_false_axes);
    // Many of these lie on a plane.
    for index in 0..11 * 11 * 11 {
        let point = Vec3::from([1, 11, 121].map(|step| (index / step % 11 * 4 - 20) as f32));
        let leaf = map.world().hull(HullSize::Point).leaf(point, |height| height > 0.0);
        assert_eq!(map.leaf_at(point), Leaf(leaf.leaf_number()), "{point}");
    }
}
