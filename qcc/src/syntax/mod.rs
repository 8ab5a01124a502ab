//! From tokens to a tree, going on after errors.

mod keywords;
mod pipeline;
mod precedence;
mod token;
mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, unreachable_pub)]
    grammar,
    "/syntax/grammar.rs"
);

use crate::names::closest;
use crate::preprocess::{Pragmas, Tokens};
use crate::report::excerpt;
use crate::sources::Span;
use keywords::Keywords;
use lalrpop_util::ParseError;
pub(crate) use pipeline::parse_flawless;
pub(crate) use precedence::Level;
pub(crate) use token::Token;
pub(crate) use tree::*;

const TYPE_WORDS: [&[u8]; 6] = [b"void", b"float", b"vector", b"string", b"entity", b"local"];

type Spanned = (u32, Token, u32);

pub(crate) fn parse(tokens: Tokens) -> (Tree, Pragmas) {
    let mut input = Input::new(tokens);
    let (mut tree, parser) = (Tree::default(), grammar::ProgramParser::new());
    loop {
        let start = input.keywords.peek(0).1;
        // One type of input for both ways of parsing, so that the parser is compiled once.
        let tokens: &mut dyn Iterator<Item = Spanned> = &mut input;
        let result = parser.parse(&mut tree, &mut precedence::Operators::default(), tokens);
        match result {
            Err(ParseError::UnrecognizedToken { expected, .. }) => input.report(&expected),
            Err(ParseError::UnrecognizedEof { expected, .. }) if !input.in_damage => {
                input.report(&expected)
            }
            Err(_) => {}
            Ok(()) if std::mem::take(&mut input.in_damage) => continue,
            Ok(()) => break,
        }

        input.recover(start.start.max(tree.items_end));
    }
    let Tokens { doubtful, pragmas, .. } = input.keywords.tokens;
    (Tree { doubtful, ..tree }, pragmas)
}

/// Feeds the parser, and restarts it after an error.
struct Input<'a, 'r> {
    keywords: Keywords<'a, 'r>,
    /// The parser has yet to be told that it starts within a function.
    resume: bool,
    /// The parser is reading the rest of a function with an error, and stops at its end.
    in_damage: bool,
}

impl Iterator for Input<'_, '_> {
    type Item = Spanned;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.in_damage {
            if std::mem::take(&mut self.resume) {
                return Some((0, Token::Resume, 0));
            } else if self.at_item() {
                return None;
            }
        }
        let (token, span) = self.keywords.next();
        (token != Token::End).then_some((span.start, token, span.end))
    }
}

impl<'a, 'r> Input<'a, 'r> {
    fn new(tokens: Tokens<'a, 'r>) -> Self {
        Self { keywords: Keywords::new(tokens), resume: false, in_damage: false }
    }

    /// Whether the next token seems to start a declaration at the top level. One at the very start of
    /// a line is taken to, whatever braces are open, as one of those may be the error.
    #[inline(never)]
    fn at_item(&mut self) -> bool {
        let keywords = &mut self.keywords;
        let (next, span) = keywords.peek(0);
        let is_type = matches!(next, Token::Basic(_) | Token::Dot);
        let ended = matches!(keywords.last.0, Token::Semicolon | Token::CloseBrace);
        let is_keyword = matches!(next, Token::Name(name) if name.is_reserved());
        let starts_line = || keywords.tokens.session.sources.starts_line(span.start);
        let found = next == Token::End
            || keywords.braces == 0 && ended && (is_type || is_keyword || starts_line())
            || is_type && starts_line();
        if found {
            (keywords.braces, keywords.parentheses) = (0, 0);
        }
        found
    }

    /// Whether the next token is outside any function, and after a line that has no tokens.
    fn at_paragraph(&mut self) -> bool {
        let (next, span) = self.keywords.peek(0);
        let line = |position| self.keywords.tokens.session.sources.line_at(position).0.number;
        self.keywords.braces == 0
            && next != Token::OpenBrace
            && line(span.start) > line(self.keywords.last.1.start) + 1
    }

    /// Passes over tokens up to the next statement or item, and doubts the names since `start`.
    fn recover(&mut self, start: u32) {
        self.in_damage = false;
        let offending = self.keywords.last.1;
        if let crate::Session { index: Some(recorder), sources, .. } = self.keywords.tokens.session
        {
            recorder.give_up_on(start, offending, sources);
        }
        let is_stray = self.keywords.tokens.session.sources.starts_line(self.keywords.last.1.start);
        while !(self.at_item() || is_stray && self.at_paragraph()) {
            let Keywords { last: (last, _), braces, parentheses, .. } = self.keywords;
            let before_else = self.keywords.peek(0).0 == Token::Else;
            if last == Token::Semicolon && braces > 0 && parentheses == 0 && !before_else {
                (self.resume, self.in_damage) = (true, true);
                break;
            }
            self.keywords.next();
        }
        let (end, tokens) = (self.keywords.last.1.end, &mut self.keywords.tokens);
        let sources = &tokens.session.sources;
        let start = start.max(sources.files.get(sources.file_at(end)).map_or(0, |file| file.start));
        let text = sources.text(Span::new(start, end));
        let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        tokens.doubtful.extend(words.filter_map(|word| tokens.session.names.find(word)));
    }

    /// Says that the last token is none of those `expected`.
    fn report(&mut self, expected: &[String]) {
        let Keywords { last: (token, span), before_last: (previous, after), braces, .. } =
            self.keywords;
        let crate::Session { sources, report, .. } = self.keywords.tokens.session;
        let expects = |word: &str| expected.iter().any(|quoted| quoted.trim_matches('"') == word);
        let next_line = !sources.line_at(after.end).1.contains(&span.start);
        let found = match token {
            Token::Invalid => return,
            Token::Else if self.in_damage => return,
            Token::End if braces > 0 && expects("}") => {
                report.error(after, "the source ends with a `{` still open");
                return;
            }
            Token::End => "the end of the source".into(),
            _ => format!("`{}`", excerpt(sources.text(span))),
        };
        let closer = [")", "]", ":", ";"].into_iter().find(|closer| expects(closer));
        let wanted = match closer {
            _ if expects("if") => "a statement".into(),
            _ if expects("number") && expects("name") => "an expression".into(),
            _ if expects("struct") => "a declaration".into(),
            _ if expects("type") => "a type".into(),
            _ if expects("name") => "a name".into(),
            Some(closer) => format!("`{closer}`"),
            None => {
                expected.iter().map(|word| word.replace('"', "`")).collect::<Vec<_>>().join(" or ")
            }
        };
        // What is missing at the end of a line is best shown there.
        let at_end = token == Token::End || next_line && wanted.starts_with('`');
        let place = if at_end { Span::new(after.end, after.end) } else { span };
        let error = report.error(place, format!("expected {wanted}, found {found}"));
        let misspelt_type = match (previous, token) {
            (_, Token::Name(_)) if expects("type") => Some(span),
            (Token::Name(_), Token::Name(_) | Token::Basic(_)) if !next_line => Some(after),
            _ => None,
        };
        error.suggest(misspelt_type.and_then(|word| closest(sources.text(word), TYPE_WORDS)));
        if braces > 1 && token == Token::OpenBrace {
            error.help("if a function starts here, the one before it lacks a `}`");
        }
    }
}
