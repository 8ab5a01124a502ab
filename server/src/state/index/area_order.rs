//! The order in which the engine finds entities, which decides ties between traces and which
//! trigger fires first. The level is halved four times into area nodes, an entity belongs to the
//! smallest that holds it whole, and nodes are visited parents first, each in the order of linking.

use super::AbsBox;
use pegasus_bsp::Bounds;

#[doc(alias = "AREA_DEPTH")]
const HALVINGS: u32 = 4;

/// The axis and the place at which each area node is cut. The root is 1, and the halves of node `n`
/// are `2n` below the cut and `2n + 1` above it.
pub(super) struct AreaNodes([(usize, f32); 1 << HALVINGS]);

impl AreaNodes {
    #[doc(alias = "SV_CreateAreaNode")]
    pub(super) fn new(level: Bounds) -> Self {
        let (mut cuts, mut boxes) = ([(0, 0.0); 1 << HALVINGS], [level; 2 << HALVINGS]);
        for node in 1..cuts.len() {
            let (mut below, mut above) = (boxes[node], boxes[node]);
            let size = below.maxs - below.mins;
            let axis = if size.x > size.y { 0 } else { 1 };
            let middle = 0.5 * (below.mins[axis] + below.maxs[axis]);
            (below.maxs[axis], above.mins[axis]) = (middle, middle);
            (cuts[node], boxes[2 * node], boxes[2 * node + 1]) = ((axis, middle), below, above);
        }
        Self(cuts)
    }

    /// Where a visit of all area nodes comes to the one that holds the box `linked`. `None` if a
    /// search of the box `sought` does not reach that node.
    #[inline]
    pub(super) fn rank(&self, linked: Bounds, sought: AbsBox) -> Option<u32> {
        let [low, high, sought_low, sought_high] =
            [linked.mins, linked.maxs, sought.low.into(), sought.high.into()]
                .map(|at| [at.x, at.y]);
        let (mut node, mut place, mut descends, mut is_missed) = (1, 0, true, false);
        // Without branches, since which side a box is on cannot be predicted.
        for halvings in (0..HALVINGS).rev() {
            let (axis, middle) = self.0[node];
            let above = descends & (low[axis] > middle);
            let below = descends & !above & (high[axis] < middle);
            let (seeks_above, seeks_below) =
                (sought_high[axis] > middle, sought_low[axis] < middle);
            is_missed |= (above & !seeks_above) | (below & !seeks_below);
            place += u32::from(above) + (u32::from(below) << (halvings + 1));
            (node, descends) = (2 * node + usize::from(above), above | below);
        }
        (!is_missed).then_some(place)
    }
}
