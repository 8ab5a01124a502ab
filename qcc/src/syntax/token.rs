//! What the parser reads.

use super::Operator;
use crate::names::Name;

/// Whatever a token holds is one `u32`, so that it travels in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    /// Any word, keywords included.
    Name(Name),
    /// A float's bits.
    Number(u32),
    /// `5i`
    Integer(i32),
    /// Its twelve bytes, interned as a name is.
    Vector(Name),
    String(Name),
    Operator(Operator),
    /// `+=` and the like.
    Update(Operator),
    Equals,
    /// A minus that touches a digit, and so belongs to that number.
    Sign,
    Increment,
    Decrement,
    Not,
    Complement,
    Question,
    Colon,
    /// `::`
    Scope,
    Semicolon,
    Comma,
    Dot,
    /// `..`
    Range,
    Ellipsis,
    Hash,
    /// `##`
    Paste,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// `$name`, which the preprocessor replaces.
    Frame(Name),
    /// Text that is no token. It has been reported.
    Invalid,
    /// The end of a file that a source list names. No declaration runs past it.
    FileEnd,
    /// The end of the input.
    End,
}

impl Token {
    pub(crate) const STAR: Self = Self::Operator(Operator::Multiply);
    pub(crate) const AMPERSAND: Self = Self::Operator(Operator::BitAnd);
    pub(crate) const PLUS: Self = Self::Operator(Operator::Add);
    pub(crate) const MINUS: Self = Self::Operator(Operator::Subtract);

    pub(crate) fn number(number: f32) -> Self {
        Self::Number(number.to_bits())
    }

    pub(crate) fn is_end(self) -> bool {
        matches!(self, Self::FileEnd | Self::End)
    }

    /// How a message names a token that is missing.
    pub(super) fn punctuation(self) -> &'static str {
        match self {
            Self::Equals => "`=`",
            Self::Colon => "`:`",
            Self::Semicolon => "`;`",
            Self::Comma => "`,`",
            Self::Range => "`..`",
            Self::OpenParen => "`(`",
            Self::CloseParen => "`)`",
            Self::CloseBracket => "`]`",
            Self::OpenBrace => "`{`",
            Self::CloseBrace => "`}`",
            _ => "punctuation",
        }
    }
}
