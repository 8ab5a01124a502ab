//! What runs inside a frame. It only appends to a log, so that it disturbs the times little.
//!
//! The clock is read at the edges of phases and of most builtins. What QuakeC does between those is in the
//! machine's execution log.

use super::breakdown::Legend;
use super::clock::Clock;
use super::tree::{Edge, Event, NO_TIME, Tree};
use pegasus_server::{Fields, Mark, Phase, Result, Server, Usage};
use pegasus_text::readable;
use pegasus_vm::{Entity, Func, Observer, Program, Str, Vm};
use rustc_hash::FxHashMap;

/// Builtins that never take much longer than reading the clock twice, and so are not timed:
/// `makevectors`, `random`, `normalize`, `vlen`, `vectoyaw`, `checkclient`, `rint`, `floor`, `ceil`,
/// `fabs`, `cvar`, `ChangeYaw` and `vectoangles`.
const BRIEF: [u32; 13] = [1, 7, 9, 12, 13, 17, 36, 37, 38, 43, 45, 49, 51];
/// A mod can make up classnames without end. Later ones count as the last.
const MAX_CLASSES: usize = 1 << 12;

/// An index in [`Classes::names`]; 0 for work that is no entity's.
pub(super) type Class = u16;

pub(super) struct Classes {
    pub(super) names: Vec<String>,
    by_name: FxHashMap<Vec<u8>, Class>,
    /// What each entity's classname last was.
    by_entity: Vec<Option<(Str, Class)>>,
}

impl Classes {
    #[inline]
    fn of(&mut self, vm: &Vm, entity: Entity, classname: Str) -> Class {
        match self.by_entity.get(entity.0 as usize) {
            Some(&Some((known, class))) if known == classname => class,
            _ => self.look_up(vm, entity, classname),
        }
    }

    #[cold]
    fn look_up(&mut self, vm: &Vm, entity: Entity, classname: Str) -> Class {
        let name = vm.string(classname).unwrap_or_default();
        let name = if name.is_empty() { b"(no classname)" } else { &name[..name.len().min(64)] };
        if !self.by_name.contains_key(name) && self.names.len() < MAX_CLASSES {
            self.by_name.insert(name.to_vec(), self.names.len() as Class);
            self.names.push(readable(name));
        }
        let class = self.by_name.get(name).copied().unwrap_or(MAX_CLASSES as Class - 1);
        self.by_entity.resize(vm.entity_count(), None);
        self.by_entity[entity.0 as usize] = Some((classname, class));
        class
    }
}

pub(super) struct Recorder {
    pub(super) clock: Clock,
    /// The events of this frame that are not in `overflow`.
    pub(super) log: Vec<Event>,
    /// The start of a frame that outgrew the machine's execution log.
    pub(super) overflow: Option<Tree>,
    pub(super) classes: Classes,
    /// This frame's thinks.
    pub(super) thinks: Vec<(Class, Func)>,
    /// The server's totals as this frame began.
    pub(super) before: Usage,
    /// Ticks spent on `overflow`.
    stopped: u64,
    /// Whether a phase has just read the clock for the call that it is about to make.
    calling: bool,
    /// For each function, whether it is one of [`BRIEF`].
    is_brief: Vec<bool>,
}

impl Recorder {
    pub(super) fn new(program: &Program) -> Self {
        let numbers = program.progs().functions.iter().map(|row| row.builtin().unwrap_or(0));
        let names = vec!["(no entity)".into()];
        Self {
            clock: Clock::new(),
            log: Vec::new(),
            overflow: None,
            classes: Classes { names, by_name: FxHashMap::default(), by_entity: Vec::new() },
            thinks: Vec::new(),
            before: Usage::default(),
            stopped: 0,
            calling: false,
            is_brief: numbers.map(|number| BRIEF.contains(&number)).collect(),
        }
    }

    pub(super) fn legend<'a>(&'a self, server: &'a Server) -> Legend<'a> {
        Legend {
            program: server.vm.program(),
            classes: &self.classes.names,
            microseconds_per_tick: self.clock.microseconds_per_tick(),
        }
    }

    /// Notes what a phase is about, and gives the class of its entity.
    #[inline]
    fn prepare(&mut self, vm: &Vm, phase: Phase, entity: Entity) -> Class {
        match phase {
            Phase::Start => self.classes.by_entity = Vec::new(),
            _ if entity == Entity::WORLD => {}
            _ => {
                let fields = vm.entity::<Fields>(entity);
                let class = self.classes.of(vm, entity, fields.classname);
                if phase == Phase::Think {
                    self.thinks.push((class, fields.think));
                }
                return class;
            }
        }
        0
    }

    /// Logs an edge, with the time unless that is `known` from the edge before.
    #[inline]
    fn push(&mut self, vm: &Vm, edge: Edge, known: bool) {
        let time = if known { NO_TIME } else { self.clock.ticks().wrapping_sub(self.stopped) };
        self.log.push(Event { edge, runs: vm.execution_log::<Self>().len() as u32, time });
    }
}

impl Observer for Recorder {
    fn enter(&mut self, vm: &Vm, function: Func) {
        let calling = std::mem::take(&mut self.calling);
        match self.is_brief[function.0 as usize] {
            true => self.push(vm, Edge::Brief(function), true),
            false => self.push(vm, Edge::Call(function), calling),
        }
    }

    fn leave(&mut self, vm: &Vm, function: Func) {
        if !self.is_brief[function.0 as usize] {
            self.push(vm, Edge::Leave, false);
        }
    }

    fn log_is_full(&mut self, vm: &Vm) {
        let started = self.clock.ticks();
        self.overflow.get_or_insert_with(Tree::new).fold(&self.log, vm.execution_log::<Self>());
        self.log.clear();
        self.stopped += self.clock.ticks().saturating_sub(started);
    }
}

/// Such a phase is one call and nothing else, so the two share their readings of the clock.
fn is_one_call(phase: Phase) -> bool {
    matches!(phase, Phase::Entry | Phase::Think | Phase::Touch)
}

pub(super) fn probe(server: &mut Server, mark: Mark) -> Result {
    if let Mark::Begin(Phase::Frame, _) = mark {
        begin_frame(server);
    }
    server.vm.with_observer(|recorder: &mut Recorder, vm| {
        match mark {
            Mark::Begin(phase, entity) => {
                let class = recorder.prepare(vm, phase, entity);
                recorder.push(vm, Edge::Begin(phase, class), false);
            }
            Mark::End(phase) => recorder.push(vm, Edge::Leave, is_one_call(phase)),
        }
        recorder.calling = matches!(mark, Mark::Begin(phase, _) if is_one_call(phase));
    });
    Ok(())
}

/// Drops what came before, which is an earlier frame or the start of a level.
fn begin_frame(server: &mut Server) {
    let usage = server.usage();
    server.vm.clear_execution_log::<Recorder>();
    if let Some(recorder) = server.vm.observer_mut::<Recorder>() {
        recorder.log.clear();
        recorder.thinks.clear();
        (recorder.overflow, recorder.before) = (None, usage);
    }
}
