//! Brushes, the convex blocks from which mappers build.

use super::{Budget, Plane, Polytope, Vector};
use crate::{Contents, Error};

/// What a brush is made of. Where two overlap, the later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Material {
    Air,
    Clip,
    Water,
    Slime,
    Lava,
    Sky,
    Solid,
}

impl Material {
    /// What a point finds there.
    pub(crate) fn contents(self) -> Contents {
        match self {
            Self::Air | Self::Clip => Contents::EMPTY,
            Self::Water => Contents::WATER,
            Self::Slime => Contents::SLIME,
            Self::Lava => Contents::LAVA,
            Self::Sky => Contents::SKY,
            Self::Solid => Contents::SOLID,
        }
    }

    pub(crate) fn stops_boxes(self) -> bool {
        matches!(self, Self::Clip | Self::Sky | Self::Solid)
    }
}

/// The space of a brush: all that is within its bounds and behind its slanted faces.
#[derive(Clone, Debug)]
pub(crate) struct Volume {
    pub material: Material,
    pub bounds: [Vector; 2],
    pub planes: Vec<Plane>,
}

impl Volume {
    pub(crate) fn shape(&self, budget: &mut Budget) -> Result<Option<Polytope>, Error> {
        Polytope::behind(self.bounds, self.planes.iter().copied(), budget)
    }
}
