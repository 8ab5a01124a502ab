//! What QuakeSpasm would take, from counts that are the same on every machine.
//!
//! The costs are in nanoseconds, on the machine and by the method that `docs/profiling.md` gives.

use pegasus_server::{MoveType, Server, Usage};
use serde::Serialize;

const STATEMENT: f64 = 3.3;
const CALL: f64 = 13.0;
const CLIP: f64 = 704.0;
const VISIT: f64 = 5.8;
const MONSTER: f64 = 299.0;

/// What one frame, or several, had to do.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Work {
    pub(super) statements: u64,
    /// Of functions and of builtins.
    pub(super) calls: u64,
    /// Tests of a move against the world or an entity.
    clips: u64,
    /// Entities looked at by the physics, `find`, `findradius` and moving pushers.
    visits: u64,
    /// QuakeSpasm looks up what each of them stands in, even at rest.
    monsters: u64,
}

impl Work {
    /// The engine's part of the frame that has just run.
    pub(super) fn of_engine(server: &Server, before: Usage, now: Usage) -> Self {
        let steps = |&entity: &_| server.entity(entity).movetype == MoveType::STEP;
        Self {
            clips: now.clips - before.clips,
            visits: u64::from(now.live_entities) + now.searched - before.searched,
            monsters: server.entities().filter(steps).count() as u64,
            ..Self::default()
        }
    }

    pub(super) fn quakespasm_microseconds(self) -> f64 {
        let Self { statements, calls, clips, visits, monsters } = self;
        let parts = [
            (statements, STATEMENT),
            (calls, CALL),
            (clips, CLIP),
            (visits, VISIT),
            (monsters, MONSTER),
        ];
        parts.iter().map(|&(count, each)| count as f64 * each).sum::<f64>() / 1e3
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.statements += more.statements;
        self.calls += more.calls;
        self.clips += more.clips;
        self.visits += more.visits;
        self.monsters += more.monsters;
    }
}
