//! One frame of physics: each entity in turn thinks and moves, as its movetype says.

mod pusher;
mod slide;
mod steering;
mod walk;
mod water;

use crate::census::Kind;
use crate::monsters::SUPPORTED;
use crate::{Flags, MoveType, Phase, Result, Server, fault};
use glam::Vec3;
use pegasus_vm::{Entity, Func, truncate};
use slide::{deflect, is_floor};

/// The tallest ledge that players and monsters walk up.
pub const STEP_HEIGHT: f32 = 18.0;

impl Server {
    pub(crate) fn run_physics(&mut self) -> Result {
        self.globals_mut().other = Entity::WORLD;
        self.enter(self.globals().start_frame, Entity::WORLD)?;
        // Entities added from here on wait for the next frame, unless they reuse a number.
        let end =
            if self.is_frozen() { self.options.clients + 1 } else { self.world.slots.len() as u32 };
        self.census().wake((self.world.time + self.world.frame_time) as f32);
        let mut next = 0;
        while let Some(entity) = self.next_to_run(next).filter(|entity| entity.0 < end) {
            if self.is_live(entity) {
                self.run_entity(entity)?;
            }
            self.census().rest(entity, self.alarm(entity));
            next = entity.0 + 1;
        }
        if self.globals().force_retouch != 0.0 {
            self.globals_mut().force_retouch -= 1.0;
        }
        if !self.is_frozen() {
            self.world.time += self.world.frame_time;
        }
        Ok(())
    }

    /// Most entities are at rest, and running their physics would change nothing.
    #[inline]
    fn next_to_run(&self, least: u32) -> Option<Entity> {
        if least <= self.options.clients || self.globals().force_retouch != 0.0 {
            return Some(Entity(least));
        }
        self.first(Kind::Awake, least)
    }

    #[inline]
    fn run_entity(&mut self, entity: Entity) -> Result {
        if self.globals().force_retouch != 0.0 {
            self.link_and_touch(entity)?;
        }
        match self.entity(entity).movetype {
            _ if self.is_client_slot(entity) => self.run_client(entity),
            MoveType::NONE => self.think(entity).map(drop),
            MoveType::PUSH => self.run_pusher(entity),
            MoveType::STEP => self.run_stepper(entity),
            MoveType::TOSS
            | MoveType::BOUNCE
            | MoveType::GIB
            | MoveType::FLY
            | MoveType::FLY_MISSILE => self.run_projectile(entity),
            MoveType::NOCLIP => self.run_ghost(entity),
            _ => self.refuse_movetype(entity),
        }
    }

    /// Until when [`Self::run_entity`] will change nothing, if the entity's fields stay as they are.
    #[inline]
    fn alarm(&self, entity: Entity) -> f32 {
        const NEVER: f32 = f32::INFINITY;
        let (fields, slot) = (self.entity(entity), &self.world.slots[entity.0 as usize]);
        let lies_still = match fields.movetype {
            _ if slot.freed_at.is_some() => return NEVER,
            // A clock so large that a frame adds nothing to it never arrives, and so never stops.
            MoveType::PUSH if fields.nextthink <= fields.ltime && fields.ltime.abs() < 1e6 => {
                return NEVER;
            }
            MoveType::NONE => true,
            MoveType::STEP => fields.flags.any(SUPPORTED) && water::is_settled(fields, slot),
            MoveType::TOSS | MoveType::BOUNCE => fields.flags.any(Flags::ON_GROUND),
            _ => false,
        };
        match fields.nextthink {
            ..=0.0 if lies_still => NEVER,
            due if lies_still && !due.is_nan() => due,
            _ => f32::NEG_INFINITY,
        }
    }

    fn is_frozen(&self) -> bool {
        self.cvars.tuning.sv_freezenonclients != 0.0
    }

    fn refuse_movetype(&self, entity: Entity) -> Result {
        fault!("{} cannot have movetype {}", self.describe(entity), self.entity(entity).movetype.0)
    }

    /// The length of this frame, where the engine has it in single precision.
    fn seconds(&self) -> f32 {
        self.world.frame_time as f32
    }

    /// Runs the entity's think function if it is due in this frame. Whether it should go on to move.
    #[inline]
    fn think(&mut self, entity: Entity) -> Result<bool> {
        let due = self.entity(entity).nextthink;
        if !is_due(due, self.world.time + self.world.frame_time) {
            return Ok(true);
        }
        self.think_at(
            entity,
            if f64::from(due) < self.world.time { self.world.time } else { due.into() },
        )?;
        Ok(self.is_live(entity))
    }

    fn think_at(&mut self, entity: Entity, time: f64) -> Result {
        let fields = self.entity_mut(entity);
        fields.nextthink = 0.0;
        let think = fields.think;
        if think == Func::NULL {
            fault!("{} has a .nextthink but no .think", self.describe(entity));
        }
        self.globals_mut().time = time as f32;
        self.set_actors((entity, Entity::WORLD));
        self.call_in(Phase::Think, entity, think)
    }

