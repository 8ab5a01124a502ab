//! A moving box against many cells: which stops it first, and where it then stands.

use glam::{Vec3, Vec3A};

use super::cell::{Cell, MovingBox, Span};
use crate::convex::{Material, Vector, narrow, widen};
use crate::{Sweep, Trace};

/// A box may be this deep in a cell and still only touch it. That covers the rounding of positions
/// and of a file's planes. It is no sum of powers of two, so that no position lies right on it.
const TOUCH: f64 = 0.002;

/// A move is stopped at this depth, if it does not start deeper. That leaves room to round its end,
/// anywhere within [`FINE`] of the origin, without having to test that the end is still free.
const FIRST_TOUCH: f64 = 0.0011;
const FINE: f32 = 16384.0;

/// For a box with no thickness, touching must count as a hit, or it would slip through the seam
/// between two cells. Whether it really only touches is then found by nudging it.
const SEAM: f64 = -1e-5;

/// How far a box with no thickness is nudged: less than [`TOUCH`], and along no plane that a mapper
/// would make.
const NUDGE: Vector = Vector::new(0.0011, 0.00083, 0.00127);

/// A long move is searched in stretches, since the bounds of all of it would take in too much.
const STRETCH: f32 = 128.0;
const MOST_STRETCHES: f32 = 64.0;
/// Fewer from a start in solid, where a cell is kept once for each stretch that meets it.
const MOST_KEPT_STRETCHES: f32 = 8.0;

/// Something made of cells.
pub(super) trait Obstacle {
    /// Visits at least the cells that come within half a unit of `bounds`.
    fn for_each_near<'a>(&'a self, bounds: [Vec3A; 2], visit: impl FnMut(&'a Cell));
}

impl Obstacle for Cell {
    fn for_each_near<'a>(&'a self, _: [Vec3A; 2], mut visit: impl FnMut(&'a Cell)) {
        visit(self);
    }
}

/// Whether the box is small enough for the engine to treat it as a point.
#[inline]
pub(super) fn is_point(sweep: &Sweep) -> bool {
    (Vec3A::from(sweep.maxs) - Vec3A::from(sweep.mins)).cmplt(Vec3A::splat(3.0)).all()
}

#[inline]
pub(super) fn trace(obstacle: &impl Obstacle, origin: Vec3, sweep: &Sweep) -> Trace {
    let search = Search::new(obstacle, origin, sweep);
    let Outcome { start_solid, free_from, hit, depth } = search.run();
    let Some((cell, enter)) = hit else {
        let unstopped =
            if free_from < 1.0 { Trace::clear(sweep.end) } else { Trace::buried(sweep.end) };
        return Trace { start_solid, ..unstopped };
    };

    let (plane, stood_off) = cell.entry(&search.mover, depth);
    let least = if start_solid { free_from.midpoint(enter) } else { 0.0 };
    let mut fraction = if stood_off > free_from { stood_off } else { least };
    let place = |fraction: f64| narrow(widen(sweep.start) + search.mover.travel * fraction);
    if depth != FIRST_TOUCH || place(fraction).abs().cmpge(Vec3::splat(FINE)).any() {
        // Rounding the end can push it into a cell that the move only touched. If so, retreat.
        let mut retreat = fraction / 65536.0;
        while fraction > least && !search.is_free(place(fraction)) {
            (fraction, retreat) = ((fraction - retreat).max(least), retreat * 2.0);
        }
    }
    Trace {
        fraction: (fraction as f32).min(1f32.next_down()),
        normal: narrow(plane.normal),
        distance: (search.mover.touching(&plane) - plane.normal.dot(&centre_of(sweep))) as f32,
        start_solid,
        ..Trace::clear(place(fraction))
    }
}

/// The cell that stops a sweep, and the normal of the contact.
pub(super) fn blocker<'a>(
    obstacle: &'a impl Obstacle,
    origin: Vec3,
    sweep: &Sweep,
) -> Option<(&'a Cell, Vector)> {
    let search = Search::new(obstacle, origin, sweep);
    let Outcome { hit, depth, .. } = search.run();
    hit.map(|(cell, _)| (cell, cell.entry(&search.mover, depth).0.normal))
}

#[inline]
fn centre_of(sweep: &Sweep) -> Vector {
    (widen(sweep.mins) + widen(sweep.maxs)) / 2.0
}

#[derive(Clone, Copy)]
struct Outcome<'a> {
    start_solid: bool,
    /// When the box comes out of the solid in which it starts, or 0.
    free_from: f64,
    /// The cell that it enters next, and when.
    hit: Option<(&'a Cell, f64)>,
    /// How deep it had to go into a cell for that to count.
    depth: f64,
}

struct Search<'a, 's, O> {
    obstacle: &'a O,
    origin: Vec3,
    sweep: &'s Sweep,
    mover: MovingBox,
}

