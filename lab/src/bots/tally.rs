//! How much fighting a run has seen.

use super::is_monster;
use glam::IVec3;
use pegasus_server::Server;
use pegasus_vm::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

/// The side of the cubes that count as different places: about a large room.
const PLACE_SIZE: f32 = 512.0;

/// What has happened to monsters and players, as seen ten times a second.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Monsters that took a player for their enemy.
    pub woken: u32,
    /// Monsters that died.
    pub kills: u32,
    /// Deaths of players.
    pub deaths: u32,
    places: FxHashSet<IVec3>,
    /// Each living monster and player: where it is, and whether it has woken.
    living: FxHashMap<Entity, (IVec3, bool)>,
    time: f64,
}

impl Tally {
    /// In how many 512-unit cubes of the map monsters died.
    pub fn places(&self) -> usize {
        self.places.len()
    }

    pub(super) fn update(&mut self, server: &Server) {
        let new_level = server.time() < std::mem::replace(&mut self.time, server.time());
        self.living.retain(|&entity, &mut (place, _)| {
            let slot = entity.0 <= server.options().clients;
            if new_level || (slot && !server.is_client(entity)) {
                return false;
            }
            let lives = server.is_live(entity) && server.entity(entity).health > 0.0;
            if !lives && slot {
                self.deaths += 1;
            } else if !lives {
                self.kills += 1;
                self.places.insert(place);
            }
            lives
        });
        for entity in server.entities() {
            let fields = server.entity(entity);
            if is_monster(fields) || (server.is_client(entity) && fields.health > 0.0) {
                let (place, awake) = self.living.entry(entity).or_default();
                *place = (fields.origin / PLACE_SIZE).floor().as_ivec3();
                if !*awake && is_monster(fields) && server.is_client(fields.enemy) {
                    *awake = true;
                    self.woken += 1;
                }
            }
        }
    }
}
