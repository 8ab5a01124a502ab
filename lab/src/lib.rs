//! Instruments for Quake mods: bots, trace comparison, profiles and reports.
//!
//! A [`Session`] plays a server frame by frame, and each instrument records what it wants of a
//! [`Frame`]. [`traces`] compares the three ways of moving a box.
//!
//! ```
//! use pegasus_lab::{Profiler, Session};
//! use pegasus_server::{Level, Server};
//!
//! # let defs = include_str!("../../qc/defs.qc");
//! let source = format!("{defs} void() worldspawn = {{}}; void() StartFrame = {{ random(); }};");
//! let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result()?;
//! let program = pegasus_vm::Program::new(compiled.progs.verify()?, compiled.source_map);
//! let level = Level::new("cell", pegasus_bsp::Sketch::new().room([0.; 3], [256.; 3]).build()?);
//! let server = Server::new(program, level, Default::default(), Default::default())?;
//!
//! let mut session = Session::new(server, Default::default());
//! let mut profiler = Profiler::attach(&mut session.server);
//! for number in 0..=72 {
//!     let frame = if number == 0 { session.start()? } else { session.step()? };
//!     profiler.record(&mut session.server, frame.number);
//! }
//! assert!(profiler.finish(&session.server, "a second").to_string().contains("StartFrame"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bots;
mod cost;
mod coverage;
pub mod diff;
pub mod explore;
mod html;
mod profile;
mod replay;
mod session;
mod state_log;
mod table;
mod testing;
pub mod traces;

pub use bots::Tally;
pub use cost::Cost;
pub use coverage::Coverage;
pub use profile::{Baseline, Change, Profile, Profiler};
pub use replay::Replay;
pub use session::{Checkpoint, Frame, Session};
pub use state_log::StateLog;
pub use table::table;
pub use testing::Test;
