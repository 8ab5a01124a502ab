//! The trace of a point through a hull. Games depend on how each step here is rounded.

use glam::{Vec3, Vec3A, Vec4};

use super::packed::NearNode;
use super::{Child, PackedHull};
use crate::trace::STAND_OFF;
use crate::{Contents, Sweep, Trace};

/// How many crossed planes, from the root down, a walk keeps for [`Walk::ends_in_open`].
const REMEMBERED: usize = 8;
/// Splitting a move at a plane rounds the new point. This is the most by which that can change its
/// height above another plane, for each unit of the move's largest coordinate: five roundings along
/// each of three axes, and some to spare.
const DRIFT: f32 = 6e-7;

/// Within this many times the drift of a plane, the fast descent is not trusted. It covers the
/// descent's own rounding and that of every remembered split.
const TOLERANCE: f32 = REMEMBERED as f32 + 3.0;

/// The [`DRIFT`] of a move. Where the fast descent could overflow or meet a NaN, it is infinite.
#[inline]
fn drift(from: Waypoint, to: Waypoint) -> f32 {
    let (from, to) = (Vec3A::from_vec4(from.abs()), Vec3A::from_vec4(to.abs()));
    let is_sane = (from + to).cmplt(Vec3A::splat(1e30)).all();
    if is_sane { from.max(to).max_element() * DRIFT + f32::MIN_POSITIVE } else { f32::INFINITY }
}

/// A place on the move, and as its fourth number the fraction of the move that leads there.
type Waypoint = Vec4;

#[inline]
fn part_way(from: Waypoint, to: Waypoint, share: f32) -> Waypoint {
    from + share * (to - from)
}

/// Where the stretch between two waypoints passes through a node's plane.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    near: NearNode<'a>,
    from_behind: bool,
    from: Waypoint,
    to: Waypoint,
    share: f32,
    /// How many crossed planes lie above it in the tree.
    depth: usize,
}

const SOLID: u32 = 1;
const OPEN: u32 = 2;
const WATER: u32 = 4;

