//! Builds a hull's tree, by cutting space along the faces of brushes until no face is left.

use crate::convex::{Budget, Material, Plane, Polytope, Vector, narrow};
use crate::hull::{Child, Trees};
use crate::{Error, limits};

/// How many planes are weighed at each node. More give a tree that is hardly better.
const CANDIDATES: usize = 16;

/// The part of a brush that lies in the space being divided.
pub(super) struct Piece {
    material: Material,
    shape: Polytope,
    bounds: [Vector; 2],
}

impl Piece {
    pub(super) fn whole(material: Material, mut shape: Polytope) -> Self {
        shape.facets.iter_mut().for_each(|facet| facet.used = false);
        Self::new(material, shape)
    }

    fn new(material: Material, shape: Polytope) -> Self {
        Self { material, bounds: shape.bounds(), shape }
    }

    fn unused_planes(&self) -> impl Iterator<Item = &Plane> {
        self.shape.facets.iter().filter(|facet| !facet.used).map(|facet| &facet.plane)
    }

    /// The least and the greatest height of its bounds over `plane`.
    fn reach(&self, plane: &Plane) -> [f64; 2] {
        let [mins, maxs] = &self.bounds;
        let middle = plane.height(&((mins + maxs) / 2.0));
        let radius = plane.normal.abs().dot(&(maxs - mins)) / 2.0;
        [middle - radius, middle + radius]
    }
}

/// A tree in the making. Each leaf gets its own number, so that the outside can be told apart.
pub(super) struct Partition<'a> {
    pub trees: Trees,
    pub leaf_count: u32,
    pub budget: &'a mut Budget,
}

impl Partition<'_> {
    /// Divides a space that holds `pieces`, and is otherwise full of `filling`.
    pub(super) fn divide(
        &mut self,
        mut pieces: Vec<Piece>,
        filling: Material,
        depth: usize,
    ) -> Result<Child, Error> {
        // A piece with no face of its own left is as large as the space.
        let fills = pieces.iter().filter(|piece| piece.unused_planes().next().is_none());
        let filling = fills.map(|piece| piece.material).fold(filling, Material::max);
        pieces.retain(|piece| piece.material > filling);
        let Some(face) = best_plane(&pieces) else {
            self.leaf_count += 1;
            return Ok(Child::leaf(self.leaf_count - 1, filling.contents()));
        };
        limits::check(depth, limits::TREE_DEPTH, "levels in a tree")?;
        self.budget.spend(pieces.len() * CANDIDATES * 4)?;

        // Which way a plane faces decides where a point exactly on it belongs; this is qbsp's way.
        let plane = if face.normal[face.normal.iamax()] < 0.0 { face.flipped() } else { face };
        let [front, back] = self.share_out(pieces, &face, &plane)?;
        let children =
            [self.divide(front, filling, depth + 1)?, self.divide(back, filling, depth + 1)?];
        self.trees.add(narrow(plane.normal), plane.axis(), plane.distance as f32, children)
    }

    fn share_out(
        &mut self,
        pieces: Vec<Piece>,
        face: &Plane,
        plane: &Plane,
    ) -> Result<[Vec<Piece>; 2], Error> {
        let mut sides = [Vec::new(), Vec::new()];
        for mut piece in pieces {
            let [low, high] = piece.reach(plane);
            if low > 1.0 || high < -1.0 {
                sides[usize::from(high < 0.0)].push(piece);
                continue;
            }
            for facet in &mut piece.shape.facets {
                facet.used = facet.used || facet.lies_on(face);
            }
            for (side, half) in sides.iter_mut().zip(piece.shape.split(plane, self.budget)?) {
                side.extend(half.map(|half| Piece::new(piece.material, half)));
            }
        }
        Ok(sides)
    }
}

/// Of an even sample of the faces, the one that halves the pieces best and cuts the fewest.
fn best_plane(pieces: &[Piece]) -> Option<Plane> {
    let planes: Vec<&Plane> = pieces.iter().flat_map(Piece::unused_planes).collect();
    // An odd stride does not pick the same side of every box.
    let sample = planes.iter().step_by((planes.len() / CANDIDATES) | 1);
    let cost = |plane: &Plane| {
        let (mut front, mut back) = (0, 0);
        for piece in pieces {
            let [low, high] = piece.reach(plane);
            front += usize::from(high > 0.01);
            back += usize::from(low < -0.01);
        }
        let slant = if plane.axis().is_none() { pieces.len() } else { 0 };
        2 * (front + back) + front.max(back) + slant
    };
    sample.min_by_key(|plane| cost(plane)).map(|&&plane| plane)
}
