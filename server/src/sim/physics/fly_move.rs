//! The basic moves: straight until something is hit, or sliding along what is hit.

use crate::sim::collision::{impact, link_and_touch, trace_entity};
use crate::{Hit, MoveType, Obstacles, Result, Server, Solid};
use glam::Vec3;
use pegasus_vm::Entity;

/// How many surfaces one move may meet.
const BUMPS: usize = 4;

pub(super) fn is_floor(normal: Vec3) -> bool {
    normal.z > 0.7
}

/// Takes out the part of `velocity` that goes into a surface, `rebound` times over.
#[doc(alias = "ClipVelocity")]
pub(super) fn clip_velocity(velocity: Vec3, normal: Vec3, rebound: f32) -> Vec3 {
    let deflected = velocity - normal * (velocity.dot(normal) * rebound);
    deflected.map(|part| if part.abs() < 0.1 { 0.0 } else { part })
}

/// What a slide ran into.
#[derive(Clone, Copy, Default)]
pub(super) struct Contacts {
    pub(super) floor: bool,
    /// The normal of the last upright surface.
    pub(super) wall: Option<Vec3>,
    /// Stopped dead, inside a solid or in a corner.
    pub(super) stopped: bool,
}

impl Contacts {
    pub(super) fn obstructed(self) -> bool {
        self.wall.is_some() || self.stopped
    }
}

/// A velocity that goes into none of `surfaces`: `entry` along one of them, or else `current`
/// along the crease between two.
fn slide_along(entry: Vec3, current: Vec3, surfaces: &[Vec3]) -> Option<Vec3> {
    let along = |index: usize| {
        let velocity = clip_velocity(entry, surfaces[index], 1.0);
        let enters = |other: usize| other != index && velocity.dot(surfaces[other]) < 0.0;
        (!(0..surfaces.len()).any(enters)).then_some(velocity)
    };
    (0..surfaces.len()).find_map(along).or_else(|| {
        let [first, second] = *surfaces else { return None };
        let crease = first.cross(second);
        Some(crease * crease.dot(current))
    })
}

/// Moves an entity by its velocity for `seconds`, sliding along what it meets.
#[doc(alias = "SV_FlyMove")]
pub(super) fn fly_move(server: &mut Server, entity: Entity, mut seconds: f32) -> Result<Contacts> {
    let mut contacts = Contacts::default();
    let intended = server.entity(entity).velocity;
    // The surfaces met since it last made headway, and its velocity then.
    let (mut surfaces, mut count, mut entry) = ([Vec3::ZERO; BUMPS], 0, intended);
    for _ in 0..BUMPS {
        let (origin, velocity) = (server.entity(entity).origin, server.entity(entity).velocity);
        if velocity == Vec3::ZERO {
            break;
        }
        let Hit { trace, entity: obstacle } =
            trace_entity(server, entity, origin + velocity * seconds)?;
        if trace.all_solid {
            return Ok(stop_dead(server, entity, contacts));
        }
        if trace.fraction > 0.0 {
            server.entity_mut(entity).origin = trace.end;
            (count, entry) = (0, velocity);
        }
        let Some(obstacle) = obstacle.filter(|_| trace.fraction != 1.0) else { break };
        if is_floor(trace.normal) {
            contacts.floor = true;
            if server.entity(obstacle).solid == Solid::BSP {
                server.entity_mut(entity).land_on(obstacle);
            }
        } else if trace.normal.z == 0.0 {
            contacts.wall = Some(trace.normal);
        }
        impact(server, entity, obstacle)?;
        if !server.is_live(entity) {
            break;
        }
        seconds -= seconds * trace.fraction;
        surfaces[count] = trace.normal;
        count += 1;
        let Some(velocity) = slide_along(entry, server.entity(entity).velocity, &surfaces[..count])
        else {
            return Ok(stop_dead(server, entity, contacts));
        };
        // Turning back would make it shiver in a sloping corner.
        let turned_back = velocity.dot(intended) <= 0.0;
        server.entity_mut(entity).velocity = if turned_back { Vec3::ZERO } else { velocity };
    }
    Ok(contacts)
}

pub(super) fn stop_dead(server: &mut Server, entity: Entity, contacts: Contacts) -> Contacts {
    server.entity_mut(entity).velocity = Vec3::ZERO;
    Contacts { stopped: true, ..contacts }
}

/// Moves an entity by `offset` or until it hits something, leaving its velocity alone.
#[doc(alias = "SV_PushEntity")]
pub(super) fn push_entity(server: &mut Server, entity: Entity, offset: Vec3) -> Result<Hit> {
    let fields = server.entity(entity);
    let obstacles = match (fields.movetype, fields.solid) {
        (MoveType::FLY_MISSILE, _) => Obstacles::Missile,
        (_, Solid::TRIGGER | Solid::NOT) => Obstacles::Brushes,
        _ => Obstacles::All,
    };
    let hit = server.trace(&fields.sweep_to(fields.origin + offset), obstacles, entity)?;
    server.entity_mut(entity).origin = hit.trace.end;
    link_and_touch(server, entity)?;
    if let Some(obstacle) = hit.entity {
        impact(server, entity, obstacle)?;
    }
    Ok(hit)
}
