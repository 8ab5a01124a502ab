//! Where each statement came from. `progs.dat` has no room for this, so it travels beside one.

/// One file that went into a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The name to show.
    pub name: String,
    /// Its bytes.
    pub text: Vec<u8>,
}

/// A line of source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    /// An index in [`SourceMap::files`].
    pub file: u32,
    /// Counted from 1; 0 for code that the compiler made up.
    pub number: u32,
}

/// A program's source, and the line of each statement. It is empty when the source is not at hand.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    /// The files.
    pub files: Vec<SourceFile>,
    /// A line for each statement.
    pub lines: Vec<Line>,
}

impl SourceMap {
    /// The file and line number of a statement, if known.
    pub fn locate(&self, statement: usize) -> Option<(&SourceFile, u32)> {
        let line = self.lines.get(statement).filter(|line| line.number > 0)?;
        Some((self.files.get(line.file as usize)?, line.number))
    }
}
