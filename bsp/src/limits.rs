//! The most that a map may hold. Past one of these comes [`Error::Limit`].

use crate::Error;

/// Bytes in a compiled map.
pub const BSP_BYTES: usize = 512 << 20;
/// Bytes of entity text, or in a `.map` file.
pub const TEXT_BYTES: usize = 64 << 20;
/// Entities in one text, and models in a map.
pub const ENTITIES: usize = 1 << 17;
/// Keys in one text, over all its entities.
pub const KEYS: usize = 1 << 22;
/// Nodes in all the hulls of a map. Planes and leaves each have the same limit.
pub const NODES: usize = 1 << 22;
/// Levels in one hull's tree.
pub const TREE_DEPTH: usize = 1024;
/// Brushes in a `.map` file or a BRUSHLIST.
pub const BRUSHES: usize = 1 << 17;
/// Corners on all the faces of the solid leaves, or of the surface. A box has 24.
pub const CORNERS: usize = 1 << 23;
/// Faces on one brush.
pub const BRUSH_FACES: usize = 256;
/// How far from the origin a brush may reach, along each axis.
pub const COORDINATE: usize = 1 << 20;
/// The work of compiling one map, or of preparing it for exact sweeps. A step is about the cost
/// of testing a corner against a plane.
pub const GEOMETRY_STEPS: usize = 800_000_000;

pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<(), Error> {
    if count > limit { Err(Error::Limit { what, limit }) } else { Ok(()) }
}
