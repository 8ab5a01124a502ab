//! Statements. An error in one does not stop the checking of the next.

use super::Lowerer;
use super::values::Value;
use crate::Warning;
use crate::emit::Label;
use crate::report::{Checked, Failed};
use crate::sources::Span;
use crate::syntax::{CaseId, ExprId, Flags, Ident, List, Operator, Statement, StatementId};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        let (statement, span) = self.tree[id];
        let result = self.within(span, |this| {
            match statement {
                Statement::Empty => {}
                Statement::Invalid => return Err(Failed),
                Statement::Flags(flags) => this.flags = flags,
                Statement::Expr(expr) => this.discard(expr)?,
                Statement::Declaration(declaration) => this.declare_locals(&declaration),
                Statement::Block(list) => this.block(list),
                Statement::If(..) => this.if_chain(id),
                Statement::For { start, test, step, body } => {
                    this.for_loop(start, test, step, body)?
                }
                Statement::DoWhile(body, test) => this.do_loop(body, test),
                Statement::Switch { value, body, cases } => this.switch(value, body, cases)?,
                Statement::Case(case) => match this.function.cases.get(&case) {
                    Some(&label) => this.code.place(label),
                    None => this.error("this is not within a `switch`").fail()?,
                },
                Statement::Label(ident) => this.place_label(ident),
                Statement::Goto(ident) => {
                    this.index_label(ident, false);
                    let label = this.named_label(ident).0;
                    this.code.jump(label);
                }
                Statement::Break => this.leave(this.function.break_to, "a loop or a `switch`")?,
                Statement::Continue => this.continue_loop()?,
                Statement::Return(value) => this.return_statement(value)?,
                Statement::SetResult(value) => this.set_result(value)?,
            }
            this.check_size()?;
            if !this.function.failed {
                this.warn_of_statement(statement);
            }
            Ok(())
        });
        self.function.failed |= result.is_err();
    }

    fn block(&mut self, list: List<StatementId>) {
        let outer_locals = self.scope.locals().len();
        self.tree.blocks[list].iter().for_each(|&id| self.statement(id));
        if self.flags.has(Flags::BLOCK_SCOPE) {
            self.scope.close_block(outer_locals);
        }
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
    fn loop_body(&mut self, body: StatementId, end: Label, is_do: bool) {
        let (next, function) = (self.code.label(), &mut self.function);
        let outer = (function.break_to, function.continue_to, function.in_do_loop);
        (function.break_to, function.continue_to, function.in_do_loop) =
            (Some(end), Some(next), is_do);
        self.statement(body);
        let function = &mut self.function;
        (function.break_to, function.continue_to, function.in_do_loop) = outer;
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
        let outer_locals = self.scope.locals().len();
        start.into_iter().for_each(|start| self.statement(start));
        self.code.place(head);
        test.into_iter().for_each(|test| self.test(test, false, end));
        self.loop_body(body, end, false);
        step.into_iter().try_for_each(|step| self.discard(step))?;
        self.code.jump(head);
        self.code.place(end);
        // A `for` is a scope whether or not blocks are.
        if start.is_some() {
            self.scope.close_block(outer_locals);
        }
        Ok(())
    }

    #[inline(never)]
    fn do_loop(&mut self, body: StatementId, test: ExprId) {
        let (head, end) = (self.code.label(), self.code.label());
        self.code.place(head);
        self.loop_body(body, end, true);
        self.test(test, true, head);
        self.code.place(end);
    }

    /// All cases are compared first, in order; the statements follow, and fall through.
    #[inline(never)]
    fn switch(&mut self, value: ExprId, body: List<StatementId>, cases: List<CaseId>) -> Checked {
        let value = self.expression(value).map(|value| self.load(value))?;
        let (end, mut default) = (self.code.label(), None);
        for &id in &self.tree.cases[cases] {
            let ((case, span), label) = (self.tree[id], self.code.label());
            self.function.cases.insert(id, label);
            let compared = self.within(span, |this| match case.value {
                Some(first) => {
                    this.matches(value, first, case.last).map(|test| this.branch(test, true, label))
                }
                None if default.replace(label).is_some() => {
                    this.error("this is a second `default`").fail()
                }
                None => Ok(()),
            });
            self.function.failed |= compared.is_err();
        }
        self.code.jump(default.unwrap_or(end));
        let outer = self.function.break_to.replace(end);
        self.block(body);
        self.function.break_to = outer;
        self.code.place(end);
        Ok(())
    }

    /// Whether `value` is `first`, or lies from there to `last`.
    fn matches(&mut self, value: Value, first: ExprId, last: Option<ExprId>) -> Checked<Value> {
        let first = self.expression(first)?;
        let Some(last) = last else { return self.binary(Operator::Equal, value, first) };
        let above = self.binary(Operator::GreaterOrEqual, value, first)?;
        let below = self
            .expression(last)
            .and_then(|last| self.binary(Operator::LessOrEqual, value, last))?;
        self.binary(Operator::And, above, below)
    }

    fn named_label(&mut self, ident: Ident) -> &mut (Label, Option<Span>) {
        self.function
            .labels
            .entry(ident.name)
            .or_insert_with(|| (self.code.label(), Some(ident.span)))
    }

    #[inline(never)]
    fn place_label(&mut self, ident: Ident) {
        self.index_label(ident, true);
        let (label, unplaced) = self.named_label(ident);
        match (*label, unplaced.take()) {
            (label, Some(_)) => self.code.place(label),
            _ => {
                _ = self.report.warn(
                    Warning::Redeclared,
                    ident.span,
                    "this label is a second of its name, and is ignored".into(),
                )
            }
        }
    }

    /// At the end of a body, reports each `goto` that has nowhere to go.
    pub(super) fn check_labels(&mut self) {
        for (name, (_, unplaced)) in std::mem::take(&mut self.function.labels) {
            if let Some(span) = unplaced.filter(|_| !self.function.failed) {
                self.report.error(span, format!("there is no label `{}`", self.names.show(name)));
            }
            self.function.failed |= unplaced.is_some();
        }
    }

    fn continue_loop(&mut self) -> Checked {
        if self.function.in_do_loop {
            let message = "this goes to the loop's test, but under fteqcc it skips the test".into();
            self.report.warn(Warning::DoContinue, self.code.span, message);
        }
        self.leave(self.function.continue_to, "a loop")
    }

    fn leave(&mut self, label: Option<Label>, place: &str) -> Checked {
        match label {
            Some(label) => self.code.jump(label),
            None => self.error(format!("this is not within {place}")).fail()?,
        }
        Ok(())
    }

    #[inline(never)]
    fn set_result(&mut self, value: ExprId) -> Checked {
        let Some(variable) = self.function.result_variable else {
            return self.error("a `void` function has no result to set").fail();
        };
        self.initialise(variable, value)
    }
}
