//! Keeps `.waterlevel` and `.watertype` up to date.

use crate::sim::collision::point_contents;
use crate::sim::sound::engine_sound;
use crate::state::cache::PointQueries;
use crate::{Fields, Server};
use pegasus_bsp::Contents;
use pegasus_vm::Entity;

const IN_AIR: f32 = Contents::EMPTY.0 as f32;

/// Sky counts, as in the engine.
fn is_liquid(contents: Contents) -> bool {
    contents.0 <= Contents::WATER.0
}

/// Finds whether liquid covers a player's feet, waist and eyes. Whether it is swimming.
#[doc(alias = "SV_CheckWater")]
pub(super) fn check_water(server: &mut Server, player: Entity) -> bool {
    let fields = server.entity(player);
    let at = |height: f32| server.contents(fields.origin.with_z(height));
    let feet = at(fields.origin.z + fields.mins.z + 1.0);
    let (watertype, waterlevel) = match () {
        () if !is_liquid(feet) => (IN_AIR, 0.0),
        () if !is_liquid(at(fields.centre().z)) => (feet.0 as f32, 1.0),
        () if !is_liquid(at(fields.eye().z)) => (feet.0 as f32, 2.0),
        () => (feet.0 as f32, 3.0),
    };
    let fields = server.entity_mut(player);
    (fields.watertype, fields.waterlevel) = (watertype, waterlevel);
    waterlevel > 1.0
}

/// Notes what a monster or a projectile is in, with a splash if it has crossed a surface.
#[doc(alias = "SV_CheckWaterTransition")]
pub(super) fn check_water_transition(server: &mut Server, entity: Entity) {
    if is_settled(server.entity(entity), &server.cache.points[entity.0 as usize]) {
        return;
    }
    let &Fields { origin, watertype: before, .. } = server.entity(entity);
    // Not charged for, since the budget must not depend on what is cached.
    let contents = point_contents(server, origin);
    let (just_spawned, wet, code) = (before == 0.0, is_liquid(contents), contents.0 as f32);
    if !just_spawned && wet == (before == IN_AIR) {
        engine_sound(server, entity, b"misc/h2ohit1.wav");
    }
    // Out of the water, the engine leaves the contents in `.waterlevel`.
    let lasting = if wet { (code, 1.0) } else { (IN_AIR, code) };
    server.cache.points[entity.0 as usize].water = Some((origin, lasting));
    let fields = server.entity_mut(entity);
    (fields.watertype, fields.waterlevel) = if just_spawned { (code, 1.0) } else { lasting };
}

/// Whether [`check_water_transition`] would change nothing.
#[inline]
pub(super) fn is_settled(fields: &Fields, cached: &PointQueries) -> bool {
    cached.water == Some((fields.origin, (fields.watertype, fields.waterlevel)))
}
