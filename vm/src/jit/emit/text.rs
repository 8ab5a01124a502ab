//! Comparing strings.

use super::Emitter;
use super::values::Form;
use crate::fault::Trap;
use crate::jit::runtime::{self, View};
use crate::strings;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    /// The address of a string's bytes.
    fn text(&mut self, string: Form) -> Value {
        let vm = self.graph.vm;
        let (constants, end) = (vm.addresses.constant_strings, vm.constant_strings);
        if let Some(offset) = string.bits().filter(|&offset| offset < end) {
            return self.address(constants + offset as usize);
        }
        if let Some(&text) = self.known.texts.get(&string) {
            return text;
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
        self.known.texts.insert(string, text);
        text
    }

    pub(super) fn compare_text(&mut self, a: Form, b: Form) -> Value {
        let texts = [self.text(a), self.text(b)];
        let compare = self.address(runtime::compare as *const u8 as usize);
        let call = self.call_native(compare, &texts, &[AbiParam::new(I32)]);
        self.out.inst_results(call)[0]
    }

    /// Against a short constant, this compares whole words with immediates, and makes no call.
    pub(super) fn equal_text(&mut self, a: Form, b: Form) -> Value {
        let vm = self.graph.vm;
        let short = |form: Form| {
            let offset = form.bits().filter(|&offset| offset < vm.constant_strings)?;
            Some(vm.program.progs().string(offset)).filter(|text| text.len() < strings::PADDING)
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

    pub(super) fn empty_text(&mut self, string: Form) -> Value {
        let (handle, text) = (self.int(string), self.text(string));
        let first = self.out.ins().uload8(I32, self.regions.text, text, 0);
        let [null, empty] =
            [handle, first].map(|value| self.out.ins().icmp_imm_u(IntCC::Equal, value, 0));
        self.out.ins().bor(null, empty)
    }
}
