//! The trace of a point through a hull. Games depend on how each step here is rounded.

use glam::Vec3;

use super::{Child, Hull, Node};
use crate::trace::STAND_OFF;
use crate::{Contents, Sweep, Trace};

/// How many nested crossings a walk remembers.
const REMEMBERED: usize = 8;
/// The most that rounding one cut of the move can change a height, for each unit of its largest
/// coordinate: five roundings along each of three axes, and some to spare.
const DRIFT: f32 = 6e-7;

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
    /// How many crossed planes lie above it in the tree.
    depth: usize,
}

/// Visits the leaves along a move in order, until it passes from one into solid.
///
/// The engine looks up the contents beyond each plane before it crosses, and then descends the
/// same way again. Here the crossing is remembered and the first leaf reached gives the answer.
struct Walk<'a> {
    hull: Hull<'a>,
    last_crossing: Option<Crossing<'a>>,
    /// The crossed planes on the way down from the root, and whether the way leads behind each.
    crossed: [(Child, bool); REMEMBERED],
    /// The least distance from the move to a plane that it did not cross, up to 1.
    margin: f32,
    start_solid: bool,
    in_open: bool,
    in_water: bool,
}

impl Walk<'_> {
    /// Whether the walk got through to `to`.
    fn pass(&mut self, mut child: Child, mut from: Stop, to: &Stop, mut depth: usize) -> bool {
        let (hull, mut margin) = (self.hull, f32::MAX);
        while let Some(node) = hull.node(child) {
            // Which way to go is a coin toss, so the sooner it is known the better: comparing with an
            // axial plane does not wait for a subtraction.
            if let Some(axis) = node.axis() {
                let (first, last) = (from.point.as_ref()[axis], to.point.as_ref()[axis]);
                if first >= node.distance {
                    if last >= node.distance {
                        (child, margin) =
                            (node.children[0], least(margin, least(first, last) - node.distance));
                        continue;
                    }
                } else if first < node.distance && last < node.distance {
                    (child, margin) = (
                        node.children[1],
                        least(margin, least(node.distance - first, node.distance - last)),
                    );
                    continue;
                }
            }
            let [first, last] = hull.heights(node, [&from.point, &to.point]);
            if first >= 0.0 && last >= 0.0 {
                (child, margin) = (node.children[0], least(margin, least(first, last)));
            } else if first < 0.0 && last < 0.0 {
                (child, margin) = (node.children[1], least(margin, least(-first, -last)));
            } else {
                let from_behind = first < 0.0;
                let short = f64::from(first) + if from_behind { STAND_OFF } else { -STAND_OFF };
                let share = ((short / f64::from(first - last)) as f32).clamp(0.0, 1.0);
                let middle = from.towards(*to, share);
                self.margin = least(self.margin, margin);
                self.remember(depth, child, from_behind);
                if !self.pass(node.children[usize::from(from_behind)], from, &middle, depth + 1) {
                    return false;
                }
                self.remember(depth, child, !from_behind);
                self.last_crossing =
                    Some(Crossing { node, from_behind, from, to: *to, share, depth });
                depth += 1;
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

    fn remember(&mut self, depth: usize, child: Child, behind: bool) {
        if let Some(slot) = self.crossed.get_mut(depth) {
            *slot = (child, behind);
        }
    }

    /// Whether the first stop of `hit` is known to be out of solid, which spares a descent from the
    /// root: a tenth of a trace's time. The walk ended on that stop in an open leaf, so it is
    /// enough that every plane above has it on the side that the walk took.
    #[inline]
    fn vouches_for(&self, hit: &Crossing, point: Vec3, largest: f32) -> bool {
        let is_on = |node, behind| (self.hull.heights(node, [&point])[0] < 0.0) == behind;
        let holds = |&(child, behind): &(Child, bool)| {
            self.hull.node(child).is_some_and(|node| is_on(node, behind))
        };
        self.margin > largest * DRIFT * (hit.depth + 1) as f32
            && is_on(hit.node, hit.from_behind)
            && self.crossed.get(..hit.depth).is_some_and(|above| above.iter().all(holds))
    }
}

/// One instruction, where `f32::min` spends more on NaN.
#[inline]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

impl Hull<'_> {
    /// Traces the origin of `sweep` through this hull, placed at `offset`.
    #[inline]
    pub(crate) fn trace(self, offset: Vec3, sweep: &Sweep) -> Trace {
        let from = Stop { point: sweep.start - offset, fraction: 0.0 };
        let to = Stop { point: sweep.end - offset, fraction: 1.0 };
        let mut walk = Walk {
            hull: self,
            last_crossing: None,
            crossed: [(Child::node(0), false); REMEMBERED],
            margin: 1.0,
            start_solid: false,
            in_open: false,
            in_water: false,
        };
        let through = walk.pass(self.root, from, &to, 0);
        let Walk { start_solid, in_open, in_water, .. } = walk;
        let all_solid = !in_open && !in_water;
        let trace = Trace { start_solid, all_solid, in_open, in_water, ..Trace::clear(sweep.end) };
        let Some(hit) = walk.last_crossing.as_ref().filter(|_| !through && !all_solid) else {
            return trace;
        };

        let stop = hit.from.towards(hit.to, hit.share);
        let largest = from.point.abs().max(to.point.abs()).max_element();
        let is_free = stop.point.is_finite() && walk.vouches_for(hit, stop.point, largest);
        let Stop { point, fraction } = if is_free { stop } else { self.back_out(hit) };
        // A hit at the very end stays in the hull's space: the engine's slip, which games can see.
        let end = if fraction == 1.0 { point } else { point + offset };
        let (normal, distance) = match (self.normal(hit.node), hit.node.distance) {
            (normal, distance) if hit.from_behind => (Vec3::ZERO - normal, -distance),
            plane => plane,
        };
        Trace { fraction, end, normal, distance, ..trace }
    }

    /// Standing off one plane can mean standing behind another. If so, retreats by tenths.
    #[cold]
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
