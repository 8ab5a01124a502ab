//! Asking what is where: traces, contents, visibility and aim.

use crate::defs::math::{direction_and_length, finite};
use crate::host::budget::{TRACE, VISIT};
use crate::state::clients::CheckClient;
use crate::{Builtin, Collision, Fields, Flags, Hit, Obstacles, Result, Server};
use pegasus_bsp::{Bounds, Sweep};
use pegasus_vm::{Entity, truncate};

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(16, "traceline", traceline),
    Builtin::new(17, "checkclient", checkclient),
    Builtin::new(41, "pointcontents", pointcontents),
    Builtin::new(44, "aim", aim),
    Builtin::new(90, "tracebox", tracebox),
    Builtin::new(240, "checkpvs", checkpvs),
    Builtin::new(800, "tracebox_exact", tracebox_exact),
];

/// The `.takedamage` of what `aim` helps to hit.
const DAMAGE_AIM: f32 = 2.0;

fn pointcontents(server: &mut Server) -> Result {
    server.answer(server.contents(server.vector_argument(0)).0 as f32)
}

fn traceline(server: &mut Server) -> Result {
    // One part that is not a number makes QuakeSpasm zero the whole point.
    let point = |index| Some(server.vector_argument(index)).filter(|point| point.is_finite());
    let sweep = Sweep::line(point(0).unwrap_or_default(), point(1).unwrap_or_default());
    trace_to_globals(server, None, &sweep, 2)
}

fn tracebox(server: &mut Server) -> Result {
    trace_to_globals(server, None, &box_arguments(server), 4)
}

fn tracebox_exact(server: &mut Server) -> Result {
    trace_to_globals(server, Some(server.options.collision.exact()), &box_arguments(server), 4)
}

fn box_arguments(server: &Server) -> Sweep {
    let [start, mins, maxs, end] = [0, 1, 2, 3].map(|index| finite(server.vector_argument(index)));
    Sweep { start, end, mins, maxs }
}

/// `rest` is the index of the last two arguments: what to hit, and whom to ignore.
fn trace_to_globals(
    server: &mut Server,
    by: Option<Collision>,
    sweep: &Sweep,
    rest: usize,
) -> Result {
    let obstacles = match truncate(server.float_argument(rest)) {
        1 => Obstacles::Brushes,
        2 => Obstacles::Missile,
        _ => Obstacles::All,
    };
    let mover = server.entity_argument(rest + 1)?;
    let Hit { trace, entity } = match by {
        Some(collision) => server.trace_by(collision, sweep, obstacles, mover)?,
        None => server.trace(sweep, obstacles, mover)?,
    };
    let globals = server.globals_mut();
    (globals.trace_allsolid, globals.trace_startsolid) =
        (trace.all_solid.into(), trace.start_solid.into());
    (globals.trace_inopen, globals.trace_inwater) = (trace.in_open.into(), trace.in_water.into());
    (globals.trace_fraction, globals.trace_endpos) = (trace.fraction, trace.end);
    (globals.trace_plane_normal, globals.trace_plane_dist) = (trace.normal, trace.distance);
    globals.trace_ent = entity.unwrap_or(Entity::WORLD);
    Ok(())
}

fn checkclient(server: &mut Server) -> Result {
    let is_alive =
        |server: &Server, client| server.is_live(client) && server.entity(client).health > 0.0;
    if server.state.time - server.state.check_client.since >= 0.1 {
        let slots = server.options.clients;
        let last =
            server.state.check_client.client.as_ref().map_or(Entity(1), |(client, _)| *client);
        let mut others = (last.0..last.0 + slots - 1).map(|turn| Entity(turn % slots + 1));
        let noticeable = |&slot: &Entity| {
            is_alive(server, slot) && !server.entity(slot).flags.any(Flags::NO_TARGET)
        };
        let client = others.find(noticeable).unwrap_or(last);
        let map = &server.level().map;
        let view = map.seen_from(&[map.leaf_at(server.entity(client).eye())]);
        server.state.check_client =
            CheckClient { client: Some((client, view)), since: server.state.time };
    }
    let asker = server.this()?;
    let eye = server.entity(asker).eye();
    let leaf = match &mut server.cache.points[asker.0 as usize].eye {
        Some((place, leaf)) if *place == eye => *leaf,
        stale => stale.insert((eye, server.state.level.map.leaf_at(eye))).1,
    };
    let seen = match &server.state.check_client.client {
        Some((client, view)) if view.contains(leaf) && is_alive(server, *client) => *client,
        _ => Entity::WORLD,
    };
    server.answer(seen)
}

/// `v_forward`, tilted up or down to the best target within `sv_aim` of it, if it points at none.
fn aim(server: &mut Server) -> Result {
    let shooter = server.entity_argument(0)?;
    let (&Fields { origin, team, .. }, forward) =
        (server.entity(shooter), server.globals().v_forward);
    let muzzle = origin.with_z(origin.z + 20.0);
    let spares_team = server.cvar("teamplay") != 0.0 && team > 0.0;
    let is_target = |entity: &Entity| {
        let fields = server.entity(*entity);
        fields.takedamage == DAMAGE_AIM && !(spares_team && fields.team == team)
    };
    let shoot_at = |end| {
        server.trace(&Sweep::line(muzzle, end), Obstacles::All, shooter).map(|hit| hit.entity)
    };
    let (mut answer, mut best) = (forward, server.state.cvars.tuning.sv_aim);
    if shoot_at(muzzle + forward * 2048.0)?.filter(is_target).is_none() {
        server.charge(server.state.edicts.len() * VISIT);
        for target in
            server.state.edicts.all().skip(1).filter(|&entity| entity != shooter).filter(is_target)
        {
            let fields = server.entity(target);
            let alignment = direction_and_length(fields.centre() - muzzle).0.dot(forward);
            if alignment >= best && shoot_at(fields.centre())? == Some(target) {
                let gap = fields.origin - origin;
                (answer, best) =
                    (direction_and_length((forward * gap.dot(forward)).with_z(gap.z)).0, alignment);
            }
        }
    }
    server.answer(answer)
}

/// Whether any leaf that an entity's box touches can be seen from a point.
fn checkpvs(server: &mut Server) -> Result {
    const MAX_LEAVES: usize = 32;
    let &Fields { absmin: mins, absmax: maxs, .. } = server.entity(server.entity_argument(1)?);
    let (map, mut leaves) = (&server.level().map, Vec::new());
    server.charge(MAX_LEAVES * TRACE);
    map.leaves_in(Bounds { mins, maxs }, MAX_LEAVES, &mut leaves);
    let view = map.seen_from(&[map.leaf_at(server.vector_argument(0))]);
    // As in the engine, an entity in too many leaves to list is always seen.
    let seen = leaves.len() == MAX_LEAVES || leaves.iter().any(|&leaf| view.contains(leaf));
    server.answer(f32::from(seen))
}
