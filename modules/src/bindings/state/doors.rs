//! The server's half of the doors, and the entities that are bound to their bits.

use pegasus_server::Solid;
use pegasus_vm::{Entity, Fault, Str};

use crate::doors::{self, Mode, Tick};

const MAX_BOUND: usize = 1024;

/// A bound entity.
#[derive(Clone, Copy)]
pub(crate) struct Door {
    pub(crate) entity: Entity,
    pub(crate) bit: u8,
    pub(crate) closed: bool,
    /// The `.solid`, `.model` and `.modelindex` that it gets back when it closes.
    pub(crate) solid: Option<Solid>,
    pub(crate) model: Option<(Str, f32)>,
}

#[derive(Clone)]
pub(crate) struct Doors {
    pub(crate) server: doors::Server,
    pub(crate) bound: Vec<Door>,
    /// The bits in the last `module_doors` event.
    pub(crate) reported: Option<u8>,
}

impl Doors {
    pub(super) fn new(seed: u64, now: Tick) -> Self {
        Self { server: doors::Server::new(seed, now), bound: Vec::new(), reported: None }
    }

    pub(super) fn start_level(&mut self, now: Tick) {
        self.bound.clear();
        self.server.configure(Mode::Fixed(0), 1, now);
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.bound.retain(|door| door.entity != entity);
    }

    pub(crate) fn bind(&mut self, entity: Entity, bit: u8) -> Result<&mut Door, Fault> {
        let place = self.bound.iter().take_while(|door| door.entity != entity).count();
        if place == MAX_BOUND {
            return Err(Fault::new(format!("over the limit of {MAX_BOUND} bound entities")));
        } else if place == self.bound.len() {
            self.bound.push(Door { entity, bit, closed: false, solid: None, model: None });
        }
        self.bound[place].bit = bit;
        Ok(&mut self.bound[place])
    }
}
