//! Clip hulls: the level grown by a box of a fixed size, so that the box can be traced as a point.

mod entity_box;
mod packed;
mod packer;
mod shortcuts;
mod trace;
mod tree;

use glam::{Vec3, vec3};

pub use entity_box::trace_box;
pub(crate) use packed::PackedHull;
pub(crate) use packer::PackedHulls;
pub use shortcuts::WorldCache;
pub(crate) use tree::{Child, Facing, Hull, Node, Trees};

use crate::{Bounds, Sweep};

/// What fills a part of a map, by the engine's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Contents(pub i32);

impl Contents {
    /// Air.
    pub const EMPTY: Self = Self(-1);
    /// Walls, and all that lies outside a sealed level.
    pub const SOLID: Self = Self(-2);
    /// Still water. Currents have their own numbers, -9 to -14.
    pub const WATER: Self = Self(-3);
    /// Slime.
    pub const SLIME: Self = Self(-4);
    /// Lava.
    pub const LAVA: Self = Self(-5);
    /// The inside of a sky brush, which is solid in the hulls for boxes.
    pub const SKY: Self = Self(-6);

    /// Whether a box can be there.
    pub(crate) fn is_open(self) -> bool {
        self != Self::SOLID && self != Self::SKY
    }
}

/// The three sizes of box for which a map stores collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HullSize {
    /// Hull 0.
    Point,
    /// Hull 1: 32 by 32 by 56.
    Player,
    /// Hull 2: 64 by 64 by 88.
    Large,
}

impl HullSize {
    /// Hulls 0, 1 and 2.
    pub const ALL: [Self; 3] = [Self::Point, Self::Player, Self::Large];

    /// The hull that the engine uses for a move, chosen by the box's width in x alone.
    #[doc(alias = "SV_HullForEntity")]
    #[inline]
    pub fn for_box(sweep: &Sweep) -> Self {
        let width = sweep.maxs.x - sweep.mins.x;
        Self::ALL[2 - usize::from(width <= 32.0) - usize::from(width < 3.0)]
    }

    /// The box for which this hull was made.
    #[inline]
    pub const fn bounds(self) -> Bounds {
        const SIZES: &[Bounds; 3] = &[
            Bounds { mins: Vec3::ZERO, maxs: Vec3::ZERO },
            Bounds { mins: vec3(-16.0, -16.0, -24.0), maxs: vec3(16.0, 16.0, 32.0) },
            Bounds { mins: vec3(-32.0, -32.0, -24.0), maxs: vec3(32.0, 32.0, 64.0) },
        ];
        SIZES[self as usize]
    }
}
