//! The filter between the preprocessor and the parser.
//!
//! Words that became keywords after 1996 are names in older mods (`break` is one of id's builtins),
//! so each is a keyword only among the right neighbours. The names of types are told apart here too.

use super::token::Token;
use super::tree::{Basic, Qualifiers};
use crate::names::Name;
use crate::preprocess::Tokens;
use crate::sources::Span;
use crate::{Session, Warning};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

pub(super) struct Keywords<'a, 'r> {
    pub(super) tokens: Tokens<'a, 'r>,
    /// Tokens that have been read ahead, as the preprocessor gave them.
    ahead: VecDeque<(Token, Span)>,
    /// The token that was given last, and the one before it.
    pub(super) last: (Token, Span),
    pub(super) before_last: (Token, Span),
    /// How many braces are open, and how many parentheses in this statement.
    pub(super) braces: u32,
    pub(super) parentheses: u32,
    /// How many are yet to come in the head of a `for`.
    header_semicolons: u32,
    in_initialiser: bool,
    /// A `struct`, `enum` or `typedef` has been seen.
    has_own_types: bool,
    type_names: FxHashSet<Name>,
    /// Within a `typedef`, how many braces were open at its start, and the names that it declares.
    typedef: Option<(u32, Vec<Name>)>,
}

impl<'a, 'r> Keywords<'a, 'r> {
    pub(super) fn new(tokens: Tokens<'a, 'r>) -> Self {
        let start = (Token::Semicolon, Span::NOWHERE);
        Self {
            tokens,
            ahead: VecDeque::new(),
            last: start,
            before_last: start,
            braces: 0,
            parentheses: 0,
            header_semicolons: 0,
            in_initialiser: false,
            has_own_types: false,
            type_names: FxHashSet::default(),
            typedef: None,
        }
    }

    #[inline]
    pub(super) fn next(&mut self) -> (Token, Span) {
        let (mut token, span) = self.ahead.pop_front().unwrap_or_else(|| self.tokens.next());
        match token {
            Token::Name(name) if name.is_reserved() => token = self.keyword(name, span),
            Token::Name(_) if self.in_initialiser && self.lacks_semicolon(span) => {
                self.ahead.push_front((token, span));
                (token, self.in_initialiser) = (Token::Semicolon, false);
            }
            Token::Name(name) if self.has_own_types => token = self.type_or_name(name),
            Token::Minus => token = self.minus(span),
            Token::Equals if self.parentheses == 0 => {
                self.in_initialiser = matches!(self.before_last.0, Token::Basic(_))
            }
            Token::OpenParen => self.parentheses += 1,
            Token::CloseParen => self.parentheses = self.parentheses.saturating_sub(1),
            Token::OpenBrace => {
                (self.braces, self.parentheses, self.in_initialiser) = (self.braces + 1, 0, false)
            }
            Token::CloseBrace => {
                (self.braces, self.parentheses) = (self.braces.saturating_sub(1), 0)
            }

            Token::Semicolon => {
                self.in_initialiser = false;
                match self.header_semicolons.checked_sub(1) {
                    Some(left) => self.header_semicolons = left,
                    None => self.parentheses = 0,
                }
                if let Some((_, names)) = self.typedef.take_if(|(braces, _)| *braces == self.braces)
                {
                    self.type_names.extend(names);
                }
            }
            _ => {}
        }
        self.before_last = std::mem::replace(&mut self.last, (token, span));
        self.last
    }

    pub(super) fn peek(&mut self, distance: usize) -> (Token, Span) {
        while self.ahead.len() <= distance {
            self.ahead.push_back(self.tokens.next());
        }
        self.ahead[distance]
    }

    /// Whether the last token surely ends an operand. A `)` may end a cast instead.
    fn after_operand(&self) -> bool {
        matches!(
            self.last.0,
            Token::Name(_) | Token::Number(_) | Token::Vector(_) | Token::String(_)
        )
    }

    /// fteqcc lets an initialiser end at the end of its line, and a released game relies on it.
    #[inline(never)]
    fn lacks_semicolon(&mut self, next: Span) -> bool {
        let (end, is_whole) = (self.last.1.end, self.after_operand() && self.parentheses == 0);
        let Session { sources, report, .. } = self.tokens.session;
        let lacks = is_whole && !sources.line_at(end).1.contains(&next.start);
        if lacks {
            report.warn(
                Warning::Malformed,
                Span::new(end, end),
                "this declaration lacks its `;`".into(),
            );
        }
        lacks
    }

    /// A minus sign that touches a number is part of it, so `a-1 & b` is `a + (-1 & b)`.
    #[inline(never)]
    fn minus(&mut self, span: Span) -> Token {
        let is_binary =
            self.after_operand() || matches!(self.last.0, Token::CloseBracket | Token::CloseParen);
        match self.peek(0) {
            (Token::Number(number), digits)
                if is_binary
                    && digits.start == span.end
                    && matches!(self.tokens.session.sources.text(digits), [b'0'..=b'9', ..]) =>
            {
                self.ahead[0].0 = Token::number(0.0 - number.get());
                Token::Plus
            }
            _ => Token::Minus,
        }
    }

