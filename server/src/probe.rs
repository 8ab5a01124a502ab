//! What profilers and debuggers are told: the phases of a frame, and how much is in use.

use crate::{Result, Server};
use pegasus_vm::{Entity, Func};
use std::cell::Cell;

/// A part of the server's work. Phases nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// A level spawns and settles.
    Start,
    /// A whole frame.
    Frame,
    /// Clients join, leave and use their verbs.
    Actions,
    /// A player's keys become a velocity.
    Steering,
    /// The pass over all entities.
    Physics,
    /// An entry point such as `StartFrame` or `PlayerPreThink` runs.
    Entry,
    /// A `.think` runs.
    Think,
    /// A `.touch` or a `.blocked` runs.
    Touch,
    /// A player walks.
    Walk,
    /// A monster falls.
    Fall,
    /// A missile, gib or item flies.
    Fly,
    /// A door, lift or train moves.
    Push,
}

impl Phase {
    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "level start",
            Self::Frame => "frame",
            Self::Actions => "client actions",
            Self::Steering => "player input",
            Self::Physics => "physics",
            Self::Entry => "entry points",
            Self::Think => "thinks",
            Self::Touch => "touches",
            Self::Walk => "walking",
            Self::Fall => "falling",
            Self::Fly => "flying",
            Self::Push => "pushing",
        }
    }
}

/// The edge of a phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It begins, for this entity or for the world.
    Begin(Phase, Entity),
    /// It has ended, perhaps by a fault.
    End(Phase),
}

/// Running totals, over all levels.
#[derive(Debug, Default)]
pub(crate) struct Counters {
    pub(crate) traces: Cell<u64>,
    pub(crate) entity_clips: Cell<u64>,
    pub(crate) searched: u64,
    pub(crate) broadcast_bytes: u64,
}

/// How much a server holds now, and has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Entities that are not removed.
    pub live_entities: u32,
    /// Entity numbers given out, which is what engines limit.
    pub entity_numbers: u32,
    /// Precached models, counted as engines do: with the null model, the map and its submodels.
    pub models: u32,
    /// Precached sounds, with the null sound.
    pub sounds: u32,
    /// Moves traced so far, by the mod and by the physics.
    pub traces: u64,
    /// Tests of those moves against the world or an entity.
    pub clips: u64,
    /// Entities that `find`, `findradius` and moving pushers would have looked at so far in the engine.
    pub searched: u64,
    /// Bytes of sounds, particles and `MSG_BROADCAST` writes so far, in id's protocol.
    pub broadcast_bytes: u64,
}

impl Server {
    /// Has `probe` called at the edges of every phase. It keeps its state in the machine's observer.
    pub fn set_probe(&mut self, probe: Option<fn(&mut Server, Mark)>) {
        self.probe = probe;
    }

    /// How much it holds and has done.
    pub fn usage(&self) -> Usage {
        let (world, counters) = (&self.world, &self.counters);
        let removed_slots = self.client_slots().filter(|&slot| !self.is_live(slot)).count();
        Usage {
            live_entities: (world.slots.len() - world.free.len() - removed_slots) as u32,
            entity_numbers: world.slots.len() as u32,
            models: world.precache.models.len() as u32,
            sounds: world.precache.sounds.len() as u32 + 1,
            traces: counters.traces.get(),
            clips: counters.traces.get() + counters.entity_clips.get(),
            searched: counters.searched,
            broadcast_bytes: counters.broadcast_bytes,
        }
    }

    /// Does `work` as a phase.
    #[inline(always)]
    pub(crate) fn phase<T>(
        &mut self,
        phase: Phase,
        entity: Entity,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.mark(Mark::Begin(phase, entity));
        let result = work(self);
        self.mark(Mark::End(phase));
        result
    }

    /// Calls a function of `entity`'s as a phase.
    #[inline]
    pub(crate) fn call_in(&mut self, phase: Phase, entity: Entity, function: Func) -> Result {
        self.phase(phase, entity, |server| server.call(function))
    }

    #[inline(always)]
    fn mark(&mut self, mark: Mark) {
        if let Some(probe) = self.probe {
            probe(self, mark);
        }
    }
}
