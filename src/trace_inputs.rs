//! The inputs that `trace`, `compare` and the audit share: a map with its brushes, a tracebox
//! emulator, and a batch of moves.

use crate::game::{GameArguments, load_level};
use crate::wording::flag;
use crate::{embedded, io, mod_source};
use anyhow::{Context, Result, anyhow};
use pegasus_bsp::{Geometry, Sweep};
use pegasus_lab::traces::{Tracebox, read_batch};
use pegasus_server::Level;
use pegasus_text::{Words, decode, find_any_case};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const USUAL_FUNCTION: &str = "tracebox_emulated";

#[derive(clap::Args)]
#[command(next_help_heading = "Emulator")]
pub(crate) struct EmulatorArguments {
    /// Your own tracebox, as one .qc file; the engine's definitions go in front
    #[arg(long, value_name = "FILE")]
    emulator: Option<PathBuf>,
    /// The function to call; the built-in file also has tracebox_careful and tracebox_full
    #[arg(long, value_name = "NAME", default_value = USUAL_FUNCTION)]
    pub(crate) function: String,
}

impl EmulatorArguments {
    pub(crate) fn compile(&self) -> Result<Tracebox> {
        let path = self.emulator.as_deref().unwrap_or(Path::new("tracebox.qc"));
        let text = match self.emulator {
            Some(_) => String::from_utf8_lossy(&decode(&io::read(path)?)).into_owned(),
            None => embedded::TRACEBOX.into(),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut files = vec![(&*name, &*text)];
        if !Words::new(text.as_bytes()).any(|word| word.text.starts_with(b"worldspawn")) {
            files.push(("pegasus:world.qc", "void() worldspawn = {};"));
        }
        let program = mod_source::embedded(&name, &files).map(|compiled| compiled.program);
        let tracebox = program.and_then(|program| Ok(Tracebox::new(program, &self.function)?));
        tracebox.with_context(|| path.display().to_string())
    }

    /// These flags again, for a command that repeats one trace.
    pub(crate) fn flags(&self) -> String {
        let function = (self.function != USUAL_FUNCTION).then(|| Path::new(&self.function));
        flag("emulator", self.emulator.as_deref()) + &flag("function", function)
    }
}

/// The named map, or else the demo's.
pub(crate) fn level(map: Option<&Path>, game: &GameArguments) -> Result<Level> {
    let Some(map) = map else { return embedded::level() };
    load_level(map, &game.files(None, None)?)
}

/// Only a map's source tells a clip brush from other solid in the hulls. It is looked for beside
/// the compiled map, and in the folders where mappers keep it.
pub(crate) fn add_source(level: &mut Level, map: Option<&Path>) {
    let Some(folder) = map.and_then(Path::parent) else { return };
    let places = ["", "sources/", "source/", "src/", "../mapsrc/"]
        .map(|place| format!("{place}{}.map", level.name));
    let source = places.iter().find_map(|place| find_any_case(&Path::new(".").join(folder), place));
    if let Some(source) = source
        && let Some(map) =
            Arc::get_mut(&mut level.map).filter(|map| map.solids(Geometry::Brushes).is_err())
        && let Err(error) = io::read(&source)
            .and_then(|text| Ok(map.add_brushes_with(&text, |name| read_beside(&source, name))?))
    {
        io::report(&format!("note: {} is not used: {error:#}\n", source.display()));
    }
}

fn read_beside(map: &Path, name: &str) -> Result<Vec<u8>, String> {
    let found = map.parent().and_then(|folder| find_any_case(folder, name));
    let found =
        found.filter(|path| io::has_extension(path, "map")).ok_or("there is no such map")?;
    io::read(&found).map_err(|error| format!("{error:#}"))
}

pub(crate) fn batch(path: &Path) -> Result<Vec<Sweep>> {
    let name = path.display();
    let sweeps = read_batch(&io::read(path)?).map_err(|cause| anyhow!("{name}, {cause}"))?;
    if sweeps.is_empty() {
        io::report(&format!("note: {name} holds no moves\n"));
    }
    Ok(sweeps)
}
