//! What each statement does to globals and entities.
//!
//! An action takes a parameter `FED`, which names the operands that are the result of the statement
//! before. Within a fused handler those stay in a register. Results are always stored as well, so
//! fusing never changes what memory holds.

use super::{Exit, Slot, Stop};
use crate::fault::Trap;
use crate::{Intrinsic, Vm, truncate};
use pegasus_progs::Op;

/// Operand a is fed, or the argument of an intrinsic.
pub(super) const A: u8 = 1;
/// Operand b is fed.
pub(super) const B: u8 = 2;

/// The state of a chain, all of which lives in registers.
///
/// Only `fusion::handler` makes one, at a statement of a verified program that its action fits.
/// Every operand that an action reads or writes is therefore within the globals.
pub(super) struct Cpu<'a> {
    pub(super) pc: *const Slot,
    pub(super) globals: *mut u32,
    pub(super) vm: &'a mut Vm,
    pub(super) limit: isize,
    /// The result of the statement before.
    pub(super) last: [f32; 3],
}

/// How an action ends, when not by going on to the next statement.
pub(super) enum Leave {
    /// The position has been moved.
    Jumped,
    Stop(Stop),
}

pub(super) type Flow<T = ()> = Result<T, Leave>;

/// What the decoder knows of a statement.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) op: Op,
    /// For a call, what it would reach now.
    pub(super) intrinsic: Option<Intrinsic>,
    /// The operands that may be fed.
    pub(super) fed: u8,
}

pub(super) trait Action {
    fn fits(shape: Shape) -> bool;
    fn run(cpu: &mut Cpu) -> Flow;
}

#[inline(always)]
pub(super) fn exit<T>(exit: Exit) -> Flow<T> {
    std::hint::cold_path();
    Err(Leave::Stop(Stop::Exit(exit)))
}

#[inline(always)]
fn check(holds: bool, trap: Trap, value: usize) -> Flow {
    if holds { Ok(()) } else { exit(Exit::Trap(trap, value as u32)) }
}

/// A global that an operand names. Words move as floats, which keeps every bit.
#[derive(Clone, Copy)]
pub(super) struct Place {
    address: *mut f32,
    fed: Option<[f32; 3]>,
}

impl Place {
    #[inline(always)]
    pub(super) fn part(self, part: usize) -> f32 {
        match self.fed {
            Some(value) => value[part],
            // SAFETY: see `Cpu`.
            None => unsafe { *self.address.add(part) },
        }
    }

    #[inline(always)]
    fn float(self) -> f32 {
        self.part(0)
    }

    #[inline(always)]
    pub(super) fn word(self) -> u32 {
        self.part(0).to_bits()
    }

    #[inline(always)]
    fn vector(self) -> [f32; 3] {
        [self.part(0), self.part(1), self.part(2)]
    }
}

impl Cpu<'_> {
    #[inline(always)]
    pub(super) fn slot(&self) -> &Slot {
        // SAFETY: see `Cpu`.
        unsafe { &*self.pc }
    }

    #[inline(always)]
    pub(super) fn place(&self, offset: u16, fed: bool) -> Place {
        let address = self.globals.wrapping_add(offset.into()).cast();
        Place { address, fed: if fed { Some(self.last) } else { None } }
    }

    #[inline(always)]
    pub(super) fn operand(&self, index: usize, fed: u8) -> Place {
        self.place(self.slot().statement.operands[index], fed >> index & 1 != 0)
    }

    /// Writes one part of a result. Vectors go a part at a time, as Quake's do, which matters when
    /// they overlap their operands.
    #[inline(always)]
    pub(super) fn put(&mut self, place: Place, part: usize, value: f32) {
        // SAFETY: see `Cpu`.
        unsafe { *place.address.add(part) = value };
        self.last[part] = value;
    }

    #[inline(always)]
    fn entity(&self, entity: Place) -> Flow<usize> {
        let entity = entity.word() as usize;
        check(entity < self.vm.entities.count, Trap::Entity, entity)?;
        Ok(entity)
    }

    /// The address of a field of `words` words.
    #[inline(always)]
    fn address(&self, entity: usize, field: Place, words: usize) -> Flow<usize> {
        let (field, stride) = (field.word() as usize, self.vm.entities.stride);
        check(field as u64 + words as u64 <= stride as u64, Trap::Field, field)?;
        Ok(entity * stride + field)
    }

    #[inline(always)]
    fn field(&mut self, address: usize) -> Place {
        Place {
            address: self.vm.entities.words.as_mut_ptr().wrapping_add(address).cast(),
            fed: None,
        }
    }

    #[inline(always)]
    fn pointer(&mut self, pointer: Place, words: u64) -> Flow<Place> {
        let (address, end) = (pointer.word() as usize, self.vm.entities.words.len());
        check(address as u64 + words <= end as u64, Trap::Pointer, address)?;
        Ok(self.field(address))
    }

    #[inline(always)]
    fn compare(&self, a: Place, b: Place) -> Flow<i32> {
        self.vm.strings.compare(a.word(), b.word()).or_else(no_string)
    }
}

#[inline(always)]
fn no_string<T>(handle: u32) -> Flow<T> {
    exit(Exit::Trap(Trap::String, handle))
}

#[inline(always)]
fn truth(holds: bool) -> f32 {
    f32::from_bits(if holds { 1f32.to_bits() } else { 0 })
}

