//! The instruction set, listed once: the verifier, the disassembler and the compiler read this table.
//!
//! A statement is four 16-bit numbers: the opcode, then operands a, b and c. So a program has at
//! most 65,536 global words, and a jump spans at most 32,767 statements.

/// What a statement does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Nothing.
    Unused,
    /// Reads this many global words.
    Read(u8),
    /// Writes this many global words.
    Write(u8),
    /// Reads three words, of which the last two may lie past the end of the globals.
    Returned,
    /// A signed distance in statements, from this one.
    Jump,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident $mnemonic:literal $operands:tt)*) => {
        /// id's 66 opcodes, in the order of their numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Op {
            $($(#[$doc])* $op,)*
        }

        impl Op {
            /// Every opcode, indexed by its number.
            pub const ALL: &[Op] = &[$(Op::$op),*];

            /// The name that id's tools print.
            pub fn mnemonic(self) -> &'static str {
                const NAMES: &[&str] = &[$($mnemonic),*];
                NAMES[self as usize]
            }

            /// The roles of operands a, b and c.
            #[inline]
            pub fn operands(self) -> [Operand; 3] {
                use Operand::*;
                const ROLES: &[[Operand; 3]] = &[$($operands),*];
                ROLES[self as usize]
            }
        }
    };
}

