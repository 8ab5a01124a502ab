//! Listening in on what clients are sent, for a demo, a network or a count of bytes.

use crate::state::transmitter::Transmitter;
use crate::{Connection, Flags, Obstacles, Packet, Server, Signon};
use glam::Vec3;
use pegasus_bsp::Sweep;
use pegasus_protocol::Protocol;
use pegasus_vm::{Entity, truncate};

impl Server {
    /// Has the server work out what its clients are sent. Call it before the level starts. It
    /// changes nothing in the game, and a snapshot holds it and its connections.
    pub fn transmit(&mut self, protocol: Protocol) {
        let (slots, mission_pack) =
            (self.state.clients.len(), self.options.files.has_mission_pack());
        let transmitter = Transmitter::new(protocol, &self.vm, slots, mission_pack);
        self.state.transmitter = Some(transmitter.into());
    }

    /// Starts to keep the packets for a slot. Like the methods below, it does nothing unless the
    /// server [transmits](Self::transmit), and panics if `client` is not a slot.
    pub fn connect(&mut self, client: Entity, connection: Connection) {
        self.send_frame();
        if let Some((transmitter, game)) = self.state.transmitting(&self.vm) {
            transmitter.connect(client, connection, &game);
        }
    }

    /// Ends a connection with a last packet. A player stays in the game until it leaves, which
    /// also ends a remote connection.
    pub fn disconnect(&mut self, client: Entity) {
        self.send_frame();
        if let Some((transmitter, game)) = self.state.transmitting(&self.vm) {
            transmitter.disconnect(client, &game);
        }
    }

    /// Passes on a remote client's answer to a stage of its signon, and says whether that was the
    /// one awaited. After the first [`Signon::Spawn`], the caller has it join.
    pub fn answer_signon(&mut self, client: Entity, answer: Signon) -> bool {
        self.state.transmitter.as_mut().is_some_and(|it| it.outbox(client).answer(answer))
    }

    /// The packets that a connected client may be sent now. Take them after every frame.
    pub fn take_packets(&mut self, client: Entity) -> Vec<Packet> {
        self.send_frame();
        let Some(transmitter) = &mut self.state.transmitter else { return Vec::new() };
        for omission in std::mem::take(&mut transmitter.omissions) {
            self.output.note("too much to send to clients", omission);
        }
        transmitter.outbox(client).take()
    }

    /// The size that a client's datagram for the last frame has if nothing is left out of it.
    pub fn datagram_bytes(&mut self, client: Entity) -> usize {
        self.send_frame();
        let Some((transmitter, game)) = self.state.transmitting(&self.vm) else { return 0 };
        let (messages, _) = transmitter.datagram(client, usize::MAX, &game);
        messages.iter().map(|message| message.size(transmitter.protocol)).sum()
    }

    /// Makes the last frame's packets, unless they have been made.
    fn send_frame(&mut self) {
        if !self.state.transmitter.as_ref().is_some_and(|it| it.frame_is_due()) {
            return;
        }
        // The engine means to do this for each client, but uses the last one every time.
        let last = self.clients().next_back();
        last.inspect(|&client| update_ideal_pitch(self, client));
        if let Some((transmitter, game)) = self.state.transmitting(&self.vm) {
            transmitter.send_frame(&game);
        }
    }
}

/// Comes before the mod's `ClientConnect`.
pub(crate) fn begin_signon(server: &mut Server, client: Entity) {
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.introduce(client, &game);
    }
}

/// Comes after the mod's `PutClientInServer`.
pub(crate) fn finish_signon(server: &mut Server, client: Entity) {
    if server.state.transmitter.is_some() {
        update_ideal_pitch(server, client);
    }
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.spawn(client, &game);
    }
}

/// Its traces are no part of the game, so they are neither counted nor charged for.
fn update_ideal_pitch(server: &mut Server, client: Entity) {
    let (counters, mut pitch) = (server.state.counters.clone(), None);
    _ = server.metered(|server| {
        pitch = ideal_pitch(server, client);
        Ok(())
    });
    server.state.counters = counters;
    if let (Some(transmitter), Some(pitch)) = (&mut server.state.transmitter, pitch) {
        transmitter.set_ideal_pitch(client, pitch);
    }
}

/// The pitch that follows the slope ahead. `None` leaves it as it was: in the air, before a wall or
/// a drop, and on uneven ground.
#[doc(alias = "SV_SetIdealPitch")]
fn ideal_pitch(server: &Server, client: Entity) -> Option<f32> {
    const SAMPLES: usize = 6;
    const REACH_DOWN: f32 = 160.0;
    let player = server.entity(client);
    if !player.flags.any(Flags::ON_GROUND) {
        return None;
    }
    let yaw = (f64::from(player.angles.y) * std::f64::consts::PI * 2.0 / 360.0) as f32;
    let ahead = Vec3::new(libm::cos(yaw.into()) as f32, libm::sin(yaw.into()) as f32, 0.0);
    let mut floors = [0.0; SAMPLES];
    for (pace, floor) in (3..).zip(&mut floors) {
        let start = (player.origin + ahead * pace as f32 * 12.0).with_z(player.eye().z);
        let end = start.with_z(start.z - REACH_DOWN);
        let sweep = Sweep { start, end, mins: Vec3::ZERO, maxs: Vec3::ZERO };
        let trace = server.trace(&sweep, Obstacles::Brushes, client).ok()?.trace;
        if trace.all_solid || trace.fraction == 1.0 {
            return None;
        }
        *floor = start.z + trace.fraction * (end.z - start.z);
    }
    let rises = floors.windows(2).map(|pair| truncate(pair[1] - pair[0]));
    let mut steps = rises.filter(|&rise| rise != 0).peekable();
    let Some(rise) = steps.next() else { return Some(0.0) };
    let is_even_slope = steps.peek().is_some() && steps.all(|next| next == rise);
    is_even_slope.then(|| -(rise as f32) * server.cvar("sv_idealpitchscale"))
}
