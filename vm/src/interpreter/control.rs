//! Jumps, calls and returns. Each takes its fast path or leaves the whole job to the slow one.

use super::actions::{A, Action, Cpu, Flow, Leave, Shape, actions};
use super::{Exit, SLOT_BYTES, Slot, Stop};
use crate::stack::Target;
use crate::{Func, Intrinsic};
use pegasus_progs::{Op, PARAMETERS, RETURN};

impl Cpu<'_> {
    #[inline(always)]
    fn past_limit(&self) -> bool {
        self.pc as isize >= self.limit
    }

    #[inline(always)]
    fn go(&mut self, target: *const Slot) -> Flow {
        self.limit += target as isize - self.pc as isize - SLOT_BYTES;
        self.pc = target;
        Err(Leave::Jumped)
    }

    #[inline(always)]
    fn jump(&mut self, operand: usize) -> Flow {
        let distance = self.slot().statement.operands[operand] as i16;
        if self.past_limit() {
            return self.stop(Stop::Jump(distance));
        }
        self.go(self.pc.wrapping_offset(distance.into()))
    }

    #[inline(always)]
    fn call_slowly(&mut self, function: Func) -> Flow {
        self.vm.argument_count = self.slot().statement.op as usize - Op::Call0 as usize;
        self.stop(Stop::Exit(Exit::Call(function)))
    }

    #[inline(always)]
    fn call(&mut self, function: Func) -> Flow {
        let is_plain = self.vm.routines.get(function.0 as usize).is_some_and(|routine| {
            matches!(routine.target, Target::Interpreted) && self.vm.stack.is_shallow_with(routine)
        });
        if !is_plain || self.past_limit() {
            return self.call_slowly(function);
        }
        let slots = self.vm.code.slots.as_ptr();
        // SAFETY: a frame is running, the function exists, and there is room for it.
        let entry = unsafe {
            self.vm.stack.top().statement = self.pc.offset_from_unsigned(slots) as u32;
            self.vm.push_frame(self.globals, function)
        };
        self.go(slots.wrapping_add(entry))
    }

    #[inline(always)]
    fn leave(&mut self) -> Flow {
        if self.past_limit() || self.vm.stack.depth == self.vm.code.outermost {
            return self.stop(Stop::Exit(Exit::Return));
        }
        // SAFETY: this frame and its caller's are both the interpreter's.
        let call = unsafe {
            self.vm.pop_frame(self.globals);
            self.vm.stack.top().statement
        };
        self.go(self.vm.code.slots.as_ptr().wrapping_add(call as usize + 1))
    }
}

actions! { |cpu, a, b, c|
    JumpIf: If => if a.word() != 0 { cpu.jump(1)? };
    JumpIfNot: IfNot => if a.word() == 0 { cpu.jump(1)? };
    Jump: Goto => cpu.jump(0)?;
    Call: Call0 | Call1 | Call2 | Call3 | Call4 | Call5 | Call6 | Call7 | Call8 =>
        cpu.call(Func(a.word()))?;
    ReturnValue: Done | Return => {
        let result = cpu.place(RETURN, false);
        cpu.put(result, 0, a.part(0));
        cpu.put(result, 1, a.part(1));
        cpu.put(result, 2, a.part(2));
        cpu.leave()?
    };
}

/// Defines the actions for calls that reached an intrinsic when they were decoded.
macro_rules! intrinsics {
    ($($name:ident)*) => {$(
        pub(super) struct $name<const FED: u8 = 0>;

        impl<const FED: u8> Action for $name<FED> {
            #[inline(always)]
            fn fits(shape: Shape) -> bool {
                shape.intrinsic == Some(Intrinsic::$name) && shape.fed & FED == FED
            }

            #[inline(always)]
            fn run(cpu: &mut Cpu) -> Flow {
                intrinsic(cpu, Intrinsic::$name, FED == A)
            }
        }
    )*};
}

intrinsics!(Floor Ceil Rint Fabs Vlen Normalize);

#[inline(always)]
fn intrinsic(cpu: &mut Cpu, intrinsic: Intrinsic, fed: bool) -> Flow {
    // Any global can be assigned, so the callee is checked on every call.
    let function = Func(cpu.operand(0, 0).word());
    if cpu.vm.target(function) != Target::Pure(intrinsic) || cpu.past_limit() {
        return cpu.call_slowly(function);
    }
    let (argument, result) = (cpu.place(PARAMETERS, fed), cpu.place(RETURN, false));
    let value = intrinsic.apply(argument.vector());
    for (part, &value) in value[..intrinsic.writes()].iter().enumerate() {
        cpu.put(result, part, value);
    }
    Ok(())
}
