//! Which of a mod's functions a run has reached.

use pegasus_text::readable;
use pegasus_vm::{Func, Observer, Program, Vm};

/// An observer that notes each function entered.
#[derive(Clone, Debug)]
pub struct Coverage(Vec<bool>);

impl Coverage {
    /// With nothing reached yet.
    pub fn new(program: &Program) -> Self {
        Self(vec![false; program.progs().functions.len()])
    }

    /// The name of each function that has a body, and whether it has run.
    pub fn functions(&self, program: &Program) -> Vec<(String, bool)> {
        let progs = program.progs();
        let written =
            progs.functions.iter().zip(&self.0).filter(|(row, _)| row.builtin().is_none());
        written.map(|(row, &reached)| (readable(progs.string(row.name)), reached)).collect()
    }
}

impl Observer for Coverage {
    fn enter(&mut self, _: &Vm, function: Func) {
        self.0[function.0 as usize] = true;
    }
}
