//! Quake's archives: a header, the files end to end, and a directory of 64-byte entries.

use super::read_exactly;
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io::{BufReader, Error, Read, Result, Seek, SeekFrom};
use std::path::Path;

const ENTRY_BYTES: u64 = 64;

/// A pak's directory. Its names are only ever compared, and never become paths.
#[derive(Debug)]
pub(super) struct Pak(FxHashMap<Box<[u8]>, Entry>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    start: u64,
    size: u64,
}

impl Entry {
    fn from_bytes(bytes: &[u8]) -> Self {
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]).into();
        Self { start: word(0), size: word(1) }
    }

    pub(super) fn read(self, pak: &Path) -> Result<Vec<u8>> {
        let mut file = File::open(pak)?;
        file.seek(SeekFrom::Start(self.start))?;
        read_exactly(file, self.size)
    }
}

impl Pak {
    pub(super) fn open(path: &Path, max_entries: usize) -> Result<Self> {
        Self::parse(BufReader::new(File::open(path)?), max_entries)
    }

    fn parse(mut file: impl Read + Seek, max_entries: usize) -> Result<Self> {
        let mut header = [0; 12];
        if file.read_exact(&mut header).is_err() || !header.starts_with(b"PACK") {
            return Err(Error::other("not a pak: it does not start with PACK"));
        }
        let (directory, length) = (Entry::from_bytes(&header[4..]), file.seek(SeekFrom::End(0))?);
        let fits = |entry: Entry| entry.start + entry.size <= length;
        if !fits(directory) {
            return Err(Error::other("damaged pak: its directory lies past its end"));
        }
        if directory.size / ENTRY_BYTES > max_entries as u64 {
            let limit = super::MAX_PAK_ENTRIES;
            return Err(Error::other(format!("the paks hold more than {limit} files in all")));
        }
        file.seek(SeekFrom::Start(directory.start))?;
        let mut entries = FxHashMap::default();
        for _ in 0..directory.size / ENTRY_BYTES {
            let mut record = [0; ENTRY_BYTES as usize];
            file.read_exact(&mut record)?;
            let (name, span) = record.split_at(56);
            let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
            let entry = Entry::from_bytes(span);
            if !fits(entry) {
                let name = pegasus_text::readable(name);
                return Err(Error::other(format!("damaged pak: {name} lies past its end")));
            }
            entries.entry(name.into()).or_insert(entry);
        }
        Ok(Self(entries))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Names match exactly, as in Quake, and the first of two alike wins.
    pub(super) fn entry(&self, name: &str) -> Option<Entry> {
        self.0.get(name.as_bytes()).copied()
    }
}
