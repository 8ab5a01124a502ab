//! Moving monsters and items.

use crate::sim::collision::trace_entity;
use crate::sim::mapper_notes::note_floorless;
use crate::sim::monsters::{SUPPORTED, change_yaw, check_bottom, move_to_goal, walk_monster};
use crate::{Builtin, Result, Server};
use pegasus_vm::Entity;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(32, "walkmove", walkmove),
    Builtin::new(34, "droptofloor", droptofloor),
    Builtin::new(40, "checkbottom", checkbottom),
    Builtin::new(49, "ChangeYaw", change_yaw),
    Builtin::new(67, "movetogoal", movetogoal),
    Builtin::new(63, "changepitch", changepitch),
];

fn walkmove(server: &mut Server) -> Result {
    let moved =
        walk_monster(server, server.this()?, server.float_argument(0), server.float_argument(1))?;
    server.answer(f32::from(moved))
}

fn movetogoal(server: &mut Server) -> Result {
    let monster = server.this()?;
    if !server.entity(monster).flags.any(SUPPORTED) {
        return server.answer(0.0f32);
    }
    move_to_goal(server, monster, server.float_argument(0))
}

fn checkbottom(server: &mut Server) -> Result {
    let footing = check_bottom(server, server.entity_argument(0)?)?;
    server.answer(f32::from(footing))
}

fn droptofloor(server: &mut Server) -> Result {
    let entity = server.this()?;
    let origin = server.entity(entity).origin;
    let hit = trace_entity(server, entity, origin.with_z(origin.z - 256.0))?;
    let lands = hit.trace.fraction != 1.0 && !hit.trace.all_solid;
    if lands {
        server.entity_mut(entity).origin = hit.trace.end;
        server.link(entity);
        server.entity_mut(entity).land_on(hit.entity.unwrap_or(Entity::WORLD));
    } else {
        note_floorless(server, entity, &hit);
    }
    server.answer(f32::from(lands))
}

/// Turns an entity towards its `.idealpitch`, by at most its `.pitch_speed`.
fn changepitch(server: &mut Server) -> Result {
    let (entity, speed) = (server.entity_argument(0)?, server.vm.program().field(b"pitch_speed"));
    if let Some(speed) = speed.filter(|_| entity != Entity::WORLD && server.is_live(entity)) {
        let speed: f32 = server.vm.field(entity, speed.offset);
        let fields = server.entity_mut(entity);
        let turn = (fields.idealpitch - fields.angles.x + 180.0).rem_euclid(360.0) - 180.0;
        fields.angles.x = (fields.angles.x + turn.min(speed).max(-speed)).rem_euclid(360.0);
    }
    Ok(())
}
