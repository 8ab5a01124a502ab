//! The trace of a point through a hull. Games depend on how each step here is rounded.

use glam::{Vec3, Vec3A, Vec4};

use super::skeleton::Fork;
use super::{Child, Skeleton};
use crate::trace::STAND_OFF;
use crate::{Contents, Sweep, Trace};

/// How many nested crossings a walk remembers.
const REMEMBERED: usize = 8;
/// The most that rounding one cut of the move can change a height, for each unit of its largest
/// coordinate: five roundings along each of three axes, and some to spare.
const DRIFT: f32 = 6e-7;

/// How near a plane a quick test is not trusted, in drifts: enough for its own rounding and for
/// that of every remembered cut.
const DOUBT: f32 = REMEMBERED as f32 + 3.0;

/// The [`DRIFT`] of a move. Where a quick test could overflow or meet a NaN, it is infinite.
#[inline]
fn drift(from: Stop, to: Stop) -> f32 {
    let (from, to) = (Vec3A::from_vec4(from.abs()), Vec3A::from_vec4(to.abs()));
    let is_sane = (from + to).cmplt(Vec3A::splat(1e30)).all();
    if is_sane { from.max(to).max_element() * DRIFT + f32::MIN_POSITIVE } else { f32::INFINITY }
}

/// A place on the move, and as its fourth number the fraction of the move that leads there.
type Stop = Vec4;

#[inline]
fn part_way(from: Stop, to: Stop, share: f32) -> Stop {
    from + share * (to - from)
}

/// Where the stretch between two stops passes through a node's plane.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    fork: Fork<'a>,
    from_behind: bool,
    from: Stop,
    to: Stop,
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
    hull: Skeleton<'a>,
    doubt: Vec4,
    last_crossing: Option<Crossing<'a>>,
    /// The crossed planes on the way down from the root, and whether the way leads behind each.
    crossed: [(Fork<'a>, bool); REMEMBERED],
    /// The least distance from the move to a doubted plane that it did not cross.
    margin: f32,
    /// The kinds of leaf that it has been in.
    visited: u32,
}

impl<'a> Walk<'a> {
    /// Whether the walk got through to `to`.
    fn pass(&mut self, mut child: Child, mut from: Stop, to: Stop, mut depth: usize) -> bool {
        let hull = self.hull;
        let leaf = loop {
            let fork = match hull.skim(child, from, to, self.doubt) {
                Ok(leaf) => break leaf,
                Err(fork) => fork,
            };
            let (first, last) = (fork.height(from), fork.height(to));
            let from_behind = first < 0.0;
            child = fork.beyond(from_behind);
            if (first >= 0.0) & (last >= 0.0) | from_behind & (last < 0.0) {
                self.margin = self.margin.min(first.abs()).min(last.abs());
                continue;
            }
            let short = f64::from(first) + [-STAND_OFF, STAND_OFF][usize::from(from_behind)];
            let share = ((short / f64::from(first - last)) as f32).clamp(0.0, 1.0);
            let middle = part_way(from, to, share);
            self.remember(depth, fork, from_behind);
            if !self.pass(child, from, middle, depth + 1) {
                return false;
            }
            self.remember(depth, fork, !from_behind);
            self.last_crossing = Some(Crossing { fork, from_behind, from, to, share, depth });
            depth += 1;
            (child, from) = (fork.beyond(!from_behind), middle);
        };
        self.visited |= match leaf.contents() {
            Contents::SOLID if self.last_crossing.is_some() => return false,
            Contents::SOLID => SOLID,
            Contents::EMPTY => OPEN,
            _ => WATER,
        };
        true
    }

    fn remember(&mut self, depth: usize, fork: Fork<'a>, behind: bool) {
        if let Some(slot) = self.crossed.get_mut(depth) {
            *slot = (fork, behind);
        }
    }

    /// Whether the first stop of `hit` is known to be out of solid, which spares a descent from the
    /// root: a tenth of a trace's time. The walk ended on that stop in an open leaf, so it is
    /// enough that every plane above has it on the side that the walk took.
    #[inline]
    fn vouches_for(&self, hit: &Crossing, point: Stop, drift: f32) -> bool {
        let is_on = |&(fork, behind): &(Fork, bool)| (fork.height(point) < 0.0) == behind;
        self.margin > drift * (hit.depth + 1) as f32
            && is_on(&(hit.fork, hit.from_behind))
            && self.crossed.get(..hit.depth).is_some_and(|above| above.iter().all(is_on))
    }
}

impl Skeleton<'_> {
    /// The leaf that holds a point. `is_behind` decides the planes that are very near it.
    #[inline(always)]
    fn leaf(&self, point: Vec3, is_behind: impl Fn(Fork) -> bool) -> Child {
        let point = point.extend(0.0);
        let (mut child, doubt) = (self.root, Vec4::splat(drift(point, point) * DOUBT));
        loop {
            match self.skim(child, point, point, doubt) {
                Ok(leaf) => return leaf,
                Err(fork) => child = fork.beyond(is_behind(fork)),
            }
        }
    }

    /// What the hull holds at a point.
    #[inline]
    pub(crate) fn contents(&self, point: Vec3) -> Contents {
        self.leaf(point, |fork| fork.height(point.extend(0.0)) < 0.0).contents()
    }

    /// [`Hull::leaf`](super::Hull::leaf), if each plane's stated axis is its normal.
    pub(crate) fn leaf_by(&self, point: Vec3, is_in_front: impl Fn(f32) -> bool) -> Child {
        self.leaf(point, |fork| {
            let (normal, distance) = self.plane(fork);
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
            doubt: Vec4::splat(drift * DOUBT),
            last_crossing: None,
            crossed: [(Fork::BLANK, false); _],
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
        let is_free = walk.vouches_for(hit, stop, drift);
        let stop = if is_free { stop } else { self.back_out(hit) };
        let (point, fraction) = (stop.truncate(), stop.w);
        // A hit at the very end stays in the hull's space: the engine's slip, which games can see.
        let end = if fraction == 1.0 { point } else { point + offset };
        let (normal, distance) = match self.plane(hit.fork) {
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
            let stop = part_way(hit.from, hit.to, share);
            share = (f64::from(share) - 0.1) as f32;
            if share < 0.0 || share.is_nan() || self.contents(stop.truncate()) != Contents::SOLID {
                return stop;
            }
        }
    }
}
