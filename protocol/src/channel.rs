//! One end of a connection over UDP: reliable messages in acknowledged fragments, and datagrams.
//!
//! A packet starts with two big-endian words: its flags and length, and its sequence number. One
//! fragment is on its way at a time, and is repeated until the other end acknowledges it.

use crate::{Cause, Error, Result};
use std::time::Duration;

const HEADER_BYTES: usize = 8;
const FRAGMENT: u16 = 1 << 0;
const ACKNOWLEDGEMENT: u16 = 1 << 1;
const LAST_FRAGMENT: u16 = FRAGMENT | 1 << 3;
const DATAGRAM: u16 = 1 << 4;

/// Quake always waits a second before it repeats a fragment. A quicker link need not.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_WAIT: Duration = Duration::from_millis(50);

/// What a packet brought.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Received {
    /// No message: an acknowledgement, a repeat, a late datagram, or a fragment with more to come.
    Nothing,
    /// The next reliable message.
    Reliable(Vec<u8>),
    /// A datagram newer than any before.
    Unreliable(Vec<u8>),
}

/// The fragment that waits for its acknowledgement.
#[derive(Clone, Copy, Debug)]
struct InFlight {
    first_sent: Duration,
    repeat_at: Duration,
    repeats: u32,
}

/// One end of a connection. The caller moves the packets and tells the time.
///
/// ```
/// use pegasus_protocol::{Channel, Received};
/// use std::time::Duration;
///
/// let (mut near, mut far, now) = (Channel::new(1024, 8192), Channel::new(1024, 8192), Duration::ZERO);
/// near.send(b"hello".to_vec());
/// assert_eq!(far.receive(&near.poll(now).unwrap(), now)?, Received::Reliable(b"hello".to_vec()));
/// near.receive(&far.poll(now).unwrap(), now)?;
/// assert!(near.can_send());
/// # Ok::<(), pegasus_protocol::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "qsocket_t")]
pub struct Channel {
    fragment_bytes: usize,
    message_bytes: usize,
    /// What the other end has not acknowledged of the message being sent.
    sending: Vec<u8>,
    in_flight: Option<InFlight>,
    round_trip: Option<Duration>,
    /// The fragments so far of the message being received.
    receiving: Vec<u8>,
    to_acknowledge: Option<u32>,
    sent: Sequences,
    expected: Sequences,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sequences {
    fragment: u32,
    datagram: u32,
}

impl Channel {
    /// A channel that sends fragments of `fragment_bytes`, and receives messages of up to
    /// `message_bytes`. Every engine takes fragments of 1,024 bytes.
    pub fn new(fragment_bytes: u16, message_bytes: usize) -> Self {
        let fragment_bytes = usize::from(fragment_bytes).clamp(1, 0xffff - HEADER_BYTES);
        Self { fragment_bytes, message_bytes, ..Self::default() }
    }

    /// Whether the other end has acknowledged all reliable data.
    #[doc(alias = "Datagram_CanSendMessage")]
    pub fn can_send(&self) -> bool {
        self.sending.is_empty()
    }

    /// Starts to send a reliable message. Panics unless [`Channel::can_send`].
    #[doc(alias = "Datagram_SendMessage")]
    pub fn send(&mut self, message: Vec<u8>) {
        assert!(self.can_send(), "the last reliable message is still on its way");
        self.sending = message;
    }

    /// The packet that carries an unreliable message. Panics if that is too long for any packet.
    #[doc(alias = "Datagram_SendUnreliableMessage")]
    pub fn datagram(&mut self, message: &[u8]) -> Vec<u8> {
        let sequence = self.sent.datagram;
        self.sent.datagram = sequence.wrapping_add(1);
        packet(DATAGRAM, sequence, message)
    }

    /// The next packet that is due: an acknowledgement, a fragment or its repeat. Call it until
    /// it gives `None`, after each packet received and in each frame.
    pub fn poll(&mut self, now: Duration) -> Option<Vec<u8>> {
        if let Some(sequence) = self.to_acknowledge.take() {
            return Some(packet(ACKNOWLEDGEMENT, sequence, &[]));
        }
        let (first_sent, repeats) = match self.in_flight {
            None if !self.can_send() => (now, 0),
            Some(last) if now >= last.repeat_at => (last.first_sent, last.repeats + 1),
            _ => return None,
        };
        let wait = self.round_trip.map_or(LONGEST_WAIT, |trip| 2 * trip + SHORTEST_WAIT);
        let repeat_at = now + wait.saturating_mul(repeats + 1).min(LONGEST_WAIT);
        self.in_flight = Some(InFlight { first_sent, repeat_at, repeats });
        let flags = if self.sending.len() > self.fragment_bytes { FRAGMENT } else { LAST_FRAGMENT };
        Some(packet(flags, self.sent.fragment, &self.sending[..self.fragment_length()]))
    }

