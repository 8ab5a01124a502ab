//! The models and sounds that a level has announced.

use crate::files::{Found, Shape};
use crate::{FileError, Result, Server, fault};
use glam::Vec3;
use pegasus_bsp::{Bounds, Map};
use pegasus_text::readable;
use pegasus_vm::{Fault, Str, Vm, truncate};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Twice what QuakeSpasm holds of models, and four times of sounds.
pub(crate) const MAX_PRECACHED: usize = 8192;
/// Far above the longest that Quake's protocol can send.
const MAX_NAME_BYTES: usize = 1024;
const MAX_MODEL_BYTES: usize = 1 << 30;
/// Brush models stay in memory, where meshes leave only their bounds.
const MAX_BRUSH_BYTES: usize = 128 << 20;
const POINT: Bounds = Bounds { mins: Vec3::ZERO, maxs: Vec3::ZERO };
const ABSENT: Bounds = Bounds { mins: Vec3::splat(-16.0), maxs: Vec3::splat(16.0) };

pub(crate) struct Precached {
    pub(crate) name: Str,
    pub(crate) bounds: Bounds,
    brushes: Option<(Arc<Map>, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Asset {
    Model,
    Sound,
}

#[derive(Default)]
pub(crate) struct Precache {
    /// In the order of `.modelindex`: no model, the world, its submodels, then the mod's.
    pub(crate) models: Vec<Precached>,
    pub(crate) model_indices: FxHashMap<Vec<u8>, usize>,
    pub(crate) sounds: FxHashSet<Vec<u8>>,
    /// Particle effects, which are numbered from 1.
    pub(crate) effects: Vec<Vec<u8>>,
    /// What came after the level began, in order. A save lists these, as spawning will not.
    pub(crate) late: Vec<(Asset, Vec<u8>)>,
    /// The indices of the models that had no file.
    absent: FxHashSet<usize>,
    model_bytes: usize,
    brush_bytes: usize,
}

impl Precache {
    pub(crate) fn new(level: &str, map: &Arc<Map>, vm: &mut Vm) -> Result<Self> {
        let mut precache = Self::default();
        let mut add = |text: String, bounds, brushes| -> Result {
            let name = vm.new_string(text.as_bytes())?;
            precache.add_model(text.into_bytes(), Precached { name, bounds, brushes });
            Ok(())
        };
        add(String::new(), POINT, None)?;
        add(format!("maps/{level}.bsp"), POINT, Some((map.clone(), 0)))?;
        for (index, model) in (1..).map_while(|index| Some((index, map.model(index)?))) {
            add(format!("*{index}"), model.bounds(), Some((map.clone(), index)))?;
        }
        Ok(precache)
    }

    fn add_model(&mut self, name: Vec<u8>, model: Precached) {
        self.model_indices.insert(name, self.models.len());
        self.models.push(model);
    }

    /// The brush model at a `.modelindex`, if it is one: its map, and its number there.
    #[inline]
    pub(crate) fn brushes(&self, modelindex: f32) -> Option<(&Map, usize)> {
        let (map, index) = self.models.get(truncate(modelindex) as usize)?.brushes.as_ref()?;
        Some((map, *index))
    }

    /// Whether the model at a `.modelindex` had no file, so that its box must do for its brushes.
    pub(crate) fn is_absent(&self, modelindex: f32) -> bool {
        self.absent.contains(&(truncate(modelindex) as usize))
    }
}

impl Server {
    pub(crate) fn precache_model(&mut self, mut name: Str) -> Result {
        let text = self.vm.string(name)?.to_vec();
        self.charge(text.len());
        if !text.is_empty() && self.world.precache.model_indices.contains_key(&text) {
            return Ok(());
        }
        self.admit(Asset::Model, &text, self.world.precache.models.len())?;
        // Only a constant is sure to keep its text.
        if name.0 as usize >= self.vm.program().progs().strings.len() {
            name = self.vm.new_string(&text)?;
        }
        let (bounds, brushes) = match self.load_model(&text)? {
            Shape::Box(bounds) => (bounds, None),
            Shape::Brushes(map) => (map.world().bounds(), Some((map.into(), 0))),
            Shape::Unknown => {
                self.note("models of an unknown format, given the bounds ±16", readable(&text));
                (ABSENT, None)
            }
        };
        self.world.precache.add_model(text, Precached { name, bounds, brushes });
        Ok(())
    }

    fn load_model(&mut self, name: &[u8]) -> Result<Shape> {
        let Some(Found { bytes, place, .. }) = self.find_file(name) else {
            self.note_once("models with no file, given the bounds ±16", readable(name));
            let precache = &mut self.world.precache;
            precache.absent.insert(precache.models.len());
            return Ok(Shape::Box(ABSENT));
        };
        let shape =
            Shape::read(name, &bytes).map_err(|cause| Fault::new(format!("{place}: {cause}")))?;
        let precache = &mut self.world.precache;
        precache.model_bytes += bytes.len();
        if matches!(shape, Shape::Brushes(_)) {
            precache.brush_bytes += bytes.len();
        }
        if precache.model_bytes > MAX_MODEL_BYTES || precache.brush_bytes > MAX_BRUSH_BYTES {
            let (all, brushes) = (MAX_MODEL_BYTES >> 20, MAX_BRUSH_BYTES >> 20);
            fault!("{place}: a level may load {all} MiB of models, {brushes} MiB of them .bsp");
        }
        Ok(shape)
    }

    /// A file that the mod has named. One that it may not read is noted, and counts as missing.
    pub(crate) fn find_file(&mut self, name: &[u8]) -> Option<Found> {
        self.options.files.find(&String::from_utf8_lossy(name)).unwrap_or_else(|error| {
            self.note_refusal(&error);
            None
        })
    }

    pub(crate) fn note_refusal(&mut self, error: &FileError) {
        self.note("files refused to the mod", error.to_string());
    }

    pub(crate) fn precache_sound(&mut self, name: Str) -> Result {
        let text = self.vm.string(name)?;
        self.charge(text.len());
        if !self.world.precache.sounds.contains(text) {
            let text = text.to_vec();
            self.admit(Asset::Sound, &text, self.world.precache.sounds.len())?;
            self.world.precache.sounds.insert(text);
        }
        Ok(())
    }

    fn admit(&mut self, asset: Asset, name: &[u8], count: usize) -> Result {
        if name.first().is_none_or(|&first| first <= b' ') {
            fault!(
                "cannot precache \"{}\": the name is empty or starts with a space",
                readable(name)
            );
        }
        if name.len() > MAX_NAME_BYTES {
            fault!("cannot precache a name of {} bytes: the limit is {MAX_NAME_BYTES}", name.len());
        }
        if count >= MAX_PRECACHED {
            fault!(
                "cannot precache \"{}\": the limit is {MAX_PRECACHED} of a kind",
                readable(name)
            );
        }
        if self.world.running {
            self.world.precache.late.push((asset, name.to_vec()));
            self.note("precached after the level began, which stops most engines", readable(name));
        }
        Ok(())
    }
}
