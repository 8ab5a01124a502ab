//! Declarations, whether global, local or of a struct's members, and their initialisers.

use super::{
    Declaration, Declarator, Expr, ExprId, Ident, Initial, Parameters, Parser, Qualifiers, Shape,
    Token, TypeExprId,
};
use crate::Warning;
use crate::limits::MAX_NESTING;
use crate::names::Name;
use crate::report::Checked;

impl Parser<'_, '_> {
    /// Whether a declaration starts here, and not an expression.
    pub(super) fn at_declaration(&mut self) -> bool {
        if self.qualifier().is_some() {
            return true;
        }
        self.at_type(0)
            && match (self.token, self.peek(1)) {
                (Token::Name(_), Token::OpenParen) => self.at_parameters(1, Token::OpenParen),
                (Token::Name(_), next) => {
                    matches!(next, Token::Name(_) | Token::OpenBrace | Token::STAR)
                        || next == Token::Colon && self.at_type(2)
                }
                _ => true,
            }
    }

    /// After a type's name, whether the `(` this far ahead starts parameters, and not the arguments
    /// of a function of that name. An empty pair does if a name or `follower` comes next.
    pub(super) fn at_parameters(&mut self, distance: usize, follower: Token) -> bool {
        match (self.peek(distance + 1), self.peek(distance + 2)) {
            (Token::CloseParen, next) => matches!(next, Token::Name(_)) || next == follower,
            (Token::Name(word), Token::Name(_) | Token::Dot)
                if Qualifiers::of_word(word.keyword()).is_some() =>
            {
                true
            }
            _ => self.at_type(distance + 1),
        }
    }

    /// The qualifier that the current word is, if more of a declaration follows it.
    fn qualifier(&mut self) -> Option<Qualifiers> {
        let Token::Name(word) = self.token else { return None };
        let qualifier = Qualifiers::of_word(word.keyword())?;
        let has_reason = word != word.keyword() && word.keyword() == Name::DEPRECATED;
        (has_reason || matches!(self.peek(1), Token::Name(_)) || self.at_type(1))
            .then_some(qualifier)
    }

    pub(super) fn qualifiers(&mut self) -> Checked<Qualifiers> {
        let mut all = Qualifiers::NONE;
        while let Some(qualifier) = self.qualifier() {
            all = all.with(qualifier);
            self.advance();
            // Why it is deprecated.
            if self.eat(Token::OpenParen) {
                while matches!(self.token, Token::String(_)) {
                    self.advance();
                }
                self.expect(Token::CloseParen)?;
            }
        }
        Ok(all)
    }

    #[inline(never)]
    pub(super) fn declaration(&mut self) -> Checked<Declaration> {
        let (flags, start, mut qualifiers) = (self.flags, self.span, self.qualifiers()?);
        if self.span == start && !self.at_type(0) {
            return self.expected("a declaration");
        } else if self.function.is_none() {
            qualifiers = qualifiers.with_defaults(flags);
        }
        let base = self.type_expr()?;
        let mut is_function = false;
        let declarators = self.list(
            |tree| &mut tree.declarators,
            |this| {
                while this.token != Token::Semicolon {
                    let (declarator, parameters) = this.declarator(base)?;
                    this.tree.declarators.push(declarator);
                    is_function = parameters.is_some();
                    if qualifiers.has(Qualifiers::TYPEDEF) {
                        this.type_names.insert(declarator.ident.name, parameters);
                    }
                    if !this.eat(Token::Comma) {
                        break;
                    }
                }
                Ok(())
            },
        )?;
        if !self.eat(Token::Semicolon) && !is_function {
            self.excuse_semicolon()?;
        }
        Ok(Declaration { qualifiers, flags, base, declarators })
    }

    /// fteqcc lets a declaration go without its `;`. So do we, if what follows can start afresh.
    fn excuse_semicolon(&mut self) -> Checked {
        let starts_statement = self.function.is_some()
            && matches!(self.token, Token::Name(_) | Token::OpenBrace | Token::CloseBrace);
        if !(starts_statement || self.token.is_end() || self.at_declaration()) {
            return self.expected("`;`");
        }
        let place = self.previous.end();
        self.report().warn(Warning::Malformed, place, "this declaration lacks its `;`".into());
        Ok(())
    }

