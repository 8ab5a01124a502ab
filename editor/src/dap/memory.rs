//! The program's variables at one moment, while it runs or after it has been stopped.

use super::debug_info::Variable;
use pegasus_progs::Kind;
use pegasus_qcc::index::Storage;
use pegasus_server::{Fields, Value};
use pegasus_text::readable;
use pegasus_vm::{Entity, Frame, Func, Vm};

/// Only this many of the innermost calls have their locals kept. Engines allow 64 calls in all.
const MAX_CAPTURED_CALLS: usize = 128;

/// What is lost when a stopped call unwinds. Entities and strings stay as they were.
#[derive(Default)]
pub(super) struct Capture {
    /// The innermost first, each with the words of its frame.
    pub(super) calls: Vec<(Frame, Vec<u32>)>,
    globals: Vec<u32>,
}

impl Capture {
    pub(super) fn of(vm: &Vm) -> Self {
        let progs = vm.program().progs();
        let calls = vm.stack().iter().enumerate().rev().map(|(depth, &frame)| {
            let words = progs.functions[frame.function.0 as usize].frame();
            let kept = words.filter(|_| vm.stack().len() - depth <= MAX_CAPTURED_CALLS);
            (frame, kept.filter_map(|word| vm.local::<u32>(depth, word as u16)).collect())
        });
        let globals = (0..progs.globals.len()).map(|word| vm.global::<u32>(word as u16));
        Self { calls: calls.collect(), globals: globals.collect() }
    }
}

/// The variables as one call sees them.
#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    pub(super) vm: &'a Vm,
    /// A capture and one of its calls; otherwise it is the innermost call of the running machine.
    pub(super) stopped: Option<(&'a Capture, usize)>,
}

impl Memory<'_> {
    pub(super) fn function(self) -> Func {
        let frame = match self.stopped {
            Some((capture, call)) => capture.calls.get(call).map(|(frame, _)| frame),
            None => self.vm.stack().last(),
        };
        frame.map_or(Func::NULL, |frame| frame.function)
    }

    pub(super) fn read(self, variable: &Variable) -> Option<Vec<u32>> {
        let words = variable.ty.words() as usize;
        let slice =
            |all: &[u32], first: u32| Some(all.get(first as usize..)?.get(..words)?.to_vec());
        let live =
            |first: u32| Some((first..).take(words).map(|at| self.vm.global(at as u16)).collect());
        match (variable.storage, self.stopped) {
            (Storage::Literal(literal), _) => slice(&literal, 0),
            (Storage::Global(first), Some((capture, _))) => slice(&capture.globals, first),
            (Storage::Offset(offset), Some((capture, call))) => {
                slice(&capture.calls.get(call)?.1, offset)
            }
            (Storage::Global(first), None) => live(first),
            (Storage::Offset(offset), None) => live(
                self.vm.program().progs().functions[self.function().0 as usize].frame_start
                    + offset,
            ),
            _ => None,
        }
    }
}

/// A value as source would write it, where it can.
pub(super) fn show(vm: &Vm, kind: Kind, words: &[u32]) -> String {
    match (kind, Value::read(vm, kind, words)) {
        (Kind::Vector, value) => format!("'{value}'"),
        (Kind::String, value @ Value::Text(_)) => format!("\"{value}\""),
        (Kind::Function, _) if words[0] == 0 => "null".into(),
        (Kind::Entity, _) if words[0] == 0 => "world".into(),
        (Kind::Entity, _) => {
            let entity = vm.check_entity(Entity(words[0])).ok();
            let class =
                entity.and_then(|entity| vm.string(vm.entity::<Fields>(entity).classname).ok());
            format!("{} (entity {})", readable(class.unwrap_or_default()), words[0])
                .trim_start()
                .into()
        }
        (_, value) => value.to_string(),
    }
}
