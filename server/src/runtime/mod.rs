//! The [`Server`] itself, and what both the rules and the builtins need of it: entities, calls into
//! QuakeC, output, extensions, observers and snapshots. It knows none of the game's rules.

mod arguments;
mod autocvars;
mod calls;
pub(crate) mod debugger;
mod engine_stops;
mod entities;
pub(crate) mod extension;
mod output;
pub(crate) mod probe;
mod send;
pub(crate) mod snapshot;

use crate::host::budget::Work;
use crate::host::files::Found;
use crate::host::translations::Translations;
use crate::state::State;
use crate::state::cache::Cache;
use crate::{Extensions, Fields, FileError, Globals, Level, Options, Output};
use pegasus_vm::{Entity, Vm};
use probe::Probes;
use std::time::Duration;

/// One mod running on one level.
pub struct Server {
    /// The machine, for the mod's own globals and fields, and for a builtin's arguments and result.
    /// Entities must come from [`Server::spawn`], and not from [`Vm::add_entity`].
    pub vm: Vm,
    /// What the run has produced, for the caller to take.
    pub output: Output,
    pub(crate) state: State,
    pub(crate) cache: Cache,
    pub(crate) options: Options,
    pub(crate) translations: Translations,
    pub(crate) extensions: Extensions,
    pub(crate) work: Work,
    probes: Probes,
    /// Time spent in QuakeC, while it is being measured.
    stopwatch: Option<Duration>,
    /// Only its growth during a call matters, so no snapshot holds it.
    statements_in_ended_calls: usize,
}

impl Server {
    pub(crate) fn assemble(vm: Vm, state: State, options: Options, extensions: Extensions) -> Self {
        Self {
            cache: Cache::new(&state.level, &vm),
            vm,
            output: Output::default(),
            state,
            translations: Translations::default(),
            work: Work::new(options.statement_budget),
            options,
            extensions,
            probes: Probes::default(),
            stopwatch: None,
            statements_in_ended_calls: 0,
        }
    }

    /// The globals that the engine knows.
    #[inline]
    pub fn globals(&self) -> &Globals {
        self.vm.globals()
    }

    /// The same, to change.
    #[inline]
    pub fn globals_mut(&mut self) -> &mut Globals {
        self.vm.globals_mut()
    }

    /// The fields that the engine knows. Panics unless the entity exists: see [`Vm::check_entity`].
    #[inline]
    pub fn entity(&self, entity: Entity) -> &Fields {
        self.vm.entity(entity)
    }

    /// The same, to change. Call [`Server::link`] after moving or resizing an entity.
    #[inline]
    pub fn entity_mut(&mut self, entity: Entity) -> &mut Fields {
        self.vm.entity_mut(entity)
    }

    /// Game time in seconds, which starts at 1 on each level.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// The level being played.
    pub fn level(&self) -> &Level {
        &self.state.level
    }

    /// What the server was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The running or the last frame, counted from 1 over all levels; 0 until the first.
    pub fn frame_number(&self) -> u64 {
        self.state.frame
    }

    /// The map for which the mod has called `changelevel` on this level, if it has.
    pub fn next_map(&self) -> Option<&[u8]> {
        self.state.next_map.as_deref()
    }

    /// A cvar as a number; 0 if there is none of that name.
    pub fn cvar(&self, name: impl AsRef<[u8]>) -> f32 {
        self.state.cvars.number(name.as_ref())
    }

    /// A cvar as it was set, if there is one of that name.
    pub fn cvar_text(&self, name: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.state.cvars.text(name.as_ref())
    }

    /// A file that the mod has named. One that it may not read is noted, and counts as missing.
    pub(crate) fn find_file(&mut self, name: &[u8]) -> Option<Found> {
        self.options.files.find(&String::from_utf8_lossy(name)).unwrap_or_else(|error| {
            self.note_refusal(&error);
            None
        })
    }

    pub(crate) fn note_refusal(&mut self, error: &FileError) {
        self.note("files refused to the mod", error.to_string());
    }
}
