//! A status bar, loot, doors and a player list, each replicated from a server to its clients.
//!
//! Every module has a `Server` and a `Client`, joined only by the bytes that they give to a
//! [`Transport`]. They open no files and read no clock, so any engine can host them. [`Link`] is a
//! transport with seeded latency and loss. The feature `server` adds `Modules`, which gives all four
//! to QuakeC on a pegasus server.
//!
//! ```
//! use pegasus_modules::{Link, status_bar};
//! use std::time::Duration;
//!
//! let (mut server, mut client) = (status_bar::Server::default(), status_bar::Client::default());
//! let mut link = Link::default();
//!
//! server.set_text(status_bar::Line::First, b"Ammo: %i4\n5 (reloading)");
//! server.set_value(4, 25);
//! server.update(1, Duration::ZERO, None, &mut link);
//!
//! while let Some(packet) = link.receive() {
//!     client.receive(&packet.bytes)?;
//! }
//! assert_eq!(client.render(status_bar::Line::First, |_| None), b"Ammo: 25");
//! # Ok::<(), pegasus_modules::DecodeError>(())
//! ```

#[cfg(feature = "server")]
mod bindings;
pub mod doors;
mod link;
pub mod loot;
pub mod players;
pub mod status_bar;
mod wire;

#[cfg(feature = "server")]
pub use bindings::{Modules, Screen, Traffic};
pub use link::{Conditions, Delivery, Link, Packet, Slot, Transport};
pub use wire::{DecodeError, Module};
