//! The order in which the engine finds entities, which decides ties between traces and which
//! trigger fires first. The level is halved four times into area nodes, an entity belongs to the
//! smallest that holds it whole, and nodes are visited parents first, each in the order of linking.

use super::AbsBox;
use pegasus_bsp::Bounds;

#[doc(alias = "AREA_DEPTH")]
const HALVINGS: u32 = 4;

/// Where a visit of all area nodes comes to the one that holds the box `linked`. `None` if a search
/// of the box `sought` does not reach that node.
pub(super) fn area_node(mut level: Bounds, linked: Bounds, sought: AbsBox) -> Option<u32> {
    let mut place = 0;
    for halvings in (0..HALVINGS).rev() {
        let size = level.maxs - level.mins;
        let axis = if size.x > size.y { 0 } else { 1 };
        let middle = 0.5 * (level.mins[axis] + level.maxs[axis]);
        if linked.mins[axis] > middle {
            (sought.high[axis] > middle).then_some(())?;
            (level.mins[axis], place) = (middle, place + 1);
        } else if linked.maxs[axis] < middle {
            (sought.low[axis] < middle).then_some(())?;
            (level.maxs[axis], place) = (middle, place + (2 << halvings));
        } else {
            break;
        }
    }
    Some(place)
}
