//! Following a mod statement by statement, for `traceon` and for watched fields.

mod watch;

use crate::{Builtin, Mark, Phase, Result, Selector, Server, fault};
use pegasus_progs::Op;
use pegasus_text::readable;
use pegasus_vm::{Entity, Frame, Func, Observer, Vm};
use rustc_hash::FxHashMap;
use watch::Watch;

pub(crate) const BUILTINS: &[Builtin] = &[
    Builtin::new(TRACEON, "traceon", |server| server.set_tracing(true)),
    Builtin::new(30, "traceoff", |server| server.set_tracing(false)),
];
const TRACEON: u32 = 29;
/// More than the console takes in a frame, so that it is the console that says what was dropped.
const MAX_TEXT_BYTES: usize = crate::host::output::MAX_CONSOLE_BYTES + 1;

#[derive(Default)]
struct Debugger {
    watches: Vec<Watch>,
    tracing: bool,
    /// The last statement traced, so that a line of several statements shows once.
    traced: Option<Frame>,
    /// A store that has run since the watches were last checked, and the entity that it changed.
    store: Option<(Frame, Option<Entity>)>,
    /// The text of each statement's place, kept because finding it searches the file.
    places: FxHashMap<(Func, u32), String>,
    frame: u64,
    phases: Vec<Phase>,
    /// What is yet to reach the console.
    text: String,
}

impl Debugger {
    /// Reports the changes since the last check, of one entity or of all, as the work of `culprit`.
    fn check(&mut self, vm: &Vm, only: Option<Entity>, culprit: impl Fn() -> String) {
        for watch in &mut self.watches {
            watch.compare(vm, only, |change| {
                if self.text.len() < MAX_TEXT_BYTES {
                    self.text += &format!("frame {}: {change} {}\n", self.frame, culprit());
                }
            });
        }
    }

    fn check_store(&mut self, vm: &Vm) {
        if let Some((frame, entity)) = self.store.take() {
            self.check(vm, entity, || format!("in {}", vm.program().locate(frame)));
        }
    }

    /// Reports the changes that no statement made: those of the running builtin, or of the engine.
    fn check_engine(&mut self, vm: &Vm) {
        let phase = self.phases.last().unwrap_or(&Phase::Start).name();
        self.check(vm, None, || match vm.stack().last() {
            Some(&caller) => format!("by a builtin in {}", vm.program().locate(caller)),
            None => format!("by the engine ({phase})"),
        });
    }

    fn trace_line(&mut self, vm: &Vm, frame: Frame) {
        let line = |frame: Frame| vm.program().source().lines.get(frame.statement as usize);
        let goes_on = self.traced.replace(frame).is_some_and(|last| {
            last.statement < frame.statement && line(last).is_some() && line(last) == line(frame)
        });
        if !goes_on && self.text.len() < MAX_TEXT_BYTES {
            let place = self.places.entry((frame.function, frame.statement)).or_insert_with(|| {
                let place = vm.program().locate(frame);
                let op = vm.program().progs().statements[frame.statement as usize].op;
                match place.line {
                    Some(_) => place.to_string(),
                    None => format!("{place}: {}", op.mnemonic()),
                }
            });
            self.text += &format!("trace:{:depth$}{place}\n", "", depth = vm.stack().len());
        }
    }
}

impl Observer for Debugger {
    fn enter(&mut self, vm: &Vm, _: Func) {
        self.check_store(vm);
    }

    fn leave(&mut self, vm: &Vm, function: Func) {
        self.check_store(vm);
        let program = vm.program();
        match (program.progs().functions[function.0 as usize].builtin(), vm.stack()) {
            (Some(_), [.., caller]) => self.check(vm, None, || {
                let builtin = readable(program.function_name(function));
                format!("by {builtin} in {}", program.locate(*caller))
            }),
            // As in Quake, tracing ends with the call from the engine.
            (_, [] | [_]) => self.tracing = false,
            _ => {}
        }
    }

    fn step(&mut self, vm: &Vm, statement: usize) {
        self.check_store(vm);
        let Some(&top) = vm.stack().last() else { return };
        let frame = Frame { statement: statement as u32, ..top };
        if self.tracing {
            self.trace_line(vm, frame);
        }
        let progs = vm.program().progs();
        let statement = progs.statements[statement];
        self.store = match statement.op {
            Op::State => Some((frame, None)),
            Op::StorePF
            | Op::StorePV
            | Op::StorePS
            | Op::StorePEnt
            | Op::StorePFld
            | Op::StorePFnc => {
                let pointer: u32 = vm.global(statement.operands[1]);
                Some((frame, Some(Entity(pointer / progs.entity_words))))
            }
            _ => None,
        };
    }
}

fn probe(server: &mut Server, mark: Mark) -> Result {
    let frame = server.state.frame;
    server.vm.with_observer(|debugger: &mut Debugger, vm| {
        debugger.check_engine(vm);
        debugger.frame = frame;
        match mark {
            Mark::Begin(phase, _) => debugger.phases.push(phase),
            Mark::End(_) => _ = debugger.phases.pop(),
        }
    });
    server.update_stepping();
    server.print(b"");
    Ok(())
}

impl Server {
    /// Prints each change to a field of the chosen entities, with its frame and its cause.
    /// The mod is interpreted from here on.
    pub fn watch(&mut self, entities: Selector, field: &str) -> Result {
        let Some(def) = self.vm.program().field(field.as_bytes()) else {
            fault!("the mod has no field `{field}`");
        };
        let watch = Watch::new(entities, field, def);
        self.attach_debugger().watches.push(watch);
        self.update_stepping();
        Ok(())
    }

    /// Compiled code cannot be stepped, so a mod that might call `traceon` is interpreted.
    pub(crate) fn prepare_for_traceon(&mut self) {
        let progs = self.vm.program().progs();
        let is_traceon = |&number: &u32| {
            progs.functions.get(number as usize).is_some_and(|f| f.builtin() == Some(TRACEON))
        };
        let mut calls = progs.statements.iter().filter(|call| call.op.arguments().is_some());
        if calls.any(|call| progs.globals.get(call.operands[0] as usize).is_some_and(is_traceon)) {
            self.attach_debugger();
        }
    }

    fn attach_debugger(&mut self) -> &mut Debugger {
        if self.debugger().is_none() {
            self.vm.add_observer(Debugger::default());
            self.add_probe(probe);
        }
        self.debugger().expect("it has just been added")
    }

    fn debugger(&mut self) -> Option<&mut Debugger> {
        self.vm.observer_mut()
    }

    fn update_stepping(&mut self) {
        let needs_steps =
            |debugger: &mut Debugger| debugger.tracing || !debugger.watches.is_empty();
        let stepping = self.debugger().is_some_and(needs_steps);
        self.vm.set_stepping_for::<Debugger>(stepping);
    }

    /// The debugger's lines, which go before anything that is printed after them.
    pub(crate) fn take_debugger_text(&mut self) -> String {
        self.debugger().map(|debugger| std::mem::take(&mut debugger.text)).unwrap_or_default()
    }

    fn set_tracing(&mut self, tracing: bool) -> Result {
        match self.debugger() {
            Some(debugger) => {
                (debugger.tracing, debugger.traced) = (tracing, None);
                self.update_stepping();
            }
            None if tracing => self.note("builtins that did nothing in this run", "traceon"),
            None => {}
        }
        Ok(())
    }
}
