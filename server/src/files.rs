//! The game's files.

use pegasus_text::find_any_case;
use std::path::PathBuf;

/// Folders to search for maps and models. The default has none.
#[derive(Debug, Default)]
pub struct Files {
    folders: Vec<PathBuf>,
}

impl Files {
    /// Searches `folders`, the last one first.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders }
    }

    /// The file of this name, such as `maps/e1m1.bsp`, if there is one.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        if name.split(['/', '\\']).any(|part| part == ".." || part.contains(':')) {
            return None;
        }
        std::fs::read(self.folders.iter().rev().find_map(|folder| find_any_case(folder, name))?)
            .ok()
    }
}
