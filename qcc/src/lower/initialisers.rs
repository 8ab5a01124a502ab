//! First values. A global's is worked out by the same code as a local's, with `constant` set.

use super::Lowerer;
use super::types::Ty;
use super::values::Value;
use crate::emit::Words;
use crate::report::Checked;
use crate::syntax::{Expr, ExprId};

impl Lowerer<'_> {
    /// Does `work`, which must need no instruction.
    pub(super) fn constantly<T>(
        &mut self,
        id: ExprId,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let (outer, before) = (std::mem::replace(&mut self.constant, true), self.code.len());
        let result = self.within(self.tree[id].1, |this| {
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
        self.within(span, |this| {
            let items = match expr {
                Expr::Braces(items) if this.types.is_aggregate(target.ty) => {
                    &this.tree.expr_lists[items]
                }
                _ => return this.typed(id, target.ty).and_then(|value| this.store(target, value)),
            };
            let mut result = Ok(());
            for index in 0.. {
                match (this.part(target, index), items.get(index as usize)) {
                    (Some(part), Some(&item)) => result = result.and(this.initialise(part, item)),
                    (Some(part), None) if !this.constant => {
                        this.store(part, Value::zero(part.ty))?
                    }
                    (None, Some(&item)) => {
                        let message =
                            format!("{} has room for only {index} values", this.show(target.ty));
                        return this.report.error(this.tree[item].1, message).fail();
                    }
                    (_, None) => break,
                }
            }
            result
        })
    }
}
