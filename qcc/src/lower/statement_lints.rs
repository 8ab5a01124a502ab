//! Warnings that come from the shape of a function: its statements and its locals.

use super::Lowerer;
use super::scope::Scope;
use crate::Warning;
use crate::names::Name;
use crate::syntax::{Expr, ExprId, List, Prefix, Statement, StatementId};
use rustc_hash::FxHashMap;

/// Conditions that nest deeper than this are not compared.
const MAX_COMPARED_DEPTH: u32 = 8;

/// One node of an expression that has no effect. Equal lists of these give equal values.
#[derive(PartialEq, Eq, Hash)]
enum Term {
    Name(Name),
    Text(Name),
    Number(u32),
    Operator(u32),
    Member,
    Not,
}

impl Lowerer<'_> {
    /// Once a statement has been lowered with no error.
    pub(super) fn warn_of_statement(&mut self, statement: Statement) {
        match statement {
            Statement::Expr(id) => self.warn_of_idle_assignment(id),
            Statement::Block(list) | Statement::Switch { body: list, .. } => {
                self.warn_of_unreachable(list)
            }
            Statement::If(..) => self.warn_of_conditions(statement),
            _ => {}
        }
    }

    fn warn_of_idle_assignment(&mut self, id: ExprId) {
        let (Expr::Assign(None, target, value), span) = self.tree[id] else { return };
        if let Expr::Name(name) = self.tree[target].0
            && let Some((local, _)) = self.find(name, Scope::local)
        {
            self.scope[local].reads -= 1;
        }
        if self.is_same_place(target, value) {
            self.report.warn(Warning::NoEffect, span, "this assigns a value to itself".into());
        }
    }

    fn is_same_place(&self, one: ExprId, other: ExprId) -> bool {
        match (self.tree[one].0, self.tree[other].0) {
            (Expr::Name(one), Expr::Name(other)) => one == other,
            (Expr::Member(one, field), Expr::Member(other, other_field)) => {
                self.is_same_place(field, other_field) && self.is_same_place(one, other)
            }
            _ => false,
        }
    }

    fn warn_of_unreachable(&mut self, list: List<StatementId>) {
        let mut exit = None;
        for pair in self.tree.blocks[list].windows(2) {
            exit = exit.or_else(|| self.always_leaves(pair[0]).then_some(self.tree[pair[0]].1));
            match (exit, self.tree[pair[1]]) {
                // A `break` or a `return` is often written to be safe, and harms nobody.
                (None, _) | (_, (Statement::Empty | Statement::Break, _)) => {}
                (
                    _,
                    (Statement::Return(_) | Statement::Declaration(_) | Statement::Flags(_), _),
                ) => {}
                (_, (Statement::Case(_) | Statement::Label(_), _)) => exit = None,
                (Some(exit), (_, span)) => {
                    let warning =
                        self.report.warn(Warning::Unreachable, span, "this can never run".into());
                    warning.see(exit, "since this always leaves");
                    return;
                }
            }
        }
    }

    /// Whether control never passes from this statement to the next.
    fn always_leaves(&self, mut id: StatementId) -> bool {
        loop {
            id = match self.tree[id].0 {
                Statement::Return(_) | Statement::Break | Statement::Continue => return true,
                Statement::Block(list) if let Some(&last) = self.tree.blocks[list].last() => last,
                Statement::If(_, then, Some(otherwise)) if self.always_leaves(then) => otherwise,
                _ => return false,
            }
        }
    }

    /// Looks at each condition in a chain of `else if`.
    fn warn_of_conditions(&mut self, mut statement: Statement) {
        let mut earlier = FxHashMap::default();
        while let Statement::If(test, _, otherwise) = statement {
            let (condition, span) = self.tree[test];
            if let Expr::Assign(None, ..) = condition {
                let message = "this condition assigns, and does not compare".into();
                let help = "write `==`, or put a second pair of parentheses round it";
                self.report.warn(Warning::AssignedCondition, span, message).help(help);
            }
            statement = otherwise.map_or(Statement::Empty, |id| self.tree[id].0);
            let mut terms = Vec::new();
            if earlier.is_empty() && !matches!(statement, Statement::If(..)) {
                return;
            } else if self.flatten(test, MAX_COMPARED_DEPTH, &mut terms).is_none() {
                // It may change what the earlier ones tested.
                earlier.clear();
            } else if let Some(first) = earlier.insert(terms, span) {
                let message = "this branch can never be taken".into();
                let warning = self.report.warn(Warning::RepeatedCondition, span, message);
                warning.see(first, "the same condition comes first");
            }
        }
    }

    /// Lists the nodes of an expression in postfix order, unless it may have an effect.
    fn flatten(&self, id: ExprId, depth: u32, terms: &mut Vec<Term>) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        let (term, operands): (_, &[ExprId]) = match self.tree[id].0 {
            Expr::Name(name) => (Term::Name(name), &[]),
            Expr::String(text) | Expr::Vector(text) => (Term::Text(text), &[]),
            Expr::Number(number) => (Term::Number(number.to_bits()), &[]),
            Expr::Group(inner) => return self.flatten(inner, depth, terms),
            Expr::Prefix(Prefix::Not, operand) => (Term::Not, &[operand]),
            Expr::Member(whole, member) => (Term::Member, &[whole, member]),
            Expr::Binary(operator, left, right) => {
                (Term::Operator(operator as u32), &[left, right])
            }
            _ => return None,
        };
        operands.iter().try_for_each(|&operand| self.flatten(operand, depth, terms))?;
        terms.push(term);
        Some(())
    }

    /// Once a function is lowered with no error. Its first locals are its `parameters`.
    pub(super) fn warn_of_locals(&mut self, parameters: usize) {
        for (position, local) in self.scope.locals().iter().enumerate() {
            let (name, span) = (local.ident.name, local.ident.span);
            if local.reads == 0 && position >= parameters && self.report.wants(Warning::UnusedLocal)
            {
                let message = format!("`{}` is never read", self.names.show(name));
                self.report.warn(Warning::UnusedLocal, span, message);
            }
            // A field is found after a dot, whatever local has its name.
            if let Some(global) = self.scope.global(name).filter(|&id| self.scope.is_visible(id))
                && !self.types.holds_fields(self.scope[global].value.ty)
                && name != Name::PRIOR
            {
                let message = format!("`{}` hides a global", self.names.show(name));
                let warning = self.report.warn(Warning::HiddenGlobal, span, message);
                warning.see(self.scope[global].ident.span, "declared here");
            }
        }
    }
}
