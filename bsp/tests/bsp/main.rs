//! The crate's tests, in one binary because each binary costs a link.

mod recordings;
mod support;
