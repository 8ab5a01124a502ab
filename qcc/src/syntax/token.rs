//! What the parser reads.

use super::tree::{Basic, Operator, Qualifiers};
use crate::names::Name;

/// A float's bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number(pub(crate) u32);

impl Token {
    pub(crate) fn number(number: f32) -> Self {
        Self::Number(Number(number.to_bits()))
    }
}

impl Number {
    pub(crate) fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

/// Whatever a token holds is one `u32`, so that it travels in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Name(Name),
    Number(Number),
    /// The name of its twelve bytes.
    Vector(Name),
    String(Name),
    Basic(Basic),
    /// An operator that is only ever binary.
    Operator(Operator),
    /// `+=` and the like.
    Update(Operator),
    Equals,
    Plus,
    Minus,
    Star,
    Ampersand,
    Increment,
    Decrement,
    Not,
    Complement,
    Question,
    Colon,
    Scope,
    Semicolon,
    Comma,
    Dot,
    Ellipsis,
    Hash,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    If,
    Else,
    While,
    Do,
    Return,
    Qualifier(Qualifiers),

    /// `$name`, which the preprocessor replaces.
    Frame(Name),
    /// Text that is no token. It has been reported.
    Invalid,
    /// The end of the input.
    End,

    // The lexer gives these as names, and `keywords` tells them by their neighbours.
    TypeName(Name),
    For,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Struct,
    Enum,
    Class,

    /// Tells the parser that it starts within a function, after an error.
    Resume,
}
