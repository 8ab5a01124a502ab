//! Types as they are written: names, fields, pointers, functions, structs and enums.

use super::recovery::count_brace;
use super::{
    Basic, Declarator, Initial, Parameter, Parameters, Parser, Qualifiers, Shape, Token, TypeExpr,
    TypeExprId,
};
use crate::names::Name;
use crate::report::Checked;
use crate::sources::Span;

fn basic(word: Name) -> Option<Basic> {
    Some(match word {
        Name::VOID => Basic::Void,
        Name::FLOAT | Name::BOOLEAN_FLOAT => Basic::Float,
        Name::VECTOR => Basic::Vector,
        Name::STRING => Basic::String,
        Name::ENTITY => Basic::Entity,
        Name::INT | Name::INTEGER | Name::UNSIGNED | Name::UINT | Name::BOOLEAN_INT => Basic::Int,
        Name::VARIANT => Basic::Variant,
        Name::DOUBLE | Name::INT64 | Name::UINT64 => Basic::Wide,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// Whether a type may start this far ahead. A variable may have a type's name all the same.
    pub(super) fn at_type(&mut self, distance: usize) -> bool {
        match self.peek(distance) {
            Token::Name(word) => match word.keyword() {
                Name::STRUCT | Name::UNION | Name::ENUM | Name::ENUMFLAGS => {
                    let next = self.peek(distance + 1);
                    matches!(next, Token::Name(_) | Token::OpenBrace | Token::Colon)
                }
                Name::CLASS | Name::ACCESSOR => matches!(self.peek(distance + 1), Token::Name(_)),
                keyword if basic(keyword).is_some() || self.type_names.contains_key(&word) => true,
                // With `#pragma autoproto`, a body may name a type that is defined further on.
                keyword => {
                    self.tokens.pragmas.autoproto
                        && self.function.is_some()
                        && !keyword.starts_statement()
                        && Qualifiers::of_word(keyword).is_none()
                        && matches!(self.peek(distance + 1), Token::Name(_))
                        && matches!(
                            self.peek(distance + 2),
                            Token::Equals | Token::Semicolon | Token::Comma | Token::OpenBracket
                        )
                }
            },
            Token::Dot | Token::Range | Token::Ellipsis => {
                !matches!(self.peek(distance + 1), Token::Name(_) | Token::OpenParen)
                    || self.at_type(distance + 1)
            }
            _ => false,
        }
    }

    pub(super) fn type_expr(&mut self) -> Checked<TypeExprId> {
        self.nested(|this| {
            let start = this.span;
            let dots = [Token::Dot, Token::Range, Token::Ellipsis];
            if let Some(more) = dots.iter().position(|&dots| dots == this.token) {
                this.advance();
                let held = this.type_expr()?;
                return Ok(
                    (0..=more).fold(held, |held, _| this.add_type(start, TypeExpr::Field(held)))
                );
            }
            if this.token == Token::Name(Name::CONST) && this.at_type(1) {
                this.advance();
            }
            let named = this.named_type()?;
            let mut ty = this.add_type(start, named);
            while this.eat(Token::STAR) {
                ty = this.add_type(start, TypeExpr::Pointer(ty));
            }
            while this.token == Token::OpenParen {
                let parameters = this.parameters()?;
                ty = this.add_type(start, TypeExpr::Function(ty, parameters));
            }
            Ok(ty)
        })
    }

    fn add_type(&mut self, start: Span, ty: TypeExpr) -> TypeExprId {
        self.tree.type_expr(start.to(self.previous), ty)
    }

    fn named_type(&mut self) -> Checked<TypeExpr> {
        let (Token::Name(word), true) = (self.token, self.at_type(0)) else {
            return self.expected("a type");
        };
        self.advance();
        Ok(match word.keyword() {
            _ if self.type_names.contains_key(&word) => TypeExpr::Named(word),
            Name::STRUCT => self.struct_type(false)?,
            Name::UNION => self.struct_type(true)?,
            Name::ENUM => self.enum_type(false)?,
            Name::ENUMFLAGS => self.enum_type(true)?,
            Name::CLASS => self.class_type()?,
            Name::ACCESSOR => self.accessor_type()?,
            keyword => {
                if keyword == Name::UNSIGNED {
                    self.eat_word(Name::INT);
                }
                basic(keyword).map_or(TypeExpr::Named(word), TypeExpr::Basic)
            }
        })
    }

    /// The parameters of a function type, if `ty` is one.
    pub(super) fn parameters_of(&self, ty: TypeExprId) -> Option<Parameters> {
        match self.tree[ty].0 {
            TypeExpr::Function(_, parameters) => Some(parameters),
            TypeExpr::Named(name) => self.type_names.get(&name).copied().flatten(),
            _ => None,
        }
    }

    pub(super) fn parameters(&mut self) -> Checked<Parameters> {
        self.expect(Token::OpenParen)?;
        let mut variadic = false;
        let list = self.list(
            |tree| &mut tree.parameters,
            |this| {
                if this.token == Token::Name(Name::VOID) && this.peek(1) == Token::CloseParen {
                    this.advance();
                }
                while this.token != Token::CloseParen && !variadic {
                    if this.token != Token::Ellipsis || this.at_type(1) {
                        let parameter = this.parameter()?;
                        // In `(string...)`, the type is that of the arguments that follow.
                        if parameter.ident.is_some() || this.token != Token::Ellipsis {
                            this.tree.parameters.push(parameter);
                        }
                    }
                    variadic = this.eat(Token::Ellipsis);
                    if !this.eat(Token::Comma) {
                        break;
                    }
                }
                Ok(())
            },
        )?;
        let count = if variadic { self.optional_ident() } else { None };
        self.expect(Token::CloseParen).and(Ok(Parameters { list, variadic, count }))
    }

    fn parameter(&mut self) -> Checked<Parameter> {
        let (mut qualifiers, ty) = (self.qualifiers()?, self.type_expr()?);
        if self.eat(Token::AMPERSAND) {
            qualifiers = qualifiers.with(Qualifiers::INOUT);
        }
        let (ident, shape) = (self.optional_ident(), self.shape()?);
        let default = self.eat(Token::Equals).then(|| self.value()).transpose()?;
        Ok(Parameter { qualifiers, ty, ident, shape, default })
    }

    /// `: type`
    fn base_type(&mut self) -> Checked<Option<TypeExprId>> {
        self.eat(Token::Colon).then(|| self.type_expr()).transpose()
    }

    fn struct_type(&mut self, is_union: bool) -> Checked<TypeExpr> {
        let ident = self.optional_ident();
        self.type_names.extend(ident.map(|ident| (ident.name, None)));
        let parent = self.base_type()?;
        if let Some(ident) = ident.filter(|_| self.token != Token::OpenBrace) {
            return Ok(TypeExpr::Named(ident.name));
        }
        self.expect(Token::OpenBrace)?;
        let members = self.list(
            |tree| &mut tree.members,
            |this| {
                while !this.eat(Token::CloseBrace) {
                    if !this.eat(Token::Semicolon) {
                        let member = this.declaration()?;
                        this.tree.members.push(member);
                    }
                }
                Ok(())
            },
        )?;
        Ok(TypeExpr::Struct { ident, is_union, parent, members })
    }

    fn enum_type(&mut self, doubles: bool) -> Checked<TypeExpr> {
        let scoped = self.eat_word(Name::CLASS);
        // An older way to give the members' type: `enum float {`.
        let is_typed = matches!(self.token, Token::Name(word) if basic(word).is_some());
        let older_base = is_typed.then(|| self.type_expr()).transpose()?;
        let ident = self.optional_ident();
        self.type_names.extend(ident.map(|ident| (ident.name, None)));
        let base = self.base_type()?.or(older_base);
        if let Some(ident) = ident.filter(|_| self.token != Token::OpenBrace) {
            return Ok(TypeExpr::Named(ident.name));
        }
        self.expect(Token::OpenBrace)?;
        let members = self.separated(
            |tree| &mut tree.declarators,
            Token::CloseBrace,
            |this| {
                let ident = this.ident()?;
                let value = this.eat(Token::Equals).then(|| this.value()).transpose()?;
                let initial = value.map_or(Initial::None, Initial::Value);
                Ok(Declarator { ident, shape: Shape::Plain, initial })
            },
        )?;
        Ok(TypeExpr::Enum { ident, base, scoped, doubles, members })
    }

    /// A class is refused where it is used. One that has code is used, as a map may spawn it.
    fn class_type(&mut self) -> Checked<TypeExpr> {
        let ident = self.ident()?;
        self.type_names.insert(ident.name, None);
        self.base_type()?;
        if self.skip_members()? {
            self.report().unsupported(ident.span, "classes");
        }
        let class = self.tree.type_expr(ident.span, TypeExpr::Basic(Basic::Class));
        Ok(TypeExpr::Alias(ident, class))
    }

    /// An accessor is taken for its base type, and its members are refused where they are used.
    fn accessor_type(&mut self) -> Checked<TypeExpr> {
        let ident = self.ident()?;
        let base = self.base_type()?;
        self.type_names.insert(ident.name, None);
        self.tree.has_accessors |= self.token == Token::OpenBrace;
        self.skip_members()?;
        Ok(base.map_or(TypeExpr::Named(ident.name), |base| TypeExpr::Alias(ident, base)))
    }

    /// Passes over a pair of braces, if there is one, and says whether it held another.
    fn skip_members(&mut self) -> Checked<bool> {
        let (mut braces, mut has_code) = (0, false);
        while braces > 0 || self.token == Token::OpenBrace {
            if self.token.is_end() {
                return self.expected("`}`");
            }
            braces = count_brace(braces, self.token);
            has_code |= braces > 1;
            self.advance();
        }
        Ok(has_code)
    }
}
