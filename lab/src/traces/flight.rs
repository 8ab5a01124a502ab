//! Records each `walkmove` of the pegasus, the unseen flying monster with which a QuakeC tracebox
//! probes a move.

use super::scene::Scene;
use glam::{DVec2, Vec3};
use pegasus_bsp::Sweep;
use pegasus_server::{Call, Flags, Server};
use pegasus_vm::Entity;
use serde::Serialize;

/// One `walkmove`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// What it tried first. The box has the `mins` that were asked about, so the ends show where
    /// it truly was, however the emulator shifted the pegasus's origin.
    pub sweep: Sweep,
    /// The heading, in degrees.
    pub yaw: f32,
    /// What came of it.
    pub outcome: Outcome,
    /// Whether the pegasus started in solid.
    pub from_solid: bool,
}

/// What came of a [`Leg`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It went as tried.
    Flown,
    /// The climb or descent was blocked, and it went level instead.
    FlownLevel,
    /// It did not move.
    Blocked,
    /// It was a walker's step, which tests for room, and there was some.
    Room,
    /// There was none.
    NoRoom,
}

/// A level step as `walkmove` takes it.
pub(super) fn stride(yaw: f32, distance: f32) -> Vec3 {
    let (sin, cos) = libm::sincos(f64::from(yaw).to_radians());
    (DVec2::new(cos, sin) * f64::from(distance)).as_vec2().extend(0.0)
}

/// What a flyer's next step first tries to climb.
pub(super) fn climb(server: &Server, flyer: Entity) -> f32 {
    let fields = server.entity(flyer);
    let enemy = server.vm.check_entity(fields.enemy).ok().filter(|&enemy| enemy != Entity::WORLD);
    match enemy.map(|enemy| fields.origin.z - server.entity(enemy).origin.z) {
        Some(above) if above > 40.0 => -8.0,
        Some(above) if above < 30.0 => 8.0,
        _ => 0.0,
    }
}

/// A `walkmove` that is about to run.
#[derive(Clone, Copy)]
struct Attempt {
    pegasus: Entity,
    tried: Sweep,
    yaw: f32,
    flies: bool,
    from_solid: bool,
}

/// The legs of one call of a tracebox.
#[derive(Default)]
pub(super) struct Flight {
    /// Those that the tracebox was given.
    mins: Vec3,
    pub(super) legs: Vec<Leg>,
    /// The entity that made the last leg.
    pub(super) pegasus: Option<Entity>,
    attempt: Option<Attempt>,
}

impl Flight {
    pub(super) fn new(mins: Vec3) -> Self {
        Self { mins, ..Self::default() }
    }

    /// Hears of an edge of a call of `walkmove`, for the flight that `find` leads to.
    pub(super) fn record(server: &mut Server, call: Call, find: fn(&mut Server) -> &mut Self) {
        match call {
            Call::Before(_) => find(server).attempt = Attempt::new(server),
            Call::After(_) => {
                let (mins, Some(attempt)) = (find(server).mins, find(server).attempt.take()) else {
                    return;
                };
                let leg = attempt.finish(server, mins);
                find(server).legs.push(leg);
                find(server).pegasus = Some(attempt.pegasus);
            }
        }
    }
}

impl Attempt {
    fn new(server: &Server) -> Option<Self> {
        let (pegasus, yaw) = (server.this().ok()?, server.float_argument(0));
        let fields = server.entity(pegasus);
        let flies = fields.flags.any(Flags::FLY | Flags::SWIM);
        let rise = if flies { climb(server, pegasus) } else { 0.0 };
        let tried =
            fields.sweep_to(fields.origin + stride(yaw, server.float_argument(1)).with_z(rise));
        let from_solid = Scene::new(server, pegasus).hull(&tried).start_solid;
        Some(Self { pegasus, tried, yaw, flies, from_solid })
    }

    /// The leg, once `walkmove` has returned.
    fn finish(self, server: &Server, mins: Vec3) -> Leg {
        let Self { pegasus, mut tried, yaw, flies, from_solid } = self;
        let (moved, reached) = (server.vm.result::<f32>() != 0.0, server.entity(pegasus).origin);
        let stayed_level = tried.end.z != tried.start.z && reached.z == tried.start.z;
        let outcome = match (flies, moved) {
            (false, true) if !from_solid => Outcome::Room,
            (false, _) => Outcome::NoRoom,
            (true, false) => Outcome::Blocked,
            (true, true) if stayed_level => Outcome::FlownLevel,
            (true, true) => {
                tried.end = reached;
                Outcome::Flown
            }
        };
        let shift = tried.mins - mins;
        let sweep = Sweep {
            start: tried.start + shift,
            end: tried.end + shift,
            mins,
            maxs: tried.maxs - shift,
        };
        Leg { sweep, yaw, outcome, from_solid }
    }
}