/// Defines an action for each line: its name, the opcodes that it stands for, and its body.
macro_rules! actions {
    (|$cpu:ident, $a:ident, $b:ident, $c:ident| $($name:ident: $ops:pat => $body:expr;)*) => {$(
        pub(super) struct $name<const FED: u8 = 0>;

        impl<const FED: u8> Action for $name<FED> {
            #[inline(always)]
            fn fits(shape: Shape) -> bool {
                use Op::*;
                matches!(shape.op, $ops) && shape.fed & FED == FED
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn run($cpu: &mut Cpu) -> Flow {
                let ($a, $b, $c) = ($cpu.operand(0, FED), $cpu.operand(1, FED), $cpu.operand(2, 0));
                $body;
                Ok(())
            }
        }
    )*};
}
pub(super) use actions;

macro_rules! each_part {
    (|$part:ident| $body:expr) => {{
        each_part!($part = 0, $body);
        each_part!($part = 1, $body);
        each_part!($part = 2, $body);
    }};
    ($part:ident = $value:literal, $body:expr) => {{
        let $part = $value;
        $body
    }};
}

actions! { |cpu, a, b, c|
    Add: AddF => cpu.put(c, 0, a.float() + b.float());
    Sub: SubF => cpu.put(c, 0, a.float() - b.float());
    Mul: MulF => cpu.put(c, 0, a.float() * b.float());
    Div: DivF => cpu.put(c, 0, a.float() / b.float());
    Mask: BitAnd => cpu.put(c, 0, (truncate(a.float()) & truncate(b.float())) as f32);
    Merge: BitOr => cpu.put(c, 0, (truncate(a.float()) | truncate(b.float())) as f32);

    AddVec: AddV => each_part!(|i| cpu.put(c, i, a.part(i) + b.part(i)));
    SubVec: SubV => each_part!(|i| cpu.put(c, i, a.part(i) - b.part(i)));
    ScaleB: MulFV => each_part!(|i| cpu.put(c, i, a.float() * b.part(i)));
    ScaleA: MulVF => each_part!(|i| cpu.put(c, i, b.float() * a.part(i)));
    Dot: MulV => cpu.put(c, 0, a.part(0) * b.part(0) + a.part(1) * b.part(1) + a.part(2) * b.part(2));

    Equal: EqF => cpu.put(c, 0, truth(a.float() == b.float()));
    Unequal: NeF => cpu.put(c, 0, truth(a.float() != b.float()));
    AtMost: Le => cpu.put(c, 0, truth(a.float() <= b.float()));
    AtLeast: Ge => cpu.put(c, 0, truth(a.float() >= b.float()));
    Less: Lt => cpu.put(c, 0, truth(a.float() < b.float()));
    Greater: Gt => cpu.put(c, 0, truth(a.float() > b.float()));
    Zero: NotF => cpu.put(c, 0, truth(a.float() == 0.0));
    Both: And => cpu.put(c, 0, truth((a.word() << 1 != 0) & (b.word() << 1 != 0)));
    Either: Or => cpu.put(c, 0, truth((a.word() | b.word()) << 1 != 0));
    Same: EqE | EqFnc => cpu.put(c, 0, truth(a.word() == b.word()));
    Other: NeE | NeFnc => cpu.put(c, 0, truth(a.word() != b.word()));
    Null: NotEnt | NotFnc => cpu.put(c, 0, truth(a.word() == 0));
    EqualVec: EqV => cpu.put(c, 0, truth(a.vector() == b.vector()));
    UnequalVec: NeV => cpu.put(c, 0, truth(a.vector() != b.vector()));
    ZeroVec: NotV => cpu.put(c, 0, truth(a.vector() == [0.0; 3]));
    EqualText: EqS => cpu.put(c, 0, truth(cpu.compare(a, b)? == 0));
    CompareText: NeS => cpu.put(c, 0, cpu.compare(a, b)? as f32);
    EmptyText: NotS => cpu.put(c, 0, truth(cpu.vm.strings.is_empty(a.word()).or_else(no_string)?));

    Move: StoreF | StoreS | StoreEnt | StoreFld | StoreFnc => cpu.put(b, 0, a.float());
    MoveVec: StoreV => each_part!(|i| cpu.put(b, i, a.part(i)));
    Load: LoadF | LoadS | LoadEnt | LoadFld | LoadFnc => {
        let field = cpu.field(cpu.address(cpu.entity(a)?, b, 1)?);
        cpu.put(c, 0, field.float())
    };
    LoadVec: LoadV => {
        let field = cpu.field(cpu.address(cpu.entity(a)?, b, 3)?);
        each_part!(|i| cpu.put(c, i, field.part(i)))
    };
    Point: Address => {
        let entity = cpu.entity(a)?;
        check(entity >= cpu.vm.entities.first_writable, Trap::World, 0)?;
        cpu.put(c, 0, f32::from_bits(cpu.address(entity, b, 1)? as u32))
    };
    Store: StorePF | StorePS | StorePEnt | StorePFld | StorePFnc => {
        let field = cpu.pointer(b, 1)?;
        cpu.put(field, 0, a.float())
    };
    StoreVec: StorePV => {
        let field = cpu.pointer(b, 3)?;
        each_part!(|i| cpu.put(field, i, a.part(i)))
    };
    Animate: State => {
        let Some(layout) = cpu.vm.options.state else { return exit(Exit::Trap(Trap::State, 0)) };
        let start = cpu.entity(cpu.place(layout.self_global, false))? * cpu.vm.entities.stride;
        let next = (f64::from(cpu.place(layout.time_global, false).float()) + 0.1) as f32;
        let fields = [layout.nextthink_field, layout.frame_field, layout.think_field];
        for (field, value) in fields.into_iter().zip([next, a.float(), b.float()]) {
            let field = cpu.field(start + usize::from(field));
            cpu.put(field, 0, value);
        }
    };
}
