//! The server's state, its frame, and its calls into QuakeC.

use crate::builtins::{Sandbox, Translations};
use crate::clients::Client;
use crate::console::Console;
use crate::cvars::Cvars;
use crate::defs::STATE_LAYOUT;
use crate::level::World;
use crate::math::Random;
use crate::probe::Counters;
use crate::work::{CALL, Work};
use crate::{
    Action, Collision, Extensions, Fields, Files, Globals, Level, Mark, Notice, Output, Phase,
    Result, fault,
};
use pegasus_progs::NETQUAKE_CRC;
use pegasus_vm::{Engine, Entity, Func, Host, Program, Vm};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// As many as the protocol's scoreboard can number.
pub(crate) const MAX_CLIENTS: u32 = 255;
/// The most that QuakeSpasm can be set to hold.
const MAX_ENTITIES: usize = 32000;
const QUAKEWORLD_CRC: u32 = 54730;

/// How to run a server. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many client slots there are.
    pub clients: u32,
    /// Frames in a second of game time.
    pub fps: f64,
    /// The seed of `random()` and of monster movement.
    pub seed: u32,
    /// Cvars to set, or to create, after the game's configs and before the level starts.
    pub cvars: Vec<(String, String)>,
    /// Where models, maps and configs are found.
    pub files: Arc<Files>,
    /// Under which the mod writes its files; with `None`, a scratch folder that goes with the server.
    pub write_folder: Option<PathBuf>,
    /// How everything that moves meets the level.
    pub collision: Collision,
    /// What runs the QuakeC.
    pub engine: Engine,
    /// How many statements one call from the engine may run before it counts as a runaway loop.
    /// Above 2^28, it also raises the work that one frame may do: see [`Server::charge`].
    pub statement_budget: u64,
    /// Whether to record what clients would see and hear, in [`Output::events`].
    pub events: bool,
}

impl Default for Options {
    fn default() -> Self {
        let machine = pegasus_vm::Options::default();
        Self {
            clients: 1,
            fps: 72.0,
            seed: 1,
            cvars: Vec::new(),
            files: Arc::default(),
            write_folder: None,
            collision: Collision::Hull,
            engine: machine.engine,
            statement_budget: machine.statement_budget,
            events: false,
        }
    }
}

/// One mod running on one level.
pub struct Server {
    /// The machine, for the mod's own globals and fields, and for a builtin's arguments and result.
    /// Entities must come from [`Server::spawn`], and not from [`Vm::add_entity`].
    pub vm: Vm,
    /// What the run has produced, for the caller to take.
    pub output: Output,
    pub(crate) world: World,
    pub(crate) clients: Vec<Client>,
    pub(crate) cvars: Cvars,
    pub(crate) console: Console,
    pub(crate) sandbox: Sandbox,
    pub(crate) translations: Translations,
    /// `serverflags` as the level found it.
    pub(crate) serverflags: f32,
    pub(crate) random: Random,
    pub(crate) extensions: Extensions,
    pub(crate) options: Options,
    pub(crate) probe: Option<fn(&mut Server, Mark)>,
    pub(crate) counters: Counters,
    pub(crate) work: Work,
    /// Time spent in QuakeC, while it is being measured.
    stopwatch: Option<Duration>,
}

impl Host for Server {
    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn builtin(&mut self, id: u32) -> Result {
        self.spend(CALL)?;
        (self.extensions.builtins[id as usize].run)(self)
    }
}

impl Server {
    /// Readies a server without running any QuakeC; [`Server::start`] comes next.
    pub fn new(
        program: Arc<Program>,
        level: Level,
        options: Options,
        extensions: Extensions,
    ) -> Result<Self> {
        if !(1..=MAX_CLIENTS).contains(&options.clients) {
            fault!("a server has 1 to {MAX_CLIENTS} client slots, not {}", options.clients);
        }
        if !(options.fps.is_finite() && options.fps > 0.0) {
            fault!("a server cannot run at {} frames a second", options.fps);
        }
        let mut vm = new_machine(program, &options, &extensions)?;
        let mut server = Self {
            world: World::new(level, &mut vm, options.clients)?,
            vm,
            output: Output::default(),
            clients: vec![Client::default(); options.clients as usize],
            cvars: Cvars::new(),
            console: Console::default(),
            sandbox: Sandbox::default(),
            translations: Translations::default(),
            serverflags: 0.0,
            random: Random(options.seed),
            work: Work::new(options.statement_budget),
            extensions,
            options,
            probe: None,
            counters: Counters::default(),
            stopwatch: None,
        };
        server.prepare_for_traceon();
        server.run_configs();
        server.load_translations();
        Ok(server)
    }

