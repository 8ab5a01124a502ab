//! Turns functions into machine code. It never touches the machine, so it can work on another thread.

use super::facts::Facts;
use super::runtime::{Entry, Site};
use super::{emit, flow, graph};
use crate::stack::{Routine, SMALL_FRAME_WORDS, Target};
use crate::{Func, Options, Program, Vm};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// With the limit on the depth of compiled calls, this bounds the native stack.
const MAX_NATIVE_FRAME_BYTES: u32 = 4096;
/// Compiling stops after this many statements, since functions may share theirs.
const MAX_COMPILED_STATEMENTS: usize = 200_000;

/// A copy of what the compiler must know of the machine that it compiles for.
pub(super) struct VmInfo {
    pub(super) program: Arc<Program>,
    pub(super) options: Options,
    /// Only the constants among these mean anything.
    pub(super) globals: Vec<u32>,
    pub(super) is_constant: Vec<bool>,
    pub(super) routines: Vec<Routine>,
    /// The functions that run often enough to be copied into their callers.
    pub(super) may_inline: Vec<bool>,
    /// String handles below this are constants.
    pub(super) constant_strings: u32,
    pub(super) addresses: Addresses,
}

/// The parts of the machine that never move, whose addresses are built into the code.
pub(super) struct Addresses {
    pub(super) globals: usize,
    pub(super) constant_strings: usize,
    pub(super) frames: usize,
    pub(super) entries: usize,
    pub(super) arguments: usize,
}

impl VmInfo {
    pub(super) fn of(vm: &mut Vm) -> Self {
        Self {
            program: vm.program.clone(),
            options: vm.options.clone(),
            globals: vm.globals.clone(),
            is_constant: vm.is_constant.clone(),
            routines: vm.routines.clone(),
            may_inline: vec![true; vm.routines.len()],
            constant_strings: vm.strings.constant_end,
            addresses: Addresses {
                globals: vm.globals.as_mut_ptr() as usize,
                constant_strings: vm.strings.constants.as_ptr() as usize,
                frames: vm.stack.frames.as_mut_ptr() as usize,
                entries: vm.jit.entries.as_mut_ptr() as usize,
                arguments: vm.jit.arguments.as_mut_ptr() as usize,
            },
        }
    }

    pub(super) fn target(&self, function: Func) -> Target {
        self.routines.get(function.0 as usize).map_or(Target::Null, |routine| routine.target)
    }
}

pub(super) struct Compiler {
    pub(super) vm: VmInfo,
    pub(super) facts: Facts,
    pub(super) output: Output,
    compiled_statements: usize,
}

pub(super) struct Output {
    /// The checks in the code that the machine has not been handed yet, and how many it has.
    pub(super) sites: Vec<Site>,
    pub(super) earlier_sites: usize,
    pub(super) module: ManuallyDrop<JITModule>,
    pub(super) context: cranelift_codegen::Context,
    pub(super) builder: FunctionBuilderContext,
}

impl Drop for Output {
    fn drop(&mut self) {
        // A panic on the compiler's thread must not unmap code that the machine is running.
        if !std::thread::panicking() {
            // SAFETY: a machine that is dropped while it runs leaks its compiler instead.
            unsafe { ManuallyDrop::take(&mut self.module).free_memory() };
        }
    }
}

impl Compiler {
    /// `None` if this processor or this program is not for compiling.
    pub(super) fn new(vm: VmInfo) -> Option<Box<Self>> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
        flags.set("unwind_info", "false").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        (isa.pointer_bits() == 64).then_some(())?;
        let module =
            JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        let output = Output {
            sites: Vec::new(),
            earlier_sites: 0,
            context: module.make_context(),
            module: ManuallyDrop::new(module),
            builder: FunctionBuilderContext::new(),
        };
        Some(Box::new(Self { facts: Facts::gather(&vm)?, vm, output, compiled_statements: 0 }))
    }

    /// Gives up on a function that is too large, or when the system refuses executable memory.
    pub(super) fn compile(&mut self, function: Func) -> Option<Entry> {
        let frame_words = self.vm.program.progs().functions[function.0 as usize].frame_words;
        if self.compiled_statements > MAX_COMPILED_STATEMENTS
            || frame_words as usize > SMALL_FRAME_WORDS
        {
            return None;
        }
        let graph = graph::Graph::inlined(&self.vm, &self.facts, function)?;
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
