//! Sorts a `.map`'s entities into the world's brushes, brush models and the game's entity text, by
//! the rules of ericw-tools' qbsp.

use std::collections::HashMap;

use glam::Vec3;

use super::entity::Entity;
use super::external::{self, ReadFile};
use super::source::{self, Role, SourceBrush};
use crate::convex::{Budget, Material, Plane, Polytope, Vector, Volume, narrow};
use crate::{Error, limits};

/// Classes whose brushes join the world, and which the game never sees.
const WORLD_CLASSES: [&[u8]; 6] = [
    b"func_group",
    b"func_detail",
    b"func_detail_wall",
    b"func_detail_fence",
    b"func_detail_illusionary",
    b"func_illusionary_visblocker",
];
const REGION_WALL: f64 = 16.0;

#[derive(Default)]
pub(super) struct Level {
    /// The entities that the game gets.
    pub text: Vec<u8>,
    lines: u32,
    /// The first is the world.
    pub models: Vec<ModelSource>,
    /// The origins from which the inside of the level is found.
    pub occupants: Vec<Vec3>,
}

pub(super) struct ModelSource {
    pub brushes: Vec<Volume>,
    /// A bit for each hull to build, from `_hulls`. 0 means all.
    pub hulls: i32,
}

impl Level {
    #[doc(alias("ProcessMapBrushes", "WriteEntitiesToString"))]
    pub(super) fn read(file: &[u8], read: ReadFile, budget: &mut Budget) -> Result<Self, Error> {
        let text = source::text_of(file)?;
        let mut entities: Vec<_> = source::parse(&text)?.into_iter().map(Entity::new).collect();
        external::expand(&mut entities, read)?;
        let pivots = find_pivots(&mut entities, budget)?;
        let regions = Regions::find(&entities[0], budget)?;

        let mut level = Self::default();
        for (mut entity, pivot) in entities.into_iter().zip(pivots) {
            let is_point = entity.brushes.is_empty() && !level.models.is_empty();
            if !is_point || regions.keep(entity.vector("origin")) {
                level.add(&mut entity, pivot, budget)?;
            }
        }
        regions.enclose(&mut level.models[0].brushes);
        Ok(level)
    }

    fn add(
        &mut self,
        entity: &mut Entity,
        pivot: Vector,
        budget: &mut Budget,
    ) -> Result<(), Error> {
        let (class, origin) = (entity.class(), entity.vector("origin"));
        let is_world = self.models.is_empty();
        let marks_inside = entity.whole("_nofill") == 0 && entity.whole("_lightgrid_hint") == 0;
        // Brush entities have their origin at zero, so to qbsp that is no place.
        if !is_world && marks_inside && origin != Vector::zeros() {
            self.occupants.push(narrow(origin));
        }

        let mut brushes = volumes(entity, pivot, budget)?;
        if !is_world && WORLD_CLASSES.contains(&&class[..]) {
            self.models[0].brushes.extend(brushes);
            return Ok(());
        } else if !is_world && class == b"func_areaportal" {
            self.models[0].brushes.extend(brushes);
        } else if is_world || !entity.brushes.is_empty() {
            if !is_world {
                entity.set("model", format!("*{}", self.models.len()));
                // Only the world has liquids and sky.
                let filled = brushes.iter_mut().filter(|brush| brush.material != Material::Clip);
                filled.for_each(|brush| brush.material = Material::Solid);
            }
            self.models.push(ModelSource { brushes, hulls: entity.whole("_hulls") });
        }
        self.write(entity);
        Ok(())
    }

    /// An entity starts on the line that it has in the source, as far as there is room, so that a
    /// message about it points to the right place.
    fn write(&mut self, entity: &Entity) {
        let start = self.text.len();
        self.text.resize(start + entity.line.saturating_sub(self.lines + 1) as usize, b'\n');
        entity.write(&mut self.text);
        self.lines += self.text[start..].iter().filter(|&&byte| byte == b'\n').count() as u32;
    }
}

/// The point from which each entity's brushes are measured, which is also set as its origin: the
/// centre of its origin brush, or for Hipnotic's `rotate_` classes the origin of its target.
#[doc(alias = "FixRotateOrigin")]
fn find_pivots(entities: &mut [Entity], budget: &mut Budget) -> Result<Vec<Vector>, Error> {
    let name = |entity: &Entity, key| {
        entity.get(key).filter(|it| !it.is_empty()).map(<[u8]>::to_ascii_lowercase)
    };
    // In reverse, so that the first of a name wins.
    let named = entities.iter().enumerate().rev();
    let targets: HashMap<_, _> =
        named.filter_map(|(index, entity)| Some((name(entity, "targetname")?, index))).collect();
    // A target may have any number of keys, and so is not searched for each entity that names it.
    let mut origins: Vec<_> = entities.iter().map(|entity| entity.vector("origin")).collect();

    let mut pivots = vec![Vector::zeros(); entities.len()];
    for (index, entity) in entities.iter_mut().enumerate().skip(1) {
        let markers: Vec<_> = entity.brushes.extract_if(.., |it| it.role == Role::Origin).collect();
        if let Some(marker) = markers.first() {
            // An origin that is given wins over the brush.
            if entity.get("origin").is_none() {
                let [mins, maxs] = bounds_of(marker, budget)?.unwrap_or_default();
                entity.set_origin((mins + maxs) / 2.0);
            }
        } else if entity.class().starts_with(b"rotate_") {
            let target = name(entity, "target").and_then(|target| targets.get(&target));
            entity.set_origin(target.map_or_else(Vector::zeros, |&target| origins[target]));
        } else {
            continue;
        }
        origins[index] = entity.vector("origin");
        pivots[index] = origins[index];
    }
    Ok(pivots)
}

