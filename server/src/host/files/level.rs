//! A map with its name.

use pegasus_bsp::Map;
use std::path::Path;
use std::sync::Arc;

/// A map, and the name by which QuakeC knows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Level {
    /// QuakeC's `mapname`, such as `e1m1`.
    pub name: String,
    /// The geometry and the entity text.
    pub map: Arc<Map>,
    /// Of the game folder that held it. An `.ent` file from a lower one is for another map.
    pub(crate) rank: usize,
}

impl Level {
    /// Names a map.
    pub fn new(name: impl Into<String>, map: impl Into<Arc<Map>>) -> Self {
        Self { name: name.into(), map: map.into(), rank: 0 }
    }

    /// Loads the `bytes` of a `.bsp`, or compiles those of a `.map`, and names it after its `file`.
    pub fn from_file(file: &Path, bytes: &[u8]) -> std::result::Result<Self, pegasus_bsp::Error> {
        let is_source = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("map"));
        let map = if is_source { Map::from_source(bytes) } else { Map::from_bsp(bytes) }?;
        Ok(Self::new(file.file_stem().unwrap_or_default().to_string_lossy(), map))
    }
}