/// Visits the leaves along a move in order, until it passes from one into solid.
///
/// The engine looks up the contents beyond each plane before it crosses, and then descends the
/// same way again. Here the crossing is remembered and the first leaf reached gives the answer.
struct Walk<'a> {
    hull: PackedHull<'a>,
    tolerance: Vec4,
    last_crossing: Option<Crossing<'a>>,
    /// The crossed planes on the way down from the root, and whether the way leads behind each.
    crossed: [(NearNode<'a>, bool); REMEMBERED],
    /// The least distance from the move to a plane within the tolerance that it did not cross.
    margin: f32,
    /// The kinds of leaf that it has been in.
    visited: u32,
}

impl<'a> Walk<'a> {
    /// Whether the walk got through to `to`.
    #[doc(alias = "SV_RecursiveHullCheck")]
    fn pass(
        &mut self,
        mut child: Child,
        mut from: Waypoint,
        to: Waypoint,
        mut depth: usize,
    ) -> bool {
        let hull = self.hull;
        let leaf = loop {
            let near = match hull.descend(child, from, to, self.tolerance) {
                Ok(leaf) => break leaf,
                Err(near) => near,
            };
            let (first, last) = (near.height(from), near.height(to));
            let from_behind = first < 0.0;
            child = near.child(from_behind);
            if (first >= 0.0) & (last >= 0.0) | from_behind & (last < 0.0) {
                self.margin = self.margin.min(first.abs()).min(last.abs());
                continue;
            }
            let short = f64::from(first) + [-STAND_OFF, STAND_OFF][usize::from(from_behind)];
            let share = ((short / f64::from(first - last)) as f32).clamp(0.0, 1.0);
            let middle = part_way(from, to, share);
            self.remember(depth, near, from_behind);
            if !self.pass(child, from, middle, depth + 1) {
                return false;
            }
            self.remember(depth, near, !from_behind);
            self.last_crossing = Some(Crossing { near, from_behind, from, to, share, depth });
            depth += 1;
            (child, from) = (near.child(!from_behind), middle);
        };
        self.visited |= match leaf.contents() {
            Contents::SOLID if hull.joins_solid_leaves && self.visited == SOLID => SOLID,
            Contents::SOLID if self.last_crossing.is_some() => return false,
            Contents::SOLID => SOLID,
            Contents::EMPTY => OPEN,
            _ => WATER,
        };
        true
    }

    fn remember(&mut self, depth: usize, near: NearNode<'a>, behind: bool) {
        if let Some(slot) = self.crossed.get_mut(depth) {
            *slot = (near, behind);
        }
    }

    /// Whether `point`, just short of the plane of `hit`, is known to be out of solid. The engine
    /// looks that up from the root, which takes a tenth of a trace's time. The walk reached the
    /// point in an open leaf, so it is enough that it lies on the walk's side of each plane above.
    #[inline]
    fn ends_in_open(&self, hit: &Crossing, point: Waypoint, drift: f32) -> bool {
        let is_on = |&(near, behind): &(NearNode, bool)| (near.height(point) < 0.0) == behind;
        self.margin > drift * (hit.depth + 1) as f32
            && is_on(&(hit.near, hit.from_behind))
            && self.crossed.get(..hit.depth).is_some_and(|above| above.iter().all(is_on))
    }
}

impl PackedHull<'_> {
    /// The leaf that holds a point. `is_behind` decides the planes that are very near it.
    #[inline(always)]
    fn leaf(&self, point: Vec3, is_behind: impl Fn(NearNode) -> bool) -> Child {
        let point = point.extend(0.0);
        let (mut child, tolerance) = (self.root, Vec4::splat(drift(point, point) * TOLERANCE));
        loop {
            match self.descend(child, point, point, tolerance) {
                Ok(leaf) => return leaf,
                Err(near) => child = near.child(is_behind(near)),
            }
        }
    }

    /// What the hull holds at a point.
    #[inline]
    pub(crate) fn contents(&self, point: Vec3) -> Contents {
        self.leaf(point, |near| near.height(point.extend(0.0)) < 0.0).contents()
    }

    /// [`Hull::leaf`](super::Hull::leaf), if each plane's stated axis is its normal.
    pub(crate) fn leaf_by(&self, point: Vec3, is_in_front: impl Fn(f32) -> bool) -> Child {
        self.leaf(point, |near| {
            let (normal, distance) = self.plane(near);
            !is_in_front(point.dot(normal) - distance)
        })
    }

    /// Traces the origin of `sweep` through this hull, placed at `offset`.
    #[inline(always)]
    pub(crate) fn trace(&self, offset: Vec3, sweep: &Sweep) -> Trace {
        let from = (sweep.start - offset).extend(0.0);
        let to = (sweep.end - offset).extend(1.0);
        let drift = drift(from, to);
        let mut walk = Walk {
            hull: *self,
            tolerance: Vec4::splat(drift * TOLERANCE),
            last_crossing: None,
            crossed: [(NearNode::BLANK, false); _],
            margin: f32::MAX,
            visited: 0,
        };
        let through = walk.pass(self.root, from, to, 0);
        let [start_solid, in_open, in_water] =
            [SOLID, OPEN, WATER].map(|kind| walk.visited & kind != 0);
        let all_solid = !in_open && !in_water;
        let trace = Trace { start_solid, all_solid, in_open, in_water, ..Trace::clear(sweep.end) };
        let Some(hit) = walk.last_crossing.as_ref().filter(|_| !through && !all_solid) else {
            return trace;
        };

        let stop = part_way(hit.from, hit.to, hit.share);
        let is_free = walk.ends_in_open(hit, stop, drift);
        let stop = if is_free { stop } else { self.back_out(hit) };
        let (point, fraction) = (stop.truncate(), stop.w);
        // The engine adds the offset back only if the fraction is below 1, and games can see that.
        let end = if fraction == 1.0 { point } else { point + offset };
        let (normal, distance) = match self.plane(hit.near) {
            (normal, distance) if hit.from_behind => (Vec3::ZERO - normal, -distance),
            plane => plane,
        };
        Trace { fraction, end, normal, distance, ..trace }
    }

    /// A point 1/32 unit short of one plane can lie behind another, in solid. The engine then backs
    /// up along the move, a tenth at a time, until it is out.
    #[cold]
    fn back_out(&self, hit: &Crossing) -> Waypoint {
        let mut share = hit.share;
        loop {
            let stop = part_way(hit.from, hit.to, share);
            share = (f64::from(share) - 0.1) as f32;
            if share < 0.0 || share.is_nan() || self.contents(stop.truncate()) != Contents::SOLID {
                return stop;
            }
        }
    }
}
