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

// The rooms, lowest first. Each uses only those before it, which a test checks.
mod defs;

mod host;

mod state;

mod runtime;

mod sim;

mod builtins;

mod boot;
mod save;
mod script;

pub use defs::layout::{Fields, Flags, Globals, MoveType, Solid};
pub use defs::math::{Axes, angle_vectors};
pub use defs::message::{Destination, Message};
pub use defs::selector::Selector;
pub use defs::value::{Value, whole_fields};
pub use host::engine_limits::{EngineStop, Engines};
pub use host::files::{FileError, Files, Level};
pub use host::options::{Collision, Options};
pub use host::output::{Event, Note, Output, json_text};
pub use runtime::Server;
pub use runtime::extension::{Builtin, Extension, ExtensionState, Extensions, Notice};
pub use runtime::probe::{Call, Mark, Phase, Usage};
pub use runtime::snapshot::Snapshot;
pub use save::Save;
pub use script::Script;
pub use sim::clients::Action;
pub use sim::collision::{Hit, Obstacles};
pub use sim::physics::STEP_HEIGHT;
pub use state::transmitter::connection::{Connection, Packet, Signon};

/// The result of anything that may run QuakeC.
pub type Result<T = ()> = std::result::Result<T, pegasus_vm::Fault>;

/// Returns a formatted fault.
macro_rules! fault {
    ($($message:tt)*) => {
        return Err(pegasus_vm::Fault::new(format!($($message)*)))
    };
}
use fault;
