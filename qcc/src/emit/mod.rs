//! From one function's instructions to its place in the program.

mod code;
mod flow;
mod fold;
mod image;
mod jumps;
mod layout;
mod temporaries;

pub(crate) use code::{Code, Label, Slot, Space};
pub(crate) use flow::Flow;
pub use fold::fold;
pub(crate) use fold::{Words, truncate};
pub(crate) use image::{Image, Mutability};

use crate::Optimisation;
use pegasus_progs::Op;

impl Code {
    pub(crate) fn optimise(&mut self, level: Optimisation) {
        if level >= Optimisation::O1 {
            self.bypass_temporaries();
        }

        let leaves = |instruction: &code::Instruction| {
            instruction.op == Op::Return || instruction.target().is_some()
        };
        if level >= Optimisation::O2 && self.instructions.iter().any(leaves) {
            self.simplify_jumps();
            self.drop_unreachable();
        }
    }
}
