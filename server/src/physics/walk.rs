//! A player on foot: gravity, stairs, and getting out of tight places.

use super::STEP_HEIGHT;
use super::slide::{Contacts, is_floor};
use crate::{Fields, Flags, MoveType, Result, Server, Solid, angle_vectors};
use glam::{Vec2, Vec3};
use pegasus_vm::Entity;

/// The sideways nudges tried, in order, on a player whom a step up did not free.
const NUDGES: [[f32; 2]; 8] = [
    [2.0, 0.0],
    [0.0, 2.0],
    [-2.0, 0.0],
    [0.0, -2.0],
    [2.0, 2.0],
    [-2.0, 2.0],
    [2.0, -2.0],
    [-2.0, -2.0],
];

impl Server {
    pub(super) fn walk(&mut self, player: Entity) -> Result {
        let swimming = self.measure_depth(player);
        if !swimming && !self.entity(player).flags.any(Flags::WATER_JUMP) {
            self.fall(player);
        }
        self.leave_solid(player)?;
        let fields = self.entity_mut(player);
        let &mut Fields { origin, velocity, flags, .. } = fields;
        fields.flags.remove(Flags::ON_GROUND);
        let contacts = self.slide(player, self.seconds())?;
        if !contacts.obstructed() {
            return Ok(());
        }
        let fields = self.entity(player);
        // The engine asks this of the last client that it moved, not of this one.
        let last = self.clients().next_back().unwrap_or(player);
        let can_climb = (flags.any(Flags::ON_GROUND) || fields.waterlevel != 0.0)
            && fields.movetype == MoveType::WALK
            && self.cvars.tuning.sv_nostep == 0.0
            && !self.entity(last).flags.any(Flags::WATER_JUMP);
        if can_climb { self.climb_step(player, origin, velocity, contacts.wall) } else { Ok(()) }
    }

    /// Makes the move from `origin` again a step higher, and keeps it if it comes down on a floor.
    fn climb_step(
        &mut self,
        player: Entity,
        origin: Vec3,
        velocity: Vec3,
        wall: Option<Vec3>,
    ) -> Result {
        let fields = self.entity_mut(player);
        let without_step = (fields.origin, fields.velocity);
        fields.origin = origin;
        let mut contacts =
            self.slide_after(player, Vec3::Z * STEP_HEIGHT, velocity, self.seconds())?;
        let wall = contacts.wall.or(wall);
        if (contacts.floor || contacts.obstructed()) && self.headway(player, origin) < 1.0 / 32.0 {
            contacts = self.squeeze_past(player, velocity)?;
        }
        if let Some(normal) = wall.filter(|_| contacts.obstructed()) {
            rub_against(self.entity_mut(player), normal);
        }
        let descent = f64::from(-STEP_HEIGHT) + f64::from(velocity.z) * self.world.frame_time;
        let landing = self.shove(player, Vec3::new(0.0, 0.0, descent as f32))?;
        let fields = self.entity_mut(player);
        if !is_floor(landing.trace.normal) {
            (fields.origin, fields.velocity) = without_step;
        } else if fields.solid == Solid::BSP {
            fields.land_on(landing.entity.unwrap_or(Entity::WORLD));
        }
        Ok(())
    }

    /// Shoves a player by `offset`, then slides it on the level.
    fn slide_after(
        &mut self,
        player: Entity,
        offset: Vec3,
        velocity: Vec3,
        seconds: f32,
    ) -> Result<Contacts> {
        self.shove(player, offset)?;
        self.entity_mut(player).velocity = velocity.with_z(0.0);
        self.slide(player, seconds)
    }

    fn headway(&self, player: Entity, from: Vec3) -> f32 {
        (from - self.entity(player).origin).truncate().abs().max_element()
    }

    /// Rounding can stop a player dead where two slanted walls join.
    fn squeeze_past(&mut self, player: Entity, velocity: Vec3) -> Result<Contacts> {
        let origin = self.entity(player).origin;
        for nudge in NUDGES {
            let contacts =
                self.slide_after(player, Vec2::from(nudge).extend(0.0), velocity, 0.1)?;
            if self.headway(player, origin) > 4.0 {
                return Ok(contacts);
            }
            self.entity_mut(player).origin = origin;
        }
        Ok(self.wedge(player, Contacts::default()))
    }

    /// Takes a player who is inside something to its last free place, or to one close by.
    fn leave_solid(&mut self, player: Entity) -> Result {
        let &Fields { origin, oldorigin, .. } = self.entity(player);
        if !self.is_stuck(player)? {
            self.entity_mut(player).oldorigin = origin;
            return Ok(());
        }
        let close_by =
            (0..18 * 9i16).map(|n| Vec3::from([n / 3 % 3 - 1, n % 3 - 1, n / 9].map(f32::from)));
        for place in [oldorigin].into_iter().chain(close_by.map(|offset| origin + offset)) {
            self.entity_mut(player).origin = place;
            if !self.is_stuck(player)? {
                return self.link_and_touch(player);
            }
        }
        self.entity_mut(player).origin = origin;
        Ok(())
    }
}

/// The more squarely a player faces a wall, the slower it slides along it.
fn rub_against(player: &mut Fields, normal: Vec3) {
    let facing = normal.dot(angle_vectors(player.v_angle).forward) + 0.5;
    if facing < 0.0 {
        let along = player.velocity - normal * normal.dot(player.velocity);
        player.velocity = (along * (1.0 + facing)).with_z(player.velocity.z);
    }
}
