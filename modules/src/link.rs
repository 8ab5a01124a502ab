//! What carries the bytes: the trait that an engine implements, and a simulated network.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// A client's number, from 1.
pub type Slot = u8;

/// What a message asks of the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It arrives once, and in order with the client's other reliable messages.
    Reliable,
    /// It may be lost, or overtaken.
    Unreliable,
}

/// Where a half puts its messages.
pub trait Transport {
    /// Sends one whole message: from the server to `client`, or from `client` to the server.
    fn send(&mut self, client: Slot, delivery: Delivery, bytes: &[u8]);
}

/// How bad a [`Link`] is. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The least time that a message takes, one way.
    pub latency: Duration,
    /// Each message takes up to this much longer.
    pub jitter: Duration,
    /// The chance, from 0 to 1, that an unreliable message is lost.
    pub loss: f64,
}

/// A message that has crossed a [`Link`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The client that it goes to or comes from.
    pub client: Slot,
    /// The message as it was sent.
    pub bytes: Vec<u8>,
}

impl Packet {
    fn weight(&self) -> usize {
        size_of::<(Duration, u64, Self)>() + self.bytes.len()
    }
}

/// The time of arrival, and then the order of sending.
type Turn = (Duration, u64);

/// One direction of a simulated network. The same seed gives the same delays and losses.
#[derive(Clone, Debug)]
pub struct Link {
    conditions: Conditions,
    random: fastrand::Rng,
    now: Duration,
    sent: u64,
    backlog: usize,
    /// The messages that overtake none, which without jitter is all of them.
    in_order: VecDeque<(Turn, Packet)>,
    overtaking: BTreeMap<Turn, Packet>,
    /// When each client's newest reliable message arrives; none may overtake it.
    reliable_arrival: BTreeMap<Slot, Duration>,
}

impl Link {
    /// An empty link at time zero.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self {
            conditions,
            random: fastrand::Rng::with_seed(seed),
            now: Duration::ZERO,
            sent: 0,
            backlog: 0,
            in_order: VecDeque::new(),
            overtaking: BTreeMap::new(),
            reliable_arrival: BTreeMap::new(),
        }
    }

    /// Moves the link's clock.
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// The next message that has arrived by now.
    pub fn receive(&mut self) -> Option<Packet> {
        let packet = match self.overtaking.first_entry() {
            Some(next) if self.in_order.front().is_none_or(|(turn, _)| next.key() < turn) => {
                (next.key().0 <= self.now).then(|| next.remove())?
            }
            _ => self.in_order.pop_front_if(|(turn, _)| turn.0 <= self.now)?.1,
        };
        self.backlog -= packet.weight();
        Some(packet)
    }

    /// Roughly how many bytes of memory the messages on their way take.
    pub fn backlog(&self) -> usize {
        self.backlog
    }

    /// Drops what is on its way for a client that left, so that the slot's next one starts clean.
    pub fn disconnect(&mut self, client: Slot) {
        let mut keep = |packet: &Packet| {
            if packet.client == client {
                self.backlog -= packet.weight();
            }
            packet.client != client
        };
        self.in_order.retain(|(_, packet)| keep(packet));
        self.overtaking.retain(|_, packet| keep(packet));
        self.reliable_arrival.remove(&client);
    }

    /// Queues a message, and says whether it will arrive.
    pub(crate) fn carry(&mut self, client: Slot, delivery: Delivery, bytes: &[u8]) -> bool {
        let Conditions { latency, jitter, loss } = self.conditions;
        if delivery == Delivery::Unreliable && self.random.f64() < loss {
            return false;
        }
        let share = self.random.f64();
        let delay =
            if jitter.is_zero() { latency } else { latency.saturating_add(jitter.mul_f64(share)) };
        let mut arrival = self.now.saturating_add(delay);
        if delivery == Delivery::Reliable {
            let newest = self.reliable_arrival.entry(client).or_default();
            arrival = arrival.max(*newest);
            *newest = arrival;
        }
        self.sent += 1;
        let packet = Packet { client, bytes: bytes.to_vec() };
        self.backlog += packet.weight();
        let turn = (arrival, self.sent);
        if self.in_order.back().is_none_or(|(last, _)| *last < turn) {
            self.in_order.push_back((turn, packet));
        } else {
            self.overtaking.insert(turn, packet);
        }
        true
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::new(Conditions::default(), 0)
    }
}

impl Transport for Link {
    fn send(&mut self, client: Slot, delivery: Delivery, bytes: &[u8]) {
        self.carry(client, delivery, bytes);
    }
}
