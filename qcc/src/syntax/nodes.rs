//! The kinds of node in the syntax tree.

use super::{BodyId, CaseId, ExprId, Flags, List, Qualifiers, StatementId, TypeExprId};
use crate::names::Name;
use crate::sources::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub(crate) name: Name,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expr {
    Number(f32),
    /// `5i`. `__NULL__` is `0i`.
    Integer(i32),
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
    /// `.member = a`, within such braces.
    Designated(Name, ExprId),
    /// `(type) {a, b, c}`
    Compound(TypeExprId, ExprId),
    /// `(type) {statements}`, a function with no name. Within a list it needs no type.
    Function(Option<TypeExprId>, BodyId),
    SizeOfType(TypeExprId),
    /// `va_arg(index, type)`
    Vararg(ExprId, TypeExprId),
    /// The middle argument of `f(a, , c)`, which takes its default.
    Omitted,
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
    /// `a ? b : c`, or `a ?: c`.
    Conditional(ExprId, Option<ExprId>, ExprId),
    /// `a, b`
    Sequence(ExprId, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Prefix {
    Plus,
    Minus,
    Not,
    /// The `not` of `if not (a)`. Unlike `!`, it is the exact opposite of `if`.
    Untrue,
    Complement,
    SizeOf,
    LengthOf,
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
    /// `*^`
    Power,
    /// `><`
    Cross,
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
    /// One that has a syntax error.
    Invalid,
    /// A pragma has changed the flags.
    Flags(Flags),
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
    /// Its `cases` may lie at any depth in its body.
    Switch {
        value: ExprId,
        body: List<StatementId>,
        cases: List<CaseId>,
    },
    Case(CaseId),
    Label(Ident),
    Goto(Ident),
    Break,
    Continue,
    Return(Option<ExprId>),
    /// `return = a`, which says what a later `return;` gives.
    SetResult(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum State {
    /// `[frame, next]`
    Next { frame: ExprId, next: ExprId },
    /// `[++ first .. last]`, from Hexen II.
    Cycle { first: ExprId, last: ExprId },
}

/// `case value:`, `case value .. last:`, or with neither, `default:`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub(crate) value: Option<ExprId>,
    pub(crate) last: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub(crate) parameters: Parameters,
    pub(crate) state: Option<State>,
    pub(crate) block: StatementId,
    pub(crate) flags: Flags,
    /// It holds an [`Expr::Vararg`].
    pub(crate) reads_varargs: bool,
    /// It holds a [`Statement::SetResult`].
    pub(crate) assigns_result: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) qualifiers: Qualifiers,
    pub(crate) flags: Flags,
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
    /// `*name`
    Pointer,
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
    Body(BodyId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeExpr {
    Basic(Basic),
    Named(Name),
    Field(TypeExprId),
    Pointer(TypeExprId),
    Function(TypeExprId, Parameters),
    /// Gives a type a new name, as `accessor` and `class` do.
    Alias(Ident, TypeExprId),
    Struct {
        ident: Option<Ident>,
        is_union: bool,
        parent: Option<TypeExprId>,
        members: List<Declaration>,
    },
    /// The members of a `scoped` one are only known as `Type::member`.
    Enum {
        ident: Option<Ident>,
        base: Option<TypeExprId>,
        scoped: bool,
        /// It is an `enumflags`: each member is twice the one before.
        doubles: bool,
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
    /// A 64-bit number. This and a class can be declared, but not used.
    Wide,
    Class,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    pub(crate) list: List<Parameter>,
    pub(crate) variadic: bool,
    /// In `(... count)`, the name for how many further arguments there are.
    pub(crate) count: Option<Ident>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) qualifiers: Qualifiers,
    pub(crate) ty: TypeExprId,
    pub(crate) ident: Option<Ident>,
    pub(crate) shape: Shape,
    pub(crate) default: Option<ExprId>,
}
