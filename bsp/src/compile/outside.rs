//! Finds the void around a sealed level, which becomes solid.

use glam::Vec3;

use crate::Error;
use crate::convex::{Budget, Polytope, Vector, for_each_portal, narrow};
use crate::hull::{Child, Hull};

/// For each leaf, whether it is joined to the space beyond `bounds`. `None` if the level is not
/// known to be sealed: one of the `occupants` is outside, or none is inside.
#[doc(alias = "FillOutside")]
pub(super) fn find_outside(
    hull: Hull,
    leaf_count: u32,
    [mins, maxs]: [Vector; 2],
    occupants: &[Vec3],
    budget: &mut Budget,
) -> Result<Option<Vec<bool>>, Error> {
    let is_open = |leaf: &Child| leaf.contents().is_open();
    let leaf_at = |point| hull.leaf(point, |height| height >= 0.0);
    let occupied: Vec<_> = occupants.iter().map(|&at| leaf_at(at)).filter(is_open).collect();
    if occupied.is_empty() {
        return Ok(None);
    }

    let mut neighbours = vec![Vec::new(); leaf_count as usize];
    let space = Polytope::cuboid([mins.add_scalar(-128.0), maxs.add_scalar(128.0)]);
    for_each_portal(hull, space, budget, &mut |portal| {
        if portal.leaves.iter().all(is_open) {
            let [front, back] = portal.leaves.map(Child::leaf_number);
            neighbours[front as usize].push(back);
            neighbours[back as usize].push(front);
        }
        Ok(())
    })?;

    let mut outside = vec![false; neighbours.len()];
    let mut reached = vec![leaf_at(narrow(maxs.add_scalar(100.0))).leaf_number()];
    while let Some(leaf) = reached.pop() {
        outside[leaf as usize] = true;
        reached.append(&mut neighbours[leaf as usize]);
    }
    let leaks = occupied.iter().any(|leaf| outside[leaf.leaf_number() as usize]);
    Ok((!leaks).then_some(outside))
}
