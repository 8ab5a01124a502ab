//! Works out the shapes of a hull's leaves, and the portals between them. A tree stores only planes.
//!
//! Pending nodes are kept in a list, since recursion through a deep tree could overflow the stack.

use super::{Budget, Plane, Polytope, Vector, polygon, widen};
use crate::hull::{Child, Hull, Node};
use crate::{Contents, Error};

/// A portal narrower than about twice this is a crack left by rounding.
const LEAST_BREADTH: f64 = 0.005;

fn plane_of(hull: &Hull, node: &Node) -> Plane {
    let normal = node.axis().map_or(widen(hull.normal(node)), |axis| Vector::ith(axis, 1.0));
    Plane { normal, distance: node.distance.into() }
}

fn defer<T>(halves: [Option<T>; 2], node: &Node, waiting: &mut Vec<(T, Child)>) {
    let sides = halves.into_iter().zip(node.children).rev();
    waiting.extend(sides.filter_map(|(half, child)| Some((half?, child))));
}

/// Visits the part of each leaf of `hull` that lies within `space`.
pub(crate) fn for_each_leaf(
    hull: Hull,
    space: Polytope,
    budget: &mut Budget,
    visit: &mut dyn FnMut(Contents, Polytope) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut waiting = vec![(space, hull.root)];
    while let Some((space, child)) = waiting.pop() {
        match hull.node(child) {
            Some(node) => defer(space.split(&plane_of(&hull, node), budget)?, node, &mut waiting),
            None => visit(child.contents(), space)?,
        }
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
    let mut waiting = vec![(space, hull.root)];
    while let Some((space, child)) = waiting.pop() {
        let Some(node) = hull.node(child) else { continue };
        let plane = plane_of(&hull, node);
        let halves = space.split(&plane, budget)?;
        let [front, back] = node.children.map(|root| Hull { root, ..hull });
        if let [Some(_), Some(Polytope { facets })] = &halves {
            let cut = facets[facets.len() - 1].corners.to_vec();
            scatter(front, cut, plane.normal, budget, |piece, ahead, budget| {
                scatter(back, piece, -plane.normal, budget, |corners, behind, _| {
                    if polygon::breadth(&corners) > LEAST_BREADTH {
                        visit(Portal { plane, corners: &corners, leaves: [ahead, behind] })?;
                    }
                    Ok(())
                })
            })?;
        }
        defer(halves, node, &mut waiting);
    }
    Ok(())
}

/// Cuts a polygon into the pieces that touch one leaf each, on the side that it is `facing`.
fn scatter(
    hull: Hull,
    corners: Vec<Vector>,
    facing: Vector,
    budget: &mut Budget,
    mut land: impl FnMut(Vec<Vector>, Child, &mut Budget) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut waiting = vec![(corners, hull.root)];
    while let Some((corners, child)) = waiting.pop() {
        let Some(node) = hull.node(child) else {
            land(corners, child, budget)?;
            continue;
        };
        let plane = plane_of(&hull, node);
        budget.spend(4 * corners.len() + 1)?;
        let behind = match polygon::sides(&corners, &plane) {
            [false, false] => plane.normal.dot(&facing) < 0.0,
            [true, true] => {
                budget.spend(16 * corners.len())?;
                defer(polygon::split(&corners, &plane).map(Some), node, &mut waiting);
                continue;
            }
            [_, behind] => behind,
        };
        waiting.push((corners, node.children[usize::from(behind)]));
    }
    Ok(())
}
