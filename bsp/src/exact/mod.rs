//! The exact sweep: the first contact of a box of any size with the convex cells of solid space.

mod broad_phase;
mod cell;
#[cfg(feature = "parry3d")]
mod parry;
mod surface;
mod sweep;

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use broad_phase::BroadPhase;
use cell::Cell;
#[cfg(feature = "parry3d")]
pub use parry::Parry;
pub use surface::Face;
use sweep::Obstacle;

use crate::convex::{Budget, Material, Polytope, Volume, for_each_leaf, narrow, widen};
use crate::hull::PackedHulls;
use crate::{Bounds, Contents, Error, HullSize, Map, Model, Sweep, Trace, limits};

/// Where the shape of solid space is taken from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Geometry {
    /// The solid and sky leaves of hull 0. Every map has them, but they leave out clip brushes.
    #[default]
    Leaves,
    /// The brushes of a `.map` file or a BSPX BRUSHLIST, clip brushes included.
    Brushes,
}

/// A map prepared for exact sweeps.
///
/// A box that only touches a surface is free: it can start there, slide along it and pass an edge.
/// Sky and clip brushes let through what is under 3 units each way, and stop anything larger.
#[derive(Debug)]
pub struct Solids {
    bodies: Vec<Body>,
    /// Hull 0 knows where the liquids are.
    packed: Arc<PackedHulls>,
}

/// One model's solid space.
#[derive(Debug)]
struct Body {
    cells: Vec<Cell>,
    /// The faces of each cell, which a sweep does not read.
    shapes: Vec<Polytope>,
    broad_phase: BroadPhase,
    /// Where the cells end, if all beyond is solid.
    enclosure: Option<Bounds>,
}

impl Map {
    /// The map's own [`Solids`], prepared on first use and shared by all who hold the map.
    #[inline]
    pub fn solids(&self, geometry: Geometry) -> Result<&Solids, Error> {
        let prepared = self.solids[geometry as usize].get_or_init(|| Solids::new(self, geometry));
        prepared.as_ref().map_err(Error::clone)
    }
}

impl Solids {
    /// Prepares every model of `map`.
    pub fn new(map: &Map, geometry: Geometry) -> Result<Self, Error> {
        let budget = &mut Budget::new();
        let (mut bodies, mut corners) = (Vec::new(), 0);
        for (index, model) in map.models().enumerate() {
            let body = match geometry {
                Geometry::Leaves => {
                    let pieces = solid_leaves(model, &mut corners, budget)?;
                    Body { enclosure: enclosure(model), ..Body::new(pieces, budget)? }
                }
                Geometry::Brushes => {
                    let brushes = map.brushes.as_ref().map_err(Error::clone)?;
                    Body::new(solid_brushes(&brushes[index], budget)?, budget)?
                }
            };

            bodies.push(body);
        }
        Ok(Self { bodies, packed: map.packed.clone() })
    }

    /// Sweeps a box against one model, placed at `origin`. If the start was free, so is the end.
    /// A model that the map does not have is empty.
    pub fn trace(&self, model: usize, origin: Vec3, sweep: &Sweep) -> Trace {
        let Some(body) = self.bodies.get(model) else { return Trace::clear(sweep.end) };
        if body.is_outside((sweep.start - origin).into()) {
            return Trace::buried(sweep.end);
        }
        let mut trace = sweep::trace(body, origin, sweep);
        if sweep::is_point(sweep) && !trace.all_solid {
            // Monsters use these flags to tell that a line of sight crosses a liquid's surface.
            let passed = self
                .packed
                .packed_hull(model, HullSize::Point)
                .trace(origin, &Sweep::line(sweep.start, trace.end));
            (trace.in_open, trace.in_water) = (passed.in_open || !passed.in_water, passed.in_water);
        }
        trace
    }

