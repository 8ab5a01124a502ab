//! A moving box against many cells: which stops it first, and where it then stands.

use glam::Vec3;

use super::cell::{Cell, Probe, Span};
use crate::convex::{Material, Vector, narrow, widen};
use crate::trace::STAND_OFF;
use crate::{Sweep, Trace};

/// A box may be this deep in a cell and still only touch it. That covers the rounding of positions
/// and of a file's planes. It is no sum of powers of two, so that no position lies right on it.
const TOUCH: f64 = 0.002;

/// For a box with no thickness, touching must count as a hit, or it would slip through the seam
/// between two cells. Whether it really only touches is then found by nudging it.
const SEAM: f64 = -1e-5;

/// Shorter than [`TOUCH`], and along no plane that a mapper would make.
const NUDGE: Vector = Vector::new(0.0011, 0.00083, 0.00127);

/// A long move is searched in stretches, since the bounds of all of it would take in too much.
const STRETCH: f64 = 128.0;
const MOST_STRETCHES: f64 = 64.0;

/// Something made of cells.
pub(super) trait Obstacle {
    /// Visits at least the cells whose bounds meet `bounds`.
    fn for_each_near<'a>(&'a self, bounds: &[Vector; 2], visit: impl FnMut(&'a Cell));
}

impl Obstacle for Cell {
    fn for_each_near<'a>(&'a self, _: &[Vector; 2], mut visit: impl FnMut(&'a Cell)) {
        visit(self);
    }
}

/// Whether the box is small enough for the engine to treat it as a point.
pub(super) fn is_point(sweep: &Sweep) -> bool {
    (sweep.maxs - sweep.mins).cmplt(Vec3::splat(3.0)).all()
}

pub(super) fn trace(obstacle: &impl Obstacle, origin: Vec3, sweep: &Sweep) -> Trace {
    let search = Search::new(obstacle, origin, sweep);
    let outcome = search.run();
    let Outcome { start_solid, free_from, .. } = outcome;
    let Some((cell, enter)) = outcome.hit else {
        let unstopped = if free_from < 1.0 { Trace::clear } else { Trace::buried };
        return Trace { start_solid, ..unstopped(sweep.end) };
    };

    let plane = cell.entry(&search.probe, search.depth).1;
    let stood_off = cell.entry(&search.probe, -STAND_OFF).0;
    let least = if start_solid { free_from.midpoint(enter) } else { 0.0 };
    let mut fraction = if stood_off > free_from { stood_off } else { least };
    let place = |fraction: f64| narrow(widen(sweep.start) + search.probe.travel * fraction);
    // Rounding the end can push it into a cell that the move only touched. If so, retreat.
    let mut retreat = fraction / 65536.0;
    while fraction > least && !search.is_free(place(fraction)) {
        (fraction, retreat) = ((fraction - retreat).max(least), retreat * 2.0);
    }
    Trace {
        fraction: (fraction as f32).min(1f32.next_down()),
        normal: narrow(plane.normal),
        distance: (search.probe.touching(&plane) - plane.normal.dot(&centre_of(sweep))) as f32,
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
    let (cell, _) = search.run().hit?;
    Some((cell, cell.entry(&search.probe, search.depth).1.normal))
}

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
}

struct Search<'a, O> {
    obstacle: &'a O,
    /// From a position of the box's origin in the world to that of its centre among the cells.
    shift: Vector,
    probe: Probe,
    depth: f64,
    /// The least material that stops this box.
    least: Material,
}

impl<'a, O: Obstacle> Search<'a, O> {
    #[inline]
    fn new(obstacle: &'a O, origin: Vec3, sweep: &Sweep) -> Self {
        let half_size = (widen(sweep.maxs) - widen(sweep.mins)).abs() / 2.0;
        let (shift, start) = (centre_of(sweep) - widen(origin), widen(sweep.start));
        Self {
            obstacle,
            shift,
            probe: Probe::new(start + shift, widen(sweep.end) - start, half_size),
            depth: if half_size.iter().any(|&half| half < 2.0 * TOUCH) { SEAM } else { TOUCH },
            least: if is_point(sweep) { Material::Solid } else { Material::Clip },
        }
    }

    fn is_free(&self, place: Vec3) -> bool {
        let probe = Probe::new(widen(place) + self.shift, Vector::zeros(), self.probe.half_size);
        !Self { probe, ..*self }.run().start_solid
    }

    #[inline]
    fn run(&self) -> Outcome<'a> {
        let outcome = self.follow(&self.probe);
        let only_grazes = |(cell, _): (&Cell, _)| cell.span(&self.probe, TOUCH).is_none();
        if self.depth == SEAM && (outcome.start_solid || outcome.hit.is_some_and(only_grazes)) {
            return self.best_nudged().unwrap_or(outcome);
        }
        outcome
    }

    /// The furthest that the box gets from a free start, when moved aside by a hair.
    #[cold]
    fn best_nudged(&self) -> Option<Outcome<'a>> {
        let nudged = (0..8).map(|signs: usize| {
            let mut probe = self.probe;
            probe.start +=
                NUDGE.map_with_location(|axis, _, part| [part, -part][signs >> axis & 1]);
            self.follow(&probe)
        });
        let reach = |outcome: &Outcome| outcome.hit.map_or(1.0, |hit| hit.1);
        nudged.filter(|outcome| !outcome.start_solid).max_by(|a, b| reach(a).total_cmp(&reach(b)))
    }

    #[inline]
    fn follow(&self, probe: &Probe) -> Outcome<'a> {
        let (mut first_cell, mut first) = (None, 1.0);
        self.search(probe, |cell, span| {
            if span.enter < first {
                (first_cell, first) = (Some(cell), span.enter);
            }
            first
        });
        if first < 0.0 {
            return self.escape(probe);
        }
        Outcome { start_solid: false, free_from: 0.0, hit: first_cell.map(|cell| (cell, first)) }
    }

    /// Follows a box that starts in solid, until it is out and meets the next cell.
    #[cold]
    fn escape(&self, probe: &Probe) -> Outcome<'a> {
        let mut spans = Vec::new();
        self.search(probe, |cell, span| {
            spans.push((cell, span));
            1.0
        });
        spans.sort_by(|a, b| a.1.enter.total_cmp(&b.1.enter));
        let mut free_from = 0.0;
        for (cell, Span { enter, leave }) in spans {
            if enter > free_from {
                return Outcome { start_solid: true, free_from, hit: Some((cell, enter)) };
            }
            free_from = leave.max(free_from);
        }
        Outcome { start_solid: true, free_from, hit: None }
    }

    /// Shows `meet` the cells on the way, roughly in order and some of them twice. It answers how
    /// much of the move still matters.
    #[inline]
    fn search(&self, probe: &Probe, mut meet: impl FnMut(&'a Cell, Span) -> f64) {
        let length = probe.travel.amax();
        if !(probe.start + probe.travel + probe.half_size).sum().is_finite() {
            return;
        }
        let stretch =
            if length <= STRETCH { 1.0 } else { (STRETCH / length).max(1.0 / MOST_STRETCHES) };
        let reach = probe.half_size.add_scalar(-self.depth);
        let (mut done, mut wanted) = (0.0, 1.0);
        while done < wanted {
            let from = probe.start + probe.travel * done;
            done = f64::min(done + stretch, wanted);
            let to = probe.start + probe.travel * done;
            self.obstacle.for_each_near(&[from.inf(&to) - reach, from.sup(&to) + reach], |cell| {
                if let Some(span) = cell.span(probe, self.depth)
                    && cell.material >= self.least
                {
                    wanted = meet(cell, span);
                }
            });
        }
    }
}
