//! The way to one client: its channel, and the reliable messages that wait their turn on it.

use pegasus_protocol::{Channel, Protocol, ServerMessage, encode};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

/// Eight times what a client of QuakeSpasm can send at once.
const MAX_INCOMING_BYTES: usize = 8192;
/// Blocks that have waited go out together, up to what id's client can take.
const MAX_JOINED_BYTES: usize = 8000;
/// A client this far behind misses text, so that others' chatter cannot cost it its seat.
const SKIP_TEXT_BYTES: usize = 256 << 10;
const MAX_BACKLOG_BYTES: usize = 1 << 20;
/// A client must have run the `reconnect` that it was sent before it reads of the next level.
const PAUSE_BEFORE_LEVEL: Duration = Duration::from_millis(100);

struct Block {
    bytes: Vec<u8>,
    starts_level: bool,
}

pub(crate) struct Link {
    pub(crate) address: SocketAddr,
    pub(crate) channel: Channel,
    protocol: Protocol,
    waiting: VecDeque<Block>,
    backlog: usize,
    /// When reliable data was last on its way.
    last_busy: Option<Duration>,
    datagrams: Vec<Vec<u8>>,
}

/// The most that a packet carries: all that id's client reads, or else what fits an Ethernet frame.
pub(crate) fn packet_bytes(protocol: Protocol) -> u16 {
    if protocol.is_extended() { 1400 } else { 1024 }
}

impl Link {
    pub(crate) fn new(address: SocketAddr, protocol: Protocol) -> Self {
        let channel = Channel::new(packet_bytes(protocol), MAX_INCOMING_BYTES);
        let (waiting, datagrams) = Default::default();
        Self { address, channel, protocol, waiting, backlog: 0, last_busy: None, datagrams }
    }

    pub(crate) fn send_reliable(&mut self, mut messages: Vec<ServerMessage>) {
        if self.backlog > SKIP_TEXT_BYTES {
            messages.retain(|message| {
                !matches!(message, ServerMessage::Print(_) | ServerMessage::CenterPrint(_))
            });
        }
        let (bytes, starts_level) = (encode(&messages, self.protocol), starts_level(&messages));
        self.backlog += bytes.len();
        match self.waiting.back_mut() {
            _ if bytes.is_empty() => {}
            Some(last) if !starts_level && last.bytes.len() + bytes.len() <= MAX_JOINED_BYTES => {
                last.bytes.extend(bytes);
            }
            _ => self.waiting.push_back(Block { bytes, starts_level }),
        }
    }

    /// The server's part of a datagram fits a packet. What the overlay adds may take more.
    pub(crate) fn send_unreliable(&mut self, mut messages: &[ServerMessage]) {
        let room = usize::from(packet_bytes(self.protocol));
        while !messages.is_empty() {
            let mut size = 0;
            let fitting = messages.iter().take_while(|message| {
                size += message.size(self.protocol);
                size <= room
            });
            let count = fitting.count();
            if count > 0 {
                let bytes = encode(&messages[..count], self.protocol);
                self.datagrams.push(self.channel.datagram(&bytes));
            }
            messages = &messages[count.max(1)..];
        }
    }

    pub(crate) fn print(&mut self, line: &[u8]) {
        self.send_reliable(vec![ServerMessage::Print([line, b"\n"].concat())]);
    }

    /// Forgets the reliable messages that have not set out.
    pub(crate) fn clear(&mut self) {
        self.waiting.clear();
        self.backlog = 0;
    }

    pub(crate) fn has_overflowed(&self) -> bool {
        self.backlog > MAX_BACKLOG_BYTES
    }

    /// For how long the client has had all that was sent reliably.
    pub(crate) fn idle_time(&self, now: Duration) -> Option<Duration> {
        (self.waiting.is_empty() && self.channel.can_send())
            .then(|| now.saturating_sub(self.last_busy.unwrap_or(now)))
    }

    /// Adds the packets that are due.
    pub(crate) fn flush(&mut self, now: Duration, packets: &mut Vec<(SocketAddr, Vec<u8>)>) {
        let has_paused = self.last_busy.is_none_or(|busy| now >= busy + PAUSE_BEFORE_LEVEL);
        if self.channel.can_send()
            && let Some(next) = self.waiting.pop_front_if(|next| has_paused || !next.starts_level)
        {
            self.backlog -= next.bytes.len();
            self.channel.send(next.bytes);
        }
        if !self.channel.can_send() {
            self.last_busy = Some(now);
        }
        let due = std::iter::from_fn(|| self.channel.poll(now)).chain(self.datagrams.drain(..));
        packets.extend(due.map(|packet| (self.address, packet)));
    }
}

pub(crate) fn starts_level(messages: &[ServerMessage]) -> bool {
    messages.iter().any(|message| matches!(message, ServerMessage::ServerInfo(_)))
}