/// The bounds of the world's region and antiregion brushes, by which a mapper compiles only a part.
#[derive(Default)]
struct Regions {
    only: Option<[Vector; 2]>,
    without: Vec<[Vector; 2]>,
}

impl Regions {
    fn find(world: &Entity, budget: &mut Budget) -> Result<Self, Error> {
        let mut regions = Self::default();
        for brush in &world.brushes {
            match brush.role {
                Role::Region if regions.only.is_some() => {
                    return Err(Error::at(brush.line, "a level can have only one region brush"));
                }
                Role::Region => regions.only = bounds_of(brush, budget)?,
                Role::Antiregion => regions.without.extend(bounds_of(brush, budget)?),
                _ => {}
            }
        }
        limits::check(regions.without.len(), limits::BRUSH_FACES, "antiregion brushes")?;
        Ok(regions)
    }

    /// Whether a point entity at `origin` stays.
    fn keep(&self, origin: Vector) -> bool {
        let holds = |bounds: &[Vector; 2]| overlap(bounds, &[origin; 2]);
        self.only.iter().all(holds) && !self.without.iter().any(holds)
    }

    /// Drops the brushes beyond the region, and walls it in.
    fn enclose(&self, world: &mut Vec<Volume>) {
        let Some(region) = self.only else { return };
        world.retain(|brush| overlap(&region, &brush.bounds));
        for axis in 0..3 {
            for start in [region[0][axis] - REGION_WALL, region[1][axis]] {
                let mut bounds = region;
                (bounds[0][axis], bounds[1][axis]) = (start, start + REGION_WALL);
                world.push(Volume { material: Material::Solid, bounds, planes: Vec::new() });
            }
        }
    }
}

/// nalgebra's comparisons hold if they do along every axis.
fn overlap(a: &[Vector; 2], b: &[Vector; 2]) -> bool {
    a[0] <= b[1] && b[0] <= a[1]
}

/// The entity's brushes that fill something, measured from `pivot`.
#[doc(alias = "Brush_LoadEntity")]
fn volumes(entity: &Entity, pivot: Vector, budget: &mut Budget) -> Result<Vec<Volume>, Error> {
    let (class, boxes_only) = (entity.class(), entity.whole("_super_detail") != 0);
    let shift = |plane: Plane| Plane { distance: -plane.height(&pivot), ..plane };
    let mut volumes = Vec::new();
    for brush in &entity.brushes {
        let material = match (brush.role, &class[..]) {
            (Role::Filled(material), b"func_detail_illusionary") if material.stops_boxes() => {
                continue;
            }
            (Role::Filled(Material::Clip), _) => Material::Clip,
            (_, b"func_illusionary_visblocker") => continue,
            (Role::Filled(material), _) if !boxes_only => material,
            (Role::Filled(material), _) if material.stops_boxes() => Material::Clip,
            (Role::Antiregion, _) => Material::Solid,
            _ => continue,
        };
        let Some(bounds) = bounds_of(brush, budget)? else { continue };
        let bounds = within_reach(bounds.map(|corner| corner - pivot), brush)?;
        let planes = brush.planes().filter(|plane| plane.axis().is_none()).map(shift).collect();
        volumes.push(Volume { material, bounds, planes });
    }
    Ok(volumes)
}

/// `None` for a brush with no volume, which editors leave behind and other compilers pass over.
fn bounds_of(brush: &SourceBrush, budget: &mut Budget) -> Result<Option<[Vector; 2]>, Error> {
    let space = [-2.0, 2.0].map(|side| Vector::repeat(side * limits::COORDINATE as f64));
    let Some(shape) = Polytope::behind(space, brush.planes(), budget)? else { return Ok(None) };
    // Rounded, so that brushes that meet on the editor's grid meet exactly.
    let bounds = shape.bounds().map(|corner| corner.map(|part| (part * 65536.0).round() / 65536.0));
    within_reach(bounds, brush).map(Some)
}

fn within_reach(bounds: [Vector; 2], brush: &SourceBrush) -> Result<[Vector; 2], Error> {
    let reach = limits::COORDINATE as f64;
    if bounds.iter().any(|corner| corner.amax() > reach) {
        let problem = format!("this brush is open on one side, or reaches beyond {reach} units");
        return Err(Error::at(brush.line, problem));
    }
    Ok(bounds)
}
