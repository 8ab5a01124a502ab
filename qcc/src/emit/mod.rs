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
pub(crate) use fold::{Words, fold, truncate};
pub(crate) use image::{Image, Mutability};

use crate::Optimisation;

impl Code {
    pub(crate) fn optimise(&mut self, level: Optimisation) {
        if level >= Optimisation::O1 {
            self.bypass_temporaries();
        }
        if level >= Optimisation::O2 && !self.labels.is_empty() {
            self.simplify_jumps();
        }
        if level >= Optimisation::O2 {
            self.drop_unreachable();
        }
    }
}