    /// Runs one frame, in which each client first does its `actions`. Before it come the console
    /// commands that the mod has left, which may change the level.
    pub fn frame(&mut self, actions: &[(Entity, Action)]) -> Result {
        self.run_console()?;
        self.console.done = false;
        self.phase(Phase::Frame, Entity::WORLD, |server| {
            server.metered(|server| server.run_frame(actions))
        })
    }

    fn run_frame(&mut self, actions: &[(Entity, Action)]) -> Result {
        self.world.frame_time = 1.0 / self.options.fps;
        self.globals_mut().frametime = self.world.frame_time as f32;
        self.notify(Notice::FrameStart)?;
        if !actions.is_empty() {
            self.phase(Phase::Actions, Entity::WORLD, |server| {
                actions.iter().try_for_each(|(client, action)| server.act(*client, action))
            })?;
        }
        self.move_clients()?;
        self.phase(Phase::Physics, Entity::WORLD, Self::run_physics)?;
        self.notify(Notice::FrameEnd)?;
        self.update_clients();
        Ok(())
    }

    /// Does `work`, and gives the time of it that was spent in QuakeC and the builtins it called.
    pub fn time_quakec<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Duration) {
        self.stopwatch = Some(Duration::ZERO);
        (work(self), self.stopwatch.take().unwrap_or_default())
    }

    /// Calls a QuakeC function, with the globals and parameter slots as they are.
    pub fn call(&mut self, function: Func) -> Result {
        if !self.work.is_metered() {
            return self.metered(|server| server.call(function));
        }
        self.spend(CALL)?;
        let statements = self.vm.statements();
        // Taking the stopwatch keeps calls nested in this one from counting twice.
        let timing = self.stopwatch.take().map(|before| (before, Instant::now()));
        let result = pegasus_vm::call(self, function);
        if let Some((before, started)) = timing {
            self.stopwatch = Some(before + started.elapsed());
        }
        self.charge((self.vm.statements() - statements) as usize);
        result
    }

    /// Calls one of the engine's entry points, which a small mod may leave out, as `this`.
    pub(crate) fn enter(&mut self, function: Func, this: Entity) -> Result {
        let time = self.world.time as f32;
        let globals = self.globals_mut();
        (globals.time, globals.this) = (time, this);
        if function == Func::NULL { Ok(()) } else { self.call_in(Phase::Entry, this, function) }
    }

    pub(crate) fn call_if_defined(&mut self, function: Func) -> Result {
        if function == Func::NULL { Ok(()) } else { self.call(function) }
    }

    /// The globals that the engine knows.
    #[inline]
    pub fn globals(&self) -> &Globals {
        self.vm.globals()
    }

    /// The same, to change.
    #[inline]
    pub fn globals_mut(&mut self) -> &mut Globals {
        self.vm.globals_mut()
    }

    /// The fields that the engine knows. Panics unless the entity exists: see [`Vm::check_entity`].
    #[inline]
    pub fn entity(&self, entity: Entity) -> &Fields {
        self.vm.entity(entity)
    }

    /// The same, to change. Call [`Server::link`] after moving or resizing an entity.
    #[inline]
    pub fn entity_mut(&mut self, entity: Entity) -> &mut Fields {
        self.vm.entity_mut(entity)
    }

    /// Game time in seconds, which starts at 1 on each level.
    pub fn time(&self) -> f64 {
        self.world.time
    }

    /// The level being played.
    pub fn level(&self) -> &Level {
        &self.world.level
    }

    /// What the server was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }
}

fn new_machine(program: Arc<Program>, options: &Options, extensions: &Extensions) -> Result<Vm> {
    let progs = program.progs();
    match progs.crc {
        NETQUAKE_CRC => {}
        QUAKEWORLD_CRC => {
            fault!("header CRC {QUAKEWORLD_CRC} marks a QuakeWorld mod; only NetQuake mods run")
        }
        crc => fault!(
            "header CRC is {crc}, not {NETQUAKE_CRC}: the globals before `end_sys_globals` and the \
             fields before `end_sys_fields` must be Quake's own, in order"
        ),
    }
    let host_globals = size_of::<Globals>() / 4;
    if progs.globals.len() < host_globals || (progs.entity_words as usize) < size_of::<Fields>() / 4
    {
        fault!("it has fewer globals or fields than its header CRC promises");
    }
    let machine = pegasus_vm::Options {
        engine: options.engine,
        host_globals,
        watched_fields: size_of::<Fields>() / 4,
        max_entities: MAX_ENTITIES,
        statement_budget: options.statement_budget,
        state: Some(STATE_LAYOUT),
    };
    Vm::new(program, machine, |number, name| extensions.bind(number, name))
}
