//! The flags that say what to play, and the session that they describe.

use super::digest::digest;
use crate::game::{GameArguments, list_maps, load_level, start_level};
use crate::mod_source::{CompileArguments, Mod};
use crate::{embedded, io, mod_source, trace_inputs};
use anyhow::{Context, Result, anyhow};
use clap::{ValueEnum, value_parser};
use pegasus_bsp::Geometry;
use pegasus_lab::Session;
use pegasus_lab::traces::Audit;
use pegasus_server::{Collision, Extensions, Options, Save, Script, Server};
use pegasus_vm::Engine;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(clap::Args)]
pub(crate) struct Setup {
    /// A folder with a progs.src or a progs.dat, either file itself, or one .qc file
    #[arg(value_name = "MOD")]
    pub(crate) source: Option<PathBuf>,
    /// A .bsp or .map file, or a map's name in the game folders. `run` takes several, or a folder of
    /// them [default: the mod's start, or the demo's barn]
    #[arg(long)]
    pub(crate) map: Vec<PathBuf>,
    /// Start from a saved game, on its map unless --map says where that is
    #[arg(long, value_name = "FILE.sav")]
    pub(crate) load: Option<PathBuf>,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 720)]
    pub(crate) frames: u64,
    /// Frames in a second of game time
    #[arg(long, default_value_t = 72.0, value_parser = frame_rate)]
    fps: f64,
    /// The seed of random() and of monster movement. `run` takes several, as in 1,2,3
    #[arg(long, default_value = "1", value_delimiter = ',')]
    seed: Vec<u32>,
    /// How many client slots the server has; this does not turn deathmatch on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=255))]
    pub(crate) clients: u32,
    /// Add players that explore, fight and respawn. They take the last slots, adding any they need
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..255))]
    pub(crate) bots: u32,
    /// Set or create a cvar
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = assignment)]
    cvars: Vec<(String, String)>,
    /// A script of what players do: FRAME CLIENT VERB ARGUMENTS on each line
    #[arg(long, value_name = "FILE")]
    pub(crate) input: Option<PathBuf>,
    /// How everything that moves meets the level
    #[arg(long, value_enum, default_value_t = CollisionName::Hull)]
    collision: CollisionName,
    /// Judge each trace and monster step by the exact sweep, and list stuck monsters
    #[arg(long)]
    pub(crate) audit_traces: bool,
    /// What runs the QuakeC
    #[arg(long, value_enum, default_value_t = EngineName::Auto)]
    engine: EngineName,
    /// How many statements one call from the engine may run before it counts as a runaway loop
    #[arg(long, value_name = "N", default_value_t = Options::default().statement_budget)]
    statement_budget: u64,
    /// Keep the files that the mod writes, under DIR/data; otherwise they go to a scratch folder
    #[arg(long, value_name = "DIR")]
    write_dir: Option<PathBuf>,
    #[command(flatten)]
    compile: CompileArguments,
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    link: super::link::Arguments,
    /// The script and the save. Each is read once, as it may be a pipe.
    #[arg(skip)]
    inputs: Mutex<BTreeMap<PathBuf, Arc<[u8]>>>,
}

/// One map with one seed.
pub(super) struct Job {
    /// `None` for the demo's map, or that of a saved game.
    pub(super) map: Option<PathBuf>,
    pub(super) seed: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CollisionName {
    /// As in Quake, where the level knows three sizes of box
    Hull,
    /// At each box's true size, without clip brushes
    Exact,
    /// The same with clip brushes, for a .map or a .bsp that has a BRUSHLIST
    Brushes,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// Interpret, and compile functions to machine code as they get hot
    Auto,
    /// Only interpret
    Interpreter,
    /// Compile each function at its first call
    #[cfg(feature = "jit")]
    Jit,
}

pub(crate) fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (1.0..=10000.0).contains(fps))
        .ok_or("expected a number from 1 to 10000")
}

