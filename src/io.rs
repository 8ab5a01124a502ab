//! Files and streams. Every error names its file, and no file is left half-written.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Files that a mod or the game reads by itself, and that no output ever is.
const GAME_FILES: [&str; 10] = ["qc", "src", "map", "bsp", "ent", "pak", "mdl", "spr", "cfg", "rc"];

/// The real paths of the files that this process reads and writes.
static CLAIMS: Mutex<BTreeMap<PathBuf, Role>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Output,
}

fn claims() -> MutexGuard<'static, BTreeMap<PathBuf, Role>> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Refuses a use that would cost the user an input or another output, whichever is opened first.
fn claim(real: &Path, role: Role) -> io::Result<()> {
    match (claims().insert(real.to_owned(), role), role) {
        (None, _) | (Some(Role::Input), Role::Input) => Ok(()),
        (Some(Role::Output), Role::Output) => Err(io::Error::other("it is named for two outputs")),
        _ => Err(io::Error::other("it is both an input and an output")),
    }
}

/// Opens an input, which no output may then replace.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    // A pipe has no real path.
    path.canonicalize().map_or(Ok(()), |real| claim(&real, Role::Input))?;
    Ok(file)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = open(path)?;
        let too_large = || format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        let size = file.metadata()?.len();
        ensure!(size <= MAX_FILE_BYTES, too_large());
        // A pipe or a device has no size to check beforehand.
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, too_large());
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Results go to stdout. A command that writes files goes on when nobody reads it any more.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()).context("cannot write to standard output") {
        Err(error) if is_closed_pipe(&error) && claims().values().any(|&it| it == Role::Output) => {
            Ok(())
        }
        result => result,
    }
}

/// Progress and diagnostics go to stderr, and are not worth failing for.
pub(crate) fn report(text: &str) {
    _ = io::stdout().flush();
    _ = io::stderr().write_all(text.as_bytes());
}

/// Whether the reader of our output has gone, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A file that replaces its target only once it is whole.
pub(crate) struct OutputFile {
    target: PathBuf,
    /// A draft has no name, so it vanishes however the process ends. A pipe or a device gets no
    /// draft, and is written as it goes.
    is_draft: bool,
    writer: BufWriter<File>,
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            if path.metadata().is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, false, path.to_owned()));
            }
            // Through a link, it is the file behind it that is replaced.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            if target.exists() && GAME_FILES.iter().any(|end| has_extension(&target, end)) {
                return Err(io::Error::other("that would replace a source file or a game's file"));
            }
            claim(&target, Role::Output)?;
            Ok((tempfile::tempfile_in(folder_of(&target))?, true, target))
        };
        let (file, is_draft, target) =
            open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { target, is_draft, writer: BufWriter::new(file) })
    }

    pub(crate) fn if_named(path: &Option<PathBuf>) -> Result<Option<Self>> {
        path.as_deref().map(Self::create).transpose()
    }

    pub(crate) fn write<T>(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>,
    ) -> Result<T> {
        write(&mut self.writer).with_context(|| format!("cannot write {}", self.target.display()))
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let (is_draft, target) = (self.is_draft, self.target.clone());
        self.write(|writer| {
            writer.flush()?;
            if is_draft {
                let mut whole = tempfile::Builder::new()
                    .make_in(folder_of(&target), |path| File::create_new(path))?;
                writer.rewind()?;
                io::copy(writer.get_mut(), whole.as_file_mut())?;
                whole.persist(target)?;
            }
            Ok(())
        })
    }

    /// Writes the whole content at once.
    pub(crate) fn finish_with(mut self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write(|writer| writer.write_all(content.as_ref()))?;
        self.finish()
    }
}
