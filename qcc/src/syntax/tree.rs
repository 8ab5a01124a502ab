//! The syntax tree. Nodes lie in flat vectors and name each other by index, so the tree is cheap to
//! build, and dropping it does not recurse.

use crate::names::Name;
use crate::sources::Span;
use rustc_hash::FxHashSet;
use std::{marker::PhantomData, num::NonZeroU32};

#[derive(Default)]
pub(crate) struct Tree {
    /// The declarations at the top level.
    pub(crate) items: Vec<Declaration>,
    /// The position at which the last of them ends.
    pub(crate) items_end: u32,
    pub(crate) exprs: Vec<(Expr, Span)>,
    pub(crate) statements: Vec<(Statement, Span)>,
    pub(crate) types: Vec<(TypeExpr, Span)>,
    pub(crate) expr_lists: Lists<ExprId>,
    pub(crate) blocks: Lists<StatementId>,
    pub(crate) parameters: Lists<Parameter>,
    pub(crate) declarators: Lists<Declarator>,
    pub(crate) members: Lists<Declaration>,
    /// Each name that is assigned to, in whole or in part, in any scope.
    pub(crate) assigned: FxHashSet<Name>,
    /// Names in text that could not be parsed, and may have declared them.
    pub(crate) doubtful: FxHashSet<Name>,
}

macro_rules! ids {
    ($($id:ident: $node:ident in $field:ident, made by $add:ident;)*) => {$(
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $id(NonZeroU32);

        impl std::ops::Index<$id> for Tree {
            type Output = ($node, Span);

            fn index(&self, id: $id) -> &Self::Output {
                &self.$field[id.0.get() as usize - 1]
            }
        }

        impl Tree {
            pub(crate) fn $add(&mut self, start: u32, node: $node, end: u32) -> $id {
                self.$field.push((node, Span::new(start, end)));
                $id(NonZeroU32::new(self.$field.len() as u32).expect("just pushed"))
            }
        }
    )*};
}

ids! {
    ExprId: Expr in exprs, made by expr;
    StatementId: Statement in statements, made by statement;
    TypeExprId: TypeExpr in types, made by type_expr;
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

    /// Makes a list of the last `count` items that were pushed.
    pub(crate) fn close(&mut self, count: u32) -> List<T> {
        let start = self.closed.len() as u32;
        let first = self.open.len() - count as usize;
        self.closed.extend_from_slice(&self.open[first..]);
        self.open.truncate(first);
        List { start, end: start + count, item: PhantomData }
    }
}

impl<T> std::ops::Index<List<T>> for Lists<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.closed[list.start as usize..list.end as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub(crate) name: Name,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expr {
    Number(f32),
    Vector(Name),
    String(Name),
    Name(Name),
    /// `Type::member`
    Enumerator(Name, Name),
    /// `(a)`, which is kept so that warnings can tell it from `a`.
    Group(ExprId),
    /// `[a, b, c]`
    Construct(List<ExprId>),
    /// `{a, b, c}`, as an initialiser.
    Braces(List<ExprId>),
    /// `a.b` or `a.(b)`
    Member(ExprId, ExprId),
    Index(ExprId, ExprId),
    Call(ExprId, List<ExprId>),
    Prefix(Prefix, ExprId),
    /// `a++` or `a--`
    Postfix(Operator, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// `a = b`, or `a += b` and the like.
    Assign(Option<Operator>, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    /// `a, b`
    Sequence(ExprId, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Prefix {
    Plus,
    Minus,
    Not,
    Complement,
    /// `*a`
    Pointee,
    /// `&a`
    Address,
    /// `++a` or `--a`
    Step(Operator),
    Cast(TypeExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Operator {
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    BitClear,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Statement {
    Empty,
    Expr(ExprId),
    Declaration(Declaration),
    Block(List<StatementId>),
    If(ExprId, StatementId, Option<StatementId>),
    /// `while` too.
    For {
        start: Option<StatementId>,
        test: Option<ExprId>,
        step: Option<ExprId>,
        body: StatementId,
    },
    DoWhile(StatementId, ExprId),
    Switch(ExprId, List<StatementId>),
    /// `case a:`, or `default:`.
    Case(Option<ExprId>),
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) qualifiers: Qualifiers,
    pub(crate) base: TypeExprId,
    pub(crate) declarators: List<Declarator>,
}

/// One name of a declaration, with what follows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    pub(crate) ident: Ident,
    pub(crate) shape: Shape,
    pub(crate) initial: Initial,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Plain,
    /// `name[length]`, or `name[]`.
    Array(Option<ExprId>),
    /// `name(parameters)`
    Function(Parameters),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Initial {
    None,
    Value(ExprId),
    /// `#number` or `#number:name`
    Builtin(f32, Option<Name>),
    /// A block, after any `[frame, next]`.
    Body(Option<ExprId>, StatementId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeExpr {
    Basic(Basic),
    Named(Name),
    Field(TypeExprId),
    Pointer(TypeExprId),
    Function(TypeExprId, Parameters),
    Struct(Option<Ident>, List<Declaration>),
    /// The members of a `scoped` one are only known as `Type::member`.
    Enum {
        ident: Option<Ident>,
        scoped: bool,
        members: List<Declarator>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Basic {
    Void,
    Float,
    Vector,
    String,
    Entity,
    Int,
    Variant,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    pub(crate) list: List<Parameter>,
    pub(crate) variadic: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) qualifiers: Qualifiers,
    pub(crate) ty: TypeExprId,
    pub(crate) ident: Option<Ident>,
    pub(crate) default: Option<ExprId>,
}

/// A set of the words that may stand before a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Qualifiers(u32);

impl Qualifiers {
    /// Also for the words that change nothing, such as `local` and `inline`.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const CONST: Self = Self(1);
    pub(crate) const VAR: Self = Self(2);
    pub(crate) const STATIC: Self = Self(4);
    pub(crate) const NOSAVE: Self = Self(8);
    pub(crate) const OPTIONAL: Self = Self(16);
    pub(crate) const WRAP: Self = Self(32);
    pub(crate) const TYPEDEF: Self = Self(64);

    pub(crate) fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}
