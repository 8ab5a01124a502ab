//! The world's faces, as its collision hull has them. Textures are not loaded, so a face is `sky`
//! or has no name, which is all that mods ask; `checkextension` does not offer more.

use crate::host::budget::CLIP;
use crate::{Builtin, Result, Server};
use glam::Vec3;
use pegasus_bsp::Face;
use pegasus_vm::{Entity, Fault, truncate};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(437, "getsurfacetexture", getsurfacetexture),
    Builtin::new(438, "getsurfacenearpoint", getsurfacenearpoint),
];

/// Those of the entity in the first argument. Only the world has any.
fn faces(server: &mut Server) -> Result<&[Face]> {
    if server.entity_argument(0)? != Entity::WORLD {
        return Ok(&[]);
    }
    if server.cache.surface.is_none() {
        let faces = server.level().map.surface().map_err(|error| Fault::new(error.to_string()))?;
        server.cache.surface = Some(faces);
    }
    Ok(server.cache.surface.as_deref().unwrap_or_default())
}

fn getsurfacetexture(server: &mut Server) -> Result {
    let index = truncate(server.float_argument(1)) as usize;
    let is_sky = faces(server)?.get(index).is_some_and(|face| face.sky);
    server.answer_text(if is_sky { b"sky" } else { b"" })
}

fn getsurfacenearpoint(server: &mut Server) -> Result {
    let point = server.vector_argument(1);
    let distances = faces(server)?.iter().map(|face| distance(face, point));
    let units = distances.len() * CLIP;
    let nearest = distances.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b));
    server.charge(units);
    server.answer(nearest.map_or(-1.0, |(index, _)| index as f32))
}

fn distance(Face { normal, corners, .. }: &Face, point: Vec3) -> f32 {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let facing = edges.filter(|&(&a, &b)| (b - a).cross(point - a).dot(*normal) < 0.0);
    let to_edge = |(&a, &b): (&Vec3, &Vec3)| {
        let along = (point - a).dot(b - a) / a.distance_squared(b);
        point.distance(a.lerp(b, along.clamp(0.0, 1.0)))
    };
    let to_plane =
        || corners.first().map_or(f32::MAX, |&corner| (point - corner).dot(*normal).abs());
    facing.map(to_edge).reduce(f32::min).unwrap_or_else(to_plane)
}
