//! Flat convex polygons, as their corners in order.

use super::{ON_PLANE, Plane, Vector};

/// Whether any of `points` lies in front of `plane`, and whether any lies behind it.
pub(super) fn sides<'a>(points: impl IntoIterator<Item = &'a Vector>, plane: &Plane) -> [bool; 2] {
    points.into_iter().fold([false; 2], |[front, back], point| {
        let height = plane.height(point);
        [front | (height > ON_PLANE), back | (height < -ON_PLANE)]
    })
}

/// The parts in front of `plane` and behind it, of a polygon that has corners on both sides.
pub(super) fn split(corners: &[Vector], plane: &Plane) -> [Vec<Vector>; 2] {
    let [mut front, mut back] = [(); 2].map(|()| Vec::with_capacity(corners.len() + 1));
    for (here, next) in edges(corners) {
        let (height, next_height) = (plane.height(here), plane.height(next));
        if height >= -ON_PLANE {
            front.push(*here);
        }
        if height <= ON_PLANE {
            back.push(*here);
        }
        if height.min(next_height) < -ON_PLANE && height.max(next_height) > ON_PLANE {
            let mut crossing = here + (next - here) * (height / (height - next_height));
            if let Some(axis) = plane.axis() {
                crossing[axis] = plane.distance / plane.normal[axis];
            }
            front.push(crossing);
            back.push(crossing);
        }
    }
    [front, back]
}

pub(super) fn edges(corners: &[Vector]) -> impl Iterator<Item = (&Vector, &Vector)> {
    corners.iter().zip(corners.iter().skip(1).chain(corners.first()))
}

/// Area over perimeter: about half the width of a narrow strip.
pub(super) fn breadth(corners: &[Vector]) -> f64 {
    let (mut doubled_area, mut perimeter) = (Vector::zeros(), 0.0);
    for (here, next) in edges(corners) {
        doubled_area += (here - corners[0]).cross(&(next - here));
        perimeter += (next - here).norm();
    }
    doubled_area.norm() / 2.0 / perimeter
}

/// Those of `points` that make their outline when seen from the high end of `axis`, anticlockwise.
pub(super) fn outline(mut points: Vec<Vector>, axis: usize) -> Vec<Vector> {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    // Points are sorted by one coordinate and then the other, so those that differ in the first only
    // by rounding must compare equal. Adding this much rounds a coordinate to about `ON_PLANE`.
    let column = |point: &Vector| (point[u] + 6e9).to_bits();
    points.sort_unstable_by(|a, b| column(a).cmp(&column(b)).then(a[v].total_cmp(&b[v])));
    points.dedup_by(|a, b| (a[u] - b[u]).abs().max((a[v] - b[v]).abs()) < ON_PLANE);
    let turns_left = |a: &Vector, b: &Vector, c: &Vector| {
        (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]) > ON_PLANE * ON_PLANE
    };
    // Andrew's monotone chain: along the bottom, then back along the top.
    let mut chain: Vec<Vector> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let kept = chain.len();
        for point in &points {
            while matches!(&chain[kept..], [.., a, b] if !turns_left(a, b, point)) {
                chain.pop();
            }
            chain.push(*point);
        }
        chain.pop();
        points.reverse();
    }
    chain
}
