//! The explorer: it plays a level to its exit and beyond, and reports what went wrong on the way.
//!
//! It follows Go-Explore (Ecoffet et al.): an archive keeps a snapshot for each region that has been
//! reached, and each episode plays on from one of them. Most play is not random, though. A planner
//! finds a way to the nearest button, key or trigger that has not been used, and random play is left
//! to find what the planner cannot see.
//!
//! ```
//! use pegasus_lab::explore::Explorer;
//! use pegasus_server::Level;
//!
//! # let defs = include_str!("../../../qc/defs.qc");
//! let source = format!(r#"{defs} void() worldspawn = {{}}; void() StartFrame = {{ if (time > 5) error("late"); }};"#);
//! let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result()?;
//! let program = pegasus_vm::Program::new(compiled.progs.verify()?, compiled.source_map);
//! let level = Level::new("cell", pegasus_bsp::Sketch::new().room([-99.; 3], [99.; 3]).build()?);
//!
//! let mut explorer = Explorer::new(program);
//! explorer.frames = 1000;
//! assert!(explorer.explore(&level)?.findings[0].message.contains("late"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod episode;
mod findings;
mod nav;
mod page;
mod play;
mod progress;
mod report;
mod search;

use crate::diff::OldVersion;
pub use findings::{Finding, Kind};
use nav::Terrain;
pub use page::page;
use pegasus_bsp::parse_entities;
use pegasus_server::{Extensions, Level, Options, Result, Server};
use pegasus_vm::Program;
pub use play::Play;
pub use report::{Dearest, Report};
use search::{Search, Worker};
use std::sync::Arc;

/// Other rules under which part of the budget is played, for the code that only they reach.
struct Variant {
    cvars: &'static [(&'static str, &'static str)],
    /// The map must have this kind of start, which makes it a game for two.
    start: Option<&'static str>,
    percent: u64,
}

const VARIANTS: [Variant; 5] = [
    Variant { cvars: &[("skill", "3")], start: None, percent: 4 },
    Variant { cvars: &[("skill", "0")], start: None, percent: 1 },
    Variant { cvars: &[("coop", "1")], start: Some("info_player_coop"), percent: 2 },
    Variant {
        cvars: &[("deathmatch", "1"), ("timelimit", "1")],
        start: Some("info_player_deathmatch"),
        percent: 1,
    },
    Variant {
        cvars: &[("deathmatch", "2"), ("teamplay", "1"), ("fraglimit", "2")],
        start: Some("info_player_deathmatch"),
        percent: 1,
    },
];

/// How to explore the levels of one mod.
#[non_exhaustive]
pub struct Explorer<'a> {
    program: Arc<Program>,
    /// Those of every server. Its seed is the search's too, and its client slots are not used.
    pub options: Options,
    /// Makes the builtins of one server.
    pub extensions: &'a (dyn Fn() -> Extensions + Sync),
    /// The budget for a level. Once there is an exit, the search goes on for a sixth of it at most.
    pub frames: u64,
    /// How many threads play one level. It changes no result.
    pub threads: usize,
    /// Hears of each batch of frames that has been played.
    pub progress: &'a (dyn Fn(u64) + Sync),
    /// Asked between episodes whether to stop, and report what there is.
    pub is_interrupted: &'a (dyn Fn() -> bool + Sync),
}

/// An explorer and the level that it is on.
struct Game<'a> {
    explorer: &'a Explorer<'a>,
    level: &'a Level,
    /// Another version of the mod, which is to be played in lockstep.
    old_version: Option<&'a OldVersion<'a>>,
}

impl<'a> Game<'a> {
    /// A server for the rules of `play`, which has not started.
    fn server(&self, play: &Play) -> Result<Server> {
        self.explorer.server(self.level, play, self.old_version.is_some())
    }

    fn worker(&self, rules: &Play) -> Result<Worker<'a>> {
        let old_server = self.old_version.map(|old| old.server(self.level, rules)).transpose()?;
        Ok(Worker {
            server: self.server(rules)?,
            old_server,
            terrain: Terrain::new(self.level.map.clone()),
        })
    }
}

impl Explorer<'_> {
    /// Frames in a second of game time, by default. Fewer would make a jump too low for id's levels.
    pub const FPS: f64 = 30.0;
    /// The default budget.
    pub const FRAMES: u64 = 800_000;
    /// The most threads that one level can keep busy.
    pub const MOST_THREADS: usize = search::WINDOW;

    /// With the default budget, on one thread.
    pub fn new(program: Arc<Program>) -> Self {
        let mut options = Options::default();
        options.fps = Self::FPS;
        Self {
            program,
            options,
            extensions: &Extensions::default,
            frames: Self::FRAMES,
            threads: 1,
            progress: &|_| {},
            is_interrupted: &|| false,
        }
    }

    pub(crate) fn server(&self, level: &Level, play: &Play, is_compared: bool) -> Result<Server> {
        let mut options = self.options.clone();
        (options.clients, options.events, options.messages) =
            (play.clients, is_compared, is_compared);
        options.cvars.extend(play.cvars.iter().map(|&(name, value)| (name.into(), value.into())));
        let mut server =
            Server::new(self.program.clone(), level.clone(), options, (self.extensions)())?;
        server.vm.track_coverage();
        Ok(server)
    }

    /// Searches one level. What the mod does wrong is in the report; an error means that no server
    /// could be made or copied.
    pub fn explore(&self, level: &Level) -> Result<Report> {
        self.search(level, None)
    }

    /// With an `old_version`, it ends at the first frame in which the two differ.
    pub(crate) fn search(&self, level: &Level, old_version: Option<&OldVersion>) -> Result<Report> {
        let (game, mut report) =
            (Game { explorer: self, level, old_version }, Report::new(level, &self.program));
        let variants = self.variants(level);
        let share = |variant: &Variant| self.frames / 100 * variant.percent;
        let is_set =
            |name| self.options.cvars.iter().any(|(set, value)| set == name && value != "0");
        let clients = 1 + u32::from(is_set("deathmatch") || is_set("coop"));
        let Some(mut search) = Search::new(&game, Play::new(&[], clients), &mut report)? else {
            return Ok(report);
        };
        search.run(self.frames - variants.iter().copied().map(share).sum::<u64>())?;
        findings::conclude(search);
        for variant in variants.into_iter().take_while(|_| !(self.is_interrupted)()) {
            if report.divergence.is_some() {
                break;
            }
            let play = Play::new(variant.cvars, 1 + u32::from(variant.start.is_some()));
            if let Some(mut search) = Search::new(&game, play, &mut report)? {
                search.run(share(variant))?;
            }
        }
        report.findings.sort_by_key(|finding| finding.kind);
        Ok(report)
    }

    /// Those that the map is made for, and that change no rule which the user has set.
    fn variants(&self, level: &Level) -> Vec<&'static Variant> {
        let entities = parse_entities(level.map.entities()).unwrap_or_default();
        let has = |class: &str| {
            entities.iter().any(|entity| entity.get("classname") == Some(class.as_bytes()))
        };
        let is_set = |name: &str| self.options.cvars.iter().any(|(set, _)| set == name);
        let applies = |variant: &&Variant| {
            variant.start.is_none_or(|start| has(start) && !is_set("coop"))
                && !is_set("deathmatch")
                && !variant.cvars.iter().any(|(name, _)| is_set(name))
        };
        VARIANTS.iter().filter(applies).collect()
    }
}
