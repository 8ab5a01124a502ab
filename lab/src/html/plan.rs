//! A map as seen from above, for `plan.js` to draw.

use glam::{IVec2, Vec3};
use pegasus_bsp::{Face, Map};
use serde::Serialize;

/// A face whose normal points up by more than this is a floor, and by less either way a wall.
const STEEP: f32 = 0.5;

/// Floors and walls in whole units.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Plan {
    /// Each is its height, then x and y of each corner. The lowest comes first.
    floors: Vec<Vec<i32>>,
    /// Each is x and y of both ends.
    walls: Vec<[i32; 4]>,
}

impl Plan {
    /// A map too intricate to outline gets an empty plan, which is no reason to lose a report.
    pub(crate) fn new(map: &Map) -> Self {
        Self::from_faces(&map.surface().unwrap_or_default())
    }

    pub(crate) fn from_faces(faces: &[Face]) -> Self {
        let flat = |corner: &Vec3| corner.truncate().round().as_ivec2();
        let mut plan = Self::default();
        for Face { normal, corners, .. } in faces {
            if normal.z > STEEP {
                let height = corners.iter().map(|corner| corner.z).fold(f32::MIN, f32::max);
                let outline = corners.iter().flat_map(|corner| flat(corner).to_array());
                plan.floors.push([height as i32].into_iter().chain(outline).collect());
            } else if normal.z > -STEEP {
                let along = |corner: &IVec2| corner.as_vec2().perp_dot(normal.truncate()) as i32;
                let ends = || corners.iter().map(flat);
                if let (Some(a), Some(b)) = (ends().min_by_key(along), ends().max_by_key(along)) {
                    plan.walls.push([a.x, a.y, b.x, b.y]);
                }
            }
        }
        plan.floors.sort();
        plan.walls.sort();
        plan.walls.dedup();
        plan
    }
}
