//! The models and sounds that a level has announced.

use crate::Result;
use glam::Vec3;
use pegasus_bsp::{Bounds, Map};
use pegasus_vm::{Str, Vm, truncate};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Twice what QuakeSpasm holds of models, and four times of sounds.
pub(crate) const MAX_PRECACHED: usize = 8192;

/// Those of a model with no file.
pub(crate) const GUESSED_BOUNDS: Bounds =
    Bounds { mins: Vec3::splat(-16.0), maxs: Vec3::splat(16.0) };
const POINT: Bounds = Bounds { mins: Vec3::ZERO, maxs: Vec3::ZERO };

#[derive(Clone)]
pub(crate) struct Precached {
    pub(crate) name: Str,
    pub(crate) bounds: Bounds,
    pub(crate) brushes: Option<(Arc<Map>, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Asset {
    Model,
    Sound,
}

#[derive(Clone, Default)]
pub(crate) struct Precache {
    /// In the order of `.modelindex`: no model, the world, its submodels, then the mod's.
    pub(crate) models: Vec<Precached>,
    pub(crate) model_indices: FxHashMap<Vec<u8>, usize>,
    /// With their numbers, from 1.
    pub(crate) sounds: FxHashMap<Vec<u8>, usize>,
    /// Particle effects, which are numbered from 1.
    pub(crate) effects: Vec<Vec<u8>>,
    /// What came after the level began, in order. A save lists these, as spawning will not.
    pub(crate) late: Vec<(Asset, Vec<u8>)>,
    /// The indices of the models that had no file.
    pub(crate) absent: FxHashSet<usize>,
    pub(crate) model_bytes: usize,
    pub(crate) brush_bytes: usize,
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

    pub(crate) fn add_model(&mut self, name: Vec<u8>, model: Precached) {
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
