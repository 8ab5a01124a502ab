//! FRIK_FILE. A mod reads from its game folders, and writes only under `data/`: to memory, and to
//! the write folder too if the user has named one.

use crate::host::budget::BYTE;
use crate::host::files::Name;
use crate::host::write_folder;
use crate::state::mod_files::Handle;
use crate::{Builtin, FileError, Server, fault};
use pegasus_text::decode;
use pegasus_vm::{Str, truncate};

type Result<T = (), E = pegasus_vm::Fault> = std::result::Result<T, E>;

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

/// Gives a handle, or -1. The modes are 0 to read, 1 to append and 2 to write.
fn fopen(server: &mut Server) -> Result {
    server.charge(OPENING);
    let name = String::from_utf8_lossy(server.text_argument(0)?).into_owned();
    let number = open(server, &name, truncate(server.float_argument(1))).unwrap_or_else(|error| {
        server.note_refusal(&error);
        None
    });
    server.answer(number.map_or(-1.0, |number| number as f32))
}

fn open(server: &mut Server, name: &str, mode: i32) -> Result<Option<usize>, FileError> {
    let name = Name::new(name)?;
    let refused = |cause: &str| Err(FileError::refused(name.as_str(), cause));
    let handles = &server.state.mod_files.handles;
    let number = handles.iter().position(Option::is_none).unwrap_or(handles.len());
    if number == MAX_OPEN {
        return refused(&format!("too many files are open: the limit is {MAX_OPEN}"));
    }
    let handle = match mode {
        0 => open_to_read(server, &name)?,
        1 | 2 => Some(open_to_write(server, under_data(&name), mode == 1)?),
        _ => return refused("the mode is not 0, 1 or 2"),
    };
    let handles = &mut server.state.mod_files.handles;
    handles.resize(handles.len().max(number + 1), None);
    Ok(handle.map(|handle| handles[number] = Some(handle)).map(|()| number))
}

fn under_data(name: &Name) -> String {
    format!("data/{}", name.as_str().strip_prefix("data/").unwrap_or(name.as_str()))
}

/// A file under `data/`: what this run has written comes first, then an earlier run's, then the game's.
fn find_data(server: &Server, data: &str) -> Result<Option<Vec<u8>>, FileError> {
    if let Some(own) = server.state.mod_files.content(data) {
        return Ok(Some(own.to_vec()));
    }
    if let Some(folder) = &server.options.write_folder
        && let Some(kept) =
            write_folder::read(folder, data).map_err(|cause| FileError::refused(data, cause))?
    {
        return Ok(Some(kept));
    }
    Ok(server.options.files.find(data)?.map(|found| found.bytes))
}

fn open_to_read(server: &Server, name: &Name) -> Result<Option<Handle>, FileError> {
    let bytes = match find_data(server, &under_data(name))? {
        None => server.options.files.find(name.as_str())?.map(|found| found.bytes),
        found => found,
    };
    let Some(bytes) = bytes else { return Ok(None) };
    server.charge(bytes.len() * BYTE);
    if server.state.mod_files.bytes_open() + bytes.len() > MAX_BYTES {
        let cause = format!("open files may hold {} MiB in all", MAX_BYTES >> 20);
        return Err(FileError::refused(name.as_str(), cause));
    }
    Ok(Some(Handle::Reading { text: decode(&bytes).into(), position: 0 }))
}

fn open_to_write(server: &mut Server, name: String, append: bool) -> Result<Handle, FileError> {
    let files = &server.state.mod_files;
    let own_size = files.content(&name).map(<[u8]>::len);
    if name.split('/').count() > MAX_DEPTH
        || (own_size.is_none() && files.written.len() == MAX_WRITTEN_FILES)
    {
        let cause = format!("a mod may write {MAX_WRITTEN_FILES} files, up to {MAX_DEPTH} deep");
        return Err(FileError::refused(name, cause));
    }
    match own_size {
        _ if !append => write(server, &name, 0, &[])?,
        Some(_) => {}
        // What is appended to a file of the game goes to a copy.
        None => write(server, &name, 0, &find_data(server, &name)?.unwrap_or_default())?,
    }
    if own_size.is_none() && server.options.write_folder.is_none() {
        server.note("files that the mod wrote for this run only (--write-dir keeps them)", &name);
    }
    Ok(Handle::Writing { name })
}

/// Keeps the first `kept` bytes of a file, and puts `bytes` after them.
fn write(server: &mut Server, name: &str, kept: usize, bytes: &[u8]) -> Result<(), FileError> {
    server.charge(WRITING + bytes.len() * BYTE);
    if server.state.mod_files.written_bytes + bytes.len() > MAX_BYTES {
        let cause = format!("a mod may write {} MiB in all", MAX_BYTES >> 20);
        return Err(FileError::refused(name, cause));
    }
    if let Some(folder) = &server.options.write_folder {
        server.charge(8 * WRITING);
        write_folder::write(folder, name, kept, bytes)
            .map_err(|cause| FileError::refused(folder.join(name).display(), cause))?;
    }
    server.state.mod_files.write(name, kept, bytes);
    Ok(())
}

/// As in other engines, a bad handle is the mod's bug, but does not stop it.
fn note_misuse(server: &mut Server) {
    server.note("uses of a file that is not open that way, in", server.caller());
}

fn handle_argument(server: &mut Server) -> Option<&mut Option<Handle>> {
    let number = truncate(server.float_argument(0)) as usize;
    server.state.mod_files.handles.get_mut(number)
}

fn fclose(server: &mut Server) -> Result {
    if handle_argument(server).and_then(Option::take).is_none() {
        note_misuse(server);
    }
    Ok(())
}

/// The next line without its end, or the null string after the last.
fn fgets(server: &mut Server) -> Result {
    let Some(Some(Handle::Reading { text, position })) = handle_argument(server) else {
        note_misuse(server);
        return server.answer(Str::NULL);
    };
    let Some(line) = text[*position..].split_inclusive(|&byte| byte == b'\n').next() else {
        return server.answer(Str::NULL);
    };
    *position += line.len();
    let line: Vec<u8> = line.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
    server.answer_text(&line)
}

fn fputs(server: &mut Server) -> Result {
    let text = server.joined_arguments(1)?;
    let Some(Some(Handle::Writing { name })) = handle_argument(server).cloned() else {
        note_misuse(server);
        return Ok(());
    };
    let size = server.state.mod_files.content(&name).unwrap_or_default().len();
    write(server, &name, size, &text).or_else(|error| fault!("cannot write {error}"))
}
