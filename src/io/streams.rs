//! Standard output, standard error, pipes and devices.
//!
//! A terminal gets no control codes, whoever wrote the text. A pipe gets the bytes. When a pipe's
//! reader has gone, as `head` does, the rest is dropped and the command goes on, so that its files
//! are written and its exit status is true.

use super::claims::has_outputs;
use anyhow::{Context, Result};
use pegasus_text::readable_lines;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static STDOUT_IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Writes all of `bytes`, and says whether anyone still reads them.
pub(super) fn send(to: &mut (impl Write + IsTerminal), bytes: &[u8]) -> io::Result<bool> {
    let written = if to.is_terminal() {
        to.write_all(readable_lines(bytes).as_bytes())
    } else {
        to.write_all(bytes)
    };
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

pub(super) fn send_to_stdout(bytes: &[u8]) -> io::Result<()> {
    if !bytes.is_empty() && !STDOUT_IS_CLOSED.load(Relaxed) && !send(&mut io::stdout(), bytes)? {
        STDOUT_IS_CLOSED.store(true, Relaxed);
    }
    Ok(())
}

/// Results go to stdout.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    send_to_stdout(text.as_ref()).context("cannot write to standard output")
}

/// Whether stdout's reader has gone and no file was asked for, which leaves only the exit status.
pub(crate) fn is_unread() -> bool {
    STDOUT_IS_CLOSED.load(Relaxed) && !has_outputs()
}

/// Progress and diagnostics go to stderr, and are not worth failing for.
pub(crate) fn report(text: &str) {
    _ = io::stdout().flush();
    _ = send(&mut io::stderr(), text.as_bytes());
}

/// [`report`] for text with colour codes of our own, whose other parts are already readable.
pub(crate) fn report_coloured(text: &str) {
    _ = io::stdout().flush();
    _ = io::stderr().write_all(text.as_bytes());
}
