//! Convex geometry in double precision, for the `.map` compiler and the exact sweep.

mod brush;
mod dissect;
mod polygon;
mod polytope;

use glam::Vec3;

pub(crate) use brush::{Material, Volume};
pub(crate) use dissect::{for_each_leaf, for_each_portal};
pub(crate) use polytope::Polytope;

use crate::{Error, limits};

pub(crate) type Vector = nalgebra::Vector3<f64>;

/// Points this near a plane are on it. It only has to cover rounding: a coarser value would let a
/// thin piece lose a side, and become a wall where there is none.
const ON_PLANE: f64 = 1e-6;

#[inline]
pub(crate) fn widen(vector: Vec3) -> Vector {
    vector.as_dvec3().to_array().into()
}

#[inline]
pub(crate) fn narrow(vector: Vector) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

/// The bounds of several bounds, or zero if there are none.
pub(crate) fn enclose(bounds: impl Iterator<Item = [Vector; 2]>) -> [Vector; 2] {
    bounds.reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])]).unwrap_or_default()
}

/// The points `p` with `normal · p = distance`. As the side of a solid, it faces out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub normal: Vector,
    pub distance: f64,
}

impl Plane {
    /// The low or the high side of a box, along `axis`.
    #[inline]
    pub(crate) fn side(bounds: &[Vector; 2], axis: usize, high: bool) -> Self {
        let sign = if high { 1.0 } else { -1.0 };
        Self { normal: Vector::ith(axis, sign), distance: sign * bounds[usize::from(high)][axis] }
    }

    #[inline]
    pub(crate) fn height(&self, point: &Vector) -> f64 {
        self.normal.dot(point) - self.distance
    }

    /// Subtracts from zero, as negation would give traces normals with a negative zero.
    pub(crate) fn flipped(self) -> Self {
        Self { normal: Vector::zeros() - self.normal, distance: 0.0 - self.distance }
    }

    /// The axis along which the plane faces, unless it is slanted.
    pub(crate) fn axis(&self) -> Option<usize> {
        (self.normal.iter().filter(|&&part| part != 0.0).count() == 1).then(|| self.normal.iamax())
    }
}

/// What is left of [`limits::GEOMETRY_STEPS`]. A few hundred crossing planes can cut space into
/// millions of pieces, so the size of a map does not bound the work.
pub(crate) struct Budget {
    spent: usize,
}

impl Budget {
    pub(crate) fn new() -> Self {
        Self { spent: 0 }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.spent += steps;
        limits::check(self.spent, limits::GEOMETRY_STEPS, "steps of geometry to work through")
    }
}

#[test]
fn the_budget_ends_at_its_limit() {
    let mut budget = Budget::new();
    assert_eq!(budget.spend(limits::GEOMETRY_STEPS), Ok(()));
    let unit = [0.0, 1.0].map(Vector::repeat);
    let refusal = Polytope::behind(unit, [Plane::side(&unit, 0, true)], &mut budget);
    assert!(matches!(refusal, Err(Error::Limit { limit: limits::GEOMETRY_STEPS, .. })));
}
