//! What each operator does with each type, in id's opcodes.

use super::Lowerer;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::{Label, truncate};
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{Operator, Prefix};
use pegasus_progs::{Kind, Op};

/// The opcode for `operator`, where one does the whole job.
fn opcode(operator: Operator, left: Kind, right: Kind) -> Option<Op> {
    use {Kind::*, Operator::*};
    let equality = |ops: [Op; 2]| ops[usize::from(operator == NotEqual)];
    Some(match (operator, left, right) {
        (Add, Float, Float) => Op::AddF,
        (Add, Vector, Vector) => Op::AddV,
        (Subtract, Float, Float) => Op::SubF,
        (Subtract, Vector, Vector) => Op::SubV,
        (Multiply, Float, Float) => Op::MulF,
        (Multiply, Vector, Vector) => Op::MulV,
        (Multiply, Float, Vector) => Op::MulFV,
        (Multiply, Vector, Float) => Op::MulVF,
        (Divide, Float, Float) => Op::DivF,
        (BitAnd, Float, Float) => Op::BitAnd,
        (BitOr, Float, Float) => Op::BitOr,
        (Less, Float, Float) => Op::Lt,
        (LessOrEqual, Float, Float) => Op::Le,
        (Greater, Float, Float) => Op::Gt,
        (GreaterOrEqual, Float, Float) => Op::Ge,
        (Equal | NotEqual, Float, Float) => equality([Op::EqF, Op::NeF]),
        (Equal | NotEqual, Vector, Vector) => equality([Op::EqV, Op::NeV]),
        (Equal | NotEqual, String, String) => equality([Op::EqS, Op::NeS]),
        (Equal | NotEqual, Entity, Entity) => equality([Op::EqE, Op::NeE]),
        (Equal | NotEqual, Function, Function) | (Equal | NotEqual, Field, Field) => {
            equality([Op::EqFnc, Op::NeFnc])
        }
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Checked<Value> {
        let kinds = (self.types.kind(a.ty), self.types.kind(b.ty));
        if [a.ty, b.ty].contains(&Ty::INT) {
            return self.unsupported("arithmetic on `int`").fail();
        } else if [a.ty, b.ty].contains(&Ty::VARIANT) {
            return self.error("cast this `__variant` to the type that it holds").fail();
        } else if let Some(op) = opcode(operator, kinds.0, kinds.1) {
            return Ok(self.apply(op, a, b));
        }
        let (a, b) = (self.load(a), self.load(b));
        Ok(match (operator, kinds) {
            (Operator::And | Operator::Or, _) => {
                let (a, b) = (self.truth(a)?, self.truth(b)?);
                self.apply(if operator == Operator::And { Op::And } else { Op::Or }, a, b)
            }
            (Operator::Divide, (Kind::Vector, Kind::Float)) => {
                let inverse = self.apply(Op::DivF, Value::number(1.0), b);
                self.apply(Op::MulVF, a, inverse)
            }
            (Operator::Remainder, (Kind::Float, Kind::Float)) => {
                let quotient = self.apply(Op::DivF, a, b);
                let whole = self.apply(Op::BitOr, quotient, Value::number(0.0));
                let taken = self.apply(Op::MulF, b, whole);
                self.apply(Op::SubF, a, taken)
            }
            (Operator::BitClear, (Kind::Float, Kind::Float)) => {
                let common = self.apply(Op::BitAnd, a, b);
                self.apply(Op::SubF, a, common)
            }
            (Operator::BitXor, (Kind::Float, Kind::Float)) => {
                let (not_a, not_b) =
                    (self.prefix(Prefix::Complement, a)?, self.prefix(Prefix::Complement, b)?);
                let (only_a, only_b) =
                    (self.apply(Op::BitAnd, a, not_b), self.apply(Op::BitAnd, b, not_a));
                self.apply(Op::BitOr, only_a, only_b)
            }
            (
                Operator::BitAnd | Operator::BitOr | Operator::BitXor | Operator::BitClear,
                (Kind::Vector, Kind::Vector),
            ) => {
                let mut parts = [Value::VOID; 3];
                for (index, part) in (0..).zip(&mut parts) {
                    let (a, b) =
                        self.part(a, index).zip(self.part(b, index)).expect("both are vectors");
                    *part = self.binary(operator, a, b)?;
                }
                self.vector_of(parts)
            }
            (Operator::ShiftLeft | Operator::ShiftRight, (Kind::Float, Kind::Float)) => {
                self.shift(operator == Operator::ShiftLeft, a, b)?
            }
            (Operator::Equal | Operator::NotEqual, (left, right))
                if let Some(op) = opcode(operator, left, left)
                    .filter(|_| self.is_null(b))
                    .or(opcode(operator, right, right).filter(|_| self.is_null(a))) =>
            {
                let other = if self.is_null(b) { a } else { b };
                self.apply(op, other, Value::zero(other.ty))
            }
            _ => {
                let (a, b) = (self.show(a.ty), self.show(b.ty));
                return self.error(format!("this operator does not take {a} and {b}")).fail();
            }
        })
    }

    /// No opcode shifts, so a variable is shifted by the mod's own `bitshift`, as in fteqcc.
    fn shift(&mut self, left: bool, a: Value, b: Value) -> Checked<Value> {
        if let Some((a, b)) = self.known(a).zip(self.known(b)) {
            let [bits, count] = [a, b].map(|words| truncate(f32::from_bits(words[0])));
            let shift = if left { i32::wrapping_shl } else { i32::wrapping_shr };
            return Ok(Value::number(shift(bits, count as u32) as f32));
        }
        let Some(id) = self.scope.global(Name::BITSHIFT) else {
            let error = self.error("only constants can be shifted");
            return error.help("or declare `float bitshift(float number, float count)`").fail();
        };
        let count = if left { b } else { self.prefix(Prefix::Minus, b)? };
        let span = self.code.span;
        self.call_with(
            self.scope[id].value,
            Some(id),
            [(a, span), (count, span)].into_iter().collect(),
        )
    }

    pub(super) fn prefix(&mut self, prefix: Prefix, value: Value) -> Checked<Value> {
        let kind = self.types.kind(value.ty);
        let not = |this: &mut Self, op| this.apply(op, value, Value::VOID);
        Ok(match (prefix, kind) {
            (Prefix::Cast(to), _) => return self.resolve(to).and_then(|to| self.cast(value, to)),
            (Prefix::Step(operator), _) => {
                return self.assign(Some(operator), value, Value::number(1.0));
            }
            (Prefix::Pointee, _) if let Type::Pointer(ty) = self.types[value.ty] => {
                Value { ty, place: Place::Pointee(self.operand(value)) }
            }
            (Prefix::Address, _) => {
                let Place::Field { entity, field } = value.place else {
                    return self.unsupported("pointers to anything but an entity's field").fail();
                };
                Value::at(
                    self.types.intern(Type::Pointer(value.ty)),
                    self.compute(Op::Address, entity, field),
                )
            }
            (Prefix::Plus, Kind::Float | Kind::Vector) => value,
            (Prefix::Minus, Kind::Float | Kind::Vector) => {
                self.binary(Operator::Subtract, Value::zero(value.ty), value)?
            }
            (Prefix::Complement, Kind::Float) => {
                self.binary(Operator::Subtract, Value::number(-1.0), value)?
            }
            (Prefix::Not, Kind::Float) if value.ty != Ty::INT => not(self, Op::NotF),
            (Prefix::Not, Kind::Vector) => not(self, Op::NotV),
            (Prefix::Not, Kind::String) => not(self, Op::NotS),
            (Prefix::Not, Kind::Entity) => not(self, Op::NotEnt),
            (Prefix::Not, Kind::Function | Kind::Field | Kind::Pointer) => not(self, Op::NotFnc),
            _ => {
                return self
                    .error(format!("this operator does not take {}", self.show(value.ty)))
                    .fail();
            }
        })
    }

    fn cast(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let kind = self.types.kind(value.ty);
        if matches!(kind, Kind::Function | Kind::Field) && kind == self.types.kind(to) {
            return Ok(Value { ty: to, ..value });
        } else if to != Ty::VARIANT || kind == Kind::Void {
            return self.convert(value, to);
        }
        let variant = self.code.temporary(3);
        self.copy(value, variant);
        Ok(Value::at(to, variant))
    }

    /// One word that is zero if the value is false. A string is true unless it is null.
    pub(super) fn truth(&mut self, value: Value) -> Checked<Value> {
        match self.types.kind(value.ty) {
            Kind::Void => {
                self.error(format!("{} is neither true nor false", self.show(value.ty))).fail()
            }
            Kind::Vector => Ok(self.apply(Op::NeV, value, Value::zero(Ty::VECTOR))),
            _ => Ok(value),
        }
    }

    /// Jumps if `test`, which is a [`Self::truth`], is `wanted`.
    pub(super) fn branch(&mut self, test: Value, wanted: bool, label: Label) {
        match self.known(test) {
            Some([bits, ..]) if (bits != 0) == wanted => self.code.jump(label),
            Some(_) => {}
            None => {
                let test = self.operand(test);
                self.code.jump_if(test, wanted, label);
            }
        }
    }

    pub(super) fn assign(
        &mut self,
        operator: Option<Operator>,
        target: Value,
        value: Value,
    ) -> Checked<Value> {
        if self.constant {
            return self.error("this must be a constant").fail();
        }
        let mut value = self.load(value);
        if let Some(operator) = operator {
            value = self.binary(operator, target, value)?;
        }
        let value = self.convert(value, target.ty)?;
        self.store(target, value)?;
        Ok(value)
    }
}