opcodes! {
    /// Ends a function, as `Return` does.
    Done "DONE" [Returned, Unused, Unused]
    /// `c = a * b`
    MulF "MUL_F" [Read(1), Read(1), Write(1)]
    /// The dot product, summed from x to z.
    MulV "MUL_V" [Read(3), Read(3), Write(1)]
    /// `c = a * b`, a part at a time.
    MulFV "MUL_FV" [Read(1), Read(3), Write(3)]
    /// `c = a * b`, a part at a time.
    MulVF "MUL_VF" [Read(3), Read(1), Write(3)]
    /// `c = a / b`, with IEEE's answer for 0.
    DivF "DIV_F" [Read(1), Read(1), Write(1)]
    /// `c = a + b`
    AddF "ADD_F" [Read(1), Read(1), Write(1)]
    /// `c = a + b`
    AddV "ADD_V" [Read(3), Read(3), Write(3)]
    /// `c = a - b`
    SubF "SUB_F" [Read(1), Read(1), Write(1)]
    /// `c = a - b`
    SubV "SUB_V" [Read(3), Read(3), Write(3)]
    /// `c = a == b`. Every comparison gives the float 0 or 1.
    EqF "EQ_F" [Read(1), Read(1), Write(1)]
    /// `c = a == b`
    EqV "EQ_V" [Read(3), Read(3), Write(1)]
    /// `c = a == b`, by content.
    EqS "EQ_S" [Read(1), Read(1), Write(1)]
    /// `c = a == b`
    EqE "EQ_E" [Read(1), Read(1), Write(1)]
    /// `c = a == b`
    EqFnc "EQ_FNC" [Read(1), Read(1), Write(1)]
    /// `c = a != b`
    NeF "NE_F" [Read(1), Read(1), Write(1)]
    /// `c = a != b`
    NeV "NE_V" [Read(3), Read(3), Write(1)]
    /// `c = strcmp(a, b)`: 0 for equal content, but not always 1 otherwise.
    NeS "NE_S" [Read(1), Read(1), Write(1)]
    /// `c = a != b`
    NeE "NE_E" [Read(1), Read(1), Write(1)]
    /// `c = a != b`
    NeFnc "NE_FNC" [Read(1), Read(1), Write(1)]
    /// `c = a <= b`
    Le "LE" [Read(1), Read(1), Write(1)]
    /// `c = a >= b`
    Ge "GE" [Read(1), Read(1), Write(1)]
    /// `c = a < b`
    Lt "LT" [Read(1), Read(1), Write(1)]
    /// `c = a > b`
    Gt "GT" [Read(1), Read(1), Write(1)]
    /// `c = a.b`
    LoadF "LOAD_F" [Read(1), Read(1), Write(1)]
    /// `c = a.b`
    LoadV "LOAD_V" [Read(1), Read(1), Write(3)]
    /// `c = a.b`
    LoadS "LOAD_S" [Read(1), Read(1), Write(1)]
    /// `c = a.b`
    LoadEnt "LOAD_ENT" [Read(1), Read(1), Write(1)]
    /// `c = a.b`
    LoadFld "LOAD_FLD" [Read(1), Read(1), Write(1)]
    /// `c = a.b`
    LoadFnc "LOAD_FNC" [Read(1), Read(1), Write(1)]
    /// `c = &a.b`; a fault on the world once the level runs.
    Address "ADDRESS" [Read(1), Read(1), Write(1)]
    /// `b = a`
    StoreF "STORE_F" [Read(1), Write(1), Unused]
    /// `b = a`
    StoreV "STORE_V" [Read(3), Write(3), Unused]
    /// `b = a`
    StoreS "STORE_S" [Read(1), Write(1), Unused]
    /// `b = a`
    StoreEnt "STORE_ENT" [Read(1), Write(1), Unused]
    /// `b = a`
    StoreFld "STORE_FLD" [Read(1), Write(1), Unused]
    /// `b = a`
    StoreFnc "STORE_FNC" [Read(1), Write(1), Unused]
    /// `*b = a`
    StorePF "STOREP_F" [Read(1), Read(1), Unused]
    /// `*b = a`
    StorePV "STOREP_V" [Read(3), Read(1), Unused]
    /// `*b = a`
    StorePS "STOREP_S" [Read(1), Read(1), Unused]
    /// `*b = a`
    StorePEnt "STOREP_ENT" [Read(1), Read(1), Unused]
    /// `*b = a`
    StorePFld "STOREP_FLD" [Read(1), Read(1), Unused]
    /// `*b = a`
    StorePFnc "STOREP_FNC" [Read(1), Read(1), Unused]
    /// Copies three words from a to the result, whatever its type, and returns.
    Return "RETURN" [Returned, Unused, Unused]
    /// `c = a == 0`
    NotF "NOT_F" [Read(1), Unused, Write(1)]
    /// `c = a == '0 0 0'`
    NotV "NOT_V" [Read(3), Unused, Write(1)]
    /// `c` = whether a is null or empty.
    NotS "NOT_S" [Read(1), Unused, Write(1)]
    /// `c = a == world`
    NotEnt "NOT_ENT" [Read(1), Unused, Write(1)]
    /// `c` = whether a is the null function.
    NotFnc "NOT_FNC" [Read(1), Unused, Write(1)]
    /// Jumps if any bit of a is set, so -0 is true.
    If "IF" [Read(1), Jump, Unused]
    /// Jumps if no bit of a is set.
    IfNot "IFNOT" [Read(1), Jump, Unused]
    /// Calls a with 0 arguments.
    Call0 "CALL0" [Read(1), Unused, Unused]
    /// Calls a with 1 argument.
    Call1 "CALL1" [Read(1), Unused, Unused]
    /// Calls a with 2 arguments.
    Call2 "CALL2" [Read(1), Unused, Unused]
    /// Calls a with 3 arguments.
    Call3 "CALL3" [Read(1), Unused, Unused]
    /// Calls a with 4 arguments.
    Call4 "CALL4" [Read(1), Unused, Unused]
    /// Calls a with 5 arguments.
    Call5 "CALL5" [Read(1), Unused, Unused]
    /// Calls a with 6 arguments.
    Call6 "CALL6" [Read(1), Unused, Unused]
    /// Calls a with 7 arguments.
    Call7 "CALL7" [Read(1), Unused, Unused]
    /// Calls a with 8 arguments.
    Call8 "CALL8" [Read(1), Unused, Unused]
    /// `self.frame = a; self.think = b; self.nextthink = time + 0.1`
    State "STATE" [Read(1), Read(1), Unused]
    /// Jumps.
    Goto "GOTO" [Jump, Unused, Unused]
    /// `c = a != 0 && b != 0`
    And "AND" [Read(1), Read(1), Write(1)]
    /// `c = a != 0 || b != 0`
    Or "OR" [Read(1), Read(1), Write(1)]
    /// `c = a & b`, each cut to a 32-bit integer.
    BitAnd "BITAND" [Read(1), Read(1), Write(1)]
    /// `c = a | b`, each cut to a 32-bit integer.
    BitOr "BITOR" [Read(1), Read(1), Write(1)]
}

impl Op {
    /// For a call, how many arguments it says that it passes.
    #[inline]
    pub fn arguments(self) -> Option<usize> {
        (Op::Call0..=Op::Call8).contains(&self).then(|| self as usize - Op::Call0 as usize)
    }
}
