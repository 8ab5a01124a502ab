//! What each statement does to globals and entities.
//!
//! An action takes a parameter `FED`, which names the operands that are the result of the statement
//! before. Within a fused handler those stay in a register. Results are always stored as well, so
//! fusing never changes what memory holds.

use super::{Exit, Slot, Stop};
use crate::fault::Trap;
use crate::strings::Strings;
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
    /// A pointer that this handler has made, and its entity, which spares a division.
    pub(super) pointed: Option<(usize, usize)>,
}

/// How an action ends, when not by going on to the next statement.
pub(super) enum Leave {
    /// The position has been moved.
    Jumped,
    Stopped,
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
    /// A bit for each opcode that it can run whatever the operands, for the check that none is missing.
    const OPCODES: u128 = 0;

    fn fits(shape: Shape) -> bool;
    fn run(cpu: &mut Cpu) -> Flow;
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
    pub(super) fn vector(self) -> [f32; 3] {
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

    #[inline(always)]
    pub(super) fn put(&mut self, place: Place, part: usize, value: f32) {
        // SAFETY: see `Cpu`.
        unsafe { *place.address.add(part) = value };
        self.last[part] = value;
    }

    #[inline(always)]
    pub(super) fn put_vector(&mut self, place: Place, [x, y, z]: [f32; 3]) {
        self.put(place, 0, x);
        self.put(place, 1, y);
        self.put(place, 2, z);
    }

    /// Ends the chain at this statement.
    #[inline(always)]
    pub(super) fn stop<T>(&mut self, stop: Stop) -> Flow<T> {
        std::hint::cold_path();
        self.vm.code.stopped = (stop, self.pc as isize, self.limit);
        Err(Leave::Stopped)
    }

    #[inline(always)]
    fn trap<T>(&mut self, trap: Trap, value: u32) -> Flow<T> {
        self.stop(Stop::Exit(Exit::Trap(trap, value)))
    }

    #[inline(always)]
    fn check(&mut self, holds: bool, trap: Trap, value: usize) -> Flow {
        if holds { Ok(()) } else { self.trap(trap, value as u32) }
    }

    #[inline(always)]
    fn entity(&mut self, entity: Place) -> Flow<usize> {
        let entity = entity.word() as usize;
        self.check(entity < self.vm.entities.count, Trap::Entity, entity)?;
        Ok(entity)
    }

    /// The address of the field that the decoder has checked, and left in place of operand b.
    #[inline(always)]
    fn known_address(&self, entity: usize) -> usize {
        entity * self.vm.entities.stride + usize::from(self.slot().statement.operands[1])
    }

    #[inline(always)]
    fn writable(&mut self, entity: Place) -> Flow<usize> {
        let entity = self.entity(entity)?;
        self.check(entity >= self.vm.entities.first_writable, Trap::World, 0)?;
        Ok(entity)
    }

    #[inline(always)]
    fn field(&mut self, address: usize) -> Place {
        let address = self.vm.entities.words.as_mut_ptr().wrapping_add(address).cast();
        Place { address, fed: None }
    }

    #[inline(always)]
    fn field_of(&mut self, entity: Place) -> Flow<Place> {
        let entity = self.entity(entity)?;
        Ok(self.field(self.known_address(entity)))
    }

    #[inline(always)]
    fn pointer(&mut self, pointer: Place, words: u64) -> Flow<Place> {
        let (address, end) = (pointer.word() as usize, self.vm.entities.words.len());
        self.check(address as u64 + words <= end as u64, Trap::Pointer, address)?;
        let entities = &self.vm.entities;
        let entity = match self.pointed {
            Some((pointer, entity)) if pointer == address => entity,
            _ => (address as u32 / (entities.stride as u32).max(1)) as usize,
        };
        let field = address - entity * entities.stride;
        entities.changes.note_unwatched(entity);
        if field < self.vm.options.watched_fields {
            entities.changes.list(entity);
        }
        // A vector that starts at an entity's last words spills into the next ones. No closure here
        // may take a local by reference: the handler would then end in a call, and not in a jump.
        if words > 1 && field + 2 >= entities.stride {
            std::hint::cold_path();
            entities.changes.note(entity + 1);
            entities.changes.note(entity + 1 + usize::from(entities.stride == 1));
        }
        Ok(self.field(address))
    }

    #[inline(always)]
    fn text<T>(&mut self, read: impl FnOnce(&Strings) -> Result<T, u32>) -> Flow<T> {
        match read(&self.vm.strings) {
            Ok(value) => Ok(value),
            Err(handle) => self.trap(Trap::String, handle),
        }
    }
}

#[inline(always)]
fn zip(a: [f32; 3], b: [f32; 3], op: impl Fn(f32, f32) -> f32) -> [f32; 3] {
    [op(a[0], b[0]), op(a[1], b[1]), op(a[2], b[2])]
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
            const OPCODES: u128 = {
                use Op::*;
                let (mut bits, mut number) = (0, 0);
                while number < Op::ALL.len() {
                    bits |= (matches!(Op::ALL[number], $ops) as u128) << number;
                    number += 1;
                }
                bits
            };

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

actions! { |cpu, a, b, c|
    Add: AddF => cpu.put(c, 0, a.float() + b.float());
    Sub: SubF => cpu.put(c, 0, a.float() - b.float());
    Mul: MulF => cpu.put(c, 0, a.float() * b.float());
    Div: DivF => cpu.put(c, 0, a.float() / b.float());
    AndBits: BitAnd => cpu.put(c, 0, (truncate(a.float()) & truncate(b.float())) as f32);
    OrBits: BitOr => cpu.put(c, 0, (truncate(a.float()) | truncate(b.float())) as f32);

    AddVec: AddV => cpu.put_vector(c, zip(a.vector(), b.vector(), |a, b| a + b));
    SubVec: SubV => cpu.put_vector(c, zip(a.vector(), b.vector(), |a, b| a - b));
    FloatTimesVec: MulFV => cpu.put_vector(c, zip([a.float(); 3], b.vector(), |a, b| a * b));
    VecTimesFloat: MulVF => cpu.put_vector(c, zip(a.vector(), [b.float(); 3], |a, b| a * b));
    Dot: MulV => cpu.put(c, 0, a.part(0) * b.part(0) + a.part(1) * b.part(1) + a.part(2) * b.part(2));

    Equal: EqF => cpu.put(c, 0, truth(a.float() == b.float()));
    Unequal: NeF => cpu.put(c, 0, truth(a.float() != b.float()));
    LessEqual: Le => cpu.put(c, 0, truth(a.float() <= b.float()));
    GreaterEqual: Ge => cpu.put(c, 0, truth(a.float() >= b.float()));
    Less: Lt => cpu.put(c, 0, truth(a.float() < b.float()));
    Greater: Gt => cpu.put(c, 0, truth(a.float() > b.float()));
    NotFloat: NotF => cpu.put(c, 0, truth(a.float() == 0.0));
    LogicalAnd: And => cpu.put(c, 0, truth((a.word() << 1 != 0) & (b.word() << 1 != 0)));
    LogicalOr: Or => cpu.put(c, 0, truth((a.word() | b.word()) << 1 != 0));
    EqualWord: EqE | EqFnc => cpu.put(c, 0, truth(a.word() == b.word()));
    UnequalWord: NeE | NeFnc => cpu.put(c, 0, truth(a.word() != b.word()));
    NotWord: NotEnt | NotFnc => cpu.put(c, 0, truth(a.word() == 0));
    EqualVec: EqV => cpu.put(c, 0, truth(a.vector() == b.vector()));
    UnequalVec: NeV => cpu.put(c, 0, truth(a.vector() != b.vector()));
    NotVec: NotV => cpu.put(c, 0, truth(a.vector() == [0.0; 3]));
    EqualString: EqS => {
        let gap = cpu.text(|strings| strings.compare(a.word(), b.word()))?;
        cpu.put(c, 0, truth(gap == 0))
    };
    CompareString: NeS => {
        let gap = cpu.text(|strings| strings.compare(a.word(), b.word()))?;
        cpu.put(c, 0, gap as f32)
    };
    NotString: NotS => {
        let empty = cpu.text(|strings| strings.is_empty(a.word()))?;
        cpu.put(c, 0, truth(empty))
    };

    Move: StoreF | StoreS | StoreEnt | StoreFld | StoreFnc => cpu.put(b, 0, a.float());
    MoveVec: StoreV => cpu.put_vector(b, a.vector());
    Load: LoadF | LoadS | LoadEnt | LoadFld | LoadFnc => {
        let field = cpu.field_of(a)?;
        cpu.put(c, 0, field.float())
    };
    LoadVec: LoadV => {
        let field = cpu.field_of(a)?;
        cpu.put_vector(c, field.vector())
    };
    FieldAddress: Address => {
        let entity = cpu.writable(a)?;
        let address = cpu.known_address(entity) as u32;
        cpu.pointed = Some((address as usize, entity));
        cpu.put(c, 0, f32::from_bits(address))
    };
    Store: StorePF | StorePS | StorePEnt | StorePFld | StorePFnc => {
        let field = cpu.pointer(b, 1)?;
        cpu.put(field, 0, a.float())
    };
    StoreVec: StorePV => {
        let field = cpu.pointer(b, 3)?;
        cpu.put_vector(field, a.vector())
    };
    SetState: State => {
        let Some(layout) = cpu.vm.options.state else { return cpu.trap(Trap::State, 0) };
        let this = cpu.entity(cpu.place(layout.self_global, false))?;
        cpu.vm.entities.changes.note(this);
        let start = this * cpu.vm.entities.stride;
        let next = (f64::from(cpu.place(layout.time_global, false).float()) + 0.1) as f32;
        let fields = [layout.nextthink_field, layout.frame_field, layout.think_field];
        for (field, value) in fields.into_iter().zip([next, a.float(), b.float()]) {
            let field = cpu.field(start + usize::from(field));
            cpu.put(field, 0, value);
        }
    };

    // A field that is not a constant, or that lies outside an entity.
    AnyField: LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc | Address => {
        let op = cpu.slot().statement.op;
        let entity = if op == Op::Address { cpu.writable(a)? } else { cpu.entity(a)? };
        let (field, stride) = (b.word() as usize, cpu.vm.entities.stride);
        let words = if op == Op::LoadV { 3 } else { 1 };
        cpu.check(field.saturating_add(words) <= stride, Trap::Field, field)?;
        let address = entity * stride + field;
        let field = cpu.field(address);
        match op {
            Op::Address => cpu.put(c, 0, f32::from_bits(address as u32)),
            Op::LoadV => cpu.put_vector(c, field.vector()),
            _ => cpu.put(c, 0, field.float()),
        }
    };
    // Quake works on vectors a part at a time, which shows when one is written over an operand.
    Overlapping: AddV | SubV | MulFV | MulVF | StoreV => for part in 0..3 {
        match cpu.slot().statement.op {
            Op::AddV => cpu.put(c, part, a.part(part) + b.part(part)),
            Op::SubV => cpu.put(c, part, a.part(part) - b.part(part)),
            Op::MulFV => cpu.put(c, part, a.float() * b.part(part)),
            Op::MulVF => cpu.put(c, part, a.part(part) * b.float()),
            _ => cpu.put(b, part, a.part(part)),
        }
    };
}
