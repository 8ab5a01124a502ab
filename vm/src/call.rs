//! The one place where control passes between the host and the engines.
#![allow(unsafe_code)]

use crate::fault::Trap;
use crate::interpreter::Exit;
use crate::stack::Target;
use crate::{Fault, FaultKind, Func, Vm};
use pegasus_text::readable;

/// How often builtins may call back into QuakeC, one within another. Each level takes native stack.
const MAX_NESTING: usize = 64;

/// What is left of a budget must fit a signed word.
const MAX_BUDGET: u64 = 1 << 62;

/// What owns a [`Vm`] and provides its builtins.
pub trait Host {
    /// The machine.
    fn vm(&mut self) -> &mut Vm;

    /// Runs the builtin that was bound as `Binding::Host(id)`. It reads [`Vm::argument`], may set
    /// [`Vm::set_result`], and may [`call`] QuakeC.
    fn builtin(&mut self, id: u32) -> Result<(), Fault>;
}

/// Runs a function to its end, with the arguments that [`Vm::set_argument`] left.
///
/// After a fault the stack is unwound and the machine can be used again. Named globals and entities
/// are as the fault found them; the parameter slots and the result are unspecified.
pub fn call(host: &mut dyn Host, function: Func) -> Result<(), Fault> {
    let vm = host.vm();
    let (nesting, argument_count) = (vm.nesting, vm.argument_count);
    if nesting == MAX_NESTING {
        let message = format!("builtins call back into QuakeC more than {MAX_NESTING} deep");
        return Err(Fault::of_kind(FaultKind::StackOverflow, message).traced(vm));
    }
    if nesting == 0 {
        vm.deadline = vm.statements.saturating_add(vm.options.statement_budget.min(MAX_BUDGET));
    }
    vm.nesting += 1;
    let depth = vm.stack.depth;
    let mut session = Session { identity: vm.identity(), host };
    let result = session.run(function, depth);
    if let Ok(vm) = session.vm(depth) {
        (vm.nesting, vm.argument_count) = (nesting, argument_count);
    }
    result
}

/// A host, and the machine that it had when the call began.
pub(crate) struct Session<'a> {
    pub(crate) host: &'a mut dyn Host,
    identity: (*const u32, usize),
}

impl Session<'_> {
    /// The machine, provided that it is the same one, with its stack as it was left. The engines'
    /// unchecked accesses rest on this test.
    #[inline(always)]
    pub(crate) fn vm(&mut self, depth: usize) -> Result<&mut Vm, Fault> {
        let vm = self.host.vm();
        if vm.identity() == self.identity && vm.stack.depth == depth {
            Ok(vm)
        } else {
            Err(Fault::new("a builtin replaced the virtual machine while it ran"))
        }
    }

    /// Runs a function on top of the `floor` frames that are on the stack.
    #[inline(always)]
    pub(crate) fn run(&mut self, mut callee: Func, floor: usize) -> Result<(), Fault> {
        let mut vm = self.vm(floor)?;
        let fault = 'running: loop {
            let depth = vm.stack.depth;
            let entry = match vm.target(callee) {
                Target::Host(id) => {
                    let result = vm.notify_enter(callee).and_then(|()| self.host.builtin(id));
                    vm = self.vm_after(&result, depth)?;
                    vm.notify_leave(callee, result).map(|()| None)
                }
                #[cfg(feature = "jit")]
                Target::Compiled if let Some(code) = vm.machine_code(callee) => {
                    // SAFETY: the code is this machine's.
                    let result = unsafe { crate::jit::enter(self, code, callee, depth) };
                    vm = self.vm_after(&result, depth)?;
                    result.map(|()| None)
                }
                _ => vm.enter(callee),
            };
            let mut entry = match entry {
                Ok(entry) => entry,
                Err(fault) => break fault,
            };
            callee = loop {
                let statement = match entry.take() {
                    Some(entry) => entry,
                    None if vm.stack.depth == floor => return Ok(()),
                    None => vm.stack.frames[vm.stack.depth - 1].statement as usize + 1,
                };
                // SAFETY: the frames above the floor are this loop's own. The statement is the first
                // of a function or follows a call, and the verifier has seen that both exist.
                unsafe {
                    match vm.interpret(statement, floor) {
                        Exit::Call(function) => break function,
                        Exit::Return => {
                            if let Err(fault) = vm.leave(Ok(())) {
                                break 'running fault;
                            }
                        }
                        Exit::Stopped => break 'running vm.code.take_stop(),
                        Exit::Trap(trap, value) => break 'running trap.fault(value, vm),
                    }
                }
            };
        };
        let mut result = Err(fault.traced(vm));
        while vm.stack.depth > floor {
            // SAFETY: the frames above the floor are this loop's own.
            result = unsafe { vm.leave(result) };
        }
        result
    }

    /// The machine, after something that may have replaced it. A fault of its own comes first.
    #[inline(always)]
    pub(crate) fn vm_after(
        &mut self,
        result: &Result<(), Fault>,
        depth: usize,
    ) -> Result<&mut Vm, Fault> {
        self.vm(depth).map_err(|replaced| result.clone().err().unwrap_or(replaced))
    }
}

impl Vm {
    /// Tells this machine from all others, and its innermost call from those around it.
    #[inline(always)]
    fn identity(&self) -> (*const u32, usize) {
        (self.globals.as_ptr(), self.nesting)
    }

    #[inline(always)]
    pub(crate) fn target(&self, function: Func) -> Target {
        self.routines.get(function.0 as usize).map_or(Target::Null, |routine| routine.target)
    }

    /// Starts a call of anything that does not need the host, and says where to interpret it.
    #[inline(always)]
    fn enter(&mut self, function: Func) -> Result<Option<usize>, Fault> {
        match self.target(function) {
            Target::Null => Err(Trap::Function.fault(function.0, self)),
            Target::Unbound(number) => Err(self.unbound(function, number)),
            Target::Pure(intrinsic) => {
                let result =
                    self.notify_enter(function).map(|()| match intrinsic.apply(self.argument(0)) {
                        vector if intrinsic.writes() == 3 => self.set_result(vector),
                        [scalar, ..] => self.set_result(scalar),
                    });
                self.notify_leave(function, result).map(|()| None)
            }
            _ if self.statements > self.deadline => Err(Trap::Runaway.fault(0, self)),
            _ if self.stack.is_full() => {
                let message = format!("stack overflow: calls are {} deep", self.stack.depth);
                Err(Fault::of_kind(FaultKind::StackOverflow, message))
            }
            _ => {
                let globals = self.globals.as_mut_ptr();
                // SAFETY: it has a target, so it exists, and there is room.
                let entry = unsafe { self.push_frame(globals, function) };
                self.notify_enter(function)?;
                Ok(Some(entry))
            }
        }
    }

    /// Ends the innermost call, which has this `result` unless an observer stops the run.
    ///
    /// # Safety
    /// The innermost frame must be an interpreted one.
    #[inline(always)]
    unsafe fn leave(&mut self, result: Result<(), Fault>) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        let function = unsafe { self.stack.top().function };
        let result = self.notify_leave(function, result);
        let globals = self.globals.as_mut_ptr();
        // SAFETY: the caller's promise.
        unsafe { self.pop_frame(globals) };
        result
    }

    #[cold]
    fn unbound(&self, function: Func, number: u32) -> Fault {
        let name = readable(self.program.function_name(function));
        let message = format!("builtin `{name}` (#{number}) is not implemented");
        Fault::of_kind(FaultKind::MissingBuiltin, message)
    }
}
