//! The cheapest clock at hand: a QuakeC call often takes less time than asking the system for it.

use std::time::Instant;

pub(super) struct Clock {
    started: Instant,
    first_tick: u64,
}

impl Clock {
    pub(super) fn new() -> Self {
        let mut clock = Self { started: Instant::now(), first_tick: 0 };
        clock.first_tick = clock.ticks();
        clock
    }

    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    #[inline]
    pub(super) fn ticks(&self) -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { std::arch::x86_64::_rdtsc() }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(super) fn ticks(&self) -> u64 {
        self.started.elapsed().as_nanos() as u64
    }

    /// The length of a tick, as measured since the clock was made.
    pub(super) fn microseconds_per_tick(&self) -> f64 {
        let ticks = self.ticks().saturating_sub(self.first_tick).max(1);
        self.started.elapsed().as_secs_f64() * 1e6 / ticks as f64
    }
}
