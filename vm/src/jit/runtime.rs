//! What compiled code calls, and the way into it.

use crate::call::Session;
use crate::fault::Trap;
use crate::stack::Target;
use crate::{Fault, Frame, Func, Vm, strings};

/// A function. `fuel` is how many statements the budget has left, and the result is what is left
/// after it, or [`FAILED`]. It writes its own `frame` only when it calls or faults.
pub(crate) type Entry =
    unsafe extern "C" fn(context: *mut Context, fuel: i64, frame: *mut Frame, function: u32) -> i64;

pub(super) const FAILED: i64 = i64::MIN;

/// Copies of what compiled code reads from the machine. Any builtin may change these.
#[derive(Default)]
#[repr(C)]
pub(super) struct View {
    pub(super) entities: usize,
    pub(super) entity_count: usize,
    pub(super) entity_words: usize,
    pub(super) first_writable: usize,
    pub(super) changes: usize,
    pub(super) made_strings: usize,
    pub(super) made_count: usize,
    /// The address of the first frame that compiled code may not use.
    pub(super) frame_limit: usize,
    /// The machine, or 0 once it has been replaced and its memory must be left alone.
    pub(super) vm: usize,
}

#[repr(C)]
pub(crate) struct Context<'a, 'host> {
    view: View,
    session: &'a mut Session<'host>,
    /// Why the code has returned [`FAILED`].
    fault: Option<Fault>,
}

/// A check in compiled code.
pub(super) struct Site {
    pub(super) trap: Trap,
    /// More than one if the check is in an inlined function.
    pub(super) frames: Vec<Frame>,
}

impl View {
    #[inline(always)]
    fn of(vm: &mut Vm) -> Self {
        Self {
            entities: vm.entities.words.as_mut_ptr() as usize,
            entity_count: vm.entities.count,
            entity_words: vm.entities.words.len(),
            first_writable: vm.entities.first_writable,
            changes: vm.entities.changes.slots.as_mut_ptr() as usize,
            made_strings: vm.strings.starts.as_ptr() as usize,
            made_count: vm.strings.starts.len(),
            frame_limit: vm.stack.frames.as_ptr().wrapping_add(vm.native_depth()) as usize,
            vm: vm as *mut Vm as usize,
        }
    }

    /// The machine, told what compiled code keeps in registers.
    ///
    /// # Safety
    /// The host must not have been used since this view was taken, and `frame` must be the machine's.
    #[inline(always)]
    unsafe fn machine<'vm>(&self, fuel: Option<i64>, frame: *mut Frame) -> &'vm mut Vm {
        // SAFETY: the caller's promise.
        let vm = unsafe { &mut *(self.vm as *mut Vm) };
        vm.statements = fuel.map_or(vm.statements, |fuel| vm.deadline.wrapping_sub(fuel as u64));
        vm.stack.depth = (frame as usize - vm.stack.frames.as_ptr() as usize) / size_of::<Frame>();
        vm.stack.first_interpreted = vm.stack.depth;
        vm
    }
}

fn fuel_of(vm: &Vm) -> i64 {
    vm.deadline.wrapping_sub(vm.statements) as i64
}

/// Runs compiled code on top of `depth` frames.
///
/// # Safety
/// `code` must be what `machine_code` has just returned for this function and the session's machine.
#[inline(always)]
pub(crate) unsafe fn enter(
    session: &mut Session,
    code: Entry,
    function: Func,
    depth: usize,
) -> Result<(), Fault> {
    let vm = session.vm(depth)?;
    let (fuel, frame) = (fuel_of(vm), vm.stack.frames.as_mut_ptr().wrapping_add(depth));
    let first_interpreted = vm.stack.first_interpreted;
    let mut context = Context { view: View::of(vm), session, fault: None };
    // SAFETY: the code was made for this machine, whose globals, constants and frames never move.
    let fuel = unsafe { code(&mut context, fuel, frame, function.0) };
    if context.view.vm != 0 {
        // SAFETY: every use of the host takes a new view. After a fault its count is already right.
        let vm = unsafe { context.view.machine((fuel != FAILED).then_some(fuel), frame) };
        vm.stack.first_interpreted = first_interpreted;
        if let Some(fault) = &mut context.fault {
            vm.add_compiled_calls(fault);
        }
    }
    context.fault.map_or(Ok(()), Err)
}

/// The [`Entry`] of everything that is not compiled, and the way out for a call that is too deep or
/// over the budget.
pub(super) unsafe extern "C" fn call_slowly(
    context: *mut Context,
    fuel: i64,
    frame: *mut Frame,
    function: u32,
) -> i64 {
    // SAFETY: compiled code passes on what `enter` gave it, and waits until this returns.
    let Context { view, session, fault } = unsafe { &mut *context };
    // The machine is the host's, so this borrow of it must end before the session is used.
    let (depth, builtin) = {
        // SAFETY: the view is fresh, and the frame is the one after the caller's.
        let vm = unsafe { view.machine(Some(fuel), frame) };
        vm.count_arguments();
        let target = Some(vm.target(Func(function))).filter(|_| !vm.observers.any);
        (vm.stack.depth, if let Some(Target::Host(id)) = target { Some(id) } else { None })
    };
    view.vm = 0;
    let result = match builtin {
        Some(id) => session.builtin(id),
        None => run_guarded(session, Func(function), depth),
    };
    let result = session.guarded(|session| {
        let vm = session.vm_after(&result, depth)?;
        let result = result.map(|()| fuel_of(vm)).map_err(|fault| fault.traced(vm));
        *view = View::of(vm);
        result
    });
    result.unwrap_or_else(|failure| {
        *fault = Some(failure);
        FAILED
    })
}

/// No panic may unwind into compiled code. Kept apart, so that calls of builtins stay short.
#[inline(never)]
fn run_guarded(session: &mut Session, function: Func, depth: usize) -> Result<(), Fault> {
    session.guarded(|session| session.run(function, depth))
}

/// Records that `value` failed a check.
pub(super) unsafe extern "C" fn trap(
    context: *mut Context,
    fuel: i64,
    frame: *mut Frame,
    site_and_value: u64,
) {
    // SAFETY: compiled code passes on what `enter` gave it, and waits until this returns.
    let Context { view, fault, .. } = unsafe { &mut *context };
    // SAFETY: the view is fresh, and the frame is the caller's own.
    let vm = unsafe { view.machine(Some(fuel), frame) };
    let site = &vm.jit.sites[(site_and_value >> 32) as usize];
    vm.stack.frames[vm.stack.depth..][..site.frames.len()].copy_from_slice(&site.frames);
    vm.stack.depth += site.frames.len();
    *fault = Some(site.trap.fault(site_and_value as u32, vm).traced(vm));
}

/// # Safety
/// As for [`strings::compare`].
pub(super) unsafe extern "C" fn compare(a: *const u8, b: *const u8) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { strings::compare(a, b) }
}

impl Vm {
    /// Adds to a fault the arguments of the compiled calls that it has just unwound.
    #[cold]
    fn add_compiled_calls(&self, fault: &mut Fault) {
        while let Some((depth, function)) = fault.undescribed_call()
            && let Some(arguments) = self.jit.arguments.get(depth)
            && depth >= self.stack.depth
            && self.stack.frames[depth].function == function
        {
            fault.add_call(self.describe_call(function, arguments));
        }
    }

    /// Reads the argument count from the call that the innermost frame is at.
    #[inline(always)]
    fn count_arguments(&mut self) {
        let call = self.stack.frames[self.stack.depth - 1].statement as usize;
        self.argument_count = self.program.progs().statements[call].op.arguments().unwrap_or(0);
    }
}