    /// The face that stops [`trace`](Self::trace), in world space. If the box meets an edge or a
    /// corner, it is the face there that is turned most towards the box.
    pub fn blocking_face(&self, model: usize, origin: Vec3, sweep: &Sweep) -> Option<Face> {
        let body = self.bodies.get(model)?;
        let (cell, normal) = sweep::blocker(body, origin, sweep)?;
        let index = body.cells.element_offset(cell)?;
        let facets = body.shapes[index].facets.iter();
        let facet = facets
            .max_by(|a, b| a.plane.normal.dot(&normal).total_cmp(&b.plane.normal.dot(&normal)))?;
        Some(Face {
            normal: narrow(facet.plane.normal),
            corners: facet.corners.iter().map(|&corner| narrow(corner) + origin).collect(),
            sky: cell.material == Material::Sky,
        })
    }
}

/// Sweeps a box exactly against the box of an entity at `origin`.
pub fn trace_box_exact(origin: Vec3, bounds: Bounds, sweep: &Sweep) -> Trace {
    sweep::trace(&Cell::cuboid([bounds.mins, bounds.maxs].map(widen)), origin, sweep)
}

impl Body {
    fn new(pieces: Vec<(Material, Polytope)>, budget: &mut Budget) -> Result<Self, Error> {
        let mut shaped = Vec::with_capacity(pieces.len());
        for (material, shape) in pieces {
            shaped.push((Cell::new(&shape, material, budget)?, shape));
        }
        broad_phase::arrange(&mut shaped, &|(cell, _)| cell.bounds);
        let (cells, shapes): (Vec<_>, _) = shaped.into_iter().unzip();
        let broad_phase =
            BroadPhase::new(&cells.iter().map(|cell| cell.bounds).collect::<Vec<_>>());
        Ok(Self { cells, shapes, broad_phase, enclosure: None })
    }

    /// Whether `point` lies in the solid outside a sealed level, which has no cells.
    #[inline]
    fn is_outside(&self, point: Vec3A) -> bool {
        self.enclosure.is_some_and(|space| {
            (point.cmplt(space.mins.into()) | point.cmpgt(space.maxs.into())).any()
        })
    }
}

impl Obstacle for Body {
    #[inline(always)]
    fn for_each_near<'a>(&'a self, bounds: [Vec3A; 2], mut visit: impl FnMut(&'a Cell)) {
        self.broad_phase.for_each(bounds, |index| visit(&self.cells[index]));
    }
}

/// The space that is cut into leaves: the model's bounds, and a margin for the leaves around it.
fn space_of(model: Model) -> Bounds {
    let reach = Vec3::splat(limits::COORDINATE as f32);
    let Bounds { mins, maxs } = model.bounds();
    // Stored bounds can be anything.
    let [a, b] =
        [mins, maxs].map(|at| Vec3::select(at.is_nan_mask(), Vec3::ZERO, at).clamp(-reach, reach));
    Bounds { mins: a.min(b) - 64.0, maxs: a.max(b) + 64.0 }
}

/// The space of a sealed model, beyond which all is solid.
fn enclosure(model: Model) -> Option<Bounds> {
    let space = space_of(model);
    [space.mins, space.maxs]
        .iter()
        .all(|&at| model.contents(at) == Contents::SOLID)
        .then_some(space)
}

/// `corners` counts over all models, as they are what takes memory.
fn solid_leaves(
    model: Model,
    corners: &mut usize,
    budget: &mut Budget,
) -> Result<Vec<(Material, Polytope)>, Error> {
    let Bounds { mins, maxs } = space_of(model);
    let space = Polytope::cuboid([mins, maxs].map(widen));
    let mut pieces = Vec::new();
    for_each_leaf(model.hull(HullSize::Point), space, budget, &mut |contents, shape| {
        let material = match contents {
            Contents::SOLID => Material::Solid,
            Contents::SKY => Material::Sky,
            _ => return Ok(()),
        };
        *corners += shape.corner_count();
        pieces.push((material, shape));
        limits::check(*corners, limits::CORNERS, "corners on its solid leaves")
    })?;
    Ok(pieces)
}

fn solid_brushes(
    brushes: &[Volume],
    budget: &mut Budget,
) -> Result<Vec<(Material, Polytope)>, Error> {
    let mut pieces = Vec::new();
    for brush in brushes.iter().filter(|brush| brush.material.stops_boxes()) {
        pieces.extend(brush.shape(budget)?.map(|shape| (brush.material, shape)));
    }
    Ok(pieces)
}
