//! A moving box against one convex cell. With the cell's planes pushed out by the box, it is a
//! line against a convex solid.

use std::hint::select_unpredictable;

use crate::Error;
use crate::convex::{Budget, Material, Plane, Polytope, Vector};
use crate::trace::STAND_OFF;

/// A convex piece of solid space.
#[derive(Debug)]
pub(super) struct Cell {
    pub bounds: [Vector; 2],
    /// Slanted faces and edge bevels. Most cells are boxes, and have none.
    planes: Box<[Plane]>,
    pub material: Material,
}

/// A box's move in the cell's space.
#[derive(Clone, Copy)]
pub(super) struct MovingBox {
    /// The box's centre.
    pub start: Vector,
    pub travel: Vector,
    pub half_size: Vector,
    /// One over `travel`, kept finite.
    inverse_speed: Vector,
}

impl MovingBox {
    #[inline]
    pub(super) fn new(start: Vector, travel: Vector, half_size: Vector) -> Self {
        let inverse_speed = travel.map(|part| 1.0 / if part == 0.0 { 1e-100 } else { part });
        Self { start, travel, half_size, inverse_speed }
    }

    /// How far along `plane`'s normal the box's centre is when the box touches it.
    #[inline]
    pub(super) fn touching(&self, plane: &Plane) -> f64 {
        plane.distance + plane.normal.abs().dot(&self.half_size)
    }

    /// The gap between the box and `plane` at the start, and how much the whole move widens it.
    #[inline]
    fn gap(&self, plane: &Plane) -> (f64, f64) {
        (plane.normal.dot(&self.start) - self.touching(plane), plane.normal.dot(&self.travel))
    }
}

/// When a box is in a cell, in fractions of its move. Either end may lie beyond the move.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub enter: f64,
    pub leave: f64,
}

// One instruction each, where `f64::max` and `f64::min` spend more on NaN.
#[inline]
fn later(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn earlier(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl Cell {
    pub(super) fn new(
        shape: &Polytope,
        material: Material,
        budget: &mut Budget,
    ) -> Result<Self, Error> {
        Ok(Self { bounds: shape.bounds(), planes: shape.slanted_planes(budget)?.into(), material })
    }

    pub(super) fn cuboid(bounds: [Vector; 2]) -> Self {
        Self { bounds, planes: Box::default(), material: Material::Solid }
    }

    /// When the box is more than `depth` into this cell, if it ever is between 0 and `until`.
    #[inline(always)]
    pub(super) fn span(&self, mover: &MovingBox, depth: f64, until: f64) -> Option<Span> {
        let (mut enter, mut leave) = (f64::MIN, f64::MAX);
        for axis in 0..3 {
            let [low, high] = self.slab_times(mover, axis, depth);
            (enter, leave) = (later(enter, earlier(low, high)), earlier(leave, later(low, high)));
        }
        let is_met = |enter, leave| later(enter, 0.0) < earlier(leave, until);
        if !is_met(enter, leave) {
            return None;
        }
        for plane in &self.planes {
            let (gap, widening) = mover.gap(plane);
            if earlier(gap, gap + widening * until) + depth >= 0.0 {
                return None;
            }
            // A move along the plane divides by +0, and so never leaves.
            let time = -(gap + depth) / (widening + 0.0);
            enter = later(enter, if widening < 0.0 { time } else { f64::MIN });
            leave = earlier(leave, if widening < 0.0 { f64::MAX } else { time });
        }
        is_met(enter, leave).then_some(Span { enter, leave })
    }

    /// The plane through which the box gets `depth` into this cell, and when it first comes within
    /// the stand-off of all the planes. The move must meet the cell.
    #[inline]
    pub(super) fn entry(&self, mover: &MovingBox, depth: f64) -> (Plane, f64) {
        let (mut last, mut entered, mut stood_off) = (0, f64::MIN, f64::MIN);
        let mut pass = |index: usize, time: f64, inverse_speed: f64| {
            last = select_unpredictable(time > entered, index, last);
            entered = later(time, entered);
            stood_off = later(time - (depth + STAND_OFF) * inverse_speed.abs(), stood_off);
        };
        // On a tie the floor wins, so that a box that lands on the very edge of a ledge stands.
        for axis in [2, 1, 0] {
            let [low, high] = self.slab_times(mover, axis, depth);
            pass(axis, earlier(low, high), mover.inverse_speed[axis]);
        }
        for (index, plane) in self.planes.iter().enumerate() {
            let (gap, widening) = mover.gap(plane);
            let inverse_speed = -1.0 / widening;
            pass(
                3 + index,
                if widening < 0.0 { (gap + depth) * inverse_speed } else { f64::MIN },
                inverse_speed,
            );
        }
        let plane = match last {
            axis @ ..3 => Plane::side(&self.bounds, axis, mover.travel[axis] < 0.0),
            slanted => self.planes[slanted - 3],
        };
        (plane, stood_off)
    }

    /// When the box is `depth` past the low and the high side of the bounds along `axis`.
    #[inline]
    fn slab_times(&self, mover: &MovingBox, axis: usize, depth: f64) -> [f64; 2] {
        let (start, reach) = (mover.start[axis], mover.half_size[axis] - depth);
        let [low, high] =
            [self.bounds[0][axis] - (start + reach), self.bounds[1][axis] - (start - reach)];
        [low * mover.inverse_speed[axis], high * mover.inverse_speed[axis]]
    }
}
