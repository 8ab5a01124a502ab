//! The plainest possible evaluator, against which the engines are compared.

use crate::assembler::bind;
use crate::differential::{BUDGET, HOST_GLOBAL, MAX_ENTITIES, NOTED_WORDS, STATE};
use pegasus_progs::{Op, Progs};
use pegasus_vm::{Binding, Intrinsic};

/// A word that the engine's message must hold.
pub(crate) type Failure = &'static str;

#[derive(Default)]
pub(crate) struct Reference {
    pub(crate) progs: Progs,
    pub(crate) globals: Vec<u32>,
    pub(crate) entities: Vec<Vec<u32>>,
    pub(crate) world_protected: bool,
    pub(crate) statements: u64,
    pub(crate) counts: Vec<u64>,
    pub(crate) log: Vec<u64>,
    /// The function and statement of each frame, at the first fault of a call.
    pub(crate) trace: Option<Vec<(u32, u32)>>,
    /// Two different NaNs met. Which one survives depends on how a compiler orders the operands.
    pub(crate) ambiguous: bool,
    stack: Vec<(u32, u32)>,
    strings: Vec<Vec<u8>>,
    deadline: u64,
    nesting: usize,
}

fn int(value: f64) -> i32 {
    if (-2147483649.0..2147483648.0).contains(&value) { value as i32 } else { i32::MIN }
}

impl Reference {
    pub(crate) fn new(progs: &Progs) -> Self {
        Self {
            globals: [&progs.globals[..], &[0; 30]].concat(),
            entities: vec![vec![0; progs.entity_words as usize]; 3],
            counts: vec![0; progs.statements.len()],
            progs: progs.clone(),
            ..Self::default()
        }
    }

    /// A call from the host.
    pub(crate) fn call(&mut self, function: u32, arguments: usize) -> Result<(), Failure> {
        if self.nesting == 0 {
            (self.deadline, self.trace) = (self.statements + BUDGET, None);
        } else if self.nesting == 64 {
            return Err("call back");
        }
        self.nesting += 1;
        let result = self.invoke(function, arguments);
        self.nesting -= 1;
        result
    }

    fn invoke(&mut self, number: u32, arguments: usize) -> Result<(), Failure> {
        let function = self.progs.functions.get(number as usize).filter(|_| number != 0);
        let function = function.ok_or("function")?.clone();
        match function.builtin().map(bind) {
            Some(Some(Binding::Host(id))) => return self.builtin(id, arguments),
            Some(Some(Binding::Pure(intrinsic))) => {
                self.intrinsic(intrinsic);
                return Ok(());
            }
            Some(None) => return Err("not implemented"),
            None if self.statements > self.deadline => return Err("runaway"),
            None if self.stack.len() == 1024 => return Err("overflow"),
            None => {}
        }
        let start = function.frame_start as usize;
        let saved = self.globals[start..][..function.frame_words as usize].to_vec();
        let sources = function.copied_parameters().iter().enumerate();
        let sources = sources.flat_map(|(slot, &words)| (4 + 3 * slot..).take(words.into()));
        for (to, from) in (start..).zip(sources) {
            self.globals[to] = self.globals[from];
        }
        self.stack.push((number, 0));
        let mut next = Ok(Some(function.first_statement as usize));
        while let Ok(Some(statement)) = next {
            self.stack.last_mut().unwrap().1 = statement as u32;
            self.statements += 1;
            self.counts[statement] += 1;
            next = self.step(statement);
        }
        if next.is_err() && self.trace.is_none() {
            self.trace = Some(self.stack.clone());
        }
        self.stack.pop();
        self.globals[start..][..saved.len()].copy_from_slice(&saved);
        next.map(drop)
    }

