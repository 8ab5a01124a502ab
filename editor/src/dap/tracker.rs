//! Follows a run statement by statement, looking for the moment at which to stop.

use super::breakpoints::{Breakpoints, Trigger};
use super::debug_info::DebugInfo;
use super::memory::{Capture, show};
use pegasus_progs::{Op, Operand};
use pegasus_vm::{Fault, FaultKind, Func, Observer, Vm};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A search looks for mail this seldom, so that a short one ends before the next request is served.
const STATEMENTS_BETWEEN_LOOKS: u64 = 1 << 16;

/// A point in a run. Runs repeat exactly, so this is all that it takes to come back to one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub(super) frame: u64,
    /// 0 as the frame starts. Before its nth statement come two ticks, in one state: `2n` shows
    /// the statement that has just run, and `2n + 1` the one that is about to.
    pub(super) tick: u64,
}

impl Moment {
    pub(super) const NEVER: Self = Self { frame: u64::MAX, tick: 0 };

    pub(super) fn first_statement(frame: u64) -> Self {
        Self { frame, tick: 3 }
    }
}

/// Where to stop, besides any breakpoints.
#[derive(Clone, Copy, Default)]
pub(super) enum Goal {
    #[default]
    Nowhere,
    /// At the start of a line, with at most this many calls on the stack.
    Line(usize),
    /// Once the call at this depth has returned.
    Return(usize),
}

/// Why the run has stopped, in the protocol's terms.
#[derive(Clone)]
pub(super) struct Stop {
    pub(super) reason: &'static str,
    pub(super) breakpoint: Option<u32>,
    pub(super) description: Option<String>,
}

impl Stop {
    pub(super) fn because(reason: &'static str) -> Self {
        Self { reason, breakpoint: None, description: None }
    }
}

/// What one replay looks for.
#[derive(Clone, Default)]
pub(super) struct Search {
    pub(super) goal: Goal,
    pub(super) breakpoints: Arc<Breakpoints>,
    /// Only moments between these count.
    pub(super) after: Moment,
    pub(super) before: Moment,
    /// The replay ends at the first moment from this one on.
    pub(super) until: Moment,
    /// It ends at its first find too, or when this flag is set. Otherwise it keeps the last find.
    pub(super) interrupt: Option<Arc<AtomicBool>>,
    /// `until` is the moment of a fault that had this many calls on the stack.
    pub(super) fault_depth: Option<usize>,
}

/// How far one call has come.
#[derive(Clone, Copy, Default)]
struct Call {
    last_run: Option<usize>,
    /// The last statement that has a line to step to.
    last_shown: Option<usize>,
}

pub(super) struct Tracker {
    info: Arc<DebugInfo>,
    search: Search,
    pub(super) now: Moment,
    pub(super) found: Option<(Moment, Stop)>,
    /// Set once the replay has reached its end.
    pub(super) capture: Option<Capture>,
    calls: Vec<Call>,
    /// For each watched place, what it held, and whether the last statement assigned to it.
    watched: Vec<([u32; 3], bool)>,
    until_look: u64,
}

impl Tracker {
    pub(super) fn new(info: Arc<DebugInfo>, search: Search, vm: &Vm) -> Self {
        let watched = search.breakpoints.on_write.iter().map(|(place, _)| (place.read(vm), false));
        Self {
            watched: watched.collect(),
            info,
            search,
            now: Moment::default(),
            found: None,
            capture: None,
            calls: Vec::new(),
            until_look: STATEMENTS_BETWEEN_LOOKS,
        }
    }

    pub(super) fn start_frame(&mut self, vm: &Vm, frame: u64) {
        let was_idle = self.now.tick == 0;
        self.now = Moment { frame, tick: 0 };
        if was_idle {
            // With no statements to count, frames must do.
            self.look_for_mail(STATEMENTS_BETWEEN_LOOKS / 256);
        }
        self.end_if_due(vm, None);
    }

    /// The moment of a fault that comes before the next statement.
    pub(super) fn next_moment(&self) -> Moment {
        Moment { tick: (self.now.tick | 1) + 1, ..self.now }
    }

    fn counts(&self) -> bool {
        self.search.after < self.now && self.now < self.search.before
    }

    fn look_for_mail(&mut self, work: u64) {
        self.until_look = self.until_look.saturating_sub(if self.counts() { work } else { 0 });
        let has_mail = |flag: &Arc<AtomicBool>| flag.load(Ordering::Relaxed);
        if self.until_look == 0 && self.search.interrupt.as_ref().is_some_and(has_mail) {
            self.search.until = self.now;
        }
    }

    fn find(&mut self, stop: Stop) {
        self.found = Some((self.now, stop));
        if self.search.interrupt.is_some() {
            self.search.until = self.now;
        }
    }

    fn end_if_due(&mut self, vm: &Vm, statement: Option<usize>) {
        if self.now >= self.search.until && self.capture.is_none() {
            let capture = self.capture.insert(Capture::of(vm));
            if let (Some((frame, _)), Some(statement)) = (capture.calls.first_mut(), statement) {
                frame.statement = statement as u32;
            }
        }
    }

