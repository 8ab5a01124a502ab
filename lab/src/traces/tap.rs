//! Puts a builtin of ours in front of a program's function or builtin, so that it sees the server
//! before and after each call. The program's statements stay as they are, and so does its run.

use pegasus_progs::{Function, Progs};
use pegasus_server::Result;
use pegasus_vm::{Fault, Func, Program};
use std::sync::Arc;

/// The builtin number of tap 0, far from any that an engine uses.
pub(super) const FIRST_TAP: u32 = 1 << 20;

/// A program in which each function that `tap_for` picks is that tap's builtin instead, and for
/// each tap the function that it should pass the call on to.
pub(super) fn divert<const TAPS: usize>(
    program: &Program,
    mut tap_for: impl FnMut(&Function) -> Option<usize>,
) -> Result<(Arc<Program>, [Func; TAPS])> {
    let (mut progs, mut real) = (Progs::clone(program.progs()), [Func::NULL; TAPS]);
    for (index, function) in program.progs().functions.iter().enumerate().skip(1) {
        let Some(tap) = tap_for(function).filter(|&tap| tap < TAPS) else { continue };
        real[tap] = Func(progs.functions.len() as u32);
        progs.functions.push(function.clone());
        progs.functions[index].first_statement = -((FIRST_TAP + tap as u32) as i32);
    }
    let progs = progs.verify().map_err(|error| Fault::new(error.to_string()))?;
    Ok((Program::new(progs, program.source().clone()), real))
}

/// Whether `function` is this builtin, bound by its number or by its name.
pub(super) fn is_builtin(program: &Program, function: &Function, number: u32, name: &str) -> bool {
    match function.builtin() {
        Some(0) => program.progs().string(function.name) == name.as_bytes(),
        declared => declared == Some(number),
    }
}

/// Whether `function` is QuakeC that takes four vectors, as a tracebox does.
pub(super) fn takes_a_box_move(function: &Function) -> bool {
    function.builtin().is_none() && function.copied_parameters() == [3; 4]
}
