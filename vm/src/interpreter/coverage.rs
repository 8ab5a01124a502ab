//! Which statements have been reached.
//!
//! A statement is decoded when it is first reached, so that is where it is recorded. From its second
//! run on it costs nothing.

use super::{fusion, undecoded};
use crate::Vm;

pub(super) struct Coverage {
    is_reached: Vec<bool>,
    in_order: Vec<u32>,
}

impl Coverage {
    /// Records a statement. Returns whether it is new.
    pub(super) fn reach(&mut self, statement: usize) -> bool {
        let is_new = !std::mem::replace(&mut self.is_reached[statement], true);
        if is_new {
            self.in_order.push(statement as u32);
        }
        is_new
    }

    /// How many statements from this one may share a handler without hiding a new one.
    pub(super) fn fusable(&self, statement: usize) -> usize {
        self.is_reached[statement..].iter().take(fusion::LONGEST).take_while(|&&is| is).count()
    }
}

impl Vm {
    /// From now on, lists each statement in [`reached`](Self::reached) as it first runs. Every
    /// function that is entered is interpreted, at full speed.
    pub fn track_coverage(&mut self) {
        if self.code.coverage.is_none() {
            let is_reached = vec![false; self.code.slots.len()];
            self.code.coverage = Some(Coverage { is_reached, in_order: Vec::new() });
            self.code.forget();
        }
    }

    /// The statements that have run, each once, in the order of their first runs.
    pub fn reached(&self) -> &[u32] {
        self.code.coverage.as_ref().map_or(&[], |coverage| &coverage.in_order)
    }

    /// Shortens [`reached`](Self::reached) to `length`. The statements that drop out are listed
    /// again when they next run.
    pub fn truncate_reached(&mut self, length: usize) {
        let Some(Coverage { is_reached, in_order }) = &mut self.code.coverage else { return };
        for statement in in_order.drain(length.min(in_order.len())..) {
            let statement = statement as usize;
            is_reached[statement] = false;
            // The handlers just before it may have taken it in.
            let first = statement.saturating_sub(fusion::LONGEST - 1);
            self.code.slots[first..=statement].iter_mut().for_each(|slot| slot.handler = undecoded);
        }
    }

    #[cfg(feature = "jit")]
    pub(crate) fn tracks_coverage(&self) -> bool {
        self.code.coverage.is_some()
    }
}
