//! What each statement does. The interpreter's `actions` say the same.

use super::Emitter;
use super::values::Form;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};
use pegasus_progs::{Op, RETURN, Statement};

impl Emitter<'_> {
    /// Emits a statement that is not a call. For a branch, returns whether its operand is set.
    pub(super) fn statement(&mut self) -> Option<Value> {
        use Op::*;
        let Statement { op, operands: [a, b, c] } = self.graph.statements()[self.node().statement];
        let words = if matches!(op, StoreV | StorePV | LoadV) { 3 } else { 1 };
        match op {
            Goto => {}
            If | IfNot => {
                let form = self.read(a, 0);
                return Some(self.test_bits(form, IntCC::NotEqual));
            }
            Done | Return => self.copy(a, RETURN, 3),
            StoreF | StoreV | StoreS | StoreEnt | StoreFld | StoreFnc => self.copy(a, b, words),
            AddV | SubV | MulFV | MulVF => {
                for part in 0..3 {
                    let x = self.read_float(a, if op == MulFV { 0 } else { part });
                    let y = self.read_float(b, if op == MulVF { 0 } else { part });
                    let result = self.arithmetic(op, x, y);
                    self.write(c, part, Form::Float(result));
                }
            }
            LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc => self.load(a, b, c, words),
            Address => self.field_address(a, b, c),
            StorePF | StorePV | StorePS | StorePEnt | StorePFld | StorePFnc => {
                self.store(a, b, words)
            }
            State => self.set_state(a, b),
            Call0 | Call1 | Call2 | Call3 | Call4 | Call5 | Call6 | Call7 | Call8 => {
                unreachable!("a call is a node of its own")
            }
            // Listed in full, so that a new opcode fails the build here.
            MulF | MulV | DivF | AddF | SubF | EqF | EqV | EqS | EqE | EqFnc | NeF | NeV | NeS
            | NeE | NeFnc | Le | Ge | Lt | Gt | NotF | NotV | NotS | NotEnt | NotFnc | And | Or
            | BitAnd | BitOr => {
                let result = self.scalar(op, a, b);
                self.write(c, 0, result);
            }
        }
        None
    }

    fn copy(&mut self, from: u16, to: u16, words: u32) {
        for part in 0..words {
            let value = self.read(from, part);
            self.write(to, part, value);
        }
    }

    pub(super) fn read_float(&mut self, offset: u16, part: u32) -> Value {
        let form = self.read(offset, part);
        self.float(form)
    }

    fn arithmetic(&mut self, op: Op, x: Value, y: Value) -> Value {
        match op {
            Op::AddF | Op::AddV => self.out.ins().fadd(x, y),
            Op::SubF | Op::SubV => self.out.ins().fsub(x, y),
            Op::DivF => self.out.ins().fdiv(x, y),
            _ => self.out.ins().fmul(x, y),
        }
    }

    pub(super) fn dot(&mut self, a: [Value; 3], b: [Value; 3]) -> Value {
        let [x, y, z] = [0, 1, 2].map(|part| self.out.ins().fmul(a[part], b[part]));
        let sum = self.out.ins().fadd(x, y);
        self.out.ins().fadd(sum, z)
    }

    pub(super) fn read_vector(&mut self, offset: u16) -> [Value; 3] {
        [0, 1, 2].map(|part| self.read_float(offset, part))
    }

    fn scalar(&mut self, op: Op, a: u16, b: u16) -> Form {
        use Op::*;
        let x = self.read(a, 0);
        let y = if (NotF..=NotFnc).contains(&op) { Form::Constant(0) } else { self.read(b, 0) };
        let mut compare = |condition| {
            let (x, y) = (self.float(x), self.float(y));
            self.out.ins().fcmp(condition, x, y)
        };
        Form::Truth(match op {
            EqF => compare(FloatCC::Equal),
            NeF => compare(FloatCC::NotEqual),
            Le => compare(FloatCC::LessThanOrEqual),
            Ge => compare(FloatCC::GreaterThanOrEqual),
            Lt => compare(FloatCC::LessThan),
            Gt => compare(FloatCC::GreaterThan),
            NotF => self.test_float(x, IntCC::Equal),
            And | Or => {
                let [x, y] = [x, y].map(|form| self.test_float(form, IntCC::NotEqual));
                if op == And { self.out.ins().band(x, y) } else { self.out.ins().bor(x, y) }
            }
            EqE | EqFnc | NotEnt | NotFnc | NeE | NeFnc => {
                let (x, y) = (self.int(x), self.int(y));
                let condition =
                    if matches!(op, NeE | NeFnc) { IntCC::NotEqual } else { IntCC::Equal };
                self.out.ins().icmp(condition, x, y)
            }
            EqV | NeV | NotV => {
                let a = self.read_vector(a);
                let b = if op == NotV { [self.float(y); 3] } else { self.read_vector(b) };
                let [x, y, z] =
                    [0, 1, 2].map(|part| self.out.ins().fcmp(FloatCC::Equal, a[part], b[part]));
                let equal = self.out.ins().band(x, y);
                let equal = self.out.ins().band(equal, z);
                self.out.ins().icmp_imm_u(IntCC::Equal, equal, i64::from(op != NeV))
            }
            EqS => self.equal_text(x, y),
            NotS => self.empty_text(x),
            NeS => return Form::Whole(self.compare_text(x, y)),
            BitAnd | BitOr => {
                let (x, y) = (self.truncated(x), self.truncated(y));
                return Form::Whole(if op == BitAnd {
                    self.out.ins().band(x, y)
                } else {
                    self.out.ins().bor(x, y)
                });
            }
            MulV => {
                let (a, b) = (self.read_vector(a), self.read_vector(b));
                return Form::Float(self.dot(a, b));
            }
            AddF | SubF | MulF | DivF => {
                let (x, y) = (self.float(x), self.float(y));
                return Form::Float(self.arithmetic(op, x, y));
            }
            _ => unreachable!("{op:?} has no scalar result"),
        })
    }
}
