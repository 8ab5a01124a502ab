//! Expressions, grouped by precedence climbing.

use super::{Expr, ExprId, Operator, Parser, Prefix, Token};
use crate::names::Name;
use crate::report::Checked;
use crate::sources::Span;

/// How tightly operators bind, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Logical,
    /// `?:` too.
    Assignment,
    Comparison,
    Sum,
    Product,
    Unary,
}

impl Operator {
    pub(crate) fn level(self) -> Level {
        use Operator::*;
        match self {
            Multiply | Divide | Remainder | Power | Cross => Level::Product,
            BitAnd | BitOr | BitXor | BitClear | ShiftLeft | ShiftRight => Level::Product,
            Add | Subtract => Level::Sum,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => Level::Comparison,
            And | Or => Level::Logical,
        }
    }
}

impl Level {
    fn tighter(self) -> Self {
        match self {
            Self::Logical => Self::Assignment,
            Self::Assignment => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Unary => Self::Unary,
        }
    }
}

impl Parser<'_, '_> {
    /// Adds an expression that runs from `start` to the previous token.
    #[inline]
    pub(super) fn add_expr(&mut self, start: Span, expr: Expr) -> ExprId {
        self.tree.expr(start.to(self.previous), expr)
    }

    /// Values with commas between them.
    pub(super) fn expression(&mut self) -> Checked<ExprId> {
        let (start, mut whole) = (self.span, self.value()?);
        while self.eat(Token::Comma) {
            let second = self.value()?;
            whole = self.add_expr(start, Expr::Sequence(whole, second));
        }
        Ok(whole)
    }

    #[inline]
    pub(super) fn value(&mut self) -> Checked<ExprId> {
        self.operators_from(Level::Logical)
    }

    /// An expression whose operators bind at least as tightly as `least`.
    pub(super) fn operators_from(&mut self, least: Level) -> Checked<ExprId> {
        self.nested(|this| {
            let (start, mut left) = (this.span, this.prefixed()?);
            loop {
                let expr = match this.token {
                    Token::Operator(operator) if operator.level() >= least => {
                        this.advance();
                        Expr::Binary(
                            operator,
                            left,
                            this.operators_from(operator.level().tighter())?,
                        )
                    }
                    // `a-1 & b` is `a + (-1 & b)`.
                    Token::Sign if Level::Sum >= least => {
                        Expr::Binary(Operator::Add, left, this.operators_from(Level::Product)?)
                    }
                    _ if least > Level::Assignment => return Ok(left),
                    Token::Equals => this.assignment(None, left)?,
                    Token::Update(operator) => this.assignment(Some(operator), left)?,
                    Token::Question => this.conditional(left)?,
                    _ => return Ok(left),
                };
                left = this.add_expr(start, expr);
            }
        })
    }

    fn assignment(&mut self, operator: Option<Operator>, target: ExprId) -> Checked<Expr> {
        self.advance();
        self.tree.note_assigned(target);
        Ok(Expr::Assign(operator, target, self.operators_from(Level::Assignment)?))
    }

    /// What follows the `:` runs to the end of the value.
    fn conditional(&mut self, test: ExprId) -> Checked<Expr> {
        self.advance();
        let yes = (self.token != Token::Colon).then(|| self.expression()).transpose()?;
        self.expect(Token::Colon)?;
        Ok(Expr::Conditional(test, yes, self.value()?))
    }

    fn prefixed(&mut self) -> Checked<ExprId> {
        let start = self.span;
        let (prefix, least) = match self.token {
            // These two take in comparisons: `!a == b` is `!(a == b)`.
            Token::Not => (Prefix::Not, Level::Comparison),
            Token::Complement => (Prefix::Complement, Level::Comparison),
            Token::PLUS => (Prefix::Plus, Level::Unary),
            Token::MINUS | Token::Sign => (Prefix::Minus, Level::Unary),
            Token::STAR => (Prefix::Pointee, Level::Unary),
            Token::AMPERSAND => (Prefix::Address, Level::Unary),
            Token::Increment => (Prefix::Step(Operator::Add), Level::Unary),
            Token::Decrement => (Prefix::Step(Operator::Subtract), Level::Unary),
            _ => return self.postfixed(),
        };
        self.advance();
        let operand = self.operators_from(least)?;
        if let Prefix::Step(_) = prefix {
            self.tree.note_assigned(operand);
        }
        Ok(self.add_expr(start, Expr::Prefix(prefix, operand)))
    }

