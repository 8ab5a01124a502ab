//! Which of a mod's functions and lines a run has reached.

use pegasus_progs::{Function, Line, Op};
use pegasus_text::readable;
use pegasus_vm::{Frame, Func, Location, Observer, Program, Vm};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

/// The statements that have run, from [`Vm::reached`]. As an observer it notes only functions.
#[derive(Clone, Debug)]
pub struct Coverage(Vec<bool>);

/// Says in words where a statement is.
pub(crate) fn locate(program: &Program, statement: u32) -> Location {
    program.locate(Frame { function: program.function_at(statement), statement })
}

/// The functions that have a body.
fn written(program: &Program) -> impl Iterator<Item = (Func, &Function)> {
    (0..).map(Func).zip(&program.progs().functions).filter(|(_, row)| row.builtin().is_none())
}

impl Coverage {
    /// With nothing reached yet.
    pub fn new(program: &Program) -> Self {
        Self(vec![false; program.progs().statements.len()])
    }

    /// Notes statements as reached.
    pub fn add(&mut self, statements: &[u32]) {
        statements.iter().for_each(|&statement| self.0[statement as usize] = true);
    }

    /// Adds what another run of the same program has reached.
    pub fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub(crate) fn has(&self, statement: u32) -> bool {
        self.0[statement as usize]
    }

    /// The name of each function that has a body, and whether it has run.
    pub fn functions(&self, program: &Program) -> Vec<(String, bool)> {
        let row = |(function, row): (Func, &Function)| {
            (readable(program.function_name(function)), self.has(row.first_statement as u32))
        };
        written(program).map(row).collect()
    }

    /// Each line that has code, and whether any of that has run. It is empty without the source.
    pub fn lines(&self, program: &Program) -> BTreeMap<Line, bool> {
        let mut lines = BTreeMap::new();
        let statements =
            program.source().lines.iter().zip(&program.progs().statements).zip(&self.0);
        // The end of a function that returns a value is never reached, and is no gap in a test.
        for ((&line, statement), &reached) in statements {
            if line.number > 0 && statement.op != Op::Done {
                *lines.entry(line).or_default() |= reached;
            }
        }
        lines
    }

    /// A tracefile for LCOV and the tools that read its format. Each count is 0 or 1. `list` is the
    /// file that the mod was compiled from.
    pub fn lcov(&self, program: &Program, list: &Path) -> String {
        let (source, lines) = (program.source(), self.lines(program));
        let mut functions = BTreeMap::<u32, Vec<_>>::new();
        for ((_, row), function) in written(program).zip(self.functions(program)) {
            if let Some(line) =
                source.lines.get(row.first_statement as usize).filter(|line| line.number > 0)
            {
                functions.entry(line.file).or_default().push((line.number, function));
            }
        }
        let mut text = String::new();
        for (file, functions) in functions {
            let name = &source.files[file as usize].name;
            // No tool could open a file that is built into pegasus.
            if name.starts_with("pegasus:") {
                continue;
            }
            _ = writeln!(text, "SF:{}", list.with_file_name(name).display());
            for (number, (name, reached)) in &functions {
                _ = writeln!(text, "FN:{number},{name}\nFNDA:{},{name}", u8::from(*reached));
            }
            let hit = functions.iter().filter(|(_, (_, reached))| *reached).count();
            _ = writeln!(text, "FNF:{}\nFNH:{hit}", functions.len());
            let own = lines.range(Line { file, number: 0 }..=Line { file, number: u32::MAX });
            for (line, &reached) in own.clone() {
                _ = writeln!(text, "DA:{},{}", line.number, u8::from(reached));
            }
            let hit = own.clone().filter(|&(_, &reached)| reached).count();
            _ = writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", own.count());
        }
        text
    }
}

impl Observer for Coverage {
    fn enter(&mut self, vm: &Vm, function: Func) {
        let row = &vm.program().progs().functions[function.0 as usize];
        if row.builtin().is_none() {
            self.add(&[row.first_statement as u32]);
        }
    }
}
