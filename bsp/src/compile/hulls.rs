//! From a model's brushes to its three hulls.

use glam::Vec3;

use super::level::ModelSource;
use super::outside::find_outside;
use super::partition::{Partition, Piece};
use crate::convex::{Budget, Material, Plane, Polytope, Volume, enclose, narrow, widen};
use crate::hull::{Child, Hull, Trees};
use crate::map::Shape;
use crate::{Bounds, Contents, Error, HullSize};

/// Adds a model's hulls to `trees`. The `occupants` are the origins of the entities within it.
pub(super) fn build_model(
    ModelSource { brushes, hulls }: &ModelSource,
    mut occupants: &[Vec3],
    trees: &mut Trees,
    budget: &mut Budget,
) -> Result<Shape, Error> {
    let bounds = enclose(brushes.iter().map(|brush| brush.bounds));
    let mut roots = [Child::EMPTY; 3];
    for size in
        HullSize::ALL.into_iter().filter(|&size| *hulls == 0 || hulls >> size as u8 & 1 != 0)
    {
        let mut pieces = Vec::new();
        for brush in brushes {
            pieces.extend(piece_for(brush, size, budget)?);
        }
        let mut partition = Partition { trees: Trees::default(), leaf_count: 0, budget };
        let root = partition.divide(pieces, Material::Air, 1)?;
        let Partition { trees: draft, leaf_count, .. } = partition;
        let outside = find_outside(draft.hull(root), leaf_count, bounds, occupants, budget)?;
        if outside.is_none() && size == HullSize::Point {
            // A level that is open to points stays open to boxes.
            occupants = &[];
        }
        roots[size as usize] = finish(draft.hull(root), &outside.unwrap_or_default(), trees)?;
    }
    Ok(Shape { bounds: Bounds { mins: narrow(bounds[0]), maxs: narrow(bounds[1]) }, roots })
}

/// The brush grown by a box of `size`: the places where that box cannot have its origin.
#[doc(alias = "ExpandBrush")]
fn piece_for(brush: &Volume, size: HullSize, budget: &mut Budget) -> Result<Option<Piece>, Error> {
    let is_point = size == HullSize::Point;
    let counts =
        if is_point { brush.material != Material::Clip } else { brush.material.stops_boxes() };
    if !counts {
        return Ok(None);
    }
    let Some(shape) = brush.shape(budget)? else { return Ok(None) };
    if is_point {
        return Ok(Some(Piece::whole(brush.material, shape)));
    }
    let (mins, maxs) = (widen(size.bounds().mins), widen(size.bounds().maxs));
    let push_out = |Plane { normal, distance }| {
        let leading_corner = normal.component_mul(&mins).inf(&normal.component_mul(&maxs));
        Plane { normal, distance: distance - leading_corner.sum() }
    };
    let planes = shape.slanted_planes(budget)?.into_iter().map(push_out);
    let grown = Polytope::behind([brush.bounds[0] - maxs, brush.bounds[1] - mins], planes, budget)?;
    Ok(grown.map(|shape| Piece::whole(Material::Solid, shape)))
}

/// Copies a draft into `trees`, with the outside filled and no node between two like leaves.
fn finish(draft: Hull, outside: &[bool], trees: &mut Trees) -> Result<Child, Error> {
    let Some(node) = draft.node(draft.root) else {
        let is_outside = outside.get(draft.root.leaf_number() as usize) == Some(&true);
        return Ok(match draft.root.contents() {
            contents if contents == Contents::SOLID || is_outside => Child::SOLID,
            // With no visibility data, one number serves for all that is not solid.
            contents => Child::leaf(1, contents),
        });
    };
    let [front, back] = node.children.map(|root| finish(Hull { root, ..draft }, outside, trees));
    let children = [front?, back?];
    if children[0] == children[1] {
        return Ok(children[0]);
    }
    trees.add(draft.normal(node), node.axis(), node.distance, children)
}
