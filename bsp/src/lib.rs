//! Quake maps and collision.
//!
//! A [`Map`] is loaded from a compiled `.bsp` or built from `.map` text. It answers "how far can
//! this box move?" in two ways: [`Model::trace`] gives the engine's answer, to the bit, and knows
//! only three sizes of box; [`Solids::trace`] gives the true one for any size.
//!
//! ```
//! use glam::Vec3;
//! use pegasus_bsp::{Bounds, Geometry, Sketch, Solids, Sweep};
//!
//! // A room with a vent 40 units high. `Map::from_bsp` loads a real level.
//! let map = Sketch::new()
//!     .room([-256., -64., 0.], [256., 64., 128.])
//!     .solid([0., -64., 40.], [64., 64., 128.])
//!     .build()?;
//! let crouching = Bounds { mins: Vec3::new(-16., -16., -24.), maxs: Vec3::new(16., 16., 4.) };
//! let crawl = Sweep::new(Vec3::new(-128., 0., 24.), Vec3::new(128., 0., 24.), crouching);
//!
//! // The engine takes the box for a standing player's.
//! assert_eq!(map.world().trace(Vec3::ZERO, &crawl).normal, Vec3::NEG_X);
//! assert_eq!(Solids::new(&map, Geometry::Leaves)?.trace(0, Vec3::ZERO, &crawl).fraction, 1.0);
//! # Ok::<(), pegasus_bsp::Error>(())
//! ```
//!
//! The crate opens no files and knows no QuakeC. Whatever loads can be traced, with any numbers,
//! without a panic or a hang.
//!
//! The default feature `parry3d` adds `Parry`, a second opinion on the exact sweep.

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
#[cfg(feature = "parry3d")]
pub use exact::Parry;
pub use exact::{Face, Geometry, Solids, trace_box_exact};
pub use hull::{Contents, HullSize, WorldCache, trace_box};
pub use load::{EntityText, parse_entities};
pub use map::{Map, Model};
pub use trace::{Bounds, Sweep, Trace};
pub use visibility::{Leaf, LeafSet};
