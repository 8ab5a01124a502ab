//! What several test modules use.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{Bounds, Brush, HullSize, Map, Sketch};

pub(crate) const PLAYER: Bounds = HullSize::Player.bounds();
pub(crate) const ROOM: Bounds =
    Bounds { mins: Vec3::new(-256., -256., 0.), maxs: Vec3::splat(256.) };
pub(crate) const POINT: Bounds = HullSize::Point.bounds();

pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

pub(crate) fn shared_map(path: &str) -> Map {
    let load = if path.ends_with(".map") { Map::from_source } else { Map::from_bsp };
    load(&std::fs::read(shared(path)).unwrap()).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub(crate) fn at(x: i32, y: i32, z: i32) -> Vec3 {
    glam::ivec3(x, y, z).as_vec3()
}

pub(crate) fn cube(radius: f32) -> Bounds {
    Bounds { mins: Vec3::splat(-radius), maxs: Vec3::splat(radius) }
}

pub(crate) fn point_in(rng: &mut Rng, Bounds { mins, maxs }: Bounds) -> Vec3 {
    mins + (maxs - mins) * Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

/// A point within `radius` of zero. Half of them lie on a coarse grid, where things touch exactly.
pub(crate) fn offset(rng: &mut Rng, radius: f32) -> Vec3 {
    let point = point_in(rng, cube(radius));
    if rng.bool() { (point / 8.0).round() * 8.0 } else { point }
}

pub(crate) fn any_box(rng: &mut Rng) -> Bounds {
    match rng.usize(..5) {
        hull @ ..3 => HullSize::ALL[hull].bounds(),
        _ => Bounds { mins: -offset(rng, 24.0).abs() - 2.0, maxs: offset(rng, 24.0).abs() + 2.0 },
    }
}

/// A sealed room, 512 units wide and 256 high, with its floor at 0.
pub(crate) fn room() -> Sketch {
    let start = [("classname", "info_player_start"), ("origin", "-200 -200 100")];
    Sketch::new().room(ROOM.mins, ROOM.maxs).entity(&start, [])
}

/// A box, most often with some of it sliced off at odd angles.
pub(crate) fn rock(rng: &mut Rng, centre: Vec3) -> Brush {
    let size = offset(rng, 48.0).abs() + 8.0;
    (0..rng.usize(..4)).fold(Brush::cuboid(centre - size, centre + size), |rock, _| {
        let normal = offset(rng, 16.0).round().try_normalize().unwrap_or(Vec3::X);
        rock.cut(centre + normal * 6.0, normal)
    })
}

/// The [`room`], strewn with rocks.
pub(crate) fn quarry(rng: &mut Rng) -> Sketch {
    (0..24).fold(room(), |sketch, _| {
        let centre = offset(rng, 220.0).with_z(rng.u8(..160).into());
        sketch.brush(rock(rng, centre))
    })
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, pegasus_bsp::Error>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}