    fn run_client(&mut self, client: Entity) -> Result {
        if !self.is_client(client) {
            return Ok(());
        }
        self.enter(self.globals().player_pre_think, client)?;
        self.limit_velocity(client);
        let movetype = MoveType(truncate(self.entity(client).movetype.0) as f32);
        match movetype {
            MoveType::TOSS | MoveType::BOUNCE | MoveType::GIB => self.run_projectile(client)?,
            _ if !self.think(client)? => return Ok(()),
            MoveType::NONE => {}
            MoveType::WALK => self.phase(Phase::Walk, client, |server| server.walk(client))?,
            MoveType::FLY => _ = self.slide(client, self.seconds())?,
            MoveType::NOCLIP => self.drift(client),
            _ => return self.refuse_movetype(client),
        }
        self.link_and_touch(client)?;
        self.enter(self.globals().player_post_think, client)
    }

    /// Monsters move themselves, so the physics only make them fall.
    #[inline]
    fn run_stepper(&mut self, entity: Entity) -> Result {
        if !self.entity(entity).flags.any(SUPPORTED) {
            self.phase(Phase::Fall, entity, |server| server.drop_stepper(entity))?;
        }
        self.think(entity)?;
        self.cross_surface(entity);
        Ok(())
    }

    fn drop_stepper(&mut self, entity: Entity) -> Result {
        let speed = self.entity(entity).velocity.z;
        self.fall(entity);
        self.limit_velocity(entity);
        self.slide(entity, self.seconds())?;
        self.link_and_touch(entity)?;
        let fast = f64::from(speed) < f64::from(self.cvars.tuning.sv_gravity) * -0.1;
        if fast && self.entity(entity).flags.any(Flags::ON_GROUND) {
            self.engine_sound(entity, b"demon/dland2.wav");
        }
        Ok(())
    }

    #[inline]
    fn run_projectile(&mut self, entity: Entity) -> Result {
        if self.think(entity)? && !self.entity(entity).flags.any(Flags::ON_GROUND) {
            self.phase(Phase::Fly, entity, |server| server.fly(entity))?;
        }
        Ok(())
    }

    fn fly(&mut self, entity: Entity) -> Result {
        self.limit_velocity(entity);
        if !matches!(self.entity(entity).movetype, MoveType::FLY | MoveType::FLY_MISSILE) {
            self.fall(entity);
        }
        self.spin(entity);
        let hit = self.shove(entity, self.entity(entity).velocity * self.seconds())?;
        if hit.trace.fraction == 1.0 || !self.is_live(entity) {
            return Ok(());
        }
        let fields = self.entity_mut(entity);
        let bouncy = fields.movetype == MoveType::BOUNCE;
        fields.velocity =
            deflect(fields.velocity, hit.trace.normal, if bouncy { 1.5 } else { 1.0 });
        if is_floor(hit.trace.normal) && (!bouncy || fields.velocity.z < 60.0) {
            fields.land_on(hit.entity.unwrap_or(Entity::WORLD));
            (fields.velocity, fields.avelocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.cross_surface(entity);
        Ok(())
    }

    fn run_ghost(&mut self, entity: Entity) -> Result {
        if self.think(entity)? {
            self.spin(entity);
            self.drift(entity);
            self.link(entity);
        }
        Ok(())
    }

    fn spin(&mut self, entity: Entity) {
        let seconds = self.seconds();
        let fields = self.entity_mut(entity);
        fields.angles += fields.avelocity * seconds;
    }

    fn drift(&mut self, entity: Entity) {
        let seconds = self.seconds();
        let fields = self.entity_mut(entity);
        fields.origin += fields.velocity * seconds;
    }

    fn fall(&mut self, entity: Entity) {
        let own = self.world.gravity_field.map(|field| self.vm.field::<f32>(entity, field));
        let gravity =
            own.filter(|&scale| scale != 0.0).unwrap_or(1.0) * self.cvars.tuning.sv_gravity;
        let gained = f64::from(gravity) * self.world.frame_time;
        let velocity = &mut self.entity_mut(entity).velocity;
        velocity.z = (f64::from(velocity.z) - gained) as f32;
    }

    fn limit_velocity(&mut self, entity: Entity) {
        let limit = self.cvars.tuning.sv_maxvelocity;
        let fields = self.entity_mut(entity);
        let sound = fields.velocity.is_finite() && fields.origin.is_finite();
        fields.origin = finite(fields.origin);
        fields.velocity = finite(fields.velocity).map(|part| match part {
            _ if part > limit => limit,
            _ if part < -limit => -limit,
            _ => part,
        });
        if !sound {
            self.note("entities whose origin or velocity was not a number", self.describe(entity));
        }
    }
}

/// Whether a `.nextthink` is set, and comes by `horizon`. A NaN is always due.
#[inline]
fn is_due(nextthink: f32, horizon: f64) -> bool {
    !(nextthink <= 0.0 || f64::from(nextthink) > horizon)
}

/// Zeroes the parts that are NaN or infinite.
pub(crate) fn finite(vector: Vec3) -> Vec3 {
    Vec3::select(vector.is_finite_mask(), vector, Vec3::ZERO)
}
