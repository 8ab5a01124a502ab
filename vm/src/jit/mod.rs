//! The JIT. Its code shares all memory with the interpreter, and each calls the other.
//!
//! This file decides what to compile and when. In the [`compiler`], [`facts`] looks at the whole
//! program once. For each function, [`graph`] then lays out the statements with small callees
//! inlined, [`flow`] finds which words need not pass through memory, and [`emit`] writes Cranelift
//! IR, which calls back into [`runtime`].
#![allow(unsafe_code)]

mod compiler;
mod emit;
mod facts;
mod flow;
mod graph;
mod runtime;

pub(crate) use runtime::enter;

use crate::stack::{CLASSIC_DEPTH, Target};
use crate::{Engine, Func, Vm};
use compiler::{Compiler, VmInfo};
use pegasus_progs::{MAX_PARAMETERS, Op, Statement};
use runtime::{Entry, Site};
use std::thread::JoinHandle;

// How many statements must be interpreted before compiling is worth it. These are under half of
// what it costs, since it is done on another thread.
const COST_TO_START: u64 = 3_000_000;
const COST_OF_A_FUNCTION: u64 = 80_000;
const COST_OF_A_STATEMENT: u64 = 8_000;

/// The heat of a function that has been sent to the compiler.
const SENT: u64 = u64::MAX;

/// Room for one call's parameters.
type Arguments = [u32; 3 * MAX_PARAMETERS];

/// Stays empty until something is hot, so that a short run pays nothing.
#[derive(Default)]
pub(crate) struct Jit {
    /// About how many statements have been interpreted, in all and in each function.
    interpreted: u64,
    heat: Vec<u64>,
    /// Hot functions that wait for the compiler to be free.
    queue: Vec<Func>,
    worker: Worker,
    /// What compiled code calls for each function: its code, or else [`runtime::call_slowly`].
    entries: Vec<Entry>,
    is_compiled: Vec<bool>,
    sites: Vec<Site>,
    /// For each depth, a copy of the parameters of the compiled function there, for faults to show.
    arguments: Vec<Arguments>,
}

/// Where the compiler is. It moves to a thread for each batch and comes back, so nothing is locked.
#[derive(Default)]
enum Worker {
    #[default]
    Unstarted,
    Idle(Box<Compiler>),
    Busy(JoinHandle<Batch>),
    /// This processor or this program is not for compiling.
    Impossible,
}

/// The compiler, and the code for each function that it was given and did not refuse.
type Batch = (Option<Box<Compiler>>, Vec<(Func, Option<Entry>)>);

impl Vm {
    /// The code for a function whose target is `Compiled`, unless this call is the interpreter's.
    #[inline]
    pub(crate) fn machine_code(&mut self, function: Func) -> Option<Entry> {
        if self.stack.depth >= self.native_depth() || self.statements > self.deadline {
            return None;
        }
        let index = function.0 as usize;
        if self.jit.is_compiled.get(index) != Some(&true) {
            self.compile_now(function);
        }
        self.jit.is_compiled[index].then(|| self.jit.entries[index])
    }

    /// The depth from which calls are interpreted. Compiled code does not count its locals, so it
    /// stays where even its inlined calls cannot pass the classic limits.
    #[inline]
    fn native_depth(&self) -> usize {
        if self.must_interpret() {
            return 0;
        }
        self.stack.safe_depth().saturating_sub(graph::MAX_INLINED_DEPTH)
    }

    #[inline]
    fn must_interpret(&self) -> bool {
        self.observers.any || self.tracks_coverage()
    }

    pub(crate) fn count_compiled(&self) -> usize {
        self.jit.is_compiled.iter().filter(|&&is_compiled| is_compiled).count()
    }

    #[cold]
    fn compile_now(&mut self, function: Func) {
        self.wait_for_compiler();
        let batch = self.job(vec![function])();
        self.install(batch);
    }

