//! Runs a test program's `main` on the virtual machine, with a few builtins.

use pegasus_qcc::{Optimisation, Options, compile_files};
use pegasus_vm::{Binding, Fault, Host, Program, Vm, call};

pub(crate) const LEVELS: [Optimisation; 3] = [Optimisation::O0, Optimisation::O1, Optimisation::O2];

pub(crate) const BUILTINS: &str = "
    entity self, world; float time; .float frame, nextthink; .void() think;
    void(float found, float wanted) expect = #1;
    void(vector found, vector wanted) expect_vector = #2;
    void(string found, string wanted) expect_string = #3;
    void(vector value) see = #4;
    float(string text, float index) byte_at = #5;
    entity() spawn = #14;
";

pub(crate) struct Machine {
    vm: Vm,
    /// How many checks have passed.
    pub(crate) checks: usize,
    /// What the program gave to `see`.
    pub(crate) seen: Vec<[f32; 3]>,
}

impl Machine {
    pub(crate) fn compile(
        text: impl AsRef<[u8]>,
        optimisation: Optimisation,
    ) -> Result<Self, String> {
        let files = [("test.qc", text.as_ref()), ("builtins.qc", BUILTINS.as_bytes())];
        let options =
            Options { optimisation, prelude: vec!["builtins.qc".into()], ..Options::default() };
        Ok(Self::load(compile_files(&files, &options).into_result()?))
    }

    pub(crate) fn load(compiled: pegasus_qcc::Program) -> Self {
        let program = Program::new(compiled.progs.verify().unwrap(), compiled.source_map);
        let bind = |number, name: &[u8]| {
            Some(Binding::Host(if name == b"named_spawn" { 14 } else { number }))
        };
        Self {
            vm: Vm::new(program, Default::default(), bind).unwrap(),
            checks: 0,
            seen: Vec::new(),
        }
    }

    pub(crate) fn run(mut self) -> Result<Self, String> {
        let main = self.vm.program().function(b"main").unwrap();
        call(&mut self, main).map(|()| self).map_err(|fault| fault.to_string())
    }
}

impl Host for Machine {
    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn builtin(&mut self, number: u32) -> Result<(), Fault> {
        let vm = &mut self.vm;
        let text = |vm: &Vm, index| vm.string(vm.argument(index)).map(<[u8]>::to_vec);
        let [found, wanted] = match number {
            1 => [0, 1].map(|index| format!("{:?}", vm.argument::<f32>(index))),
            2 => [0, 1].map(|index| format!("{:?}", vm.argument::<[f32; 3]>(index))),
            3 => [text(vm, 0)?, text(vm, 1)?].map(|text| text.escape_ascii().to_string()),
            _ => {
                match number {
                    4 => self.seen.push(vm.argument(0)),
                    5 => vm.set_result(f32::from(text(vm, 0)?[vm.argument::<f32>(1) as usize])),
                    14 => vm.add_entity().map(|entity| vm.set_result(entity))?,
                    _ => return Err(Fault::new(text(vm, 0)?.escape_ascii().to_string())),
                }
                return Ok(());
            }
        };
        self.checks += 1;
        if found == wanted {
            Ok(())
        } else {
            Err(Fault::new(format!("found {found}, wanted {wanted}")))
        }
    }
}
