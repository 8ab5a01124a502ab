//! Why a map was refused.

/// Why a map was refused. The caller knows the file's name, and adds it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in entity text or in a `.map` file.
    #[error("line {line}: {problem}")]
    Text {
        /// Counted from 1.
        line: u32,
        /// What is wrong there.
        problem: String,
    },
    /// A file of another kind, or of another game.
    #[error("not a Quake map: {0}")]
    Foreign(String),
    /// A compiled map that is cut short or contradicts itself.
    #[error("damaged map: {0}")]
    Damaged(String),
    /// One of the [`limits`](crate::limits) was passed.
    #[error("it has more than {limit} {what}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// Brushes were asked of a compiled map that does not keep them.
    #[error("the map holds no brushes: use its .map source, or compile it with `qbsp -wrbrushes`")]
    NoBrushes,
}

impl Error {
    pub(crate) fn at(line: u32, problem: impl Into<String>) -> Self {
        Self::Text { line, problem: problem.into() }
    }
}
