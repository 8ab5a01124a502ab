//! A level with its entities, to trace through by each method, and small changes to a move.

use super::is_clear;
use glam::Vec3;
use pegasus_bsp::{Geometry, HullSize, Sweep, Trace};
use pegasus_server::{Collision, Hit, Obstacles, Server};
use pegasus_vm::Entity;

/// How far the engine's traces keep from a surface.
pub(super) const EPSILON: f32 = 1.0 / 32.0;

/// A level and its entities, as one mover meets them. Tracing changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) server: &'a Server,
    pub(super) obstacles: Obstacles,
    pub(super) mover: Entity,
}

impl<'a> Scene<'a> {
    pub(super) fn new(server: &'a Server, mover: Entity) -> Self {
        Self { server, obstacles: Obstacles::All, mover }
    }

    /// A trace fails only on an entity that the mod has set up wrongly. That is for the run itself
    /// to find, so here it counts as no obstacle.
    pub(super) fn hit(self, collision: Collision, sweep: &Sweep) -> Hit {
        let hit = self.server.trace_by(collision, sweep, self.obstacles, self.mover);
        hit.unwrap_or(Hit { trace: Trace::clear(sweep.end), entity: None })
    }

    pub(super) fn hull(self, sweep: &Sweep) -> Trace {
        self.hit(Collision::Hull, sweep).trace
    }

    pub(super) fn exact(self, sweep: &Sweep) -> Trace {
        self.hit(Collision::Exact(Geometry::Leaves), sweep).trace
    }

    /// The exact sweep with clip brushes, if the map has its brushes.
    pub(super) fn brushes(self, sweep: &Sweep) -> Option<Trace> {
        self.server.level().map.solids(Geometry::Brushes).ok()?;
        Some(self.hit(Collision::Exact(Geometry::Brushes), sweep).trace)
    }

    /// Whether the hull gives the other answer for the same move made backwards.
    pub(super) fn is_one_way(self, sweep: &Sweep) -> bool {
        let back = Sweep { start: sweep.end, end: sweep.start, ..*sweep };
        is_clear(&self.hull(&back)) != is_clear(&self.hull(sweep))
    }
}

/// The move of the box that the hull stands for.
pub(super) fn hull_sized(sweep: &Sweep) -> Sweep {
    let size = HullSize::for_box(sweep).bounds();
    Sweep { maxs: sweep.mins + (size.maxs - size.mins), ..*sweep }
}

/// The same move with the box larger by `by` on every side. It shrinks no further than to a point.
pub(super) fn grown(sweep: &Sweep, by: f32) -> Sweep {
    let centre = sweep.mins.midpoint(sweep.maxs);
    Sweep { mins: (sweep.mins - by).min(centre), maxs: (sweep.maxs + by).max(centre), ..*sweep }
}

/// The same box, standing still at `place`.
pub(super) fn resting(sweep: &Sweep, place: Vec3) -> Sweep {
    Sweep { start: place, end: place, ..*sweep }
}

/// One step towards each face, edge and corner of a cube.
pub(super) fn directions() -> impl Iterator<Item = Vec3> {
    let step = |index: u8| Vec3::from([1, 3, 9].map(|unit| f32::from(index / unit % 3) - 1.0));
    (0..27).map(step).filter(|&step| step != Vec3::ZERO)
}

/// The same move, shifted by [`EPSILON`] in each direction.
pub(super) fn nudges(sweep: &Sweep) -> impl Iterator<Item = Sweep> {
    let shifts = directions().map(|direction| direction * EPSILON);
    shifts.map(|shift| Sweep { start: sweep.start + shift, end: sweep.end + shift, ..*sweep })
}
