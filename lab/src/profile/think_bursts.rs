//! Thinks that fall on one frame. Monsters think ten times a second, so those that wake together
//! stay together, and one frame in seven pays for them all.

use super::recorder::Class;
use pegasus_text::readable;
use pegasus_vm::{Func, Program};
use serde::Serialize;
use std::collections::BTreeMap;

/// A frame has a burst if a class has this many thinks in it, and this many times its mean.
const FEWEST: u32 = 10;
const TIMES_THE_MEAN: f64 = 3.0;

#[derive(Debug, Serialize)]
pub(super) struct ThinkBurst {
    pub(super) class: String,
    /// One of the functions that ran in the worst frame.
    pub(super) function: String,
    pub(super) most: u32,
    pub(super) worst_frame: u64,
    /// Thinks a frame, were they spread evenly.
    pub(super) mean: f64,
    /// How many frames have a burst.
    pub(super) frames: u64,
}

#[derive(Clone, Default)]
struct History {
    thinks: u64,
    this_frame: u32,
    /// For each high count: how many frames had it, the first of them, and a function there.
    high_counts: BTreeMap<u32, (u64, u64, Func)>,
}

/// A history for each class.
#[derive(Default)]
pub(super) struct ThinkBursts(Vec<History>);

impl ThinkBursts {
    pub(super) fn add(&mut self, frame: u64, thinks: &[(Class, Func)]) {
        for &(class, _) in thinks {
            if self.0.len() <= class.into() {
                self.0.resize(usize::from(class) + 1, History::default());
            }
            self.0[usize::from(class)].this_frame += 1;
        }
        for &(class, function) in thinks {
            let history = &mut self.0[usize::from(class)];
            let count = std::mem::take(&mut history.this_frame);
            history.thinks += u64::from(count);
            if count >= FEWEST {
                history.high_counts.entry(count).or_insert((0, frame, function)).0 += 1;
            }
        }
    }

    /// The classes that think in bursts, the worst first.
    pub(super) fn find(
        &self,
        frames: u64,
        classes: &[String],
        program: &Program,
    ) -> Vec<ThinkBurst> {
        let burst = |(history, class): (&History, &String)| {
            let mean = history.thinks as f64 / frames as f64;
            let high_counts = history.high_counts.range((mean * TIMES_THE_MEAN).ceil() as u32..);
            let (&most, &(_, worst_frame, function)) = high_counts.clone().next_back()?;
            let function = readable(program.function_name(function));
            let frames = high_counts.map(|(_, &(frames, ..))| frames).sum();
            Some(ThinkBurst { class: class.clone(), function, most, worst_frame, mean, frames })
        };
        let mut bursts: Vec<_> = self.0.iter().zip(classes).filter_map(burst).collect();
        bursts.sort_by_key(|burst| std::cmp::Reverse(u64::from(burst.most) * burst.frames));
        bursts
    }
}
