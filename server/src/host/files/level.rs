//! A map with its name.

use pegasus_bsp::Map;
use pegasus_text::find_any_case;
use std::fs::File;
use std::io::Read;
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
    /// A `misc_external_map` reads a `.map` by its path from that file's folder, or the one above.
    pub fn from_file(file: &Path, bytes: &[u8]) -> Result<Self, pegasus_bsp::Error> {
        Self::load(file, bytes, |name| {
            let folder = file.parent().unwrap_or(file);
            let found = match Path::new(name) {
                absolute if absolute.is_absolute() => Some(absolute.to_owned()),
                _ => {
                    find_any_case(folder, name).or_else(|| find_any_case(&folder.join(".."), name))
                }
            };
            let path = found.filter(|path| path.is_file()).ok_or("there is no such file")?;
            let (mut bytes, limit) = (Vec::new(), pegasus_bsp::limits::TEXT_BYTES as u64 + 1);
            let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
            read.map(|_| bytes).map_err(|error| error.to_string())
        })
    }

    /// `read` gives the external maps.
    pub(super) fn load(
        file: &Path,
        bytes: &[u8],
        read: impl Fn(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self, pegasus_bsp::Error> {
        let is_source =
            |file: &Path| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("map"));
        let read = |name: &str| match is_source(Path::new(name)) {
            true => read(name),
            false => Err("an external map must be a `.map` file".into()),
        };
        let map =
            if is_source(file) { Map::from_source_with(bytes, read) } else { Map::from_bsp(bytes) };
        Ok(Self::new(file.file_stem().unwrap_or_default().to_string_lossy(), map?))
    }
}
