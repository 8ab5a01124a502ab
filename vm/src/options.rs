//! What a host decides when it makes a [`Vm`](crate::Vm).

use crate::Intrinsic;

/// How statements are run. Every engine gives the same results, faults and statement counts.
///
/// Without the `jit` feature, or on a processor that Cranelift does not know, all three interpret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Never compiles.
    Interpreter,
    /// Compiles each function at its first call.
    Jit,
    /// Interprets, while another thread compiles the functions that run the most.
    #[default]
    Auto,
}

/// What runs when QuakeC calls a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// [`Host::builtin`](crate::Host::builtin), with this id.
    Host(u32),
    /// One of the machine's own, which costs no call.
    Pure(Intrinsic),
}

/// The globals and fields that the `STATE` instruction uses without naming them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateLayout {
    /// `self`
    pub self_global: u16,
    /// `time`
    pub time_global: u16,
    /// `.frame`
    pub frame_field: u16,
    /// `.think`
    pub think_field: u16,
    /// `.nextthink`
    pub nextthink_field: u16,
}

/// Settings and limits.
#[derive(Clone, Debug)]
pub struct Options {
    /// How statements are run.
    pub engine: Engine,
    /// How many words of globals, from word 0, [`Vm::globals_mut`](crate::Vm::globals_mut) covers.
    pub host_globals: usize,
    /// How many words of each entity, from word 0, [`Vm::take_changed`](crate::Vm::take_changed) covers.
    pub watched_fields: usize,
    /// How many entities there may be, the world included.
    pub max_entities: usize,
    /// How many statements one outermost call may run. It is tested at backward jumps and at calls
    /// of QuakeC functions.
    pub statement_budget: u64,
    /// `None` looks each word up by its name.
    pub state: Option<StateLayout>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            host_globals: 0,
            watched_fields: 0,
            max_entities: 32_768,
            statement_budget: 1 << 24,
            state: None,
        }
    }
}
