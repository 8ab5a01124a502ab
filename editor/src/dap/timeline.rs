//! Moves through a run in either direction. Every move restores a checkpoint and replays from it.

use super::breakpoints::Breakpoints;
use super::debug_info::DebugInfo;
use super::memory::{Capture, Memory};
use super::tracker::{Goal, Moment, Search, Stop, Tracker};
use super::{Launch, Plan};
use pegasus_lab::{Checkpoint, Session, Test};
use pegasus_server::Server;
use pegasus_vm::Fault;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Frames between checkpoints. When there are too many, every other one goes and this doubles.
const FIRST_INTERVAL: u64 = 32;
const MAX_CHECKPOINTS: usize = 256;

/// A move that the client has asked for.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub(super) goal: Goal,
    pub(super) is_backward: bool,
}

pub(super) enum Outcome {
    Stopped(Stop),
    /// The client has sent a request. Once it is answered, the same motion goes on.
    Interrupted,
    /// The run is over, with this exit status.
    Ended(i32),
}

pub(super) struct Timeline {
    pub(super) info: Arc<DebugInfo>,
    session: Session,
    plan: Plan,
    /// By the frame that comes next.
    checkpoints: BTreeMap<u64, Checkpoint>,
    interval: u64,
    pub(super) now: Moment,
    pub(super) capture: Capture,
    /// The moment of the fault that ends the run, once it has been met.
    fault: Option<Moment>,
    /// How far the mod's text has been passed on: a frame, and bytes within it.
    printed: (u64, usize),
}

/// Takes the text that the mod prints.
pub(super) type Console<'a> = &'a mut dyn FnMut(&[u8]);

impl Timeline {
    pub(super) fn new(Launch { mut session, plan, source }: Launch) -> Result<Self, Fault> {
        Ok(Self {
            info: Arc::new(DebugInfo::new(session.server.vm.program().clone(), source)),
            checkpoints: [(0, session.snapshot()?)].into(),
            capture: Capture::of(&session.server.vm),
            session,
            plan,
            interval: FIRST_INTERVAL,
            now: Moment::default(),
            fault: None,
            printed: (0, 0),
        })
    }

    pub(super) fn server(&self) -> &Server {
        &self.session.server
    }

