//! Statements. An error in one does not stop the checking of the next.

use super::Lowerer;
use super::types::Ty;
use crate::Warning;
use crate::emit::{Label, Slot};
use crate::report::Checked;
use crate::syntax::{ExprId, List, Operator, Statement, StatementId};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        let (statement, span) = self.tree[id];
        let result = self.within(span, |this| {
            match statement {
                Statement::Empty => {}
                Statement::Expr(expr) => this.discard(expr)?,
                Statement::Declaration(declaration) => this.declare_locals(&declaration),
                Statement::Block(list) => {
                    this.tree.blocks[list].iter().for_each(|&id| this.statement(id))
                }
                Statement::If(..) => this.if_chain(id),
                Statement::For { start, test, step, body } => {
                    this.for_loop(start, test, step, body)?
                }
                Statement::DoWhile(body, test) => this.do_loop(body, test),
                Statement::Switch(value, body) => this.switch(value, body)?,
                Statement::Case(_) => {
                    this.error("this is not directly within a `switch`").fail()?
                }
                Statement::Break => this.leave(this.function.break_to, "a loop or a `switch`")?,
                Statement::Continue => this.leave(this.function.continue_to, "a loop")?,
                Statement::Return(value) => this.return_from_function(value)?,
            }
            this.check_size()?;
            if !this.function.failed {
                this.warn_of_statement(statement);
            }
            Ok(())
        });
        self.function.failed |= result.is_err();
    }

    /// Jumps if the condition is `wanted`.
    fn test(&mut self, condition: ExprId, wanted: bool, label: Label) {
        match self.condition(condition) {
            Ok(test) => {
                self.code.span = self.tree[condition].1;
                self.branch(test, wanted, label);
            }
            Err(_) => self.function.failed = true,
        }
    }

    /// An `else if` is taken in the same loop, so a long chain does not count as deep.
    #[inline(never)]
    fn if_chain(&mut self, mut id: StatementId) {
        let mut end = None;
        loop {
            let Statement::If(test, then, otherwise) = self.tree[id].0 else {
                break self.statement(id);
            };
            let next = self.code.label();
            self.test(test, false, next);
            if let ((Statement::Empty, span), None) = (self.tree[then], otherwise) {
                self.report.warn(
                    Warning::NoEffect,
                    span,
                    "this `;` is the whole body of the `if`".into(),
                );
            }
            self.statement(then);
            if otherwise.is_some() {
                let end = *end.get_or_insert_with(|| self.code.label());
                self.code.jump(end);
            }
            self.code.place(next);
            let Some(otherwise) = otherwise else { break };
            id = otherwise;
        }
        end.into_iter().for_each(|end| self.code.place(end));
    }

    /// `break` goes to `end`, and `continue` to just after the body.
    fn loop_body(&mut self, body: StatementId, end: Label) {
        let next = self.code.label();
        let outer = (self.function.break_to.replace(end), self.function.continue_to.replace(next));
        self.statement(body);
        (self.function.break_to, self.function.continue_to) = outer;
        self.code.place(next);
    }

    #[inline(never)]
    fn for_loop(
        &mut self,
        start: Option<StatementId>,
        test: Option<ExprId>,
        step: Option<ExprId>,
        body: StatementId,
    ) -> Checked {
        let (head, end) = (self.code.label(), self.code.label());
        start.into_iter().for_each(|start| self.statement(start));
        self.code.place(head);
        test.into_iter().for_each(|test| self.test(test, false, end));
        self.loop_body(body, end);
        step.into_iter().try_for_each(|step| self.discard(step))?;
        self.code.jump(head);
        self.code.place(end);
        Ok(())
    }

    #[inline(never)]
    fn do_loop(&mut self, body: StatementId, test: ExprId) {
        let (head, end) = (self.code.label(), self.code.label());
        self.code.place(head);
        self.loop_body(body, end);
        self.test(test, true, head);
        self.code.place(end);
    }

    /// All cases are compared first, in order; the statements follow, and fall through.
    #[inline(never)]
    fn switch(&mut self, value: ExprId, body: List<StatementId>) -> Checked {
        let value = self.expression(value).map(|value| self.load(value))?;
        let (tree, end) = (self.tree, self.code.label());
        let (mut labels, mut default) = (Vec::new(), None);
        for &id in &tree.blocks[body] {
            let (Statement::Case(case), span) = tree[id] else { continue };
            let label = *labels.push_mut(self.code.label());
            let compared = self.within(span, |this| match case {
                Some(case) => {
                    let case = this.expression(case)?;
                    let equal = this.binary(Operator::Equal, value, case)?;
                    this.branch(equal, true, label);
                    Ok(())
                }
                None if default.replace(label).is_some() => {
                    this.error("this is a second `default`").fail()
                }
                None => Ok(()),
            });
            self.function.failed |= compared.is_err();
        }
        self.code.jump(default.unwrap_or(end));
        let (outer, mut labels) = (self.function.break_to.replace(end), labels.into_iter());
        for &id in &tree.blocks[body] {
            match tree[id].0 {
                Statement::Case(_) => self.code.place(labels.next().expect("one for each case")),
                _ => self.statement(id),
            }
        }
        self.function.break_to = outer;
        self.code.place(end);
        Ok(())
    }

    fn leave(&mut self, label: Option<Label>, place: &str) -> Checked {
        match label {
            Some(label) => self.code.jump(label),
            None => self.error(format!("this is not within {place}")).fail()?,
        }
        Ok(())
    }

    #[inline(never)]
    fn return_from_function(&mut self, value: Option<ExprId>) -> Checked {
        let (wanted, span) = (self.function.result, self.code.span);
        let value = match value {
            Some(id) if wanted == Ty::VOID => {
                Some(self.expression(id)?).filter(|value| value.ty != Ty::VOID)
            }
            Some(id) => Some(self.typed(id, wanted)?),
            None => None,
        };
        match value {
            Some(value) if wanted == Ty::VOID => {
                let message = format!("a `void` function returns {}", self.show(value.ty));
                self.report.warn(Warning::ImplicitCast, span, message);
            }
            None if wanted != Ty::VOID => {
                self.report.warn(
                    Warning::MissingReturn,
                    span,
                    format!("this should return {}", self.show(wanted)),
                );
            }
            _ => {}
        }
        match value.filter(|value| !self.types.is_aggregate(value.ty)) {
            Some(value) => {
                let slot = self.operand(value);
                self.code.push_return(slot, self.types.words(value.ty));
            }
            None => self.code.push_return(Slot::NULL, 0),
        }
        Ok(())
    }
}
