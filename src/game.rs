//! Finding the game's files, and a map among them.

use crate::embedded;
use crate::io::{self, has_extension};
use crate::wording::quoted;
use anyhow::{Context, Result, anyhow, bail};
use pegasus_server::{FileError, Files, Level};
use pegasus_text::find_any_case;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Game files")]
pub(crate) struct GameArguments {
    /// Quake's folder, which holds id1 or rerelease/id1
    #[arg(long, value_name = "DIR")]
    basedir: Option<PathBuf>,
    /// A game folder to search before id1, by its name in --basedir or its path; a later one comes first
    #[arg(long, value_name = "DIR")]
    game: Vec<PathBuf>,
}

impl GameArguments {
    /// These flags again, for a command that repeats a run or a trace.
    pub(crate) fn words(&self) -> Vec<String> {
        let games = self.game.iter().map(|game| ("--game", game));
        let flags = self.basedir.iter().map(|folder| ("--basedir", folder)).chain(games);
        flags.flat_map(|(flag, path)| [flag.into(), path.to_string_lossy().into()]).collect()
    }

    /// The same as part of a command line.
    pub(crate) fn flags(&self) -> String {
        self.words().iter().map(|word| format!(" {}", quoted(word))).collect()
    }

    /// The game's files: first the mod's own, then each `--game`, the maps beside `map`, and id1.
    pub(crate) fn files(&self, mod_folder: Option<&Path>, map: Option<&Path>) -> Result<Files> {
        let mut files = Files::default();
        let id1 = self.basedir.as_deref().map(find_id1).transpose()?;
        if let Some(id1) = &id1 {
            files.add_base_game(id1)?;
        }
        if let Some(folder) = map.filter(|map| map.is_file()).and_then(Path::parent) {
            files.add_maps(folder);
        }
        for game in &self.game {
            files.add_game(&self.find_game(game, id1.as_deref())?)?;
        }
        if let Some(folder) = mod_folder {
            files.add_game(folder)?;
        }
        Ok(files)
    }

    fn find_game(&self, game: &Path, id1: Option<&Path>) -> Result<PathBuf> {
        let mut parents: Vec<_> = id1.and_then(Path::parent).into_iter().collect();
        parents.extend(self.basedir.as_deref());
        parents.push(Path::new(""));
        parents.dedup();
        let found = |parent: &&Path| match parent.join(game) {
            exact if exact.is_dir() || game.is_absolute() => Some(exact),
            _ => find_any_case(parent, game.to_str()?),
        };
        parents.iter().filter_map(found).find(|folder| folder.is_dir()).with_context(|| {
            let mut tried: Vec<_> = parents.iter().map(|parent| parent.join(game)).collect();
            tried.dedup();
            format!("there is no game folder at {}", alternatives(&tried))
        })
    }
}

/// Steam installs both editions. The classic one is taken, unless only the other has its paks.
fn find_id1(basedir: &Path) -> Result<PathBuf> {
    const PLACES: [&str; 2] = ["id1", "rerelease/id1"];
    let folders = PLACES.iter().filter_map(|place| find_any_case(basedir, place));
    let has_paks = |folder: &PathBuf| find_any_case(folder, "pak0.pak").is_some();
    match folders.clone().find(has_paks).or(folders.clone().next()) {
        Some(folder) => Ok(folder),
        None if has_paks(&basedir.to_owned()) => Ok(basedir.to_owned()),
        None => {
            let tried = PLACES.map(|place| basedir.join(place));
            bail!("--basedir is not Quake's folder: there is no {}", alternatives(&tried))
        }
    }
}

fn alternatives(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" or ")
}

/// The map on which Quake begins, if the game has one.
pub(crate) fn start_level(files: &Files) -> Result<Level> {
    match files.level("start") {
        Err(FileError::Missing { .. }) => embedded::level(),
        level => Ok(level?),
    }
}

/// Loads a `.bsp` or `.map` by its path, or a map by its name in the game's folders.
pub(crate) fn load_level(map: &Path, files: &Files) -> Result<Level> {
    let text = map.to_string_lossy();
    if map.exists() && !map.is_dir() || map.is_absolute() || text.starts_with('.') {
        return Level::from_file(map, &io::read(map)?).with_context(|| text.into_owned());
    }
    let is_extension = |end: &str| ["bsp", "map"].contains(&end.to_ascii_lowercase().as_str());
    let name =
        text.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(&*text, |(name, _)| name);
    let level = files.level(name.strip_prefix("maps/").unwrap_or(name));
    level.map_err(|error| match error {
        FileError::Missing { .. } => {
            anyhow!("map {text} is not a file, and {error}; --basedir and --game add game folders")
        }
        _ => error.into(),
    })
}

/// The maps of `--map`, where a folder stands for its `.bsp` files, or else for its `.map` files.
/// With none, the default map.
pub(crate) fn list_maps(named: &[PathBuf]) -> Vec<Option<PathBuf>> {
    let mut maps = Vec::new();
    for map in named {
        let files = map.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut inside: Vec<_> = files.collect();
        let is_compiled = inside.iter().any(|file| has_extension(file, "bsp"));
        inside.retain(|file| has_extension(file, if is_compiled { "bsp" } else { "map" }));
        inside.sort();
        maps.extend(
            if inside.is_empty() { vec![map.clone()] } else { inside }.into_iter().map(Some),
        );
    }
    maps.resize(maps.len().max(1), None);
    maps
}
