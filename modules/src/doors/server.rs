//! The server's half of the doors. It issues seeds, and repeats each sync until its client has it.

use std::collections::BTreeMap;

use super::cycle::Cycle;
use super::{Mode, Request, Seed, Tick};
use crate::{DecodeError, Delivery, Slot, Transport};

const RESEND_TICKS: u32 = 25;

/// How the server syncs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Ticks from one seed to the next: 2 minutes by default.
    pub interval: u32,
    /// Whether a sync carries the doors' state, so that a late joiner is right at once. On by
    /// default; SubSpace leaves it out.
    pub carry_state: bool,
    /// Whether a new seed leaves the running period whole. The regular seed then goes out just
    /// after a step, which gives it a full period to arrive. Off by default, as in SubSpace.
    pub keep_period: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { interval: 12_000, carry_state: true, keep_period: false }
    }
}

#[derive(Clone, Copy, Debug)]
enum Progress {
    Unsent,
    Sent(Tick),
    Confirmed,
}

/// The server's half of the doors.
#[derive(Clone, Debug)]
pub struct Server {
    /// Free to change at any time.
    pub options: Options,
    cycle: Cycle,
    random: fastrand::Rng,
    seeded: Tick,
    serial: u32,
    clients: BTreeMap<Slot, Progress>,
    /// Whether every client has the newest sync, as in nearly every frame. Then none is looked at.
    all_confirmed: bool,
}

impl Server {
    /// Starts with every door open. `seed` decides the seeds that the server will issue.
    pub fn new(seed: u64, now: Tick) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let seed = Seed::random(&mut random);
        let cycle = Cycle { mode: Mode::Fixed(0), delay: 100, seed, stepped: now, state: 0 };
        let clients = BTreeMap::new();
        Self {
            options: Options::default(),
            cycle,
            random,
            seeded: now,
            serial: 0,
            clients,
            all_confirmed: true,
        }
    }

    /// Adds a client, which gets a sync at the next update.
    pub fn connect(&mut self, client: Slot) {
        self.clients.insert(client, Progress::Unsent);
        self.all_confirmed = false;
    }

    /// Forgets a client.
    pub fn disconnect(&mut self, client: Slot) {
        self.clients.remove(&client);
    }

    /// Sets the mode and the ticks between steps, and starts a new period. A delay of 0 is 1.
    pub fn configure(&mut self, mode: Mode, delay: u32, now: Tick) {
        self.cycle.advance(now);
        let (state, delay) = (self.state(now), delay.clamp(1, Tick::MAX_SPAN));
        self.cycle = Cycle { mode, delay, stepped: now, state, ..self.cycle };
        self.sync_everyone();
    }

    /// Replaces the seed. The doors do not move until the next step.
    pub fn reseed(&mut self, seed: Seed, now: Tick) {
        self.cycle.advance(now);
        self.cycle.seed = seed;
        self.seeded = now;
        if !self.options.keep_period {
            self.cycle.stepped = now;
        }
        self.sync_everyone();
    }

    /// One bit a door, set if it is closed.
    pub fn state(&self, now: Tick) -> u8 {
        self.cycle.state_at(now)
    }

    /// Steps the doors, issues a seed if one is due, and sends the syncs. Call it every frame.
    pub fn update(&mut self, now: Tick, out: &mut impl Transport) {
        let stepped = self.cycle.advance(now);
        let due = now.since(self.seeded) >= self.options.interval.max(1);
        if due && (stepped || !self.options.keep_period) {
            let seed = Seed::random(&mut self.random);
            self.reseed(seed, now);
        }
        if self.all_confirmed {
            return;
        }
        self.all_confirmed = self.clients.values().all(|it| matches!(it, Progress::Confirmed));
        for (&client, progress) in &mut self.clients {
            match *progress {
                Progress::Confirmed => continue,
                Progress::Sent(then) if now.since(then) < RESEND_TICKS => continue,
                _ => *progress = Progress::Sent(now),
            }
            let sync = self.cycle.encode(self.serial, self.options.carry_state);
            out.send(client, Delivery::Unreliable, &sync);
        }
    }

    /// Takes a client's confirmation of a sync.
    pub fn receive(&mut self, client: Slot, bytes: &[u8]) -> Result<(), DecodeError> {
        let Request::Confirm { serial } = Request::decode(bytes)?;
        if let Some(progress) = self.clients.get_mut(&client).filter(|_| serial == self.serial) {
            *progress = Progress::Confirmed;
        }
        Ok(())
    }

    /// The state of the seeds' generator, the tick of the last seed, and the cycle as a sync.
    #[cfg(feature = "server")]
    pub(crate) fn saved(&self) -> (u64, u32, Vec<u8>) {
        (self.random.get_seed(), self.seeded.0, self.cycle.encode(0, true))
    }

    /// Goes on from what [`saved`](Self::saved) gave.
    #[cfg(feature = "server")]
    pub(crate) fn resume(
        &mut self,
        random: u64,
        seeded: u32,
        sync: &[u8],
    ) -> Result<(), DecodeError> {
        self.cycle = Cycle::decode(sync, 0)?.1;
        (self.random, self.seeded) = (fastrand::Rng::with_seed(random), Tick::new(seeded));
        self.sync_everyone();
        Ok(())
    }

    fn sync_everyone(&mut self) {
        self.serial = self.serial.wrapping_add(1);
        self.all_confirmed = false;
        self.clients.values_mut().for_each(|progress| *progress = Progress::Unsent);
    }
}
