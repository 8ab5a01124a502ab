//! Doors, lifts and trains: they pass through the world, and carry or crush what is in their way.

use super::fly_move::push_entity;
use super::{frame_seconds, think_at};
use crate::sim::collision::{is_stuck, link_and_touch};
use crate::state::index::{AbsBox, Set};
use crate::{Fields, Flags, MoveType, Phase, Result, Server, Solid};
use glam::Vec3;
use pegasus_vm::{Entity, Func};

/// A pusher keeps its own clock, `.ltime`, which stops while it is blocked.
#[inline]
#[doc(alias = "SV_Physics_Pusher")]
pub(super) fn run_pusher(server: &mut Server, pusher: Entity) -> Result {
    let &Fields { ltime, nextthink, velocity, .. } = server.entity(pusher);
    let arrives = f64::from(nextthink) < f64::from(ltime) + server.state.frame_time;
    let seconds = if arrives { (nextthink - ltime).max(0.0) } else { frame_seconds(server) };
    if seconds != 0.0 {
        server.entity_mut(pusher).ltime += seconds;
        if velocity != Vec3::ZERO {
            server.phase(Phase::Push, pusher, |server| push_move(server, pusher, seconds))?;
        }
    }
    if nextthink > ltime && nextthink <= server.entity(pusher).ltime {
        think_at(server, pusher, server.state.time)?;
    }
    Ok(())
}

/// Moves a pusher and all that it carries, or, if one of them cannot go, none.
#[doc(alias = "SV_PushMove")]
fn push_move(server: &mut Server, pusher: Entity, seconds: f32) -> Result {
    let fields = server.entity_mut(pusher);
    let (origin, offset) = (fields.origin, fields.velocity * seconds);
    let destination =
        AbsBox { low: (fields.absmin + offset).into(), high: (fields.absmax + offset).into() };
    fields.origin += offset;
    server.link(pusher);
    server.state.counters.searched += server.state.edicts.len() as u64;
    if !may_push(server, pusher, destination)? {
        return Ok(());
    }
    let mut moved = Vec::new();
    let mut last = Entity::WORLD;
    while let Some(entity) = next_in_the_way(server, pusher, destination, last)? {
        last = entity;
        let from = server.entity(entity).origin;
        moved.push((entity, from));
        if carry(server, pusher, entity, offset)? {
            continue;
        }
        server.entity_mut(entity).origin = from;
        link_and_touch(server, entity)?;
        server.entity_mut(pusher).origin = origin;
        server.link(pusher);
        server.entity_mut(pusher).ltime -= seconds;
        let blocked = server.entity(pusher).blocked;
        if blocked != Func::NULL {
            server.set_actors((pusher, entity));
            server.call_in(Phase::Touch, pusher, blocked)?;
        }
        for (entity, from) in moved {
            server.entity_mut(entity).origin = from;
            server.link(entity);
        }
        break;
    }
    Ok(())
}

/// A quick test, as most pushers meet nothing and carry nothing. The index does not list what
/// stands on the world, so a moving world always passes.
fn may_push(server: &Server, pusher: Entity, destination: AbsBox) -> Result<bool> {
    let mut is_near = pusher == Entity::WORLD;
    server.index().meeting(Set::Pushable, destination, Entity::WORLD, |_| is_near = true);
    server.spend(server.state.edicts.len())?;
    let mut riders = server.members_after(Set::Rider, Entity::WORLD);
    Ok(is_near || riders.any(|rider| rides(server, rider, pusher)))
}

/// The first entity after `last` that rides the pusher, or that its move has left in a solid.
fn next_in_the_way(
    server: &Server,
    pusher: Entity,
    destination: AbsBox,
    last: Entity,
) -> Result<Option<Entity>> {
    for entity in server.members_after(Set::Pushable, last).filter(|&entity| server.is_live(entity))
    {
        if rides(server, entity, pusher)
            || (destination.overlaps(AbsBox::of(server.entity(entity)))
                && is_stuck(server, entity)?)
        {
            return Ok(Some(entity));
        }
    }
    Ok(None)
}

fn rides(server: &Server, entity: Entity, pusher: Entity) -> bool {
    let fields = server.entity(entity);
    fields.groundentity == pusher && fields.flags.any(Flags::ON_GROUND) && server.is_live(entity)
}

/// Moves an entity along with the pusher. Whether it has stopped being in the way.
fn carry(server: &mut Server, pusher: Entity, entity: Entity, offset: Vec3) -> Result<bool> {
    let fields = server.entity_mut(entity);
    if fields.movetype != MoveType::WALK {
        fields.flags.remove(Flags::ON_GROUND);
    }
    let solid = server.entity(pusher).solid;
    if matches!(solid, Solid::BSP | Solid::BBOX | Solid::SLIDE_BOX) {
        server.entity_mut(pusher).solid = Solid::NOT;
        push_entity(server, entity, offset)?;
        server.entity_mut(pusher).solid = solid;
    }
    let stuck = is_stuck(server, entity)?;
    let fields = server.entity_mut(entity);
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
