//! When a value of one type may be used as another, and when a value is true.

use super::Lowerer;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::Warning;
use crate::emit::{Label, truncate};
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::Flags;
use pegasus_progs::{Kind, Op};

/// What tests a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    /// `if`, a loop or `?:`.
    Branch,
    /// `&&` or `||`.
    Logic,
}

impl Lowerer<'_> {
    /// Whether it is the constant 0, which may stand for the null of any type.
    pub(super) fn is_null(&self, value: Value) -> bool {
        matches!(value.ty, Ty::FLOAT | Ty::INT) && self.known(value) == Some([0; 3])
    }

    /// Makes `value` one of type `to`, or reports that it cannot be.
    #[inline]
    pub(super) fn convert(&mut self, value: Value, to: Ty) -> Checked<Value> {
        if value.ty == to && to != Ty::VOID { Ok(value) } else { self.convert_other(value, to) }
    }

    fn convert_other(&mut self, value: Value, to: Ty) -> Checked<Value> {
        match self.conversion(value, to)? {
            Some(converted) => Ok(converted),
            None if self.flags.has(Flags::LAX) => self.reinterpret(value, to),
            None => self.mismatch(value.ty, to),
        }
    }

    /// As [`Self::convert`], for the places where other compilers check no types.
    pub(super) fn force(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let converted = if value.ty == to { Some(value) } else { self.conversion(value, to)? };
        converted.map_or_else(|| self.reinterpret(value, to), Ok)
    }

    /// Gives nothing if the language has no conversion between the two types.
    fn conversion(&mut self, value: Value, to: Ty) -> Checked<Option<Value>> {
        let types = &self.types;
        let is_single = |ty| types.kind(ty) != Kind::Void;
        let is_alike = match (&types[value.ty], &types[to]) {
            _ if [value.ty, to].iter().any(|ty| matches!(*ty, Ty::WIDE | Ty::CLASS)) => {
                return Ok(None);
            }
            (&Type::Field(held), &Type::Field(wanted))
            | (&Type::Pointer(held), &Type::Pointer(wanted)) => {
                held == Ty::VARIANT || wanted == Ty::VARIANT
            }
            // Surplus arguments do no harm, nor does a result that is not wanted.
            (Type::Function(given), Type::Function(wanted)) => {
                wanted.parameters.starts_with(&given.parameters[..given.required])
                    && (given.result == wanted.result || wanted.result == Ty::VOID)
            }
            _ if to == Ty::VARIANT && value.ty == Ty::VOID => false,
            _ if to == Ty::VARIANT && is_single(value.ty) => return Ok(Some(value)),
            _ if value.ty == Ty::VARIANT && is_single(to) => true,
            _ if self.is_null(value) && is_single(to) => return Ok(Some(Value::zero(to))),
            _ if matches!((value.ty, to), (Ty::FLOAT, Ty::INT) | (Ty::INT, Ty::FLOAT)) => {
                return self.convert_number(value, to).map(Some);
            }
            _ if matches!(value.ty, Ty::FLOAT | Ty::INT) && to == Ty::VECTOR => {
                let warning = "a number is used as a vector, and fills all three parts".into();
                self.report.warn(Warning::ImplicitCast, self.code.span, warning);
                return self.fill_vector(value).map(Some);
            }
            _ => return Ok(None),
        };
        if !is_alike {
            self.warn_of_cast(value.ty, to);
        }
        Ok(Some(if to == Ty::VARIANT { value } else { Value { ty: to, ..value } }))
    }

    fn warn_of_cast(&mut self, from: Ty, to: Ty) {
        let message = format!("{} is used as {}", self.show(from), self.show(to));
        self.report.warn(Warning::ImplicitCast, self.code.span, message);
    }

    fn fill_vector(&mut self, number: Value) -> Checked<Value> {
        let number = self.convert(number, Ty::FLOAT)?;
        Ok(self.apply(Op::MulFV, number, Value::literal(Ty::VECTOR, [1_f32.to_bits(); 3])))
    }

    /// Between `int` and `float`. No opcode does it, so a variable needs the engine's builtin.
    fn convert_number(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let builtin = if to == Ty::INT { Name::FTOI } else { Name::ITOF };
        match self.known(value) {
            Some([bits, ..]) if to == Ty::INT => Ok(Value::integer(truncate(f32::from_bits(bits)))),
            Some([bits, ..]) => Ok(Value::number(bits as i32 as f32)),
            None => match self.call_helper(builtin, &[value], to) {
                Some(result) => result,
                None => self.unsupported("converting between `int` and `float`").fail(),
            },
        }
    }

    /// Takes the bits of `value` for another type, with a warning.
    pub(super) fn reinterpret(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let is_plain = |ty| !self.types.is_aggregate(ty) && !matches!(ty, Ty::WIDE | Ty::CLASS);
        if !is_plain(value.ty) || !is_plain(to) {
            return self.mismatch(value.ty, to);
        }
        self.warn_of_cast(value.ty, to);
        let value = self.load(value);
        if self.types.words(to) > self.types.words(value.ty) && value.ty != Ty::VOID {
            let zero = Value::number(0.0);
            return Ok(Value { ty: to, ..self.vector_of([value, zero, zero]) });
        }
        Ok(match value.place {
            Place::Literal([first, ..]) if self.types.words(to) == 1 => {
                Value::literal(to, [first, 0, 0])
            }
            _ => Value { ty: to, ..value },
        })
    }

    pub(super) fn cast(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let kind = self.types.kind(value.ty);
        if to == Ty::VOID {
            return Ok(Value::VOID);
        } else if matches!(kind, Kind::Function | Kind::Field | Kind::Pointer)
            && kind == self.types.kind(to)
        {
            return Ok(Value { ty: to, ..value });
        } else if value.ty == Ty::FLOAT && to == Ty::VECTOR {
            return self.fill_vector(value);
        } else if to != Ty::VARIANT || kind == Kind::Void {
            return self.convert(value, to);
        }
        let variant = self.code.temporary(3);
        self.copy(value, variant);
        Ok(Value::at(to, variant))
    }

    /// Refuses the types that version 6 cannot work with.
    #[inline]
    pub(super) fn require_usable(&mut self, ty: Ty) -> Checked {
        match ty {
            Ty::WIDE => self.unsupported("64-bit numbers").fail(),
            Ty::CLASS => self.unsupported("classes").fail(),
            _ => Ok(()),
        }
    }

    #[cold]
    pub(super) fn mismatch<T>(&mut self, found: Ty, wanted: Ty) -> Checked<T> {
        self.require_usable(found).and_then(|()| self.require_usable(wanted))?;
        if [found, wanted].iter().any(|&ty| self.types.kind(ty) == Kind::Pointer) {
            return self.unsupported("pointers to anything but an entity's field").fail();
        }
        self.error(format!("expected {}, found {}", self.show(wanted), self.show(found))).fail()
    }

    /// One word that is zero if the value is false. By default a string is true unless it is null.
    pub(super) fn truth(&mut self, value: Value, test: Test) -> Checked<Value> {
        let tests_x = if test == Test::Branch { Flags::IF_TESTS_X } else { Flags::LOGIC_TESTS_X };
        let differs_from_zero = match self.types.kind(value.ty) {
            Kind::Void if value.ty == Ty::VOID => {
                let message = "this has no value, so what the last `return` left is tested".into();
                self.report.warn(Warning::ImplicitCast, self.code.span, message);
                return Ok(Value { ty: Ty::FLOAT, ..value });
            }
            Kind::Void => {
                return self
                    .error(format!("{} is neither true nor false", self.show(value.ty)))
                    .fail();
            }
            Kind::Vector if self.flags.has(tests_x) || value.ty == Ty::VARIANT => {
                return Ok(self.at_offset(value, Ty::FLOAT, 0));
            }
            Kind::Vector => Op::NeV,
            Kind::String if self.flags.has(Flags::EMPTY_STRING_IS_FALSE) => Op::NeS,
            Kind::String => {
                self.warn_of_null_test(value);
                return Ok(value);
            }
            _ if value.ty == Ty::FLOAT && self.flags.has(Flags::MINUS_ZERO_IS_FALSE) => Op::NeF,
            _ => return Ok(value),
        };
        Ok(self.apply(differs_from_zero, value, Value::zero(value.ty)))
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
}
