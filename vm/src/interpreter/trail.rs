//! The trail: which statements have run, noted without leaving the chain.
//!
//! While there is one, jumps, calls and returns get handlers of their own, so that the usual ones
//! pay nothing for it.

use super::actions::{Action, Cpu, Flow, Leave, Shape};
use super::{SLICE, Slot};
use crate::{Func, Vm};
use std::cmp::Ordering;

/// A trail this long is handed to the observer.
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
pub(super) struct Trail {
    pub(super) is_kept: bool,
    runs: Vec<Run>,
    /// Where the present run began.
    pub(super) start: usize,
}

impl Trail {
    #[inline(always)]
    fn note(&mut self, last: usize, then: Then) {
        // A handler that might grow the list would have to save its registers.
        assert!(self.runs.len() != self.runs.capacity(), "a chain is no longer than a slice");
        self.runs.push(Run { start: self.start as u32, end: last as u32 + 1, then });
    }
}

/// A jump, call or return that is noted if the chain goes on from it.
pub(super) struct Noted<T>(T);

impl<T: Action> Action for Noted<T> {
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
            code.trail.note(index(from), then);
            code.trail.start = index(cpu.pc);
        }
        flow
    }
}

impl Vm {
    /// From now on, notes what is interpreted in the [`trail`](Self::trail). Most calls and returns
    /// between QuakeC functions then show only there, which is far cheaper than telling the
    /// observer of each.
    pub fn keep_trail(&mut self) {
        self.code.trail.is_kept = true;
        self.code.trail.runs.reserve(MOST_RUNS + 2 * SLICE as usize);
        self.code.forget();
    }

    /// What has run since the trail was last cleared.
    #[inline]
    pub fn trail(&self) -> &[Run] {
        &self.code.trail.runs
    }

    /// Empties the trail.
    pub fn clear_trail(&mut self) {
        self.code.trail.runs.clear();
    }

    /// Notes the `last` statement of a chain if it has run, and makes room for the next chain.
    #[inline(never)]
    pub(super) fn end_chain(&mut self, last: Option<usize>) {
        if let Some(last) = last {
            self.code.trail.note(last, Then::Other);
        }
        if self.trail().len() >= MOST_RUNS {
            self.notify(|observer, vm| observer.trail_is_full(vm));
            self.clear_trail();
        }
    }
}
