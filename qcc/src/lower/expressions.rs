//! Expressions: the order in which their parts run.

use super::Lowerer;
use super::conversions::Test;
use super::scope::SymbolId;
use super::types::Ty;
use super::values::Value;
use crate::emit::Slot;
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{Expr, ExprId, Flags, Level, List, Operator, Prefix};
use smallvec::SmallVec;

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Checked<Value> {
        let (expr, span) = self.tree[id];
        self.within(span, |this| {
            match expr {
                Expr::Number(number) => Ok(Value::number(number)),
                Expr::Vector(parts) => Ok(Value::literal(Ty::VECTOR, this.names.vector(parts))),
                Expr::String(text)
                    if this.flags.has(Flags::EMPTY_STRING_IS_NULL)
                        && this.names.text(text).is_empty() =>
                {
                    Ok(Value::zero(Ty::STRING))
                }
                Expr::String(text) => {
                    Ok(Value::literal(Ty::STRING, [this.image.string(text, this.names), 0, 0]))
                }
                Expr::Integer(number) => Ok(Value::integer(number)),
                Expr::Name(name) if let Some(value) = this.implicit_name(name) => Ok(value),
                Expr::Name(name) => this.name(name).map(|(_, value)| value),
                Expr::Enumerator(owner, name) => this.enumerator(owner, name),
                Expr::Group(inner) => this.expression(inner),
                Expr::Construct(parts) | Expr::Braces(parts) => this.construct(parts),
                Expr::Member(..) | Expr::Index(..) => this.selection(expr),
                Expr::Call(callee, arguments) => this.call(callee, arguments, true),
                Expr::Prefix(prefix @ (Prefix::SizeOf | Prefix::LengthOf), operand) => {
                    this.measure(prefix, operand)
                }
                Expr::Prefix(prefix, operand) => this.prefixed(prefix, operand),
                Expr::Postfix(operator, operand) => this.postfix(operator, operand),
                Expr::Binary(operator, left, right) => this.chain(operator, left, right),
                Expr::Assign(operator, target, value) => this.assignment(operator, target, value),
                Expr::Conditional(test, yes, no) => this.conditional(test, yes, no),
                Expr::Sequence(first, second) => this.discard(first).and(this.expression(second)),
                _ => this.rare_expression(expr),
            }
            .and_then(|value| this.require_usable(value.ty).and(Ok(value)))
        })
    }

    #[inline(never)]
    fn rare_expression(&mut self, expr: Expr) -> Checked<Value> {
        match expr {
            Expr::Compound(ty, braces) => {
                let ty = self.resolve(ty)?;
                if !self.types.is_aggregate(ty) {
                    return self.typed(braces, ty);
                }
                let made = self.hidden_local(ty);
                self.initialise(made, braces).and(Ok(made))
            }
            Expr::Function(ty, body) => {
                let ty = ty.map_or(Ok(self.types.action), |ty| self.resolve(ty))?;
                self.anonymous_function(ty, body)
            }
            Expr::SizeOfType(ty) => {
                self.resolve(ty).map(|ty| Value::integer(4 * self.types.words(ty) as i32))
            }
            Expr::Vararg(index, ty) => self.resolve(ty).and_then(|ty| self.vararg(index, ty)),
            Expr::Omitted => self.error("this argument is left out, and has no default").fail(),
            _ => self.error("only a struct's members are given by name").fail(),
        }
    }

    /// An expression that must have type `ty`.
    pub(super) fn typed(&mut self, id: ExprId, ty: Ty) -> Checked<Value> {
        let value = self.expression(id)?;
        self.within(self.tree[id].1, |this| this.convert(value, ty))
    }

    pub(super) fn condition(&mut self, id: ExprId) -> Checked<Value> {
        let value = self.expression(id)?;
        self.within(self.tree[id].1, |this| this.truth(value, Test::Branch))
    }

    /// An expression that is run for its effect.
    pub(super) fn discard(&mut self, id: ExprId) -> Checked {
        match self.tree[id] {
            (Expr::Postfix(operator, operand), span) => {
                self.within(span, |this| this.prefixed(Prefix::Step(operator), operand))?;
            }
            (Expr::Call(callee, arguments), span) => {
                self.within(span, |this| this.call(callee, arguments, false))?;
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
        } else if self.constant {
            self.complete_early(found.0)?;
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
            if operator.level() == Level::Logical
                && self.flags.has(Flags::SHORT_CIRCUIT)
                && !self.constant
            {
                result = result.and_then(|left| self.short_circuit(operator, left, right));
                continue;
            }
            let (a, b) = (result.map(|value| self.load(value)), self.expression(right));
            result = a.and_then(|a| self.binary(operator, a, b?));
        }
        result
    }

    /// `&&` or `||`, whose right side runs only if the left has not settled the result.
    #[inline(never)]
    fn short_circuit(&mut self, operator: Operator, left: Value, right: ExprId) -> Checked<Value> {
        let left = self.truth(left, Test::Logic).map(|left| self.load(left))?;
        let (settles, end, result) =
            (operator == Operator::Or, self.code.label(), self.code.temporary(1));
        self.copy(Value::number(settles.into()), result);
        self.branch(left, settles, end);
        let both = self.expression(right).and_then(|right| self.binary(operator, left, right))?;
        self.copy(both, result);
        self.code.place(end);
        Ok(Value::at(Ty::FLOAT, result))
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
    fn conditional(&mut self, test: ExprId, yes: Option<ExprId>, no: ExprId) -> Checked<Value> {
        let tested = self.expression(test).map(|value| self.load(value))?;
        let truth = self.within(self.tree[test].1, |this| this.truth(tested, Test::Branch))?;
        let first = |this: &mut Self| yes.map_or(Ok(tested), |yes| this.expression(yes));
        if self.constant {
            let (chosen, yes, no) =
                (self.require_known(truth)?, first(self)?, self.expression(no)?);
            return Ok(if chosen[0] != 0 { yes } else { no });
        }
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.branch(truth, false, otherwise);
        let mut first = first(self)?;
        if first.ty == Ty::INT && self.known(first).is_some() {
            first = self.convert(first, Ty::FLOAT)?;
        }
        let is_aggregate = self.types.is_aggregate(first.ty);
        let result = if is_aggregate {
            self.code.local(self.types.words(first.ty))
        } else {
            self.code.temporary(3)
        };
        self.copy_whole(first, result);
        self.code.jump(end);
        self.code.place(otherwise);
        let mut second = self.expression(no)?;
        if !(self.is_null(first)
            && self.types.words(second.ty) == 1
            && !self.types.is_aggregate(second.ty)
            && second.ty != Ty::INT)
        {
            second = self.force(second, first.ty)?;
        }
        self.copy_whole(second, result);
        self.code.place(end);
        Ok(Value::at(second.ty, result))
    }

    fn copy_whole(&mut self, value: Value, to: Slot) {
        for (offset, piece) in self.pieces(value) {
            self.copy(piece, to.plus(offset));
        }
    }
}
