//! What compiled code calls, and the way into it.

use crate::call::Session;
use crate::fault::Trap;
use crate::stack::Target;
use crate::{Fault, Frame, Func, Vm, strings};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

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
    /// A panic cannot unwind through compiled code, so it is carried across.
    failure: Option<Result<Fault, Box<dyn Any + Send>>>,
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
            changes: vm.entities.changes.0.as_mut_ptr() as usize,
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
    unsafe fn machine<'vm>(&self, fuel: i64, frame: *mut Frame) -> &'vm mut Vm {
        // SAFETY: the caller's promise.
        let vm = unsafe { &mut *(self.vm as *mut Vm) };
        vm.statements = vm.deadline.wrapping_sub(fuel as u64);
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
    let mut context = Context { view: View::of(vm), session, failure: None };
    // SAFETY: the code was made for this machine, whose globals, constants and frames never move.
    let fuel = unsafe { code(&mut context, fuel, frame, function.0) };
    if context.view.vm != 0 {
        // SAFETY: every use of the host takes a new view.
        unsafe {
            let fuel =
                if fuel == FAILED { fuel_of(&*(context.view.vm as *const Vm)) } else { fuel };
            context.view.machine(fuel, frame).stack.first_interpreted = first_interpreted;
        }
    }
    match context.failure {
        None => Ok(()),
        Some(Ok(fault)) => Err(fault),
        Some(Err(panic)) => resume_unwind(panic),
    }
}

/// The [`Entry`] of everything that is not compiled, and the way out for a call that is too deep or
/// over the budget.
pub(super) unsafe extern "C" fn call_slowly(
    context: *mut Context,
    fuel: i64,
    frame: *mut Frame,
    function: u32,
) -> i64 {
    // SAFETY: compiled code passes on what `enter` gave it, with the frame after its own.
    let (context, vm) = unsafe { (&mut *context, (*context).view.machine(fuel, frame)) };
    let depth = vm.stack.depth;
    let session = &mut *context.session;
    vm.count_arguments();
    context.view.vm = 0;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let result = match vm.target(Func(function)) {
            Target::Host(id) if !vm.observers.any => session.host.builtin(id),
            _ => session.run(Func(function), depth),
        };
        let vm = session.vm_after(&result, depth)?;
        let result = result.map(|()| fuel_of(vm)).map_err(|fault| fault.traced(vm));
        context.view = View::of(vm);
        result
    }));
    context.failure = Some(match outcome {
        Ok(Ok(fuel)) => return fuel,
        Ok(Err(fault)) => Ok(fault),
        Err(panic) => Err(panic),
    });
    FAILED
}

/// Records that `value` failed a check.
pub(super) unsafe extern "C" fn trap(
    context: *mut Context,
    fuel: i64,
    frame: *mut Frame,
    site_and_value: u64,
) {
    // SAFETY: compiled code passes on what `enter` gave it, with its own frame.
    let (context, vm) = unsafe { (&mut *context, (*context).view.machine(fuel, frame)) };
    let compiler = vm.jit.compiler.as_ref().expect("compiled code has a compiler");
    let site = &compiler.output.sites[(site_and_value >> 32) as usize];
    vm.stack.frames[vm.stack.depth..][..site.frames.len()].copy_from_slice(&site.frames);
    vm.stack.depth += site.frames.len();
    vm.stack.first_interpreted = vm.stack.depth;
    context.failure = Some(Ok(site.trap.fault(site_and_value as u32, vm).traced(vm)));
}

/// # Safety
/// As for [`strings::compare`].
pub(super) unsafe extern "C" fn compare(a: *const u8, b: *const u8) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { strings::compare(a, b) }
}

impl Vm {
    /// Reads the argument count from the call that the innermost frame is at.
    #[inline(always)]
    fn count_arguments(&mut self) {
        let call = self.stack.frames[self.stack.depth - 1].statement as usize;
        self.argument_count = self.program.progs().statements[call].op.arguments().unwrap_or(0);
    }
}
