//! One frame of physics: each entity in turn thinks and moves, as its movetype says.

pub(crate) mod client_think;
mod fly_move;
mod pusher;
mod walk;
mod water;

use crate::defs::math::finite;
use crate::sim::collision::link_and_touch;
use crate::sim::monsters::SUPPORTED;
use crate::sim::sound::engine_sound;
use crate::state::index::Set;
use crate::{Engines, Flags, MoveType, Phase, Result, Server, fault};
use fly_move::{clip_velocity, fly_move, is_floor, push_entity};
use glam::Vec3;
use pegasus_vm::{Entity, Fault, FaultKind, Func, truncate};
use pusher::run_pusher;
use walk::walk_move;
use water::check_water_transition;

/// The tallest ledge that players and monsters walk up.
pub const STEP_HEIGHT: f32 = 18.0;

#[doc(alias = "SV_Physics")]
pub(crate) fn run_physics(server: &mut Server) -> Result {
    server.globals_mut().other = Entity::WORLD;
    server.enter(server.globals().start_frame, Entity::WORLD)?;
    // Entities added from here on wait for the next frame, unless they reuse a number.
    let end = if is_frozen(server) {
        server.options.clients + 1
    } else {
        server.state.edicts.len() as u32
    };
    server.index().wake((server.state.time + server.state.frame_time) as f32);
    let mut next = 0;
    while let Some(entity) = next_to_run(server, next).filter(|entity| entity.0 < end) {
        if server.is_live(entity) {
            run_entity(server, entity)?;
            if let Some(transmitter) = &mut server.state.transmitter {
                let (fields, time) = (server.vm.entity(entity), server.state.time);
                transmitter.entities.after_physics(entity, fields, time);
            }
        }
        server.index().sleep(entity, wake_time(server, entity));
        next = entity.0 + 1;
    }
    if server.globals().force_retouch != 0.0 {
        server.globals_mut().force_retouch -= 1.0;
    }
    if !is_frozen(server) {
        server.state.time += server.state.frame_time;
    }
    Ok(())
}

/// Most entities are at rest, and running their physics would change nothing.
#[inline]
fn next_to_run(server: &Server, least: u32) -> Option<Entity> {
    if least <= server.options.clients || server.globals().force_retouch != 0.0 {
        return Some(Entity(least));
    }
    server.first_member(Set::Awake, least)
}

#[inline]
fn run_entity(server: &mut Server, entity: Entity) -> Result {
    if server.globals().force_retouch != 0.0 {
        link_and_touch(server, entity)?;
    }
    let movetype = server.entity(entity).movetype;
    if movetype == MoveType::GIB {
        server.would_stop(Engines::Id, "movetype 11");
    }
    match movetype {
        _ if server.is_client_slot(entity) => run_client(server, entity),
        MoveType::NONE => run_think(server, entity).map(drop),
        MoveType::PUSH => run_pusher(server, entity),
        MoveType::STEP => run_step(server, entity),
        MoveType::TOSS
        | MoveType::BOUNCE
        | MoveType::GIB
        | MoveType::FLY
        | MoveType::FLY_MISSILE => run_toss(server, entity),
        MoveType::NOCLIP => run_noclip(server, entity),
        _ => refuse_movetype(server, entity),
    }
}

/// Until when [`run_entity`] will change nothing, if the entity's fields stay as they are.
#[inline]
fn wake_time(server: &Server, entity: Entity) -> f32 {
    const NEVER: f32 = f32::INFINITY;
    let (fields, cached) = (server.entity(entity), &server.cache.points[entity.0 as usize]);
    let lies_still = match fields.movetype {
        _ if !server.is_live(entity) => return NEVER,
        // A clock so large that a frame adds nothing to it never arrives, and so never stops.
        MoveType::PUSH if fields.nextthink <= fields.ltime && fields.ltime.abs() < 1e6 => {
            return NEVER;
        }
        MoveType::NONE => true,
        MoveType::STEP => fields.flags.any(SUPPORTED) && water::is_settled(fields, cached),
        MoveType::TOSS | MoveType::BOUNCE => fields.flags.any(Flags::ON_GROUND),
        _ => false,
    };
    match fields.nextthink {
        ..=0.0 if lies_still => NEVER,
        due if lies_still && !due.is_nan() => due,
        _ => f32::NEG_INFINITY,
    }
}

fn is_frozen(server: &Server) -> bool {
    server.state.cvars.tuning.sv_freezenonclients != 0.0
}

fn refuse_movetype(server: &Server, entity: Entity) -> Result {
    fault!("{} cannot have movetype {}", server.describe(entity), server.entity(entity).movetype.0)
}

/// The length of this frame, where the engine has it in single precision.
fn frame_seconds(server: &Server) -> f32 {
    server.state.frame_time as f32
}

/// Runs the entity's think function if it is due in this frame. Whether it should go on to move.
#[inline]
#[doc(alias = "SV_RunThink")]
fn run_think(server: &mut Server, entity: Entity) -> Result<bool> {
    let due = server.entity(entity).nextthink;
    if !is_due(due, server.state.time + server.state.frame_time) {
        return Ok(true);
    }
    let time = if f64::from(due) < server.state.time { server.state.time } else { due.into() };
    let frame = server.entity(entity).frame;
    if let Some(transmitter) = &mut server.state.transmitter {
        transmitter.entities.before_think(entity, time as f32, frame);
    }
    think_at(server, entity, time)?;
    Ok(server.is_live(entity))
}

