//! `#define`, and expansion. Expanded tokens wait on a stack, so nothing here recurses.

use super::Tokens;
use crate::limits::MAX_NESTING;
use crate::names::Name;
use crate::report::Checked;
use crate::sources::Span;
use crate::syntax::Token;
use std::rc::Rc;

struct Macro {
    /// How many arguments it takes, if it is written with parentheses.
    arity: Option<usize>,
    body: Vec<Piece>,
}

enum Piece {
    Token(Token),
    Argument(usize),
}

/// The expansion that made a token, as an index in [`Macros::expansions`].
type Origin = Option<u32>;
pub(super) type Pending = (Token, Span, Origin);

#[derive(Default)]
pub(super) struct Macros {
    /// By name.
    defined: Vec<Option<Rc<Macro>>>,
    /// Tokens to read ahead of the file, the next one last.
    pub(super) pending: Vec<Pending>,
    /// Each macro that was expanded, and where its name came from.
    expansions: Vec<(Name, Origin)>,
}

impl Macros {
    pub(super) fn is_defined(&self, name: Name) -> bool {
        matches!(self.defined.get(name.index()), Some(Some(_)))
    }

    fn insert(&mut self, name: Name, definition: Macro) {
        self.defined.resize(self.defined.len().max(name.index() + 1), None);
        self.defined[name.index()] = Some(Rc::new(definition));
    }

    pub(super) fn predefine(&mut self, name: Name, token: Option<Token>) {
        self.insert(
            name,
            Macro { arity: None, body: token.map(Piece::Token).into_iter().collect() },
        );
    }

    pub(super) fn undefine(&mut self, name: Name) {
        self.defined.get_mut(name.index()).map(Option::take);
    }

    /// The macros within which a token was made, from the inside out.
    fn ancestors(&self, origin: Origin) -> impl Iterator<Item = Name> {
        let at = |origin: Origin| origin.map(|index| self.expansions[index as usize]);
        std::iter::successors(at(origin), move |&(_, outer)| at(outer)).map(|(name, _)| name)
    }
}

impl Tokens<'_, '_> {
    pub(super) fn define(&mut self, directive: Span) -> Checked {
        let name = self.directive_name(directive)?;
        self.index_macro(name, directive);
        let parameters = self.lexer().rest().starts_with(b"(");
        let parameters = parameters.then(|| self.macro_parameters(directive)).transpose()?;
        let mut body = Vec::new();
        while !self.session.report.stopped
            && let Some((token, span)) = self.lexer().token_on_line()
        {
            let after = self.lexer().rest().first();
            if token == Token::Hash && after.is_some_and(|&b| b == b'#' || b.is_ascii_alphabetic())
            {
                return self.session.report.unsupported(span, "`#` and `##` in macros").fail();
            }
            let argument = parameters.iter().flatten().position(|&parameter| parameter == token);
            self.index_macro_token(name, token, span);
            body.push(argument.map_or(Piece::Token(token), Piece::Argument));
            self.spend(1, span);
        }
        self.macros.insert(name, Macro { arity: parameters.map(|all| all.len()), body });
        Ok(())
    }

    fn macro_parameters(&mut self, directive: Span) -> Checked<Vec<Token>> {
        let (mut lexer, mut parameters) = (self.lexer(), Vec::new());
        lexer.token();
        while let Some((token, _)) = lexer.token_on_line() {
            match token {
                Token::CloseParen => return Ok(parameters),
                Token::Name(_) if parameters.len() < MAX_NESTING => parameters.push(token),
                Token::Comma => {}
                _ => break,
            }
        }
        let message = format!("a macro's parameters are up to {MAX_NESTING} names in parentheses");
        lexer.report.error(directive, message).fail()
    }

    /// Replaces a use of the macro `name`, or says that this is none.
    pub(super) fn expand(&mut self, name: Name, mut span: Span, origin: Origin) -> bool {
        let Some(definition) = self.macros.defined[name.index()].clone() else { return false };
        let mut depth = 0;
        let is_within_itself =
            self.macros.ancestors(origin).inspect(|_| depth += 1).any(|outer| outer == name);
        // That search is work too.
        self.spend(depth, span);
        if is_within_itself {
            return false;
        } else if depth == MAX_NESTING {
            self.session.report.fatal(span, format!("macros expand more than {MAX_NESTING} deep"));
            return true;
        }
        self.index_expansion(name, span);
        let mut arguments = Vec::new();
        if let Some(arity) = definition.arity {
            let next = self.next_unexpanded();
            if next.0 != Token::OpenParen {
                self.macros.pending.push(next);
                return false;
            }
            let Ok(found) = self.macro_arguments(arity, &mut span) else {
                self.macros.pending.push((Token::Invalid, span, origin));
                return true;
            };
            arguments = found;
        }
        let inside = Some(self.macros.expansions.len() as u32);
        self.macros.expansions.push((name, origin));
        for piece in definition.body.iter().rev() {
            let tokens = match *piece {
                Piece::Token(token) => &[(token, span, inside)][..],
                Piece::Argument(index) => &arguments[index],
            };
            self.spend(tokens.len().max(1), span);
            if self.session.report.stopped {
                break;
            }
            self.macros.pending.extend(tokens.iter().rev());
        }
        true
    }

    /// Reads up to the closing parenthesis, and extends `call` over it.
    fn macro_arguments(&mut self, arity: usize, call: &mut Span) -> Checked<Vec<Vec<Pending>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let next @ (token, span, _) = self.next_unexpanded();
            match token {
                Token::End => {
                    return self
                        .session
                        .report
                        .error(*call, "this macro's `(` is never closed")
                        .fail();
                }
                Token::CloseParen if depth == 0 => break call.end = span.end.max(call.end),
                Token::Comma if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                Token::OpenParen | Token::OpenBracket | Token::OpenBrace => depth += 1,
                Token::CloseParen | Token::CloseBracket | Token::CloseBrace => depth -= 1,
                _ => {}
            }
            current.push(next);
        }
        arguments.extend((arity > 0 || !current.is_empty()).then_some(current));
        if arguments.len() != arity {
            let message = format!("this macro takes {arity} arguments, not {}", arguments.len());
            return self.session.report.error(*call, message).fail();
        }
        Ok(arguments)
    }
}
