//! What several test modules use.

use std::path::{Path, PathBuf};

use pegasus_bsp::Map;

pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

pub(crate) fn shared_map(path: &str) -> Map {
    let bytes = std::fs::read(shared(path)).unwrap();
    Map::from_bsp(&bytes).unwrap_or_else(|error| panic!("{path}: {error}"))
}
