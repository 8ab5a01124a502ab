//! What each statement and intrinsic does. The interpreter's `actions` say the same.

use super::Emitter;
use super::values::Form;
use crate::fault::Trap;
use crate::jit::runtime::{self, View};
use crate::{Intrinsic, Str, strings};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Value};
use pegasus_progs::{Op, PARAMETERS, RETURN, Statement};
use std::mem::offset_of;

impl Emitter<'_> {
    /// Emits a statement that is not a call. For a branch, returns its condition.
    pub(super) fn statement(&mut self) -> Option<Value> {
        use Op::*;
        let Statement { op, operands: [a, b, c] } = self.graph.statements()[self.node().statement];
        let words = if matches!(op, StoreV | StorePV | LoadV) { 3 } else { 1 };
        match op {
            Goto => {}
            If | IfNot => {
                let form = self.read(a, 0);
                return Some(
                    self.test_bits(form, if op == If { IntCC::NotEqual } else { IntCC::Equal }),
                );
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
            LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc => {
                let (entity, field) = (self.read(a, 0), self.read(b, 0));
                let entity = self.entity(entity, false);
                let (start, field) = self.field(entity, field, words);
                for part in 0..words {
                    let (flags, offset) = (self.regions.fields, 4 * (field + part) as i32);
                    let [float, int] =
                        [F32, I32].map(|kind| self.out.ins().load(kind, flags, start, offset));
                    self.write(c, part, Form::Loaded { float, int });
                }
            }
            Address => self.point(a, b, c),
            StorePF | StorePV | StorePS | StorePEnt | StorePFld | StorePFnc => {
                let pointer = self.read(b, 0);
                let (start, field) = self.pointee(pointer, words);
                for part in 0..words {
                    let value = self.read(a, part);
                    self.store_field(value, start, field + part);
                }
            }
            State => self.animate(a, b),
            _ => {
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

    fn read_float(&mut self, offset: u16, part: u32) -> Value {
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

    fn dot(&mut self, a: [Value; 3], b: [Value; 3]) -> Value {
        let [x, y, z] = [0, 1, 2].map(|part| self.out.ins().fmul(a[part], b[part]));
        let sum = self.out.ins().fadd(x, y);
        self.out.ins().fadd(sum, z)
    }

    fn read_vector(&mut self, offset: u16) -> [Value; 3] {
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
            NotS => {
                let (handle, text) = (self.int(x), self.text(x));
                let first = self.out.ins().uload8(I32, self.regions.text, text, 0);
                let [null, empty] =
                    [handle, first].map(|value| self.out.ins().icmp_imm_u(IntCC::Equal, value, 0));
                self.out.ins().bor(null, empty)
            }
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

    fn stride(&self) -> u32 {
        self.graph.vm.entities.stride as u32
    }

    /// Faults unless `value + words <= end`, and returns the value, widened.
    fn check_range(&mut self, value: Form, words: u32, end: Value, trap: Trap) -> Value {
        let value = self.int(value);
        let wide = self.out.ins().uextend(I64, value);
        let last = self.out.ins().iadd_imm_u(wide, i64::from(words - 1));
        let holds = self.out.ins().icmp(IntCC::UnsignedLessThan, last, end);
        self.check(holds, trap, Some(value));
        wide
    }

    /// The address of an entity, checked once for as long as no call comes between.
    fn entity(&mut self, entity: Form, for_writing: bool) -> Value {
        let (address, is_writable) =
            self.known.entities.get(&entity).copied().unwrap_or_else(|| {
                let count = self.view(offset_of!(View, entity_count));
                let index = self.check_range(entity, 1, count, Trap::Entity);
                let entities = self.view(offset_of!(View, entities));
                (self.element(entities, index, 4 * self.stride() as usize), false)
            });
        if for_writing && !is_writable {
            let (index, first) = (self.int(entity), self.view(offset_of!(View, first_writable)));
            let index = self.out.ins().uextend(I64, index);
            let holds = self.out.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, first);
            self.check(holds, Trap::World, None);
        }
        self.known.entities.insert(entity, (address, is_writable || for_writing));
        address
    }

    /// Where a field is: so many words after an address.
    fn field(&mut self, entity: Value, field: Form, words: u32) -> (Value, u32) {
        if let Some(field) =
            field.bits().filter(|field| field.saturating_add(words) <= self.stride())
        {
            return (entity, field);
        }
        let stride = i64::from(self.stride());
        let stride = self.out.ins().iconst(I64, stride);
        let field = self.check_range(field, words, stride, Trap::Field);
        (self.element(entity, field, 4), 0)
    }

    fn point(&mut self, a: u16, b: u16, c: u16) {
        let (entity, field) = (self.read(a, 0), self.read(b, 0));
        let address = self.entity(entity, true);
        let (start, words) = self.field(address, field, 1);
        let (entity, field, stride) = (self.int(entity), self.int(field), self.stride());
        let first = self.out.ins().imul_imm_u(entity, i64::from(stride));
        let int = self.out.ins().iadd(first, field);
        let pointer = Form::Pointer { int, entity: address, field: words };
        self.write(c, 0, if start == address { pointer } else { Form::Int(int) });
    }

    fn pointee(&mut self, pointer: Form, words: u32) -> (Value, u32) {
        if let Form::Pointer { entity, field, .. } = pointer
            && field + words <= self.stride()
        {
            return (entity, field);
        }
        let end = self.view(offset_of!(View, entity_words));
        let index = self.check_range(pointer, words, end, Trap::Pointer);
        let entities = self.view(offset_of!(View, entities));
        (self.element(entities, index, 4), 0)
    }

    fn store_field(&mut self, form: Form, start: Value, field: u32) {
        let value = self.cheapest(form);
        self.out.ins().store(self.regions.fields, value, start, 4 * field as i32);
    }

    fn animate(&mut self, a: u16, b: u16) {
        let (frame, think) = (self.read(a, 0), self.read(b, 0));
        let Some(layout) = self.graph.vm.options.state else {
            let never = self.int(Form::Constant(0));
            return self.check(never, Trap::State, None);
        };
        let (this, time) =
            (self.read(layout.self_global, 0), self.read_float(layout.time_global, 0));
        let entity = self.entity(this, false);
        let (time, step) = (self.out.ins().fpromote(F64, time), self.out.ins().f64const(0.1));
        let next = self.out.ins().fadd(time, step);
        let next = self.out.ins().fdemote(F32, next);
        self.store_field(Form::Float(next), entity, layout.nextthink_field.into());
        self.store_field(frame, entity, layout.frame_field.into());
        self.store_field(think, entity, layout.think_field.into());
    }

    /// The address of a string's bytes.
    fn text(&mut self, string: Form) -> Value {
        let strings = &self.graph.vm.strings;
        let (constants, end) = (strings.constants.as_ptr(), strings.constant_end);
        if let Some(offset) = string.bits().filter(|&offset| offset < end) {
            return self.address(constants.wrapping_add(offset as usize));
        }
        let (handle, constants) = (self.int(string), self.address(constants));
        let (made, found) = (self.out.create_block(), self.out.create_block());
        let offset = self.out.ins().uextend(I64, handle);
        let constant = self.out.ins().iadd(constants, offset);
        let is_constant =
            self.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, handle, i64::from(end));
        self.out.ins().brif(is_constant, found, &[constant.into()], made, &[]);

        self.out.switch_to_block(made);
        self.out.seal_block(made);
        let slot = self.out.ins().bnot(handle);
        let (slot, count) =
            (self.out.ins().uextend(I64, slot), self.view(offset_of!(View, made_count)));
        let exists = self.out.ins().icmp(IntCC::UnsignedLessThan, slot, count);
        self.check(exists, Trap::String, Some(handle));
        let starts = self.view(offset_of!(View, made_strings));
        let start = self.element(starts, slot, size_of::<usize>());
        let start = self.out.ins().load(I64, self.regions.text, start, 0);
        self.out.ins().jump(found, &[start.into()]);

        let text = self.out.append_block_param(found, I64);
        self.out.switch_to_block(found);
        self.out.seal_block(found);
        text
    }

    fn compare_text(&mut self, a: Form, b: Form) -> Value {
        let texts = [self.text(a), self.text(b)];
        let compare = self.address(runtime::compare as *const u8);
        let call = self.call_native(compare, &texts, &[AbiParam::new(I32)]);
        self.out.inst_results(call)[0]
    }

    /// Against a short constant, this compares whole words with immediates, and makes no call.
    fn equal_text(&mut self, a: Form, b: Form) -> Value {
        let vm = self.graph.vm;
        let short = |form: Form| {
            let offset = form.bits().filter(|&offset| offset < vm.strings.constant_end)?;
            vm.string(Str(offset)).ok().filter(|text| text.len() < strings::PADDING)
        };
        let (other, constant) = match (short(a), short(b)) {
            (_, Some(constant)) => (a, constant),
            (Some(constant), _) => (b, constant),
            _ => {
                let gap = self.compare_text(a, b);
                return self.out.ins().icmp_imm_u(IntCC::Equal, gap, 0);
            }
        };
        let (text, constant) = (self.text(other), [constant, &[0]].concat());
        let mut differences = self.out.ins().iconst(I64, 0);
        for (offset, chunk) in (0..).step_by(8).zip(constant.chunks(8)) {
            let word = |byte: &dyn Fn(u8) -> u8| {
                i64::from_ne_bytes(std::array::from_fn(|at| chunk.get(at).map_or(0, |&b| byte(b))))
            };
            let bytes = self.out.ins().load(I64, self.regions.text, text, offset);
            let bytes = self.out.ins().band_imm_u(bytes, word(&|_| 0xff));
            let difference = self.out.ins().bxor_imm_u(bytes, word(&|byte| byte));
            differences = self.out.ins().bor(differences, difference);
        }
        self.out.ins().icmp_imm_u(IntCC::Equal, differences, 0)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic) {
        let x = self.read_float(PARAMETERS, 0);
        let result = match intrinsic {
            Intrinsic::Floor => self.out.ins().floor(x),
            Intrinsic::Ceil => self.out.ins().ceil(x),
            Intrinsic::Fabs => self.out.ins().fabs(x),
            Intrinsic::Rint => {
                let (x, half) = (self.out.ins().fpromote(F64, x), self.out.ins().f64const(0.5));
                let half = self.out.ins().fcopysign(half, x);
                let (sum, end) =
                    (self.out.ins().fadd(x, half), self.out.ins().f64const(2_147_483_648.0));
                let whole = self.truncated_below(sum, end);
                return self.write(RETURN, 0, Form::Whole(whole));
            }
            Intrinsic::Vlen | Intrinsic::Normalize => {
                let vector =
                    self.read_vector(PARAMETERS).map(|part| self.out.ins().fpromote(F64, part));
                let square = self.dot(vector, vector);
                let length = self.out.ins().sqrt(square);
                if intrinsic == Intrinsic::Normalize {
                    return self.normalize(vector, length);
                }
                self.out.ins().fdemote(F32, length)
            }
        };
        self.write(RETURN, 0, Form::Float(result));
    }

    fn normalize(&mut self, vector: [Value; 3], length: Value) {
        let [zero, one] = [0.0, 1.0].map(|value| self.out.ins().f64const(value));
        let scale = self.out.ins().fdiv(one, length);
        let has_length = self.out.ins().fcmp(FloatCC::NotEqual, length, zero);
        let mut parts = [self.float(Form::Constant(0)).into(); 3];
        let (scaled, done) = (self.out.create_block(), self.out.create_block());
        self.out.ins().brif(has_length, scaled, &[], done, &parts);
        self.out.switch_to_block(scaled);
        self.out.seal_block(scaled);
        parts = vector.map(|part| {
            let part = self.out.ins().fmul(part, scale);
            self.out.ins().fdemote(F32, part).into()
        });
        self.out.ins().jump(done, &parts);
        let parts = [(); 3].map(|()| self.out.append_block_param(done, F32));
        self.out.switch_to_block(done);
        self.out.seal_block(done);
        (0..).zip(parts).for_each(|(part, value)| self.write(RETURN, part, Form::Float(value)));
    }
}
