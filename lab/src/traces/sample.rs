//! Seeded moves on a level. Half of them graze something, since that is where traces differ.

use super::scene::{EPSILON, Scene, resting};
use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};
use pegasus_bsp::{Bounds, Face, HullSize, Sweep};
use std::f32::consts::TAU;

/// A move is drawn again this often while it starts in a wall.
const TRIES: usize = 64;

/// Draws moves near a level's faces, each face as often as its area says.
pub(super) struct Sampler<'a> {
    faces: &'a [Face],
    /// The area of each face and all before it.
    running_area: Vec<f64>,
}

impl<'a> Sampler<'a> {
    /// `None` if there is no surface.
    pub(super) fn new(faces: &'a [Face]) -> Option<Self> {
        let mut total = 0.0;
        let running_area = faces.iter().map(|Face { corners, .. }| {
            let doubled =
                |pair: &[Vec3]| (pair[0] - corners[0]).cross(pair[1] - corners[0]).length();
            total += f64::from(corners.windows(2).map(doubled).sum::<f32>());
            total
        });
        let running_area = running_area.collect();
        (total > 0.0).then_some(Self { faces, running_area })
    }

    /// A move whose start is free in the hull or in truth, if one can be found.
    pub(super) fn draw(&self, scene: Scene, size: Option<Bounds>, rng: &mut Rng) -> Sweep {
        let (size, manner) = (size.unwrap_or_else(|| any_box(rng)), rng.u8(..4));
        let mut sweep = Sweep::default();
        for _ in 0..TRIES {
            let (face, travel, half) =
                (self.any_face(rng), any_travel(rng), (size.maxs - size.mins) / 2.0);
            let [start, end] = match manner {
                0 => along(face, half, travel, rng),
                1 => past_an_edge(face, half, travel, rng),
                _ => in_the_open(face, half, travel, rng),
            }
            .map(|centre| ((centre - half - size.mins) / EPSILON).round() * EPSILON + 0.0);
            sweep = Sweep::new(start, end, size);
            let still = resting(&sweep, start);
            if !scene.hull(&still).start_solid || !scene.exact(&still).start_solid {
                break;
            }
        }
        sweep
    }

    fn any_face(&self, rng: &mut Rng) -> &Face {
        let mark = rng.f64() * self.running_area[self.faces.len() - 1];
        &self.faces
            [self.running_area.partition_point(|&area| area <= mark).min(self.faces.len() - 1)]
    }
}

/// Two in three are a hull's own box. The rest are those of Quake's monsters and of mods.
fn any_box(rng: &mut Rng) -> Bounds {
    let standing = |half: f32, top: f32| Bounds {
        mins: vec3(-half, -half, -24.0),
        maxs: vec3(half, half, top),
    };
    let cube = |half: f32| Bounds { mins: Vec3::splat(-half), maxs: Vec3::splat(half) };
    match rng.u8(..18) {
        0..8 => HullSize::Player.bounds(),
        8..11 => HullSize::Large.bounds(),
        11 => HullSize::Point.bounds(),
        12 => standing(16.0, 4.0),
        13 => standing(16.0, 40.0),
        14 => standing(32.0, 40.0),
        15 => cube(8.0),
        16 => cube(f32::from(rng.u8(1..=8))),
        _ => standing(f32::from(rng.u8(8..=48)), f32::from(rng.u8(..=80))),
    }
}

/// From 8 to 512 units across, and equally often flat, rising under 8 units, or steeper.
fn any_travel(rng: &mut Rng) -> Vec3 {
    let run = 8.0 * libm::powf(64.0, rng.f32());
    let rise = match rng.u8(..3) {
        0 => 0.0,
        1 => 8.0 * rng.f32(),
        _ => 8.0 + 88.0 * rng.f32() * rng.f32(),
    };
    (heading(rng.f32() * TAU) * run).extend(if rng.bool() { rise } else { -rise })
}

fn up_to(most: f32, rng: &mut Rng) -> f32 {
    (2.0 * rng.f32() - 1.0) * most
}

fn point_on_an_edge(Face { corners, .. }: &Face, rng: &mut Rng) -> Vec3 {
    let first = rng.usize(..corners.len());
    corners[first].lerp(corners[(first + 1) % corners.len()], rng.f32())
}

/// The centre of a box that touches the face somewhere.
fn touching(face: &Face, half: Vec3, rng: &mut Rng) -> Vec3 {
    let point = point_on_an_edge(face, rng).lerp(point_on_an_edge(face, rng), rng.f32());
    point + face.normal * face.normal.abs().dot(half)
}

fn in_the_open(face: &Face, half: Vec3, travel: Vec3, rng: &mut Rng) -> [Vec3; 2] {
    let start = touching(face, half, rng) + face.normal * 128.0 * rng.f32();
    [start, start + travel]
}

/// Starts or ends against a face, as a box does that a trace has stopped, and keeps close to it.
fn along(face: &Face, half: Vec3, mut travel: Vec3, rng: &mut Rng) -> [Vec3; 2] {
    let gap = if rng.bool() { EPSILON } else { 2.0 * rng.f32() };
    let near = touching(face, half, rng) + face.normal * gap;
    if face.normal.z.abs() < 0.7 {
        let run = travel.truncate().length() * if rng.bool() { 1.0 } else { -1.0 };
        let veer = heading(if rng.bool() { 0.0 } else { up_to(0.03, rng) });
        travel = (veer.rotate(face.normal.truncate().perp().normalize()) * run).extend(travel.z);
    } else if travel.z * face.normal.z < 0.0 {
        travel.z = -travel.z;
    }
    if rng.bool() { [near, near + travel] } else { [near + travel, near] }
}

/// On the way, a corner of the box passes within two units of an edge: a step's, or a doorway's.
fn past_an_edge(face: &Face, half: Vec3, travel: Vec3, rng: &mut Rng) -> [Vec3; 2] {
    let mut passing = point_on_an_edge(face, rng);
    for axis in 0..3 {
        let side = (face.normal[axis] + up_to(0.1, rng)).signum();
        passing[axis] += side * half[axis] + up_to(2.0, rng);
    }
    let start = passing - travel * rng.f32();
    [start, start + travel]
}

/// By `libm`, so that a seed gives the same moves on every system.
fn heading(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}
