//! A cut through a level.

use glam::{Vec2, Vec3};
use pegasus_bsp::Face;
use serde::Serialize;

/// Where a plane meets the level's surface.
#[derive(Serialize)]
pub(super) struct Section {
    /// The directions of right and up in the view.
    axes: [[f32; 3]; 2],
    /// Both ends of each line, from the centre. Solid is on its right.
    lines: Vec<[f32; 4]>,
}

impl Section {
    /// The lines that come within about `reach` of `centre`.
    pub(super) fn new(faces: &[Face], centre: Vec3, [right, up]: [Vec3; 2], reach: f32) -> Self {
        let (across, flat) = (right.cross(up), |way: Vec3| Vec2::new(way.dot(right), way.dot(up)));
        let cut = |face: &Face| {
            let edges = face.corners.iter().zip(face.corners.iter().cycle().skip(1));
            let mut crossings = edges.filter_map(|(&from, &to)| {
                let [first, last] = [from, to].map(|corner| across.dot(corner - centre));
                let crosses = (first < 0.0) != (last < 0.0);
                crosses.then(|| flat(from.lerp(to, first / (first - last)) - centre))
            });
            let (a, b) = (crossings.next()?, crossings.next()?);
            let [a, b] = if (b - a).perp().dot(flat(face.normal)) > 0.0 { [a, b] } else { [b, a] };
            let is_near = a.min(b).max(-a.max(b)).max_element() < reach && a.distance(b) > 0.2;
            is_near.then(|| [a.x, a.y, b.x, b.y].map(|part| (part * 8.0).round() / 8.0))
        };
        Self { axes: [right, up].map(Into::into), lines: faces.iter().filter_map(cut).collect() }
    }
}
