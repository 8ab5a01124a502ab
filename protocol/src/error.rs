//! Why bytes could not be read.

/// The result of reading.
pub type Result<T> = std::result::Result<T, Error>;

/// Bytes that are not what the protocol allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {at}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// How many bytes had been read.
    pub at: usize,
    /// What is wrong.
    pub cause: Cause,
}

/// What is wrong with some bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// They end too soon.
    #[error("it is cut short")]
    CutShort,
    /// A number that says what follows, such as a message's or a protocol's, has no meaning.
    #[error("there is no {0} {1}")]
    Unknown(&'static str, u32),
    /// They go on past this many.
    #[error("it is longer than {0} bytes")]
    TooLong(usize),
    /// A client sent a NaN or an infinity.
    #[error("a number is not finite")]
    NotFinite,
    /// A demo's first line is not the number of a CD track.
    #[error("it is not a demo: the first line must be a track number")]
    NotADemo,
}
