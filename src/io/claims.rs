//! The files that this process reads and writes, so that an output never replaces either kind.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// By real path.
static CLAIMS: Mutex<BTreeMap<PathBuf, Role>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Input,
    Output,
}

fn claims() -> MutexGuard<'static, BTreeMap<PathBuf, Role>> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Refuses a use that would cost the user an input or another output, whichever is opened first.
pub(super) fn claim(real: &Path, role: Role) -> io::Result<()> {
    match (claims().insert(real.to_owned(), role), role) {
        (None, _) | (Some(Role::Input), Role::Input) => Ok(()),
        (Some(Role::Output), Role::Output) => Err(io::Error::other("it is named for two outputs")),
        _ => Err(io::Error::other("it is both an input and an output")),
    }
}

pub(super) fn has_outputs() -> bool {
    claims().values().any(|&role| role == Role::Output)
}
