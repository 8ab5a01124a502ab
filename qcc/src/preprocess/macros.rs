//! `#define`, and the table of macros.

use super::Tokens;
use crate::limits::MAX_NESTING;
use crate::names::{Name, Names};
use crate::report::{Checked, Report};
use crate::sources::Span;
use crate::syntax::Token;
use std::rc::Rc;

/// Fixed, so that the same source always gives the same program.
const FIXED_STRINGS: [(&str, &str); 8] = [
    ("__DATE__", "Jan 01 1970"),
    ("__TIME__", "00:00:00"),
    ("__QCCVER__", "pegasus"),
    ("__GITURL__", ""),
    ("__GITHASH__", ""),
    ("__GITDESC__", ""),
    ("__GITDATE__", "1970-01-01"),
    ("__GITDATETIME__", "1970-01-01 00:00:00 +0000"),
];

#[derive(Clone, Default)]
pub(super) struct Macro {
    /// How many named parameters it has, if it is written with parentheses.
    pub(super) arity: Option<usize>,
    /// It takes further arguments, which count as one more.
    pub(super) variadic: bool,
    pub(super) parameters: Vec<Name>,
    /// Each piece, and where it is written.
    pub(super) body: Vec<(Piece, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Piece {
    Token(Token),
    Argument(usize),
    /// `#parameter`
    Quoted(usize),
    /// `__VA_COUNT__`
    ArgumentCount,
    /// `__FILE__`, `__LINE__` or `__LINESTR__`.
    Location(Name),
}

pub(super) struct Macros {
    /// By name.
    defined: Vec<Option<Rc<Macro>>>,
}

impl Macros {
    pub(super) fn new(names: &mut Names) -> Self {
        let mut macros = Self { defined: Vec::new() };
        let mut predefine = |name, piece: Option<Piece>| {
            let body = piece.map(|piece| (piece, Span::NOWHERE)).into_iter().collect();
            macros.insert(name, Macro { body, ..Macro::default() });
        };
        for (name, text) in FIXED_STRINGS {
            let [name, text] = [name, text].map(|text| names.intern(text.as_bytes()));
            predefine(name, Some(Piece::Token(Token::String(text))));
        }
        for name in [Name::FILE, Name::LINE, Name::LINE_STRING] {
            predefine(name, Some(Piece::Location(name)));
        }
        predefine(names.intern(b"__NULL__"), Some(Piece::Token(Token::Integer(0))));
        predefine(names.intern(b"__RAND__"), Some(Piece::Token(Token::number(0.0))));
        // Mods test the first two before they use fteqcc's dialect. The last is its breakpoint.
        for name in ["FTEQCC", "__FTE_", "__break"] {
            predefine(names.intern(name.as_bytes()), None);
        }
        macros
    }

    #[inline]
    pub(super) fn get(&self, name: Name) -> Option<&Rc<Macro>> {
        self.defined.get(name.index())?.as_ref()
    }

    #[inline]
    pub(super) fn is_defined(&self, name: Name) -> bool {
        self.get(name).is_some()
    }

    /// Where the body of a macro is written.
    pub(super) fn text(&self, name: Name) -> Span {
        let ends = self.get(name).and_then(|found| found.body.first().zip(found.body.last()));
        ends.map_or(Span::NOWHERE, |(first, last)| first.1.to(last.1))
    }

    fn insert(&mut self, name: Name, definition: Macro) {
        self.defined.resize(self.defined.len().max(name.index() + 1), None);
        self.defined[name.index()] = Some(Rc::new(definition));
    }

    pub(super) fn undefine(&mut self, name: Name) -> Option<Rc<Macro>> {
        self.defined.get_mut(name.index())?.take()
    }
}

impl Tokens<'_, '_> {
    /// Acts on `#define`, or on `#append`, which adds to an earlier body.
    pub(super) fn define(&mut self, directive: Span, appends: bool) -> Checked {
        let name = self.directive_name(directive)?;
        self.index_macro(name, directive);
        let has_parameters = self.lexer().rest().starts_with(b"(");
        let parameters =
            if has_parameters { self.macro_parameters(directive)? } else { Vec::new() };
        let variadic = parameters.last() == Some(&Name::VA_ARGS);
        let arity = has_parameters.then(|| parameters.len() - usize::from(variadic));
        let earlier = self.macros.undefine(name).map(Rc::unwrap_or_clone);
        let earlier =
            earlier.filter(|old| appends && (old.arity, old.variadic) == (arity, variadic));
        let mut body = earlier.unwrap_or_default().body;
        // A body need not be QuakeC until it is used.
        let mut unheard = Report::default();
        while !self.session.report.stopped
            && let Some((token, span)) = self.lexer().in_macro(&mut unheard).token_on_line()
        {
            self.index_macro_token(name, token, span);
            let piece = match parameters.iter().position(|&name| Token::Name(name) == token) {
                Some(index)
                    if body.pop_if(|last| last.0 == Piece::Token(Token::Hash)).is_some() =>
                {
                    Piece::Quoted(index)
                }
                Some(index) => Piece::Argument(index),
                None if variadic && token == Token::Name(Name::VA_COUNT) => Piece::ArgumentCount,
                None => Piece::Token(token),
            };
            body.push((piece, span));
            self.spend(1, span);
        }
        self.macros.insert(name, Macro { arity, variadic, parameters, body });
        Ok(())
    }

    /// Their names, with `__VA_ARGS__` for `...`.
    fn macro_parameters(&mut self, directive: Span) -> Checked<Vec<Name>> {
        let (mut lexer, mut parameters) = (self.lexer(), Vec::new());
        lexer.token();
        while let Some((token, _)) =
            lexer.token_on_line().filter(|_| parameters.len() <= MAX_NESTING)
        {
            match token {
                Token::CloseParen => return Ok(parameters),
                Token::Name(name) => parameters.push(name),
                Token::Ellipsis => parameters.push(Name::VA_ARGS),
                Token::Comma => {}
                _ => break,
            }
        }
        let message = format!("a macro's parameters are up to {MAX_NESTING} names in parentheses");
        lexer.report.error(directive, message).fail()
    }
}
