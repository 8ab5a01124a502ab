//! What can be worked out again from the state and the fields, and so is in no snapshot.
//!
//! Nothing that a mod or an instrument can see may depend on what is cached, the work budget included.

use super::index::EntityIndex;
use crate::Level;
use glam::Vec3;
use pegasus_bsp::{Face, Leaf, WorldCache};
use pegasus_vm::Vm;
use std::cell::RefCell;

/// It holds for one map.
pub(crate) struct Cache {
    pub(crate) index: RefCell<EntityIndex>,
    pub(crate) world: RefCell<WorldCache>,
    /// One for each entity.
    pub(crate) points: Vec<PointQueries>,
    /// The faces of the level, once a mod has asked about them.
    pub(crate) surface: Option<Vec<Face>>,
    /// The offset of the mod's optional `.gravity`.
    pub(crate) gravity_field: Option<u16>,
}

/// The last answers about the points at which one entity was.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PointQueries {
    /// An origin, and the `.watertype` and `.waterlevel` that go with it.
    pub(crate) water: Option<(Vec3, (f32, f32))>,
    /// Where it last looked for a client from, and the leaf there.
    pub(crate) eye: Option<(Vec3, Leaf)>,
}

impl Cache {
    /// For a level on which nothing is linked yet.
    pub(crate) fn new(level: &Level, vm: &Vm) -> Self {
        let mut cache = Self {
            index: EntityIndex::new(level.map.world().bounds()).into(),
            world: WorldCache::new(level.map.clone()).into(),
            points: Vec::new(),
            surface: None,
            gravity_field: vm.program().field(b"gravity").map(|def| def.offset),
        };
        cache.resize(vm.entity_count());
        cache
    }

    pub(crate) fn resize(&mut self, entities: usize) {
        self.index.get_mut().resize(entities);
        self.points.resize(entities, PointQueries::default());
    }
}
