//! An entity's box as a hull of six planes.

use glam::{Vec3, Vec3A};

use super::{Child, Hull, Node};
use crate::{Bounds, Sweep, Trace};

/// Clips a move against the box of an entity at `origin`, to the bit as the engine does.
#[inline]
pub fn trace_box(origin: Vec3, bounds: Bounds, sweep: &Sweep) -> Trace {
    let grown = Bounds { mins: bounds.mins - sweep.maxs, maxs: bounds.maxs - sweep.mins };
    if passes_by(grown, (sweep.start - origin).into(), (sweep.end - origin).into()) {
        return Trace::clear(sweep.end);
    }
    trace_planes(origin, grown, sweep)
}

/// Whether a move stays beyond one side, by more than the rounding of five cuts can carry it.
#[inline]
fn passes_by(Bounds { mins, maxs }: Bounds, start: Vec3A, end: Vec3A) -> bool {
    let slack = (start.abs() + end.abs()) * 1e-5;
    let above = (start.min(end) - slack).cmpgt(maxs.into());
    let below = (start.max(end) + slack).cmplt(mins.into());
    (above | below).any() && slack.is_finite()
}

fn trace_planes(origin: Vec3, Bounds { mins, maxs }: Bounds, sweep: &Sweep) -> Trace {
    let high = |axis, at, inside| Node::new(axis, axis, at, [Child::EMPTY, inside]);
    let low = |axis, at, inside| Node::new(axis, axis, at, [inside, Child::EMPTY]);
    let nodes = [
        high(0, maxs.x, Child::node(1)),
        low(0, mins.x, Child::node(2)),
        high(1, maxs.y, Child::node(3)),
        low(1, mins.y, Child::node(4)),
        high(2, maxs.z, Child::node(5)),
        low(2, mins.z, Child::SOLID),
    ];
    Hull { nodes: &nodes, normals: &Vec3::AXES, root: Child::node(0) }.trace(origin, sweep)
}
