//! The models and sounds that a level has announced.

use crate::{Result, Server, fault};
use glam::Vec3;
use pegasus_bsp::{Bounds, Map};
use pegasus_text::readable;
use pegasus_vm::{Str, Vm, truncate};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Twice what QuakeSpasm holds of models, and four times of sounds.
const MAX_PRECACHED: usize = 8192;
const POINT: Bounds = Bounds { mins: Vec3::ZERO, maxs: Vec3::ZERO };
const ABSENT: Bounds = Bounds { mins: Vec3::splat(-16.0), maxs: Vec3::splat(16.0) };

pub(crate) struct Precached {
    pub(crate) name: Str,
    pub(crate) bounds: Bounds,
    brushes: Option<(Arc<Map>, usize)>,
}

#[derive(Default)]
pub(crate) struct Precache {
    /// In the order of `.modelindex`: no model, the world, its submodels, then the mod's.
    pub(crate) models: Vec<Precached>,
    pub(crate) model_indices: FxHashMap<Vec<u8>, usize>,
    pub(crate) sounds: FxHashSet<Vec<u8>>,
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
}

impl Server {
    pub(crate) fn precache_model(&mut self, mut name: Str) -> Result {
        let text = self.vm.string(name)?.to_vec();
        if !text.is_empty() && self.world.precache.model_indices.contains_key(&text) {
            return Ok(());
        }
        self.admit(&text, self.world.precache.models.len())?;
        // Only a constant is sure to keep its text.
        if name.0 as usize >= self.vm.program().progs().strings.len() {
            name = self.vm.new_string(&text)?;
        }
        self.note("models with no file, given the bounds ±16", readable(&text));
        self.world.precache.add_model(text, Precached { name, bounds: ABSENT, brushes: None });
        Ok(())
    }

    pub(crate) fn precache_sound(&mut self, name: Str) -> Result {
        let text = self.vm.string(name)?;
        if !self.world.precache.sounds.contains(text) {
            let text = text.to_vec();
            self.admit(&text, self.world.precache.sounds.len())?;
            self.world.precache.sounds.insert(text);
        }
        Ok(())
    }

    fn admit(&mut self, name: &[u8], count: usize) -> Result {
        if name.first().is_none_or(|&first| first <= b' ') {
            fault!(
                "cannot precache \"{}\": the name is empty or starts with a space",
                readable(name)
            );
        }
        if count >= MAX_PRECACHED {
            fault!(
                "cannot precache \"{}\": the limit is {MAX_PRECACHED} of a kind",
                readable(name)
            );
        }
        if self.world.running {
            self.note("precached after the level began, which stops most engines", readable(name));
        }
        Ok(())
    }
}
