//! From the `MOD` argument to a program.

mod compile;
mod other_lists;

use crate::io::{self, has_extension};
use anyhow::{Context, Result, bail, ensure};
pub(crate) use compile::{CompileArguments, program_of, reach, show};
pub(crate) use other_lists::{only_names_lists, other_lists, server_list};
use pegasus_progs::{Progs, SourceMap};
use pegasus_server::Files;
use pegasus_text::find_any_case;
use pegasus_vm::Program;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A mod that is ready to run.
pub(crate) struct Mod {
    pub(crate) program: Arc<Program>,
    /// The file that it came from, for messages.
    pub(crate) name: String,
    /// Where its own models, maps and tables are.
    pub(crate) folder: Option<PathBuf>,
}

/// The file that a `MOD` argument stands for.
pub(crate) enum Entry {
    /// A source list or one QuakeC file.
    Source(PathBuf),
    Compiled(PathBuf),
}

pub(crate) fn find(path: &Path) -> Result<Entry> {
    let shown = path.display();
    if !path.metadata().with_context(|| format!("cannot read {shown}"))?.is_dir() {
        let is_source = ["src", "qc"].iter().any(|&end| has_extension(path, end));
        return Ok(if is_source { Entry::Source } else { Entry::Compiled }(path.to_owned()));
    }
    let entry = find_in_folder(path)?;
    let (Entry::Source(file) | Entry::Compiled(file)) = &entry;
    ensure!(
        file.canonicalize()?.starts_with(path.canonicalize()?),
        "{}: a link leads out of the mod's folder",
        file.display()
    );
    Ok(entry)
}

/// Source wins over a `progs.dat`.
fn find_in_folder(path: &Path) -> Result<Entry> {
    let shown = path.display();
    if let Some(list) = find_any_case(path, "progs.src") {
        return Ok(Entry::Source(list));
    }
    let inner = path.read_dir().with_context(|| format!("cannot read {shown}"))?.flatten();
    let mut lists: Vec<_> =
        inner.filter_map(|inner| find_any_case(&inner.path(), "progs.src")).collect();
    lists.sort();
    match (&lists[..], find_any_case(path, "progs.dat")) {
        ([list], _) => Ok(Entry::Source(list.clone())),
        ([one, other, ..], _) => {
            bail!("{shown} holds both {} and {}; name one", one.display(), other.display())
        }
        ([], Some(file)) => Ok(Entry::Compiled(file)),
        ([], None) => bail!("{shown} has no progs.dat, and no progs.src in it or one level down"),
    }
}

/// Loads a mod, compiling it in memory if it is source. Warnings are only counted.
pub(crate) fn load(path: &Path, arguments: &CompileArguments) -> Result<Mod> {
    let entry = match find(path) {
        Err(_) if find_any_case(path, "pak0.pak").is_some() => return load_packed(path),
        entry => entry?,
    };
    let (file, progs, source_map) = match entry {
        Entry::Source(mut file) => {
            let mut program = arguments.compile_quietly(&file)?;
            if only_names_lists(&program) {
                file = server_list(&program, &file, arguments)?;
                program = arguments.compile_quietly(&file)?;
            }
            (file, program.progs, program.source_map)
        }
        Entry::Compiled(file) => {
            let progs = Progs::from_bytes(&io::read(&file)?).context(file.display().to_string())?;
            (file, progs, SourceMap::default())
        }
    };
    let folder = if path.is_dir() { path } else { file.parent().unwrap_or(path) };
    note_files_above(folder);
    prepare(file.display().to_string(), progs, source_map, Some(folder.to_owned()))
}

/// Naming `mymod/src` leaves the maps in `mymod` out of reach, as a mod reads only its own folder.
fn note_files_above(folder: &Path) {
    let has_files =
        |folder| ["maps", "progs"].iter().any(|own| find_any_case(folder, own).is_some());
    let above = folder.join("..");
    if find_any_case(folder, "progs.src").is_some() && !has_files(folder) && has_files(&above) {
        let above = above.canonicalize().unwrap_or(above.clone());
        io::report(&format!(
            "note: to use its maps and models, name the mod as {}\n",
            above.display()
        ));
    }
}

/// Released games keep their `progs.dat` in a pak.
fn load_packed(folder: &Path) -> Result<Mod> {
    let mut files = Files::default();
    match folder.file_name() {
        Some(name) if name.eq_ignore_ascii_case("id1") => files.add_base_game(folder)?,
        _ => files.add_game(folder)?,
    }
    let name = format!("progs.dat in the paks of {}", folder.display());
    let progs = Progs::from_bytes(&files.read("progs.dat")?).context(name.clone())?;
    prepare(name, progs, SourceMap::default(), Some(folder.to_owned()))
}

/// Compiles a mod that is part of this program, from its texts in order, each with a name to show.
/// The engine's definitions go in front.
pub(crate) fn embedded(name: &str, files: &[(&str, &str)]) -> Result<Mod> {
    let files = [&[compile::DEFINITIONS], files].concat();
    let list: String = files.iter().map(|(name, _)| format!("#include \"{name}\"\n")).collect();
    let files = [&[("progs.src", &*list)], &files[..]].concat();
    let output = pegasus_qcc::compile_files(&files, &Default::default());
    let program = output.into_result().map_err(anyhow::Error::msg)?;
    prepare(name.into(), program.progs, program.source_map, None)
}

fn prepare(name: String, progs: Progs, lines: SourceMap, folder: Option<PathBuf>) -> Result<Mod> {
    let progs = progs.verify().context(name.clone())?;
    Ok(Mod { program: Program::new(progs, lines), name, folder })
}
