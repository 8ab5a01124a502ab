//! The compiler to machine code. It shares all memory with the interpreter, and each calls the other.
//!
//! [`facts`] looks at the whole program once. For each function, [`graph`] then lays out the
//! statements with small callees inlined, [`flow`] finds which words need not pass through memory,
//! and [`emit`] writes Cranelift IR, which calls back into [`runtime`].
#![allow(unsafe_code)]

mod emit;
mod facts;
mod flow;
mod graph;
mod runtime;

pub(crate) use runtime::enter;

use crate::stack::Target;
use crate::{Engine, Func, Vm};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use facts::Facts;
use pegasus_progs::Op;
use runtime::{Entry, Site};
use std::mem::ManuallyDrop;

/// Deeper calls are interpreted. With the next limit, this bounds the native stack.
const MAX_NATIVE_DEPTH: usize = 64;
const MAX_NATIVE_FRAME_BYTES: u32 = 4096;
/// Compiling stops after this many statements, since functions may share theirs.
const MAX_COMPILED_STATEMENTS: usize = 200_000;

// What compiling costs, as the number of statements that must then run to win it back.
const COST_TO_START: u64 = 10_000_000;
const COST_OF_A_FUNCTION: u64 = 200_000;
const COST_OF_A_STATEMENT: u64 = 20_000;

/// Stays empty until something is hot, so that a short run pays nothing.
#[derive(Default)]
pub(crate) struct Jit {
    /// About how many statements have been interpreted in each function.
    heat: Vec<u64>,
    compiler: Option<Box<Compiler>>,
    /// This processor or this program is not for compiling.
    is_impossible: bool,
}

struct Compiler {
    facts: Facts,
    is_compiled: Vec<bool>,
    compiled_statements: usize,
    output: Output,
}

struct Output {
    /// What compiled code calls for each function: its code, or else [`runtime::call_slowly`].
    entries: Vec<Entry>,
    sites: Vec<Site>,
    module: ManuallyDrop<JITModule>,
    context: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
}

impl Drop for Output {
    fn drop(&mut self) {
        // SAFETY: a machine that is dropped while it runs leaks its compiler instead.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
    }
}

impl Compiler {
    fn new(vm: &Vm) -> Option<Box<Self>> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
        flags.set("unwind_info", "false").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        (isa.pointer_bits() == 64).then_some(())?;
        let module =
            JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        Some(Box::new(Self {
            facts: Facts::gather(vm)?,
            is_compiled: vec![false; vm.routines.len()],
            compiled_statements: 0,
            output: Output {
                entries: vec![runtime::call_slowly; vm.routines.len()],
                sites: Vec::new(),
                context: module.make_context(),
                module: ManuallyDrop::new(module),
                builder: FunctionBuilderContext::new(),
            },
        }))
    }

    /// Gives up on a function that is too large, or when the system refuses executable memory.
    fn compile(&mut self, vm: &Vm, function: Func) -> Option<Entry> {
        if self.compiled_statements > MAX_COMPILED_STATEMENTS {
            return None;
        }
        let graph = graph::Graph::inlined(vm, &self.facts, function)?;
        let plan = flow::Plan::new(&graph, &self.facts)?;
        self.compiled_statements += graph.nodes.len();
        emit::function(&mut self.output, &self.facts, &graph, &plan);
        let Output { module, context, .. } = &mut self.output;
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        let frame = context.compiled_code()?.buffer.frame_layout()?;
        if frame.frame_to_fp_offset > MAX_NATIVE_FRAME_BYTES {
            return None;
        }
        module.finalize_definitions().ok()?;
        let code = module.get_finalized_function(id);
        // SAFETY: `emit` gives every function this signature.
        Some(unsafe { std::mem::transmute::<*const u8, Entry>(code) })
    }
}

impl Jit {
    /// Whether a sample has ever found the interpreter in this function.
    fn has_been_seen(&self, function: Func) -> bool {
        self.heat.get(function.0 as usize).is_some_and(|&heat| heat > 0)
    }

    /// Drops all code if it takes this word for a constant. Functions that are running finish as
    /// they were compiled.
    pub(crate) fn forget_constant(&mut self, word: usize) {
        if let Some(compiler) = &mut self.compiler
            && compiler.facts.forget_constant(word)
        {
            compiler.output.entries.fill(runtime::call_slowly);
            compiler.is_compiled.fill(false);
        }
    }
}

impl Vm {
    /// The code for a function whose target is `Compiled`, unless this call is the interpreter's.
    #[inline]
    pub(crate) fn machine_code(&mut self, function: Func) -> Option<Entry> {
        if self.stack.depth >= self.native_depth() || self.statements > self.deadline {
            return None;
        }
        let index = function.0 as usize;
        match &self.jit.compiler {
            Some(compiler) if compiler.is_compiled[index] => Some(compiler.output.entries[index]),
            _ => self.compile(function),
        }
    }

    fn native_depth(&self) -> usize {
        if self.observers.any || self.tracks_coverage() { 0 } else { MAX_NATIVE_DEPTH }
    }

    #[cold]
    fn compile(&mut self, function: Func) -> Option<Entry> {
        let index = function.0 as usize;
        let mut compiler = self.jit.compiler.take();
        if compiler.is_none() && !self.jit.is_impossible {
            compiler = Compiler::new(self);
            self.jit.is_impossible = compiler.is_none();
        }
        let entry = compiler.as_mut().and_then(|compiler| {
            compiler.output.entries[index] = compiler.compile(self, function)?;
            compiler.is_compiled[index] = true;
            Some(compiler.output.entries[index])
        });
        self.jit.compiler = compiler;
        if entry.is_none() {
            self.routines[index].target = Target::Interpreted;
        }
        entry
    }

    /// Charges a slice of `statements` to the function that is running as it ends. Sampling like
    /// this costs the interpreter's calls nothing.
    #[cold]
    pub(crate) fn sample_heat(&mut self, statements: u64) {
        if self.options.engine != Engine::Auto || self.native_depth() == 0 {
            return;
        }
        self.jit.heat.resize(self.routines.len(), 0);
        // The caller too, since crossing between the engines costs as much as a small function.
        for frame in self.stack.frames().iter().rev().take(2) {
            let index = frame.function.0 as usize;
            let (heat, routine) = (&mut self.jit.heat[index], &mut self.routines[index]);
            *heat = heat.saturating_add(statements);
            if self.statements < COST_TO_START || !(COST_OF_A_FUNCTION..u64::MAX).contains(heat) {
                continue;
            }
            let paid_for = ((*heat - COST_OF_A_FUNCTION) / COST_OF_A_STATEMENT) as usize;
            let code = &self.program.progs().statements[routine.entry as usize..];
            let is_last = |(at, statement): (usize, &pegasus_progs::Statement)| {
                statement.op == Op::Done || at + 1 == code.len()
            };
            if code.iter().enumerate().take(paid_for.min(graph::MAX_NODES)).any(is_last) {
                // A function that is refused is not tried again.
                (*heat, routine.target) = (u64::MAX, Target::Compiled);
            }
        }
    }
}
