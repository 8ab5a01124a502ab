//! Chooses what to shoot at, and with which weapon.

use crate::explore::nav::Area;
use crate::explore::progress::Progress;
use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_server::{Action, Fields, Flags, Obstacles, Server, Solid};
use pegasus_vm::{Entity, truncate};

const RANGE: f32 = 900.0;
/// Only so many of the nearest targets are checked for being in sight.
const CANDIDATES: usize = 5;
/// After this many looks at one target, it may be of a kind that only explosives kill.
const STUBBORN: u32 = 25;

/// Weapons by their impulses, which the engine's status bar and default keys fix.
pub(super) const AXE: u8 = 1;
const SHOTGUN: u8 = 2;
const DOUBLE_SHOTGUN: u8 = 3;
const NAILGUN: u8 = 4;
const SUPER_NAILGUN: u8 = 5;
const GRENADES: u8 = 6;
const ROCKETS: u8 = 7;
const LIGHTNING: u8 = 8;

/// The weapon's bit in `.items` and `.weapon`.
fn weapon_bit(weapon: u8) -> i32 {
    if weapon == AXE { 4096 } else { 1 << (weapon - SHOTGUN) }
}

pub(super) fn is_target(fields: &Fields) -> bool {
    fields.takedamage != 0.0
        && fields.health > 0.0
        && !matches!(fields.solid, Solid::NOT | Solid::TRIGGER)
}

fn is_creature(fields: &Fields) -> bool {
    fields.flags.any(Flags::MONSTER | Flags::CLIENT)
}

fn muzzle(player: &Fields) -> Vec3 {
    player.origin + Vec3::Z * 16.0
}

#[derive(Default)]
pub(super) struct Gunner {
    /// Shot before all else, whenever it is in sight.
    pub(super) priority: Option<Entity>,
    /// Whether to shoot nothing but that.
    pub(super) holds_fire: bool,
    /// The weapon to use whenever the player has it.
    pub(super) favourite: Option<u8>,
    /// The target, and the spot to aim at, measured from its origin.
    target: Option<(Entity, Vec3)>,
    looks: u32,
}

impl Gunner {
    pub(super) fn target(&self) -> Option<Entity> {
        self.target.map(|(entity, _)| entity)
    }

    /// Picks the nearest target in sight. A button or a door is shot once, unless it is the priority.
    pub(super) fn look(
        &mut self,
        server: &Server,
        me: Entity,
        progress: &Progress,
        random: &mut Rng,
    ) {
        let from = muzzle(server.entity(me));
        let mut near = Vec::new();
        for entity in server.entities().filter(|&entity| is_target(server.entity(entity))) {
            let fields = server.entity(entity);
            let distance = Area::of(fields).nearest_point(from).distance(from);
            if self.priority == Some(entity) {
                near.push((0, entity));
            } else if distance < RANGE
                && entity != me
                && !self.holds_fire
                && (is_creature(fields) || !progress.has_changed(entity) && random.bool())
            {
                near.push((1 + distance as u32, entity));
            }
        }
        near.sort_by_key(|&(distance, _)| distance);
        let mut in_sight = |&(_, entity): &(u32, Entity)| {
            let fields = server.entity(entity);
            let area = Area::of(fields);
            let anywhere = Vec3::new(random.f32(), random.f32(), random.f32());
            let marks = [
                area.centre(),
                area.nearest_point(from).lerp(area.centre(), 0.25),
                fields.origin + fields.mins + fields.size * anywhere,
            ];
            let tries = if is_creature(fields) && self.priority != Some(entity) { 1 } else { 3 };
            let hits = |&mark: &Vec3| {
                let hit = server.trace(&Sweep::line(from, mark), Obstacles::All, me);
                hit.is_ok_and(|hit| hit.entity == Some(entity))
            };
            marks.into_iter().take(tries).find(hits).map(|mark| (entity, mark - fields.origin))
        };
        let before = self.target();
        self.target = near.iter().take(CANDIDATES).find_map(&mut in_sight);
        self.looks = if self.target() == before { self.looks + 1 } else { 0 };
    }

    /// The direction to fire in.
    pub(super) fn aim(&self, server: &Server, me: Entity) -> Option<Vec3> {
        let (entity, spot) = self.target.filter(|&(entity, _)| server.is_live(entity))?;
        let fields = server.entity(entity);
        is_target(fields).then(|| fields.origin + spot - muzzle(server.entity(me)))
    }

    /// Reloads or changes weapons, if the target calls for it.
    pub(super) fn arm(&self, server: &Server, me: Entity) -> Option<Action> {
        let (distance, player) = (self.aim(server, me)?.length(), server.entity(me));
        let preferences: &[u8] = match () {
            () if !is_creature(server.entity(self.target()?)) => &[SHOTGUN, SUPER_NAILGUN, NAILGUN],
            () if self.looks > STUBBORN && self.looks % (4 * STUBBORN) < 2 * STUBBORN => {
                &[ROCKETS, GRENADES, SUPER_NAILGUN, DOUBLE_SHOTGUN, NAILGUN, SHOTGUN]
            }
            () if distance < 500.0 && player.waterlevel < 2.0 => {
                &[LIGHTNING, SUPER_NAILGUN, DOUBLE_SHOTGUN, NAILGUN, SHOTGUN]
            }
            () => &[ROCKETS, SUPER_NAILGUN, NAILGUN, SHOTGUN],
        };
        let is_owned = |&weapon: &u8| truncate(player.items) & weapon_bit(weapon) != 0;
        let weapon =
            self.favourite.into_iter().chain(preferences.iter().copied()).find(is_owned)?;
        let rounds = match weapon {
            AXE => f32::INFINITY,
            SHOTGUN | DOUBLE_SHOTGUN => player.ammo_shells,
            NAILGUN | SUPER_NAILGUN => player.ammo_nails,
            GRENADES | ROCKETS => player.ammo_rockets,
            _ => player.ammo_cells,
        };
        // Only when it is gone, since a player who is full cannot pick any up.
        if rounds < 2.0 {
            return Some(Action::Ammo);
        }
        let is_drawn = truncate(player.weapon) == weapon_bit(weapon);
        (!is_drawn && player.impulse == 0.0).then_some(Action::Impulse(weapon))
    }
}
