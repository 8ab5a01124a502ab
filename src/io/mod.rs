//! Files and streams. Every error names its file, and no file is left half-written.

mod claims;
pub(crate) mod interrupt;
mod output_file;
mod streams;

use anyhow::{Context, Result, ensure};
use claims::{Role, claim};
pub(crate) use output_file::OutputFile;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
pub(crate) use streams::{is_unread, print, report, report_coloured};

pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;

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

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}
