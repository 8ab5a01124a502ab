//! A stretch of play from the start of a level, as `pegasus run` can repeat it.

use glam::Vec3;
use pegasus_server::{Action, Script};
use pegasus_vm::Entity;
use std::sync::Arc;

/// The frame, the client, and what it did.
pub(crate) type Line = (u64, Entity, Action);

/// All that a server needs to play the same again, given the explorer's options.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Play {
    /// Cvars to set after those of the options.
    pub cvars: &'static [(&'static str, &'static str)],
    /// How many players join.
    pub clients: u32,
    /// The saved game from which it starts, if it does.
    pub save: Option<Arc<[u8]>>,
    /// How many frames it lasts.
    pub frames: u64,
    last: Option<Arc<Segment>>,
}

/// Plays that branch from one snapshot share the lines before it.
#[derive(Debug)]
struct Segment {
    earlier: Option<Arc<Segment>>,
    lines: Vec<Line>,
    /// Where the first player was, every few frames.
    track: Vec<Vec3>,
}

impl Drop for Segment {
    /// In a loop, since a long chain would overflow the stack.
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut segment) = earlier.and_then(Arc::into_inner) {
            earlier = segment.earlier.take();
        }
    }
}

impl Play {
    pub(crate) fn new(cvars: &'static [(&'static str, &'static str)], clients: u32) -> Self {
        Self { cvars, clients, ..Self::default() }
    }

    pub(super) fn append(&mut self, lines: Vec<Line>, track: Vec<Vec3>) {
        if !(lines.is_empty() && track.is_empty()) {
            self.last = Some(Arc::new(Segment { earlier: self.last.take(), lines, track }));
        }
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        let backwards = std::iter::successors(self.last.as_deref(), |last| last.earlier.as_deref());
        backwards.collect::<Vec<_>>().into_iter().rev()
    }

    /// What the players did, in order.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &Line> {
        self.segments().flat_map(|segment| &segment.lines)
    }

    pub(super) fn track(&self) -> impl Iterator<Item = Vec3> {
        self.segments().flat_map(|segment| &segment.track).copied()
    }

    pub(super) fn from_save(save: Vec<u8>, cvars: &'static [(&'static str, &'static str)]) -> Self {
        Self { save: Some(save.into()), ..Self::new(cvars, 1) }
    }

    /// Whether a player had god mode at any time.
    pub fn had_god_mode(&self) -> bool {
        self.lines().any(|(.., action)| *action == Action::God(true))
    }

    /// Whether a player was given ammunition.
    pub fn had_ammunition(&self) -> bool {
        self.lines().any(|(.., action)| *action == Action::Ammo)
    }

    /// The input script.
    pub fn script(&self) -> String {
        self.lines().map(|(frame, client, action)| Script::line(*frame, *client, action)).collect()
    }
}