fn think_at(server: &mut Server, entity: Entity, time: f64) -> Result {
    let fields = server.entity_mut(entity);
    fields.nextthink = 0.0;
    let think = fields.think;
    server.globals_mut().time = time as f32;
    server.set_actors((entity, Entity::WORLD));
    if think == Func::NULL {
        let message = format!("{} has a .nextthink but no .think", server.describe(entity));
        return Err(Fault::of_kind(FaultKind::NullFunction, message));
    }
    server.call_in(Phase::Think, entity, think)
}

#[doc(alias = "SV_Physics_Client")]
fn run_client(server: &mut Server, client: Entity) -> Result {
    if !server.is_client(client) {
        return Ok(());
    }
    server.enter(server.globals().player_pre_think, client)?;
    check_velocity(server, client);
    let movetype = MoveType(truncate(server.entity(client).movetype.0) as f32);
    match movetype {
        MoveType::TOSS | MoveType::BOUNCE | MoveType::GIB => run_toss(server, client)?,
        _ if !run_think(server, client)? => return Ok(()),
        MoveType::NONE => {}
        MoveType::WALK => server.phase(Phase::Walk, client, |server| walk_move(server, client))?,
        MoveType::FLY => _ = fly_move(server, client, frame_seconds(server))?,
        MoveType::NOCLIP => drift(server, client),
        _ => return refuse_movetype(server, client),
    }
    link_and_touch(server, client)?;
    server.enter(server.globals().player_post_think, client)
}

/// Monsters move themselves, so the physics only make them fall.
#[inline]
#[doc(alias = "SV_Physics_Step")]
fn run_step(server: &mut Server, entity: Entity) -> Result {
    if !server.entity(entity).flags.any(SUPPORTED) {
        server.phase(Phase::Fall, entity, |server| free_fall(server, entity))?;
    }
    run_think(server, entity)?;
    check_water_transition(server, entity);
    Ok(())
}

fn free_fall(server: &mut Server, entity: Entity) -> Result {
    let speed = server.entity(entity).velocity.z;
    add_gravity(server, entity);
    check_velocity(server, entity);
    fly_move(server, entity, frame_seconds(server))?;
    link_and_touch(server, entity)?;
    let fast = f64::from(speed) < f64::from(server.state.cvars.tuning.sv_gravity) * -0.1;
    if fast && server.entity(entity).flags.any(Flags::ON_GROUND) {
        engine_sound(server, entity, b"demon/dland2.wav");
    }
    Ok(())
}

#[inline]
#[doc(alias = "SV_Physics_Toss")]
fn run_toss(server: &mut Server, entity: Entity) -> Result {
    if run_think(server, entity)? && !server.entity(entity).flags.any(Flags::ON_GROUND) {
        server.phase(Phase::Fly, entity, |server| toss(server, entity))?;
    }
    Ok(())
}

fn toss(server: &mut Server, entity: Entity) -> Result {
    check_velocity(server, entity);
    if !matches!(server.entity(entity).movetype, MoveType::FLY | MoveType::FLY_MISSILE) {
        add_gravity(server, entity);
    }
    spin(server, entity);
    let hit = push_entity(server, entity, server.entity(entity).velocity * frame_seconds(server))?;
    if hit.trace.fraction == 1.0 || !server.is_live(entity) {
        return Ok(());
    }
    let fields = server.entity_mut(entity);
    let bouncy = fields.movetype == MoveType::BOUNCE;
    fields.velocity =
        clip_velocity(fields.velocity, hit.trace.normal, if bouncy { 1.5 } else { 1.0 });
    if is_floor(hit.trace.normal) && (!bouncy || fields.velocity.z < 60.0) {
        fields.land_on(hit.entity.unwrap_or(Entity::WORLD));
        (fields.velocity, fields.avelocity) = (Vec3::ZERO, Vec3::ZERO);
    }
    check_water_transition(server, entity);
    Ok(())
}

#[doc(alias = "SV_Physics_Noclip")]
fn run_noclip(server: &mut Server, entity: Entity) -> Result {
    if run_think(server, entity)? {
        spin(server, entity);
        drift(server, entity);
        server.link(entity);
    }
    Ok(())
}

fn spin(server: &mut Server, entity: Entity) {
    let seconds = frame_seconds(server);
    let fields = server.entity_mut(entity);
    fields.angles += fields.avelocity * seconds;
}

fn drift(server: &mut Server, entity: Entity) {
    let seconds = frame_seconds(server);
    let fields = server.entity_mut(entity);
    fields.origin += fields.velocity * seconds;
}

#[doc(alias = "SV_AddGravity")]
fn add_gravity(server: &mut Server, entity: Entity) {
    let own = server.cache.gravity_field.map(|field| server.vm.field::<f32>(entity, field));
    let gravity =
        own.filter(|&scale| scale != 0.0).unwrap_or(1.0) * server.state.cvars.tuning.sv_gravity;
    let gained = f64::from(gravity) * server.state.frame_time;
    let velocity = &mut server.entity_mut(entity).velocity;
    velocity.z = (f64::from(velocity.z) - gained) as f32;
}

#[doc(alias = "SV_CheckVelocity")]
fn check_velocity(server: &mut Server, entity: Entity) {
    let limit = server.state.cvars.tuning.sv_maxvelocity;
    let fields = server.entity_mut(entity);
    let sound = fields.velocity.is_finite() && fields.origin.is_finite();
    fields.origin = finite(fields.origin);
    fields.velocity = finite(fields.velocity).map(|part| match part {
        _ if part > limit => limit,
        _ if part < -limit => -limit,
        _ => part,
    });
    if !sound {
        server.note("entities whose origin or velocity was not a number", server.describe(entity));
    }
}

/// Whether a `.nextthink` is set, and comes by `horizon`. A NaN is always due.
#[inline]
fn is_due(nextthink: f32, horizon: f64) -> bool {
    !(nextthink <= 0.0 || f64::from(nextthink) > horizon)
}
