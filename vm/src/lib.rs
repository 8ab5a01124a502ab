//! A QuakeC virtual machine that runs any version 6 `progs.dat` as QuakeSpasm does, to the bit.
//!
//! It knows no Quake world. A [`Host`] owns the [`Vm`] and provides the builtins, which may [`call`]
//! back into QuakeC. Here a program of two statements passes 20 to a builtin, and returns its answer:
//!
//! ```
//! use pegasus_progs::{Function, Op, Progs, RETURN, Statement};
//! use pegasus_vm::{Binding, Fault, Func, Host, Options, Program, Vm, call};
//!
//! struct Doubler(Vm);
//!
//! impl Host for Doubler {
//!     fn vm(&mut self) -> &mut Vm {
//!         &mut self.0
//!     }
//!
//!     fn builtin(&mut self, _id: u32) -> Result<(), Fault> {
//!         self.0.set_result(2.0 * self.0.argument::<f32>(0));
//!         Ok(())
//!     }
//! }
//!
//! // A real program comes from `Progs::from_bytes`, or from the compiler.
//! let code = [(Op::Done, 0), (Op::Call1, 28), (Op::Return, RETURN)];
//! let progs = Progs {
//!     statements: code.map(|(op, a)| Statement { op, operands: [a, 0, 0] }).into(),
//!     functions: [0, -1, 1].map(|first_statement| Function { first_statement, ..Function::default() }).into(),
//!     globals: [&[0; 28][..], &[1]].concat(),
//!     ..Progs::default()
//! };
//! let program = Program::new(progs.verify()?, Default::default());
//! let mut host = Doubler(Vm::new(program, Options::default(), |number, _name| Some(Binding::Host(number)))?);
//! host.0.set_argument(0, 20f32);
//! call(&mut host, Func(2))?;
//! assert_eq!(host.0.result::<f32>(), 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
mod changes;
mod constants;
mod describe;
mod fault;
mod handles;
mod interpreter;
mod intrinsic;
#[cfg(feature = "jit")]
mod jit;
mod memory;
mod observer;
mod options;
mod program;
mod snapshot;
mod stack;
mod strings;
mod vm;

pub use call::{Host, call};
pub use fault::{Fault, FaultKind, Location};
pub use handles::{Entity, Func, Str, truncate};
pub use interpreter::{Run, Then};
pub use intrinsic::Intrinsic;
pub use observer::Observer;
pub use options::{Binding, Engine, Options, StateLayout};
pub use program::Program;
pub use snapshot::Snapshot;
pub use stack::Frame;
pub use vm::Vm;
