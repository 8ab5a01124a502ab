//! What profilers and debuggers are told: the phases of a frame, and how much is in use.

use crate::state::State;
use crate::{Result, Server};
use pegasus_vm::{Entity, Func};
use std::any::TypeId;
use std::rc::Rc;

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

/// The edge of a call of a function or a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// Its arguments are set, and its caller is on top of the stack.
    Before(Func),
    /// It has returned without a fault, and its result is set.
    After(Func),
}

type Probe = dyn Fn(&mut Server, Mark) -> Result;

#[derive(Default)]
pub(super) struct Probes {
    added: Vec<(TypeId, Rc<Probe>)>,
    of_calls: Vec<fn(&mut Server, Call) -> Result>,
    set: Option<fn(&mut Server, Mark)>,
    /// Lets a run without probes pass a phase's edge with one test.
    any: bool,
}

impl Server {
    /// Has `probe` called at the edges of every phase, beside any others. It stops the run by
    /// returning a fault. Adding a function again does nothing.
    pub fn add_probe<P: Fn(&mut Server, Mark) -> Result + 'static>(&mut self, probe: P) {
        let (kind, has_state) = (TypeId::of::<P>(), size_of::<P>() > 0);
        if has_state || self.probes.added.iter().all(|(added, _)| *added != kind) {
            self.probes.added.push((kind, Rc::new(probe)));
        }
        self.probes.any = true;
    }

    /// The same for the edges of every call. Unlike an observer of the machine, such a probe sees
    /// the level. The mod is interpreted from here on.
    pub fn add_call_probe(&mut self, probe: fn(&mut Server, Call) -> Result) {
        if !self.probes.of_calls.iter().any(|&added| std::ptr::fn_addr_eq(added, probe)) {
            self.probes.of_calls.push(probe);
        }
        self.vm.report_calls(true);
    }

    pub(super) fn report_call(&mut self, call: Call) -> Result {
        (0..self.probes.of_calls.len())
            .try_for_each(|index| self.probes.of_calls[index](self, call))
    }

    /// Sets or removes one probe that cannot stop the run. Those of [`Server::add_probe`] stay.
    pub fn set_probe(&mut self, probe: Option<fn(&mut Server, Mark)>) {
        self.probes.set = probe;
        self.probes.any = probe.is_some() || !self.probes.added.is_empty();
    }

    /// How much it holds and has done.
    pub fn usage(&self) -> Usage {
        let State { edicts, precache, counters, .. } = &self.state;
        Usage {
            live_entities: edicts.live_count() as u32,
            entity_numbers: edicts.len() as u32,
            models: precache.models.len() as u32,
            sounds: precache.sounds.len() as u32 + 1,
            traces: counters.traces.get(),
            clips: counters.traces.get() + counters.entity_clips.get(),
            searched: counters.searched,
            broadcast_bytes: counters.broadcast_bytes,
        }
    }

    /// Does `work` as a phase.
    #[inline(always)]
    pub(crate) fn phase(
        &mut self,
        phase: Phase,
        entity: Entity,
        work: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let mut result =
            if self.probes.any { self.mark(Mark::Begin(phase, entity)) } else { Ok(()) };
        if result.is_ok() {
            result = work(self);
        }
        if self.probes.any { result.and(self.mark(Mark::End(phase))) } else { result }
    }

    /// Calls a function of `entity`'s as a phase.
    #[inline]
    pub(crate) fn call_in(&mut self, phase: Phase, entity: Entity, function: Func) -> Result {
        self.phase(phase, entity, |server| server.call(function))
    }

    /// Tells every probe, even after one has stopped the run, so that each sees both edges.
    #[cold]
    fn mark(&mut self, mark: Mark) -> Result {
        if let Some(probe) = self.probes.set {
            probe(self, mark);
        }
        let mut result = Ok(());
        for index in 0..self.probes.added.len() {
            result = result.and(Rc::clone(&self.probes.added[index].1)(self, mark));
        }
        result
    }
}
