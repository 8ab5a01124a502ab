//! Convex solids that can be cut by planes.

use super::{Budget, ON_PLANE, Plane, Vector, enclose, polygon};
use crate::Error;

/// For each corner, cutting a solid costs about this many times as much as testing its side.
const STEPS_A_CUT_CORNER: usize = 32;

/// A convex solid, as its faces.
#[derive(Clone, Debug)]
pub(crate) struct Polytope {
    pub facets: Vec<Facet>,
}

#[derive(Clone, Debug)]
pub(crate) struct Facet {
    pub plane: Plane,
    /// Anticlockwise from outside.
    pub corners: Vec<Vector>,
    /// Whether the tree being built has split on this plane already. The face left by a cut has.
    pub used: bool,
}

impl Facet {
    /// The face on `plane` that is the convex outline of `points`.
    fn spanning(plane: Plane, points: Vec<Vector>) -> Self {
        let axis = plane.normal.iamax();
        let mut corners = polygon::outline(points, axis);
        if plane.normal[axis] < 0.0 {
            corners.reverse();
        }
        Self { plane, corners, used: true }
    }

    pub(crate) fn lies_on(&self, plane: &Plane) -> bool {
        self.plane == *plane || self.corners.iter().all(|at| plane.height(at).abs() <= ON_PLANE)
    }
}

impl Polytope {
    pub(crate) fn cuboid(bounds: [Vector; 2]) -> Self {
        let corner = |bits: usize| Vector::from_fn(|axis, _| bounds[bits >> axis & 1][axis]);
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let facet = |(index, side): (usize, [usize; 4])| Facet {
            plane: Plane::side(&bounds, index / 2, index % 2 == 1),
            corners: side.map(corner).to_vec(),
            used: true,
        };
        Self { facets: sides.into_iter().enumerate().map(facet).collect() }
    }

    /// What lies within `bounds` and behind all of `planes`, if anything does.
    pub(crate) fn behind(
        bounds: [Vector; 2],
        planes: impl IntoIterator<Item = Plane>,
        budget: &mut Budget,
    ) -> Result<Option<Self>, Error> {
        let mut solid = Self::cuboid(bounds);
        for plane in planes {
            let [_, Some(back)] = solid.split(&plane, budget)? else { return Ok(None) };
            solid = back;
        }
        Ok(Some(solid))
    }

    /// Every corner, once for each face that has it.
    pub(crate) fn corners(&self) -> impl Iterator<Item = &Vector> + Clone {
        self.facets.iter().flat_map(|facet| &facet.corners)
    }

    pub(crate) fn corner_count(&self) -> usize {
        self.facets.iter().map(|facet| facet.corners.len()).sum()
    }

    pub(crate) fn bounds(&self) -> [Vector; 2] {
        enclose(self.corners().map(|&at| [at; 2]))
    }

    /// Whether some of it is in front of `plane`, and whether some is behind.
    pub(crate) fn sides(&self, plane: &Plane) -> [bool; 2] {
        polygon::sides(self.corners(), plane)
    }

    /// The parts in front of `plane` and behind it. If there are two, the cut is the last face of
    /// each.
    pub(crate) fn split(
        self,
        plane: &Plane,
        budget: &mut Budget,
    ) -> Result<[Option<Self>; 2], Error> {
        budget.spend(self.corner_count())?;
        match self.sides(plane) {
            [false, _] => return Ok([None, Some(self)]),
            [true, false] => return Ok([Some(self), None]),
            [true, true] => budget.spend(self.corner_count() * STEPS_A_CUT_CORNER)?,
        }
        let [mut front, mut back] = [(); 2].map(|()| Vec::with_capacity(self.facets.len() + 1));
        for facet in self.facets {
            match polygon::sides(&facet.corners, plane) {
                [false, _] => back.push(facet),
                [true, false] => front.push(facet),
                [true, true] => {
                    let [ahead, behind] = polygon::split(&facet.corners, plane);
                    front.push(Facet { corners: ahead, ..facet });
                    back.push(Facet { corners: behind, ..facet });
                }
            }
        }
        let mut rim = Vec::with_capacity(2 * back.len());
        for facet in &back {
            rim.extend(facet.corners.iter().filter(|at| plane.height(at) >= -ON_PLANE));
        }
        let cut = Facet::spanning(*plane, rim);
        let corners = cut.corners.iter().rev().copied().collect();
        front.push(Facet { plane: plane.flipped(), corners, used: true });
        back.push(cut);
        Ok([front, back].map(|facets| Some(Self { facets })))
    }

    /// The slanted planes that, with the six of its bounds, keep their shape when a box is swept
    /// around this solid: its own slanted faces, then a bevel through each edge of its outline
    /// along each axis. Without bevels, pushing the planes out leaves spikes at the edges.
    pub(crate) fn slanted_planes(&self, budget: &mut Budget) -> Result<Vec<Plane>, Error> {
        let faces = self.facets.iter().map(|facet| facet.plane);
        let mut planes: Vec<_> = faces.filter(|plane| plane.axis().is_none()).collect();
        // The sides of a prism along an axis are their own bevels, and it needs no others.
        if (0..3).any(|axis| planes.iter().all(|plane| plane.normal[axis] == 0.0)) {
            return Ok(planes);
        }
        for axis in 0..3 {
            let outline = polygon::outline(self.corners().copied().collect(), axis);
            budget.spend(self.corner_count() * (STEPS_A_CUT_CORNER + outline.len()))?;
            for (here, next) in polygon::edges(&outline) {
                let across = (next - here).cross(&Vector::ith(axis, 1.0));
                let Some(normal) = across.try_normalize(1e-3) else { continue };
                let known = |other: &Plane| (other.normal - normal).amax() < 1e-6;
                if normal.iter().filter(|part| part.abs() > 1e-6).count() > 1
                    && !planes.iter().any(known)
                {
                    let distance = outline.iter().map(|at| normal.dot(at)).fold(f64::MIN, f64::max);
                    planes.push(Plane { normal, distance });
                }
            }
        }
        Ok(planes)
    }
}
