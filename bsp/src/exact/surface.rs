//! The level's walls, floors and ceilings as polygons, for drawing.

use glam::Vec3;

use super::space_of;
use crate::convex::{Budget, Polytope, for_each_portal, narrow, widen};
use crate::{Bounds, Contents, Error, HullSize, Map, limits};

/// A flat, convex piece of the surface of something solid.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    /// Points away from the solid: up, for a floor.
    pub normal: Vec3,
    /// Anticlockwise as seen from the open side.
    pub corners: Vec<Vec3>,
    /// Whether it is sky, which stops boxes only.
    pub sky: bool,
}

impl Map {
    /// All of the world's surface that borders on air or liquid.
    pub fn surface(&self) -> Result<Vec<Face>, Error> {
        let Bounds { mins, maxs } = space_of(self.world());
        let space = Polytope::cuboid([mins, maxs].map(widen));
        let (mut faces, mut corner_count) = (Vec::new(), 0);
        let hull = self.world().hull(HullSize::Point);
        for_each_portal(hull, space, &mut Budget::new(), &mut |portal| {
            let [front, back] = portal.leaves.map(|leaf| leaf.contents());
            if front.is_open() != back.is_open() {
                let mut corners: Vec<_> = portal.corners.iter().copied().map(narrow).collect();
                let mut plane = portal.plane;
                if back.is_open() {
                    corners.reverse();
                    plane = plane.flipped();
                }
                let sky = [front, back].contains(&Contents::SKY);
                corner_count += corners.len();
                faces.push(Face { normal: narrow(plane.normal), corners, sky });
            }
            limits::check(corner_count, limits::CORNERS, "corners on its surface")
        })?;
        Ok(faces)
    }
}
