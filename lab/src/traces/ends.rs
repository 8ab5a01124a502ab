//! Counts how often a QuakeC tracebox's `trace_endpos` and `trace_fraction` agree with the hull trace's.

use super::is_clear;
use super::scene::{Scene, resting};
use pegasus_bsp::{Sweep, Trace};
use serde::Serialize;

/// An end or a fraction is right if it is within this many units of the hull trace's.
const TOLERANCE: f32 = 1.0;

/// The `trace_` globals of an emulated tracebox, judged by the hull trace's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ends {
    /// Moves from a free start that the hull blocks. The next four count among these.
    pub blocked: u64,
    /// `trace_endpos` is within 1 unit of the hull trace's end.
    pub end_right: u64,
    /// `trace_fraction` is within 1 unit's worth of the hull trace's.
    pub fraction_right: u64,
    /// The box is in solid at `trace_endpos`.
    pub end_in_solid: u64,
    /// The box is in solid at the hull trace's own end.
    pub hull_end_in_solid: u64,
    /// Among all moves, those on which `trace_startsolid` is not the hull trace's.
    pub startsolid_wrong: u64,
}

impl Ends {
    pub(super) fn add(&mut self, scene: Scene, sweep: &Sweep, emulated: &Trace, hull: &Trace) {
        self.startsolid_wrong += u64::from(emulated.start_solid != hull.start_solid);
        if hull.start_solid || is_clear(hull) {
            return;
        }
        let in_solid = |trace: &Trace| scene.hull(&resting(sweep, trace.end)).start_solid;
        let length = sweep.start.distance(sweep.end);
        self.blocked += 1;
        self.end_right += u64::from(emulated.end.distance(hull.end) <= TOLERANCE);
        self.fraction_right +=
            u64::from((emulated.fraction - hull.fraction).abs() * length <= TOLERANCE);
        self.end_in_solid += u64::from(in_solid(emulated));
        self.hull_end_in_solid += u64::from(in_solid(hull));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.blocked += other.blocked;
        self.end_right += other.end_right;
        self.fraction_right += other.fraction_right;
        self.end_in_solid += other.end_in_solid;
        self.hull_end_in_solid += other.hull_end_in_solid;
        self.startsolid_wrong += other.startsolid_wrong;
    }
}
