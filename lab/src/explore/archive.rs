//! The best checkpoint of each region, and the choice of one to play on from.

use super::episode::{Checkpoint, Tactic};
use super::nav::region;
use fastrand::Rng;
use glam::{IVec3, Vec3};
use std::sync::Arc;

/// A checkpoint this near something that nobody has got to is a good one to roam from.
const LURE_RANGE: f32 = 400.0;

struct Entry {
    region: IVec3,
    checkpoint: Arc<Checkpoint>,
    /// Episodes that have sought goals from this checkpoint.
    seeks: u32,
    /// Other episodes from this region, whatever its checkpoint was.
    others: u32,
}

pub(super) struct Archive {
    /// The first is the level's start, which stays.
    entries: Vec<Entry>,
    capacity: usize,
}

impl Archive {
    pub(super) fn new(start: Arc<Checkpoint>, capacity: usize) -> Self {
        Self {
            entries: vec![Entry { region: IVec3::MIN, checkpoint: start, seeks: 0, others: 0 }],
            capacity,
        }
    }

    /// Drops all but the level's start.
    pub(super) fn restart(&mut self) {
        self.entries.truncate(1);
    }

    /// The checkpoint with the highest score, and of those the earliest.
    pub(super) fn best(&self) -> &Arc<Checkpoint> {
        let rank =
            |entry: &&Entry| (entry.checkpoint.progress.score, !entry.checkpoint.play.frames);
        &self.entries.iter().max_by_key(rank).unwrap_or(&self.entries[0]).checkpoint
    }

    pub(super) fn offer(&mut self, checkpoint: Checkpoint) {
        let (region, score) = (region(checkpoint.place), checkpoint.progress.score);
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.region == region) {
            let held = entry.checkpoint.progress.score;
            if score > held || (score == held && entry.seeks + entry.others > 2) {
                entry.seeks = if score > held { 0 } else { entry.seeks / 2 };
                entry.checkpoint = checkpoint.into();
            }
            return;
        }
        if self.entries.len() >= self.capacity {
            let best = self.best().progress.score;
            let worth =
                |&index: &usize| self.entries[index].weight(Tactic::Roam, best, &[]).to_bits();
            self.entries.remove((1..self.entries.len()).min_by_key(worth).unwrap_or(1));
        }
        self.entries.push(Entry { region, checkpoint: checkpoint.into(), seeks: 0, others: 0 });
    }

    /// Draws a checkpoint. `lures` are the places of the goals that nobody has got to.
    pub(super) fn choose(
        &mut self,
        tactic: Tactic,
        lures: &[Vec3],
        random: &mut Rng,
    ) -> Arc<Checkpoint> {
        let best = self.best().progress.score;
        let weights: Vec<_> =
            self.entries.iter().map(|entry| entry.weight(tactic, best, lures)).collect();
        let mut left = random.f64() * weights.iter().sum::<f64>();
        let index = weights.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        });
        let entry = &mut self.entries[index.unwrap_or(0)];
        *(if tactic == Tactic::Seek { &mut entry.seeks } else { &mut entry.others }) += 1;
        entry.checkpoint.clone()
    }
}

impl Entry {
    /// Seeking goes on from the furthest play, and backs off as that fails. The others spread out.
    fn weight(&self, tactic: Tactic, best: u32, lures: &[Vec3]) -> f64 {
        let behind = f64::from(best - self.checkpoint.progress.score);
        let [seeks, others] = [self.seeks, self.others].map(|tries| f64::from(1 + tries));
        match tactic {
            Tactic::Seek => {
                let lag = 1.0 + behind / 2.0;
                // The furthest play may not know the way to where a lesser one has just got.
                let novelty =
                    if self.checkpoint.is_new_ground && self.seeks == 0 { 0.0003 } else { 0.0 };
                novelty + 1.0 / (lag * lag * lag * seeks * seeks)
            }
            Tactic::Roam => {
                let is_lured =
                    lures.iter().any(|lure| lure.distance(self.checkpoint.place) < LURE_RANGE);
                (if is_lured { 6.0 } else { 1.0 }) / ((1.0 + behind / 10.0) * others * others)
            }
            Tactic::TakeRisks => 1.0 / others,
        }
    }
}
