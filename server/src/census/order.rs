//! The order in which the engine finds entities, which decides ties between traces and which
//! trigger fires first. The level is halved four times, an entity belongs to the smallest region
//! that holds it whole, and regions are visited parents first, each in the order of linking.

use super::Extent;
use pegasus_bsp::Bounds;

const HALVINGS: u32 = 4;

/// The place of the region of an entity that was `linked` with one box, unless a search for
/// another does not visit it.
pub(super) fn region(mut level: Bounds, linked: Extent, sought: Extent) -> Option<u32> {
    let mut place = 0;
    for halvings in (0..HALVINGS).rev() {
        let size = level.maxs - level.mins;
        let axis = if size.x > size.y { 0 } else { 1 };
        let middle = 0.5 * (level.mins[axis] + level.maxs[axis]);
        if linked.low[axis] > middle {
            (sought.high[axis] > middle).then_some(())?;
            (level.mins[axis], place) = (middle, place + 1);
        } else if linked.high[axis] < middle {
            (sought.low[axis] < middle).then_some(())?;
            (level.maxs[axis], place) = (middle, place + (2 << halvings));
        } else {
            break;
        }
    }
    Some(place)
}
