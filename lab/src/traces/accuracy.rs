//! How often one method is wrong, when judged by another.

use super::Cause;
use super::scene::hull_sized;
use pegasus_bsp::Sweep;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// How many moves were traced, and how many answers were wrong each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// All moves.
    pub samples: u64,
    /// Said clear, where the judge is blocked.
    pub false_clear: u64,
    /// Said blocked, where the judge is clear.
    pub false_block: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.false_clear += other.false_clear;
        self.false_block += other.false_block;
    }
}

impl Counts {
    /// The answers that were wrong either way.
    pub fn wrong(self) -> u64 {
        self.false_clear + self.false_block
    }

    /// The share of the samples that `count` is, then the ends of its 95% Wilson interval.
    pub fn rate(self, count: u64) -> [f64; 3] {
        const Z: f64 = 1.96;
        if self.samples == 0 {
            return [0.0, 0.0, 1.0];
        }
        let (hits, all) = (count as f64, self.samples as f64);
        let spread = Z * (hits * (all - hits) / all + Z * Z / 4.0).sqrt();
        let end = |spread: f64| ((hits + Z * Z / 2.0 + spread) / (all + Z * Z)).clamp(0.0, 1.0);
        [hits / all, end(-spread), end(spread)]
    }

    fn to_json(self) -> Value {
        json!({
            "samples": self.samples,
            "false_clear": self.false_clear,
            "false_block": self.false_block,
            "false_clear_interval": self.rate(self.false_clear)[1..],
            "false_block_interval": self.rate(self.false_block)[1..],
        })
    }
}

/// The kinds of move that are counted apart. A move is in one of each set of three, unless it
/// starts in solid.
const GROUPS: [&str; 10] = [
    "flat",
    "rise or fall under 8",
    "rise or fall of 8 or more",
    "up to 32 long",
    "32 to 128 long",
    "over 128 long",
    "point",
    "hull-sized box",
    "other box",
    "start in solid",
];

/// The [`GROUPS`] that a move is in.
pub(super) fn groups_of(sweep: &Sweep, starts_in_solid: bool) -> Vec<usize> {
    let travel = sweep.end - sweep.start;
    let slope = usize::from(travel.z != 0.0) + usize::from(travel.z.abs() >= 8.0);
    let length = usize::from(travel.length() > 32.0) + usize::from(travel.length() > 128.0);
    let size = usize::from(sweep.mins != sweep.maxs) + usize::from(*sweep != hull_sized(sweep));
    if starts_in_solid { vec![9] } else { vec![slope, 3 + length, 6 + size] }
}

/// How often one method gave another answer than the method that judges it, and why.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// Over all moves.
    pub all: Counts,
    /// The wrong answers, by cause.
    pub causes: BTreeMap<Cause, Counts>,
    groups: [Counts; GROUPS.len()],
}

impl Accuracy {
    /// Counts an answer, which was wrong if it has a cause, in `all` and in these [`GROUPS`].
    pub(super) fn add(&mut self, said_clear: bool, cause: Option<Cause>, groups: &[usize]) {
        let wrong = |way: bool| u64::from(cause.is_some() && way);
        let one =
            Counts { samples: 1, false_clear: wrong(said_clear), false_block: wrong(!said_clear) };
        self.all += one;
        for &group in groups {
            self.groups[group] += one;
        }
        if let Some(cause) = cause {
            *self.causes.entry(cause).or_default() += one;
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.all += other.all;
        for (group, &counts) in self.groups.iter_mut().zip(&other.groups) {
            *group += counts;
        }
        for (&cause, &counts) in &other.causes {
            *self.causes.entry(cause).or_default() += counts;
        }
    }

    /// The counts by slope, by length and by box for free starts, and then for starts in solid.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Counts)> {
        GROUPS.into_iter().zip(self.groups).filter(|(_, counts)| counts.samples > 0)
    }

    /// How many wrong answers no test explains.
    pub fn unexplained(&self) -> u64 {
        self.causes.get(&Cause::Unexplained).map_or(0, |counts| counts.wrong())
    }

    /// The counts, with their intervals.
    pub fn to_json(&self) -> Value {
        let groups = self.groups().map(|(name, counts)| {
            let mut row = counts.to_json();
            row["name"] = name.into();
            row
        });
        let causes = self.causes.iter().map(|(cause, counts)| {
            let Counts { false_clear, false_block, .. } = counts;
            json!({
                "cause": cause, "name": cause.name(), "test": cause.test(),
                "false_clear": false_clear, "false_block": false_block,
            })
        });
        let mut all = self.all.to_json();
        all["unexplained"] = self.unexplained().into();
        (all["groups"], all["causes"]) = (groups.collect(), causes.collect());
        all
    }
}

#[test]
fn intervals_are_wilsons() {
    let rounded = |samples, count| {
        Counts { samples, ..Counts::default() }.rate(count).map(|share| (share * 1e4).round())
    };
    assert_eq!(rounded(100, 10), [1000.0, 552.0, 1744.0]);
    assert_eq!(rounded(1000, 0), [0.0, 0.0, 38.0]);
}
