//! A host with test clients, in virtual time.

mod client;
mod guards;
mod play;
mod rig;
mod screen;

use pegasus_server::{Fields, Server};
use pegasus_vm::Entity;
use rig::Rig;

impl Rig {
    fn server(&self) -> &Server {
        &self.session.server
    }

    /// The entity of a client, counted from 0.
    fn player(&self, client: u32) -> &Fields {
        self.server().entity(Entity(client + 1))
    }

    fn console(&mut self, line: &str) {
        assert!(self.host.command(&self.session.server, line.as_bytes(), self.now).is_continue());
    }

    /// Has the first client send an impulse, and waits for what comes of it.
    fn impulse(&mut self, impulse: u8) {
        self.clients[0].keys.impulse = impulse;
        self.wait(0.4);
    }
}
