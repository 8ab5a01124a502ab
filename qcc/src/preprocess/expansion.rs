//! Replaces a use of a macro by its body. The new tokens wait on a stack, so nothing here recurses.
//!
//! As in fteqcc and unlike in C, an argument is put in as it is written, and expanded only afterwards.

use super::Tokens;
use super::lexer::Lexer;
use super::macros::{Macro, Piece};
use crate::limits::MAX_NESTING;
use crate::names::Name;
use crate::report::{Checked, excerpt};
use crate::sources::Span;
use crate::syntax::Token;

/// The expansion that made a token, as an index in [`Tokens::expansions`].
pub(super) type Origin = Option<u32>;

/// A token that may yet be expanded.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub(super) token: Token,
    /// Where messages point: for a token of a macro's body, at the use of that macro.
    pub(super) span: Span,
    /// Where its text is, or nowhere if it was made up.
    written: Span,
    pub(super) origin: Origin,
}

impl Pending {
    #[inline]
    pub(super) fn from_file(token: Token, span: Span) -> Self {
        Self { token, span, written: span, origin: None }
    }
}

#[derive(Default)]
struct Arguments {
    tokens: Vec<Vec<Pending>>,
    /// How many there are, with each of the further ones counted.
    count: usize,
}

impl Tokens<'_, '_> {
    /// The macros within which a token was made, from the inside out.
    fn ancestors(&self, origin: Origin) -> impl Iterator<Item = Name> {
        let at = |origin: Origin| origin.map(|index| self.expansions[index as usize]);
        std::iter::successors(at(origin), move |&(_, outer)| at(outer)).map(|(name, _)| name)
    }

    /// After a `#`, whether the name of a macro is next. PreQCC marked each use of a macro so.
    pub(super) fn at_macro(&mut self) -> bool {
        if let Some(next) = self.pending.last() {
            return matches!(next.token, Token::Name(name) if self.macros.is_defined(name));
        }
        let lexer = self.lexer();
        let mut words = lexer.rest().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        let name = words.next().and_then(|word| lexer.names.find(word));
        name.is_some_and(|name| self.macros.is_defined(name))
    }

    /// Replaces a use of the macro `name`, or says that this is none.
    #[inline(never)]
    pub(super) fn expand(&mut self, name: Name, mut span: Span, origin: Origin) -> bool {
        let Some(definition) = self.macros.get(name).cloned() else { return false };
        let mut depth = 0;
        let is_within_itself =
            self.ancestors(origin).inspect(|_| depth += 1).any(|outer| outer == name);
        // That search is work too.
        self.spend(depth, span);
        if is_within_itself {
            return false;
        } else if depth == MAX_NESTING {
            self.session.report.fatal(span, format!("macros expand more than {MAX_NESTING} deep"));
            return true;
        }
        self.index_expansion(name, span);
        let mut arguments = Arguments::default();
        if definition.arity.is_some() {
            let next = self.next_unexpanded();
            if next.token != Token::OpenParen {
                self.pending.push(next);
                return false;
            }
            let Ok(found) = self.macro_arguments(&definition, &mut span) else {
                self.pending.push(Pending::from_file(Token::Invalid, span));
                return true;
            };
            arguments = found;
        }
        let inside = Some(self.expansions.len() as u32);
        self.expansions.push((name, origin));
        let made = Pending { token: Token::Invalid, span, written: Span::NOWHERE, origin: inside };
        let first = self.pending.len();
        self.substitute(&definition, &arguments, made);
        self.pending[first..].reverse();
        true
    }

    /// Pushes the body in the order of its text. `made` gives a new token its place and origin.
    fn substitute(&mut self, definition: &Macro, arguments: &Arguments, made: Pending) {
        // Where on the stack the left operand of a `##` starts, if there is one.
        let (mut left, mut pastes) = (self.pending.len(), false);
        for &(piece, written) in &definition.body {
            let start = self.pending.len();
            let token = match piece {
                _ if self.session.report.stopped => return,
                Piece::Token(Token::Paste) => {
                    pastes = true;
                    continue;
                }
                Piece::Argument(index) => {
                    self.pending.extend(&arguments.tokens[index]);
                    None
                }
                Piece::Token(Token::Vector(_) | Token::Invalid)
                    if !definition.parameters.is_empty()
                        && let Some(vector) = self.fill_vector(definition, arguments, written) =>
                {
                    Some(vector)
                }
                Piece::Token(Token::Invalid) => Some(self.invalid_in_body(written, made.span)),
                Piece::Token(token) => Some(token),
                Piece::Quoted(index) => Some(self.quote(&arguments.tokens[index])),
                Piece::ArgumentCount => Some(Token::number(arguments.count as f32)),
                Piece::Location(name) => Some(self.location(name, made.span)),
            };
            let written = if let Piece::Token(_) = piece { written } else { Span::NOWHERE };
            self.pending.extend(token.map(|token| Pending { token, written, ..made }));
            self.spend((self.pending.len() - start).max(1), made.span);
            if !std::mem::take(&mut pastes) {
                left = start;
            } else if start > left && self.pending.len() > start {
                self.paste(start - 1, made);
            } else if start > left
                && definition.variadic
                && piece == Piece::Argument(arguments.tokens.len() - 1)
            {
                // `, ## __VA_ARGS__` loses its comma when there are none.
                self.pending.pop_if(|last| last.token == Token::Comma);
            }
        }
    }

