//! Reports a syntax error, and finds a place from which to go on.

use super::{Parser, Token};
use crate::Session;
use crate::names::closest;
use crate::report::{Checked, Failed, excerpt};
use crate::sources::Span;

const TYPE_WORDS: [&[u8]; 6] = [b"void", b"float", b"vector", b"string", b"entity", b"local"];

/// How many braces are open after `token`.
pub(super) fn count_brace(open: u32, token: Token) -> u32 {
    match token {
        Token::OpenBrace => open + 1,
        Token::CloseBrace => open.saturating_sub(1),
        _ => open,
    }
}

impl Parser<'_, '_> {
    /// Says that the current token is not the one `wanted`.
    #[cold]
    pub(super) fn expected<T>(&mut self, wanted: &str) -> Checked<T> {
        let on_next_line = self.lines_from_previous() != 0;
        let Session { sources, report, .. } = self.tokens.session;
        let found = match self.token {
            Token::Invalid => return Err(Failed),
            Token::End | Token::FileEnd => "the end of the file".into(),
            _ => format!("`{}`", excerpt(sources.text(self.span))),
        };
        // What is missing at the end of a line is best shown there.
        let at_end = self.token.is_end() || on_next_line && wanted.starts_with('`');
        let place = if at_end { self.previous.end() } else { self.span };
        let misspelt_type = match (self.token, wanted) {
            (Token::Name(_), "a type" | "a declaration") => Some(self.span),
            (Token::Name(_), _) if !on_next_line => Some(self.previous),
            _ => None,
        };
        let spelling = misspelt_type.map(|word| sources.text(word));
        let spelling = spelling.filter(|word| !TYPE_WORDS.contains(word));
        let error = report.error(place, format!("expected {wanted}, found {found}"));
        error.suggest(spelling.and_then(|word| closest(word, TYPE_WORDS))).fail()
    }

    pub(super) fn unsupported<T>(&mut self, feature: &str) -> Checked<T> {
        self.tokens.session.report.unsupported(self.span, feature).fail()
    }

    /// How many line breaks lie between the previous token and this one.
    pub(super) fn lines_from_previous(&self) -> u32 {
        let line = |span: Span| self.tokens.session.sources.line_at(span.start).0.number;
        line(self.span).abs_diff(line(self.previous))
    }

    pub(super) fn starts_line(&self) -> bool {
        self.tokens.session.sources.starts_line(self.span.start)
    }

    /// Passes over the rest of the global declaration that has `start` for its first token.
    #[cold]
    pub(super) fn skip_declaration(&mut self, start: Span) {
        self.index_syntax_error(start);
        let (is_stray_text, mut braces, mut ended) = (self.span == start, 0_u32, false);
        while !self.token.is_end() {
            // A type at the left margin starts a declaration whatever is open, as that may be the error.
            let at_declaration = self.span != start
                && (self.starts_line() || ended && braces == 0)
                && self.at_declaration();
            let at_paragraph = self.span != start && self.lines_from_previous() > 1;
            if at_declaration
                || braces == 0 && (ended && self.starts_line() || is_stray_text && at_paragraph)
            {
                break;
            }
            braces = count_brace(braces, self.token);
            ended = matches!(self.token, Token::Semicolon | Token::CloseBrace);
            self.advance();
        }
        self.excuse_names_since(start);
    }

    /// Passes over the rest of a statement, with any `else` that belongs to it.
    #[cold]
    pub(super) fn skip_statement(&mut self, start: Span) {
        self.index_syntax_error(start);
        let mut braces = 0;
        while !self.token.is_end() && (braces > 0 || self.token != Token::CloseBrace) {
            braces = count_brace(braces, self.token);
            let ends = braces == 0 && matches!(self.token, Token::Semicolon | Token::CloseBrace);
            self.advance();
            if ends && !self.eat_word(crate::names::Name::ELSE) {
                break;
            }
        }
        self.excuse_names_since(start);
    }

    /// The skipped text may have declared any name in it, so none of those is reported as unknown.
    fn excuse_names_since(&mut self, start: Span) {
        let Session { sources, names, .. } = &*self.tokens.session;
        let text = sources.text(start.to(self.previous));
        let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        self.tokens.maybe_declared.extend(words.filter_map(|word| names.find(word)));
    }

    fn index_syntax_error(&mut self, start: Span) {
        if let Session { index: Some(recorder), sources, .. } = self.tokens.session {
            recorder.give_up_on(start.start, self.span, sources);
        }
    }
}
