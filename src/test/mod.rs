//! `pegasus test`: runs each of a mod's tests in a fresh server.

mod recorder;
mod report;
mod selection;

use crate::coverage;
use crate::game::{GameArguments, list_maps, load_level};
use crate::io::{self, OutputFile};
use crate::mod_source::{self, CompileArguments, Mod};
use crate::run::{self, Logs};
use crate::wording::counted;
use anyhow::{Context, Result, ensure};
use pegasus_bsp::Sketch;
use pegasus_lab::{Coverage, Session, Test};
use pegasus_modules::Modules;
use pegasus_server::{Extensions, Level, Options, Selector, Server};
use rayon::prelude::*;
use recorder::Recorder;
use report::{Outcome, Report};
use selection::Selection;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

/// It is defined while a mod is compiled for its tests.
pub(crate) const MACRO: &str = "TESTING";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pegasus test mymod
  pegasus test mymod --seed 1,2,3 --coverage --junit tests.xml
  pegasus test mymod test_doors --watch-field 1.health --replay doors.html")]
pub(crate) struct Arguments {
    /// A folder with a progs.src or a progs.dat, either file itself, or one .qc file
    #[arg(value_name = "MOD", default_value = ".")]
    source: PathBuf,
    /// Run only the test of this name, or else those whose names contain this
    filter: Option<String>,
    /// Compile this file after the mod's own, as if the source list ended with it
    #[arg(long, value_name = "FILE.qc")]
    include: Option<String>,
    /// A .bsp or .map file, a folder of them, or a map's name in the game folders; may be repeated
    /// [default: an empty room]
    #[arg(long)]
    map: Vec<PathBuf>,
    /// The seed of random() and of monster movement; several, as in 1,2,3, run each test again
    #[arg(long, default_value = "1", value_delimiter = ',')]
    seed: Vec<u32>,
    /// How many client slots each server has
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=255))]
    clients: u32,
    /// Set or create a cvar
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = run::assignment)]
    cvars: Vec<(String, String)>,
    /// How many statements a test may run, its frames included
    #[arg(long, value_name = "N", default_value_t = 1 << 28)]
    statement_budget: u64,
    /// Print each change to a field, with its frame and source line. ENTITY is a number, a
    /// classname or *
    #[arg(long, value_name = "ENTITY.FIELD", value_parser = run::watched_field)]
    watch_field: Vec<(Selector, String)>,
    /// Say how many of the mod's functions and lines the tests reached
    #[arg(long)]
    coverage: bool,
    /// Write that coverage as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit's XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    demo: run::demo::Arguments,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    compile: CompileArguments,
}

impl Arguments {
    /// How to compile the mod with its tests.
    pub(crate) fn for_testing(&self) -> CompileArguments {
        self.compile.clone().defining(MACRO).ending_with(self.include.clone())
    }
}

/// The tests to run, and the scenes to run each in.
struct Suite {
    loaded: Mod,
    selection: Selection,
    /// Every map with every seed.
    scenes: Vec<Scene>,
}

struct Scene {
    level: Level,
    options: Options,
}

impl Suite {
    fn new(arguments: &Arguments) -> Result<Self> {
        let name = arguments.source.display();
        ensure!(
            arguments.source.exists() || !name.to_string().starts_with("test_"),
            "there is no mod {name}; to run one test, name the mod first: pegasus test . {name}"
        );
        let loaded = mod_source::load(&arguments.source, &arguments.for_testing())?;
        let selection = Selection::new(&loaded, &arguments.compile, arguments.filter.as_deref())?;
        let mut scenes = Vec::new();
        for map in list_maps(&arguments.map) {
            let mut options = Options::default();
            options.files =
                Arc::new(arguments.game.files(loaded.folder.as_deref(), map.as_deref())?);
            (options.clients, options.events) = (arguments.clients, true);
            options.statement_budget = arguments.statement_budget;
            options.cvars.clone_from(&arguments.cvars);
            let level = map.map_or_else(empty_room, |map| load_level(&map, &options.files))?;
            for &seed in &arguments.seed {
                options.seed = seed;
                scenes.push(Scene { level: level.clone(), options: options.clone() });
            }
        }
        Ok(Self { loaded, selection, scenes })
    }

