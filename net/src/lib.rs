//! Lets stock Quake clients play on a pegasus server. It opens no socket and reads no clock.
//!
//! A [`Host`] turns packets into the [actions](pegasus_server::Action) of the next frame, and what
//! that frame sent into packets. Nothing else that it does changes the game, so those actions are
//! a recording of it. An [`Overlay`] draws the modules for one client, in a demo too.
//!
//! ```no_run
//! # use pegasus_net::Host;
//! # fn frame(host: &mut Host, server: &mut pegasus_server::Server, socket: std::net::UdpSocket,
//! #     now: std::time::Duration) -> Result<(), Box<dyn std::error::Error>> {
//! let mut buffer = [0; 2048];
//! while let Ok((length, from)) = socket.recv_from(&mut buffer) {
//!     host.receive(server, from, &buffer[..length], now);
//! }
//! let actions = host.before_frame(server, now);
//! server.frame(&actions)?;
//! host.after_frame(server, now);
//! for (to, packet) in host.packets.drain(..) {
//!     socket.send_to(&packet, to)?;
//! }
//! # Ok(()) }
//! ```

mod commands;
mod console;
mod host;
mod keys;
mod layout;
mod link;
mod overlay;
mod queries;
mod rate;
mod seat;

pub use console::check_map;
pub use host::{Host, MAX_SLOTS, Options};
pub use overlay::Overlay;
