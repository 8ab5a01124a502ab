//! Quake's server without a screen or a network, equal to QuakeSpasm's to the bit.
//!
//! A [`Server`] owns one virtual machine and one level. It prints nothing and keeps no global state,
//! so many run side by side, and the same seed gives the same run.
//!
//! ```no_run
//! use pegasus_server::{Action, Extensions, Level, Options, Server};
//! use pegasus_vm::{Entity, Program};
//!
//! let progs = pegasus_progs::Progs::from_bytes(&std::fs::read("progs.dat")?)?.verify()?;
//! let program = Program::new(progs, Default::default());
//! let level = Level::new("e1m1", pegasus_bsp::Map::from_bsp(&std::fs::read("e1m1.bsp")?)?);
//! let mut server = Server::new(program, level, Options::default(), Extensions::default())?;
//! server.start()?;
//! server.frame(&[(Entity(1), Action::Join(b"Ranger".to_vec()))])?;
//! println!("the player stands at {}", server.entity(Entity(1)).origin);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builtins;
mod census;
mod clients;
mod collision;
mod commands;
mod console;
mod cvars;
mod debug;
mod defs;
mod entities;
mod extension;
mod files;
mod level;
mod math;
mod monsters;
mod output;
mod physics;
mod precache;
mod probe;
mod save;
mod script;
mod selector;
mod server;
mod staging;
mod survey;
mod travel;
mod value;
mod work;

pub use clients::Action;
pub use collision::{Collision, Hit, Obstacles};
pub use defs::{Fields, Flags, Globals, MoveType, Solid};
pub use extension::{Builtin, Extension, Extensions, Notice};
pub use files::{FileError, Files};
pub use level::Level;
pub use math::{Axes, angle_vectors};
pub use output::{Event, Note, Output, json_text};
pub use physics::STEP_HEIGHT;
pub use probe::{Mark, Phase, Usage};
pub use save::Save;
pub use script::Script;
pub use selector::Selector;
pub use server::{Options, Server};
pub use value::{Value, whole_fields};

/// The result of anything that may run QuakeC.
pub type Result<T = ()> = std::result::Result<T, pegasus_vm::Fault>;

/// Returns a formatted fault.
macro_rules! fault {
    ($($message:tt)*) => {
        return Err(pegasus_vm::Fault::new(format!($($message)*)))
    };
}
use fault;