    /// The work of compiling some functions, which takes the compiler with it.
    fn job(&mut self, functions: Vec<Func>) -> impl FnOnce() -> Batch + Send + use<> {
        let (compiler, info) = match std::mem::replace(&mut self.jit.worker, Worker::Impossible) {
            Worker::Unstarted => {
                self.jit.entries = vec![runtime::call_slowly; self.routines.len()];
                self.jit.is_compiled = vec![false; self.routines.len()];
                self.jit.arguments = vec![Arguments::default(); CLASSIC_DEPTH];
                (None, Some(VmInfo::of(self)))
            }
            Worker::Idle(compiler) => (Some(compiler), None),
            Worker::Busy(_) => unreachable!("callers wait for the compiler"),
            Worker::Impossible => (None, None),
        };
        let heat = self.jit.heat.clone();
        move || {
            let Some(mut compiler) = compiler.or_else(|| Compiler::new(info?)) else {
                return (None, functions.into_iter().map(|function| (function, None)).collect());
            };
            compiler.vm.may_inline.iter_mut().zip(heat).for_each(|(may, heat)| *may = heat > 0);
            let code = functions.into_iter().map(|function| (function, compiler.compile(function)));
            let code = code.collect();
            (Some(compiler), code)
        }
    }

    fn install(&mut self, (compiler, code): Batch) {
        if let Some(mut compiler) = compiler {
            self.jit.sites.append(&mut compiler.output.sites);
            compiler.output.earlier_sites = self.jit.sites.len();
            self.jit.worker = Worker::Idle(compiler);
        }
        for (function, entry) in code {
            let index = function.0 as usize;
            self.jit.entries[index] = entry.unwrap_or(runtime::call_slowly);
            self.jit.is_compiled[index] = entry.is_some();
            self.routines[index].target =
                if entry.is_some() { Target::Compiled } else { Target::Interpreted };
        }
    }

    fn wait_for_compiler(&mut self) {
        match std::mem::replace(&mut self.jit.worker, Worker::Impossible) {
            Worker::Busy(thread) => {
                let batch = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.install(batch);
            }
            other => self.jit.worker = other,
        }
    }

    /// Drops all code if it takes this word for a constant. Functions that are running finish as
    /// they were compiled.
    pub(crate) fn forget_compiled_constant(&mut self, word: usize) {
        self.wait_for_compiler();
        if let Worker::Idle(compiler) = &mut self.jit.worker
            && compiler.facts.forget_constant(word)
        {
            self.jit.entries.fill(runtime::call_slowly);
            self.jit.is_compiled.fill(false);
        }
    }

    /// Charges a slice of `statements` to the function that is running as it ends. Sampling like
    /// this costs the interpreter's calls nothing.
    #[cold]
    pub(crate) fn sample_heat(&mut self, statements: u64) {
        if self.options.engine != Engine::Auto || self.must_interpret() {
            return;
        }
        self.jit.interpreted += statements;
        self.jit.heat.resize(self.routines.len(), 0);
        // The caller too, since crossing between the engines costs as much as a small function.
        for frame in self.stack.frames().iter().rev().take(2) {
            let index = frame.function.0 as usize;
            let heat = &mut self.jit.heat[index];
            *heat = heat.saturating_add(statements);
            if self.jit.interpreted < COST_TO_START || !(COST_OF_A_FUNCTION..SENT).contains(heat) {
                continue;
            }
            let paid_for = ((*heat - COST_OF_A_FUNCTION) / COST_OF_A_STATEMENT) as usize;
            let code = &self.program.progs().statements[self.routines[index].entry as usize..];
            let is_last = |(at, statement): (usize, &Statement)| {
                statement.op == Op::Done || at + 1 == code.len()
            };
            if code.iter().enumerate().take(paid_for.min(graph::MAX_NODES)).any(is_last) {
                *heat = SENT;
                self.jit.queue.push(frame.function);
            }
        }
        self.compile_in_background();
    }

    /// Takes what the compiler has finished, and sends it the queue. The interpreter never waits.
    fn compile_in_background(&mut self) {
        if matches!(&self.jit.worker, Worker::Busy(thread) if !thread.is_finished()) {
            return;
        }
        self.wait_for_compiler();
        // A thread that cannot be started drops its job, and must not take live code with it.
        if !self.jit.queue.is_empty() && !matches!(self.jit.worker, Worker::Impossible) {
            let (sender, receiver) =
                std::sync::mpsc::channel::<Box<dyn FnOnce() -> Batch + Send>>();
            let work = move || receiver.recv().map_or((None, Vec::new()), |job| job());
            if let Ok(thread) = std::thread::Builder::new().name("jit".into()).spawn(work) {
                let functions = std::mem::take(&mut self.jit.queue);
                _ = sender.send(Box::new(self.job(functions)));
                self.jit.worker = Worker::Busy(thread);
            } else {
                self.jit.queue.clear();
            }
        }
    }
}
