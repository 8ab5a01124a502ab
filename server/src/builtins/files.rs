//! FRIK_FILE. A mod reads from its game folders, and writes only under `data/` in a folder that is
//! set aside for it.

use crate::files::{Name, read_loose};
use crate::work::BYTE;
use crate::{Builtin, FileError, Result, Server, fault};
use pegasus_text::{decode, find_any_case};
use pegasus_vm::{Fault, Str, truncate};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, Cursor, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub(super) const BUILTINS: &[Builtin] = &[
    Builtin::new(110, "fopen", fopen),
    Builtin::new(111, "fclose", fclose),
    Builtin::new(112, "fgets", fgets),
    Builtin::new(113, "fputs", fputs),
];

const MAX_OPEN: usize = 256;
/// Of all files that are open for reading, and of all that a run writes.
const MAX_BYTES: usize = 64 << 20;
const MAX_WRITTEN_FILES: usize = 1024;
const MAX_DEPTH: usize = 8;
/// Units of work. A name in any letter case takes a listing of each folder on its way.
const OPENING: usize = 1 << 20;
const WRITING: usize = 1 << 12;

/// A mod's open files, and what it has written.
#[derive(Debug, Default)]
pub(crate) struct Sandbox {
    handles: Vec<Option<Handle>>,
    /// Made at the first write, unless the user has named a folder.
    scratch: Option<TempDir>,
    written: BTreeSet<String>,
    written_bytes: usize,
}

#[derive(Debug)]
enum Handle {
    Reading(Cursor<Vec<u8>>),
    Writing(File, PathBuf),
}

impl Sandbox {
    pub(crate) fn close_all(&mut self) {
        self.handles.clear();
    }

    fn bytes_open(&self) -> usize {
        let size = |handle: &Handle| match handle {
            Handle::Reading(text) => text.get_ref().len(),
            Handle::Writing(..) => 0,
        };
        self.handles.iter().flatten().map(size).sum()
    }

    fn free_place(&mut self) -> Option<usize> {
        self.handles.resize_with(MAX_OPEN, || None);
        self.handles.iter().position(Option::is_none)
    }
}

/// Gives a handle, or -1. The modes are 0 to read, 1 to append and 2 to write.
fn fopen(server: &mut Server) -> Result {
    server.charge(OPENING);
    let name = String::from_utf8_lossy(server.text_argument(0)?).into_owned();
    let opened = Name::new(&name).and_then(|name| {
        let refused = |cause: &str| FileError::refused(name.as_str(), cause);
        let full = || refused(&format!("too many files are open: the limit is {MAX_OPEN}"));
        let place = server.sandbox.free_place().ok_or_else(full)?;
        server.sandbox.handles[place] = match truncate(server.float_argument(1)) {
            0 => open_to_read(server, &name)?,
            mode @ (1 | 2) => Some(open_to_write(server, &name, mode == 1)?),
            _ => return Err(refused("the mode is not 0, 1 or 2")),
        };
        Ok(server.sandbox.handles[place].as_ref().map(|_| place))
    });
    let place = opened.unwrap_or_else(|error| {
        server.note_refusal(&error);
        None
    });
    server.answer(place.map_or(-1.0, |place| place as f32))
}

fn under_data(name: &Name) -> String {
    format!("data/{}", name.as_str().strip_prefix("data/").unwrap_or(name.as_str()))
}

fn write_folder(server: &Server) -> Option<&Path> {
    server.options.write_folder.as_deref().or(server.sandbox.scratch.as_ref().map(TempDir::path))
}

/// Where a file is or would be under `folder`, provided that no link lies on the way.
fn resolve(folder: &Path, name: &str) -> io::Result<PathBuf> {
    name.split('/').try_fold(folder.to_owned(), |folder, part| {
        let path = find_any_case(&folder, part).unwrap_or_else(|| folder.join(part));
        match path.symlink_metadata() {
            Ok(found) if !(found.is_file() || found.is_dir()) => {
                Err(io::Error::other("a link or a device lies on its path"))
            }
            _ => Ok(path),
        }
    })
}

