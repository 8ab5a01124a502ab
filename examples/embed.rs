//! QuakeC as a scripting language: the compiler and the VM, with builtins of our own and no Quake.

use pegasus_vm::{Binding, Fault, Host, Options, Program, Vm, call};

const SCRIPT: &str = r#"
    void(string name, float score) report = #1;
    void(void(float) visit, float count) repeat = #2;
    void(float n) square = { report("square", n * n); };
    void() main = { repeat(square, 3); };
"#;

struct Game(Vm);

impl Host for Game {
    fn vm(&mut self) -> &mut Vm {
        &mut self.0
    }

    fn builtin(&mut self, id: u32) -> Result<(), Fault> {
        let number: f32 = self.0.argument(1);
        if id == 1 {
            println!("{}: {number}", self.0.string(self.0.argument(0))?.escape_ascii());
            return Ok(());
        }
        // A builtin may call back into QuakeC.
        let visit = self.0.argument(0);
        (1..=number as u16).try_for_each(|n| {
            self.0.set_argument(0, f32::from(n));
            call(self, visit)
        })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiled = pegasus_qcc::compile_text(SCRIPT, &Default::default()).into_result()?;
    let program = Program::new(compiled.progs.verify()?, compiled.source_map);
    let main = program.function(b"main").ok_or("the script has no main")?;
    let bind = |number, _: &[u8]| (1..=2).contains(&number).then_some(Binding::Host(number));
    let mut game = Game(Vm::new(program, Options::default(), bind)?);
    call(&mut game, main)?;
    println!("{} statements", game.0.statements());
    Ok(())
}
