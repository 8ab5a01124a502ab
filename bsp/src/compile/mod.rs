//! A small brush compiler: from `.map` text to hulls, with no faces, light or visibility.

mod hulls;
mod outside;
mod partition;
mod sketch;
mod source;

use glam::Vec3;
use pegasus_text::decode;

pub use sketch::{Brush, Sketch};
use source::{Role, SourceBrush, SourceEntity};

use crate::convex::{Budget, Material, Plane, Polytope, Vector, Volume};
use crate::hull::{PackedHulls, Trees};
use crate::load::is_compiled;
use crate::visibility::Visibility;
use crate::{EntityText, Error, Geometry, Map, limits};

impl Map {
    /// Compiles the text of a `.map` file, standard or Valve 220, as qbsp would for collision.
    /// A level that leaks is not an error: the void around it just stays empty.
    pub fn from_source(text: &[u8]) -> Result<Self, Error> {
        let budget = &mut Budget::new();
        let level = Level::read(text, budget)?;
        let mut trees = Trees::default();
        let mut models = Vec::new();
        for brushes in &level.models {
            let occupants = if models.is_empty() { &level.occupants[..] } else { &[] };
            models.push(hulls::build_model(brushes, occupants, &mut trees, budget)?);
        }
        Ok(Self {
            entities: level.text,
            packed: PackedHulls::new(&trees, &models).into(),
            trees,
            models,
            visibility: Visibility::default(),
            has_clip_hulls: true,
            brushes: Ok(level.models),
            solids: Default::default(),
        })
    }

    /// Gives a compiled map the brushes of its `.map` source, for [`Geometry::Brushes`].
    pub fn add_brushes(&mut self, source: &[u8]) -> Result<(), Error> {
        let models = Level::read(source, &mut Budget::new())?.models;
        let (theirs, ours) = (models.len(), self.models.len());
        if theirs != ours {
            let problem = format!("it has {theirs} brush models, and the map has {ours}");
            return Err(Error::at(1, problem));
        }
        self.brushes = Ok(models);
        self.solids[Geometry::Brushes as usize].take();
        Ok(())
    }
}

/// The entities of a source file, sorted into what the game gets and what becomes geometry.
#[derive(Default)]
struct Level {
    text: Vec<u8>,
    lines: u32,
    models: Vec<Vec<Volume>>,
    occupants: Vec<Vec3>,
}

impl Level {
    fn read(text: &[u8], budget: &mut Budget) -> Result<Self, Error> {
        limits::check(text.len(), limits::TEXT_BYTES, "bytes of text")?;
        if is_compiled(text) {
            return Err(Error::at(1, "this is a compiled map, not `.map` text"));
        }
        let text = decode(text);
        // A zero byte ends the words, which must not lose the rest of a level in silence.
        let mut parts = text.split(|&byte| byte == 0);
        let read = parts.next().unwrap_or_default();
        if parts.any(|rest| !rest.trim_ascii().is_empty()) {
            let line = read.split(|&byte| byte == b'\n').count() as u32;
            return Err(Error::at(line, "a zero byte: is this `.map` text?"));
        }
        let entities = source::parse(&text)?;
        match entities.first() {
            None => return Err(Error::Foreign("it has no entities".into())),
            Some(first) if class_of(&first.text) != b"worldspawn" => {
                return Err(Error::at(first.text.line, "the first entity must be `worldspawn`"));
            }
            Some(_) => {}
        }
        let mut level = Self::default();
        for entity in &entities {
            level.add(entity, budget)?;
        }
        Ok(level)
    }

    fn add(&mut self, entity: &SourceEntity, budget: &mut Budget) -> Result<(), Error> {
        let SourceEntity { text, brushes } = entity;
        match class_of(text).as_slice() {
            _ if self.models.is_empty() => {
                self.models.push(volumes(brushes, Vector::zeros(), budget)?);
                self.write(text, &[]);
            }
            b"func_detail_illusionary" => {}
            b"func_group" | b"func_detail" | b"func_detail_wall" | b"func_detail_fence" => {
                self.models[0].extend(volumes(brushes, Vector::zeros(), budget)?);
            }
            _ if brushes.is_empty() => {
                // To qbsp, an entity at zero has no place.
                self.occupants.extend(Some(text.origin()).filter(|&at| at != Vec3::ZERO));
                self.write(text, &[]);
            }
            _ => self.add_model(entity, budget)?,
        }
        Ok(())
    }

