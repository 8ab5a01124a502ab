//! Finding the game's files and a map among them.

use crate::io;
use anyhow::{Context, Result, bail};
use pegasus_bsp::Map;
use pegasus_server::{Files, Level};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Game files")]
pub(crate) struct GameArguments {
    /// Quake's folder, which holds id1
    #[arg(long, value_name = "DIR")]
    basedir: Option<PathBuf>,
    /// A game folder to search before id1; a later one comes first
    #[arg(long, value_name = "DIR")]
    game: Vec<PathBuf>,
}

impl GameArguments {
    /// The game's folders, with the mod's own searched first.
    pub(crate) fn files(&self, mod_folder: Option<&Path>) -> Result<Files> {
        let base = self.basedir.clone().unwrap_or_default();
        let id1 = self.basedir.iter().map(|base| base.join("id1"));
        let games = self.game.iter().map(|game| base.join(game));
        Ok(Files::new(id1.chain(games).chain(mod_folder.map(Path::to_owned)).collect()))
    }
}

/// Loads a `.bsp` or `.map` by its path, or a map by its name in the game's folders.
pub(crate) fn load_level(map: &Path, files: &Files) -> Result<Level> {
    let name = map.file_stem().unwrap_or_default().to_string_lossy();
    let bytes = if map.extension().is_some() || map.is_file() {
        io::read(map)?
    } else if let Some(bytes) = files.read(&format!("maps/{name}.bsp")) {
        bytes
    } else {
        bail!("there is no map {}: give a path, or --basedir", map.display());
    };
    let loaded = Map::from_bsp(&bytes).with_context(|| map.display().to_string())?;
    Ok(Level::new(name, loaded))
}
