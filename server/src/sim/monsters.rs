//! How monsters get about: in whole steps that either succeed or leave them where they were.

use super::collision::{link_and_touch, trace_entity};
use super::physics::STEP_HEIGHT;
use crate::defs::math::{step_towards, wrap_angle};
use crate::state::index::AbsBox;
use crate::{Fields, Flags, Obstacles, Result, Server};
use glam::Vec3;
use pegasus_bsp::{Contents, Sweep};
use pegasus_vm::{Entity, truncate};

/// A monster with none of these is falling, and cannot step.
pub(crate) const SUPPORTED: i32 = Flags::ON_GROUND | Flags::FLY | Flags::SWIM;

/// What came of a step.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Refused,
    Taken,
    /// Taken by a monster whose floor was pulled away; it will fall from there.
    OverTheEdge,
}

/// QuakeC's `walkmove`: whether the monster could step `distance` towards `yaw`.
#[doc(alias = "PF_walkmove")]
pub(crate) fn walk_monster(
    server: &mut Server,
    monster: Entity,
    yaw: f32,
    distance: f32,
) -> Result<bool> {
    if !server.entity(monster).flags.any(SUPPORTED) {
        return Ok(false);
    }
    let step = move_step(server, monster, step_towards(yaw, distance))?;
    if step != Step::Refused {
        link_and_touch(server, monster)?;
    }
    if step == Step::OverTheEdge {
        server.entity_mut(monster).flags.remove(Flags::ON_GROUND);
    }
    Ok(step != Step::Refused)
}

#[doc(alias = "SV_movestep")]
fn move_step(server: &mut Server, monster: Entity, offset: Vec3) -> Result<Step> {
    let &Fields { flags, origin, .. } = server.entity(monster);
    if flags.any(Flags::FLY | Flags::SWIM) {
        fly_step(server, monster, origin + offset)
    } else {
        ground_step(server, monster, origin + offset)
    }
}

/// A flyer or swimmer tries to get level with its enemy on the way, and failing that goes flat.
fn fly_step(server: &mut Server, monster: Entity, level_end: Vec3) -> Result<Step> {
    let &Fields { enemy, origin, flags, .. } = server.entity(monster);
    let climb = match origin.z - server.entity(server.vm.check_entity(enemy)?).origin.z {
        _ if enemy == Entity::WORLD => None,
        above if above > 40.0 => Some(-8.0),
        above if above < 30.0 => Some(8.0),
        _ => None,
    };
    for end in
        climb.map(|climb| level_end.with_z(level_end.z + climb)).into_iter().chain([level_end])
    {
        let trace = trace_entity(server, monster, end)?.trace;
        if trace.fraction != 1.0 {
            continue;
        }
        if flags.any(Flags::SWIM) && server.contents(trace.end) == Contents::EMPTY {
            break;
        }
        server.entity_mut(monster).origin = trace.end;
        return Ok(Step::Taken);
    }
    Ok(Step::Refused)
}

/// A walker is lowered onto its destination from a step's height above it.
fn ground_step(server: &mut Server, monster: Entity, level_end: Vec3) -> Result<Step> {
    let &Fields { origin, mins, maxs, flags, .. } = server.entity(monster);
    let top = level_end.z + STEP_HEIGHT;
    let end = level_end.with_z(top - 2.0 * STEP_HEIGHT);
    let lower_from =
        |z| server.trace(&Sweep { start: end.with_z(z), end, mins, maxs }, Obstacles::All, monster);
    let mut hit = lower_from(top)?;
    if hit.trace.start_solid && !hit.trace.all_solid {
        hit = lower_from(top - STEP_HEIGHT)?;
    }
    let floor_is_broken = flags.any(Flags::PARTIAL_GROUND);
    if hit.trace.all_solid
        || hit.trace.start_solid
        || (hit.trace.fraction == 1.0 && !floor_is_broken)
    {
        return Ok(Step::Refused);
    }
    if hit.trace.fraction == 1.0 {
        server.entity_mut(monster).origin = level_end;
        return Ok(Step::OverTheEdge);
    }
    server.entity_mut(monster).origin = hit.trace.end;
    let footing = check_bottom(server, monster)?;
    let fields = server.entity_mut(monster);
    if footing {
        if floor_is_broken {
            fields.flags.remove(Flags::PARTIAL_GROUND);
        }
        fields.groundentity = hit.entity.unwrap_or(Entity::WORLD);
    } else if !floor_is_broken {
        fields.origin = origin;
        return Ok(Step::Refused);
    }
    Ok(Step::Taken)
}

