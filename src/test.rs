//! `pegasus test`: runs each of a mod's `test_*` functions in a fresh server.

use crate::game::{GameArguments, load_level};
use crate::mod_source::{self, CompileArguments, Mod};
use crate::wording::counted;
use crate::{io, run};
use anyhow::{Context, Result, ensure};
use pegasus_bsp::Sketch;
use pegasus_lab::{Session, Test};
use pegasus_modules::Modules;
use pegasus_server::{Extensions, Level, Options, Server};
use pegasus_vm::Fault;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// It is defined while a mod is compiled for its tests.
pub(crate) const MACRO: &str = "TESTING";
/// A terminal gets this much of the end of what a failed test printed.
const CONSOLE_SHOWN: usize = 4096;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder with a progs.src or a progs.dat, either file itself, or one .qc file
    #[arg(value_name = "MOD", default_value = ".")]
    source: PathBuf,
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// A .bsp or .map file, or a map's name in the game folders [default: an empty room]
    #[arg(long)]
    map: Option<PathBuf>,
    /// The seed of random() and of monster movement
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// How many client slots each server has
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=255))]
    clients: u32,
    /// Set or create a cvar
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = run::assignment)]
    cvars: Vec<(String, String)>,
    /// How many statements a test may run, its frames included
    #[arg(long, value_name = "N", default_value_t = 1 << 28)]
    statement_budget: u64,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    compile: CompileArguments,
}

/// The tests that the filter lets through, and what their servers are made from.
struct Suite {
    loaded: Mod,
    tests: Vec<Test>,
    left_out: usize,
    level: Level,
    options: Options,
}

impl Suite {
    fn server(&self, test: &Test) -> Result<Server, Fault> {
        let extensions =
            Extensions::default().with(Modules::new(Default::default())).with(test.clone());
        Server::new(
            self.loaded.program.clone(),
            self.level.clone(),
            self.options.clone(),
            extensions,
        )
    }
}

fn suite(arguments: Arguments) -> Result<Suite> {
    let loaded = mod_source::load(&arguments.source, &arguments.compile.defining(MACRO))?;
    let (mut tests, filter) = (Test::all(&loaded.program), arguments.filter.unwrap_or_default());
    let all = tests.len();
    ensure!(all > 0, "{} has no function whose name starts with test_", loaded.name);
    tests.retain(|test| test.name().contains(&filter));
    ensure!(!tests.is_empty(), "no test of {} has `{filter}` in its name", loaded.name);

    let mut options = Options::default();
    let map = arguments.map.as_deref();
    options.files = Arc::new(arguments.game.files(loaded.folder.as_deref(), map)?);
    (options.seed, options.clients) = (arguments.seed, arguments.clients);
    (options.cvars, options.events) = (arguments.cvars, true);
    options.statement_budget = arguments.statement_budget;
    let level = map.map_or_else(empty_room, |map| load_level(map, &options.files))?;
    Ok(Suite { left_out: all - tests.len(), loaded, tests, level, options })
}

/// For the debugger: a session with a test installed, and the tests to run in it.
pub(crate) fn session(arguments: Arguments) -> Result<(Session, Vec<Test>)> {
    let suite = suite(arguments)?;
    let server = suite.server(&suite.tests[0]).context(suite.loaded.name)?;
    Ok((Session::new(server, Default::default()), suite.tests))
}

pub(crate) fn main(arguments: Arguments) -> Result<()> {
    let suite @ Suite { loaded, tests, left_out, .. } = &suite(arguments)?;
    io::print(format!("running {}\n", counted(tests.len(), "test")))?;
    io::interrupt::catch();
    let attempt = |test: &Test| {
        io::interrupt::check()?;
        let mut server = suite.server(test)?;
        Ok(Test::run(&mut server).err().map(|fault| failure(test, &fault, &server)))
    };
    let failures: Vec<_> =
        tests.par_iter().map(attempt).collect::<Result<_>>().context(loaded.name.clone())?;
    io::interrupt::check()?;
    let mut report = String::new();
    for (test, failure) in tests.iter().zip(&failures) {
        report +=
            &format!("{} ... {}\n", test.name(), if failure.is_some() { "FAILED" } else { "ok" });
    }
    report.extend(failures.iter().flatten().map(String::as_str));
    let failed = failures.iter().flatten().count();
    let passed = tests.len() - failed;
    io::print(format!("{report}\n{passed} passed, {failed} failed, {left_out} filtered out\n"))?;
    ensure!(failed == 0, "{} failed", counted(failed, "test"));
    Ok(())
}

fn failure(test: &Test, fault: &Fault, server: &Server) -> String {
    let console = &server.output.console;
    let printed = console[console.len().saturating_sub(CONSOLE_SHOWN)..]
        .split_inclusive(|&byte| byte == b'\n');
    let printed: String =
        printed.map(|line| format!("{}\n", pegasus_text::readable(line).trim_end())).collect();
    format!("\n---- {} ----\n{printed}{}{fault}\n", test.name(), run::notes(server))
}

fn empty_room() -> Result<Level> {
    let start = [("classname", "info_player_start"), ("origin", "0 0 24")];
    let room = Sketch::new().room([-1024., -1024., 0.], [1024., 1024., 512.]).entity(&start, []);
    Ok(Level::new("room", room.build()?))
}
