//! The comparison, made on the calls of a running mod, with its entities in place.

use super::flight::{Flight, climb, stride};
use super::scene::Scene;
use super::signature::{Signature, is_builtin};
use super::stuck::{StuckFinder, walking_step};
use super::{Accuracy, Cause, Leg, Stuck, emulator_faults, hull_faults, is_clear};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_progs::{Function, Progs};
use pegasus_server::{Builtin, Call, Extension, Flags, Notice, Obstacles, Result, Server};
use pegasus_text::readable;
use pegasus_vm::{Entity, Fault, Frame, Func, Location, Program, truncate};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A kind of function whose calls are judged.
#[derive(Clone, Copy, PartialEq)]
enum Callee {
    Traceline,
    Tracebox,
    Walkmove,
    Movetogoal,
    Emulated(Signature),
}

const BUILTINS: [(u32, &str, Callee); 5] = [
    (16, "traceline", Callee::Traceline),
    (90, "tracebox", Callee::Tracebox),
    (800, "tracebox_exact", Callee::Tracebox),
    (32, "walkmove", Callee::Walkmove),
    (67, "movetogoal", Callee::Movetogoal),
];

impl Callee {
    fn of(program: &Program, function: &Function) -> Option<Self> {
        let is_named = program.progs().string(function.name).starts_with(b"tracebox");
        let emulated = Signature::of(function).filter(|_| is_named).map(Self::Emulated);
        let is_it = |&&(number, name, _): &&_| is_builtin(program, function, number, name);
        emulated.or_else(|| BUILTINS.iter().find(is_it).map(|&(.., callee)| callee))
    }
}

/// One place in a mod that asks whether a way is clear.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// What it calls.
    pub callee: String,
    /// Empty unless it calls a tracebox that is written in QuakeC.
    pub emulated_vs_hull: Accuracy,
    /// For every call.
    pub hull_vs_exact: Accuracy,
    /// The first move for each cause, and the game time at which it was traced.
    pub examples: BTreeMap<Cause, (f64, Sweep)>,
}

/// One call, as a move to trace.
#[derive(Clone, Copy)]
struct Request {
    caller: Frame,
    function: Func,
    sweep: Sweep,
    mover: Entity,
    obstacles: Obstacles,
}

/// An [`Extension`] that judges a mod's traces and monster steps as they happen, and changes none.
///
/// A QuakeC function whose name starts with `tracebox` is taken for an emulated tracebox if it
/// takes four vectors, or the parameters of builtin #90.
#[derive(Default)]
pub struct Audit {
    /// By function.
    callees: Vec<Option<Callee>>,
    /// By statement and the function that it calls.
    sites: BTreeMap<(u32, u32), Site>,
    /// The emulated traceboxes that are running. Only the outermost is judged.
    emulating: Vec<Option<Request>>,
    flight: Flight,
    monsters: StuckFinder,
}

impl Audit {
    /// An audit, and a copy of `program`.
    #[deprecated(note = "use `Audit::default()`, with the program as it is")]
    pub fn new(program: &Program) -> Result<(Self, Arc<Program>)> {
        let progs = Progs::clone(program.progs()).verify();
        let progs = progs.map_err(|error| Fault::new(error.to_string()))?;
        Ok((Self::default(), Program::new(progs, program.source().clone())))
    }

    /// Every site that has made a call, those with the most disagreements first.
    pub fn sites(&self) -> Vec<&Site> {
        let mut sites: Vec<_> = self.sites.values().collect();
        let wrong =
            |site: &Site| site.emulated_vs_hull.all.wrong() + site.hull_vs_exact.all.wrong();
        sites.sort_by_key(|site| std::cmp::Reverse(wrong(site)));
        sites
    }

    /// The monsters that have been stuck, each at its worst, the longest first.
    pub fn stuck(&self) -> Vec<&Stuck> {
        self.monsters.stuck()
    }
}

impl Extension for Audit {
    const BUILTINS: &'static [Builtin] = &[];

    fn notify(server: &mut Server, notice: Notice<'_>) -> Result {
        match notice {
            Notice::LevelStart => {
                let program = server.vm.program().clone();
                let functions = program.progs().functions.iter();
                let audit = server.extension::<Self>();
                audit.callees = functions.map(|function| Callee::of(&program, function)).collect();
                audit.monsters.forget_all();
                server.add_call_probe(judge_call);
            }
            // A fault may have ended a tracebox without its return.
            Notice::FrameStart => server.extension::<Self>().emulating.clear(),
            Notice::Freed(entity) => server.extension::<Self>().monsters.forget(entity),
            Notice::FrameEnd => with_monsters(server, StuckFinder::look_in_solid),
            _ => {}
        }
        Ok(())
    }
}

fn with_monsters(server: &mut Server, work: impl FnOnce(&mut StuckFinder, &Server)) {
    let mut monsters = std::mem::take(&mut server.extension::<Audit>().monsters);
    work(&mut monsters, server);
    server.extension::<Audit>().monsters = monsters;
}

