//! How much of a mod's code has run, as `run --coverage` and `check` say it.

use pegasus_lab::Coverage;
use pegasus_vm::Program;
use serde::Serialize;
use std::fmt::{self, Display, Formatter};

#[derive(Serialize)]
pub(crate) struct Summary {
    pub(crate) functions: Functions,
    pub(crate) lines: Lines,
}

#[derive(Serialize)]
pub(crate) struct Functions {
    all: usize,
    reached: usize,
    not_reached: Vec<String>,
}

/// There are none without the source.
#[derive(Serialize)]
pub(crate) struct Lines {
    all: usize,
    reached: usize,
}

impl Summary {
    pub(crate) fn new(coverage: &Coverage, program: &Program) -> Self {
        let (functions, lines) = (coverage.functions(program), coverage.lines(program));
        let all = functions.len();
        let not_reached: Vec<_> =
            functions.into_iter().filter(|(_, ran)| !ran).map(|(name, _)| name).collect();
        Self {
            functions: Functions { all, reached: all - not_reached.len(), not_reached },
            lines: Lines { all: lines.len(), reached: lines.values().filter(|&&ran| ran).count() },
        }
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { functions, lines } = self;
        let rows =
            [("functions", functions.reached, functions.all), ("lines", lines.reached, lines.all)];
        for (name, reached, all) in rows.into_iter().filter(|&(.., all)| all > 0) {
            let share = 100.0 * reached as f64 / all as f64;
            writeln!(out, "  {name:11} {reached} of {all} reached ({share:.0}%)")?;
        }
        Ok(())
    }
}
