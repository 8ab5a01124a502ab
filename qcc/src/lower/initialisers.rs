//! First values. A global's is worked out by the same code as a local's, with `constant` set.

use super::Lowerer;
use super::types::{Ty, Type};
use super::values::Value;
use crate::emit::Words;
use crate::index::Key;
use crate::names::Name;
use crate::report::Checked;
use crate::sources::Span;
use crate::syntax::{Expr, ExprId};

impl Lowerer<'_> {
    /// Does `work`, which must need no instruction.
    pub(super) fn constantly<T>(
        &mut self,
        id: ExprId,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.constantly_at(self.tree[id].1, work)
    }

    pub(super) fn constantly_at<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let (outer, before) = (std::mem::replace(&mut self.constant, true), self.code.len());
        let result = self.within(span, |this| {
            let result = work(this)?;
            if this.code.len() > before {
                this.error("this must be a constant").fail()
            } else {
                Ok(result)
            }
        });
        self.constant = outer;
        result
    }

    pub(super) fn constant(&mut self, id: ExprId, ty: Ty) -> Checked<Words> {
        self.constantly(id, |this| {
            let value = this.typed(id, ty)?;
            this.require_known(value)
        })
    }

    /// Sets `target` to a value, or to a list in braces, whose missing items are zero.
    pub(super) fn initialise(&mut self, target: Value, id: ExprId) -> Checked {
        let (expr, span) = self.tree[id];
        self.within(span, |this| match expr {
            Expr::Braces(items) if this.types.is_aggregate(target.ty) => {
                this.initialise_parts(target, &this.tree.expr_lists[items])
            }
            Expr::Function(None, body) => this
                .anonymous_function(target.ty, body)
                .and_then(|function| this.store(target, function)),
            Expr::Compound(_, braces) if this.constant => this.initialise(target, braces),
            _ => this.typed(id, target.ty).and_then(|value| this.store(target, value)),
        })
    }

    fn initialise_parts(&mut self, target: Value, items: &[ExprId]) -> Checked {
        // The members of a union overlap, so a value without a name is for the first that is free.
        let (mut parts, mut index, mut free_from, mut words) = (Vec::new(), 0, 0, 0);
        for &item in items {
            let (mut value, span) = (item, self.tree[item].1);
            while self.types.part(target.ty, index).is_some_and(|(_, offset)| offset < free_from) {
                index += 1;
            }
            if let Expr::Designated(name, inner) = self.tree[item].0 {
                index = self.within(span, |this| this.member_index(target.ty, name))?;
                value = inner;
            }
            let Some((ty, offset)) = self.types.part(target.ty, index) else {
                let message =
                    format!("{} has room for only {} values", self.show(target.ty), parts.len());
                return self.report.error(span, message).fail();
            };
            words += if offset == words { self.types.words(ty) } else { 0 };
            free_from = offset + self.types.words(ty);
            parts.push((self.at_offset(target, ty, offset), value));
        }
        if words < self.types.words(target.ty) && !self.constant {
            self.store(target, Value::zero(target.ty))?;
        }
        parts
            .into_iter()
            .map(|(part, value)| self.initialise(part, value))
            .fold(Ok(()), Result::and)
    }

    fn member_index(&mut self, ty: Ty, name: Name) -> Checked<u32> {
        if let Type::Struct(number) = self.types[ty]
            && let Some(&index) = self.types.structs[number].by_name.get(&name)
        {
            self.index_use(Key::Member(number, name), name);
            return Ok(index as u32);
        }
        self.no_member(ty, name, None)
    }
}
