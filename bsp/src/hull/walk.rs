//! The trace of a point through a hull. Games depend on how each step here is rounded.

use glam::Vec3;

use super::{Child, Hull, Node};
use crate::trace::STAND_OFF;
use crate::{Contents, Sweep, Trace};

/// A place on the move.
#[derive(Clone, Copy)]
struct Stop {
    point: Vec3,
    fraction: f32,
}

impl Stop {
    #[inline]
    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            point: self.point + share * (other.point - self.point),
            fraction: self.fraction + (other.fraction - self.fraction) * share,
        }
    }
}

/// Where the stretch between two stops passes through a node's plane.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    node: &'a Node,
    from_behind: bool,
    from: Stop,
    to: Stop,
    share: f32,
}

/// Visits the leaves along a move in order, until it passes from one into solid.
///
/// The engine looks up the contents beyond each plane before it crosses, and then descends the
/// same way again. Here the crossing is remembered and the first leaf reached gives the answer.
struct Walk<'a> {
    hull: Hull<'a>,
    last_crossing: Option<Crossing<'a>>,
    start_solid: bool,
    in_open: bool,
    in_water: bool,
}

impl Walk<'_> {
    /// Whether the walk got through to `to`.
    fn pass(&mut self, mut child: Child, mut from: Stop, to: &Stop) -> bool {
        let hull = self.hull;
        while let Some(node) = hull.node(child) {
            let [first, last] = hull.heights(node, [&from.point, &to.point]);
            if first >= 0.0 && last >= 0.0 {
                child = node.children[0];
            } else if first < 0.0 && last < 0.0 {
                child = node.children[1];
            } else {
                let from_behind = first < 0.0;
                let short = f64::from(first) + if from_behind { STAND_OFF } else { -STAND_OFF };
                let share = ((short / f64::from(first - last)) as f32).clamp(0.0, 1.0);
                let middle = from.towards(*to, share);
                if !self.pass(node.children[usize::from(from_behind)], from, &middle) {
                    return false;
                }
                self.last_crossing = Some(Crossing { node, from_behind, from, to: *to, share });
                (child, from) = (node.children[usize::from(!from_behind)], middle);
            }
        }
        match child.contents() {
            Contents::SOLID if self.last_crossing.is_some() => return false,
            Contents::SOLID => self.start_solid = true,
            Contents::EMPTY => self.in_open = true,
            _ => self.in_water = true,
        }
        true
    }
}

impl Hull<'_> {
    /// Traces the origin of `sweep` through this hull, placed at `offset`.
    pub(crate) fn trace(self, offset: Vec3, sweep: &Sweep) -> Trace {
        let from = Stop { point: sweep.start - offset, fraction: 0.0 };
        let to = Stop { point: sweep.end - offset, fraction: 1.0 };
        let mut walk = Walk {
            hull: self,
            last_crossing: None,
            start_solid: false,
            in_open: false,
            in_water: false,
        };
        let through = walk.pass(self.root, from, &to);
        let Walk { start_solid, in_open, in_water, .. } = walk;
        let all_solid = !in_open && !in_water;
        let trace = Trace { start_solid, all_solid, in_open, in_water, ..Trace::clear(sweep.end) };
        let Some(hit) = walk.last_crossing.filter(|_| !through && !all_solid) else { return trace };

        let Stop { point, fraction } = self.back_out(&hit);
        // A hit at the very end stays in the hull's space: the engine's slip, which games can see.
        let end = if fraction == 1.0 { point } else { point + offset };
        let (normal, distance) = match (self.normal(hit.node), hit.node.distance) {
            (normal, distance) if hit.from_behind => (Vec3::ZERO - normal, -distance),
            plane => plane,
        };
        Trace { fraction, end, normal, distance, ..trace }
    }

    /// Standing off one plane can mean standing behind another. If so, retreats by tenths.
    fn back_out(&self, hit: &Crossing) -> Stop {
        let mut share = hit.share;
        loop {
            let stop = hit.from.towards(hit.to, share);
            share = (f64::from(share) - 0.1) as f32;
            if share < 0.0 || share.is_nan() || self.leaf(stop.point).contents() != Contents::SOLID
            {
                return stop;
            }
        }
    }
}
