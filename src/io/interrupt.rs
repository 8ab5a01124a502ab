//! Ctrl-C and `kill`, for commands that have something to clean up or to report first.
//!
//! A command calls [`catch`] before its long loop, and polls in it, from any thread. If it then
//! fails with [`Stopped`], the process ends by the same signal once everything has been dropped.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;
use std::{fmt, thread};

const SIGPIPE: i32 = 13;
/// A second signal ends the process at once, but not this soon: `timeout` sends each one twice.
const GRACE: Duration = Duration::from_millis(300);

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Work that was left unfinished because of this signal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopped(i32);

impl Stopped {
    /// Nobody reads the output any more.
    pub(crate) const CLOSED_PIPE: Self = Self(SIGPIPE);

    /// Ends the process as the signal would have, which tells a shell to stop its script too.
    pub(crate) fn exit(self) -> ExitCode {
        _ = signal_hook::low_level::emulate_default_handler(self.0);
        ExitCode::from(128 + self.0 as u8)
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "stopped by signal {}", self.0)
    }
}

impl std::error::Error for Stopped {}

/// From now on, the first Ctrl-C or SIGTERM is only recorded.
pub(crate) fn catch() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        let is_fatal = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // If this fails, the signal just ends the process, as it did before.
            _ = flag::register_conditional_default(signal, is_fatal.clone())
                .and_then(|_| flag::register_usize(signal, SIGNAL.clone(), signal as usize));
        }
        _ = thread::Builder::new().spawn(move || {
            while check().is_ok() {
                thread::sleep(GRACE);
            }
            thread::sleep(GRACE);
            is_fatal.store(true, Relaxed);
        });
    });
}

/// Fails once the user has asked to stop. It costs one load.
pub(crate) fn check() -> Result<(), Stopped> {
    match SIGNAL.load(Relaxed) {
        0 => Ok(()),
        signal => Err(Stopped(signal as i32)),
    }
}
