//! Moving monsters and items.

use crate::monsters::SUPPORTED;
use crate::{Builtin, Result, Server};
use pegasus_vm::Entity;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(32, "walkmove", walkmove),
    Builtin::new(34, "droptofloor", droptofloor),
    Builtin::new(40, "checkbottom", checkbottom),
    Builtin::new(49, "ChangeYaw", Server::turn_self),
    Builtin::new(67, "movetogoal", movetogoal),
];

fn walkmove(server: &mut Server) -> Result {
    let moved =
        server.walk_monster(server.this()?, server.float_argument(0), server.float_argument(1))?;
    server.answer(f32::from(moved))
}

fn movetogoal(server: &mut Server) -> Result {
    let monster = server.this()?;
    if !server.entity(monster).flags.any(SUPPORTED) {
        return server.answer(0.0f32);
    }
    server.chase_goal(monster, server.float_argument(0))
}

fn checkbottom(server: &mut Server) -> Result {
    let footing = server.has_footing(server.entity_argument(0)?)?;
    server.answer(f32::from(footing))
}

fn droptofloor(server: &mut Server) -> Result {
    let entity = server.this()?;
    let origin = server.entity(entity).origin;
    let hit = server.trace_entity(entity, origin.with_z(origin.z - 256.0))?;
    let lands = hit.trace.fraction != 1.0 && !hit.trace.all_solid;
    if lands {
        server.entity_mut(entity).origin = hit.trace.end;
        server.link(entity);
        server.entity_mut(entity).land_on(hit.entity.unwrap_or(Entity::WORLD));
    } else {
        server.note_floorless(entity, hit.trace.all_solid);
    }
    server.answer(f32::from(lands))
}
