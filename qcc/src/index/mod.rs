//! What each name in a program is, for editors and debuggers. [`analyse`](crate::analyse) makes it.

mod recorder;

use pegasus_progs::{Kind, SourceFile};
pub(crate) use recorder::{Key, Recorder};
use std::ops::Range;

/// Every name that a program declares, and every place that mentions one.
///
/// It is made even if there are errors, though what could not be parsed or checked is left out.
/// Files, symbols and types name each other by their index in these vectors.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Index {
    /// The files, in the order in which they were opened, as [`pegasus_text::decode`] leaves them.
    pub files: Vec<SourceFile>,
    /// All that has a name.
    pub symbols: Vec<Symbol>,
    /// Declarations and uses, in source order. A word in a macro's body may mention several symbols.
    pub mentions: Vec<Mention>,
    /// The types of the symbols.
    pub types: Vec<Type>,
    /// For each syntax error, the text from the start of its declaration to the offending token's end.
    /// If those lie in different files, there is an extent in each.
    pub unparsed: Vec<Extent>,
    /// The branches of `#ifdef` and its kin that were left out.
    pub inactive: Vec<Extent>,
}

/// Some bytes of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extent {
    /// Which file.
    pub file: u32,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last.
    pub end: u32,
}

impl Extent {
    /// Its offsets, to slice the file's text with.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A symbol's name in the source: without the `$` of a frame or the `_x` of a vector's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// Where it is written.
    pub extent: Extent,
    /// What it means.
    pub symbol: usize,
    /// It declares or defines the symbol.
    pub declares: bool,
}

/// Something with a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// What sort of thing it is.
    pub role: Role,
    /// Its type; none for a macro, a frame or a label.
    pub ty: Option<usize>,
    /// The name where it gets its body or its value, or else where it is first declared.
    pub definition: Extent,
    /// The whole of that declaration, with any body.
    pub declaration: Extent,
    /// For a parameter or a local, the function body in which it can be used.
    pub scope: Option<Extent>,
    /// The number of that function in the program.
    pub function: Option<u32>,
    /// The names of the parameters of a function, or of a field that holds one; empty where unnamed.
    pub parameters: Vec<String>,
    /// Where its value is while the program runs.
    pub storage: Storage,
}

/// The sorts of symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A function or a builtin.
    Function,
    /// A global variable.
    Global,
    /// A global that is never assigned to, or a member of an enum.
    Constant,
    /// A field of entities.
    Field,
    /// A function's parameter.
    Parameter,
    /// A function's variable.
    Local,
    /// The name of a type.
    Type,
    /// A member of a struct, or of an `enum class`.
    Member,
    /// A `#define`.
    Macro,
    /// A `$frame`.
    Frame,
    /// The target of a `goto`.
    Label,
}

/// Where a symbol's value lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// It has no value.
    None,
    /// The compiler knows these bits, and the program need not hold them.
    Literal([u32; 3]),
    /// At this word of the globals.
    Global(u32),
    /// This many words into its function's frame, or into its struct.
    Offset(u32),
}

/// A type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Type {
    /// As source would spell it.
    pub name: String,
    /// What the engine takes it for; `Void` for an array or a struct.
    pub kind: Kind,
    /// Its size.
    pub words: u32,
    /// What it is made of.
    pub shape: Shape,
}

/// What a type is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Nothing more.
    Plain,
    /// A field that holds this type.
    Field(usize),
    /// The type of its items, and their number.
    Array(usize, u32),
    /// The symbols of its members.
    Struct(Vec<usize>),
    /// A function.
    Function {
        /// The type of its result.
        result: usize,
        /// The type of each parameter.
        parameters: Vec<usize>,
        /// It takes any further arguments.
        variadic: bool,
    },
}
