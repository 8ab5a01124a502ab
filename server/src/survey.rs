//! What a mapper needs to know about a level. Nothing here runs in an ordinary frame.

use crate::level::field_name;
use crate::{Flags, MoveType, Server, Solid};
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
    pub(crate) fn note_unknown_keys(&mut self, text: &EntityText<'_>) {
        for &(key, _) in &text.pairs {
            if field_name(key).is_some_and(|name| self.vm.program().field(name).is_none())
                && NOT_FOR_MODS.split(' ').all(|known| known.as_bytes() != key)
            {
                let class = readable(text.get("classname").unwrap_or_default());
                self.note(
                    "keys that the mod has no field for",
                    format!("{class}.{}", readable(key)),
                );
            }
        }
    }

    /// Notes the player starts in walls, and the movers in walls or in each other.
    pub(crate) fn note_embedded(&mut self) {
        let is_embedded = |&entity: &Entity| {
            let fields = self.entity(entity);
            let class = self.vm.string(fields.classname).unwrap_or_default();
            if PLAYER_STARTS.contains(&class) {
                // Mods put a player down one unit above the spot.
                let world = self.level().map.world();
                return world.hull_contents(HullSize::Player, fields.origin + Vec3::Z)
                    == Contents::SOLID;
            }
            matches!(fields.solid, Solid::BBOX | Solid::SLIDE_BOX)
                && !matches!(fields.movetype, MoveType::NONE | MoveType::PUSH | MoveType::NOCLIP)
                && self.is_stuck(entity).unwrap_or(false)
        };
        for entity in self.entities().filter(is_embedded).collect::<Vec<_>>() {
            self.note_entity(EMBEDDED, entity);
        }
    }

    /// `droptofloor` has failed. Mods remove an item for that, where a monster just falls or sticks.
    pub(crate) fn note_floorless(&mut self, entity: Entity, embedded: bool) {
        if self.world.time < SETTLED && self.entity(entity).flags.any(Flags::ITEM) {
            self.note_entity(if embedded { EMBEDDED } else { FALLEN }, entity);
        }
    }

    /// Notes what is falling below the level. Call it at the end of a run; a change of level does.
    pub fn note_fallen(&mut self) {
        let floor = self.level().map.world().bounds().mins.z;
        let has_fallen = |&entity: &Entity| {
            let fields = self.entity(entity);
            fields.absmax.z < floor && fields.velocity.z < 0.0 && fields.solid != Solid::NOT
        };
        for entity in self.entities().filter(has_fallen).collect::<Vec<_>>() {
            self.note_entity(FALLEN, entity);
        }
    }

    fn note_entity(&mut self, topic: &'static str, entity: Entity) {
        self.note(topic, format!("{} in {}", self.describe(entity), self.level().name));
    }
}
