//! The work budget. A builtin is one statement however long it takes, and a frame holds any number
//! of calls, so the statement budget alone does not bound a frame's time.
//!
//! Work is counted and not timed, so a run is refused at the same place on every machine. A unit is
//! about a nanosecond of the slowest case. Whatever takes time in proportion to something that a mod
//! controls must [`Server::charge`](crate::Server::charge) for it.

use std::cell::Cell;

/// A call of a builtin or from the engine.
pub(crate) const CALL: usize = 32;
/// A byte of text that is read or made.
pub(crate) const BYTE: usize = 4;
/// An entity that is looked at.
pub(crate) const VISIT: usize = 16;
/// A move against one entity's box, or a test of one point's contents.
pub(crate) const CLIP: usize = 100;
/// A move through a clip hull.
pub(crate) const TRACE: usize = 1000;

const LEAST_BUDGET: u64 = 1 << 31;
const UNITS_PER_STATEMENT: u64 = 8;
/// What is left outside a frame. Between frames the embedder may trace as much as it likes.
const UNMETERED: i64 = i64::MAX;

#[derive(Debug)]
pub(crate) struct Work {
    pub(crate) budget: i64,
    pub(crate) left: Cell<i64>,
}

impl Work {
    pub(crate) fn new(statement_budget: u64) -> Self {
        let budget = statement_budget.saturating_mul(UNITS_PER_STATEMENT);
        Self { budget: budget.clamp(LEAST_BUDGET, 1 << 62) as i64, left: UNMETERED.into() }
    }

    #[inline(always)]
    pub(crate) fn charge(&self, units: usize) {
        self.left.update(|left| left - units as i64);
    }

    #[inline(always)]
    pub(crate) fn is_metered(&self) -> bool {
        self.left.get() <= self.budget
    }
}