    fn postfixed(&mut self) -> Checked<ExprId> {
        let (start, mut whole) = (self.span, self.operand()?);
        loop {
            let token = self.token;
            let expr = match token {
                // Outside a function, `.float` starts a field after a missing `;`.
                Token::Dot if self.function.is_some() || !self.at_type(1) => {
                    self.advance();
                    Expr::Member(whole, self.member()?)
                }
                Token::OpenBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(Token::CloseBracket).and(Ok(Expr::Index(whole, index)))?
                }
                Token::OpenParen => {
                    self.advance();
                    let closer = Token::CloseParen;
                    Expr::Call(
                        whole,
                        self.separated(|tree| &mut tree.expr_lists, closer, Self::argument)?,
                    )
                }
                Token::Increment | Token::Decrement => {
                    let is_up = self.token == Token::Increment;
                    self.advance();
                    self.tree.note_assigned(whole);
                    Expr::Postfix(if is_up { Operator::Add } else { Operator::Subtract }, whole)
                }
                _ => return Ok(whole),
            };
            whole = self.add_expr(start, expr);
        }
    }

    /// What follows a dot: a name, or an expression in parentheses.
    fn member(&mut self) -> Checked<ExprId> {
        if self.token == Token::OpenParen {
            return self.operand();
        }
        let ident = self.ident()?;
        Ok(self.tree.expr(ident.span, Expr::Name(ident.name)))
    }

    fn argument(&mut self) -> Checked<ExprId> {
        if self.token == Token::Comma {
            return Ok(self.tree.expr(self.span, Expr::Omitted));
        }
        let value = self.value()?;
        // `spawn(class, field: value)`
        if self.token == Token::Colon && !self.type_names.is_empty() {
            self.unsupported("classes")
        } else {
            Ok(value)
        }
    }

    fn operand(&mut self) -> Checked<ExprId> {
        let (token, start) = (self.token, self.span);
        let expr = match token {
            Token::Name(name) if name.keyword().is_intrinsic() => self.intrinsic(name)?,
            Token::Name(name) => self.name(name)?,
            Token::Number(bits) => self.literal(Expr::Number(f32::from_bits(bits))),
            Token::Integer(number) => self.literal(Expr::Integer(number)),
            Token::Vector(parts) => self.literal(Expr::Vector(parts)),
            Token::String(_) => self.strings(),
            Token::OpenParen if self.at_cast() => self.cast()?,
            Token::OpenParen => {
                self.advance();
                let inner = self.expression()?;
                self.expect(Token::CloseParen).and(Ok(Expr::Group(inner)))?
            }
            Token::OpenBracket => {
                self.advance();
                let closer = Token::CloseBracket;
                Expr::Construct(self.separated(|tree| &mut tree.expr_lists, closer, Self::value)?)
            }
            Token::Ellipsis => self.intrinsic(Name::VA_ARG)?,
            Token::Scope => {
                self.advance();
                Expr::Name(self.ident()?.name)
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.add_expr(start, expr))
    }

    fn literal(&mut self, expr: Expr) -> Expr {
        self.advance();
        expr
    }

    #[inline]
    pub(super) fn name(&mut self, name: Name) -> Checked<Expr> {
        self.advance();
        if self.token != Token::Scope {
            return Ok(Expr::Name(name));
        }
        self.advance();
        Ok(Expr::Enumerator(name, self.ident()?.name))
    }
}
