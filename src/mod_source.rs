//! From the `MOD` argument to a program.

use crate::io;
use anyhow::{Context, Result};
use pegasus_progs::{Progs, SourceMap};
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

pub(crate) fn load(path: &Path) -> Result<Mod> {
    let file = if path.is_dir() { path.join("progs.dat") } else { path.to_owned() };
    let name = file.display().to_string();
    let progs =
        Progs::from_bytes(&io::read(&file)?).and_then(Progs::verify).context(name.clone())?;
    Ok(Mod {
        program: Program::new(progs, SourceMap::default()),
        name,
        folder: file.parent().map(Path::to_owned),
    })
}
