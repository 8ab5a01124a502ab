//! Path finding: where a player can step, what is worth going to, and the cheapest way there.
//!
//! All of it is a guess, made from traces. Only play shows what works, and [`Knowledge`] carries
//! that back to the next plan.

mod goals;
mod knowledge;
mod planner;
mod steps;
mod terrain;

use glam::{IVec3, Vec3, Vec3A, vec3};
pub(super) use goals::{Errand, Goal, Goals, goals};
pub(super) use knowledge::{Attempt, Knowledge, Lesson, Link, LinkKind};
use pegasus_server::{Fields, MoveType};
pub(super) use planner::plan;
pub(super) use steps::{Gait, Step};
pub(super) use terrain::Terrain;

/// The side of a cell, which is one node of the graph.
const CELL: f32 = 32.0;
/// The size of a region, which holds at most one snapshot.
pub(super) const REGION: Vec3 = vec3(128.0, 128.0, 64.0);
/// A player's top speed on foot.
pub(super) const RUN_SPEED: f32 = 320.0;

/// Floors lie at multiples of 8 units, so the boundaries in height are set between those.
fn grid_index(place: Vec3, size: Vec3) -> IVec3 {
    ((place + Vec3::Z * 4.0) / size).floor().as_ivec3()
}

pub(super) fn cell(place: Vec3) -> IVec3 {
    grid_index(place, Vec3::splat(CELL))
}

pub(super) fn region(place: Vec3) -> IVec3 {
    grid_index(place, REGION)
}

/// Whether this is a door, lift or train on its way.
pub(super) fn is_moving(fields: &Fields) -> bool {
    fields.movetype == MoveType::PUSH && fields.velocity != Vec3::ZERO
}

/// A box in the level's space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub(super) low: Vec3A,
    pub(super) high: Vec3A,
}

impl Area {
    pub(super) fn of(fields: &Fields) -> Self {
        Self { low: fields.absmin.into(), high: fields.absmax.into() }
    }

    /// What a player's box covers on its way between two places.
    pub(super) fn of_player(from: Vec3, to: Vec3) -> Self {
        let (low, high) = (from.min(to) - vec3(17., 17., 25.), from.max(to) + vec3(17., 17., 33.));
        Self { low: low.into(), high: high.into() }
    }

    pub(super) fn meets(self, other: Self) -> bool {
        (self.low.cmple(other.high) & self.high.cmpge(other.low)).all()
    }

    pub(super) fn nearest_point(self, place: Vec3) -> Vec3 {
        place.max(self.low.into()).min(self.high.into())
    }

    /// Where to head for, to touch it from `place`: well inside its edges, since it may lie in a niche.
    pub(super) fn approach(self, place: Vec3) -> Vec3 {
        let margin = ((self.high - self.low) / 2.0).min(Vec3A::new(26.0, 26.0, 4.0));
        Self { low: self.low + margin, high: self.high - margin }.nearest_point(place)
    }

    pub(super) fn centre(self) -> Vec3 {
        self.low.midpoint(self.high).into()
    }
}
