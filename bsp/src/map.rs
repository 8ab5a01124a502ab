//! A loaded map and its brush models.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::convex::Volume;
use crate::hull::{Child, Hull, PackedHull, PackedHulls, Trees};
use crate::visibility::Visibility;
use crate::{Bounds, Contents, Error, HullSize, Solids, Sweep, Trace};

/// What a server needs of a map: entities, collision and visibility. It never changes, so any
/// number of threads can share one.
#[derive(Debug)]
pub struct Map {
    pub(crate) entities: Vec<u8>,
    pub(crate) is_from_source: bool,
    pub(crate) is_bsp2: bool,
    pub(crate) trees: Trees,
    pub(crate) packed: Arc<PackedHulls>,
    /// Never empty: the first is the world.
    pub(crate) models: Vec<Shape>,
    pub(crate) visibility: Visibility,
    pub(crate) has_clip_hulls: bool,
    /// Each model's brushes, or why there are none. Only exact sweeps need them, so a fault here
    /// does not keep the map from loading.
    pub(crate) brushes: Result<Vec<Vec<Volume>>, Error>,
    /// For each [`Geometry`](crate::Geometry), made when first asked for.
    pub(crate) solids: [OnceLock<Result<Solids, Error>>; 2],
}

/// A brush model's bounds and hulls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub bounds: Bounds,
    /// In the order of [`HullSize`].
    pub roots: [Child; 3],
}

impl Map {
    /// Whether its file was BSP2 or 2PSB, which id's engine does not read.
    pub fn is_bsp2(&self) -> bool {
        self.is_bsp2
    }

    /// The entity text, which [`Map::parse_entities`] reads.
    pub fn entities(&self) -> &[u8] {
        &self.entities
    }

    /// The number of brush models, the world included.
    pub fn model_count(&self) -> usize {
        self.models.len()
    }

    /// The model that entities name as `*index`. Model 0 is the world.
    pub fn model(&self, index: usize) -> Option<Model<'_>> {
        Some(Model { map: self, index }).filter(|_| index < self.models.len())
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = Model<'_>> {
        (0..self.models.len()).map(|index| Model { map: self, index })
    }

    /// The level itself, without its doors, lifts and triggers.
    pub fn world(&self) -> Model<'_> {
        Model { map: self, index: 0 }
    }

    /// Whether the map was compiled with hulls for boxes. If not, the point hull stands in for
    /// them, and only an exact sweep gives a box its size.
    pub fn has_clip_hulls(&self) -> bool {
        self.has_clip_hulls
    }
}

/// The world, or a brush entity such as a door.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    map: &'a Map,
    index: usize,
}

impl<'a> Model<'a> {
    /// The bounds that the engine gives an entity with this model: the stored ones, spread by a
    /// unit each way.
    pub fn bounds(self) -> Bounds {
        self.map.models[self.index].bounds
    }

    /// What fills the model at `point`, in the model's own space.
    #[doc(alias = "SV_PointContents")]
    #[inline]
    pub fn contents(self, point: Vec3) -> Contents {
        self.hull_contents(HullSize::Point, point)
    }

    /// What one hull holds at `point`: solid if a box of that size cannot have its origin there.
    #[doc(alias = "SV_HullPointContents")]
    #[inline]
    pub fn hull_contents(self, size: HullSize, point: Vec3) -> Contents {
        self.packed_hull(size).contents(point)
    }

    /// Clips a move against this model, placed at `origin`, to the bit as the engine does. The
    /// box is replaced by the hull of [`HullSize::for_box`], with the same lowest corner.
    #[doc(alias("SV_ClipMoveToEntity", "SV_RecursiveHullCheck"))]
    #[inline(always)]
    pub fn trace(self, origin: Vec3, sweep: &Sweep) -> Trace {
        let size = HullSize::for_box(sweep);
        self.packed_hull(size).trace(size.bounds().mins - sweep.mins + origin, sweep)
    }

    pub(crate) fn hull(self, size: HullSize) -> Hull<'a> {
        self.map.trees.hull(self.map.models[self.index].roots[size as usize])
    }

    #[inline]
    pub(crate) fn packed_hull(self, size: HullSize) -> PackedHull<'a> {
        self.map.packed.packed_hull(self.index, size)
    }
}
