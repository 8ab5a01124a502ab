//! A second opinion on the exact sweep, from parry3d's tree and its GJK and EPA solvers. It is
//! given only the corners of the cells, and none of their planes.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d::query::epa::EPA;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Cuboid, SupportMap};

use super::Solids;
use super::sweep::is_point;
use crate::convex::{Material, narrow};
use crate::{Bounds, Sweep, Trace, limits};

/// The solvers are unreliable where shapes just touch, so a swept box is smaller by this much.
const SHRINK: f32 = 1.0 / 64.0;

/// The world model of some [`Solids`], in parry3d.
pub struct Parry {
    tree: Bvh,
    cells: Vec<(Material, Vec<Vec3>)>,
    /// All beyond this is solid, and has no cells.
    enclosure: Option<Bounds>,
}

/// A cell's corners, measured from a point nearby, since the solvers need small numbers.
struct PointCloud<'a> {
    corners: &'a [Vec3],
    seen_from: Vec3,
}

impl SupportMap for PointCloud<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        let corners = self.corners.iter().map(|&corner| corner - self.seen_from);
        corners.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
    }
}

impl Parry {
    /// Builds parry3d's tree over the world's cells.
    pub fn new(solids: &Solids) -> Self {
        let world = &solids.bodies[0];
        let (mut boxes, mut cells) = (Vec::new(), Vec::new());
        for (cell, shape) in world.cells.iter().zip(&world.shapes) {
            let mut corners: Vec<_> = shape.corners().copied().map(narrow).collect();
            corners.sort_by_key(|corner| corner.to_array().map(f32::to_bits));
            corners.dedup();
            boxes.push(Aabb::new(narrow(cell.bounds[0]), narrow(cell.bounds[1])));
            cells.push((cell.material, corners));
        }
        Self {
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            cells,
            enclosure: world.enclosure,
        }
    }

    /// The first contact of a box with the world. Unlike the other traces it ends on the surface,
    /// not 1/32 unit off it, and a start in solid ends it at once, with a fraction of 0.
    pub fn trace(&self, sweep: &Sweep) -> Trace {
        let (centre, half_size) = centre_and_half(sweep);
        let shape = Cuboid::new((half_size - SHRINK).max(Vec3::ZERO));
        let ray = Ray::new(centre, sweep.end - sweep.start);
        if !is_in_range(sweep) {
            return Trace::clear(sweep.end);
        }
        let first = if self.depth_outside(sweep.start) > 0.0 {
            Some((0.0, Vec3::ZERO))
        } else if ray.dir.length() < 1e-6 {
            self.least_gap(sweep, shape, 0.0).map(|_| (0.0, Vec3::ZERO))
        } else {
            let reach =
                |node: &BvhNode, best| grown(node, half_size).cast_local_ray(&ray, best, true);
            let contact = |index, _| {
                let (cell, simplex) = (self.cloud(index, sweep)?, &mut VoronoiSimplex::new());
                let (time, normal, ..) =
                    gjk::directional_distance(&Pose::IDENTITY, &cell, &shape, ray.dir, simplex)?;
                Some((time, normal))
            };
            self.tree
                .find_best(1.0, |node, best| reach(node, best).unwrap_or(f32::MAX), contact)
                .map(|(_, hit)| hit)
        };
        match first {
            None => Trace::clear(sweep.end),
            Some((..=0.0, _)) => Trace { fraction: 0.0, ..Trace::buried(sweep.start) },
            Some((fraction, normal)) => {
                let end = sweep.start + ray.dir * fraction;
                Trace { fraction, normal, distance: normal.dot(end), ..Trace::clear(end) }
            }
        }
    }

    /// The distance from a box at `point` to the nearest solid, or infinity if there is none. For
    /// a box in solid it is negative: how far it must move to leave the cell that it is deepest in.
    pub fn clearance(&self, point: Vec3, mins: Vec3, maxs: Vec3) -> f32 {
        let still = Sweep { start: point, end: point, mins, maxs };
        let shape = Cuboid::new(centre_and_half(&still).1);
        match self.depth_outside(point) {
            0.0 => self.least_gap(&still, shape, f32::MAX).unwrap_or(f32::INFINITY),
            depth => -depth,
        }
    }

    fn depth_outside(&self, point: Vec3) -> f32 {
        self.enclosure.map_or(0.0, |space| point.distance(point.max(space.mins).min(space.maxs)))
    }

    /// The least distance under `within` from `shape`, at the start of `sweep`, to a cell.
    fn least_gap(&self, sweep: &Sweep, shape: Cuboid, within: f32) -> Option<f32> {
        let centre = is_in_range(sweep).then(|| centre_and_half(sweep).0)?;
        let least = self.tree.find_best(
            within,
            |node, _| {
                let Aabb { mins, maxs } = grown(node, shape.half_extents);
                let gap = centre.distance(centre.max(mins).min(maxs));
                if gap > 0.0 { gap } else { f32::MIN }
            },
            |index, _| gap_between(&self.cloud(index, sweep)?, &shape, within),
        );
        least.map(|(_, gap)| gap)
    }

    /// A cell, unless this box passes through it.
    fn cloud(&self, index: u32, sweep: &Sweep) -> Option<PointCloud<'_>> {
        let (material, corners) = &self.cells[index as usize];
        let stops = *material == Material::Solid || !is_point(sweep);
        stops.then(|| PointCloud { corners, seen_from: centre_and_half(sweep).0 })
    }
}

/// The steps of parry3d's own contact query, which panics when two corners meet exactly.
fn gap_between(cell: &PointCloud, shape: &Cuboid, within: f32) -> Option<f32> {
    let (pose, mut simplex) = (&Pose::IDENTITY, VoronoiSimplex::new());
    simplex.reset(CsoPoint::from_shapes(pose, cell, shape, Vec3::X));
    match gjk::closest_points(pose, cell, shape, within, true, &mut simplex) {
        GJKResult::ClosestPoints(a, b, normal) => Some((b - a).dot(normal)),
        GJKResult::Intersection if simplex.dimension() == 0 => Some(0.0),
        GJKResult::Intersection => {
            let deepest = EPA::new().closest_points(pose, cell, shape, &simplex);
            Some(deepest.map_or(0.0, |(a, b, _)| -a.distance(b)))
        }
        GJKResult::Proximity(_) | GJKResult::NoIntersection(_) => None,
    }
}

/// Whether the numbers are small enough for the solvers, which panic if a sum is not finite.
fn is_in_range(sweep: &Sweep) -> bool {
    let reach = Vec3::splat(4.0 * limits::COORDINATE as f32);
    [sweep.start, sweep.end, sweep.mins, sweep.maxs].iter().all(|at| at.abs().cmplt(reach).all())
}

fn centre_and_half(sweep: &Sweep) -> (Vec3, Vec3) {
    (sweep.start + sweep.mins.midpoint(sweep.maxs), (sweep.maxs - sweep.mins).abs() / 2.0)
}

fn grown(node: &BvhNode, by: Vec3) -> Aabb {
    Aabb::new(node.mins() - by, node.maxs() + by)
}
