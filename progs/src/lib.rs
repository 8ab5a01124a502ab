//! Reads, verifies and writes `progs.dat`, version 6: the file in which a QuakeC compiler and a
//! virtual machine meet.
//!
//! ```
//! use pegasus_progs::Progs;
//!
//! let file = Progs::default().to_bytes();
//! assert!(Progs::from_bytes(&file)?.verify().is_ok());
//! assert!(Progs::from_bytes(&file[..20]).is_err());
//! # Ok::<(), pegasus_progs::Error>(())
//! ```

mod crc;
mod disassemble;
mod file;
mod op;
mod source;
mod verify;

pub use disassemble::Disassembler;
pub use file::Error;
pub use op::{Op, Operand};
pub use source::{Line, SourceFile, SourceMap};
pub use verify::Verified;

/// The global that holds a call's result. Like each parameter slot, it is three words long.
pub const RETURN: u16 = 1;
/// The first of the parameter slots.
pub const PARAMETERS: u16 = 4;
/// How many parameter slots there are.
pub const MAX_PARAMETERS: usize = 8;
/// The globals below this are the null word, the result and the parameter slots.
pub const RESERVED_GLOBALS: u16 = 28;
/// The header CRC of mods that declare NetQuake's globals and fields.
pub const NETQUAKE_CRC: u32 = 5927;

/// A compiled program, as its file holds it. Nothing in it is trusted before [`Progs::verify`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progs {
    /// A checksum of the globals and fields that the program expects its engine to know.
    pub crc: u32,
    /// The code of all functions. Statement 0 is never run.
    pub statements: Vec<Statement>,
    /// Function 0 is the null function.
    pub functions: Vec<Function>,
    /// The first value of each global word: variables, constants, locals and temporaries.
    pub globals: Vec<u32>,
    /// Names for globals. A compiler may leave any out.
    pub global_defs: Vec<Def>,
    /// Names for entity fields.
    pub field_defs: Vec<Def>,
    /// Zero-terminated strings; a string's value is its offset here.
    pub strings: Vec<u8>,
    /// How many words of fields each entity has.
    pub entity_words: u32,
}

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What it does.
    pub op: Op,
    /// Operands a, b and c, whose roles [`Op::operands`] gives.
    pub operands: [u16; 3],
}

/// A function or a builtin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// Above 0, where its code starts; otherwise minus its builtin number, 0 binding by name.
    pub first_statement: i32,
    /// The first global of its frame: parameters, then locals.
    pub frame_start: u32,
    /// How many words of its frame a call saves, and restores on return.
    pub frame_words: u32,
    /// Its name, as a string.
    pub name: u32,
    /// Its source file's name, as a string.
    pub file: u32,
    /// How many parameters a call copies into the frame; negative for `...`.
    pub parameters: i32,
    /// The words in each parameter.
    pub parameter_words: [u8; MAX_PARAMETERS],
}

impl Function {
    /// The builtin number, if the engine provides this function.
    pub fn builtin(&self) -> Option<u32> {
        (self.first_statement <= 0).then(|| self.first_statement.unsigned_abs())
    }

    /// The globals that a call saves and restores. The function must be verified.
    pub fn frame(&self) -> std::ops::Range<u32> {
        self.frame_start..self.frame_start + self.frame_words
    }

    /// The words in each parameter that a call copies.
    pub fn copied_parameters(&self) -> &[u8] {
        &self.parameter_words[..self.parameters.clamp(0, MAX_PARAMETERS as i32) as usize]
    }
}

/// The name and type of a global or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Def {
    /// What it holds.
    pub kind: Kind,
    /// Whether a saved game stores this global.
    pub saved: bool,
    /// Its first word, among the globals or in an entity.
    pub offset: u16,
    /// Its name, as a string.
    pub name: u32,
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No value; it marks the end of the engine's globals and fields.
    Void,
    /// An offset in the string table, or a string that the engine made.
    String,
    /// A single-precision number.
    Float,
    /// Three floats.
    Vector,
    /// An entity.
    Entity,
    /// A word's offset in an entity.
    Field,
    /// An index in the function table.
    Function,
    /// The address of one entity's field.
    Pointer,
    /// One word of a type that later compilers added, such as 8 for an integer.
    Extended(u16),
}

impl Kind {
    /// How many words a value takes.
    pub fn words(self) -> usize {
        if self == Self::Vector { 3 } else { 1 }
    }
}

impl Progs {
    /// The string at `offset`, or an empty one if that is outside the table.
    pub fn string(&self, offset: u32) -> &[u8] {
        let rest = self.strings.get(offset as usize..).unwrap_or_default();
        std::ffi::CStr::from_bytes_until_nul(rest).map_or(rest, |text| text.to_bytes())
    }
}
