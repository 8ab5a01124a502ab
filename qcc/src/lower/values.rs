//! Where a value lies, and how it is read and written.
//!
//! An expression gives a place, which is read only when its value is needed. So a variable operand
//! is read after every call in its expression, as fteqcc has it.

use super::Lowerer;
use super::arrays::Column;
use super::types::Ty;
use crate::Warning;
use crate::emit::{Mutability, Slot, Space, Words, fold};
use crate::report::Checked;
use pegasus_progs::{Kind, Op, Operand};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub(super) ty: Ty,
    pub(super) place: Place,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// A constant that gets a global only if an instruction needs it.
    Literal(Words),
    Slot(Slot),
    Field {
        entity: Slot,
        field: Slot,
    },
    /// A part of a vector field, where the field or the part is not known until the program runs.
    FieldPart {
        entity: Slot,
        field: Slot,
        part: Slot,
    },
    /// What a pointer points to. No opcode reads it.
    Pointee(Slot),
    /// An item of an array that is not known until the program runs.
    Item {
        column: Column,
        index: Slot,
    },
}

impl Value {
    pub(super) const VOID: Self = Self::zero(Ty::VOID);

    pub(super) const fn zero(ty: Ty) -> Self {
        Self::literal(ty, [0; 3])
    }

    pub(super) const fn literal(ty: Ty, words: Words) -> Self {
        Self { ty, place: Place::Literal(words) }
    }

    pub(super) fn number(number: f32) -> Self {
        Self::literal(Ty::FLOAT, [number.to_bits(), 0, 0])
    }

    pub(super) fn integer(number: i32) -> Self {
        Self::literal(Ty::INT, [number as u32, 0, 0])
    }

    pub(super) fn at(ty: Ty, slot: Slot) -> Self {
        Self { ty, place: Place::Slot(slot) }
    }
}

/// The opcodes that load a field, store to a global and store through a pointer.
fn moves(kind: Kind) -> [Op; 3] {
    match kind {
        Kind::Vector => [Op::LoadV, Op::StoreV, Op::StorePV],
        Kind::String => [Op::LoadS, Op::StoreS, Op::StorePS],
        Kind::Entity => [Op::LoadEnt, Op::StoreEnt, Op::StorePEnt],
        Kind::Field | Kind::Pointer => [Op::LoadFld, Op::StoreFld, Op::StorePFld],
        Kind::Function => [Op::LoadFnc, Op::StoreFnc, Op::StorePFnc],
        _ => [Op::LoadF, Op::StoreF, Op::StorePF],
    }
}

