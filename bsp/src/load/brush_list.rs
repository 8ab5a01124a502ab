//! The BRUSHLIST lump, in which `qbsp -wrbrushes` keeps each model's brushes.

use super::lumps::{File, Record};
use crate::convex::{Material, Plane, Volume, widen};
use crate::{Error, limits};

/// Each model's brushes.
pub(super) fn read(file: &File, model_count: usize) -> Result<Vec<Vec<Volume>>, Error> {
    let mut rest = file.extra_lump(b"BRUSHLIST")?.ok_or(Error::NoBrushes)?;
    let mut models = vec![Vec::new(); model_count];
    let mut count = 0;
    while !rest.is_empty() {
        let header = take(&mut rest, 16)?;
        if header.u32(0) != 1 {
            return Err(damaged("is not of version 1"));
        }
        let model = models.get_mut(header.u32(4) as usize);
        let model = model.ok_or_else(|| damaged("names a model that the map lacks"))?;
        for _ in 0..header.u32(8) {
            count += 1;
            limits::check(count, limits::BRUSHES, "brushes")?;
            model.push(read_brush(&mut rest)?);
        }
    }
    Ok(models)
}

fn read_brush(rest: &mut &[u8]) -> Result<Volume, Error> {
    let header = take(rest, 28)?;
    let (mins, maxs, plane_count) = (header.vec3(0), header.vec3(12), header.u16(26).into());
    limits::check(plane_count, limits::BRUSH_FACES, "faces on one brush")?;
    if !(mins.cmple(maxs).all() && (-mins).max(maxs).max_element() <= limits::COORDINATE as f32) {
        return Err(damaged("has a brush with impossible bounds"));
    }
    let read_plane = |_| {
        let (normal, distance) =
            take(rest, 16)?.plane().ok_or_else(|| damaged("has a bad plane"))?;
        Ok(Plane { normal: widen(normal), distance: distance.into() })
    };
    let planes = (0..plane_count).map(read_plane).collect::<Result<_, Error>>()?;
    let material = match header.u16(24).cast_signed() {
        -2 => Material::Solid,
        -6 => Material::Sky,
        -8 => Material::Clip,
        // Liquids stop nothing.
        _ => Material::Air,
    };
    Ok(Volume { material, bounds: [widen(mins), widen(maxs)], planes })
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> Result<Record<'a>, Error> {
    rest.split_off(..length).map(Record).ok_or_else(|| damaged("is cut short"))
}

fn damaged(problem: &str) -> Error {
    Error::Damaged(format!("its BRUSHLIST {problem}"))
}
