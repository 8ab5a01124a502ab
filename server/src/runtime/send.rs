//! Sending a message: to the events, to the log of messages, and to the clients.

use crate::host::budget::CALL;
use crate::host::engine_limits::{BROADCAST, SIGNON, TO_ALL};
use crate::state::transmitter::translate::translate;
use crate::{Destination, Event, Message, Server};
use pegasus_protocol::{Protocol, ServerMessage};
use pegasus_text::readable;
use pegasus_vm::Frame;

/// The cvars whose changes the engine announces.
const ANNOUNCED: &str = "fraglimit noexit sv_friction sv_gravity sv_maxspeed teamplay timelimit";

impl Server {
    /// Tells clients something. Between frames, an unreliable message reaches them only if the last
    /// frame's packets have not been taken yet.
    pub fn send(&mut self, to: Destination, message: Message) {
        self.check_writes(to, &message);
        self.count_bytes(to, &message);
        let is_lost = to.client().is_some_and(|client| self.state.signing_on == Some(client));
        if is_lost {
            let topic = "sent to a client from its own ClientConnect or PutClientInServer, \
                where the engine loses it";
            self.note(topic, self.place_in_words(self.vm.stack().last().copied()));
        }
        if let Some((transmitter, game)) = self.state.transmitting(&self.vm) {
            transmitter.post(to, &message, &game);
        }
        if self.options.events {
            self.output.add_event(|| Event::of(to, &message, is_lost));
        }
        if self.options.messages {
            self.output.add_message(to, message);
        }
    }

    /// Follows how full the engine's shared buffers would be.
    fn count_bytes(&mut self, to: Destination, message: &Message) {
        /// The engine drops a sound or a particle, and not a write, when less than this is left.
        const EFFECT_RESERVE: usize = 16;
        let (buffered, precache) = (&mut self.state.buffered, &self.state.precache);
        let (held, limit) = match to {
            Destination::Broadcast => (&mut buffered.broadcast, BROADCAST),
            Destination::All => (&mut buffered.to_all, TO_ALL),
            Destination::Init => (&mut buffered.signon, SIGNON),
            Destination::One(_) | Destination::Each => return,
        };
        let sent = match message {
            Message::Static { .. } => Some(ServerMessage::SpawnStatic(Default::default())),
            _ => translate(message, precache, Protocol::NETQUAKE),
        };
        let size = sent.map_or(0, |sent| sent.size(Protocol::NETQUAKE));
        if to == Destination::Broadcast {
            self.state.counters.broadcast_bytes += size as u64;
            if !matches!(message, Message::Write(_)) && *held + EFFECT_RESERVE > limit.id {
                return;
            }
        }
        *held += size;
        let held = *held;
        if [limit.id, limit.quakespasm].iter().any(|most| (held - size..held).contains(most)) {
            self.check_limit(limit, held);
        }
    }

    /// A `Write*` adds to its destination's run, and any other message ends the runs that it joins.
    #[inline]
    fn check_writes(&mut self, to: Destination, message: &Message) {
        self.charge(self.state.write_check.open_runs());
        if let Message::Write(write) = message {
            let (place, protocol) = (self.vm.stack().last().copied(), self.checked_protocol());
            self.state.write_check.add(to, write, place, protocol);
        } else if self.state.write_check.open_runs() > 0 {
            self.close_runs(|run| run == to || (to == Destination::Each && run.client().is_some()));
        }
    }

    /// Ends a frame's writes, or those of a level's start.
    #[inline]
    pub(crate) fn finish_writes(&mut self) {
        if self.state.write_check.open_runs() > 0 {
            self.close_runs(|_| true);
        }
    }

    /// The notes are not charged for, since they depend on the protocol and a run must not.
    fn close_runs(&mut self, ends: impl Fn(Destination) -> bool) {
        let protocol = self.checked_protocol();
        self.charge(4 * CALL);
        for malformed in self.state.write_check.close(ends, protocol) {
            let subject = format!("{} ({})", malformed.cause, self.place_in_words(malformed.place));
            self.output.note("malformed messages, which disconnect real clients", &subject);
        }
    }

    fn checked_protocol(&self) -> Protocol {
        self.protocol().unwrap_or_default()
    }

    /// In which protocol clients are sent to, if [`Server::transmit`] has been called.
    pub fn protocol(&self) -> Option<Protocol> {
        self.state.transmitter.as_ref().map(|transmitter| transmitter.protocol)
    }

    /// Such as `FireBullets at weapons.qc:212`.
    fn place_in_words(&self, place: Option<Frame>) -> String {
        let Some(place) = place else { return "outside QuakeC".into() };
        let function = readable(self.vm.program().function_name(place.function));
        match self.vm.program().source().locate(place.statement as usize) {
            Some((file, line)) => format!("{function} at {}:{line}", file.name),
            None => function,
        }
    }

    /// Sets a cvar, and tells the players if it is one of the game's rules.
    #[doc(alias = "Host_Callback_Notify")]
    pub(crate) fn set_cvar(&mut self, name: &[u8], text: &[u8]) {
        // `registered` is read-only.
        if self.state.cvars.text(name) == Some(text) || name == b"registered" {
            return;
        }
        self.state.cvars.set(name, text);
        self.update_autocvar(name);
        if self.state.running && ANNOUNCED.split(' ').any(|rule| rule.as_bytes() == name) {
            let line = [b"\"", name, b"\" changed to \"", text, b"\"\n"].concat();
            self.send(Destination::Each, Message::Print(line));
        }
    }
}
