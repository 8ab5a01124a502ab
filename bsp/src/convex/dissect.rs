//! Recovers from a hull's tree the shapes that it leaves unsaid.

use super::{Budget, Plane, Polytope, Vector, polygon, widen};
use crate::hull::{Child, Hull, Node};
use crate::{Contents, Error};

/// A portal narrower than about twice this is a crack left by rounding.
const LEAST_BREADTH: f64 = 0.005;

fn plane_of(hull: &Hull, node: &Node) -> Plane {
    let normal = node.axis().map_or(widen(hull.normal(node)), |axis| Vector::ith(axis, 1.0));
    Plane { normal, distance: node.distance.into() }
}

/// Visits the part of each leaf of `hull` that lies within `space`.
pub(crate) fn for_each_leaf(
    hull: Hull,
    space: Polytope,
    budget: &mut Budget,
    visit: &mut dyn FnMut(Contents, Polytope) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(node) = hull.node(hull.root) else {
        return visit(hull.root.contents(), space);
    };
    for (half, root) in space.split(&plane_of(&hull, node), budget)?.into_iter().zip(node.children)
    {
        half.map_or(Ok(()), |half| for_each_leaf(Hull { root, ..hull }, half, budget, visit))?;
    }
    Ok(())
}

/// A polygon along which two leaves meet.
pub(crate) struct Portal<'a> {
    pub plane: Plane,
    /// Anticlockwise from the front.
    pub corners: &'a [Vector],
    /// In front, then behind.
    pub leaves: [Child; 2],
}

/// Visits every portal of `hull` that lies within `space`.
pub(crate) fn for_each_portal(
    hull: Hull,
    space: Polytope,
    budget: &mut Budget,
    visit: &mut dyn FnMut(Portal) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(node) = hull.node(hull.root) else { return Ok(()) };
    let plane = plane_of(&hull, node);
    let halves = space.split(&plane, budget)?;
    let [front, back] = node.children.map(|root| Hull { root, ..hull });
    if let [Some(_), Some(Polytope { facets })] = &halves {
        let cut = &facets[facets.len() - 1].corners;
        scatter(front, cut, plane.normal, budget, &mut |piece, ahead, budget| {
            scatter(back, piece, -plane.normal, budget, &mut |corners, behind, _| {
                if polygon::breadth(corners) > LEAST_BREADTH {
                    visit(Portal { plane, corners, leaves: [ahead, behind] })?;
                }
                Ok(())
            })
        })?;
    }
    for (half, side) in halves.into_iter().zip([front, back]) {
        half.map_or(Ok(()), |half| for_each_portal(side, half, budget, visit))?;
    }
    Ok(())
}

type Landing<'a> = dyn FnMut(&[Vector], Child, &mut Budget) -> Result<(), Error> + 'a;

/// Cuts a polygon into the pieces that touch one leaf each, on the side that it is `facing`.
fn scatter(
    mut hull: Hull,
    corners: &[Vector],
    facing: Vector,
    budget: &mut Budget,
    land: &mut Landing,
) -> Result<(), Error> {
    while let Some(node) = hull.node(hull.root) {
        let plane = plane_of(&hull, node);
        budget.spend(4 * corners.len() + 1)?;
        let behind = match polygon::sides(corners, &plane) {
            [false, false] => plane.normal.dot(&facing) < 0.0,
            [true, true] => {
                budget.spend(16 * corners.len())?;
                for (piece, root) in polygon::split(corners, &plane).iter().zip(node.children) {
                    scatter(Hull { root, ..hull }, piece, facing, budget, land)?;
                }
                return Ok(());
            }
            [_, behind] => behind,
        };
        hull.root = node.children[usize::from(behind)];
    }
    land(corners, hull.root, budget)
}
