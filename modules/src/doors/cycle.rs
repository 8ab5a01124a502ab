//! The arithmetic that both halves run: the clock, the generator and the step.

use std::time::Duration;

use super::Message;
use crate::DecodeError;

/// A time in hundredths of a second, which wraps at 31 bits. Clients use the server's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tick(pub(super) u32);

impl Tick {
    const MASK: u32 = 0x7fff_ffff;
    /// The longest span that can be told from a time in the past: 124 days.
    pub const MAX_SPAN: u32 = Self::MASK / 2;

    /// The low 31 bits of `ticks`.
    pub fn new(ticks: u32) -> Self {
        Self(ticks & Self::MASK)
    }

    /// The ticks since `earlier`, or 0 if that is still to come.
    pub(super) fn since(self, earlier: Self) -> u32 {
        let span = self.0.wrapping_sub(earlier.0) & Self::MASK;
        if span > Self::MAX_SPAN { 0 } else { span }
    }
}

impl From<Duration> for Tick {
    fn from(time: Duration) -> Self {
        Self::new((time.as_secs() as u32).wrapping_mul(100).wrapping_add(time.subsec_millis() / 10))
    }
}

/// How the doors' next state is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Mode -2: each door is closed half of the time.
    Random,
    /// Mode -1: doors 0 and 4 are closed together half of the time; doors 1 to 3, and 5 to 7, are
    /// closed 3/4, 7/8 and 15/16 of the time.
    Weighted,
    /// Modes 0 to 255: this state, for good.
    Fixed(u8),
}

impl Mode {
    /// The mode with SubSpace's number, from -2 to 255.
    pub fn from_number(number: i16) -> Option<Self> {
        match number {
            -2 => Some(Self::Random),
            -1 => Some(Self::Weighted),
            _ => number.try_into().ok().map(Self::Fixed),
        }
    }

    pub(super) fn number(self) -> i16 {
        match self {
            Self::Random => -2,
            Self::Weighted => -1,
            Self::Fixed(state) => state.into(),
        }
    }
}

/// The state of SubSpace's generator, which is `s = (16807 s + 123) mod (2³¹ - 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub(super) u32);

impl Seed {
    const MODULUS: u64 = 0x7fff_ffff;
    const FIXED_POINT: u32 = 0x4a6b_4c7f;

    /// Takes any positive 31-bit number but `0x4a6b4c7f`, which the generator never leaves.
    pub fn new(seed: u32) -> Option<Self> {
        (seed as i32 > 0 && seed != Self::FIXED_POINT).then_some(Self(seed))
    }

    pub(super) fn random(random: &mut fastrand::Rng) -> Self {
        loop {
            if let Some(seed) = Self::new(random.u32(..)) {
                return seed;
            }
        }
    }

    /// Makes `count` draws and gives the last. Squaring the step keeps a long catch-up quick, so
    /// that an old timestamp cannot stall a client.
    fn draw(&mut self, mut count: u64) -> u32 {
        let (mut seed, mut times, mut plus) = (u64::from(self.0), 16807, 123);
        while count > 0 {
            if count & 1 == 1 {
                seed = (times * seed + plus) % Self::MODULUS;
            }
            (times, plus) = (times * times % Self::MODULUS, (times * plus + plus) % Self::MODULUS);
            count >>= 1;
        }
        // The original's range is 1 to the modulus, not 0 to one below it.
        self.0 = if seed == 0 { Self::MODULUS } else { seed } as u32;
        self.0
    }
}

/// For each draw of the weighted mode: its mask, and the doors that close unless it comes out 0.
const WEIGHTS: [(u32, u8); 7] =
    [(1, 0x11), (3, 0x02), (7, 0x04), (15, 0x08), (3, 0x20), (7, 0x40), (15, 0x80)];

/// All that decides the doors' future.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cycle {
    pub(super) mode: Mode,
    /// Ticks between steps, at least 1.
    pub(super) delay: u32,
    pub(super) seed: Seed,
    pub(super) stepped: Tick,
    pub(super) state: u8,
}

impl Cycle {
    /// The cycle as a sync, which may leave out the doors' state.
    pub(super) fn encode(self, serial: u32, with_state: bool) -> Vec<u8> {
        let Self { mode, delay, seed: Seed(seed), stepped: Tick(stepped), state } = self;
        let (mode, state) = (mode.number(), with_state.then_some(state));
        Message::Sync { serial, mode, delay, seed, stepped, state }.encode()
    }

    /// A sync's serial and cycle. If it has no state, the doors stay as `current` has them.
    pub(super) fn decode(sync: &[u8], current: u8) -> Result<(u32, Self), DecodeError> {
        let Message::Sync { serial, mode, delay, seed, stepped, state } = Message::decode(sync)?;
        let cycle = Self {
            mode: Mode::from_number(mode).ok_or(DecodeError::Invalid("mode"))?,
            delay: delay.max(1),
            seed: Seed::new(seed).ok_or(DecodeError::Invalid("seed"))?,
            stepped: Tick::new(stepped),
            state: state.unwrap_or(current),
        };
        Ok((serial, cycle))
    }

    /// Takes the steps that are due by `now`, and says whether there were any.
    pub(super) fn advance(&mut self, now: Tick) -> bool {
        let steps = now.since(self.stepped) / self.delay;
        if steps == 0 {
            return false;
        }
        self.stepped = Tick::new(self.stepped.0 + steps * self.delay);
        self.state = match self.mode {
            Mode::Fixed(state) => state,
            Mode::Random => self.seed.draw(steps.into()) as u8,
            Mode::Weighted => {
                self.seed.draw(u64::from(steps - 1) * WEIGHTS.len() as u64);
                let closed = WEIGHTS.iter().filter(|(mask, _)| self.seed.draw(1) & mask != 0);
                closed.map(|(_, doors)| doors).sum()
            }
        };
        true
    }

    pub(super) fn state_at(mut self, now: Tick) -> u8 {
        self.advance(now);
        match self.mode {
            Mode::Fixed(state) => state,
            _ => self.state,
        }
    }
}
