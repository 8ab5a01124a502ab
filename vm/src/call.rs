//! Calls into QuakeC: the one place where control passes between the host, the interpreter and
//! compiled code.
#![allow(unsafe_code)]

use crate::fault::Trap;
use crate::interpreter::Exit;
use crate::stack::Target;
use crate::{Fault, FaultKind, Func, Vm};
use pegasus_text::readable;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// How often builtins may call back into QuakeC, one within another. Each level takes native stack.
const MAX_NESTING: usize = 64;

/// What is left of a budget must fit a signed word.
const MAX_BUDGET: u64 = 1 << 62;

/// What owns a [`Vm`] and provides its builtins.
#[allow(unused_variables)]
pub trait Host {
    /// The machine.
    fn vm(&mut self) -> &mut Vm;

    /// Runs the builtin that was bound as `Binding::Host(id)`. It reads [`Vm::argument`], may set
    /// [`Vm::set_result`], and may [`call`] QuakeC.
    fn builtin(&mut self, id: u32) -> Result<(), Fault>;

    /// The call that [`Vm::stack`] is at will make the stack `depth` frames deep, with `locals` words
    /// in them, and that is too much for id's engine: over 31 frames or over 2,048 words. This is
    /// called for each new record of either since the last reset or restore, up to a depth of 64,
    /// at which QuakeSpasm stops too.
    fn deep_stack(&mut self, depth: usize, locals: usize) {}

    /// After [`Vm::report_calls`]: a function or a builtin is about to run, with its arguments set.
    fn before_call(&mut self, function: Func) -> Result<(), Fault> {
        Ok(())
    }

    /// After [`Vm::report_calls`]: it has returned without a fault, and its result is set.
    fn after_call(&mut self, function: Func) -> Result<(), Fault> {
        Ok(())
    }
}

/// Runs a function to its end, with the arguments that [`Vm::set_argument`] left.
///
/// After a fault the stack is unwound and the machine can be used again. Named globals and entities
/// are as the fault found them; the parameter slots and the result are unspecified. The same
/// holds after a panic in the host, which passes on to the caller.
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
    let mut session = Session { identity: vm.identity(), host, panic: None };
    let result = session.run(function, depth);
    if let Ok(vm) = session.vm(depth) {
        (vm.nesting, vm.argument_count) = (nesting, argument_count);
    }
    session.panic.map_or(result, |panic| resume_unwind(panic))
}

/// A host, and the machine that it had when the call began.
pub(crate) struct Session<'a> {
    host: &'a mut dyn Host,
    identity: (*const u32, usize),
    /// A panic unwinds QuakeC's stack as a fault, which compiled code can pass on, and then resumes.
    panic: Option<Box<dyn Any + Send>>,
}

impl Session<'_> {
    /// Does `work`, and turns a panic in it into a fault until [`call`] ends.
    #[inline(always)]
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.panic = Some(panic);
            Err(Fault::new("the host panicked"))
        })
    }

    #[inline(always)]
    pub(crate) fn builtin(&mut self, id: u32) -> Result<(), Fault> {
        self.guarded(|session| session.host.builtin(id))
    }

    /// Tells the host what it has to hear before a call.
    #[cold]
    fn announce(&mut self, callee: Func, depth: usize) -> Result<(), Fault> {
        self.guarded(|session| {
            let vm = session.vm(depth)?;
            let reports_calls = vm.observers.host;
            if vm.is_deep_call(callee)
                && let Some((depth, locals)) = vm.new_stack_record(callee)
            {
                session.host.deep_stack(depth, locals);
            }
            if reports_calls { session.host.before_call(callee) } else { Ok(()) }
        })
    }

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
            if vm.observers.host || vm.is_deep_call(callee) {
                let result = self.announce(callee, depth);
                vm = self.vm_after(&result, depth)?;
                if let Err(fault) = result {
                    break fault;
                }
            }
            let entry = match vm.target(callee) {
                Target::Host(id) => {
                    let result = vm.notify_enter(callee).and_then(|()| self.builtin(id));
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
            // Where the callee starts, or `None` if it has already returned.
            let mut entry = match entry {
                Ok(entry) => entry,
                Err(fault) => break fault,
            };
            callee = loop {
                if entry.is_none() && vm.observers.host {
                    let depth = vm.stack.depth;
                    let result = self.guarded(|session| session.host.after_call(callee));
                    vm = self.vm_after(&result, depth)?;
                    if let Err(fault) = result {
                        break 'running fault;
                    }
                }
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
                            callee = vm.stack.top().function;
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

    /// Whether this is a QuakeC function whose frame might pass the classic limits.
    #[inline(always)]
    fn is_deep_call(&self, function: Func) -> bool {
        self.routines
            .get(function.0 as usize)
            .is_some_and(|routine| routine.entry != 0 && !self.stack.is_shallow_with(routine))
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
        let result = self.notify_leave(function, result).map_err(|fault| self.with_call(fault));
        let globals = self.globals.as_mut_ptr();
        // SAFETY: the caller's promise.
        unsafe { self.pop_frame(globals) };
        result
    }

    /// Adds the arguments of the innermost frame, which is an interpreted one, to a fault.
    #[cold]
    fn with_call(&self, mut fault: Fault) -> Fault {
        let depth = self.stack.depth - 1;
        let function = self.stack.frames[depth].function;
        if fault.undescribed_call() == Some((depth, function)) {
            let start = self.program.progs().functions[function.0 as usize].frame_start;
            fault.add_call(self.describe_call(function, &self.globals[start as usize..]));
        }
        fault
    }

    #[cold]
    fn unbound(&self, function: Func, number: u32) -> Fault {
        let name = readable(self.program.function_name(function));
        let message = format!("builtin `{name}` (#{number}) is not implemented");
        Fault::of_kind(FaultKind::MissingBuiltin, message)
    }
}
