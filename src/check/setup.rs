//! The flags that `check` and `diff` share, and the commands that replay what they find.

use crate::game::{GameArguments, list_maps, load_level, start_level};
use crate::io::OutputFile;
use crate::mod_source::{CompileArguments, Mod};
use crate::run::{assignment, frame_rate};
use crate::wording::quoted;
use crate::{embedded, trace_inputs};
use anyhow::{Context, Result, ensure};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use pegasus_bsp::parse_entities;
use pegasus_lab::explore::{Explorer, Play};
use pegasus_modules::{Conditions, Modules};
use pegasus_server::{Extensions, Level};
use pegasus_text::find_any_case;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
#[group(id = "search")]
pub(crate) struct Setup {
    /// A .bsp or .map file, a folder of them, or a map's name in the game folders; may be repeated
    /// [default: those in the mod's maps folder, or else as in `run`]
    #[arg(long)]
    map: Vec<PathBuf>,
    /// The seed of the search, of random() and of monster movement
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// How many threads search; this changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Frames in a second of game time [default: 30, or as in `run` for an --input]
    #[arg(long, value_parser = frame_rate)]
    pub(crate) fps: Option<f64>,
    /// Set or create a cvar
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = assignment)]
    cvars: Vec<(String, String)>,
    /// Where the scripts that replay the results go
    #[arg(long, value_name = "DIR", default_value = "pegasus-out")]
    out: PathBuf,
    #[command(flatten)]
    pub(crate) compile: CompileArguments,
    #[command(flatten)]
    game: GameArguments,
}

/// A mod, and the argument that named it, which the demo has none of.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) path: Option<&'a Path>,
    pub(crate) loaded: &'a Mod,
}

fn extensions() -> Extensions {
    Extensions::default().with(Modules::new(Conditions::default()))
}

impl Setup {
    pub(crate) fn fps(&self) -> f64 {
        self.fps.unwrap_or(Explorer::FPS)
    }

    pub(crate) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.map_or_else(cores, usize::from)
    }

    /// Each map, with the argument that names it. All are loaded first, so that a bad name costs no time.
    pub(crate) fn levels(&self, subject: Subject) -> Result<Vec<(Option<PathBuf>, Level)>> {
        let own = subject.loaded.folder.as_deref().and_then(|folder| find_any_case(folder, "maps"));
        let own =
            own.filter(|folder| list_maps(std::slice::from_ref(folder)) != [Some(folder.clone())]);
        let named = if self.map.is_empty() { own.as_slice() } else { &self.map };
        let mut levels = Vec::new();
        for map in list_maps(named) {
            let files = self.game.files(subject.loaded.folder.as_deref(), map.as_deref())?;
            let mut level = match &map {
                Some(map) => load_level(map, &files)?,
                None if subject.path.is_some() => start_level(&files)?,
                None => embedded::level()?,
            };
            // A folder of maps also holds models, such as ammunition boxes, which are only a world.
            let is_model = parse_entities(level.map.entities()).is_ok_and(|entities| {
                entities.iter().skip(1).all(|entity| entity.get("classname") == Some(b"light"))
            });
            if !is_model || map.as_ref().is_none_or(|map| named.contains(map)) {
                trace_inputs::add_source(&mut level, map.as_deref());
                levels.push((map, level));
            }
        }
        ensure!(
            !levels.is_empty(),
            "there are only models, and no levels, in {}",
            named[0].display()
        );
        Ok(levels)
    }

    pub(crate) fn explorer<'a>(
        &self,
        subject: Subject,
        map: Option<&Path>,
    ) -> Result<Explorer<'a>> {
        let mut files = self.game.files(subject.loaded.folder.as_deref(), map)?;
        if subject.path.is_none() {
            embedded::add_demo_files(&mut files);
        }
        let mut explorer = Explorer::new(subject.loaded.program.clone());
        explorer.options.files = Arc::new(files);
        explorer.options.cvars.clone_from(&self.cvars);
        (explorer.options.fps, explorer.options.seed) = (self.fps(), self.seed);
        (explorer.threads, explorer.extensions) = (self.threads(), &extensions);
        explorer.is_interrupted = &|| crate::io::interrupt::check().is_err();
        Ok(explorer)
    }

    pub(crate) fn make_out_folder(&self) -> Result<()> {
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))
    }

    /// Writes the files of a play under `name`, and gives the arguments with which `run` repeats it.
    pub(crate) fn replay(
        &self,
        subject: Subject,
        map: Option<&Path>,
        play: &Play,
        name: &str,
    ) -> Result<Vec<String>> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let write = |extension: &str, content: &[u8]| -> Result<String> {
            self.make_out_folder()?;
            let path = self.out.join(format!("{name}.{extension}"));
            OutputFile::create(&path)?.finish_with(content)?;
            Ok(text(&path))
        };
        let script = play.script();
        let cvars = self
            .cvars
            .iter()
            .map(|(name, value)| (&**name, &**value))
            .chain(play.cvars.iter().copied());
        let flags = [
            ("--map", map.map(text)),
            ("--fps", Some(self.fps().to_string())),
            ("--frames", Some(play.frames.to_string())),
            ("--seed", (self.seed != 1).then(|| self.seed.to_string())),
            ("--clients", (play.clients > 1).then(|| play.clients.to_string())),
            ("--load", play.save.as_deref().map(|save| write("sav", save)).transpose()?),
            (
                "--input",
                (!script.is_empty()).then(|| write("input", script.as_bytes())).transpose()?,
            ),
        ];
        let flags = flags
            .into_iter()
            .chain(cvars.map(|(name, value)| ("--set", Some(format!("{name}={value}")))));
        let mut words: Vec<_> =
            ["run".to_owned()].into_iter().chain(subject.path.map(text)).collect();
        words.extend(flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten());
        words.extend(self.compile.words().into_iter().chain(self.game.words()));
        Ok(words)
    }
}

/// A name for a script's file, whatever is in the map's.
pub(crate) fn file_stem(map: &str, purpose: &str) -> String {
    format!(
        "{}-{purpose}",
        map.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-")
    )
}

/// Arguments as a line to paste into a shell.
pub(crate) fn command_line(arguments: &[String]) -> String {
    arguments.iter().fold("pegasus".into(), |line, word| line + " " + &quoted(word))
}

/// Counts frames, on a terminal only.
pub(crate) fn progress_bar(frames: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:12} {wide_bar} {percent:>3}% {elapsed}")?;
    Ok(ProgressBar::new(frames).with_style(style))
}
