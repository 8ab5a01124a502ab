//! Which globals never change. Any global can be written, so this is found out, never assumed.

use crate::Vm;
use pegasus_progs::{Operand, Progs, RESERVED_GLOBALS};

/// For each of `words` globals, whether no statement, parameter copy or `Vm::globals_mut` writes it.
pub(crate) fn find(progs: &Progs, words: usize, host_globals: usize) -> Vec<bool> {
    let mut is_constant = vec![true; words];
    is_constant[..host_globals.max(RESERVED_GLOBALS.into())].fill(false);
    for statement in &progs.statements {
        for (role, offset) in statement.op.operands().into_iter().zip(statement.operands) {
            if let Operand::Write(words) = role {
                // One word or three, without a loop.
                for word in [0, words / 2, words - 1] {
                    is_constant[usize::from(offset) + usize::from(word)] = false;
                }
            }
        }
    }
    for function in progs.functions.iter().filter(|function| function.builtin().is_none()) {
        let copied = function.copied_parameters().iter().copied().map(usize::from).sum();
        is_constant[function.frame_start as usize..][..copied].fill(false);
    }
    is_constant
}

impl Vm {
    /// Writes globals for the host, which may change what the program treats as constants.
    pub(crate) fn write_globals(&mut self, start: usize, words: &[u32]) {
        for (word, &new) in (start..).zip(words) {
            if self.is_constant[word] && self.globals[word] != new {
                self.make_variable(word);
            }
            self.globals[word] = new;
        }
    }

    /// Makes the engines forget all that they built on a constant.
    #[cold]
    fn make_variable(&mut self, word: usize) {
        self.is_constant[word] = false;
        self.code.forget();
        #[cfg(feature = "jit")]
        self.forget_compiled_constant(word);
    }
}
