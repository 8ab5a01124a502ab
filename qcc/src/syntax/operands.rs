//! The rarer operands: joined strings, casts, and the forms that only look like calls.

use super::{Expr, Level, Parser, Prefix, Token};
use crate::names::Name;
use crate::report::Checked;

impl Parser<'_, '_> {
    /// The text of the current token, if it is a string or `__FUNC__`.
    fn string(&self) -> Option<Name> {
        match self.token {
            Token::String(text) => Some(text),
            Token::Name(Name::FUNC | Name::FUNC_LOWER) => {
                Some(self.function.as_ref().and_then(|open| open.name).unwrap_or(Name::NO_FUNCTION))
            }
            _ => None,
        }
    }

    /// Strings that stand side by side are one.
    #[inline(never)]
    pub(super) fn strings(&mut self) -> Expr {
        let first = self.string().expect("the caller has seen one");
        self.advance();
        if self.string().is_none() {
            return Expr::String(first);
        }
        let mut text = self.tokens.session.names.text(first).to_vec();
        while let Some(next) = self.string() {
            let more = self.tokens.session.names.text(next);
            text.extend(more);
            self.tokens.spend(more.len(), self.span);
            self.advance();
        }
        Expr::String(self.tokens.session.names.intern(&text))
    }

    /// Whether this `(` starts a cast. `(entity)` does not if it is a variable, with no operand after.
    pub(super) fn at_cast(&mut self) -> bool {
        self.at_type(1)
            && match (self.peek(1), self.peek(2)) {
                (Token::Name(_), Token::CloseParen) => {
                    !matches!(
                        self.peek(3),
                        Token::Operator(_)
                            | Token::Equals
                            | Token::Update(_)
                            | Token::Question
                            | Token::Dot
                            | Token::Comma
                            | Token::Semicolon
                            | Token::CloseParen
                    ) || matches!(self.peek(3), Token::MINUS | Token::AMPERSAND)
                }
                (Token::Name(_), Token::STAR) => {
                    matches!(self.peek(3), Token::CloseParen | Token::STAR)
                }
                (Token::Name(_), Token::OpenParen) => self.at_parameters(2, Token::CloseParen),
                (Token::Name(_), next) => matches!(next, Token::Name(_)),
                (Token::Ellipsis, Token::OpenParen) => false,
                _ => true,
            }
    }

    /// `(type) operand`, `(type) {values}` or `(function type) {statements}`.
    #[inline(never)]
    pub(super) fn cast(&mut self) -> Checked<Expr> {
        self.advance();
        let ty = self.type_expr()?;
        self.expect(Token::CloseParen)?;
        Ok(match (self.token, self.parameters_of(ty)) {
            (Token::OpenBrace, Some(parameters)) => {
                Expr::Function(Some(ty), self.body(None, parameters)?)
            }
            (Token::OpenBrace, None) => Expr::Compound(ty, self.initialiser()?),
            _ => Expr::Prefix(Prefix::Cast(ty), self.operators_from(Level::Unary)?),
        })
    }

    /// A word that is a form of its own when the right token follows, and otherwise a plain name.
    #[inline(never)]
    pub(super) fn intrinsic(&mut self, word: Name) -> Checked<Expr> {
        let (keyword, has_parenthesis) = (word.keyword(), self.peek(1) == Token::OpenParen);
        let is_prefix = has_parenthesis || matches!(self.peek(1), Token::Name(_));
        match keyword {
            Name::FUNC | Name::FUNC_LOWER => return Ok(self.strings()),
            Name::SIZEOF | Name::LENGTH_OF if is_prefix => {}
            Name::VA_ARG if has_parenthesis => {}
            _ => return self.name(word),
        }
        self.advance();
        if keyword == Name::VA_ARG {
            self.function.iter_mut().for_each(|open| open.reads_varargs = true);
            self.advance();
            let index = self.value()?;
            let ty = self.expect(Token::Comma).and_then(|()| self.type_expr())?;
            return self.expect(Token::CloseParen).and(Ok(Expr::Vararg(index, ty)));
        } else if keyword == Name::SIZEOF && has_parenthesis && self.at_type(1) {
            self.advance();
            let ty = self.type_expr()?;
            return self.expect(Token::CloseParen).and(Ok(Expr::SizeOfType(ty)));
        }
        let prefix = if keyword == Name::SIZEOF { Prefix::SizeOf } else { Prefix::LengthOf };
        Ok(Expr::Prefix(prefix, self.operators_from(Level::Unary)?))
    }
}