    /// A condition that cannot be worked out stops the run too, and says why.
    fn fire(trigger: &Trigger, vm: &Vm, reason: &'static str) -> Option<Stop> {
        let description = match trigger.holds(vm) {
            Ok(holds) => holds.then_some(None)?,
            Err(cause) => Some(format!("the condition failed: {cause}")),
        };
        Some(Stop { reason, breakpoint: Some(trigger.id), description })
    }

    fn check_writes(&mut self, vm: &Vm, is_first_of_call: bool) -> Option<Stop> {
        let (counts, mut stop) = (self.counts(), None);
        for ((place, trigger), seen) in
            self.search.breakpoints.on_write.iter().zip(&mut self.watched)
        {
            let new = place.read(vm);
            let (old, was_assigned) = std::mem::replace(seen, (new, false));
            if counts
                && (was_assigned || old != new)
                && let Some(mut fired) = Self::fire(trigger, vm, "data breakpoint")
            {
                let [old, new] = [old, new].map(|words| show(vm, place.def.kind, &words));
                let cause = if is_first_of_call { ", by the engine before this call" } else { "" };
                fired.description.get_or_insert(format!("{}: {old} -> {new}{cause}", place.name));
                stop = Some(fired);
            }
        }
        stop
    }

    /// An assignment counts as a write even if it leaves the value as it was.
    fn note_assignment(&mut self, vm: &Vm, statement: usize) {
        let progs = self.info.program.progs();
        let pegasus_progs::Statement { op, operands } = progs.statements[statement];
        let (entity, first, words) = match op.operands() {
            [Operand::Read(words), ..] if (Op::StorePF..=Op::StorePFnc).contains(&op) => {
                let (pointer, stride) = (vm.global::<u32>(operands[1]), progs.entity_words.max(1));
                (Some(pointer / stride), pointer % stride, words)
            }
            [_, Operand::Write(words), _] => (None, operands[1].into(), words),
            [.., Operand::Write(words)] => (None, operands[2].into(), words),
            _ => return,
        };
        for ((place, _), seen) in self.search.breakpoints.on_write.iter().zip(&mut self.watched) {
            let start = u32::from(place.def.offset);
            seen.1 = place.entity.map(|entity| entity.0) == entity
                && first < start + place.def.kind.words() as u32
                && start < first + u32::from(words);
        }
    }

    fn check_statement(&self, vm: &Vm, statement: usize, call: Call) -> Option<Stop> {
        let mut triggers =
            self.search.breakpoints.at_statement.get(&statement).into_iter().flatten();
        triggers.find_map(|trigger| Self::fire(trigger, vm, "breakpoint")).or_else(|| {
            let (line, depth) = (self.info.lines[statement]?, self.calls.len());
            let goes_on = |last: usize| last < statement && self.info.lines[last] == Some(line);
            let is_reached = match self.search.goal {
                Goal::Nowhere => false,
                Goal::Line(most) => depth <= most && !call.last_shown.is_some_and(goes_on),
                // The outermost call returns to the engine, so it is the next one that shows it.
                Goal::Return(from) => depth < from || depth == 1 && call.last_shown.is_none(),
            };
            is_reached.then(|| Stop::because("step"))
        })
    }
}

impl Observer for Tracker {
    fn enter(&mut self, vm: &Vm, _: Func) {
        self.calls.resize(vm.stack().len(), Call::default());
    }

    fn leave(&mut self, vm: &Vm, function: Func) {
        if self.search.fault_depth == Some(vm.stack().len())
            && self.next_moment() == self.search.until
        {
            self.capture.get_or_insert_with(|| Capture::of(vm));
        }
        if self.info.program.progs().functions[function.0 as usize].builtin().is_none() {
            self.calls.pop();
        }
    }

    fn step(&mut self, vm: &Vm, statement: usize) {
        let Some(top) = self.calls.last_mut() else { return };
        let last_shown = self.info.lines[statement].map_or(top.last_shown, |_| Some(statement));
        let call = std::mem::replace(top, Call { last_run: Some(statement), last_shown });
        self.now = self.next_moment();
        if !self.watched.is_empty() {
            self.check_writes(vm, call.last_run.is_none())
                .into_iter()
                .for_each(|stop| self.find(stop));
            self.note_assignment(vm, statement);
        }
        self.end_if_due(vm, call.last_run.or(Some(statement)));
        if self.capture.is_some() {
            return;
        }
        self.now.tick += 1;
        if self.counts()
            && let Some(stop) = self.check_statement(vm, statement, call)
        {
            self.find(stop);
        }
        self.look_for_mail(1);
        self.end_if_due(vm, Some(statement));
    }

    fn stop(&mut self) -> Option<Fault> {
        // A fault that is being captured must take its own course.
        let is_due = self.capture.is_some() && self.search.fault_depth.is_none();
        is_due.then(|| Fault::of_kind(FaultKind::Stopped, "stopped by the debugger"))
    }
}
