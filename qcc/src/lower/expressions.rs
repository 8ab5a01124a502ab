//! Expressions: the order in which their parts run, and what names and dots mean.

use super::Lowerer;
use super::scope::SymbolId;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::index::Key;
use crate::names::{Name, closest};
use crate::report::Checked;
use crate::syntax::{Expr, ExprId, List, Operator, Prefix};
use smallvec::SmallVec;

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Checked<Value> {
        let (expr, span) = self.tree[id];
        self.within(span, |this| match expr {
            Expr::Number(number) => Ok(Value::number(number)),
            Expr::Vector(parts) => Ok(Value::literal(Ty::VECTOR, this.names.vector(parts))),
            Expr::String(text) => {
                Ok(Value::literal(Ty::STRING, [this.image.string(text, this.names), 0, 0]))
            }
            Expr::Name(name) => this.name(name).map(|(_, value)| value),
            Expr::Enumerator(owner, name) => this.enumerator(owner, name),
            Expr::Group(inner) => this.expression(inner),
            Expr::Construct(parts) | Expr::Braces(parts) => this.construct(parts),
            Expr::Member(whole, member) => this.member(whole, member, None),
            Expr::Index(whole, index) => this.indexed(whole, index),
            Expr::Call(callee, arguments) => this.call(callee, arguments),
            Expr::Prefix(prefix, operand) => this.prefixed(prefix, operand),
            Expr::Postfix(operator, operand) => this.postfix(operator, operand),
            Expr::Binary(operator, left, right) => this.chain(operator, left, right),
            Expr::Assign(operator, target, value) => this.assignment(operator, target, value),
            Expr::Conditional(test, yes, no) => this.conditional(test, yes, no),
            Expr::Sequence(first, second) => this.discard(first).and(this.expression(second)),
        })
    }

    /// An expression that must have type `ty`.
    pub(super) fn typed(&mut self, id: ExprId, ty: Ty) -> Checked<Value> {
        let value = self.expression(id)?;
        self.within(self.tree[id].1, |this| this.convert(value, ty))
    }

    pub(super) fn condition(&mut self, id: ExprId) -> Checked<Value> {
        let value = self.expression(id)?;
        self.within(self.tree[id].1, |this| this.truth(value))
    }

    /// An expression that is run for its effect.
    pub(super) fn discard(&mut self, id: ExprId) -> Checked {
        match self.tree[id] {
            (Expr::Postfix(operator, operand), span) => {
                self.within(span, |this| this.prefixed(Prefix::Step(operator), operand))?;
            }
            (Expr::Call(callee, arguments), span) => {
                self.within(span, |this| this.call_for_effect(callee, arguments))?;
            }
            _ => {
                self.expression(id)?;
                self.warn_of_no_effect(id);
            }
        }
        Ok(())
    }

    pub(super) fn name(&mut self, name: Name) -> Checked<(SymbolId, Value)> {
        let found = self.look_up(name, false)?;
        if self.scope[found.0].awaits_body {
            self.warn_of_no_body(found.0);
        }
        Ok(found)
    }

    fn enumerator(&mut self, owner: Name, name: Name) -> Checked<Value> {
        self.index_enumerator_use(owner, name);
        match self.scope.enumerators.get(&(owner, name)) {
            Some(&value) => Ok(value),
            None => {
                self.error(format!("this enum has no member `{}`", self.names.show(name))).fail()
            }
        }
    }

    /// A vector from its parts, of which those left out are 0.
    #[inline(never)]
    pub(super) fn construct(&mut self, list: List<ExprId>) -> Checked<Value> {
        let (mut parts, written) = ([Value::number(0.0); 3], &self.tree.expr_lists[list]);
        if written.len() > parts.len() {
            return self.error("a vector has only three parts").fail();
        }
        for (part, &id) in parts.iter_mut().zip(written) {
            *part = self.typed(id, Ty::FLOAT).map(|value| self.load(value))?;
        }
        Ok(self.vector_of(parts))
    }

    pub(super) fn vector_of(&mut self, parts: [Value; 3]) -> Value {
        if let [Some([x, ..]), Some([y, ..]), Some([z, ..])] = parts.map(|part| self.known(part)) {
            return Value::literal(Ty::VECTOR, [x, y, z]);
        }
        let vector = self.code.temporary(3);
        (0..).zip(parts).for_each(|(index, part)| self.copy(part, vector.plus(index)));
        Value::at(Ty::VECTOR, vector)
    }

    #[inline(never)]
    fn indexed(&mut self, whole: ExprId, index: ExprId) -> Checked<Value> {
        // In `e.fields[i]`, the index picks one of an array of fields.
        if let (Expr::Member(owner, member), span) = self.tree[whole] {
            return self
                .within(span.to(self.code.span), |this| this.member(owner, member, Some(index)));
        }
        let whole = self.expression(whole)?;
        self.index_by(whole, Some(index))
    }

    fn index_by(&mut self, whole: Value, index: Option<ExprId>) -> Checked<Value> {
        let Some(index) = index else { return Ok(whole) };
        let index = self.expression(index)?;
        self.index(whole, index)
    }

    #[inline(never)]
    fn member(
        &mut self,
        whole: ExprId,
        member: ExprId,
        mut index: Option<ExprId>,
    ) -> Checked<Value> {
        let (whole, (written, span)) = (self.expression(whole)?, self.tree[member]);
        if whole.ty != Ty::ENTITY {
            let part = self.within(span, |this| this.named_part(whole, written))?;
            return self.index_by(part, index);
        }
        let entity = self.operand(whole);
        let mut field = match written {
            Expr::Name(name) => self.within(span, |this| this.look_up(name, true))?.1,
            _ => self.expression(member)?,
        };
        if self.types.is_aggregate(field.ty) {
            field = self.index_by(field, index.take())?;
        }
        let Some(ty) = self.types.held(field.ty) else {
            return self
                .report
                .error(span, format!("expected a field, found {}", self.show(field.ty)))
                .fail();
        };
        let place = Place::Field { entity, field: self.operand(field) };
        self.index_by(Value { ty, place }, index)
    }

    /// `v.x`, `array.length`, or a member of a struct.
    #[inline(never)]
    fn named_part(&mut self, whole: Value, written: Expr) -> Checked<Value> {
        let Expr::Name(name) = written else { return self.mismatch(whole.ty, Ty::ENTITY) };
        let mut spelling = None;
        let index = match self.types[whole.ty] {
            Type::Array(_, length) if name == Name::LENGTH => {
                return Ok(Value::number(length as f32));
            }
            Type::Struct(number) => {
                self.index_use(Key::Member(number, name), name);
                let known = &self.types.structs[number];
                let found = known.by_name.get(&name).copied();
                if found.is_none() {
                    let members = known.members.iter().map(|member| self.names.text(member.0));
                    spelling = closest(self.names.text(name), members);
                }
                found
            }
            _ => [Name::X, Name::Y, Name::Z]
                .iter()
                .position(|&part| part == name && whole.ty == Ty::VECTOR),
        };
        match index.and_then(|index| self.part(whole, index as u32)) {
            Some(part) => Ok(part),
            None => {
                let message =
                    format!("{} has no member `{}`", self.show(whole.ty), self.names.show(name));
                self.error(message).suggest(spelling).fail()
            }
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, prefix: Prefix, operand: ExprId) -> Checked<Value> {
        let value = self.expression(operand)?;
        match prefix {
            Prefix::Not | Prefix::Complement => self.warn_of_wide_negation(operand),
            Prefix::Step(_) => self.warn_of_assigned_constant(operand),
            _ => {}
        }
        self.prefix(prefix, value)
    }

    #[inline(never)]
    fn postfix(&mut self, operator: Operator, operand: ExprId) -> Checked<Value> {
        let target = self.typed(operand, Ty::FLOAT)?;
        self.warn_of_assigned_constant(operand);
        let before = self.snapshot(target);
        let after = self.binary(operator, before, Value::number(1.0))?;
        self.assign(None, target, after).and(Ok(before))
    }

    /// `a + b + c ...` leans left as far as it is long, so it is walked in a loop.
    #[inline(never)]
    fn chain(&mut self, operator: Operator, mut left: ExprId, right: ExprId) -> Checked<Value> {
        let mut steps = SmallVec::<[_; 4]>::new();
        steps.push((operator, right, self.code.span));
        self.warn_of_wide_logic(operator, left);
        while let (Expr::Binary(operator, inner, right), span) = self.tree[left] {
            steps.push((operator, right, span));
            self.warn_of_wide_logic(operator, inner);
            left = inner;
        }
        let mut result = self.expression(left);
        for &(operator, right, span) in steps.iter().rev() {
            self.code.span = span;
            let (a, b) = (result.map(|value| self.load(value)), self.expression(right));
            result = a.and_then(|a| self.binary(operator, a, b?));
        }
        result
    }

    #[inline(never)]
    fn assignment(
        &mut self,
        operator: Option<Operator>,
        target: ExprId,
        value: ExprId,
    ) -> Checked<Value> {
        let place = self.expression(target);
        let value = match &place {
            Ok(place) if operator.is_none() => self.typed(value, place.ty),
            _ => self.expression(value),
        };
        self.warn_of_assigned_constant(target);
        self.assign(operator, place?, value?)
    }

    #[inline(never)]
    fn conditional(&mut self, test: ExprId, yes: ExprId, no: ExprId) -> Checked<Value> {
        let test = self.condition(test)?;
        if self.constant {
            let (chosen, yes, no) =
                (self.require_known(test)?, self.expression(yes)?, self.expression(no)?);
            return Ok(if chosen[0] != 0 { yes } else { no });
        }
        let (otherwise, end, result) =
            (self.code.label(), self.code.label(), self.code.temporary(3));
        self.branch(test, false, otherwise);
        let first = self.expression(yes)?;
        if self.types.is_aggregate(first.ty) {
            return self.unsupported("choosing between structs or arrays with `?:`").fail();
        }
        self.copy(first, result);
        self.code.jump(end);
        self.code.place(otherwise);
        let mut second = self.expression(no)?;
        if second.ty != first.ty && !(self.is_null(first) && self.types.words(second.ty) == 1) {
            second = self.convert(second, first.ty)?;
        }
        self.copy(second, result);
        self.code.place(end);
        Ok(Value::at(second.ty, result))
    }
}
