//! Quake maps and collision.

mod compile;
mod convex;
mod error;
mod exact;
mod hull;
pub mod limits;
mod load;
mod map;
mod trace;
mod visibility;

pub use compile::{Brush, Sketch};
pub use error::Error;
pub use exact::{Face, Geometry, Parry, Solids, trace_box_exact};
pub use hull::{Contents, HullSize, trace_box};
pub use load::{EntityText, parse_entities};
pub use map::{Map, Model};
pub use trace::{Bounds, Sweep, Trace};
pub use visibility::Leaf;
