//! `misc_external_map`: an entity whose brushes come from another `.map` file.

use std::collections::HashMap;

use nalgebra::Rotation3;
use pegasus_text::readable;

use super::entity::Entity;
use super::source::{self, SourceBrush};
use crate::convex::Vector;
use crate::{Error, limits};

/// Gives the bytes of the file that `_external_map` names, or says why it cannot.
pub(super) type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// Turns each `misc_external_map` into the brush entity that it stands for.
#[doc(alias = "ProcessExternalMapEntity")]
pub(super) fn expand(entities: &mut [Entity], read: ReadFile) -> Result<(), Error> {
    let count_faces =
        |brushes: &[SourceBrush]| brushes.iter().map(|it| it.faces.len()).sum::<usize>();
    let (mut files, mut bytes, mut faces) = (HashMap::new(), 0, 0);
    let mut brushes: usize = entities.iter().map(|entity| entity.brushes.len()).sum();
    for entity in entities.iter_mut().filter(|entity| entity.class() == b"misc_external_map") {
        let required = |key| match entity.get(key) {
            Some(value @ [_, ..]) => Ok(value.to_vec()),
            _ => Err(Error::at(entity.line, format!("misc_external_map needs the key `{key}`"))),
        };
        let (name, class) = (required("_external_map")?, required("_external_map_classname")?);
        if !files.contains_key(&name) {
            let blame = |cause| Error::at(entity.line, format!("{}: {cause}", readable(&name)));
            let file = read(&String::from_utf8_lossy(&name)).map_err(blame)?;
            bytes += file.len();
            limits::check(bytes, limits::TEXT_BYTES, "bytes of external maps")?;
            files
                .insert(name.clone(), brushes_of(&file).map_err(|error| blame(error.to_string()))?);
        }
        let piece = &files[&name];
        (brushes, faces) = (brushes + piece.len(), faces + count_faces(piece));
        limits::check(brushes, limits::BRUSHES, "brushes")?;
        limits::check(faces, limits::CORNERS / 4, "faces from external maps")?;
        entity.brushes = placed(piece, entity);
        entity.set("classname", class);
        entity.set("origin", "0 0 0");
    }
    Ok(())
}

/// The brushes of all a file's entities, whatever their class.
fn brushes_of(file: &[u8]) -> Result<Vec<SourceBrush>, Error> {
    let text = source::text_of(file)?;
    let entities = source::parse(&text)?.into_iter().map(Entity::new);
    let brushes: Vec<_> = entities.flat_map(|entity| entity.brushes).collect();
    if brushes.is_empty() { Err(Error::at(1, "it has no brushes")) } else { Ok(brushes) }
}

/// Scales, turns and moves brushes as the entity's keys say.
fn placed(brushes: &[SourceBrush], entity: &Entity) -> Vec<SourceBrush> {
    let scale = match entity.numbers("_external_map_scale").take(3).collect::<Vec<_>>()[..] {
        [x, y, z] => Vector::new(x, y, z),
        [] | [0.0, ..] => Vector::repeat(1.0),
        [all, ..] => Vector::repeat(all),
    };
    let mut angles = entity.vector("_external_map_angles");
    if angles == Vector::zeros() {
        angles.y = entity.vector("_external_map_angle").x;
    }
    let [pitch, yaw, roll] = angles.map(f64::to_radians).into();
    let (turn, origin) = (Rotation3::from_euler_angles(roll, pitch, yaw), entity.vector("origin"));
    let place = |face: &[Vector; 3]| face.map(|point| turn * point.component_mul(&scale) + origin);
    let brush = |brush: &SourceBrush| SourceBrush {
        line: entity.line,
        role: brush.role,
        faces: brush.faces.iter().map(place).collect(),
    };
    brushes.iter().map(brush).collect()
}