pub(crate) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected CVAR=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Setup {
    fn read(&self, path: &Path) -> Result<Arc<[u8]>> {
        let mut inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        if !inputs.contains_key(path) {
            inputs.insert(path.to_owned(), io::read(path)?.into());
        }
        Ok(inputs[path].clone())
    }

    fn read_save(&self, path: &Path) -> Result<(Save, String)> {
        let name = path.display().to_string();
        let save = Save::parse(&self.read(path)?).map_err(|cause| anyhow!("{name}, {cause}"))?;
        Ok((save, name))
    }

    /// The flags that change what happens in a run, with their values, unless at their default.
    /// A summary has the map, the seed, the rate and the slots beside them.
    pub(crate) fn scene(&self) -> Result<BTreeMap<String, String>> {
        let mut scene = self.link.scene();
        for (flag, path) in [("--input", &self.input), ("--load", &self.load)] {
            if let Some(path) = path {
                scene.insert(flag.into(), digest(&self.read(path)?));
            }
        }
        scene.extend((self.bots > 0).then(|| ("--bots".into(), self.bots.to_string())));
        scene.extend(
            self.cvars.iter().map(|(name, value)| (format!("--set {name}"), value.clone())),
        );
        let collision = self.collision.to_possible_value().map(|name| name.get_name().to_owned());
        scene.extend(
            collision.filter(|name| name != "hull").map(|name| ("--collision".into(), name)),
        );
        Ok(scene)
    }

    /// Every map with every seed.
    pub(super) fn jobs(&self) -> Vec<Job> {
        let maps = list_maps(&self.map);
        let jobs = maps
            .iter()
            .flat_map(|map| self.seed.iter().map(|&seed| Job { map: map.clone(), seed }));
        jobs.collect()
    }

    pub(super) fn load_mod(&self) -> Result<Mod> {
        let load = |path| mod_source::load(path, &self.compile);
        if self.source.is_none() && mod_source::find(Path::new(".")).is_ok() {
            io::report("note: this is the demo; for the mod in this folder, add `.`\n");
        }
        self.source.as_deref().map_or_else(embedded::demo, load)
    }

    /// A session whose level has not started yet, and a title that names its mod and map.
    pub(crate) fn session(&self, events: bool) -> Result<(Session, String)> {
        let [job] = &self.jobs()[..] else {
            return Err(crate::misuse(
                "audits, profiles, logs, saves and watches need a single map and seed",
            ));
        };
        self.session_at(&self.load_mod()?, job, events)
    }

    pub(super) fn session_at(
        &self,
        loaded: &Mod,
        job: &Job,
        events: bool,
    ) -> Result<(Session, String)> {
        let save = self.load.as_deref().map(|path| self.read_save(path)).transpose()?;
        let mut options = Options::default();
        let mut files = self.game.files(loaded.folder.as_deref(), job.map.as_deref())?;
        if self.source.is_none() {
            embedded::add_demo_files(&mut files);
        }
        options.files = Arc::new(files);
        options.write_folder.clone_from(&self.write_dir);
        options.clients = self.clients.max(self.bots + u32::from(self.input.is_some()));
        options.clients = options.clients.max(save.as_ref().map_or(0, |(save, _)| save.slots()));
        (options.fps, options.seed) = (self.fps, job.seed);
        (options.statement_budget, options.events) = (self.statement_budget, events);
        options.cvars.clone_from(&self.cvars);
        options.collision = match self.collision {
            CollisionName::Hull => Collision::Hull,
            CollisionName::Exact => Collision::Exact(Geometry::Leaves),
            CollisionName::Brushes => Collision::Exact(Geometry::Brushes),
        };
        options.engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Interpreter => Engine::Interpreter,
            #[cfg(feature = "jit")]
            EngineName::Jit => Engine::Jit,
        };
        let saved_map = save.as_ref().map(|(save, _)| PathBuf::from(save.map()));
        let mut level =
            match job.map.clone().or(saved_map.filter(|map| map != Path::new(embedded::MAP))) {
                Some(map) if job.map.is_none() => load_level(&map, &options.files)
                    .context("cannot find the saved game's map; name it with --map")?,
                Some(map) => load_level(&map, &options.files)?,
                None if self.source.is_some() && save.is_none() => start_level(&options.files)?,
                None => embedded::level()?,
            };
        let title = format!("{} on {}", loaded.name, level.name);
        let mut extensions = Extensions::default().with(self.link.modules());
        let program = loaded.program.clone();
        if self.audit_traces || matches!(self.collision, CollisionName::Brushes) {
            trace_inputs::add_source(&mut level, job.map.as_deref());
        }
        if self.audit_traces {
            extensions = extensions.with(Audit::default());
        }
        let mut server =
            Server::new(program, level, options, extensions).context(loaded.name.clone())?;
        let script = match &self.input {
            Some(path) => Script::parse(&self.read(path)?, &server)
                .map_err(|cause| anyhow!("{}, {cause}", path.display()))?,
            None => Script::default(),
        };
        if let (Some(path), 0) = (&self.input, script.last_frame()) {
            server.note("scripts with no actions", path.display().to_string());
        } else if script.last_frame() > self.frames {
            let (last, frames) = (script.last_frame(), self.frames);
            let subject = format!("the script goes on to frame {last}, and --frames is {frames}");
            server.note("actions that come after the last frame", subject);
        }
        let session = Session::new(server, script).with_bots(self.bots);
        Ok((
            save.into_iter().fold(session, |session, (save, name)| session.with_save(save, name)),
            title,
        ))
    }
}
