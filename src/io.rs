//! Files and streams. Every error names its file, and no file is left half-written.

use crate::mod_source::has_extension;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The files that this process writes. With any, it goes on when nobody reads its stdout any more.
static OUTPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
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

/// Results go to stdout.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()).context("cannot write to standard output") {
        Err(error) if is_closed_pipe(&error) && OUTPUTS.lock().is_ok_and(|all| !all.is_empty()) => {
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

/// Refuses an output that would cost the user a source file or another output.
fn claim(target: &Path) -> io::Result<()> {
    if target.exists() && ["qc", "src", "map", "bsp"].iter().any(|end| has_extension(target, end)) {
        return Err(io::Error::other("that would replace a source file or a map"));
    }
    let mut outputs = OUTPUTS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if outputs.iter().any(|output| output == target) {
        return Err(io::Error::other("it is named for two outputs"));
    }
    outputs.push(target.to_owned());
    Ok(())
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
            claim(&target)?;
            Ok((tempfile::tempfile_in(folder_of(&target))?, true, target))
        };
        let (file, is_draft, target) =
            open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { target, is_draft, writer: BufWriter::new(file) })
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
