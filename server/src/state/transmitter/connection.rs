//! The way from the server to one client: packets, and the wait for a real client's answers.
//!
//! The game signs every client on at once, so that a run does not depend on the network. For a real
//! client the packets are then held back, each until it has answered the stage before.

use glam::Vec3;
use pegasus_protocol::{Protocol, ServerMessage};

/// Of memory, so that a mod that sends in a loop cannot fill it.
const MAX_QUEUE_BYTES: usize = 8 << 20;
/// QuakeSpasm's limit on any packet.
const LOCAL_PACKET_BYTES: usize = 64000;
/// The largest reliable packets that id's client reads, and that older QuakeSpasms do.
const NETQUAKE_RELIABLE_BYTES: usize = 8000;
const EXTENDED_RELIABLE_BYTES: usize = 32000;

/// How a client is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connection {
    datagram_bytes: usize,
    is_remote: bool,
}

impl Connection {
    /// As for a demo: it follows whoever plays in the slot, answers at once, and takes 64,000 bytes.
    pub const LOCAL: Self = Self { datagram_bytes: LOCAL_PACKET_BYTES, is_remote: false };

    /// Over a network: it is greeted before it joins, answers each stage of the signon in its own
    /// time, and takes datagrams of this size.
    pub fn remote(datagram_bytes: usize) -> Self {
        Self { datagram_bytes, is_remote: true }
    }

    fn reliable_bytes(self, protocol: Protocol) -> usize {
        match (self.is_remote, protocol.is_extended()) {
            (false, _) => LOCAL_PACKET_BYTES,
            (true, false) => NETQUAKE_RELIABLE_BYTES,
            (true, true) => EXTENDED_RELIABLE_BYTES,
        }
    }
}

/// A client's answers to the three stages of a signon, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signon {
    /// It has loaded the level, and wants the baselines.
    Prespawn,
    /// It wants to enter the game.
    Spawn,
    /// It is ready for frames.
    Begin,
}

/// One send to a client.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Packet {
    /// Whether it must arrive. Each frame has one packet that need not.
    pub reliable: bool,
    /// Where the client was looking, which a demo records.
    pub view: Vec3,
    /// For [`pegasus_protocol::encode`].
    pub messages: Vec<ServerMessage>,
}

impl Packet {
    /// A packet of the caller's own, which must arrive.
    pub fn reliable(view: Vec3, messages: Vec<ServerMessage>) -> Self {
        Self { reliable: true, view, messages }
    }
}

/// Messages that wait to be sent.
#[doc(alias = "sizebuf_t")]
#[derive(Clone, Default)]
pub(super) struct Queue {
    pub(super) messages: Vec<ServerMessage>,
    /// Their encoded size.
    pub(super) bytes: usize,
}

impl Queue {
    fn memory(&self) -> usize {
        self.bytes + self.messages.len() * size_of::<ServerMessage>()
    }

    /// Whether there was room for it.
    pub(super) fn push(&mut self, message: ServerMessage, protocol: Protocol) -> bool {
        let has_room = self.memory() < MAX_QUEUE_BYTES;
        if has_room {
            self.bytes += message.size(protocol);
            self.messages.push(message);
        }
        has_room
    }
}

/// What is on its way to the client in one slot.
#[derive(Clone, Default)]
pub(crate) struct Outbox {
    connection: Option<Connection>,
    /// The last stage that a remote client has answered.
    answered: Option<Signon>,
    /// Reliable messages that are in no packet yet.
    pending: Queue,
    /// Packets, each with the answer that it waits for.
    held: Vec<(Option<Signon>, Packet)>,
    held_memory: usize,
    ready: Vec<Packet>,
}

impl Outbox {
    pub(super) fn open(&mut self, connection: Connection) {
        *self = Self { connection: Some(connection), ready: self.take(), ..Self::default() };
    }

    pub(super) fn is_open(&self) -> bool {
        self.connection.is_some()
    }

    pub(super) fn is_remote(&self) -> bool {
        self.connection.is_some_and(|connection| connection.is_remote)
    }

