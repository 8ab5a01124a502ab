//! The syntax tree. Nodes lie in flat vectors and name each other by index, so the tree is cheap to
//! build, and dropping it does not recurse.

use super::{Body, Case, Declaration, Declarator, Expr, Parameter, Statement, TypeExpr};
use crate::names::Name;
use crate::sources::Span;
use rustc_hash::FxHashSet;
use std::{marker::PhantomData, num::NonZeroU32};

#[derive(Default)]
pub(crate) struct Tree {
    /// The declarations at the top level.
    pub(crate) items: Vec<Declaration>,
    /// How many of them come before `end_sys_globals`, and so belong to the engine.
    pub(crate) system_items: u32,
    pub(crate) exprs: Vec<(Expr, Span)>,
    pub(crate) statements: Vec<(Statement, Span)>,
    pub(crate) types: Vec<(TypeExpr, Span)>,
    pub(crate) bodies: Vec<(Body, Span)>,
    pub(crate) case_labels: Vec<(Case, Span)>,
    pub(crate) expr_lists: Lists<ExprId>,
    pub(crate) blocks: Lists<StatementId>,
    pub(crate) cases: Lists<CaseId>,
    pub(crate) parameters: Lists<Parameter>,
    pub(crate) declarators: Lists<Declarator>,
    pub(crate) members: Lists<Declaration>,
    /// Each name that is assigned to, in whole or in part, in any scope.
    pub(crate) assigned: FxHashSet<Name>,
    /// Names in text that could not be parsed, and may have declared them.
    pub(crate) maybe_declared: FxHashSet<Name>,
    pub(crate) has_accessors: bool,
}

impl Tree {
    /// Notes the variable, if any, that an assignment to `target` changes.
    pub(super) fn note_assigned(&mut self, mut target: ExprId) {
        while let Expr::Group(whole) | Expr::Member(whole, _) | Expr::Index(whole, _) =
            self[target].0
        {
            target = whole;
        }
        if let Expr::Name(name) = self[target].0 {
            self.assigned.insert(name);
        }
    }
}

macro_rules! ids {
    ($($id:ident: $node:ident in $field:ident, made by $add:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct $id(NonZeroU32);

        impl std::ops::Index<$id> for Tree {
            type Output = ($node, Span);

            fn index(&self, id: $id) -> &Self::Output {
                &self.$field[id.0.get() as usize - 1]
            }
        }

        impl Tree {
            pub(crate) fn $add(&mut self, span: Span, node: $node) -> $id {
                self.$field.push((node, span));
                $id(NonZeroU32::new(self.$field.len() as u32).expect("just pushed"))
            }
        }
    )*};
}

ids! {
    ExprId: Expr in exprs, made by expr;
    StatementId: Statement in statements, made by statement;
    TypeExprId: TypeExpr in types, made by type_expr;
    BodyId: Body in bodies, made by body;
    CaseId: Case in case_labels, made by case;
}

/// Lists that nest: items wait on a stack until their list is closed.
pub(crate) struct Lists<T> {
    open: Vec<T>,
    closed: Vec<T>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { open: Vec::new(), closed: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    pub(crate) fn push(&mut self, item: T) {
        self.open.push(item);
    }

    pub(super) fn height(&self) -> usize {
        self.open.len()
    }

    /// Makes a list of the items that were pushed since the stack had this height.
    pub(super) fn close(&mut self, height: usize) -> List<T> {
        let start = self.closed.len() as u32;
        self.closed.extend_from_slice(&self.open[height..]);
        self.open.truncate(height);
        List { start, end: self.closed.len() as u32, item: PhantomData }
    }
}

impl<T> std::ops::Index<List<T>> for Lists<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.closed[list.start as usize..list.end as usize]
    }
}