/// What the mod has written comes first, then the game's `data/`, then the rest of the game.
fn open_to_read(server: &Server, name: &Name) -> std::result::Result<Option<Handle>, FileError> {
    let (data, files) = (under_data(name), &server.options.files);
    let refused = |cause| FileError::refused(name.as_str(), cause);
    let own =
        write_folder(server).map(|folder| resolve(folder, &data)).transpose().map_err(refused)?;
    let bytes = if let Some(path) = own.filter(|path| path.is_file()) {
        read_loose(&path).map_err(refused)?
    } else if let Some(found) = files.find(&data)? {
        found.bytes
    } else if let Some(found) = files.find(name.as_str())? {
        found.bytes
    } else {
        return Ok(None);
    };
    server.charge(bytes.len() * BYTE);
    if server.sandbox.bytes_open() + bytes.len() > MAX_BYTES {
        let cause = format!("open files may hold {} MiB in all", MAX_BYTES >> 20);
        return Err(refused(io::Error::other(cause)));
    }
    Ok(Some(Handle::Reading(Cursor::new(decode(&bytes).into_owned()))))
}

fn open_to_write(
    server: &mut Server,
    name: &Name,
    append: bool,
) -> std::result::Result<Handle, FileError> {
    let data = under_data(name);
    let refused = |cause| FileError::refused(&data, cause);
    let written = &mut server.sandbox.written;
    if data.split('/').count() > MAX_DEPTH
        || (written.len() == MAX_WRITTEN_FILES && !written.contains(&data))
    {
        let cause = format!("a mod may write {MAX_WRITTEN_FILES} files, up to {MAX_DEPTH} deep");
        return Err(refused(io::Error::other(cause)));
    }
    let is_new = written.insert(data.clone());
    let folder = match write_folder(server) {
        Some(folder) => folder.to_owned(),
        None => server.sandbox.scratch.insert(TempDir::new().map_err(refused)?).path().to_owned(),
    };
    let path = resolve(&folder, &data).map_err(refused)?;
    // What is appended to a file of the game goes to a copy.
    let earlier = if append && !path.exists() { server.options.files.find(&data)? } else { None };
    fs::create_dir_all(path.parent().unwrap_or(&folder)).map_err(refused)?;
    let mut options = File::options();
    let file = options.create(true).write(true).append(append).truncate(!append).open(&path);
    let mut file = file.map_err(refused)?;
    if let Some(found) = earlier {
        server.charge(found.bytes.len() * BYTE);
        write(&mut server.sandbox.written_bytes, &mut file, &found.bytes).map_err(refused)?;
    }
    if is_new && server.sandbox.scratch.is_some() {
        server.note("files that the mod wrote to a scratch folder (--write-dir keeps them)", &data);
    }
    Ok(Handle::Writing(file, path))
}

fn write(total: &mut usize, file: &mut File, bytes: &[u8]) -> io::Result<()> {
    *total += bytes.len();
    if *total > MAX_BYTES {
        return Err(io::Error::other(format!("a mod may write {} MiB in all", MAX_BYTES >> 20)));
    }
    file.write_all(bytes)
}

/// As in other engines, a bad handle is the mod's bug, but does not stop it.
fn note_misuse(server: &mut Server) {
    server.note("uses of a file that is not open that way, in", server.caller());
}

fn handle_argument(server: &Server) -> usize {
    truncate(server.float_argument(0)) as usize
}

fn fclose(server: &mut Server) -> Result {
    let place = handle_argument(server);
    if server.sandbox.handles.get_mut(place).and_then(Option::take).is_none() {
        note_misuse(server);
    }
    Ok(())
}

/// The next line without its end, or the null string after the last.
fn fgets(server: &mut Server) -> Result {
    let (place, mut line) = (handle_argument(server), Vec::new());
    match server.sandbox.handles.get_mut(place) {
        Some(Some(Handle::Reading(text))) => {
            text.read_until(b'\n', &mut line).map_err(|error| Fault::new(error.to_string()))?;
        }
        _ => note_misuse(server),
    }
    if line.is_empty() {
        return server.answer(Str::NULL);
    }
    line.retain(|byte| !b"\r\n".contains(byte));
    server.answer_text(&line)
}

fn fputs(server: &mut Server) -> Result {
    let (place, text) = (handle_argument(server), server.joined_arguments(1)?);
    server.charge(WRITING);
    let Sandbox { handles, written_bytes, .. } = &mut server.sandbox;
    match handles.get_mut(place) {
        Some(Some(Handle::Writing(file, path))) => {
            if let Err(cause) = write(written_bytes, file, &text) {
                fault!("cannot write {}: {cause}", path.display());
            }
        }
        _ => note_misuse(server),
    }
    Ok(())
}
