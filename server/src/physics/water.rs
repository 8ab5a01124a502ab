//! Keeps `.waterlevel` and `.watertype` up to date.

use crate::entities::Slot;
use crate::{Fields, Server};
use pegasus_bsp::Contents;
use pegasus_vm::Entity;

const IN_AIR: f32 = Contents::EMPTY.0 as f32;

/// Sky counts, as in the engine.
fn is_liquid(contents: Contents) -> bool {
    contents.0 <= Contents::WATER.0
}

impl Server {
    /// Finds whether liquid covers a player's feet, waist and eyes. Whether it is swimming.
    pub(super) fn measure_depth(&mut self, player: Entity) -> bool {
        let fields = self.entity(player);
        let at = |height: f32| self.contents(fields.origin.with_z(height));
        let feet = at(fields.origin.z + fields.mins.z + 1.0);
        let (watertype, waterlevel) = match () {
            () if !is_liquid(feet) => (IN_AIR, 0.0),
            () if !is_liquid(at(fields.centre().z)) => (feet.0 as f32, 1.0),
            () if !is_liquid(at(fields.eye().z)) => (feet.0 as f32, 2.0),
            () => (feet.0 as f32, 3.0),
        };
        let fields = self.entity_mut(player);
        (fields.watertype, fields.waterlevel) = (watertype, waterlevel);
        waterlevel > 1.0
    }

    /// Notes what a monster or a projectile is in, with a splash if it has crossed a surface.
    pub(super) fn cross_surface(&mut self, entity: Entity) {
        if is_settled(self.entity(entity), &self.world.slots[entity.0 as usize]) {
            return;
        }
        let &Fields { origin, watertype: before, .. } = self.entity(entity);
        let contents = self.contents(origin);
        let (just_spawned, wet, code) = (before == 0.0, is_liquid(contents), contents.0 as f32);
        if !just_spawned && wet == (before == IN_AIR) {
            self.engine_sound(entity, b"misc/h2ohit1.wav");
        }
        // Out of the water, the engine leaves the contents in `.waterlevel`.
        let lasting = if wet { (code, 1.0) } else { (IN_AIR, code) };
        self.world.slots[entity.0 as usize].surroundings = Some((origin, lasting));
        let fields = self.entity_mut(entity);
        (fields.watertype, fields.waterlevel) = if just_spawned { (code, 1.0) } else { lasting };
    }
}

/// Whether [`Server::cross_surface`] would change nothing.
#[inline]
pub(super) fn is_settled(fields: &Fields, slot: &Slot) -> bool {
    slot.surroundings == Some((fields.origin, (fields.watertype, fields.waterlevel)))
}