impl<'a, 's, O: Obstacle> Search<'a, 's, O> {
    #[inline(always)]
    fn new(obstacle: &'a O, origin: Vec3, sweep: &'s Sweep) -> Self {
        let half_size = (widen(sweep.maxs) - widen(sweep.mins)).abs() / 2.0;
        let start = widen(sweep.start);
        let centre = start + (centre_of(sweep) - widen(origin));
        Self {
            obstacle,
            origin,
            sweep,
            mover: MovingBox::new(centre, widen(sweep.end) - start, half_size),
        }
    }

    #[cold]
    fn is_free(&self, place: Vec3) -> bool {
        let still = Sweep { start: place, end: place, ..*self.sweep };
        !Search::new(self.obstacle, self.origin, &still).run().start_solid
    }

    #[inline(always)]
    fn run(&self) -> Outcome<'a> {
        let size = Vec3A::from(self.sweep.maxs) - Vec3A::from(self.sweep.mins);
        if size.abs().cmplt(Vec3A::splat(4.0 * TOUCH as f32)).any() {
            return self.run_thin();
        }
        self.first_hit(&self.mover, FIRST_TOUCH).unwrap_or_else(|| self.escape(TOUCH))
    }

    fn run_thin(&self) -> Outcome<'a> {
        let outcome = self.first_hit(&self.mover, SEAM);
        let is_plain = |outcome: &Outcome| {
            outcome.hit.is_none_or(|(cell, _)| cell.span(&self.mover, TOUCH, 1.0).is_some())
        };
        outcome
            .filter(is_plain)
            .or_else(|| self.best_nudged())
            .or(outcome)
            .unwrap_or_else(|| self.escape(SEAM))
    }

    /// The furthest that the box gets from a free start, over the eight directions of [`NUDGE`].
    #[cold]
    fn best_nudged(&self) -> Option<Outcome<'a>> {
        let nudged = (0..8).filter_map(|signs: usize| {
            let mut mover = self.mover;
            mover.start +=
                NUDGE.map_with_location(|axis, _, part| [part, -part][signs >> axis & 1]);
            self.first_hit(&mover, SEAM)
        });
        let reach = |outcome: &Outcome| outcome.hit.map_or(1.0, |hit| hit.1);
        nudged.max_by(|a, b| reach(a).total_cmp(&reach(b)))
    }

    /// `None` if the box starts deeper than `depth` in a cell.
    #[inline(always)]
    fn first_hit(&self, mover: &MovingBox, depth: f64) -> Option<Outcome<'a>> {
        let (mut first_cell, mut first) = (None, 1.0);
        self.search(mover, depth, MOST_STRETCHES, |cell, span| {
            (first_cell, first) = (Some(cell), span.enter);
            first
        });
        let hit = first_cell.map(|cell| (cell, first));
        (first >= 0.0).then_some(Outcome { start_solid: false, free_from: 0.0, hit, depth })
    }

    /// Follows a box that may start in solid, until it is out and meets the next cell.
    #[cold]
    fn escape(&self, depth: f64) -> Outcome<'a> {
        let mut spans = Vec::new();
        self.search(&self.mover, depth, MOST_KEPT_STRETCHES, |cell, span| {
            spans.push((cell, span));
            1.0
        });
        spans.sort_by(|a, b| a.1.enter.total_cmp(&b.1.enter));
        let mut outcome = Outcome { start_solid: false, free_from: 0.0, hit: None, depth };
        for (cell, Span { enter, leave }) in spans {
            if enter >= outcome.free_from {
                return Outcome { hit: Some((cell, enter)), ..outcome };
            }
            (outcome.start_solid, outcome.free_from) = (true, leave.max(outcome.free_from));
        }
        outcome
    }

    /// Calls `meet` with the cells on the way, roughly in order and some of them twice. `meet`
    /// returns the fraction of the move that still matters, and cells beyond it are skipped.
    #[inline(always)]
    fn search(
        &self,
        mover: &MovingBox,
        depth: f64,
        most_stretches: f32,
        mut meet: impl FnMut(&'a Cell, Span) -> f64,
    ) {
        let &Sweep { start, end, mins, maxs } = self.sweep;
        let (mins, maxs) = (Vec3A::from(mins), Vec3A::from(maxs));
        let (start, travel) = (Vec3A::from(start - self.origin), Vec3A::from(end - start));
        let mut from = start;
        if !(from + travel + (maxs - mins)).is_finite() {
            return;
        }
        let least = if is_point(self.sweep) { Material::Solid } else { Material::Clip };
        let stretch = (STRETCH / travel.abs().max_element()).max(1.0 / most_stretches);
        let (mut done, mut until) = (0.0, 1.0);
        while done < until as f32 {
            done = (done + stretch).min(until as f32);
            let to = start + travel * done;
            let bounds = [from.min(to) + mins.min(maxs), from.max(to) + mins.max(maxs)];
            self.obstacle.for_each_near(bounds, |cell| {
                if let Some(span) = cell.span(mover, depth, until)
                    && cell.material >= least
                {
                    until = meet(cell, span);
                }
            });
            from = to;
        }
    }
}
