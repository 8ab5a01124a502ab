//! A player on foot: gravity, stairs, and getting out of tight places.

use super::fly_move::{Contacts, fly_move, is_floor, push_entity, stop_dead};
use super::water::check_water;
use super::{STEP_HEIGHT, add_gravity, frame_seconds};
use crate::sim::collision::{is_stuck, link_and_touch};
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

#[doc(alias = "SV_WalkMove")]
pub(super) fn walk_move(server: &mut Server, player: Entity) -> Result {
    let swimming = check_water(server, player);
    if !swimming && !server.entity(player).flags.any(Flags::WATER_JUMP) {
        add_gravity(server, player);
    }
    check_stuck(server, player)?;
    let fields = server.entity_mut(player);
    let &mut Fields { origin, velocity, flags, .. } = fields;
    fields.flags.remove(Flags::ON_GROUND);
    let contacts = fly_move(server, player, frame_seconds(server))?;
    if !contacts.obstructed() {
        return Ok(());
    }
    let fields = server.entity(player);
    // The engine asks this of the last client that it moved, not of this one.
    let last = server.clients().next_back().unwrap_or(player);
    let can_climb = (flags.any(Flags::ON_GROUND) || fields.waterlevel != 0.0)
        && fields.movetype == MoveType::WALK
        && server.state.cvars.tuning.sv_nostep == 0.0
        && !server.entity(last).flags.any(Flags::WATER_JUMP);
    if can_climb { climb_step(server, player, origin, velocity, contacts.wall) } else { Ok(()) }
}

/// Makes the move from `origin` again a step higher, and keeps it if it comes down on a floor.
fn climb_step(
    server: &mut Server,
    player: Entity,
    origin: Vec3,
    velocity: Vec3,
    wall: Option<Vec3>,
) -> Result {
    let fields = server.entity_mut(player);
    let without_step = (fields.origin, fields.velocity);
    fields.origin = origin;
    let mut contacts =
        slide_after(server, player, Vec3::Z * STEP_HEIGHT, velocity, frame_seconds(server))?;
    let wall = contacts.wall.or(wall);
    if (contacts.floor || contacts.obstructed()) && headway(server, player, origin) < 1.0 / 32.0 {
        contacts = try_unstick(server, player, velocity)?;
    }
    if let Some(normal) = wall.filter(|_| contacts.obstructed()) {
        wall_friction(server.entity_mut(player), normal);
    }
    let descent = f64::from(-STEP_HEIGHT) + f64::from(velocity.z) * server.state.frame_time;
    let landing = push_entity(server, player, Vec3::new(0.0, 0.0, descent as f32))?;
    let fields = server.entity_mut(player);
    if !is_floor(landing.trace.normal) {
        (fields.origin, fields.velocity) = without_step;
    } else if fields.solid == Solid::BSP {
        fields.land_on(landing.entity.unwrap_or(Entity::WORLD));
    }
    Ok(())
}

/// Shoves a player by `offset`, then slides it on the level.
fn slide_after(
    server: &mut Server,
    player: Entity,
    offset: Vec3,
    velocity: Vec3,
    seconds: f32,
) -> Result<Contacts> {
    push_entity(server, player, offset)?;
    server.entity_mut(player).velocity = velocity.with_z(0.0);
    fly_move(server, player, seconds)
}

fn headway(server: &Server, player: Entity, from: Vec3) -> f32 {
    (from - server.entity(player).origin).truncate().abs().max_element()
}

/// Rounding can stop a player dead where two slanted walls join.
#[doc(alias = "SV_TryUnstick")]
fn try_unstick(server: &mut Server, player: Entity, velocity: Vec3) -> Result<Contacts> {
    let origin = server.entity(player).origin;
    for nudge in NUDGES {
        let contacts = slide_after(server, player, Vec2::from(nudge).extend(0.0), velocity, 0.1)?;
        if headway(server, player, origin) > 4.0 {
            return Ok(contacts);
        }
        server.entity_mut(player).origin = origin;
    }
    Ok(stop_dead(server, player, Contacts::default()))
}

/// Takes a player who is inside something to its last free place, or to one close by.
#[doc(alias = "SV_CheckStuck")]
fn check_stuck(server: &mut Server, player: Entity) -> Result {
    let &Fields { origin, oldorigin, .. } = server.entity(player);
    if !is_stuck(server, player)? {
        server.entity_mut(player).oldorigin = origin;
        return Ok(());
    }
    let close_by =
        (0..18 * 9i16).map(|n| Vec3::from([n / 3 % 3 - 1, n % 3 - 1, n / 9].map(f32::from)));
    for place in [oldorigin].into_iter().chain(close_by.map(|offset| origin + offset)) {
        server.entity_mut(player).origin = place;
        if !is_stuck(server, player)? {
            return link_and_touch(server, player);
        }
    }
    server.entity_mut(player).origin = origin;
    Ok(())
}

/// The more squarely a player faces a wall, the slower it slides along it.
#[doc(alias = "SV_WallFriction")]
fn wall_friction(player: &mut Fields, normal: Vec3) {
    let facing = normal.dot(angle_vectors(player.v_angle).forward) + 0.5;
    if facing < 0.0 {
        let along = player.velocity - normal * normal.dot(player.velocity);
        player.velocity = (along * (1.0 + facing)).with_z(player.velocity.z);
    }
}
