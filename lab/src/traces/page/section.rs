//! A cross-section of a level around one point, as the lines that the page draws.

use glam::{Vec2, Vec3};
use pegasus_bsp::Face;
use serde::Serialize;

/// Invisible solid is sampled in rows this many units high, and this many to each side of the centre.
const ROW_HEIGHT: f32 = 2.0;
const ROWS: i16 = 48;
/// Along a row it is sampled this far apart, and each edge is then found by bisection.
const COLUMN_WIDTH: f32 = 8.0;
const COLUMNS: i16 = 24;

/// Where a plane meets the level's surface.
#[derive(Serialize)]
pub(super) struct Section {
    /// The directions of right and up in the view.
    axes: [[f32; 3]; 2],
    /// Both ends of each line, from the centre. Solid is on its right.
    lines: Vec<[f32; 4]>,
    /// Solid that has no faces, as rectangles: left, bottom, right and top.
    invisible: Vec<[f32; 4]>,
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
        let lines = faces.iter().filter_map(cut).collect();
        Self { axes: [right, up].map(Into::into), lines, invisible: Vec::new() }
    }

    /// Adds the places near `centre` at which `is_solid` holds.
    pub(super) fn with_invisible(
        mut self,
        centre: Vec3,
        is_solid: Option<&impl Fn(Vec3) -> bool>,
    ) -> Self {
        let Some(is_solid) = is_solid else { return self };
        let [right, up] = self.axes.map(Vec3::from);
        let limit = f32::from(COLUMNS) * COLUMN_WIDTH;
        for bottom in (-ROWS..ROWS).map(|row| f32::from(row) * ROW_HEIGHT) {
            let row = centre + up * (bottom + ROW_HEIGHT / 2.0);
            let solid_at = |x: f32| x.abs() < limit && is_solid(row + right * x);
            let mut left = None;
            for x in (-COLUMNS..=COLUMNS).map(|column| f32::from(column) * COLUMN_WIDTH) {
                let solid = solid_at(x);
                if solid == left.is_some() {
                    continue;
                }
                let steps = (1..=4).map(|halvings| COLUMN_WIDTH / f32::from(1u8 << halvings));
                let edge = steps.fold(x, |x, step| match solid_at(x - step) == solid {
                    true => x - step,
                    false => x,
                });
                match left.take() {
                    None => left = Some(edge),
                    Some(left) => self.add_rectangle([left, bottom, edge, bottom + ROW_HEIGHT]),
                }
            }
        }
        self
    }

    /// One that continues another upwards is joined to it, which keeps the page small.
    fn add_rectangle(&mut self, new @ [left, bottom, right, top]: [f32; 4]) {
        let is_below = |old: &&mut [f32; 4]| [old[0], old[2], old[3]] == [left, right, bottom];
        match self.invisible.iter_mut().rfind(is_below) {
            Some(below) => below[3] = top,
            None => self.invisible.push(new),
        }
    }
}
