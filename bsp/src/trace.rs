//! The move that every kind of trace takes, and the result that it gives.

use glam::Vec3;

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub mins: Vec3,
    /// The highest corner.
    pub maxs: Vec3,
}

/// A box that moves in a straight line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sweep {
    /// Where the box's origin starts.
    pub start: Vec3,
    /// Where it is meant to end.
    pub end: Vec3,
    /// The box's lowest corner, from its origin.
    pub mins: Vec3,
    /// The box's highest corner, from its origin.
    pub maxs: Vec3,
}

impl Sweep {
    /// The move of a box of `size`, which is measured from the box's origin.
    pub fn new(start: Vec3, end: Vec3, size: Bounds) -> Self {
        Self { start, end, mins: size.mins, maxs: size.maxs }
    }

    /// The move of a point.
    pub fn line(start: Vec3, end: Vec3) -> Self {
        Self::new(start, end, Bounds::default())
    }
}

/// How far a [`Sweep`] got.
///
/// The solid in which a move starts does not stop it: it runs on to the next solid that it meets
/// from the open. So a `fraction` of 1 means a clear path only if `start_solid` is false.
#[doc(alias = "trace_t")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    /// The part of the move that was made, from 0 to 1.
    pub fraction: f32,
    /// Where the box's origin stopped: 1/32 unit off the surface, if it hit one.
    pub end: Vec3,
    /// The direction that the surface faces, or zero if none was hit.
    pub normal: Vec3,
    /// How far along `normal` the plane lies on which the box's origin was stopped, in the
    /// obstacle's own space.
    pub distance: f32,
    /// The move began in solid.
    pub start_solid: bool,
    /// It never came out. `fraction` is then 1.
    pub all_solid: bool,
    /// Part of it was in empty space.
    pub in_open: bool,
    /// Part of it was in liquid or sky. Boxes take liquid for empty space.
    pub in_water: bool,
}

impl Trace {
    /// A move that reached `end` through empty space.
    pub fn clear(end: Vec3) -> Self {
        Self {
            fraction: 1.0,
            end,
            normal: Vec3::ZERO,
            distance: 0.0,
            start_solid: false,
            all_solid: false,
            in_open: true,
            in_water: false,
        }
    }

    /// A move that never came out of solid.
    pub(crate) fn buried(end: Vec3) -> Self {
        Self { start_solid: true, all_solid: true, in_open: false, ..Self::clear(end) }
    }
}

/// How far short of a surface a trace stops, so that rounding does not put its end inside.
#[doc(alias = "DIST_EPSILON")]
pub(crate) const STAND_OFF: f64 = 1.0 / 32.0;
