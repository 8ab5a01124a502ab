//! Three answers to "can this box go from here to there?", and the reason when they differ.
//!
//! The *emulated* answer comes from QuakeC, the *hull* answer from the engine's clip hulls, and the
//! *exact* one from the level's true shape. Each is judged by the next: a *false clear* lets through
//! what the next one stops, and a *false block* stops what it lets through.
//!
//! ```
//! use glam::vec3;
//! use pegasus_bsp::{Bounds, Sketch, Sweep};
//! use pegasus_lab::traces::{Cause, Emulator, Tracebox};
//! use pegasus_server::Level;
//! # let source = [include_str!("../../../qc/defs.qc"), include_str!("../../../qc/tracebox.qc"), "void() worldspawn = {};"];
//! # let compiled = pegasus_qcc::compile_text(source.concat(), &Default::default()).into_result()?;
//! # let program = pegasus_vm::Program::new(compiled.progs.verify()?, compiled.source_map);
//!
//! // A crouching player at a vent 40 units high.
//! let map = Sketch::new().room([-99., -99., 0.], [99., 99., 99.]).solid([0., -99., 40.], [8., 99., 99.]);
//! let crouch = Bounds { mins: vec3(-16., -16., -24.), maxs: vec3(16., 16., 4.) };
//! let tracebox = Tracebox::new(program, "tracebox_emulated")?;
//! let mut emulator = Emulator::new(&tracebox, &Level::new("vent", map.build()?))?;
//! let verdict = emulator.examine(&Sweep::new(vec3(-50., 0., 25.), vec3(50., 0., 25.), crouch))?;
//! assert_eq!(verdict.hull_vs_exact, Some(Cause::BoxSize));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accuracy;
mod audit;
mod cause;
mod compare;
mod emulator;
mod emulator_faults;
mod ends;
mod flight;
mod hull_faults;
mod page;
mod query;
mod sample;
mod scene;
mod signature;
mod stuck;

pub use accuracy::{Accuracy, Counts};
pub use audit::{Audit, Site};
pub use cause::Cause;
pub use compare::{Comparison, Costs, Disagreement, Moves};
pub use emulator::{Emulator, Tracebox, Verdict};
pub use ends::Ends;
pub use flight::{Leg, Outcome};
pub use query::{is_clear, read_batch, read_box, read_place, sweep_flags};
pub use stuck::Stuck;

/// The former name of [`Accuracy`].
#[deprecated(note = "renamed to `Accuracy`")]
pub type Contest = Accuracy;
