//! What each operator does with each type, in id's opcodes.

use super::Lowerer;
use super::conversions::Test;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::truncate;
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{Flags, Level, Operator, Prefix};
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

/// The result of an operator on two whole numbers, unless it has none.
fn fold_integers(operator: Operator, a: i32, b: i32) -> Option<i32> {
    use Operator::*;
    Some(match operator {
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply => a.wrapping_mul(b),
        Divide => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        BitClear => a & !b,
        ShiftLeft => a.wrapping_shl(b as u32),
        ShiftRight => a.wrapping_shr(b as u32),
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Checked<Value> {
        let kinds = (self.types.kind(a.ty), self.types.kind(b.ty));
        let is_plain = ![a.ty, b.ty].iter().any(|ty| matches!(*ty, Ty::INT | Ty::VARIANT));
        if let Some(op) = opcode(operator, kinds.0, kinds.1).filter(|_| is_plain) {
            return Ok(self.apply(op, a, b));
        }
        let (a, b) = (self.load(a), self.load(b));
        Ok(match (operator, kinds) {
            (Operator::And | Operator::Or, _) => {
                let (a, b) = (self.truth(a, Test::Logic)?, self.truth(b, Test::Logic)?);
                self.apply(if operator == Operator::And { Op::And } else { Op::Or }, a, b)
            }
            _ if !is_plain => self.mixed(operator, a, b)?,
            (Operator::Divide, (Kind::Vector, Kind::Float)) => {
                let inverse = self.apply(Op::DivF, Value::number(1.0), b);
                self.apply(Op::MulVF, a, inverse)
            }
            (Operator::Remainder, (Kind::Float, Kind::Float))
                if let Some(result) = self.own_remainder(a, b) =>
            {
                result?
            }
            (Operator::Power, (Kind::Float, Kind::Float)) => match self.known_pair(a, b) {
                Some([a, b]) => Value::number(libm::pow(a.into(), b.into()) as f32),
                None => self
                    .call_helper(Name::POW, &[a, b], Ty::FLOAT)
                    .unwrap_or_else(|| self.error("this needs a function `pow`").fail())?,
            },
            (Operator::Cross, (Kind::Vector, Kind::Vector)) => {
                let parts = [[1, 2], [2, 0], [0, 1]].map(|[i, j]| {
                    let [first, second] = [[i, j], [j, i]].map(|[i, j]| {
                        let (a, b) =
                            (self.at_offset(a, Ty::FLOAT, i), self.at_offset(b, Ty::FLOAT, j));
                        self.apply(Op::MulF, a, b)
                    });
                    self.apply(Op::SubF, first, second)
                });
                self.vector_of(parts)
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
                self.shift(operator, a, b)?
            }
            _ => self.mixed(operator, a, b)?,
        })
    }

    /// An operator whose operands must first be brought to one type.
    fn mixed(&mut self, operator: Operator, a: Value, b: Value) -> Checked<Value> {
        use Operator::*;
        let is_equality = matches!(operator, Equal | NotEqual);
        let is_bitwise =
            matches!(operator, BitAnd | BitOr | BitXor | BitClear | ShiftLeft | ShiftRight);
        let is_whole =
            |value| self.known(value).is_some_and(|[bits, ..]| f32::from_bits(bits).fract() == 0.0);
        let [left, right] = match (a.ty, b.ty) {
            (Ty::INT, Ty::INT) => return self.integers(operator, a, b),
            (Ty::INT, Ty::FLOAT) if (is_bitwise || is_equality) && is_whole(b) => [Ty::INT; 2],
            (Ty::FLOAT, Ty::INT) if is_equality && is_whole(a) => [Ty::INT; 2],
            (Ty::INT, Ty::FLOAT | Ty::VECTOR) => [Ty::FLOAT, b.ty],
            (Ty::FLOAT | Ty::VECTOR, Ty::INT) => [a.ty, Ty::FLOAT],
            (Ty::VARIANT, Ty::VARIANT) => [Ty::FLOAT; 2],
            (Ty::VARIANT, other) | (other, Ty::VARIANT) => [other; 2],
            (Ty::FLOAT, Ty::VECTOR) | (Ty::VECTOR, Ty::FLOAT)
                if is_equality
                    || matches!(operator, Add | Subtract | BitAnd | BitOr | BitXor | BitClear) =>
            {
                [Ty::VECTOR; 2]
            }
            (other, _) if is_equality && self.is_null(b) => [other; 2],
            (_, other) if is_equality && self.is_null(a) => [other; 2],
            (pointer, _) if self.types.kind(pointer) == Kind::Pointer => {
                return self.unsupported("arithmetic on pointers").fail();
            }
            _ if self.flags.has(Flags::LAX) => [Ty::FLOAT; 2],
            unchanged => unchanged.into(),
        };
        if (left, right) == (a.ty, b.ty) || [left, right].contains(&Ty::VOID) {
            let (a, b) = (self.show(a.ty), self.show(b.ty));
            return self.error(format!("this operator does not take {a} and {b}")).fail();
        }
        let (a, b) = (self.convert(a, left)?, self.convert(b, right)?);
        self.binary(operator, a, b)
    }

    /// Version 6 can compare two variables that are `int`, and no more.
    fn integers(&mut self, operator: Operator, a: Value, b: Value) -> Checked<Value> {
        match self.known(a).zip(self.known(b)).map(|(a, b)| (a[0] as i32, b[0] as i32)) {
            Some((a, b)) if let Some(result) = fold_integers(operator, a, b) => {
                Ok(Value::integer(result))
            }
            Some((a, b)) if operator.level() == Level::Comparison => {
                self.binary(operator, Value::number(f32::from(a.cmp(&b) as i8)), Value::number(0.0))
            }
            _ if let Some(op) = opcode(operator, Kind::Function, Kind::Function) => {
                Ok(self.apply(op, a, b))
            }
            _ => self.unsupported("arithmetic on `int`").fail(),
        }
    }

    fn known_pair(&self, a: Value, b: Value) -> Option<[f32; 2]> {
        Some([self.known(a)?, self.known(b)?].map(|words| f32::from_bits(words[0])))
    }

    /// As in fteqcc, `%` calls a function `mod` that the program has. The builtin does as we do.
    fn own_remainder(&mut self, a: Value, b: Value) -> Option<Checked<Value>> {
        let [number, ..] = self.known(self.scope[self.scope.global(Name::MOD)?].value)?;
        let has_body = self.image.progs.functions.get(number as usize)?.first_statement > 0;
        let is_inside = self.function.ident.is_some_and(|own| own.name == Name::MOD);
        if !has_body || is_inside || self.known_pair(a, b).is_some() {
            return None;
        }
        self.call_helper(Name::MOD, &[a, b], Ty::FLOAT)
    }

    /// No opcode shifts, so a variable needs `pow` and `floor`, or `bitshift`, as in fteqcc.
    fn shift(&mut self, operator: Operator, a: Value, count: Value) -> Checked<Value> {
        let is_left = operator == Operator::ShiftLeft;
        if let Some(both) = self.known_pair(a, count) {
            let [bits, count] = both.map(truncate);
            return Ok(Value::number(fold_integers(operator, bits, count).unwrap_or(0) as f32));
        } else if self.scope.global(Name::FLOOR).is_some()
            && let Some(scale) =
                self.call_helper(Name::POW, &[Value::number(2.0), count], Ty::FLOAT)
        {
            let scaled = self.apply(if is_left { Op::MulF } else { Op::DivF }, a, scale?);
            if let Some(whole) = self.call_helper(Name::FLOOR, &[scaled], Ty::FLOAT) {
                return whole;
            }
        }
        let count = if is_left { count } else { self.prefix(Prefix::Minus, count)? };
        self.call_helper(Name::BITSHIFT, &[a, count], Ty::FLOAT).unwrap_or_else(|| {
            let error = self.error("only constants can be shifted");
            error.help("or declare `pow`, or `float bitshift(float number, float count)`").fail()
        })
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
            (Prefix::Complement, _) if value.ty == Ty::INT => {
                self.binary(Operator::BitXor, value, Value::integer(-1))?
            }
            (Prefix::Complement, Kind::Vector) => self.binary(
                Operator::Subtract,
                Value::literal(Ty::VECTOR, [(-1_f32).to_bits(); 3]),
                value,
            )?,
            (Prefix::Complement, Kind::Float) => {
                self.binary(Operator::Subtract, Value::number(-1.0), value)?
            }
            (Prefix::Untrue, _) => {
                let truth = self.truth(value, Test::Branch)?;
                self.apply(Op::NotFnc, truth, Value::VOID)
            }
            (Prefix::Not, _) if value.ty == Ty::INT => {
                self.binary(Operator::Equal, value, Value::integer(0))?
            }
            (Prefix::Not, Kind::Float) => not(self, Op::NotF),
            (Prefix::Not, Kind::Void) => {
                let truth = self.truth(value, Test::Branch)?;
                self.apply(Op::NotF, truth, Value::VOID)
            }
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
