//! What frames cost, gathered in constant memory.

use std::collections::BTreeMap;
use std::time::Duration;

/// A duration's bucket is its float without this many low bits, which keeps it to within 1%.
const BUCKET_SHIFT: u32 = 16;

/// The cost of the frames run so far. Times are in microseconds.
#[derive(Clone, Debug, Default)]
pub struct Cost {
    frames: u64,
    statements: u64,
    total: Duration,
    worst: Duration,
    buckets: BTreeMap<u32, u64>,
    /// Of the frames whose calls into QuakeC were timed: that time, and their whole time.
    split: (Duration, Duration),
}

fn microseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e6
}

impl Cost {
    pub(crate) fn add(&mut self, duration: Duration, in_quakec: Option<Duration>, statements: u64) {
        self.frames += 1;
        self.statements += statements;
        self.total += duration;
        self.worst = self.worst.max(duration);
        *self
            .buckets
            .entry((microseconds(duration) as f32).to_bits() >> BUCKET_SHIFT)
            .or_default() += 1;
        if let Some(in_quakec) = in_quakec {
            self.split = (self.split.0 + in_quakec, self.split.1 + duration);
        }
    }

    /// How many frames ran.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How many QuakeC statements ran in them.
    pub fn statements(&self) -> u64 {
        self.statements
    }

    /// The mean frame.
    pub fn mean(&self) -> f64 {
        microseconds(self.total) / self.frames.max(1) as f64
    }

    /// The slowest frame.
    pub fn worst(&self) -> f64 {
        microseconds(self.worst)
    }

    /// The time that `percent` of the frames stayed within.
    pub fn percentile(&self, percent: f64) -> f64 {
        let mut left = self.frames as f64 * percent / 100.0;
        let reached = self.buckets.iter().find(|&(_, &count)| {
            left -= count as f64;
            left <= 0.0
        });
        let upper_edge =
            |(&bucket, _): (&u32, _)| f64::from(f32::from_bits((bucket + 1) << BUCKET_SHIFT));
        reached.map_or(0.0, upper_edge).min(self.worst())
    }

    /// The part of a frame, from 0 to 1, that goes to QuakeC and the builtins that it calls.
    pub fn quakec_share(&self) -> f64 {
        self.split.0.div_duration_f64(self.split.1.max(Duration::from_nanos(1)))
    }
}

#[test]
fn summarises_known_frames() {
    let mut cost = Cost::default();
    for time in 1..=200 {
        let in_quakec = (time == 8).then_some(Duration::from_micros(2));
        cost.add(Duration::from_micros(time), in_quakec, 3);
    }
    assert_eq!((cost.frames(), cost.statements(), cost.quakec_share()), (200, 600, 0.25));
    assert!((cost.mean() - 100.5).abs() < 1e-6 && (cost.worst() - 200.0).abs() < 1e-6);
    assert!((198.0..=199.0).contains(&cost.percentile(99.0)));
}
