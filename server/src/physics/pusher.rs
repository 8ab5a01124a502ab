//! Doors, lifts and trains: they pass through the world, and carry or crush what is in their way.

use crate::census::{Extent, Kind};
use crate::{Fields, Flags, MoveType, Phase, Result, Server, Solid};
use glam::Vec3;
use pegasus_vm::{Entity, Func};

impl Server {
    /// A pusher keeps its own clock, `.ltime`, which stops while it is blocked.
    #[inline]
    pub(super) fn run_pusher(&mut self, pusher: Entity) -> Result {
        let &Fields { ltime, nextthink, velocity, .. } = self.entity(pusher);
        let arrives = f64::from(nextthink) < f64::from(ltime) + self.world.frame_time;
        let seconds = if arrives { (nextthink - ltime).max(0.0) } else { self.seconds() };
        if seconds != 0.0 {
            self.entity_mut(pusher).ltime += seconds;
            if velocity != Vec3::ZERO {
                self.phase(Phase::Push, pusher, |server| server.push(pusher, seconds))?;
            }
        }
        if nextthink > ltime && nextthink <= self.entity(pusher).ltime {
            self.think_at(pusher, self.world.time)?;
        }
        Ok(())
    }

    /// Moves a pusher and all that it carries, or, if one of them cannot go, none.
    fn push(&mut self, pusher: Entity, seconds: f32) -> Result {
        let fields = self.entity_mut(pusher);
        let (origin, offset) = (fields.origin, fields.velocity * seconds);
        let destination =
            Extent { low: (fields.absmin + offset).into(), high: (fields.absmax + offset).into() };
        fields.origin += offset;
        self.link(pusher);
        self.counters.searched += self.world.slots.len() as u64;
        if !self.may_push(pusher, destination)? {
            return Ok(());
        }
        let mut moved = Vec::new();
        let mut last = Entity::WORLD;
        while let Some(entity) = self.next_in_the_way(pusher, destination, last)? {
            last = entity;
            let from = self.entity(entity).origin;
            moved.push((entity, from));
            if self.carry(pusher, entity, offset)? {
                continue;
            }
            self.entity_mut(entity).origin = from;
            self.link_and_touch(entity)?;
            self.entity_mut(pusher).origin = origin;
            self.link(pusher);
            self.entity_mut(pusher).ltime -= seconds;
            let blocked = self.entity(pusher).blocked;
            if blocked != Func::NULL {
                self.set_actors((pusher, entity));
                self.call_in(Phase::Touch, pusher, blocked)?;
            }
            for (entity, from) in moved {
                self.entity_mut(entity).origin = from;
                self.link(entity);
            }
            break;
        }
        Ok(())
    }

    /// Most pushers meet nothing and carry nothing. The census does not list the world's riders.
    fn may_push(&self, pusher: Entity, destination: Extent) -> Result<bool> {
        let mut is_near = pusher == Entity::WORLD;
        self.census().meeting(Kind::Cargo, destination, Entity::WORLD, |_| is_near = true);
        self.spend(self.world.slots.len())?;
        let mut riders = self.all_after(Kind::Rider, Entity::WORLD);
        Ok(is_near || riders.any(|rider| self.rides(rider, pusher)))
    }

    /// The first entity after `last` that rides the pusher, or that its move has left in a solid.
    fn next_in_the_way(
        &self,
        pusher: Entity,
        destination: Extent,
        last: Entity,
    ) -> Result<Option<Entity>> {
        for entity in self.all_after(Kind::Cargo, last).filter(|&entity| self.is_live(entity)) {
            if self.rides(entity, pusher)
                || (destination.overlaps(Extent::of(self.entity(entity)))
                    && self.is_stuck(entity)?)
            {
                return Ok(Some(entity));
            }
        }
        Ok(None)
    }

    fn rides(&self, entity: Entity, pusher: Entity) -> bool {
        let fields = self.entity(entity);
        fields.groundentity == pusher && fields.flags.any(Flags::ON_GROUND) && self.is_live(entity)
    }

    /// Moves an entity along with the pusher. Whether it has stopped being in the way.
    fn carry(&mut self, pusher: Entity, entity: Entity, offset: Vec3) -> Result<bool> {
        let fields = self.entity_mut(entity);
        if fields.movetype != MoveType::WALK {
            fields.flags.remove(Flags::ON_GROUND);
        }
        let solid = self.entity(pusher).solid;
        if matches!(solid, Solid::BSP | Solid::BBOX | Solid::SLIDE_BOX) {
            self.entity_mut(pusher).solid = Solid::NOT;
            self.shove(entity, offset)?;
            self.entity_mut(pusher).solid = solid;
        }
        let stuck = self.is_stuck(entity)?;
        let fields = self.entity_mut(entity);
        if !stuck || fields.mins.x == fields.maxs.x {
            return Ok(true);
        }
        // A corpse or an item is squashed to a point rather than stop a door.
        let squashed = matches!(fields.solid, Solid::NOT | Solid::TRIGGER);
        if squashed {
            fields.mins = Vec3::ZERO.with_z(fields.mins.z);
            fields.maxs = fields.mins;
        }
        Ok(squashed)
    }
}
