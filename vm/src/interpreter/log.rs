//! The execution log: which statements have run, in order, recorded without stopping the interpreter.
//!
//! While there is one, jumps, calls and returns get handlers of their own, so that the usual ones
//! pay nothing for it.

use super::actions::{Action, Cpu, Flow, Leave, Shape};
use super::{Code, SLICE, Slot};
use crate::observer::SLOT;
use crate::{Func, Observer, Vm};
use std::cmp::Ordering;

/// A log this long is handed to the observers that read it.
const MOST_RUNS: usize = 1 << 16;

/// Statements that have each run once, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The first.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
    /// What the last one did.
    pub then: Then,
}

/// How a [`Run`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    /// With a jump, a fault, or a call or return that the observer is told of.
    Other,
    /// With a call of this function, which the observer is not told of.
    Call(Func),
    /// With a return that the observer is not told of.
    Return,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) is_kept: bool,
    runs: Vec<Run>,
    /// Where the present run began.
    pub(super) start: usize,
}

impl Log {
    #[inline(always)]
    fn push(&mut self, last: usize, then: Then) {
        // A handler that might grow the list would have to save its registers.
        assert!(self.runs.len() != self.runs.capacity(), "a chain is no longer than a slice");
        self.runs.push(Run { start: self.start as u32, end: last as u32 + 1, then });
    }
}

/// A jump, call or return that is logged if the chain goes on from it.
pub(super) struct Logged<T>(T);

impl<T: Action> Action for Logged<T> {
    const OPCODES: u128 = T::OPCODES;

    #[inline(always)]
    fn fits(shape: Shape) -> bool {
        T::fits(shape)
    }

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (from, depth) = (cpu.pc, cpu.vm.stack.depth);
        let flow = T::run(cpu);
        if let Err(Leave::Jumped) = flow {
            let Vm { stack, code, .. } = cpu.vm;
            let then = match stack.depth.cmp(&depth) {
                Ordering::Equal => Then::Other,
                Ordering::Greater => Then::Call(stack.frames[depth].function),
                Ordering::Less => Then::Return,
            };
            // SAFETY: a chain's position is always one of the slots.
            let index = |pc: *const Slot| unsafe { pc.offset_from_unsigned(code.slots.as_ptr()) };
            code.log.push(index(from), then);
            code.log.start = index(cpu.pc);
        }
        flow
    }
}

impl Code {
    pub(crate) fn set_logging(&mut self, is_kept: bool) {
        if std::mem::replace(&mut self.log.is_kept, is_kept) != is_kept {
            self.log.runs =
                Vec::with_capacity(if is_kept { MOST_RUNS + 2 * SLICE as usize } else { 0 });
            self.forget();
        }
    }
}

impl Vm {
    /// Says whether to keep an [`execution_log`](Self::execution_log) for the observer that is a
    /// `T`. If every observer has one, most calls and returns between QuakeC functions show only
    /// there, which is far cheaper than telling the observers of each.
    pub fn set_logging_for<T: Observer>(&mut self, logging: bool) {
        if let Some(index) = self.observers.index_of::<T>() {
            self.set_logging(index, logging);
        }
    }

    /// What has been interpreted since the observer that is a `T` last had its log cleared.
    #[inline]
    pub fn execution_log<T: Observer>(&self) -> &[Run] {
        self.observers.index_of::<T>().map_or(&[], |index| self.log_of(index))
    }

    /// Empties the log of the observer that is a `T`, and no other's.
    pub fn clear_execution_log<T: Observer>(&mut self) {
        if let Some(index) = self.observers.index_of::<T>() {
            self.clear_log_of(index);
        }
    }

    /// Starts the execution log of whichever observer [`set_observer`](Self::set_observer) sets.
    #[deprecated = "use `set_logging_for`"]
    pub fn keep_trail(&mut self) {
        self.set_logging(SLOT, true);
    }

    /// The log that [`keep_trail`](Self::keep_trail) started.
    #[inline]
    #[deprecated = "use `execution_log`"]
    pub fn trail(&self) -> &[Run] {
        self.log_of(SLOT)
    }

    /// Empties the log that [`keep_trail`](Self::keep_trail) started.
    #[deprecated = "use `clear_execution_log`"]
    pub fn clear_trail(&mut self) {
        self.clear_log_of(SLOT);
    }

    fn set_logging(&mut self, subscription: usize, logging: bool) {
        let start = &mut self.observers.list[subscription].log_start;
        *start = logging.then_some(start.unwrap_or(self.code.log.runs.len()));
        self.subscriptions_changed();
    }

    #[inline]
    fn log_of(&self, subscription: usize) -> &[Run] {
        let start = self.observers.list[subscription].log_start;
        start.map_or(&[], |start| &self.code.log.runs[start..])
    }

    /// The observers share one list, which is emptied once all have read to its end.
    fn clear_log_of(&mut self, subscription: usize) {
        let (list, end) = (&mut self.observers.list, self.code.log.runs.len());
        list[subscription].log_start = list[subscription].log_start.and(Some(end));
        if list.iter().all(|entry| entry.log_start.is_none_or(|start| start == end)) {
            list.iter_mut().for_each(|entry| entry.log_start = entry.log_start.and(Some(0)));
            self.code.log.runs.clear();
        }
    }

    /// Logs the `last` statement of a chain if it has run, and makes room for the next chain.
    #[inline(never)]
    pub(super) fn end_chain(&mut self, last: Option<usize>) {
        if let Some(last) = last {
            self.code.log.push(last, Then::Other);
        }
        if self.code.log.runs.len() >= MOST_RUNS {
            for subscription in 0..self.observers.list.len() {
                if !self.log_of(subscription).is_empty() {
                    self.lend(subscription, |observer, vm| observer.log_is_full(vm));
                }
                self.clear_log_of(subscription);
            }
        }
    }
}
