//! From the bytes of one file to tokens.

use crate::Warning;
use crate::names::Names;
use crate::report::{Report, excerpt};
use crate::sources::Span;
use crate::syntax::{Operator, Token};
use logos::Logos;

#[derive(Logos)]
#[logos(utf8 = false)]
#[logos(skip br"[\x00-\x20]+")]
enum Lexeme {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    #[regex(r"\.?[0-9][a-zA-Z0-9_.]*")]
    Number,
    #[regex(r"\$[a-zA-Z0-9_.]+")]
    Frame,
    #[regex(r#"(Q|u8|u|U)?""#)]
    String,
    #[token("R\"")]
    RawString,
    #[token("'")]
    Quoted,
    #[token("-")]
    Minus,
    #[token("//")]
    #[token("/*")]
    Comment,
    #[token("*", |_| Token::STAR)]
    #[token("*^", |_| Token::Operator(Operator::Power))]
    #[token("><", |_| Token::Operator(Operator::Cross))]
    #[token("/", |_| Token::Operator(Operator::Divide))]
    #[token("%", |_| Token::Operator(Operator::Remainder))]
    #[token("&", |_| Token::AMPERSAND)]
    #[token("|", |_| Token::Operator(Operator::BitOr))]
    #[token("^", |_| Token::Operator(Operator::BitXor))]
    #[token("<<", |_| Token::Operator(Operator::ShiftLeft))]
    #[token(">>", |_| Token::Operator(Operator::ShiftRight))]
    #[token("==", |_| Token::Operator(Operator::Equal))]
    #[token("!=", |_| Token::Operator(Operator::NotEqual))]
    #[token("<", |_| Token::Operator(Operator::Less))]
    #[token("<=", |_| Token::Operator(Operator::LessOrEqual))]
    #[token(">", |_| Token::Operator(Operator::Greater))]
    #[token(">=", |_| Token::Operator(Operator::GreaterOrEqual))]
    #[token("&&", |_| Token::Operator(Operator::And))]
    #[token("||", |_| Token::Operator(Operator::Or))]
    #[token("+=", |_| Token::Update(Operator::Add))]
    #[token("-=", |_| Token::Update(Operator::Subtract))]
    #[token("*=", |_| Token::Update(Operator::Multiply))]
    #[token("/=", |_| Token::Update(Operator::Divide))]
    #[token("%=", |_| Token::Update(Operator::Remainder))]
    #[token("&=", |_| Token::Update(Operator::BitAnd))]
    #[token("|=", |_| Token::Update(Operator::BitOr))]
    #[token("(+)", |_| Token::Update(Operator::BitOr))]
    #[token("^=", |_| Token::Update(Operator::BitXor))]
    #[token("&~=", |_| Token::Update(Operator::BitClear))]
    #[token("(-)", |_| Token::Update(Operator::BitClear))]
    #[token("<<=", |_| Token::Update(Operator::ShiftLeft))]
    #[token(">>=", |_| Token::Update(Operator::ShiftRight))]
    #[token("=", |_| Token::Equals)]
    #[token("+", |_| Token::PLUS)]
    #[token("++", |_| Token::Increment)]
    #[token("!", |_| Token::Not)]
    #[token("~", |_| Token::Complement)]
    #[token("?", |_| Token::Question)]
    #[token(":", |_| Token::Colon)]
    #[token("::", |_| Token::Scope)]
    #[token(";", |_| Token::Semicolon)]
    #[token(",", |_| Token::Comma)]
    #[token(".", |_| Token::Dot)]
    #[token("->", |_| Token::Dot)]
    #[token("..", |_| Token::Range)]
    #[token("...", |_| Token::Ellipsis)]
    #[token("##", |_| Token::Paste)]
    #[token("#", |_| Token::Hash)]
    #[token("(", |_| Token::OpenParen)]
    #[token(")", |_| Token::CloseParen)]
    #[token("[", |_| Token::OpenBracket)]
    #[token("]", |_| Token::CloseBracket)]
    #[token("{", |_| Token::OpenBrace)]
    #[token("}", |_| Token::CloseBrace)]
    Plain(Token),
}

