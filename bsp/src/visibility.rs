//! Which parts of a map may see each other, as monsters ask before they look for a player.

use glam::Vec3;

use crate::hull::Hull;
use crate::{HullSize, Map};

/// One of the convex regions into which the world is cut. The default is leaf 0, which stands for
/// everything solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leaf(u32);

/// A row of bits for each leaf, with runs of zero bytes packed as a zero and a count.
#[derive(Debug, Default)]
pub(crate) struct Visibility {
    pub packed: Vec<u8>,
    /// Where each leaf's row starts. A leaf whose row is not in `packed` sees everything.
    pub rows: Vec<u32>,
}

impl Hull<'_> {
    /// Unlike a trace, the engine works in single precision here and counts a point on a plane as
    /// behind it.
    pub(crate) fn visible_leaf(&self, point: Vec3) -> Leaf {
        let mut child = self.root;
        while let Some(node) = self.node(child) {
            let in_front = point.dot(self.normal(node)) - node.distance > 0.0;
            child = node.children[usize::from(!in_front)];
        }
        Leaf(child.leaf_number())
    }
}

impl Map {
    /// The leaf of the world that holds `point`.
    pub fn leaf_at(&self, point: Vec3) -> Leaf {
        self.world().hull(HullSize::Point).visible_leaf(point)
    }

    /// Whether anything in `to` may be visible from `from`. Nothing sees into leaf 0; every other
    /// leaf is seen from leaf 0, and from anywhere in a map without visibility data.
    pub fn sees(&self, from: Leaf, to: Leaf) -> bool {
        let Some(bit) = to.0.checked_sub(1) else { return false };
        let Visibility { packed, rows } = &self.visibility;
        let start = rows.get(from.0 as usize).filter(|_| from.0 != 0);
        match start.and_then(|&start| packed.get(start as usize..)) {
            None | Some([]) => true,
            Some(row) => unpacked_byte(row, bit / 8) & 1 << (bit % 8) != 0,
        }
    }
}

fn unpacked_byte(mut row: &[u8], mut index: u32) -> u8 {
    loop {
        let (byte, run);
        (byte, run, row) = match row {
            [] | [0] | [0, 0, ..] => return 0,
            [0, run, rest @ ..] => (0, u32::from(*run), rest),
            [byte, rest @ ..] => (*byte, 1, rest),
        };
        let Some(further) = index.checked_sub(run) else { return byte };
        index = further;
    }
}

#[test]
fn runs_of_zeros_unpack() {
    let bytes = [0, 1, 2, 3, 4, 5].map(|index| unpacked_byte(&[5, 0, 3, 9], index));
    assert_eq!(bytes, [5, 0, 0, 0, 9, 0]);
}
