//! Writes small programs by hand, since this crate does not know the compiler.

use crate::{Builtin, ENGINES, Mock};
use pegasus_progs::{Def, Function, Kind, Op, Progs, RESERVED_GLOBALS, SourceMap, Statement};
use pegasus_vm::{Binding, Engine, Intrinsic, Options, Program, Vm};
use std::sync::Arc;

/// Builtins from 100 are these, and 99 is unbound. Lower numbers go to the host.
pub(crate) const INTRINSICS: [Intrinsic; 6] = {
    use Intrinsic::*;
    [Floor, Ceil, Rint, Fabs, Vlen, Normalize]
};

pub(crate) fn bind(number: u32) -> Option<Binding> {
    match number {
        ..99 => Some(Binding::Host(number)),
        99 => None,
        _ => INTRINSICS.get(number as usize - 100).copied().map(Binding::Pure),
    }
}

pub(crate) fn mock(program: Arc<Program>, options: Options, builtin: Builtin) -> Mock {
    let vm = Vm::new(program, options, |number, _| bind(number)).unwrap();
    Mock { vm, builtin, log: Vec::new(), calls: String::new(), deep_stacks: Vec::new() }
}

pub(crate) struct Assembler {
    pub(crate) progs: Progs,
    pub(crate) source: SourceMap,
    pub(crate) options: Options,
}

impl Assembler {
    pub(crate) fn new() -> Self {
        let progs = Progs {
            statements: vec![Statement { op: Op::Done, operands: [0; 3] }],
            functions: vec![Function::default()],
            globals: vec![0; RESERVED_GLOBALS.into()],
            strings: vec![0],
            entity_words: 8,
            ..Progs::default()
        };
        Self { progs, source: SourceMap::default(), options: Options::default() }
    }

    pub(crate) fn string(&mut self, text: &str) -> u32 {
        self.progs.strings.extend(text.bytes().chain([0]));
        (self.progs.strings.len() - text.len() - 1) as u32
    }

    /// A global with no name: a constant, a temporary or a local.
    pub(crate) fn unnamed<T: bytemuck::Pod>(&mut self, value: T) -> u16 {
        let offset = self.progs.globals.len() as u16;
        self.progs.globals.extend(bytemuck::cast_slice::<T, u32>(&[value]));
        offset
    }

    pub(crate) fn global<T: bytemuck::Pod>(&mut self, name: &str, value: T) -> u16 {
        let kind = if size_of::<T>() == 12 { Kind::Vector } else { Kind::Float };
        let def = Def { kind, saved: true, offset: self.unnamed(value), name: self.string(name) };
        self.progs.global_defs.push(def);
        def.offset
    }

    /// Declares a builtin, and returns a constant that holds it.
    pub(crate) fn builtin(&mut self, name: &str, number: i32) -> u16 {
        self.declare(name, Function { first_statement: -number, ..Function::default() })
    }

    /// Starts a function whose frame is `locals`, and returns a constant that holds it.
    pub(crate) fn function(&mut self, name: &str, locals: (u16, u32), parameters: &[u8]) -> u16 {
        let function = Function {
            first_statement: self.progs.statements.len() as i32,
            frame_start: locals.0.into(),
            frame_words: locals.1,
            parameters: parameters.len() as i32,
            parameter_words: std::array::from_fn(|index| *parameters.get(index).unwrap_or(&0)),
            ..Function::default()
        };
        self.declare(name, function)
    }

    fn declare(&mut self, name: &str, function: Function) -> u16 {
        let name = self.string(name);
        self.progs.functions.push(Function { name, ..function });
        self.unnamed(self.progs.functions.len() as u32 - 1)
    }

    pub(crate) fn emit(&mut self, op: Op, operands: &[u16]) -> &mut Self {
        let operands = std::array::from_fn(|index| *operands.get(index).unwrap_or(&0));
        self.progs.statements.push(Statement { op, operands });
        self
    }

    /// Starts a function with no locals.
    pub(crate) fn begin(&mut self, name: &str) -> &mut Self {
        self.function(name, (0, 0), &[]);
        self
    }

    pub(crate) fn end(&mut self) {
        self.emit(Op::Done, &[]);
    }

    pub(crate) fn on(&self, engine: Engine, builtin: Builtin) -> Mock {
        let program = Program::new(self.progs.clone().verify().unwrap(), self.source.clone());
        mock(program, Options { engine, ..self.options.clone() }, builtin)
    }

    /// The program on each engine.
    pub(crate) fn hosts(&self, builtin: Builtin) -> [Mock; 2] {
        ENGINES.map(|engine| self.on(engine, builtin))
    }
}

pub(crate) const NO_BUILTINS: Builtin = |_, id| panic!("builtin {id} was called");

/// The operand of a jump over `statements` statements, backwards.
pub(crate) fn back(statements: u16) -> u16 {
    statements.wrapping_neg()
}
