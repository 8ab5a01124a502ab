//! The folder on disk in which the user keeps the files that a mod writes.

use super::files::read_loose;
use pegasus_text::find_any_case;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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

/// What an earlier run left under this name.
pub(crate) fn read(folder: &Path, name: &str) -> io::Result<Option<Vec<u8>>> {
    let path = resolve(folder, name)?;
    path.is_file().then(|| read_loose(&path)).transpose()
}

/// Keeps the first `kept` bytes of a file, which need not exist, and puts `bytes` after them.
pub(crate) fn write(folder: &Path, name: &str, kept: usize, bytes: &[u8]) -> io::Result<()> {
    let path = resolve(folder, name)?;
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.set_len(kept as u64)?;
    io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
    file.write_all(bytes)
}
