//! What QuakeSpasm would take, from counts that are the same on every machine.

use serde::Serialize;

/// Nanoseconds for each unit of [`Work`], in the order of its fields, on the machine and by the
/// method that `docs/profiling.md` gives.
const NANOSECONDS: [f64; 5] = [3.3, 13.0, 1200.0, 16.0, 16.0];

/// What one frame, or several, had to do.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Work {
    pub(super) statements: u64,
    /// Of functions and of builtins.
    pub(super) calls: u64,
    pub(super) traces: u64,
    pub(super) clips: u64,
    pub(super) links: u64,
    /// Entities that the physics looked at.
    pub(super) entities: u64,
    /// Entities that `find` and `findradius` looked at.
    pub(super) searched: u64,
}

impl Work {
    pub(super) fn quakespasm_microseconds(self) -> f64 {
        let counts = [self.statements, self.calls, self.traces, self.entities, self.searched];
        counts.iter().zip(NANOSECONDS).map(|(&count, each)| count as f64 * each).sum::<f64>() / 1e3
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.statements += more.statements;
        self.calls += more.calls;
        self.traces += more.traces;
        self.clips += more.clips;
        self.links += more.links;
        self.entities += more.entities;
        self.searched += more.searched;
    }
}
