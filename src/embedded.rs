//! The mod and the map that need no game data.

use crate::mod_source::{self, Mod};
use anyhow::Result;
use pegasus_bsp::Map;
use pegasus_server::Level;

/// The name of the demo's map.
pub(crate) const MAP: &str = "barn";

/// Files of `qc/`, each with its name.
macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../qc/", $name)))),*] };
}

/// The files of `qc/demo/progs.src`.
pub(crate) fn demo() -> Result<Mod> {
    let files = sources![
        "tracebox.qc",
        "demo/world.qc",
        "demo/door.qc",
        "demo/creatures.qc",
        "demo/player.qc"
    ];
    mod_source::embedded("the demo", &files)
}

/// The map of every command that is given none.
pub(crate) fn level() -> Result<Level> {
    Ok(Level::new(MAP, Map::from_source(include_bytes!("../qc/demo/barn.map"))?))
}
