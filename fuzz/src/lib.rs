//! Seeded fuzzing for tests. Each test tries a short slice of inputs; with `PEGASUS_FUZZ_SECONDS`
//! set it goes on for that long, or to ten million inputs.
//!
//! ```
//! pegasus_fuzz::mutants(&["1.5", "-20"], 500, |text| {
//!     str::from_utf8(text).is_ok_and(|text| text.parse::<f32>().is_ok())
//! });
//! ```

pub use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const MOST_INPUTS: u64 = 10_000_000;
const EDGE_WORDS: [u32; 10] =
    [0, 1, 0x7fff, 0x8000, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x7f80_0000, 0x7fc0_0000];
const EDGE_TEXT: [&str; 20] = [
    "{",
    "}",
    "(",
    ")",
    "\"",
    "'",
    "\\",
    "//",
    "/*",
    "\n",
    "\0",
    "-",
    ",",
    ";",
    "%",
    "#",
    "e39",
    "nan",
    ".00001",
    "99999999999",
];

/// Gives `attempt` a generator for each of `slice` seeds. It says whether its input was accepted,
/// and some must be: inputs that all fail at the first check test nothing.
pub fn seeds(slice: u64, mut attempt: impl FnMut(&mut Rng) -> bool) {
    let seconds =
        std::env::var("PEGASUS_FUZZ_SECONDS").ok().map(|text| text.parse().expect("whole seconds"));
    let (most, allowed) = seconds
        .map_or((slice, Duration::MAX), |seconds| (MOST_INPUTS, Duration::from_secs(seconds)));
    let (mut count, mut accepted, mut spent, mut slowest) =
        (0, 0, Duration::ZERO, (Duration::ZERO, 0));
    while count < most && spent < allowed {
        let started = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| attempt(&mut Rng::with_seed(count))));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("the input was that of seed {count}")));
        let took = started.elapsed();
        (spent, slowest, count) = (spent + took, slowest.max((took, count)), count + 1);
    }
    println!(
        "{count} inputs in {spent:.0?}, {accepted} accepted; the slowest took {:.1?} (seed {})",
        slowest.0, slowest.1
    );
    assert!(accepted > 0, "no input was accepted");
}

/// Gives `read` damaged copies of good `samples`. It says whether it accepted each.
pub fn mutants(samples: &[impl AsRef<[u8]>], slice: u64, mut read: impl FnMut(&[u8]) -> bool) {
    assert!(samples.iter().all(|sample| read(sample.as_ref())), "a sample was refused");
    seeds(slice, |random| read(&mutant(samples, random)));
}

/// One of the samples, with a few changes of the kinds that hurt binary formats and text.
pub fn mutant(samples: &[impl AsRef<[u8]>], random: &mut Rng) -> Vec<u8> {
    let pick = |random: &mut Rng| samples[random.usize(..samples.len())].as_ref();
    let mut bytes = pick(random).to_vec();
    for _ in 0..random.u8(1..4) {
        let at = random.usize(..=bytes.len());
        let (at, removed, inserted) = match random.u8(..16) {
            0..4 => (at, 1, vec![random.u8(..)]),
            4..6 => {
                (at & !3, 4, EDGE_WORDS[random.usize(..EDGE_WORDS.len())].to_le_bytes().to_vec())
            }
            6..8 => (at & !1, 2, random.i16(-9..99).to_le_bytes().to_vec()),
            8..10 => (at, random.usize(..2), EDGE_TEXT[random.usize(..EDGE_TEXT.len())].into()),
            10..12 => (at, random.usize(1..12), Vec::new()),
            12..15 => {
                let other = pick(random);
                let piece: Vec<u8> = other[random.usize(..=other.len())..]
                    .iter()
                    .copied()
                    .take(random.usize(1..40))
                    .collect();
                (at, if random.bool() { piece.len() } else { 0 }, piece)
            }
            _ => (at, bytes.len(), Vec::new()),
        };
        bytes.splice(at..bytes.len().min(at + removed), inserted);
    }
    bytes
}
