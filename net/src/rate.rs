//! Limits on how often something may happen, in constant memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::IpAddr;
use std::time::Duration;

/// A `burst` at once, and then so many a second.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) burst: u32,
    pub(crate) per_second: u32,
}

/// The time by which all that was allowed so far would have happened at the steady rate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limiter(Duration);

impl Limiter {
    pub(crate) fn allows(&mut self, rate: Rate, now: Duration) -> bool {
        let interval = Duration::from_secs(1) / rate.per_second;
        let allowed = self.0 < now + interval * rate.burst;
        if allowed {
            self.0 = self.0.max(now) + interval;
        }
        allowed
    }
}

const SHARES: usize = 256;
/// How many addresses may use their whole rate at once.
const CROWD: u32 = 8;

/// A limit for each address, and one for all together. Addresses that hash alike share theirs.
pub(crate) struct AddressLimiter {
    rate: Rate,
    each: [Limiter; SHARES],
    all: Limiter,
}

impl AddressLimiter {
    pub(crate) fn new(rate: Rate) -> Self {
        Self { rate, each: [Limiter::default(); SHARES], all: Limiter::default() }
    }

    pub(crate) fn allows(&mut self, address: IpAddr, now: Duration) -> bool {
        let Rate { burst, per_second } = self.rate;
        let share = BuildHasherDefault::<DefaultHasher>::default().hash_one(address) as usize;
        self.each[share % SHARES].allows(self.rate, now)
            && self.all.allows(Rate { burst: CROWD * burst, per_second: CROWD * per_second }, now)
    }
}
