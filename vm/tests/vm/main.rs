//! The virtual machine's tests. Each runs on every engine.

mod assembler;
mod differential;
mod embedding;
mod generator;
mod limits;
mod observers;
mod reference;
mod snapshots;
mod statements;

use pegasus_vm::{Engine, Fault, Func, Host, Vm, call};

const ENGINES: [Engine; 2] = [Engine::Interpreter, Engine::Jit];

type Builtin = fn(&mut Mock, u32) -> Result<(), Fault>;

/// A host whose builtins are one plain function.
struct Mock {
    vm: Vm,
    builtin: Builtin,
    /// Whatever the builtins want to note.
    log: Vec<u64>,
    /// What the machine has reported.
    calls: String,
    /// Each depth and count of locals, with how deep the stack was as it was reported.
    deep_stacks: Vec<[usize; 3]>,
}

impl Host for Mock {
    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn builtin(&mut self, id: u32) -> Result<(), Fault> {
        (self.builtin)(self, id)
    }

    fn deep_stack(&mut self, depth: usize, locals: usize) {
        self.deep_stacks.push([depth, locals, self.vm.stack().len()]);
    }

    fn before_call(&mut self, function: Func) -> Result<(), Fault> {
        self.calls += &format!("+{}", self.vm.program().function_name(function).escape_ascii());
        Ok(())
    }

    fn after_call(&mut self, function: Func) -> Result<(), Fault> {
        self.calls += &format!("-{}", self.vm.program().function_name(function).escape_ascii());
        Ok(())
    }
}

impl Mock {
    fn run(&mut self, name: &str) -> Result<(), Fault> {
        let function = self.vm.program().function(name.as_bytes());
        call(self, function.unwrap_or(Func::NULL))
    }

    fn offset(&self, name: &str) -> u16 {
        self.vm.program().global(name.as_bytes()).unwrap().offset
    }

    fn get<T: bytemuck::Pod>(&self, name: &str) -> T {
        self.vm.global(self.offset(name))
    }

    fn set<T: bytemuck::Pod>(&mut self, name: &str, value: T) {
        self.vm.set_global(self.offset(name), value);
    }
}
