//! One round of each VM kernel from `../shared`, as our compiler builds it, on each engine.

use criterion::Criterion;
use pegasus_vm::{Binding, Engine, Fault, Host, Intrinsic, Options, Program, Vm, call};
use std::path::Path;
use std::sync::Arc;

const KERNELS: [&str; 6] = ["scalar", "vectors", "calls", "fields", "builtins", "logic"];

/// The kernels' only need of a world is `spawn`.
struct Spawner(Vm);

impl Host for Spawner {
    fn vm(&mut self) -> &mut Vm {
        &mut self.0
    }

    fn builtin(&mut self, _: u32) -> Result<(), Fault> {
        self.0.add_entity().map(|entity| self.0.set_result(entity))
    }
}

fn bind(_: u32, name: &[u8]) -> Option<Binding> {
    Some(Binding::Pure(match name {
        b"spawn" => return Some(Binding::Host(0)),
        b"floor" => Intrinsic::Floor,
        b"ceil" => Intrinsic::Ceil,
        b"rint" => Intrinsic::Rint,
        b"fabs" => Intrinsic::Fabs,
        b"vlen" => Intrinsic::Vlen,
        b"normalize" => Intrinsic::Normalize,
        _ => return None,
    }))
}

fn compile() -> anyhow::Result<Arc<Program>> {
    let mods = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/conformance/mods");
    let mut read = |name: &str| std::fs::read(mods.join(name)).map_err(|error| error.to_string());
    let output = pegasus_qcc::compile("kernels/progs.src", &mut read, &Default::default());
    let compiled = output.into_result().map_err(anyhow::Error::msg)?;
    Ok(Program::new(compiled.progs.verify()?, compiled.source_map))
}

fn main() -> anyhow::Result<()> {
    let (program, mut criterion) = (compile()?, Criterion::default().configure_from_args());
    let function = |name: &str| program.function(name.as_bytes()).unwrap_or_default();
    for engine in [Engine::Interpreter, Engine::Jit] {
        let options = Options { engine, ..Options::default() };
        let mut host = Spawner(Vm::new(program.clone(), options, bind)?);
        call(&mut host, function("gather_flock"))?;
        for kernel in KERNELS {
            let round = function(kernel);
            criterion.bench_function(&format!("{engine:?}/{kernel}"), |bencher| {
                bencher.iter(|| call(&mut host, round).expect("a kernel does not fault"));
            });
        }
    }
    criterion.final_summary();
    Ok(())
}