    /// The variables as a call sees them, counted from the innermost.
    pub(super) fn memory(&self, call: usize) -> Memory<'_> {
        Memory { vm: &self.server().vm, stopped: Some((&self.capture, call)) }
    }

    /// What is running, in words.
    pub(super) fn title(&self) -> String {
        match &self.plan {
            Plan::Frames(_) => format!("frame {}", self.now.frame),
            Plan::Tests(tests) => tests.get(self.now.frame as usize).map_or("", Test::name).into(),
        }
    }

    pub(super) fn go(
        &mut self,
        motion: Motion,
        breakpoints: Arc<Breakpoints>,
        mail: &Arc<AtomicBool>,
        console: Console,
    ) -> Result<Outcome, Fault> {
        let search = Search { goal: motion.goal, breakpoints, ..Search::default() };
        if motion.is_backward {
            self.backward(search, mail)
        } else {
            self.forward(search, mail, console)
        }
    }

    fn forward(
        &mut self,
        search: Search,
        mail: &Arc<AtomicBool>,
        console: Console,
    ) -> Result<Outcome, Fault> {
        if self.fault == Some(self.now) {
            return Ok(Outcome::Ended(1));
        }
        let (after, interrupt) = (self.now, Some(mail.clone()));
        let search =
            Search { after, before: Moment::NEVER, until: Moment::NEVER, interrupt, ..search };
        let (tracker, fault) = self.replay(after.frame, search, console)?;
        let end = tracker.next_moment();
        match (tracker.capture, fault) {
            (Some(capture), _) => {
                (self.now, self.capture) = (tracker.now, capture);
                Ok(tracker.found.map_or(Outcome::Interrupted, |(_, stop)| Outcome::Stopped(stop)))
            }
            (None, None) => Ok(Outcome::Ended(0)),
            (None, Some(fault)) => {
                // Its locals are gone by now, so it is met once more with a capture at the ready.
                self.seek(end, Some(fault.trace().len()))?;
                for ((frame, _), location) in self.capture.calls.iter_mut().zip(fault.trace()) {
                    *frame = location.frame;
                }
                (self.now, self.fault) = (end, Some(end));
                console(format!("error: {}: {fault}\n", self.title()).as_bytes());
                let description = Some(fault.message().to_owned());
                Ok(Outcome::Stopped(Stop { description, ..Stop::because("exception") }))
            }
        }
    }

    /// Replays the stretches between checkpoints, the latest first, until one has a find.
    fn backward(&mut self, search: Search, mail: &AtomicBool) -> Result<Outcome, Fault> {
        let mut search = Search { before: self.now, until: self.now, ..search };
        let starts: Vec<u64> =
            self.checkpoints.range(..=self.now.frame).map(|(&frame, _)| frame).collect();
        for (searched, start) in starts.into_iter().rev().enumerate() {
            if let (Tracker { found: Some((moment, stop)), .. }, _) =
                self.replay(start, search.clone(), &mut |_| {})?
            {
                self.seek(moment, None)?;
                return Ok(Outcome::Stopped(stop));
            }
            // What the engine writes late in a frame shows at the first statement of the next.
            search.until = search.until.min(Moment::first_statement(start));
            if searched >= 8 && start > 0 && mail.load(Ordering::Relaxed) {
                self.seek(search.until, None)?;
                return Ok(Outcome::Interrupted);
            }
        }
        self.seek(search.until, None)?;
        Ok(Outcome::Stopped(Stop::because("entry")))
    }

    fn seek(&mut self, until: Moment, fault_depth: Option<usize>) -> Result<(), Fault> {
        let search = Search { until, fault_depth, ..Search::default() };
        let (tracker, _) = self.replay(until.frame, search, &mut |_| {})?;
        self.now = if tracker.capture.is_some() { tracker.now } else { until };
        self.capture = tracker.capture.unwrap_or_else(|| Capture::of(&self.server().vm));
        Ok(())
    }

    /// Plays from `frame`, or before it, until the search or the run ends, perhaps with a fault.
    fn replay(
        &mut self,
        frame: u64,
        search: Search,
        console: Console,
    ) -> Result<(Tracker, Option<Fault>), Fault> {
        let (&first, checkpoint) =
            self.checkpoints.range(..=frame).next_back().expect("frame 0 has one");
        self.session.restore(checkpoint)?;
        let vm = &mut self.session.server.vm;
        vm.remove_observer::<Tracker>();
        vm.add_observer(Tracker::new(self.info.clone(), search, vm));
        vm.set_stepping_for::<Tracker>(true);
        let frames = match &self.plan {
            Plan::Frames(last) => last.saturating_add(1),
            Plan::Tests(tests) => tests.len() as u64,
        };
        let mut fault = None;
        for number in first..frames {
            if number == frame || number % self.interval == 0 {
                self.keep_checkpoint(number)?;
            }
            let has_ended = self.session.server.vm.with_observer(|tracker: &mut Tracker, vm| {
                tracker.start_frame(vm, number);
                tracker.capture.is_some()
            });
            if has_ended == Some(true) {
                break;
            }
            let (result, text) = self.play(number);
            if (number, text.len()) > self.printed {
                console(&text[if number == self.printed.0 { self.printed.1 } else { 0 }..]);
                self.printed = (number, text.len());
            }
            fault = result.err();
            if fault.is_some() {
                break;
            }
        }
        Ok((self.session.server.vm.remove_observer().expect("it was added above"), fault))
    }

    /// Besides the regular ones, there is one at the frame that was last asked for.
    fn keep_checkpoint(&mut self, frame: u64) -> Result<(), Fault> {
        if !self.checkpoints.contains_key(&frame) {
            self.interval *= if self.checkpoints.len() > MAX_CHECKPOINTS { 2 } else { 1 };
            self.checkpoints.retain(|kept, _| kept % self.interval == 0);
            self.checkpoints.insert(frame, self.session.snapshot()?);
        }
        Ok(())
    }

    /// Runs one frame or one test, and gives what it printed.
    fn play(&mut self, number: u64) -> (Result<(), Fault>, Vec<u8>) {
        let result = match &self.plan {
            Plan::Frames(_) if number == 0 => self.session.start(),
            Plan::Frames(_) => self.session.step(),
            Plan::Tests(tests) => self.session.restore(&self.checkpoints[&0]).and_then(|()| {
                let (test, server) = (&tests[number as usize], &mut self.session.server);
                server.extension::<Test>().clone_from(test);
                Test::run(server)?;
                server.print(format!("{} ... ok\n", test.name()).as_bytes());
                Ok(self.session.take_output())
            }),
        };
        match result {
            Ok(frame) => (Ok(()), frame.console),
            Err(fault) => (Err(fault), self.session.take_output().console),
        }
    }
}
