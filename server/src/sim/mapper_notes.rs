//! Notes for a mapper: unknown keys, and entities that start in solid or fall out of the level.

use super::collision::trace_entity;
use super::level_start::field_name;
use crate::{Flags, Hit, MoveType, Server, Solid};
use glam::Vec3;
use pegasus_bsp::{Contents, EntityText, HullSize};
use pegasus_text::readable;
use pegasus_vm::Entity;

const EMBEDDED: &str = "entities that start in solid";
const FALLEN: &str = "entities that fall out of the level";
/// Keys that a renderer or a map compiler reads, for which a mod needs no field.
const NOT_FOR_MODS: &str = "alpha fog light mapversion sky skyfog skyname wad wateralpha";
const PLAYER_STARTS: &[&[u8]] =
    &[b"info_player_start", b"info_player_start2", b"info_player_coop", b"info_player_deathmatch"];
/// Items and monsters have found their floors by this time.
const SETTLED: f64 = 2.0;

impl Server {
    /// Notes what is falling below the level. Call it at the end of a run; a change of level does.
    pub fn note_fallen(&mut self) {
        let floor = self.level().map.world().bounds().mins.z;
        let has_fallen = |&entity: &Entity| {
            let fields = self.entity(entity);
            fields.absmax.z < floor && fields.velocity.z < 0.0 && fields.solid != Solid::NOT
        };
        for entity in self.entities().filter(has_fallen).collect::<Vec<_>>() {
            note_entity(self, FALLEN, entity);
        }
    }
}

pub(crate) fn note_unknown_keys(server: &mut Server, text: &EntityText<'_>) {
    for &(key, _) in &text.pairs {
        if field_name(key).is_some_and(|name| server.vm.program().field(name).is_none())
            && NOT_FOR_MODS.split(' ').all(|known| known.as_bytes() != key)
        {
            let class = readable(text.get("classname").unwrap_or_default());
            server.note("keys that the mod has no field for", format!("{class}.{}", readable(key)));
        }
    }
}

/// Notes the player starts in walls, and the movers in walls or in each other.
pub(crate) fn note_starts_in_solid(server: &mut Server) {
    let is_embedded = |&entity: &Entity| {
        let fields = server.entity(entity);
        let class = server.vm.string(fields.classname).unwrap_or_default();
        if PLAYER_STARTS.contains(&class) {
            // Mods put a player down one unit above the spot.
            let world = server.level().map.world();
            return world.hull_contents(HullSize::Player, fields.origin + Vec3::Z)
                == Contents::SOLID;
        }
        matches!(fields.solid, Solid::BBOX | Solid::SLIDE_BOX)
            && !matches!(fields.movetype, MoveType::NONE | MoveType::PUSH | MoveType::NOCLIP)
            && trace_entity(server, entity, fields.origin)
                .is_ok_and(|hit| hit.trace.start_solid && !rests_on_a_guess(server, entity, &hit))
    };
    for entity in server.entities().filter(is_embedded).collect::<Vec<_>>() {
        note_entity(server, EMBEDDED, entity);
    }
}

/// `droptofloor` has failed. Mods remove an item for that, where a monster just falls or sticks.
pub(crate) fn note_floorless(server: &mut Server, entity: Entity, hit: &Hit) {
    if server.state.time < SETTLED
        && server.entity(entity).flags.any(Flags::ITEM)
        && !rests_on_a_guess(server, entity, hit)
    {
        note_entity(server, if hit.trace.all_solid { EMBEDDED } else { FALLEN }, entity);
    }
}

fn note_entity(server: &mut Server, topic: &'static str, entity: Entity) {
    server.note(topic, format!("{} in {}", server.describe(entity), server.level().name));
}

/// With the game's models at hand, one of the two might have another size. No size helps
/// an entity whose origin is in a wall.
fn rests_on_a_guess(server: &Server, entity: Entity, hit: &Hit) -> bool {
    server.contents(server.entity(entity).origin) != Contents::SOLID
        && [Some(entity), hit.entity].into_iter().flatten().any(|one| server.has_guessed_size(one))
}
