//! `pegasus new`: a small mod to start from.

use crate::wording::quoted;
use crate::{init, io, project};
use anyhow::{Context, Result, ensure};
use pegasus_bsp::Sketch;
use std::fs;
use std::path::{Path, PathBuf};

const FILES: &[(&str, &str)] = &[
    ("README.md", include_str!("../qc/template/README.md")),
    (project::FILE, init::SETTINGS),
    (".gitignore", "progs.dat\npegasus-out/\n"),
    ("src/progs.src", include_str!("../qc/template/progs.src")),
    ("src/defs.qc", include_str!("../qc/defs.qc")),
    ("src/extensions.qc", include_str!("../qc/extensions.qc")),
    ("src/tracebox.qc", crate::embedded::TRACEBOX),
    ("src/hunter.qc", include_str!("../qc/template/hunter.qc")),
    ("src/game.qc", include_str!("../qc/template/game.qc")),
    ("src/tests.qc", include_str!("../qc/template/tests.qc")),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to make
    name: PathBuf,
}

pub(crate) fn main(Arguments { name }: &Arguments) -> Result<()> {
    let shown = name.display();
    ensure!(name.symlink_metadata().is_err(), "{shown} exists already");
    create(name).with_context(|| format!("cannot make {shown}"))?;
    let argument = quoted(&shown.to_string());
    io::report(&format!(
        "Made {shown}; its game is in src/game.qc. Try:\n  pegasus test {argument}\n  \
         pegasus run {argument} --bots 1\n  pegasus build {argument}\n{}",
        init::workflow_note()
    ));
    Ok(())
}

/// The folder gets its name only once it is whole.
fn create(folder: &Path) -> std::io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let parent = folder.parent().unwrap_or(&folder);
    fs::create_dir_all(parent)?;
    let scratch = tempfile::Builder::new().prefix(".pegasus").tempdir_in(parent)?;
    let (draft, map) = (scratch.path().join("mod"), start_map());
    let workflow = init::workflow(Path::new(""));
    let made = [("maps/start.map", map.as_str()), (init::WORKFLOW, &workflow)];
    for (name, text) in FILES.iter().copied().chain(made) {
        let path = draft.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&draft))?;
        fs::write(path, text)?;
    }
    fs::rename(draft, &folder)
}

fn start_map() -> String {
    let room = Sketch::new().room([-384., -384., 0.], [384., 384., 192.]);
    let room = room.solid([-160., -64., 0.], [-128., 64., 192.]);
    let things = [
        ("info_player_start", "0 0 24"),
        ("monster_hunter", "-300 0 140"),
        ("light", "0 0 160"),
        ("item_treasure", "256 0 8"),
        ("item_treasure", "-192 192 8"),
        ("item_treasure", "-192 -192 8"),
    ];
    let place = |room: Sketch, (class, origin)| {
        room.entity(&[("classname", class), ("origin", origin)], [])
    };
    things.into_iter().fold(room, place).to_string()
}
