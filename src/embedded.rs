//! The mod and the map that need no game data.

use crate::mod_source::{self, Mod};
use anyhow::Result;
use pegasus_bsp::Map;
use pegasus_server::{Files, Level};

/// The name of the demo's map.
pub(crate) const MAP: &str = "barn";

pub(crate) const TRACEBOX: &str = include_str!("../qc/tracebox.qc");

/// Files of `qc/`, each with its name.
macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../qc/", $name)))),*] };
}

/// The files of `qc/demo/progs.src`.
pub(crate) fn demo() -> Result<Mod> {
    let files = sources![
        "tracebox.qc",
        "status_bar.qc",
        "loot.qc",
        "doors.qc",
        "player_list.qc",
        "demo/world.qc",
        "demo/spoils.qc",
        "demo/hud.qc",
        "demo/gates.qc",
        "demo/roster.qc",
        "demo/door.qc",
        "demo/creatures.qc",
        "demo/quake/looks.qc",
        "demo/quake/triggers.qc",
        "demo/quake/movers.qc",
        "demo/quake/monsters.qc",
        "demo/quake/absent.qc",
        "demo/player.qc"
    ];
    mod_source::embedded("the demo", &files)
}

/// Adds what the demo reads as it runs.
pub(crate) fn add_demo_files(files: &mut Files) {
    files.add_embedded("loot.csv", include_bytes!("../qc/demo/loot.csv"));
}

/// The map of every command that is given none.
pub(crate) fn level() -> Result<Level> {
    Ok(Level::new(MAP, Map::from_source(include_bytes!("../qc/demo/barn.map"))?))
}
