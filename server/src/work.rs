//! The work budget. A builtin is one statement however long it takes, and a frame holds any number
//! of calls, so the statement budget alone does not bound a frame's time.
//!
//! Work is counted and not timed, so a run is refused at the same place on every machine. A unit is
//! about a nanosecond of the slowest case. Whatever takes time in proportion to something that a mod
//! controls must [`Server::charge`] for it.

use crate::{Result, Server};
use pegasus_vm::Fault;
use std::cell::Cell;

/// A call of a builtin or from the engine.
pub(crate) const CALL: usize = 32;
/// A byte of text that is read or made.
pub(crate) const BYTE: usize = 4;
/// An entity that is looked at.
pub(crate) const VISIT: usize = 16;
/// A move against one entity's box, or a question about a point.
pub(crate) const CLIP: usize = 100;
/// A move through a clip hull.
pub(crate) const TRACE: usize = 1000;

const LEAST_BUDGET: u64 = 1 << 31;
const UNITS_PER_STATEMENT: u64 = 8;
/// Between frames the embedder may trace as much as it likes.
const UNMETERED: i64 = i64::MAX;

#[derive(Debug)]
pub(crate) struct Work {
    budget: i64,
    left: Cell<i64>,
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

impl Server {
    /// Counts about this many nanoseconds of a builtin's work against the frame's budget. Once that
    /// is spent, the next call of a builtin is a fault.
    #[inline(always)]
    pub fn charge(&self, units: usize) {
        self.work.charge(units);
    }

    /// The same, with the fault at once, for a loop that could itself take too long.
    #[inline(always)]
    pub(crate) fn spend(&self, units: usize) -> Result {
        self.charge(units);
        if self.work.left.get() < 0 { Err(self.overworked()) } else { Ok(()) }
    }

    /// Gives `task` a whole budget. A test that lets frames pass keeps what was left of its own.
    pub(crate) fn metered(&mut self, task: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = self.work.left.replace(self.work.budget);
        let result = task(self);
        self.work.left.set(outer);
        result
    }

    #[cold]
    #[inline(never)]
    fn overworked(&self) -> Fault {
        let this = self.this().map(|this| format!("; self is {}", self.describe(this)));
        Fault::new(format!(
            "runaway loop: more than {} units of work (searches, traces, text, files) in one frame{}",
            self.work.budget,
            this.unwrap_or_default()
        ))
    }
}