/// QuakeC's `checkbottom`: whether no corner hangs more than a step over the floor at the middle.
#[doc(alias = "SV_CheckBottom")]
pub(crate) fn check_bottom(server: &Server, monster: Entity) -> Result<bool> {
    let fields = server.entity(monster);
    let (low, high) = (fields.origin + fields.mins, fields.origin + fields.maxs);
    let corners = [low, low.with_y(high.y), low.with_x(high.x), high.with_z(low.z)];
    if corners.iter().all(|corner| server.contents(corner.with_z(low.z - 1.0)) == Contents::SOLID) {
        return Ok(true);
    }
    let floor_under = |point: Vec3| -> Result<Option<f32>> {
        let down = Sweep::line(point, point.with_z(low.z - 2.0 * STEP_HEIGHT));
        let trace = server.trace(&down, Obstacles::Brushes, monster)?.trace;
        Ok((trace.fraction != 1.0).then_some(trace.end.z))
    };
    let Some(middle) = floor_under(((low + high) * 0.5).with_z(low.z))? else {
        return Ok(false);
    };
    for corner in corners {
        if floor_under(corner)?.is_none_or(|floor| middle - floor > STEP_HEIGHT) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// QuakeC's `ChangeYaw`: turns `self` towards its `.ideal_yaw`, by at most its `.yaw_speed`.
#[doc(alias = "PF_changeyaw")]
pub(crate) fn change_yaw(server: &mut Server) -> Result {
    let fields = server.entity_mut(server.this()?);
    let (current, speed) = (wrap_angle(fields.angles.y), fields.yaw_speed);
    let turn = match fields.ideal_yaw - current {
        0.0 => return Ok(()),
        turn if turn >= 180.0 => turn - 360.0,
        turn if turn <= -180.0 => turn + 360.0,
        turn => turn,
    };
    let limited = match turn {
        _ if turn > 0.0 && turn > speed => speed,
        _ if turn <= 0.0 && turn < -speed => -speed,
        _ => turn,
    };
    fields.angles.y = wrap_angle(current + limited);
    Ok(())
}

/// Turns towards `yaw` and steps that way. Whether the way is open: a monster that is still
/// turning stays put, yet has found its direction.
#[doc(alias = "SV_StepDirection")]
fn step_direction(server: &mut Server, monster: Entity, yaw: f32, distance: f32) -> Result<bool> {
    server.entity_mut(monster).ideal_yaw = yaw;
    change_yaw(server)?;
    let origin = server.entity(monster).origin;
    let step = move_step(server, monster, step_towards(yaw, distance))?;
    let fields = server.entity_mut(monster);
    if step == Step::OverTheEdge {
        fields.flags.remove(Flags::ON_GROUND);
    }
    let left_to_turn = fields.angles.y - fields.ideal_yaw;
    if left_to_turn > 45.0 && left_to_turn < 315.0 {
        fields.origin = origin;
    }
    link_and_touch(server, monster)?;
    Ok(step != Step::Refused)
}

/// QuakeC's `movetogoal`.
#[doc(alias = "SV_MoveToGoal")]
pub(crate) fn move_to_goal(server: &mut Server, monster: Entity, distance: f32) -> Result {
    let fields = server.entity(monster);
    let (goal, yaw) = (server.vm.check_entity(fields.goalentity)?, fields.ideal_yaw);
    let own = AbsBox::of(fields);
    let reach = AbsBox { low: own.low - distance, high: own.high + distance };
    if fields.enemy != Entity::WORLD && reach.meets(AbsBox::of(server.entity(goal))) {
        return Ok(());
    }
    let restless = server.state.random.draw() & 3 == 1;
    if restless || !step_direction(server, monster, yaw, distance)? {
        new_chase_dir(server, monster, goal, distance)?;
    }
    Ok(())
}

/// Tries the eight compass directions, those towards the goal first and turning back last.
#[doc(alias = "SV_NewChaseDir")]
fn new_chase_dir(server: &mut Server, monster: Entity, goal: Entity, distance: f32) -> Result {
    let fields = server.entity(monster);
    let ahead = wrap_angle(truncate(fields.ideal_yaw / 45.0).wrapping_mul(45) as f32);
    let back = wrap_angle(ahead - 180.0);
    let gap = server.entity(goal).origin - fields.origin;
    let along =
        |gap: f32, up, down| (gap.abs() > 10.0).then_some(if gap > 0.0 { up } else { down });
    let mut straight = [along(gap.x, 0.0, 180.0), along(gap.y, 90.0, 270.0)];
    let diagonal = match straight {
        [Some(0.0), Some(90.0)] => Some(45.0),
        [Some(0.0), Some(_)] => Some(315.0),
        [Some(_), Some(90.0)] => Some(135.0),
        // Not 225: the engine has had this slip since 1996.
        [Some(_), Some(_)] => Some(215.0),
        _ => None,
    };
    let any_open = |server: &mut Server, headings: &[Option<f32>]| -> Result<bool> {
        for &yaw in headings.iter().flatten().filter(|&&yaw| yaw != back) {
            if step_direction(server, monster, yaw, distance)? {
                return Ok(true);
            }
        }
        Ok(false)
    };
    if any_open(server, &[diagonal])? {
        return Ok(());
    }
    let whole = |gap: f32| truncate(gap).wrapping_abs();
    if server.state.random.draw() & 1 == 1 || whole(gap.y) > whole(gap.x) {
        straight.reverse();
    }
    if any_open(server, &[straight[0], straight[1], Some(ahead)])? {
        return Ok(());
    }
    let mut compass: [_; 8] = std::array::from_fn(|index| Some(45.0 * index as f32));
    if server.state.random.draw() & 1 == 0 {
        compass.reverse();
    }
    if any_open(server, &compass)? || step_direction(server, monster, back, distance)? {
        return Ok(());
    }
    server.entity_mut(monster).ideal_yaw = ahead;
    if !check_bottom(server, monster)? {
        server.entity_mut(monster).flags.insert(Flags::PARTIAL_GROUND);
    }
    Ok(())
}