    pub(super) fn datagram_limit(&self) -> Option<usize> {
        self.connection.map(|connection| connection.datagram_bytes)
    }

    /// The packets that may go now.
    pub(crate) fn take(&mut self) -> Vec<Packet> {
        std::mem::take(&mut self.ready)
    }

    /// Whether this is the answer that comes next, which lets its packets go.
    pub(crate) fn answer(&mut self, answer: Signon) -> bool {
        let mut stages = [Signon::Prespawn, Signon::Spawn, Signon::Begin].into_iter();
        if !self.is_remote()
            || stages.find(|&stage| !self.has_answered(Some(stage))) != Some(answer)
        {
            return false;
        }
        self.answered = Some(answer);
        let released = self.held.extract_if(.., |(awaited, _)| *awaited <= Some(answer));
        self.ready.extend(released.map(|(_, packet)| packet));
        true
    }

    fn has_answered(&self, stage: Option<Signon>) -> bool {
        !self.is_remote() || self.answered >= stage
    }

    pub(super) fn post(&mut self, message: &ServerMessage, protocol: Protocol) {
        if self.is_open() && self.pending.memory() < MAX_QUEUE_BYTES {
            self.pending.push(message.clone(), protocol);
        }
    }

    pub(super) fn discard_pending(&mut self) {
        self.pending = Queue::default();
    }

    pub(super) fn send_datagram(&mut self, view: Vec3, messages: Vec<ServerMessage>) {
        if self.has_answered(Some(Signon::Begin)) {
            self.ready.push(Packet { reliable: false, view, messages });
        }
    }

    /// Sends what is pending, once the client has given the `awaited` answer. If too much has piled
    /// up, it ends the connection and returns false.
    pub(super) fn send_reliable(
        &mut self,
        view: Vec3,
        awaited: Option<Signon>,
        protocol: Protocol,
    ) -> bool {
        let Some(connection) = self.connection else { return true };
        let pending = std::mem::take(&mut self.pending);
        let must_wait = !self.has_answered(awaited);
        self.held_memory = if must_wait { self.held_memory + pending.memory() } else { 0 };
        if self.held_memory.max(pending.memory()) >= MAX_QUEUE_BYTES {
            self.interrupt(ServerMessage::Disconnect, view, protocol);
            self.close();
            return false;
        }
        for messages in split(&pending.messages, connection.reliable_bytes(protocol), protocol) {
            let packet = Packet { reliable: true, view, messages };
            if must_wait { self.held.push((awaited, packet)) } else { self.ready.push(packet) }
        }
        true
    }

    /// Sends what is pending and then `last`, after which a client must sign on again. One that
    /// is still signing on gets only `last`.
    pub(super) fn interrupt(&mut self, last: ServerMessage, view: Vec3, protocol: Protocol) {
        if !self.has_answered(Some(Signon::Begin)) || self.pending.memory() >= MAX_QUEUE_BYTES / 2 {
            self.discard_pending();
        }
        (self.answered, self.held) = (None, Vec::new());
        self.post(&last, protocol);
        self.send_reliable(view, None, protocol);
    }

    pub(super) fn close(&mut self) {
        self.connection = None;
    }
}

/// Cuts messages into packets of at most `limit` bytes, where it can. The pieces of a message that
/// a mod wrote by hand must stay together.
fn split(messages: &[ServerMessage], limit: usize, protocol: Protocol) -> Vec<Vec<ServerMessage>> {
    let (mut packets, mut size) = (Vec::<Vec<_>>::new(), 0);
    let is_raw = |message: &_| matches!(message, ServerMessage::Raw(_));
    for run in messages.chunk_by(|first, second| is_raw(first) && is_raw(second)) {
        let added: usize = run.iter().map(|message| message.size(protocol)).sum();
        size += added;
        match packets.last_mut() {
            Some(packet) if size <= limit => packet.extend_from_slice(run),
            _ => {
                packets.push(run.to_vec());
                size = added;
            }
        }
    }
    packets
}
