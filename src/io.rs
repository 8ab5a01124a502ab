//! Files and streams. Every error names its file, and no file is left half-written.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

const MAX_FILE_BYTES: u64 = 256 << 20;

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
    io::stdout().write_all(text.as_ref()).context("cannot write to standard output")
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

/// A file that replaces its target only once it is whole.
pub(crate) struct OutputFile {
    target: PathBuf,
    /// `None` for a pipe or a device, which is written as it goes.
    draft: Option<TempPath>,
    writer: BufWriter<File>,
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            if path.metadata().is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::create(path)?, None, path.to_owned()));
            }
            // Through a link, it is the file behind it that is replaced.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().unwrap_or(&target);
            let draft = tempfile::Builder::new()
                .prefix(".pegasus")
                .make_in(folder, |path| File::create_new(path))?;
            let (file, draft) = draft.into_parts();
            Ok((file, Some(draft), target))
        };
        let (file, draft, target) =
            open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { target, draft, writer: BufWriter::new(file) })
    }

    pub(crate) fn write<T>(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>,
    ) -> Result<T> {
        write(&mut self.writer).with_context(|| format!("cannot write {}", self.target.display()))
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let (draft, target) = (self.draft.take(), self.target.clone());
        self.write(|writer| {
            writer.flush()?;
            Ok(draft.map_or(Ok(()), |draft| draft.persist(target))?)
        })
    }

    /// Writes the whole content at once.
    pub(crate) fn finish_with(mut self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write(|writer| writer.write_all(content.as_ref()))?;
        self.finish()
    }
}