    /// The twin of `differential::builtin`.
    fn builtin(&mut self, id: u32, arguments: usize) -> Result<(), Failure> {
        self.log.extend([self.statements, arguments as u64]);
        self.log
            .extend(self.stack.iter().rev().take(3).flat_map(|&(f, at)| [f, at].map(u64::from)));
        self.log.extend(self.globals[..NOTED_WORDS].iter().copied().map(u64::from));
        match id {
            1 if self.entities.len() == MAX_ENTITIES => return Err("too many entities"),
            1 => {
                self.globals[1] = self.entities.len() as u32;
                self.entities.push(vec![0; self.progs.entity_words as usize]);
            }
            2 => self.call(self.globals[4], arguments)?,
            3 => {
                self.globals[1] = !(self.strings.len() as u32);
                self.strings.push(self.text(self.globals[4]).unwrap_or_default());
            }
            _ => self.globals[usize::from(HOST_GLOBAL)] = self.globals[4],
        }
        Ok(())
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic) {
        let vector = [4, 5, 6].map(|at| f64::from(self.float(at)));
        let [x, y, z] = vector;
        let length = (x * x + y * y + z * z).sqrt();
        let result = match intrinsic {
            Intrinsic::Floor => vec![std::hint::black_box(x).floor()],
            Intrinsic::Ceil => vec![std::hint::black_box(x).ceil()],
            Intrinsic::Rint => vec![int(if x > 0.0 { x + 0.5 } else { x - 0.5 }).into()],
            Intrinsic::Fabs => return self.globals[1] = self.globals[4] & !(1 << 31),
            Intrinsic::Vlen => vec![length],
            Intrinsic::Normalize if length == 0.0 => vec![0.0; 3],
            Intrinsic::Normalize => vector.map(|part| part * (1.0 / length)).into(),
        };
        let strange = vector.iter().filter(|part| !part.is_finite()).count();
        self.ambiguous |=
            strange > 1 && matches!(intrinsic, Intrinsic::Vlen | Intrinsic::Normalize);
        for (at, value) in (1..).zip(result) {
            self.globals[at] = (std::hint::black_box(value) as f32).to_bits();
        }
    }

    fn float(&self, at: usize) -> f32 {
        f32::from_bits(self.globals[at])
    }

    fn text(&self, handle: u32) -> Result<Vec<u8>, Failure> {
        if handle == 0 || (handle as usize) < self.progs.strings.len() {
            return Ok(self.progs.string(handle).to_vec());
        }
        self.strings.get(!handle as usize).cloned().ok_or("no string")
    }

    fn strcmp(&self, a: usize, b: usize) -> Result<i32, Failure> {
        let (a, b) = (self.text(self.globals[a])?, self.text(self.globals[b])?);
        let pairs = a.into_iter().chain([0]).zip(b.into_iter().chain([0]));
        Ok(pairs.map(|(a, b)| i32::from(a) - i32::from(b)).find(|&gap| gap != 0).unwrap_or(0))
    }

    fn entity(&self, at: usize) -> Result<usize, Failure> {
        Some(self.globals[at] as usize).filter(|&e| e < self.entities.len()).ok_or("no entity")
    }

    fn arithmetic(&mut self, op: Op, x: f32, y: f32) -> f32 {
        self.ambiguous |= x.is_nan() && y.is_nan() && x.to_bits() != y.to_bits();
        match op {
            Op::AddF | Op::AddV => x + y,
            Op::SubF | Op::SubV => x - y,
            Op::DivF => x / y,
            _ => x * y,
        }
    }