    /// `'x y 0'`, where some of the words are parameters.
    fn fill_vector(
        &mut self,
        definition: &Macro,
        arguments: &Arguments,
        written: Span,
    ) -> Option<Token> {
        let inside =
            self.session.sources.text(written).strip_prefix(b"'")?.strip_suffix(b"'")?.to_vec();
        let mut text = vec![b'\''];
        for word in inside.split(u8::is_ascii_whitespace).take(8) {
            let name = self.session.names.find(word);
            match definition.parameters.iter().position(|&parameter| Some(parameter) == name) {
                Some(index) => arguments.tokens[index]
                    .iter()
                    .take(8)
                    .for_each(|part| self.spell(part, &mut text)),
                None => text.extend(word),
            }
            text.push(b' ');
        }
        text.push(b'\'');
        self.spend(inside.len(), written);
        self.one_token(&text)
    }

    /// The token that the whole of `text` is, if any.
    fn one_token(&mut self, text: &[u8]) -> Option<Token> {
        let (names, report, mut at) = (&mut self.session.names, &mut Default::default(), 0);
        let (token, _) =
            Lexer { text, start: 0, at: &mut at, names, report, in_macro: true }.token();
        (at == text.len() && !matches!(token, Token::Invalid | Token::End)).then_some(token)
    }

    fn invalid_in_body(&mut self, written: Span, span: Span) -> Token {
        let text = excerpt(self.session.sources.text(written));
        let error = self
            .session
            .report
            .error(span, format!("this macro holds `{text}`, which is not QuakeC"));
        error.see(written, "here");
        Token::Invalid
    }

    fn location(&mut self, name: Name, span: Span) -> Token {
        let crate::Session { sources, names, .. } = self.session;
        let line = sources.line_at(span.start).0;
        match name {
            Name::LINE => Token::number(line.number as f32),
            Name::LINE_STRING => Token::String(names.intern(line.number.to_string().as_bytes())),
            _ => Token::String(names.intern(sources.files[line.file as usize].name.as_bytes())),
        }
    }

    /// Adds a token's text to `text`.
    fn spell(&mut self, pending: &Pending, text: &mut Vec<u8>) {
        let (crate::Session { sources, names, .. }, before) = (&*self.session, text.len());
        match pending.token {
            Token::Name(Name::LINE) => {
                text.extend(sources.line_at(pending.span.start).0.number.to_string().bytes());
            }
            _ if pending.written != Span::NOWHERE => text.extend(sources.text(pending.written)),
            Token::Name(name) => text.extend(names.text(name)),
            Token::Number(bits) => text.extend(f32::from_bits(bits).to_string().bytes()),
            Token::String(inside) => text.extend([b"\"", names.text(inside), b"\""].concat()),
            _ => {}
        }
        self.spend(text.len() - before, pending.span);
    }

    /// `#parameter`: the argument's text as a string, with one space wherever it had blanks.
    fn quote(&mut self, argument: &[Pending]) -> Token {
        let mut text = Vec::new();
        for (index, pending) in argument.iter().enumerate() {
            let start = pending.written.start;
            let before = self.session.sources.text(Span::new(start.saturating_sub(1), start));
            if index > 0 && before.first().is_some_and(u8::is_ascii_whitespace) {
                text.push(b' ');
            }
            if !self.session.report.stopped {
                self.spell(pending, &mut text);
            }
        }
        Token::String(self.session.names.intern(&text))
    }

    /// `##`: joins two tokens on the stack if together they read as one.
    fn paste(&mut self, left: usize, made: Pending) {
        let mut text = Vec::new();
        for pending in [self.pending[left], self.pending[left + 1]] {
            self.spell(&pending, &mut text);
        }
        if let Some(token) = self.one_token(&text) {
            self.pending.splice(left..left + 2, [Pending { token, ..made }]);
        }
    }

    /// Reads up to the closing parenthesis, and extends `call` over it.
    fn macro_arguments(&mut self, definition: &Macro, call: &mut Span) -> Checked<Arguments> {
        let arity = definition.arity.unwrap_or(0);
        let (mut tokens, mut current, mut depth, mut commas) = (Vec::new(), Vec::new(), 0, 0);
        loop {
            let next = self.next_unexpanded();
            commas += usize::from(next.token == Token::Comma && depth == 0);
            match next.token {
                Token::End | Token::FileEnd => {
                    self.pending.push(next);
                    return self
                        .session
                        .report
                        .error(*call, "this macro's `(` is never closed")
                        .fail();
                }
                Token::CloseParen if depth <= 0 => break call.end = next.span.end.max(call.end),
                Token::Comma if depth == 0 && !(definition.variadic && tokens.len() == arity) => {
                    tokens.push(std::mem::take(&mut current));
                    continue;
                }
                Token::OpenParen | Token::OpenBracket | Token::OpenBrace => depth += 1,
                Token::CloseParen | Token::CloseBracket | Token::CloseBrace => depth -= 1,
                _ => {}
            }
            current.push(next);
        }
        let count = if arity > 0 || commas > 0 || !current.is_empty() { commas + 1 } else { 0 };
        if count < arity || count > arity && !definition.variadic {
            let message = format!("this macro takes {arity} arguments, not {count}");
            return self.session.report.error(*call, message).fail();
        }
        tokens.push(current);
        tokens.resize(arity + usize::from(definition.variadic), Vec::new());
        Ok(Arguments { tokens, count })
    }
}