/// A borrowed view of a file that is being read.
pub(super) struct Lexer<'a> {
    pub(super) text: &'a [u8],
    /// The position of the file's first byte.
    pub(super) start: u32,
    /// The offset in `text` of the next byte.
    pub(super) at: &'a mut usize,
    pub(super) names: &'a mut Names,
    pub(super) report: &'a mut Report,
    /// It reads the body of a macro, where a backslash joins lines even within a string.
    pub(super) in_macro: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn in_macro(self, report: &'a mut Report) -> Self {
        Self { report, in_macro: true, ..self }
    }

    #[inline]
    pub(super) fn token(&mut self) -> (Token, Span) {
        loop {
            let mut lexemes = Lexeme::lexer(self.rest());
            let lexeme = lexemes.next();
            let (text, from) = (lexemes.slice(), *self.at + lexemes.span().start);
            *self.at = from + text.len();
            let token = match lexeme {
                Some(Ok(Lexeme::Plain(token))) => token,
                Some(Ok(Lexeme::Word)) if self.rest().first().is_none_or(u8::is_ascii) => {
                    Token::Name(self.names.intern(text))
                }
                Some(Ok(Lexeme::Word)) => self.wide_word(from),
                Some(Ok(Lexeme::Frame)) => {
                    let word = self.before_range(from);
                    Token::Frame(self.names.intern(&word[1..]))
                }
                Some(Ok(Lexeme::Minus)) => self.minus(),
                Some(Ok(Lexeme::Number)) => self.number(from),
                Some(Ok(Lexeme::String)) => self.string(from),
                Some(Ok(Lexeme::RawString)) => self.raw_string(from),
                Some(Ok(Lexeme::Quoted)) => self.vector_or_character(from),
                Some(Ok(Lexeme::Comment)) => {
                    *self.at = from;
                    self.skip_comment();
                    continue;
                }
                Some(Err(())) if let Some(token) = self.stray(from) => token,
                Some(Err(())) => continue,
                None => Token::End,
            };
            return (token, self.span_from(from));
        }
    }

    /// To id's compiler, `a--1` is `a - -1`.
    fn minus(&mut self) -> Token {
        match self.rest() {
            [b'0'..=b'9', ..] => Token::Sign,
            [b'-', b'0'..=b'9', ..] => Token::MINUS,
            [b'-', ..] => {
                *self.at += 1;
                Token::Decrement
            }
            _ => Token::MINUS,
        }
    }

    /// Ends the word that starts at `from` before any `..` in it, and gives its text.
    pub(super) fn before_range(&mut self, from: usize) -> &'a [u8] {
        let word = &self.text[from..*self.at];
        *self.at = from + word.windows(2).position(|pair| pair == b"..").unwrap_or(word.len());
        &self.text[from..*self.at]
    }

    /// The next character, if it is well-formed UTF-8.
    pub(super) fn character(&self) -> Option<char> {
        let rest = self.rest();
        rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next()
    }

    /// A name may hold the letters of any alphabet.
    #[cold]
    fn wide_word(&mut self, from: usize) -> Token {
        while let Some(letter) = self.character().filter(|&c| c.is_alphanumeric() || c == '_') {
            *self.at += letter.len_utf8();
        }
        Token::Name(self.names.intern(&self.text[from..*self.at]))
    }

    /// The next token of a directive.
    pub(super) fn token_on_line(&mut self) -> Option<(Token, Span)> {
        self.more_on_line().then(|| self.token())
    }

    /// The next run of bytes up to a blank or a comment, or the inside of a pair of quotes.
    pub(super) fn word_on_line(&mut self) -> Option<(&'a [u8], Span)> {
        if !self.more_on_line() {
            return None;
        }
        let (from, rest) = (*self.at, self.rest());
        let word = if let [b'"', inside @ ..] = rest {
            let word = &inside[..memchr::memchr2(b'"', b'\n', inside).unwrap_or(inside.len())];
            *self.at += 1 + usize::from(inside.get(word.len()) == Some(&b'"'));
            word
        } else {
            let ends = |&at: &usize| matches!(rest[at..], [..=b' ', ..] | [b'/', b'/' | b'*', ..]);
            &rest[..(1..rest.len()).find(ends).unwrap_or(rest.len())]
        };
        *self.at += word.len();
        Some((word, self.span_from(from)))
    }

    /// Passes over the words that are left on this line, and gives their text.
    pub(super) fn skip_line(&mut self) -> &'a [u8] {
        let (from, mut to) = (*self.at, *self.at);
        while self.word_on_line().is_some() {
            to = *self.at;
        }
        self.text[from..to].trim_ascii()
    }

    /// Passes over blanks and comments, and says whether the line goes on after them.
    pub(super) fn more_on_line(&mut self) -> bool {
        loop {
            match self.rest() {
                [] | [b'\n', ..] => return false,
                [b'\\', b'\n', ..] => *self.at += 2,
                [b'\\', b'\r', b'\n', ..] => *self.at += 3,
                [..=b' ', ..] => *self.at += 1,
                [b'/', b'/' | b'*', ..] => self.skip_comment(),
                _ => return true,
            }
        }
    }

    /// Passes over blanks, comments and line breaks, and says whether the file goes on after them.
    pub(super) fn more_in_file(&mut self) -> bool {
        while !self.more_on_line() && !self.rest().is_empty() {
            *self.at += 1;
        }
        !self.rest().is_empty()
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[*self.at..]
    }

    pub(super) fn span_from(&self, from: usize) -> Span {
        Span::new(self.start + from as u32, self.start + *self.at as u32)
    }

    pub(super) fn invalid(&mut self, from: usize, message: impl Into<String>) -> Token {
        self.report.error(self.span_from(from), message);
        Token::Invalid
    }

    fn skip_comment(&mut self) {
        let (from, rest) = (*self.at, self.rest());
        if rest[1] == b'/' {
            *self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        } else if let Some(slash) =
            memchr::memchr_iter(b'/', rest).find(|&at| at > 2 && rest[at - 1] == b'*')
        {
            *self.at += slash + 1;
        } else {
            *self.at = self.text.len();
            let message = "this comment is never closed, and runs to the end of the file".into();
            self.report.warn(Warning::Malformed, self.span_from(from), message);
        }
    }

    /// Reads what starts no token. To id's compiler, any byte over 127 is a blank.
    #[cold]
    fn stray(&mut self, from: usize) -> Option<Token> {
        *self.at = from;
        let (byte, character) = (self.text[from], self.character());
        if character.is_some_and(char::is_alphabetic) {
            return Some(self.wide_word(from));
        }
        *self.at += character.map_or(1, char::len_utf8);
        let stray = match (byte, character) {
            (b'\\', _) if matches!(self.rest(), [b'\n', ..] | [b'\r', b'\n', ..]) => return None,
            (..0x80, _) => {
                return Some(self.invalid(from, format!("stray `{}`", char::from(byte))));
            }
            (0xa0, _) | (_, Some('\u{a0}')) => "no-break space".into(),
            (_, Some(sign)) => format!("`{}`", excerpt(sign.escape_debug().to_string().as_bytes())),
            _ => format!("byte 0x{byte:02X}"),
        };
        let message = format!("stray {stray} outside a string or comment, taken for a blank");
        self.report.warn(Warning::Malformed, self.span_from(from), message);
        None
    }
}
