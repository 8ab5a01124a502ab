//! Notices when the player has been teleported, carried or thrown, and makes a [`Link`] of it.

use super::controls::{has_footing, is_grounded};
use crate::explore::nav::{Area, Link, LinkKind, RUN_SPEED, is_moving};
use glam::Vec3;
use pegasus_server::{Fields, Server, Solid};
use pegasus_vm::Entity;

/// The lift or train that is carrying a player.
pub(super) fn vehicle(server: &Server, player: &Fields) -> Option<Entity> {
    let ground = server.vm.check_entity(player.groundentity).ok()?;
    (is_grounded(player) && is_moving(server.entity(ground))).then_some(ground)
}

/// The player's way since its last firm foothold.
pub(super) struct Passage {
    from: Vec3,
    since: f64,
    /// What it was heading for as it left that foothold.
    via: Option<Vec3>,
    kind: Option<LinkKind>,
    has_jumped: bool,
    /// A ride lasts until the player has stepped off this.
    vehicle: Option<Entity>,
    /// Where it was a frame ago, and how fast it went.
    last: (Vec3, f32),
    /// Whether the last frame teleported it.
    pub(super) was_teleported: bool,
}

impl Passage {
    pub(super) fn new(server: &Server, player: &Fields) -> Self {
        Self {
            from: player.origin,
            since: server.time(),
            via: None,
            kind: None,
            has_jumped: false,
            vehicle: None,
            last: (player.origin, player.velocity.length()),
            was_teleported: false,
        }
    }

    /// Looks at the frame just played. A plain jump is a link only if it lands on `is_new_ground`.
    pub(super) fn update(
        &mut self,
        server: &Server,
        player: &Fields,
        (wish, jump): (Vec3, bool),
        is_new_ground: impl FnOnce() -> bool,
    ) -> Option<Link> {
        let (before, speed) = self.last;
        self.last = (player.origin, player.velocity.length());
        let reach = 64.0 + speed.max(self.last.1) * 2.0 / server.options().fps as f32;
        self.was_teleported = before.distance(player.origin) > reach;
        let ahead = before + wish.normalize_or_zero() * 32.0;
        let is_thrown =
            player.velocity.with_z(player.velocity.z.max(0.0)).length() > 1.6 * RUN_SPEED;
        if self.was_teleported && self.kind.is_none() {
            (self.kind, self.via) = (Some(LinkKind::Teleport), Some(ahead));
        } else if let Some(vehicle) = vehicle(server, player) {
            self.kind.get_or_insert(LinkKind::Ride);
            self.vehicle = Some(vehicle);
        } else if is_thrown || (!has_footing(player) && player.origin.z > self.from.z + 64.0) {
            // Outside a trigger it was a blast, which cannot be counted on to come again.
            let holds = |fields: &Fields| {
                fields.solid == Solid::TRIGGER && Area::of(fields).meets(Area::of(player))
            };
            if self.kind.is_none() && server.entities().any(|entity| holds(server.entity(entity))) {
                self.kind = Some(LinkKind::Flight);
            }
        }
        let is_aboard = self.vehicle == Some(player.groundentity);
        if is_thrown || is_aboard || !has_footing(player) || self.was_teleported {
            self.has_jumped |= jump && self.via.is_none();
            self.via.get_or_insert(ahead);
            return None;
        }
        let (from, to) = (self.from, player.origin);
        let jumped = (self.has_jumped && is_new_ground()).then_some(LinkKind::Jump);
        let link = self.kind.or(jumped).filter(|_| from.distance(to) > 64.0).map(|kind| Link {
            kind,
            from,
            via: self.via.unwrap_or(to),
            to,
            seconds: (server.time() - self.since) as f32,
            has_jumped: self.has_jumped,
        });
        *self = Self::new(server, player);
        link
    }
}
