//! A player's own movement: the keys that it holds become its velocity and angles.

use crate::defs::math::direction_and_length;
use crate::{Axes, Fields, Flags, MoveType, Obstacles, Result, Server, angle_vectors};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_vm::{Entity, truncate};

/// In the air a player gains speed only up to this, along the direction wished for.
const AIR_SPEED: f32 = 30.0;

/// `wish`, which is forward, right and up, turned to the way that `angles` face, without its up.
fn turned(wish: Vec3, angles: Vec3) -> Vec3 {
    let Axes { forward, right, .. } = angle_vectors(angles);
    forward * wish.x + right * wish.y
}

/// Adds at most `gain` along `direction`, and no more than the `shortfall`.
#[doc(alias = "SV_Accelerate", alias = "SV_AirAccelerate")]
fn accelerate(velocity: &mut Vec3, direction: Vec3, shortfall: f32, gain: f64) {
    if shortfall > 0.0 || shortfall.is_nan() {
        let gain = gain as f32;
        *velocity += direction * if gain > shortfall { shortfall } else { gain };
    }
}

/// `speed` less `loss`, but not below 0.
fn slowed(speed: f32, loss: f64) -> f32 {
    let left = (f64::from(speed) - loss) as f32;
    if left < 0.0 { 0.0 } else { left }
}

#[doc(alias = "SV_ClientThink")]
pub(crate) fn client_think(server: &mut Server, player: Entity, wish: Vec3) -> Result {
    let (time, frame_time) = (server.state.time, server.state.frame_time);
    let fields: &mut Fields = server.vm.entity_mut(player);
    if fields.movetype == MoveType::NONE {
        return Ok(());
    }
    let (kick, strength) = direction_and_length(fields.punchangle);
    fields.punchangle = kick * slowed(strength, 10.0 * frame_time);
    if fields.health <= 0.0 {
        return Ok(());
    }
    // A dedicated server leans players by no angle at all, yet to one side, and `if` tells -0 from 0.
    let leans_left = fields.velocity.dot(angle_vectors(fields.angles).right) < 0.0;
    fields.angles.z = if leans_left { -0.0 } else { 0.0 };
    if fields.fixangle == 0.0 {
        let view = fields.v_angle + fields.punchangle;
        (fields.angles.x, fields.angles.y) = (-view.x / 3.0, view.y);
    }
    let noclip = fields.movetype == MoveType::NOCLIP;
    if fields.flags.any(Flags::WATER_JUMP) {
        if time > f64::from(fields.teleport_time) || fields.waterlevel == 0.0 {
            fields.flags.remove(Flags::WATER_JUMP);
            fields.teleport_time = 0.0;
        }
        fields.velocity = fields.movedir.with_z(fields.velocity.z);
    } else if noclip && server.state.cvars.tuning.sv_altnoclip != 0.0 {
        let mut velocity = turned(wish, fields.v_angle);
        velocity.z += wish.z * 2.0;
        let ((direction, speed), most) =
            (direction_and_length(velocity), server.state.cvars.tuning.sv_maxspeed);
        fields.velocity = if speed > most { direction * most } else { velocity };
    } else if fields.waterlevel >= 2.0 && !noclip {
        water_move(server, player, wish);
    } else {
        air_move(server, player, wish)?;
    }
    Ok(())
}

/// A velocity and its speed, cut down to `sv_maxspeed`.
fn within_max_speed(server: &Server, velocity: Vec3) -> (Vec3, f32) {
    let (speed, most) = (velocity.length(), server.state.cvars.tuning.sv_maxspeed);
    if speed > most { (velocity * (most / speed), most) } else { (velocity, speed) }
}

#[doc(alias = "SV_WaterMove")]
fn water_move(server: &mut Server, player: Entity, wish: Vec3) {
    let (tuning, frame_time) = (&server.state.cvars.tuning, server.state.frame_time);
    let mut wanted = turned(wish, server.entity(player).v_angle);
    wanted.z += if wish == Vec3::ZERO { -60.0 } else { wish.z };
    let (wanted, full_speed) = within_max_speed(server, wanted);
    let wanted_speed = (f64::from(full_speed) * 0.7) as f32;
    let velocity = &mut server.vm.entity_mut::<Fields>(player).velocity;
    let speed = velocity.length();
    let dragged = slowed(speed, frame_time * f64::from(speed) * f64::from(tuning.sv_friction));
    if speed != 0.0 {
        *velocity *= dragged / speed;
    }
    let gain = f64::from(tuning.sv_accelerate * wanted_speed) * frame_time;
    accelerate(velocity, direction_and_length(wanted).0, wanted_speed - dragged, gain);
}

/// On the ground or in the air.
#[doc(alias = "SV_AirMove")]
fn air_move(server: &mut Server, player: Entity, mut wish: Vec3) -> Result {
    let &Fields { teleport_time, angles, movetype, flags, .. } = server.entity(player);
    // Nobody backs into the teleporter that they just came out of.
    if server.state.time < f64::from(teleport_time) && wish.x < 0.0 {
        wish.x = 0.0;
    }
    let walking = MoveType(truncate(movetype.0) as f32) == MoveType::WALK;
    let wanted = turned(wish, angles).with_z(if walking { 0.0 } else { wish.z });
    let (limited, speed) = within_max_speed(server, wanted);
    let (rate, frame_time) = (server.state.cvars.tuning.sv_accelerate, server.state.frame_time);
    let (direction, target, gain) = if movetype == MoveType::NOCLIP {
        server.entity_mut(player).velocity = limited;
        return Ok(());
    } else if flags.any(Flags::ON_GROUND) {
        user_friction(server, player)?;
        (direction_and_length(wanted).0, speed, f64::from(rate) * frame_time * f64::from(speed))
    } else {
        let (direction, length) = direction_and_length(limited);
        (direction, length.min(AIR_SPEED), f64::from(rate * speed) * frame_time)
    };
    let velocity = &mut server.entity_mut(player).velocity;
    accelerate(velocity, direction, target - velocity.dot(direction), gain);
    Ok(())
}

/// Ground friction, which is stronger just before a drop.
#[doc(alias = "SV_UserFriction")]
fn user_friction(server: &mut Server, player: Entity) -> Result {
    let &Fields { origin, velocity, mins, .. } = server.entity(player);
    let speed = velocity.truncate().length();
    if speed == 0.0 {
        return Ok(());
    }
    let ahead = (origin + velocity / speed * 16.0).with_z(origin.z + mins.z);
    let ground = server.trace(
        &Sweep::line(ahead, ahead.with_z(ahead.z - 34.0)),
        Obstacles::Brushes,
        player,
    )?;
    let tuning = &server.state.cvars.tuning;
    let friction =
        tuning.sv_friction * if ground.trace.fraction == 1.0 { tuning.edgefriction } else { 1.0 };
    let loss =
        server.state.frame_time * f64::from(speed.max(tuning.sv_stopspeed)) * f64::from(friction);
    server.entity_mut(player).velocity *= slowed(speed, loss) / speed;
    Ok(())
}
