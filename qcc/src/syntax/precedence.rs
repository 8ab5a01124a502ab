//! How operators group.
//!
//! The grammar reads an expression as a flat run of operands and operators, and this table groups
//! it. That is because QuakeC's `!` binds loosely on its right yet may stand anywhere (`a * !b + c`
//! is `a * !(b + c)`), which layered grammar rules cannot say.

use super::tree::{Expr, ExprId, Operator, Prefix, Tree};
use crate::sources::Span;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// What follows the `:` of a conditional runs to the end of the expression.
    Rest,
    Logical,
    Assignment,
    /// What `!` and `~` take in.
    Negated,
    Comparison,
    Sum,
    Product,
    Unary,
}

impl Operator {
    pub(crate) fn level(self) -> Level {
        use Operator::*;
        match self {
            Multiply | Divide | Remainder | ShiftLeft | ShiftRight => Level::Product,
            BitAnd | BitOr | BitXor | BitClear => Level::Product,
            Add | Subtract => Level::Sum,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => Level::Comparison,
            And | Or => Level::Logical,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Infix {
    Binary(Operator),
    Assign(Option<Operator>),
    /// `? a :`
    Conditional(ExprId),
}

/// An operator that waits for its right operand.
#[derive(Clone, Copy)]
enum Waiting {
    Prefix(u32, Prefix),
    Infix(ExprId, Infix),
}

impl Waiting {
    /// Whether an operand between this and `next` belongs to this.
    fn binds_before(self, next: Infix) -> bool {
        let own = match self {
            Self::Prefix(_, Prefix::Not | Prefix::Complement) => Level::Negated,
            Self::Prefix(..) => Level::Unary,
            Self::Infix(_, Infix::Binary(operator)) => operator.level(),
            Self::Infix(_, Infix::Assign(_)) => Level::Assignment,
            Self::Infix(_, Infix::Conditional(_)) => Level::Rest,
        };
        match next {
            Infix::Binary(operator) => own >= operator.level(),
            Infix::Assign(_) | Infix::Conditional(_) => own > Level::Assignment,
        }
    }
}

/// The waiting operators of all unfinished expressions. Each knows the height at which its own start.
#[derive(Default)]
pub(crate) struct Operators(Vec<Waiting>);

impl Operators {
    pub(crate) fn height(&self) -> u32 {
        self.0.len() as u32
    }

    pub(crate) fn prefix(&mut self, start: u32, prefix: Prefix) {
        self.0.push(Waiting::Prefix(start, prefix));
    }

    pub(crate) fn infix(&mut self, tree: &mut Tree, base: u32, operand: ExprId, infix: Infix) {
        let left = self.group(tree, base, operand, |waiting| waiting.binds_before(infix));
        self.0.push(Waiting::Infix(left, infix));
    }

    pub(crate) fn finish(&mut self, tree: &mut Tree, base: u32, operand: ExprId) -> ExprId {
        self.group(tree, base, operand, |_| true)
    }

    fn group(
        &mut self,
        tree: &mut Tree,
        base: u32,
        mut right: ExprId,
        binds: impl Fn(Waiting) -> bool,
    ) -> ExprId {
        while self.height() > base
            && let Some(waiting) = self.0.pop_if(|waiting| binds(*waiting))
        {
            let (start, expr) = match waiting {
                Waiting::Prefix(start, prefix) => (start, Expr::Prefix(prefix, right)),
                Waiting::Infix(left, infix) => {
                    let expr = match infix {
                        Infix::Binary(operator) => Expr::Binary(operator, left, right),
                        Infix::Assign(operator) => Expr::Assign(operator, left, right),
                        Infix::Conditional(middle) => Expr::Conditional(left, middle, right),
                    };
                    (tree[left].1.start, expr)
                }
            };
            right = tree.operation(Span::new(start, tree[right].1.end), expr);
        }
        right
    }
}

impl Tree {
    /// Adds an expression, and notes the name that it assigns to, if any.
    pub(crate) fn operation(&mut self, span: Span, expr: Expr) -> ExprId {
        if let Expr::Assign(_, mut target, _)
        | Expr::Prefix(Prefix::Step(_), mut target)
        | Expr::Postfix(_, mut target) = expr
        {
            while let Expr::Group(whole) | Expr::Member(whole, _) | Expr::Index(whole, _) =
                self[target].0
            {
                target = whole;
            }
            if let Expr::Name(name) = self[target].0 {
                self.assigned.insert(name);
            }
        }
        self.expr(span.start, expr, span.end)
    }
}