    fn add_model(&mut self, entity: &SourceEntity, budget: &mut Budget) -> Result<(), Error> {
        let mut keys = vec![("model", format!("*{}", self.models.len()))];
        let mut origin = Vector::zeros();
        if let Some(marker) = entity.brushes.iter().find(|brush| brush.role == Role::Origin)
            && let Some([mins, maxs]) = bounds_of(marker, budget)?
        {
            origin = (mins + maxs) / 2.0;
            let [x, y, z] = [origin.x, origin.y, origin.z].map(|part| part as f32);
            keys.push(("origin", format!("{x} {y} {z}")));
        }
        let mut brushes = volumes(&entity.brushes, origin, budget)?;
        // Only the world has liquids and sky.
        for brush in brushes.iter_mut().filter(|brush| brush.material != Material::Clip) {
            brush.material = Material::Solid;
        }
        self.models.push(brushes);
        self.write(&entity.text, &keys);
        Ok(())
    }

    /// Writes an entity with some keys set anew. It starts on the line that it has in the source,
    /// as far as there is room, so that a message about it points to the right place.
    fn write(&mut self, entity: &EntityText, set: &[(&str, String)]) {
        let start = self.text.len();
        self.text.resize(start + entity.line.saturating_sub(self.lines + 1) as usize, b'\n');
        self.text.extend(b"{\n");
        let set = set.iter().map(|(key, value)| (key.as_bytes(), value.as_bytes()));
        let kept = entity.pairs.iter().filter(|old| set.clone().all(|new| new.0 != old.0));
        for (key, value) in kept.copied().chain(set.clone()) {
            for (word, after) in [(key, b" "), (value, b"\n")] {
                // A word with a quote in it was bare, and must stay so.
                let quote: &[u8] = if word.contains(&b'"') { b"" } else { b"\"" };
                self.text.extend([quote, word, quote, after].into_iter().flatten());
            }
        }
        self.text.extend(b"}\n");
        self.lines += self.text[start..].iter().filter(|&&byte| byte == b'\n').count() as u32;
    }
}

fn class_of(entity: &EntityText) -> Vec<u8> {
    entity.get("classname").unwrap_or_default().to_ascii_lowercase()
}

/// The brushes that fill something, measured from `origin`.
fn volumes(
    brushes: &[SourceBrush],
    origin: Vector,
    budget: &mut Budget,
) -> Result<Vec<Volume>, Error> {
    let shift = |plane: &Plane| Plane { distance: -plane.height(&origin), ..*plane };
    let mut volumes = Vec::new();
    for brush in brushes {
        let Role::Filled(material) = brush.role else { continue };
        let Some(bounds) = bounds_of(brush, budget)? else { continue };
        let planes =
            brush.planes.iter().filter(|plane| plane.axis().is_none()).map(shift).collect();
        volumes.push(Volume { material, bounds: bounds.map(|corner| corner - origin), planes });
    }
    Ok(volumes)
}

/// `None` for a brush with no volume, which editors leave behind and other compilers pass over.
fn bounds_of(brush: &SourceBrush, budget: &mut Budget) -> Result<Option<[Vector; 2]>, Error> {
    let reach = limits::COORDINATE as f64;
    let space = [-2.0 * reach, 2.0 * reach].map(Vector::repeat);
    let Some(shape) = Polytope::behind(space, brush.planes.iter().copied(), budget)? else {
        return Ok(None);
    };
    // Rounded, so that brushes that meet on the editor's grid meet exactly.
    let bounds = shape.bounds().map(|corner| corner.map(|part| (part * 65536.0).round() / 65536.0));
    if bounds.iter().any(|corner| corner.amax() > reach) {
        let problem = format!("this brush is open on one side, or reaches beyond {reach} units");
        return Err(Error::at(brush.line, problem));
    }
    Ok(Some(bounds))
}
