//! What the caller may choose.

use crate::Warning;

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How hard to work at the code. It never changes a result.
    pub optimisation: Optimisation,
    /// Macros to start with, each `NAME` (which means 1) or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Warnings to leave out.
    pub allowed: Vec<Warning>,
    /// Files to compile ahead of the entry, by the names under which they can be read.
    pub prelude: Vec<String>,
}

/// Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Optimisation {
    /// Constant expressions are folded, as the language needs them to be.
    O0,
    /// Results go straight to where they are wanted, not through temporaries.
    O1,
    /// Jumps are shortened and dead code is dropped.
    #[default]
    O2,
}