    fn type_or_name(&mut self, name: Name) -> Token {
        match (self.last.0, &mut self.typedef) {
            (Token::Struct | Token::Enum | Token::Class, _) => _ = self.type_names.insert(name),
            _ if self.type_names.contains(&name) => {
                return Token::TypeName(name);
            }
            (Token::OpenBracket, _) | (_, None) => {}
            (_, Some((braces, names))) => {
                names.extend((*braces == self.braces && self.parentheses == 0).then_some(name));
            }
        }
        Token::Name(name)
    }

    #[inline(never)]
    fn keyword(&mut self, name: Name, span: Span) -> Token {
        use Token as T;
        self.has_own_types |= matches!(name, Name::STRUCT | Name::ENUM | Name::TYPEDEF);
        let (before, after) = (self.last.0, self.peek(0).0);
        let starts_statement = self.braces > 0
            && matches!(
                before,
                T::Semicolon
                    | T::OpenBrace
                    | T::CloseBrace
                    | T::CloseParen
                    | T::Colon
                    | T::Else
                    | T::Do
            );
        let is_declared = matches!(before, T::Basic(_) | T::TypeName(_));
        let before_type = matches!(after, T::Basic(_) | T::Name(_) | T::Qualifier(_))
            || after == T::Dot && matches!(self.peek(1).0, T::Basic(_) | T::Dot);
        let heads_definition =
            !is_declared && matches!(after, T::Name(_) | T::OpenBrace | T::Colon);
        let feature = match name {
            _ if is_declared => None,
            Name::CLASS if before == T::Enum => return T::Class,
            Name::CLASS if matches!(after, T::Name(_)) => Some("classes"),
            Name::ACCESSOR if matches!(after, T::Name(_)) => Some("accessors"),
            Name::GOTO if matches!(after, T::Name(_)) => Some("`goto`"),
            Name::UNION if heads_definition => Some("unions"),
            Name::ENUMFLAGS if heads_definition => Some("`enumflags`"),
            Name::SIZEOF if after == T::OpenParen => Some("`sizeof`"),
            Name::INOUT | Name::OUT => Some("`__inout` and `__out` parameters"),
            Name::NULL => Some("`__NULL__`"),
            _ => None,
        };
        if let Some(feature) = feature {
            self.tokens.session.report.unsupported(span, feature);
            return T::Invalid;
        }
        match (name, after) {
            (Name::FOR, T::OpenParen) if starts_statement => {
                self.header_semicolons = 2;
                T::For
            }
            (Name::SWITCH, T::OpenParen) if starts_statement => T::Switch,
            (Name::BREAK, T::Semicolon) if starts_statement => T::Break,
            (Name::CONTINUE, T::Semicolon) if starts_statement => T::Continue,
            (Name::DEFAULT, T::Colon) if starts_statement => T::Default,
            (Name::CASE, T::Equals | T::Update(_) | T::Dot | T::Semicolon) => T::Name(name),
            (Name::CASE, _) if starts_statement => T::Case,
            (Name::STRUCT, _) if heads_definition => T::Struct,
            (Name::ENUM, _) if heads_definition => T::Enum,
            (Name::VARIANT, _) => T::Basic(Basic::Variant),
            (Name::INT, _) if !is_declared && self.is_int_type(before, after) => {
                T::Basic(Basic::Int)
            }
            _ if before_type && let Some(qualifier) = qualifier(name) => {
                if name == Name::TYPEDEF {
                    self.typedef = Some((self.braces, Vec::new()));
                }
                T::Qualifier(qualifier)
            }
            _ => T::Name(name),
        }
    }

    fn is_int_type(&mut self, before: Token, after: Token) -> bool {
        match after {
            Token::Name(_) | Token::OpenBrace => before != Token::CloseParen,
            Token::CloseParen if self.braces > 0 => {
                let operand = self.peek(1).0;
                before == Token::OpenParen
                    && matches!(operand, Token::Name(_) | Token::Number(_) | Token::OpenParen)
            }
            Token::OpenParen | Token::CloseParen | Token::Comma | Token::Star => {
                self.braces == 0 && before != Token::CloseParen
            }
            _ => false,
        }
    }
}

fn qualifier(name: Name) -> Option<Qualifiers> {
    Some(match name {
        Name::CONST => Qualifiers::CONST,
        Name::VAR => Qualifiers::VAR,
        Name::STATIC => Qualifiers::STATIC,
        Name::NOSAVE => Qualifiers::NOSAVE,
        Name::OPTIONAL => Qualifiers::OPTIONAL,
        Name::WRAP => Qualifiers::WRAP,
        Name::TYPEDEF => Qualifiers::TYPEDEF,
        Name::INLINE | Name::NOREF | Name::USED | Name::UNUSED => Qualifiers::NONE,
        _ => return None,
    })
}