    /// One name with all that follows it, and its parameters if it is a function.
    fn declarator(&mut self, base: TypeExprId) -> Checked<(Declarator, Option<Parameters>)> {
        let is_pointer = self.eat(Token::STAR);
        let ident = self.ident()?;
        if self.token == Token::Scope {
            return self.unsupported("classes");
        } else if ident.name == Name::END_SYS_GLOBALS && self.tree.system_items == 0 {
            self.tree.system_items = self.tree.items.len() as u32;
        }
        let shape = if is_pointer { Shape::Pointer } else { self.shape()? };
        let parameters = match shape {
            Shape::Plain => self.parameters_of(base),
            Shape::Function(parameters) => Some(parameters),
            Shape::Array(_) | Shape::Pointer => None,
        };
        let has_equals = self.eat(Token::Equals);
        let initial = match (self.token, parameters) {
            (Token::Hash | Token::Colon, Some(_)) => self.builtin()?,
            (Token::OpenBrace | Token::OpenBracket, Some(parameters)) => {
                Initial::Body(self.body(Some(ident.name), parameters)?)
            }
            (Token::Name(Name::ASM), Some(_)) if self.peek(1) == Token::OpenBrace => {
                return self.unsupported("`asm`");
            }
            _ if has_equals => Initial::Value(self.initialiser()?),
            _ => Initial::None,
        };
        Ok((Declarator { ident, shape, initial }, parameters))
    }

    /// What may follow a declared name: a length in brackets, or parameters.
    pub(super) fn shape(&mut self) -> Checked<Shape> {
        if self.token == Token::OpenParen {
            return self.parameters().map(Shape::Function);
        } else if self.token != Token::OpenBracket || self.at_state() {
            return Ok(Shape::Plain);
        }
        self.advance();
        let length = (self.token != Token::CloseBracket).then(|| self.value()).transpose()?;
        self.expect(Token::CloseBracket).and(Ok(Shape::Array(length)))
    }

    /// Whether this `[` starts `[frame, next]`, and not the length of an array.
    fn at_state(&mut self) -> bool {
        let ahead = (1..MAX_NESTING).map(|distance| self.peek(distance));
        ahead
            .take_while(|token| !matches!(token, Token::CloseBracket | Token::OpenParen))
            .any(|token| token == Token::Comma)
    }

    /// `#number`, `#number:name` or `#"name"`.
    fn builtin(&mut self) -> Checked<Initial> {
        self.advance();
        let (number, mut name) = match self.token {
            Token::Number(bits) => (f32::from_bits(bits), None),
            Token::Integer(number) => (number as f32, None),
            Token::String(name) | Token::Name(name) => (0.0, Some(name)),
            _ => return self.expected("a builtin's number"),
        };
        self.advance();
        if self.eat(Token::Colon) {
            name = Some(self.ident()?.name);
        }
        Ok(Initial::Builtin(number, name))
    }

    /// A value, or a list of them in braces.
    pub(super) fn initialiser(&mut self) -> Checked<ExprId> {
        let start = self.span;
        if !self.eat(Token::OpenBrace) {
            return self.value();
        }
        let items = self.nested(|this| {
            this.separated(|tree| &mut tree.expr_lists, Token::CloseBrace, Self::list_item)
        })?;
        Ok(self.add_expr(start, Expr::Braces(items)))
    }

    /// An initialiser, perhaps after `.member =`.
    fn list_item(&mut self) -> Checked<ExprId> {
        if !self.eat(Token::Dot) {
            return self.item_value();
        }
        let Ident { name, span } = self.ident()?;
        self.expect(Token::Equals)?;
        let value = self.item_value()?;
        Ok(self.tree.expr(span, Expr::Designated(name, value)))
    }

    /// Braces within a list hold a function's body if a statement ends in them before a value does.
    fn item_value(&mut self) -> Checked<ExprId> {
        let (start, mut distance, mut parentheses) = (self.span, 1, 0);
        while self.token == Token::OpenBrace {
            match self.peek(distance) {
                Token::OpenParen | Token::OpenBracket => parentheses += 1,
                Token::CloseParen | Token::CloseBracket => parentheses -= 1,
                Token::Comma if parentheses > 0 => {}
                Token::OpenBrace if self.peek(1) != Token::Name(Name::IF) => break,
                Token::Semicolon | Token::OpenBrace => {
                    let list = self.list(|tree| &mut tree.parameters, |_| Ok(()))?;
                    let body =
                        self.body(None, Parameters { list, variadic: false, count: None })?;
                    return Ok(self.add_expr(start, Expr::Function(None, body)));
                }
                Token::Comma | Token::CloseBrace | Token::FileEnd | Token::End => break,
                _ => {}
            }
            distance += 1;
        }
        self.initialiser()
    }
}
