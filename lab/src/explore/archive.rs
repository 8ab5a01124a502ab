//! The best checkpoint of each region, and the choice of one to play on from.

use super::episode::{Checkpoint, Tactic};
use super::nav::region;
use fastrand::Rng;
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A checkpoint this near something that nobody has got to is a good one to roam from.
const NEAR_GOAL: f32 = 300.0;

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
    seeks_by_score: FxHashMap<u32, u32>,
}

impl Archive {
    pub(super) fn new(start: Arc<Checkpoint>, capacity: usize) -> Self {
        Self {
            entries: vec![Entry { region: IVec3::MIN, checkpoint: start, seeks: 0, others: 0 }],
            capacity,
            seeks_by_score: FxHashMap::default(),
        }
    }

    /// Drops all but the level's start.
    pub(super) fn restart(&mut self) {
        self.entries.truncate(1);
        self.seeks_by_score.clear();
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

    /// Draws a checkpoint. `goals` are the places that nobody has got to.
    pub(super) fn choose(
        &mut self,
        tactic: Tactic,
        goals: &[Vec3],
        random: &mut Rng,
    ) -> Arc<Checkpoint> {
        let best = self.best().progress.score;
        // The score is drawn first. A pit that play cannot leave may fill many regions with its score.
        let score = (tactic == Tactic::Seek).then(|| self.draw_score(best, random));
        let weight = |entry: &Entry| match score {
            Some(score) if entry.checkpoint.progress.score != score => 0.0,
            _ => entry.weight(tactic, best, goals),
        };
        let index = draw(self.entries.iter().map(weight).collect(), random);
        let entry = &mut self.entries[index];
        *(if tactic == Tactic::Seek { &mut entry.seeks } else { &mut entry.others }) += 1;
        entry.checkpoint.clone()
    }

    /// Seeking goes on from the highest score, and backs off to lower ones as that fails.
    fn draw_score(&mut self, best: u32, random: &mut Rng) -> u32 {
        let mut scores: Vec<_> =
            self.entries.iter().map(|entry| entry.checkpoint.progress.score).collect();
        scores.sort_unstable();
        scores.dedup();
        let weight = |score: &u32| {
            let tries = f64::from(self.seeks_by_score.get(score).copied().unwrap_or(0));
            let cost = (1.0 + f64::from(best - score) / 2.0) * (1.0 + tries / 3.0);
            1.0 / (cost * cost * cost)
        };
        let score = scores[draw(scores.iter().map(weight).collect(), random)];
        *self.seeks_by_score.entry(score).or_default() += 1;
        score
    }
}

/// An index, with a chance in proportion to its weight.
fn draw(weights: Vec<f64>, random: &mut Rng) -> usize {
    let mut left = random.f64() * weights.iter().sum::<f64>();
    let is_drawn = |&weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(is_drawn).unwrap_or(0)
}

impl Entry {
    fn weight(&self, tactic: Tactic, best: u32, goals: &[Vec3]) -> f64 {
        let Checkpoint { progress, place, idle, is_new_ground, .. } = &*self.checkpoint;
        let [seeks, others] = [self.seeks, self.others].map(|tries| f64::from(1 + tries));
        match tactic {
            Tactic::Seek => {
                let cost = seeks * (1.0 + idle / if *is_new_ground { 20.0 } else { 5.0 });
                1.0 / (cost * cost)
            }
            Tactic::Roam => {
                let is_near_goal = goals.iter().any(|goal| goal.distance(*place) < NEAR_GOAL);
                let lag = 1.0 + f64::from(best - progress.score) / 10.0;
                (if is_near_goal { 10.0 } else { 1.0 }) / (lag * others * others)
            }
            Tactic::TakeRisks => 1.0 / others,
        }
    }
}