fn judge_call(server: &mut Server, call: Call) -> Result {
    let (Call::Before(function) | Call::After(function)) = call;
    let audit = server.extension::<Audit>();
    let Some(&Some(callee)) = audit.callees.get(function.0 as usize) else { return Ok(()) };
    match (callee, call, !audit.emulating.is_empty()) {
        (Callee::Emulated(_), Call::Before(_), true) => audit.emulating.push(None),
        (Callee::Emulated(_), Call::Before(_), false) => {
            let (request, mins) = (request(server, function, callee), server.vector_argument(1));
            let audit = server.extension::<Audit>();
            audit.emulating.push(request);
            audit.flight = Flight::new(mins);
        }
        (Callee::Emulated(signature), Call::After(_), _) => {
            let Some(mut request) = audit.emulating.pop().flatten() else { return Ok(()) };
            let Flight { legs, pegasus, .. } = std::mem::take(&mut audit.flight);
            // As the world, the hull trace would pass through all that has no owner.
            if request.mover == Entity::WORLD && signature == Signature::Full {
                request.mover = pegasus.unwrap_or(Entity::WORLD);
            }
            record(server, request, Some((signature.answer(server).clear, &legs)));
        }
        (Callee::Walkmove, _, true) => {
            Flight::record(server, call, |server| &mut server.extension::<Audit>().flight);
        }
        (_, Call::Before(_), false) => {
            let Some(request) = request(server, function, callee) else { return Ok(()) };
            record(server, request, None);
            if let Some(step) =
                monster_step(server, request.mover, callee).filter(|step| *step != Vec3::ZERO)
            {
                let to_goal = callee == Callee::Movetogoal;
                with_monsters(server, |all, server| {
                    all.attempt(server, request.mover, step, to_goal)
                });
            }
        }
        _ => {}
    }
    Ok(())
}

/// The level step that a `walkmove` is about to try, or the first that a `movetogoal` tries.
fn monster_step(server: &Server, monster: Entity, callee: Callee) -> Option<Vec3> {
    match callee {
        Callee::Walkmove => Some(stride(server.float_argument(0), server.float_argument(1))),
        Callee::Movetogoal => {
            Some(stride(server.entity(monster).ideal_yaw, server.float_argument(0)))
        }
        _ => None,
    }
}

/// Reads the arguments of a call that is about to be made. `None` if they make no sense.
fn request(server: &Server, function: Func, callee: Callee) -> Option<Request> {
    let [start, mins, maxs, end] = [0, 1, 2, 3].map(|index| server.vector_argument(index));
    // The last two arguments of a trace say what to hit, and whom to ignore.
    let last_two = |index| {
        let nomonsters = truncate(server.float_argument(index)) == 1;
        let obstacles = if nomonsters { Obstacles::Brushes } else { Obstacles::All };
        Some((server.entity_argument(index + 1).ok()?, obstacles))
    };
    let (mover, obstacles) = match callee {
        Callee::Traceline => last_two(2)?,
        Callee::Tracebox | Callee::Emulated(Signature::Full) => last_two(4)?,
        _ => (server.this().ok()?, Obstacles::All),
    };
    let fields = server.entity(mover);
    let sweep = match monster_step(server, mover, callee) {
        Some(step) if fields.flags.any(Flags::FLY | Flags::SWIM) => {
            fields.sweep_to(fields.origin + step.with_z(climb(server, mover)))
        }
        Some(step) => walking_step(Scene::new(server, mover), step),
        None if callee == Callee::Traceline => Sweep::line(start, server.vector_argument(1)),
        None => Sweep { start, mins, maxs, end },
    };
    let caller = *server.vm.stack().last()?;
    let is_finite = (sweep.start + sweep.end + sweep.mins + sweep.maxs).is_finite();
    is_finite.then_some(Request { caller, function, sweep, mover, obstacles })
}

/// `emulated` is what a QuakeC tracebox said, and the legs that it flew.
fn record(server: &mut Server, request: Request, emulated: Option<(bool, &[Leg])>) {
    let Request { caller, function, ref sweep, mover, obstacles } = request;
    let scene = Scene { server, obstacles, mover };
    let (hull_is_clear, hull_fault) =
        (is_clear(&scene.hull(sweep)), hull_faults::explain(scene, sweep));
    let emulated =
        emulated.map(|(clear, legs)| (clear, emulator_faults::explain(scene, sweep, clear, legs)));

    let (time, program) = (server.time(), server.vm.program().clone());
    let sites = &mut server.extension::<Audit>().sites;
    let site = sites.entry((caller.statement, function.0)).or_insert_with(|| Site {
        location: program.locate(caller),
        callee: readable(program.function_name(function)),
        emulated_vs_hull: Accuracy::default(),
        hull_vs_exact: Accuracy::default(),
        examples: BTreeMap::new(),
    });
    site.hull_vs_exact.add(hull_is_clear, hull_fault, &[]);
    if let Some((clear, fault)) = emulated {
        site.emulated_vs_hull.add(clear, fault, &[]);
    }
    for cause in hull_fault.into_iter().chain(emulated.and_then(|(_, fault)| fault)) {
        site.examples.entry(cause).or_insert((time, *sweep));
    }
}
