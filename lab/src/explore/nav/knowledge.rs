//! What play has taught about a level, whichever snapshot it started from.

use super::{cell, region};
use glam::{IVec3, Vec3};
use pegasus_vm::Entity;
use rustc_hash::FxHashMap;

const MOST_LINKS: usize = 2048;

/// Something that the planner may count on, and that may fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::explore) enum Attempt {
    /// Walking or swimming into a cell.
    Enter(IVec3),
    /// Leaping into a region.
    Leap(IVec3),
    Link(u16),
    /// Getting through a door while holding these keys.
    Door(Entity, i32),
    /// Making progress by going to an entity while holding these keys.
    Goal(Entity, i32),
    /// Getting to a region where nobody has been.
    Visit(IVec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explore) enum LinkKind {
    Teleport,
    /// On a lift or a train.
    Ride,
    /// Through the air: blown, thrown, or up a ladder.
    Flight,
    /// A jump that the planner had not seen.
    Jump,
}

/// A way from one foothold to another that play has taken, and that traces cannot foresee.
#[derive(Clone, Copy, Debug)]
pub(in crate::explore) struct Link {
    pub(in crate::explore) kind: LinkKind,
    pub(in crate::explore) from: Vec3,
    /// What to head for to set it off.
    pub(in crate::explore) via: Vec3,
    pub(in crate::explore) to: Vec3,
    pub(in crate::explore) seconds: f32,
    /// Whether it began with the jump key.
    pub(in crate::explore) has_jumped: bool,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::explore) enum Lesson {
    Failed(Attempt),
    Worked(Attempt),
    Link(Link),
    /// A player has been in this region with this score.
    Reached(IVec3, u32),
}

#[derive(Clone, Default)]
pub(in crate::explore) struct Knowledge {
    /// The regions that have been reached, each with the best score there since the last restart.
    pub(in crate::explore) regions: FxHashMap<IVec3, u32>,
    pub(in crate::explore) links: Vec<Link>,
    failures: FxHashMap<Attempt, u16>,
}

impl Knowledge {
    pub(in crate::explore) fn learn(&mut self, lesson: Lesson) {
        match lesson {
            Lesson::Failed(attempt) => {
                let count = self.failures.entry(attempt).or_default();
                *count = count.saturating_add(1);
            }
            Lesson::Worked(attempt) => _ = self.failures.remove(&attempt),
            Lesson::Link(link) => {
                let ends = |link: &Link| (cell(link.from), region(link.to));
                let is_new = self.links.iter().all(|known| ends(known) != ends(&link));
                if is_new && self.links.len() < MOST_LINKS {
                    self.links.push(link);
                }
            }
            Lesson::Reached(region, score) => {
                let best = self.regions.entry(region).or_default();
                *best = score.max(*best);
            }
        }
    }

    /// How often it has failed since it last worked.
    pub(in crate::explore) fn failures(&self, attempt: Attempt) -> f32 {
        self.failures.get(&attempt).map_or(0.0, |&count| count.into())
    }

    /// For a search that starts over: the failures may have been due to a state that it had got into.
    pub(in crate::explore) fn restart(&mut self) {
        self.failures.clear();
        self.regions.values_mut().for_each(|score| *score = 0);
    }
}
