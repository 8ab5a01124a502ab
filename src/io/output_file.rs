//! Where an output that a flag names is written.

use super::claims::{Role, claim};
use super::has_extension;
use super::streams::{send, send_to_stdout};
use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Files that a mod or the game reads by itself, and that no output ever is.
const GAME_FILES: [&str; 10] = ["qc", "src", "map", "bsp", "ent", "pak", "mdl", "spr", "cfg", "rc"];
const MAX_LINKS: usize = 40;

/// An output. A regular file is replaced only by [`finish`](Self::finish), and keeps its mode.
/// Anything else, such as a pipe or `/dev/stdout`, is appended to as the output is written.
pub(crate) struct OutputFile {
    path: PathBuf,
    writer: BufWriter<Sink>,
}

pub(crate) enum Sink {
    Replacement(AtomicWriteFile),
    Stdout,
    Stderr,
    Stream(File),
}

impl OutputFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let sink = Sink::open(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::new(sink) })
    }

    pub(crate) fn if_named(path: &Option<PathBuf>) -> Result<Option<Self>> {
        path.as_deref().map(Self::create).transpose()
    }

    pub(crate) fn write<T>(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Sink>) -> io::Result<T>,
    ) -> Result<T> {
        let written = write(&mut self.writer).and_then(|value| match self.writer.get_ref() {
            // The mod's text goes there too, and must not land in the middle of a line.
            Sink::Stdout | Sink::Stderr => self.writer.flush().map(|()| value),
            _ => Ok(value),
        });
        written.with_context(|| cannot_write(&self.path))
    }

    pub(crate) fn finish(self) -> Result<()> {
        let finished = match self.writer.into_inner() {
            Ok(Sink::Replacement(file)) => file.commit(),
            Ok(_) => Ok(()),
            Err(unflushed) => Err(unflushed.into_error()),
        };
        finished.with_context(|| cannot_write(&self.path))
    }

    /// Writes the whole content at once.
    pub(crate) fn finish_with(mut self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write(|writer| writer.write_all(content.as_ref()))?;
        self.finish()
    }

    /// Writes a file that can be built again, without waiting for it to reach the disk as
    /// [`finish`](Self::finish) does. That wait can take longer than compiling a mod.
    pub(crate) fn write_unsynced(path: &Path, content: &[u8]) -> Result<()> {
        if is_stream(path) {
            return Self::create(path)?.finish_with(content);
        }
        let write = || -> io::Result<()> {
            let target = replaceable(path)?;
            let folder = target.parent().unwrap_or(&target);
            let mut file = tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?;
            if let Ok(existing) = target.metadata() {
                file.as_file().set_permissions(existing.permissions())?;
            }
            file.write_all(content)?;
            Ok(file.persist(target).map(drop)?)
        };
        write().with_context(|| cannot_write(path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if !is_stream(path) {
            return AtomicWriteFile::open(replaceable(path)?).map(Self::Replacement);
        }
        match descriptor_named(path) {
            // Opened again, a file behind one of these would get a second position to write at.
            Some(number) if number == "1" => Ok(Self::Stdout),
            Some(number) if number == "2" => Ok(Self::Stderr),
            _ => File::options().append(true).open(path).map(Self::Stream),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Replacement(file) => file.write_all(bytes)?,
            Self::Stdout => send_to_stdout(bytes)?,
            Self::Stderr => _ = send(&mut io::stderr(), bytes)?,
            Self::Stream(file) => _ = send(file, bytes)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|existing| !existing.is_file()) || descriptor_named(path).is_some()
}

/// The open file descriptor that `path` stands for, as `/dev/stdout` does for 1.
fn descriptor_named(path: &Path) -> Option<OsString> {
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow).take(MAX_LINKS).find_map(|link| {
        (link.parent()?.canonicalize().ok()? == descriptors).then_some(link.file_name()?.into())
    })
}

/// The real path of a regular file, unless it must not be replaced.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    // Through a link, it is the file behind it that is replaced.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if let Ok(existing) = target.metadata() {
        if GAME_FILES.iter().any(|end| has_extension(&target, end)) {
            return Err(io::Error::other("that would replace a source file or a game's file"));
        } else if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        // A rename needs no right to the file itself, so that is tested here.
        File::options().write(true).open(&target)?;
    }
    claim(&target, Role::Output)?;
    Ok(target)
}
