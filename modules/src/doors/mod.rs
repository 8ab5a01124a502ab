//! Eight doors that open and close at random, in step everywhere, for a few bytes every 2 minutes.
//!
//! The design is SubSpace's, as Catid and Mr Ekted described it: both sides run the same generator
//! on the same clock, and the server only sends a seed and a timestamp. Syncs are unreliable, and
//! repeated until the client confirms one.
//!
//! ```
//! use pegasus_modules::{Link, doors::{Client, Mode, Server, Tick}};
//!
//! let (mut down, mut up) = (Link::default(), Link::default());
//! let (mut server, mut client) = (Server::new(7, Tick::new(0)), Client::new(1));
//! server.configure(Mode::Weighted, 50, Tick::new(0));
//! server.connect(1);
//! server.update(Tick::new(0), &mut down);
//! client.receive(&down.receive().unwrap().bytes, Tick::new(0), &mut up)?;
//!
//! let later = Tick::new(6000);
//! assert_eq!(client.state(later), server.state(later));
//! # Ok::<(), pegasus_modules::DecodeError>(())
//! ```

mod client;
mod cycle;
mod server;

pub use client::Client;
pub use cycle::{Mode, Seed, Tick};
pub use server::{Options, Server};

use crate::wire::messages;

messages! {
    enum Message {
        /// `stepped` is the tick from which the next step is counted.
        0x30 => Sync { serial: u32, mode: i16, delay: u32, seed: u32, stepped: u32, state: Option<u8> },
    }
}

messages! {
    enum Request {
        0x38 => Confirm { serial: u32 },
    }
}
