//! What NetQuake's servers and clients say to each other, as bytes and as values. It knows no server
//! and opens no socket.
//!
//! ```
//! use pegasus_protocol::{Protocol, ServerMessage, decode, encode};
//!
//! let messages = [ServerMessage::Print(b"hi".to_vec()), ServerMessage::FoundSecret];
//! let bytes = encode(&messages, Protocol::NETQUAKE);
//! assert_eq!(bytes, b"\x08hi\0\x1c");
//! assert_eq!(decode(&bytes, &mut Protocol::default())?, messages);
//! # Ok::<(), pegasus_protocol::Error>(())
//! ```

mod bytes;
mod channel;
mod client;
mod client_data;
pub mod control;
pub mod demo;
mod effects;
mod entity;
mod error;
mod flags;
mod message;
mod server_info;
mod version;
mod write;

pub use bytes::{Angles, Reader, Wire, Writer};
pub use channel::{Channel, Received};
pub use client::{ClientMessage, Move};
pub use client_data::ClientData;
pub use effects::{LocalSound, Sound, StaticSound, TempEntity};
pub use entity::{EntityState, Update};
pub use error::{Cause, Error, Result};
pub use message::{ServerMessage, decode, encode};
pub use server_info::ServerInfo;
pub use version::Protocol;
pub use write::Write;
