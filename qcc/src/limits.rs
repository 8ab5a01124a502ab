//! Where the compiler refuses to go on. Each is far above what Arcane Dimensions needs.

/// The size of one source file. A caller need not read more than one byte past this.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// The size of all source files, each counted as often as it is included.
pub(crate) const MAX_SOURCE_BYTES: usize = 64 << 20;
pub(crate) const MAX_FILES: usize = 10_000;
/// Files within files, macros within macros, and types within types.
pub(crate) const MAX_NESTING: usize = 64;
/// Tokens read from files or made by macros.
pub(crate) const MAX_TOKENS: usize = 6_000_000;
/// Expressions and statements within each other. It bounds the compiler's own stack.
pub(crate) const MAX_TREE_DEPTH: u32 = 400;
/// Parameters of a function. Those past the engine's eight travel in globals.
pub(crate) const MAX_ARGUMENTS: usize = 32;
/// Words of globals, or of fields: operands have 16 bits.
pub(crate) const MAX_WORDS: u32 = 1 << 16;
/// Statements made, whether or not the optimiser then drops them.
pub(crate) const MAX_STATEMENTS: usize = 4_000_000;
pub(crate) const MAX_ERRORS: usize = 100;
pub(crate) const MAX_WARNINGS: usize = 1000;