    /// How long acknowledgements have been taking, once one has come.
    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// Whether a packet is part of a reliable message. A reader that is behind may drop such a
    /// packet, as it will come again.
    pub fn is_fragment(packet: &[u8]) -> bool {
        matches!(parse(packet), Ok((FRAGMENT | LAST_FRAGMENT, ..)))
    }

    /// Takes a packet from the other end. A bad one changes nothing.
    #[doc(alias = "Datagram_GetMessage")]
    pub fn receive(&mut self, packet: &[u8], now: Duration) -> Result<Received> {
        let (flags, sequence, data) = parse(packet)?;
        let gathered = if flags == DATAGRAM { 0 } else { self.receiving.len() };
        let ahead_of = |expected: u32| sequence.wrapping_sub(expected) as i32;
        match flags {
            ACKNOWLEDGEMENT if sequence == self.sent.fragment => self.finish_fragment(now),
            ACKNOWLEDGEMENT => {}
            DATAGRAM if ahead_of(self.expected.datagram) < 0 => {}
            FRAGMENT | LAST_FRAGMENT if sequence != self.expected.fragment => {
                // The last one comes again if its acknowledgement was lost.
                if ahead_of(self.expected.fragment) == -1 {
                    self.to_acknowledge = Some(sequence);
                }
            }
            DATAGRAM | FRAGMENT | LAST_FRAGMENT if gathered + data.len() > self.message_bytes => {
                return Err(Error { at: HEADER_BYTES, cause: Cause::TooLong(self.message_bytes) });
            }
            DATAGRAM => {
                self.expected.datagram = sequence.wrapping_add(1);
                return Ok(Received::Unreliable(data.to_vec()));
            }
            FRAGMENT | LAST_FRAGMENT => {
                self.to_acknowledge = Some(sequence);
                self.expected.fragment = sequence.wrapping_add(1);
                self.receiving.extend(data);
                if flags == LAST_FRAGMENT {
                    return Ok(Received::Reliable(std::mem::take(&mut self.receiving)));
                }
            }
            _ => return Err(Error { at: 0, cause: Cause::Unknown("packet kind", flags.into()) }),
        }
        Ok(Received::Nothing)
    }

    fn fragment_length(&self) -> usize {
        self.sending.len().min(self.fragment_bytes)
    }

    fn finish_fragment(&mut self, now: Duration) {
        let Some(InFlight { first_sent, repeats, .. }) = self.in_flight.take() else { return };
        let took = now.saturating_sub(first_sent);
        // After a repeat, nothing says which copy was answered.
        if repeats == 0 {
            self.round_trip = Some(self.round_trip.map_or(took, |trip| (7 * trip + took) / 8));
        }
        self.sending.drain(..self.fragment_length());
        self.sent.fragment = self.sent.fragment.wrapping_add(1);
    }
}

/// A packet's first word, and then `parts`.
pub(crate) fn framed(flags: u16, parts: &[&[u8]]) -> Vec<u8> {
    let length = 4 + parts.iter().map(|part| part.len()).sum::<usize>();
    let mut packet = Vec::with_capacity(length);
    packet.extend(flags.to_be_bytes());
    packet.extend(u16::try_from(length).expect("a packet is under 64 KiB").to_be_bytes());
    parts.iter().for_each(|part| packet.extend(*part));
    packet
}

/// A packet's flags, and what follows its first word.
pub(crate) fn unframed(packet: &[u8]) -> Result<(u16, &[u8])> {
    let &[a, b, c, d, ref rest @ ..] = packet else { return Err(cut_short(packet)) };
    match usize::from(u16::from_be_bytes([c, d])) {
        length if length > packet.len() => Err(cut_short(packet)),
        length if length < packet.len() => Err(Error { at: length, cause: Cause::TooLong(length) }),
        _ => Ok((u16::from_be_bytes([a, b]), rest)),
    }
}

fn packet(flags: u16, sequence: u32, data: &[u8]) -> Vec<u8> {
    framed(flags, &[&sequence.to_be_bytes(), data])
}

fn parse(packet: &[u8]) -> Result<(u16, u32, &[u8])> {
    let (flags, rest) = unframed(packet)?;
    let (sequence, data) = rest.split_first_chunk().ok_or_else(|| cut_short(packet))?;
    Ok((flags, u32::from_be_bytes(*sequence), data))
}

fn cut_short(packet: &[u8]) -> Error {
    Error { at: packet.len(), cause: Cause::CutShort }
}
