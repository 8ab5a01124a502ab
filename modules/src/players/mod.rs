//! Who is here, and a feed of who came, went and changed their name.
//!
//! The design is that of the PlayerList sample for Unity's Netcode for Entities. A client opts in by
//! registering a name; until then it is not listed and is told nothing.
//!
//! ```
//! use pegasus_modules::{Link, players::{Client, Reason, Server}};
//! use std::time::Duration;
//!
//! let (mut server, mut client, mut link) = (Server::default(), Client::new(1), Link::default());
//! for (slot, name) in [(1, b"Ada"), (2, b"Bob")] {
//!     server.connect(slot, Duration::ZERO);
//!     server.register(slot, name, &mut link);
//! }
//! server.update(Duration::ZERO, &mut link);
//! server.disconnect(2, Reason::Kicked);
//! server.update(Duration::ZERO, &mut link);
//!
//! for packet in std::iter::from_fn(|| link.receive()).filter(|packet| packet.client == 1) {
//!     client.receive(&packet.bytes, Duration::ZERO)?;
//! }
//! let feed: Vec<_> = client.notices(Duration::ZERO).map(|notice| notice.text()).collect();
//! assert_eq!(feed, [&b"Bob joined"[..], b"Bob left (kicked)"]);
//! # Ok::<(), pegasus_modules::DecodeError>(())
//! ```

mod client;
mod server;

pub use client::{Client, Notice};
pub use server::Server;

use crate::Slot;
use crate::wire::{Text, byte_enum, messages};

/// The bytes that a name holds.
pub const MAX_NAME: usize = 61;

/// Why a player left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The client closed the connection.
    Closed,
    /// The server closed it.
    Kicked,
    /// The client fell silent.
    TimedOut,
}
byte_enum!(Reason, "reason", [Closed, Kicked, TimedOut]);

messages! {
    enum Message {
        0x40 => Left { slot: Slot, reason: Reason },
        0x41 => Joined { slot: Slot, name: Text },
        /// Tells a joiner of itself and of those before it.
        0x42 => Existing { slot: Slot, name: Text },
        0x43 => Renamed { slot: Slot, name: Text },
        0x44 => NameRefused { name: Text },
    }
}

messages! {
    enum Request {
        0x48 => Register { name: Text },
        0x49 => Heartbeat {},
    }
}
