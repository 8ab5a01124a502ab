//! Random programs. They are mostly well typed, so that they run for a while, and share their
//! temporaries and frames in all the ways that compilers do.

use crate::assembler::{Assembler, INTRINSICS, back};
use crate::differential::HOST_GLOBAL;
use fastrand::Rng;
use pegasus_progs::{Op, Op::*, PARAMETERS, Progs, RETURN};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Float,
    Vector,
    Entity,
    Text,
    Function,
}
use Type::*;

const TYPES: [Type; 5] = [Float, Vector, Entity, Text, Function];
const MOVES: [Op; 5] = [StoreF, StoreV, StoreEnt, StoreS, StoreFnc];
const LOADS: [Op; 5] = [LoadF, LoadV, LoadEnt, LoadS, LoadFnc];
const STORES: [Op; 5] = [StorePF, StorePV, StorePEnt, StorePS, StorePFnc];
const FIELDS: [u32; 5] = [0, 2, 5, 6, 7];
const FLOATS: [f32; 12] =
    [0.0, -0.0, 1.0, 2.0, -3.5, 0.5, 7.0, 255.0, -0.25, 3e9, 8388607.5, f32::INFINITY];
const TEXTS: [&str; 7] = ["", "a", "player", "monster", "monster_", "monster_ogre", "monster_ogre"];
const TEMPORARY_WORDS: u16 = 30;

struct Generator {
    out: Assembler,
    rng: Rng,
    /// By type.
    constants: [Vec<u16>; 5],
    variables: [Vec<u16>; 5],
    fields: [u16; 5],
    builtins: Vec<u16>,
    temporaries: u16,
    used_temporaries: u16,
    /// One in this many operands is any word at all.
    wildness: u32,
}

