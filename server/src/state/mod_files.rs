//! The files that a mod has open, and those that it has written. They are in memory, so a snapshot
//! holds them and a run leaves nothing behind.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct ModFiles {
    /// By the number that `fopen` gave.
    pub(crate) handles: Vec<Option<Handle>>,
    /// By name in lower case.
    pub(crate) written: Arc<BTreeMap<String, Arc<Vec<u8>>>>,
    /// Over the whole run, with what was overwritten.
    pub(crate) written_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Handle {
    Reading { text: Arc<[u8]>, position: usize },
    Writing { name: String },
}

impl ModFiles {
    pub(crate) fn close_all(&mut self) {
        self.handles.clear();
    }

    pub(crate) fn bytes_open(&self) -> usize {
        let size = |handle: &Handle| match handle {
            Handle::Reading { text, .. } => text.len(),
            Handle::Writing { .. } => 0,
        };
        self.handles.iter().flatten().map(size).sum()
    }

    pub(crate) fn content(&self, name: &str) -> Option<&[u8]> {
        self.written.get(&name.to_ascii_lowercase()).map(|bytes| bytes.as_slice())
    }

    /// Keeps the first `kept` bytes of a file, which need not exist, and puts `bytes` after them.
    pub(crate) fn write(&mut self, name: &str, kept: usize, bytes: &[u8]) {
        let file = Arc::make_mut(&mut self.written).entry(name.to_ascii_lowercase()).or_default();
        let file = Arc::make_mut(file);
        file.truncate(kept);
        file.extend(bytes);
        self.written_bytes += bytes.len();
    }
}
