//! The brackets before a function's body, which set `self`'s frame and what it does next.

use super::Lowerer;
use super::types::Ty;
use super::values::{Place, Value};
use crate::emit::Slot;
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{ExprId, Operator, State};
use pegasus_progs::Op;

impl Lowerer<'_> {
    /// `own` is the number of the function that is being compiled.
    pub(super) fn enter_state(&mut self, state: State, own: u32) -> Checked {
        let (frame, next) = match state {
            State::Next { frame, next } => {
                (self.typed(frame, Ty::FLOAT), self.typed(next, self.types.action))
            }
            State::Cycle { first, last } => {
                (self.cycled_frame(first, last), Ok(Value::literal(self.types.action, [own, 0, 0])))
            }
        };
        let operands = [self.operand(frame?), self.operand(next?), Slot::NULL];
        self.code.push(Op::State, operands);
        Ok(())
    }

    /// The frame after `self`'s on the way from `first` to `last`, or `first` if there is none.
    fn cycled_frame(&mut self, first: ExprId, last: ExprId) -> Checked<Value> {
        let (first, last) = (self.constant(first, Ty::FLOAT)?, self.constant(last, Ty::FLOAT)?);
        let [first, last] = [first, last].map(|words| f32::from_bits(words[0]));
        let (entity, field) = (self.name(Name::SELF)?.1, self.look_up(Name::FRAME, true)?.1);
        let (entity, field) =
            (self.convert(entity, Ty::ENTITY)?, self.convert(field, self.types.float_field)?);
        let place = Place::Field { entity: self.operand(entity), field: self.operand(field) };
        let (now, next) = (self.load(Value { ty: Ty::FLOAT, place }), self.hidden_local(Ty::FLOAT));
        if let Some(id) = self.scope.global(Name::CYCLE_WRAPPED) {
            let is_last = self.binary(Operator::Equal, now, Value::number(last))?;
            self.assign(None, self.scope[id].value, is_last)?;
        }
        let (before, past, step) = match first <= last {
            true => (Operator::Less, Operator::GreaterOrEqual, 1.0),
            false => (Operator::Greater, Operator::LessOrEqual, -1.0),
        };
        let end = self.code.label();
        self.store(next, Value::number(first))?;
        for (operator, bound) in [(before, first), (past, last)] {
            let is_outside = self.binary(operator, now, Value::number(bound))?;
            self.branch(is_outside, true, end);
        }
        let following = self.binary(Operator::Add, now, Value::number(step))?;
        self.store(next, following)?;
        self.code.place(end);
        Ok(next)
    }
}
