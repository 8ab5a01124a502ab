//! Copies of a whole game, to go back to or to play on elsewhere.

use crate::state::State;
use crate::state::cache::Cache;
use crate::{ExtensionState, Result, Server, fault};
use std::sync::{Arc, Mutex, PoisonError};

/// A game between two frames: the machine's memory, the engine's state and the extensions'. It
/// shares what has not changed with the snapshots before it, and can be sent to another thread.
///
/// Options, output, observers, caches, compiled code and files on disk are not part of it.
#[derive(Clone)]
pub struct Snapshot {
    memory: pegasus_vm::Snapshot,
    /// Its counters are cells, so threads take turns to read it.
    state: Arc<Mutex<State>>,
    extensions: Vec<ExtensionState>,
}

const _: () = {
    const fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<Snapshot>();
};

impl Server {
    /// Copies the game. It is a fault while QuakeC runs, or if an extension cannot be copied.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let extensions = self.extensions.snapshot()?;
        let state = Arc::new(Mutex::new(self.state.clone()));
        Ok(Snapshot { memory: self.vm.snapshot()?, state, extensions })
    }

    /// Puts the game back as a snapshot has it, whatever has happened since, a fault included. The
    /// snapshot may be of another server with the same program, extensions and number of slots.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result {
        let state = snapshot.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.clients.len() != self.state.clients.len()
            || !self.extensions.fit(&snapshot.extensions)
        {
            fault!("the snapshot is of a server with other extensions or another number of slots");
        }
        self.vm.restore(&snapshot.memory)?;
        if !Arc::ptr_eq(&self.state.level.map, &state.level.map) {
            self.cache = Cache::new(&state.level, &self.vm);
        }
        self.state.clone_from(&state);
        drop(state);
        self.cache.resize(self.state.edicts.len());
        self.cache.index.get_mut().rebuild(&self.state.edicts, &self.vm);
        self.extensions.restore(&snapshot.extensions);
        Ok(())
    }
}