    /// Runs a statement, and returns the next unless the function has ended.
    fn step(&mut self, statement: usize) -> Result<Option<usize>, Failure> {
        use Op::*;
        let op = self.progs.statements[statement].op;
        let [a, b, c] = self.progs.statements[statement].operands.map(usize::from);
        let stride = self.progs.entity_words as usize;
        let words = if matches!(op, StoreV | StorePV | LoadV) { 3 } else { 1 };
        match op {
            Done | Return => {
                (0..3).for_each(|i| self.globals[1 + i] = self.globals[a + i]);
                return Ok(None);
            }
            If if self.globals[a] == 0 => {}
            IfNot if self.globals[a] != 0 => {}
            If | IfNot | Goto => {
                let distance = if op == Goto { a } else { b } as i16;
                if distance <= 0 && self.statements > self.deadline {
                    return Err("runaway");
                }
                return Ok(statement.checked_add_signed(distance.into()));
            }
            AddV | SubV | MulFV | MulVF => {
                for i in 0..3 {
                    let x = self.float(if op == MulFV { a } else { a + i });
                    let y = self.float(if op == MulVF { b } else { b + i });
                    self.globals[c + i] = self.arithmetic(op, x, y).to_bits();
                }
            }
            StoreF | StoreV | StoreS | StoreEnt | StoreFld | StoreFnc => {
                (0..words).for_each(|i| self.globals[b + i] = self.globals[a + i]);
            }
            LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc | Address => {
                let (entity, field) = (self.entity(a)?, self.globals[b] as usize);
                if op == Address && entity == 0 && self.world_protected {
                    return Err("world");
                }
                let value = self.entities[entity].get(field..field + words).ok_or("outside")?;
                self.globals[c..c + words].copy_from_slice(value);
                if op == Address {
                    self.globals[c] = (entity * stride + field) as u32;
                }
            }
            StorePF | StorePV | StorePS | StorePEnt | StorePFld | StorePFnc => {
                let address = self.globals[b] as usize;
                if address + words > self.entities.len() * stride {
                    return Err("pointer");
                }
                for (i, at) in (address..address + words).enumerate() {
                    self.entities[at / stride][at % stride] = self.globals[a + i];
                }
            }
            State => {
                let entity = self.entity(STATE.self_global.into())?;
                let next = (f64::from(self.float(STATE.time_global.into())) + 0.1) as f32;
                let fields = &mut self.entities[entity];
                fields[usize::from(STATE.nextthink_field)] = next.to_bits();
                fields[usize::from(STATE.frame_field)] = self.globals[a];
                fields[usize::from(STATE.think_field)] = self.globals[b];
            }
            _ => match op.arguments() {
                Some(arguments) => self.invoke(self.globals[a], arguments)?,
                None => self.globals[c] = self.scalar(op, a, b)?.to_bits(),
            },
        }
        Ok(Some(statement + 1))
    }

    fn scalar(&mut self, op: Op, a: usize, b: usize) -> Result<f32, Failure> {
        use Op::*;
        let b = if (NotF..=NotFnc).contains(&op) { a } else { b };
        let (x, y) = (self.float(a), self.float(b));
        let holds = match op {
            AddF | SubF | MulF | DivF => return Ok(self.arithmetic(op, x, y)),
            MulV => {
                let parts =
                    [0, 1, 2].map(|i| self.arithmetic(MulF, self.float(a + i), self.float(b + i)));
                let sum = self.arithmetic(AddF, parts[0], parts[1]);
                return Ok(self.arithmetic(AddF, sum, parts[2]));
            }
            BitAnd => return Ok((int(x.into()) & int(y.into())) as f32),
            BitOr => return Ok((int(x.into()) | int(y.into())) as f32),
            NeS => return Ok(self.strcmp(a, b)? as f32),
            EqS => self.strcmp(a, b)? == 0,
            NotS => self.globals[a] == 0 || self.text(self.globals[a])?.is_empty(),
            EqF => x == y,
            NeF => x != y,
            Le => x <= y,
            Ge => x >= y,
            Lt => x < y,
            Gt => x > y,
            NotF => x == 0.0,
            And => x != 0.0 && y != 0.0,
            Or => x != 0.0 || y != 0.0,
            EqV => (0..3).all(|i| self.float(a + i) == self.float(b + i)),
            NeV => (0..3).any(|i| self.float(a + i) != self.float(b + i)),
            NotV => (0..3).all(|i| self.float(a + i) == 0.0),
            EqE | EqFnc => self.globals[a] == self.globals[b],
            NeE | NeFnc => self.globals[a] != self.globals[b],
            NotEnt | NotFnc => self.globals[a] == 0,
            _ => unreachable!("{op:?} is not scalar"),
        };
        Ok(holds.into())
    }
}
