//! The interpreter: threaded code, decoded as it is first reached.
//!
//! Each statement has a slot, which holds its operands and a handler. A handler does the work of one
//! or several statements and ends by calling the handler that comes next, which an optimised build
//! turns into a jump. Fused statements keep their own slots, so a jump may land among them.
//!
//! Nothing counts statements one by one. A chain carries `limit`, the address that its position
//! would have when its slice of statements is used up, and a jump moves both by the same distance.
//! Jumps, calls and returns leave the chain once it is past its limit. That one test enforces the
//! budget, bounds the native stack of an unoptimised build, and (with an empty slice) shows every
//! transfer to an observer.
#![allow(unsafe_code)]

mod actions;
mod control;
mod coverage;
mod fusion;
mod log;

use crate::fault::Trap;
use crate::{Fault, Func, Vm};
pub use log::{Run, Then};
use pegasus_progs::{Op, Statement};

/// How many statements a chain runs before it returns to [`Vm::interpret`].
const SLICE: u64 = if cfg!(debug_assertions) { 256 } else { 2048 };
/// Code that runs straight on for this long would never test its limit, so it is interrupted.
const LONG_RUN: usize = 128;

type Handler = unsafe fn(pc: *const Slot, globals: *mut u32, vm: &mut Vm, limit: isize);

#[derive(Clone, Copy)]
struct Slot {
    handler: Handler,
    statement: Statement,
}

const SLOT_BYTES: isize = size_of::<Slot>() as isize;

/// Why the interpreter needs its caller. The innermost frame is at the statement concerned.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Call(Func),
    /// The result is in place, and the frame is still to be popped.
    Return,
    Trap(Trap, u32),
    /// An observer stopped the run before this statement, with [`Code::take_stop`].
    Stopped,
}

/// Why a chain of handlers ended.
#[derive(Clone, Copy)]
enum Stop {
    /// This statement has no handler, and has not run.
    Undecoded,
    /// This statement jumps by so many.
    Jump(i16),
    Exit(Exit),
}

pub(crate) struct Code {
    slots: Vec<Slot>,
    /// The stack depth at which a return leaves the interpreter.
    outermost: usize,
    /// The statement count at which the current slice ends.
    slice_end: u64,
    /// Why the last chain ended, where, and with what limit. A handler that returned these would
    /// not end in a plain jump.
    stopped: (Stop, isize, isize),
    log: log::Log,
    coverage: Option<coverage::Coverage>,
    observers_fault: Option<Fault>,
}

impl Code {
    pub(crate) fn new(statements: &[Statement]) -> Self {
        let slots = statements.iter().map(|&statement| Slot { handler: undecoded, statement });
        let stopped = (Stop::Undecoded, 0, 0);
        Self {
            slots: slots.collect(),
            outermost: 0,
            slice_end: 0,
            stopped,
            log: Default::default(),
            coverage: None,
            observers_fault: None,
        }
    }

    /// Has every statement decoded again when it is next reached.
    pub(crate) fn forget(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.handler = undecoded);
    }

    /// Has the next chain start a new slice, as it must after the statement count is set back.
    pub(crate) fn end_slice(&mut self) {
        self.slice_end = 0;
    }

    /// The fault behind an [`Exit::Stopped`].
    #[cold]
    pub(crate) fn take_stop(&mut self) -> Fault {
        self.observers_fault.take().expect("an observer has stopped the run")
    }

    /// Whether this statement must stay undecoded, so that a chain which reaches it returns to
    /// [`Vm::interpret`]. Only jumps, calls and returns test the limit, and none lies close ahead.
    fn is_checkpoint(&self, statement: usize) -> bool {
        let tests_limit = |slot: &Slot| {
            let op = slot.statement.op;
            matches!(op, Op::Done | Op::Return | Op::Goto) || op.arguments().is_some()
        };
        statement % LONG_RUN < fusion::LONGEST
            && !self.slots[statement..].iter().take(LONG_RUN).any(tests_limit)
    }
}

fn undecoded(pc: *const Slot, _: *mut u32, vm: &mut Vm, limit: isize) {
    vm.code.stopped = (Stop::Undecoded, pc as isize, limit);
}

impl Vm {
    /// Runs from `statement` until something happens that the caller must see to.
    ///
    /// # Safety
    /// The statement must exist. There must be frames above `floor`, all from `push_frame`.
    #[inline(always)]
    pub(crate) unsafe fn interpret(&mut self, mut statement: usize, floor: usize) -> Exit {
        self.code.outermost = floor + 1;
        self.code.log.start = statement;
        let observed = self.observers.any_without_log;
        let mut handler = self.code.slots[statement].handler;
        loop {
            if self.statements >= self.code.slice_end {
                self.code.slice_end = self.statements + SLICE;
                #[cfg(feature = "jit")]
                self.sample_heat(SLICE);
            }
            let end = if observed { 0 } else { self.code.slice_end.min(self.deadline) };
            let allowed = end.saturating_sub(self.statements) as isize;
            let slots = self.code.slots.as_ptr();
            // SAFETY: the handler was chosen for this statement of a verified program.
            let stopped_at = unsafe {
                let pc = slots.add(statement);
                let limit = pc as isize + allowed * SLOT_BYTES;
                handler(pc, self.globals.as_mut_ptr(), self, limit);
                let stopped_at =
                    (self.code.stopped.1 - slots as isize) as usize / size_of::<Slot>();
                self.stack.top().statement = stopped_at as u32;
                stopped_at
            };
            let (stop, pc, limit) = self.code.stopped;
            let ran_last = !matches!(stop, Stop::Undecoded);
            let ran = (allowed - (limit - pc) / SLOT_BYTES) as usize + usize::from(ran_last);
            self.statements += ran as u64;
            if self.code.log.is_kept {
                self.end_chain(ran_last.then_some(stopped_at));
            }
            (statement, handler) = match stop {
                Stop::Exit(exit) => return exit,
                Stop::Jump(..=0) if self.statements > self.deadline => {
                    return Exit::Trap(Trap::Runaway, 0);
                }
                Stop::Jump(distance) => {
                    let target = stopped_at.wrapping_add_signed(distance.into());
                    self.code.log.start = target;
                    (target, self.code.slots[target].handler)
                }
                Stop::Undecoded => match self.decode(stopped_at) {
                    Some(handler) => (stopped_at, handler),
                    None => return self.stop_before(stopped_at),
                },
            };
        }
    }

    /// Chooses a statement's handler, and keeps it unless the statement must come by here again.
    /// `None` if an observer stops the run.
    #[cold]
    fn decode(&mut self, statement: usize) -> Option<Handler> {
        let stepping = self.observers.any_steps;
        if stepping && let Err(fault) = self.notify_step(statement) {
            self.code.observers_fault = Some(fault);
            return None;
        }
        let is_new = self.code.coverage.as_mut().is_some_and(|coverage| coverage.reach(statement));
        if stepping || is_new || self.code.is_checkpoint(statement) {
            return Some(fusion::choose(self, statement, 1));
        }
        let coverage = self.code.coverage.as_ref();
        let most = coverage.map_or(fusion::LONGEST, |coverage| coverage.fusable(statement));
        let handler = fusion::choose(self, statement, most);
        self.code.slots[statement].handler = handler;
        Some(handler)
    }

    #[cold]
    fn stop_before(&mut self, statement: usize) -> Exit {
        if self.code.log.is_kept && statement > self.code.log.start {
            self.end_chain(Some(statement - 1));
        }
        Exit::Stopped
    }
}
