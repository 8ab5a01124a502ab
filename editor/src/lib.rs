//! QuakeC in the editor: a language server, and a debug adapter that runs backwards.
//!
//! Both speak over the streams that they are given, and know names from the compiler's
//! [`Index`](pegasus_qcc::index::Index). The caller says how a mod is compiled and launched.

pub mod dap;
pub mod lsp;
mod paths;
mod transport;

/// A bug that one request or one half-typed file brings out must not cost the user the session.
fn survive<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    result.map_err(|_| "pegasus has met a bug of its own; its standard error says where".into())
}
