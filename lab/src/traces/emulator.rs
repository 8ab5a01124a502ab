//! Runs a tracebox that is written in QuakeC, on an empty level.

use super::flight::Flight;
use super::scene::Scene;
use super::signature::{Answer, Signature, is_builtin};
use super::{Cause, Leg, emulator_faults, hull_faults};
use pegasus_bsp::{Geometry, Sweep, Trace};
use pegasus_server::{Builtin, Call, Extension, Extensions, Level, Options, Result, Server};
use pegasus_vm::{Engine, Entity, Fault, Func, Program};
use std::sync::Arc;

/// A compiled QuakeC function `float(vector start, vector mins, vector maxs, vector end)`, or one with
/// the parameters of builtin #90 that sets the `trace_` globals.
#[derive(Clone)]
pub struct Tracebox {
    pub(super) name: String,
    function: (Func, Signature),
    program: Arc<Program>,
}

impl Tracebox {
    /// Finds the function in a program, whose `worldspawn` should do nothing else.
    pub fn new(program: Arc<Program>, name: &str) -> Result<Self> {
        let signed = |found: Func| {
            Some((found, Signature::of(&program.progs().functions[found.0 as usize])?))
        };
        let function = program.function(name.as_bytes()).and_then(signed).ok_or_else(|| {
            let signature = "float(vector start, vector mins, vector maxs, vector end)";
            Fault::new(format!(
                "it has no function `{signature} {name}`, nor one with the parameters of tracebox"
            ))
        })?;
        Ok(Self { name: name.into(), function, program })
    }

    /// Whether it sets the `trace_` globals, or only answers yes or no.
    pub fn is_full(&self) -> bool {
        self.function.1 == Signature::Full
    }
}

/// All three answers for one move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the emulator said clear.
    pub emulated: bool,
    /// Its `trace_` globals, if it is a full tracebox.
    pub emulated_trace: Option<Trace>,
    /// How many QuakeC statements that took.
    pub statements: u64,
    /// The pegasus's path.
    pub legs: Vec<Leg>,
    /// The engine's trace.
    pub hull: Trace,
    /// The exact sweep.
    pub exact: Trace,
    /// Why the emulator and the hull disagree, if they do.
    pub emulated_vs_hull: Option<Cause>,
    /// Why the hull and the exact sweep disagree, if they do.
    pub hull_vs_exact: Option<Cause>,
}

/// A [`Tracebox`] at work on one level.
pub struct Emulator {
    function: (Func, Signature),
    plain: Server,
    /// Slower, as it notes each leg.
    watched: Server,
}

impl Emulator {
    /// Starts the level, with no entities but those that the program has spawn functions for.
    pub fn new(tracebox: &Tracebox, level: &Level) -> Result<Self> {
        let refuse = |cause: String| Fault::new(format!("map {}: {cause}", level.name));
        if !level.map.has_clip_hulls() {
            return Err(refuse("it has no clip hulls, so only exact sweeps work on it".into()));
        }
        level.map.solids(Geometry::Leaves).map_err(|error| refuse(error.to_string()))?;
        // The time goes in builtins, so compiling the QuakeC for each level would not pay.
        let mut options = Options::default();
        options.engine = Engine::Interpreter;
        let start = |extensions| {
            let mut server =
                Server::new(tracebox.program.clone(), level.clone(), options.clone(), extensions)?;
            server.start().map(|()| server)
        };
        let mut watched = start(Extensions::default().with(Recorder::default()))?;
        watched.add_call_probe(record_legs);
        Ok(Self { function: tracebox.function, plain: start(Extensions::default())?, watched })
    }

    /// Whether the QuakeC says that the way is clear.
    pub fn ask(&mut self, sweep: &Sweep) -> Result<bool> {
        Ok(self.answer(sweep)?.clear)
    }

    /// The `trace_` globals that the QuakeC sets, or `None` if it only answers yes or no.
    pub fn trace(&mut self, sweep: &Sweep) -> Result<Option<Trace>> {
        Ok(self.answer(sweep)?.trace)
    }

    pub(super) fn answer(&mut self, sweep: &Sweep) -> Result<Answer> {
        call(&mut self.plain, self.function, sweep)
    }

    /// Asks all three methods, and explains where they differ.
    pub fn examine(&mut self, sweep: &Sweep) -> Result<Verdict> {
        self.watched.extension::<Recorder>().0 = Flight::new(sweep.mins);
        let before = self.watched.vm.statements();
        let answer = call(&mut self.watched, self.function, sweep);
        let legs = std::mem::take(&mut self.watched.extension::<Recorder>().0.legs);
        let (Answer { clear: emulated, trace: emulated_trace }, scene) = (answer?, self.scene());
        Ok(Verdict {
            emulated,
            emulated_trace,
            statements: self.watched.vm.statements() - before,
            hull: scene.hull(sweep),
            exact: scene.exact(sweep),
            emulated_vs_hull: emulator_faults::explain(scene, sweep, emulated, &legs),
            hull_vs_exact: hull_faults::explain(scene, sweep),
            legs,
        })
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene::new(&self.plain, Entity::WORLD)
    }

    /// How many statements [`Self::ask`] has run.
    pub(super) fn statements(&self) -> u64 {
        self.plain.vm.statements()
    }
}

fn call(
    server: &mut Server,
    (function, signature): (Func, Signature),
    sweep: &Sweep,
) -> Result<Answer> {
    for (index, vector) in [sweep.start, sweep.mins, sweep.maxs, sweep.end].into_iter().enumerate()
    {
        server.vm.set_argument(index, vector);
    }
    server.vm.set_argument(4, 0.0f32);
    server.vm.set_argument(5, Entity::WORLD);
    server.globals_mut().this = Entity::WORLD;
    server.call(function)?;
    Ok(signature.answer(server))
}

/// Notes each `walkmove`.
#[derive(Default)]
struct Recorder(Flight);

impl Extension for Recorder {
    const BUILTINS: &'static [Builtin] = &[];
}

fn record_legs(server: &mut Server, call: Call) -> Result {
    let (Call::Before(function) | Call::After(function)) = call;
    let program = server.vm.program();
    let row = program.progs().functions.get(function.0 as usize);
    if row.is_some_and(|row| is_builtin(program, row, 32, "walkmove")) {
        Flight::record(server, call, |server| &mut server.extension::<Recorder>().0);
    }
    Ok(())
}
