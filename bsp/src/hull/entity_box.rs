//! An entity's box as a hull of six planes.

use glam::{Vec3, Vec3A};

use super::packed::{Block, MapPlane, PackedNode};
use super::{Child, Facing, PackedHull};
use crate::{Bounds, Sweep, Trace};

/// Clips a move against the box of an entity at `origin`, to the bit as the engine does.
#[doc(alias = "SV_HullForBox")]
#[inline]
pub fn trace_box(origin: Vec3, bounds: Bounds, sweep: &Sweep) -> Trace {
    let grown = Bounds { mins: bounds.mins - sweep.maxs, maxs: bounds.maxs - sweep.mins };
    if passes_by(grown, (sweep.start - origin).into(), (sweep.end - origin).into()) {
        return Trace::clear(sweep.end);
    }
    trace_planes(origin, grown, sweep)
}

/// Whether a move stays outside one side of the box, by more than the rounding of a trace through
/// the other five planes could carry it.
#[inline]
fn passes_by(Bounds { mins, maxs }: Bounds, start: Vec3A, end: Vec3A) -> bool {
    let slack = (start.abs() + end.abs()) * 1e-5;
    let above = (start.min(end) - slack).cmpgt(maxs.into());
    let below = (start.max(end) + slack).cmplt(mins.into());
    (above | below).any() && slack.is_finite()
}

/// The six planes make one chain, which leads into the box through the high and then the low side
/// on each axis.
fn trace_planes(origin: Vec3, Bounds { mins, maxs }: Bounds, sweep: &Sweep) -> Trace {
    const SIDES: Block = {
        let (mut block, mut side) = (Block::BLANK, 0);
        while side < 6 {
            let (axis, is_high, mut plane) = (side / 2, side % 2 == 0, [0.0; 4]);
            plane[axis] = if is_high { -1.0 } else { 1.0 };
            let map_plane = MapPlane::new(Facing::new(axis as u32, axis as u32), is_high);
            block.set(side, PackedNode { plane, behind: Child::EMPTY, map_plane });
            side += 1;
        }
        block.set(side, PackedNode::end(Child::SOLID));
        block
    };
    let mut block = SIDES;
    block.planes[3][..6].copy_from_slice(&[-maxs.x, mins.x, -maxs.y, mins.y, -maxs.z, mins.z]);
    PackedHull {
        blocks: &[block],
        normals: &Vec3::AXES,
        root: Child::node(0),
        shortcut: &Block::BLANK,
        joins_solid_leaves: false,
    }
    .trace(origin, sweep)
}