impl Lowerer<'_> {
    /// The value's words, if they are known now.
    #[inline]
    pub(super) fn known(&self, value: Value) -> Option<Words> {
        let needed = if self.constant { Mutability::Initialised } else { Mutability::Constant };
        match value.place {
            Place::Literal(words) => Some(words),
            Place::Slot(Slot { space: Space::Global, index })
                if self.image.mutability[index as usize] >= needed =>
            {
                let word = |part| self.image.progs.globals[index as usize + part];
                let is_vector = self.types.kind(value.ty) == Kind::Vector;
                Some(if is_vector { [0, 1, 2].map(word) } else { [word(0), 0, 0] })
            }
            _ => None,
        }
    }

    /// Reads a field or an item now. A variable stays where it is.
    #[inline]
    pub(super) fn load(&mut self, value: Value) -> Value {
        match value.place {
            Place::Literal(_) | Place::Slot(_) => value,
            _ if self.types.is_aggregate(value.ty) => value,
            _ => Value::at(value.ty, self.operand(value)),
        }
    }

    /// Where an instruction finds the value, which is no array or struct.
    pub(super) fn operand(&mut self, value: Value) -> Slot {
        let words = self.types.words(value.ty);
        match value.place {
            Place::Slot(slot) => slot,
            Place::Literal(literal) => self.image.literal(literal, words),
            Place::Field { entity, field } => {
                self.compute(moves(self.types.kind(value.ty))[0], entity, field)
            }
            Place::FieldPart { entity, field, part } => {
                let (_, part) = self.fetch_vector(entity, field, part);
                self.operand(part)
            }
            Place::Pointee(pointer) => {
                self.unsupported("reading through pointers");
                pointer
            }
            Place::Item { column, index } => self.read_item(column, index, words),
        }
    }

    /// Adds an instruction, and gives the temporary that holds its result.
    pub(super) fn compute(&mut self, op: Op, a: Slot, b: Slot) -> Slot {
        let result = self.code.temporary(if op.operands()[2] == Operand::Write(3) { 3 } else { 1 });
        self.code.push(op, [a, b, result]);
        result
    }

    /// Applies an arithmetic or logical opcode, now if its operands are known.
    pub(super) fn apply(&mut self, op: Op, a: Value, b: Value) -> Value {
        let [_, second, result] = op.operands();
        let ty = if result == Operand::Write(3) { Ty::VECTOR } else { Ty::FLOAT };
        if let Some(words) = self.known(a).and_then(|a| fold(op, a, self.known(b)?)) {
            return Value::literal(ty, words);
        }
        let a = self.operand(a);
        let b = if second == Operand::Unused { Slot::NULL } else { self.operand(b) };
        Value::at(ty, self.compute(op, a, b))
    }

    pub(super) fn copy(&mut self, value: Value, to: Slot) {
        if self.splits_vectors && matches!((value.ty, value.place), (Ty::VECTOR, Place::Literal(_)))
        {
            for word in 0..3 {
                let part = self.at_offset(value, Ty::FLOAT, word);
                self.copy(part, to.plus(word));
            }
            return;
        }
        let from = self.operand(value);
        self.code.push(moves(self.types.kind(value.ty))[1], [from, to, Slot::NULL]);
    }

    /// The value as it is now, whatever is assigned later.
    pub(super) fn snapshot(&mut self, value: Value) -> Value {
        let temporary = self.code.temporary(self.types.words(value.ty));
        self.copy(value, temporary);
        Value::at(value.ty, temporary)
    }

    /// A local that has no name yet, or none at all.
    pub(super) fn hidden_local(&mut self, ty: Ty) -> Value {
        Value::at(ty, self.code.local(self.types.words(ty)))
    }

    /// Writes `value`, which has been converted to the target's type.
    pub(super) fn store(&mut self, target: Value, value: Value) -> Checked {
        if self.types.is_aggregate(target.ty) {
            return self.store_aggregate(target, value);
        }
        match target.place {
            Place::Slot(slot) if self.constant => {
                let words = self.require_known(value)?;
                self.image.set(slot, &words[..self.types.words(value.ty) as usize]);
            }
            Place::Slot(slot) if slot.space != Space::Temporary && self.known(target).is_none() => {
                self.copy(value, slot);
            }
            Place::Slot(slot) if slot.space != Space::Temporary => {
                return self.error("this cannot be assigned to").fail();
            }
            Place::Slot(_) | Place::Literal(_) => {
                let message = "this assigns to what is no variable, and changes nothing".into();
                self.report.warn(Warning::NoEffect, self.code.span, message);
            }
            Place::Field { entity, field } => {
                let value = self.load(value);
                let place = Place::Pointee(self.compute(Op::Address, entity, field));
                self.store(Value { place, ..target }, value)?;
            }
            Place::FieldPart { entity, field, part } => {
                let (whole, part) = self.fetch_vector(entity, field, part);
                self.store(part, value)?;
                self.store(Value { ty: Ty::VECTOR, place: Place::Field { entity, field } }, whole)?;
            }
            Place::Pointee(pointer) => {
                let from = self.operand(value);
                self.code.push(moves(self.types.kind(value.ty))[2], [from, pointer, Slot::NULL]);
            }
            Place::Item { column, index } => self.write_item(column, index, value),
        }
        Ok(())
    }

    fn store_aggregate(&mut self, target: Value, value: Value) -> Checked {
        for ((_, to), (_, from)) in self.pieces(target).into_iter().zip(self.pieces(value)) {
            self.store(to, from)?;
        }
        self.spend(self.types.words(target.ty))
    }

    pub(super) fn require_known(&mut self, value: Value) -> Checked<Words> {
        self.known(value).map_or_else(|| self.error("this must be a constant").fail(), Ok)
    }

    /// An item of an array, a member of a struct or a part of a vector.
    pub(super) fn part(&mut self, whole: Value, index: u32) -> Option<Value> {
        let (ty, offset) = self.types.part(whole.ty, index)?;
        Some(self.at_offset(whole, ty, offset))
    }

    /// What lies this many words into `whole`, taken for a value of type `ty`.
    pub(super) fn at_offset(&mut self, whole: Value, ty: Ty, offset: u32) -> Value {
        let place = match whole.place {
            Place::Literal(_) if self.types.is_aggregate(whole.ty) => Place::Literal([0; 3]),
            Place::Literal(words) => Place::Literal([words[offset as usize], 0, 0]),
            Place::Slot(slot) => Place::Slot(slot.plus(offset)),
            Place::Pointee(_) => Place::Slot(self.operand(whole)),
            Place::Item { column, index } => Place::Item { column: column.shifted(offset), index },
            Place::Field { entity, field } | Place::FieldPart { entity, field, .. } => {
                match self.known(Value::at(self.types.float_field, field)) {
                    Some([first, ..]) => Place::Field {
                        entity,
                        field: self.image.literal([first + offset, 0, 0], 1),
                    },
                    None => Place::FieldPart {
                        entity,
                        field,
                        part: self.operand(Value::number(offset as f32)),
                    },
                }
            }
        };
        Value { ty, place }
    }

    /// A value cut into pieces that one instruction can copy, each with its offset.
    pub(super) fn pieces(&mut self, whole: Value) -> SmallVec<[(u32, Value); 1]> {
        if !self.types.is_aggregate(whole.ty) {
            return [(0, whole)].into();
        }
        let words = self.types.words(whole.ty);
        let vectors = (0..words / 3).map(|index| (3 * index, Ty::VECTOR));
        let floats = (words - words % 3..words).map(|offset| (offset, Ty::FLOAT));
        vectors
            .chain(floats)
            .map(|(offset, ty)| (offset, self.at_offset(whole, ty, offset)))
            .collect()
    }
}