pub(crate) fn generate(seed: u64) -> Progs {
    let (mut out, mut rng) = (Assembler::new(), Rng::with_seed(seed));
    let mut variables = <[Vec<u16>; 5]>::default();
    variables[Entity as usize].push(out.global("self", 1u32));
    variables[Float as usize].extend([out.global("time", 1.5f32), out.global("host", 0f32)]);
    assert_eq!(variables[Float as usize][1], HOST_GLOBAL);
    let builtins: Vec<_> = (1..5).chain(100..106).map(|n| out.builtin("builtin", n)).collect();
    let constants = [
        FLOATS.map(|value| out.unnamed(value)).into(),
        (0..4).map(|_| out.unnamed([(); 3].map(|()| FLOATS[rng.usize(..9)]))).collect(),
        [1u32, 2, 1, 2, 0].map(|entity| out.unnamed(entity)).into(),
        TEXTS.map(|text| out.string(text)).map(|text| out.unnamed(text)).into(),
        builtins[3..].to_vec(),
    ];
    for (kind, variables) in variables.iter_mut().enumerate() {
        let first = usize::from(constants[kind][1]);
        let value: [u32; 3] = out.progs.globals[first..][..3].try_into().unwrap();
        variables.push(out.global("variable", value));
    }
    let fields = FIELDS.map(|field| out.unnamed(field));
    let wildness = [30, 300, u32::MAX][rng.usize(..3)];
    let mut generator = Generator {
        out,
        rng,
        constants,
        variables,
        fields,
        builtins,
        temporaries: 0,
        used_temporaries: 0,
        wildness,
    };
    let shared_frame = generator.out.unnamed([0u32; 32]);
    for _ in 0..generator.rng.usize(1..7) {
        generator.function(shared_frame);
    }
    // Room for a vector to be read from the last constant.
    generator.out.unnamed([0u32; 2]);
    generator.out.progs
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn function(&mut self, shared_frame: u16) {
        let start = if self.rng.bool() { shared_frame } else { self.out.unnamed([0u32; 32]) };
        if self.temporaries == 0 || self.rng.u32(..3) == 0 {
            self.temporaries = self.out.unnamed([0u32; 32]);
        }
        let globals = self.variables.clone();
        let (mut sizes, mut end) = (Vec::new(), start);
        let locals: Vec<_> = (0..self.rng.usize(..6)).map(|_| self.pick(&TYPES[..3])).collect();
        for &kind in &locals {
            self.variables[kind as usize].extend([end; 2]);
            sizes.push(if kind == Vector { 3 } else { 1 });
            end += u16::from(sizes[sizes.len() - 1]);
        }
        sizes.truncate(locals.iter().take_while(|&&kind| kind != Entity).count().min(2));
        let this = self.out.function("function", (start, u32::from(end - start) + 2), &sizes);
        let recursive = self.rng.u32(..5) == 0;
        self.constants[Function as usize].extend(recursive.then_some(this));
        for _ in 0..self.rng.usize(1..6) {
            self.statement(2, end);
        }
        self.out.end();
        self.constants[Function as usize].extend([this; 4]);
        self.variables = globals;
    }

    /// `counter` is a spare local, as is the word after it.
    fn statement(&mut self, depth: u16, counter: u16) {
        self.used_temporaries = 0;
        let kind = self.pick(&[Float, Float, Float, Vector, Vector, Entity, Text, Function]);
        match self.rng.u32(..if depth == 0 { 13 } else { 20 }) {
            0..5 => {
                let (value, variable) = (self.value(kind, 3), self.variable(kind));
                let last = self.out.progs.statements.last_mut().unwrap();
                if last.operands[2] == value && value > RETURN && self.rng.bool() {
                    last.operands[2] = variable;
                } else {
                    self.out.emit(MOVES[kind as usize], &[value, variable]);
                }
            }
            5..9 => {
                let early = self.rng.bool().then(|| self.value(kind, 2));
                let entity = self.value(Entity, 1);
                let pointer = self.compute(Address, entity, self.fields[kind as usize]);
                let value = early.unwrap_or_else(|| self.value(kind, 2));
                self.out.emit(STORES[kind as usize], &[value, pointer]);
            }
            9..12 => self.call(2),
            12 => {
                let operands = [self.value(Float, 0), self.value(Function, 0)];
                self.out.emit(State, &operands);
            }
            13..18 => {
                let (condition, op) = (self.value(Float, 3), self.pick(&[If, IfNot]));
                let branch = self.out.progs.statements.len();
                self.out.emit(op, &[condition]);
                self.statement(depth - 1, counter);
                if self.rng.u32(..3) == 0 {
                    let value = self.value(kind, 1);
                    self.out.emit(Return, &[value]);
                }
                self.land(branch);
            }
            _ => {
                let (floats, count) = (self.constants[Float as usize].clone(), counter + depth - 1);
                self.out.emit(StoreF, &[floats[0], count]);
                let top = self.out.progs.statements.len();
                let more = self.compute(Lt, count, floats[6]);
                self.out.emit(IfNot, &[more]);
                (0..2).for_each(|_| self.statement(depth - 1, counter));
                self.out.emit(AddF, &[count, floats[2], count]);
                self.out.emit(Goto, &[back((self.out.progs.statements.len() - top) as u16)]);
                self.land(top + 1);
            }
        }
    }

    fn land(&mut self, branch: usize) {
        let statements = &mut self.out.progs.statements;
        statements[branch].operands[1] = (statements.len() - branch) as u16;
    }

    fn call(&mut self, depth: u32) {
        let (callee, first) = match self.rng.u32(..12) {
            0 => (self.builtins[1], Function),
            1 => (self.variable(Function), Float),
            _ => (self.pick(&self.constants[Function as usize].clone()), self.pick(&TYPES[..2])),
        };
        let count = self.rng.usize(usize::from(first == Function)..3);
        for (slot, kind) in [first, Float].into_iter().enumerate().take(count) {
            let (value, op) = (self.value(kind, depth), self.pick(&[MOVES[kind as usize], StoreV]));
            self.out.emit(op, &[value, PARAMETERS + 3 * slot as u16]);
        }
        self.out.emit([Call0, Call1, Call2][count], &[callee]);
    }

    fn wild(&mut self) -> Option<u16> {
        let end = self.out.progs.globals.len() as u16 - 3;
        (self.rng.u32(..self.wildness) == 0).then(|| self.rng.u16(..end))
    }

    fn variable(&mut self, kind: Type) -> u16 {
        self.wild().unwrap_or_else(|| self.pick(&self.variables[kind as usize].clone()))
    }

    fn temporary(&mut self, words: u16) -> u16 {
        let temporary = self.temporaries + self.used_temporaries;
        self.used_temporaries = (self.used_temporaries + words) % TEMPORARY_WORDS;
        self.wild().unwrap_or(temporary)
    }

    fn compute(&mut self, op: Op, a: u16, b: u16) -> u16 {
        let result =
            self.temporary(if matches!(op, AddV | SubV | MulFV | MulVF | LoadV) { 3 } else { 1 });
        self.out.emit(op, &[a, b, result]);
        result
    }

    fn apply(&mut self, builtin: usize, argument: Type, depth: u32) -> u16 {
        let value = self.value(argument, depth);
        self.out.emit(MOVES[argument as usize], &[value, PARAMETERS]);
        self.out.emit(Call1, &[self.builtins[builtin]]);
        RETURN
    }

    fn value(&mut self, kind: Type, depth: u32) -> u16 {
        let choice = self.rng.u32(..if depth == 0 { 4 } else { 16 });
        let (ops, left, right): (&[Op], _, _) = match (choice, kind) {
            (0..2, _) => return self.variable(kind),
            (4..7, _) => {
                let entity = self.value(Entity, depth - 1);
                return self.compute(LOADS[kind as usize], entity, self.fields[kind as usize]);
            }
            (7, Float) => {
                let intrinsic = self.rng.usize(..INTRINSICS.len() - 1);
                let argument = if intrinsic == 4 { Vector } else { Float };
                return self.apply(4 + intrinsic, argument, depth - 1);
            }
            (7, Vector) => return self.apply(9, Vector, depth - 1),
            (7, Entity) => return self.apply(0, Float, 0),
            (7..10, Text) => return self.apply(2, Text, 0),
            (8, Float | Vector) => {
                self.call(depth - 1);
                let kept = self.temporary(3);
                self.out.emit(MOVES[kind as usize], &[RETURN, kept]);
                return kept;
            }
            (9..12, Float) => (&[AddF, SubF, MulF, DivF, BitAnd, BitOr], Float, Float),
            (12..14, Float) => (&[EqF, NeF, Le, Ge, Lt, Gt, NotF, And, Or], Float, Float),
            (14, Float) => (&[MulV, MulV, EqV, NeV, NotV], Vector, Vector),
            (15, Float) if self.rng.bool() => (&[EqS, NeS, NotS], Text, Text),
            (15, Float) => (&[EqE, NeE, NotEnt, EqFnc, NeFnc, NotFnc], Entity, Entity),
            (9..13, Vector) => (&[AddV, SubV], Vector, Vector),
            (13..15, Vector) => (&[MulVF], Vector, Float),
            (15, Vector) => (&[MulFV], Float, Vector),
            _ => return self.pick(&self.constants[kind as usize].clone()),
        };
        let (op, a, b) =
            (self.pick(ops), self.value(left, depth - 1), self.value(right, depth - 1));
        self.compute(op, a, b)
    }
}