    fn server(&self, test: &Test, scene: &Scene, extensions: Extensions) -> Result<Server> {
        let extensions = extensions.with(Modules::new(Default::default())).with(test.clone());
        let (program, level) = (self.loaded.program.clone(), scene.level.clone());
        Server::new(program, level, scene.options.clone(), extensions)
            .context(self.loaded.name.clone())
    }

    fn attempt(
        &self,
        arguments: &Arguments,
        test: &Test,
        scene: &Scene,
    ) -> Result<(Outcome, Coverage)> {
        io::interrupt::check()?;
        let mut server =
            self.server(test, scene, Extensions::default().with(Recorder::default()))?;
        for (entities, field) in &arguments.watch_field {
            server.watch(entities.clone(), field).context("--watch-field")?;
        }
        if arguments.coverage || arguments.lcov.is_some() {
            server.vm.track_coverage();
        }
        Recorder::attach(&mut server, arguments, test.name())?;
        let started = Instant::now();
        let result = Test::run(&mut server);
        let duration = started.elapsed();
        Recorder::finish(&mut server, &arguments.logs, &result)?;
        let mut coverage = Coverage::new(&self.loaded.program);
        coverage.add(server.vm.reached());
        Ok((Outcome::new(&server, &result, duration, !arguments.watch_field.is_empty()), coverage))
    }
}

/// For the debugger: a session with a test installed, and the tests to run in it.
pub(crate) fn session(arguments: &Arguments) -> Result<(Session, Vec<Test>)> {
    let suite = Suite::new(arguments)?;
    let server =
        suite.server(&suite.selection.tests[0], &suite.scenes[0], Extensions::default())?;
    Ok((Session::new(server, Default::default()), suite.selection.tests))
}

pub(crate) fn main(arguments: &Arguments) -> Result<()> {
    let [json, junit, lcov] =
        [&arguments.json, &arguments.junit, &arguments.lcov].map(OutputFile::if_named);
    let (json, junit, lcov) = (json?, junit?, lcov?);
    let suite @ Suite { loaded, selection, scenes } = &Suite::new(arguments)?;
    let cases: Vec<_> = selection
        .tests
        .iter()
        .flat_map(|test| scenes.iter().map(move |scene| (test, scene)))
        .collect();
    if cases.len() > 1 && !(arguments.logs.is_empty() && arguments.demo.is_empty()) {
        return Err(crate::misuse(
            "logs, replays, demos and saves need a single map, seed and test: name it after the mod",
        ));
    }
    io::print(format!("running {}\n", counted(cases.len(), "test")))?;
    io::interrupt::catch();
    let attempts = cases.par_iter().map(|(test, scene)| suite.attempt(arguments, test, scene));
    let (outcomes, coverages): (Vec<_>, Vec<_>) = attempts.collect::<Result<_>>()?;
    io::interrupt::check()?;

    let mut reached = Coverage::new(&loaded.program);
    coverages.iter().for_each(|coverage| reached.merge(coverage));
    let mut report = Report::new(outcomes, selection, scenes.len() > 1);
    report.shows_passes = !arguments.watch_field.is_empty();
    report.coverage = arguments.coverage.then(|| coverage::Summary::new(&reached, &loaded.program));
    json.map_or(Ok(()), |file| {
        file.finish_with(format!("{:#}\n", serde_json::to_value(&report)?))
    })?;
    junit.map_or(Ok(()), |file| file.finish_with(report.to_junit(&loaded.name)?))?;
    lcov.map_or(Ok(()), |file| {
        file.finish_with(reached.lcov(&loaded.program, loaded.name.as_ref()))
    })?;
    io::print(report.to_string())?;
    ensure!(report.failed == 0, "{} failed", counted(report.failed, "test"));
    Ok(())
}

fn empty_room() -> Result<Level> {
    let start = [("classname", "info_player_start"), ("origin", "0 0 24")];
    let room = Sketch::new().room([-1024., -1024., 0.], [1024., 1024., 512.]).entity(&start, []);
    Ok(Level::new("room", room.build()?))
}
