//! The ways into and out of a function: its prologue, its calls and its faults.

use super::Emitter;
use crate::Frame;
use crate::fault::Trap;
use crate::jit::runtime::{self, Entry, FAILED, Site, View};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Inst, InstBuilder, Signature, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    pub(super) fn prologue(&mut self, function: Value) {
        let (fuel, slow) = (self.fuel_left.0, self.cold_block());
        let has_fuel = self.out.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, fuel, 0);
        self.continue_if(has_fuel, slow);
        let limit = self.view(offset_of!(View, frame_limit));
        let has_room = self.out.ins().icmp(IntCC::UnsignedLessThan, self.frame, limit);
        let body = self.continue_if(has_room, slow);
        self.out.switch_to_block(slow);
        let entry = self.address(runtime::call_slowly as *const u8 as usize);
        let fuel = self.call_entry(entry, [self.context, fuel, self.frame, function]);
        self.out.ins().return_(&[fuel]);
        self.out.switch_to_block(body);
        self.saved =
            self.plan.saved.iter().map(|&offset| (offset, self.load_global(I32, offset))).collect();
    }

    pub(super) fn call(&mut self) {
        let statement = self.graph.statements()[self.node().statement];
        let callee = self.read(statement.operands[0], 0);
        let (function, count) = (self.int(callee), self.graph.vm.routines.len() as i64);
        let index = self.out.ins().uextend(I64, function);
        if callee.bits().is_none_or(|bits| i64::from(bits) >= count) {
            let exists = self.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, count);
            self.check(exists, Trap::Function, Some(function));
        }
        let (entries, flags) = (self.address(self.graph.vm.addresses.entries), self.regions.other);
        let entry = self.element(entries, index, size_of::<Entry>());
        let entry = self.out.ins().load(I64, flags, entry, 0);
        let frames = self.graph.frames(self.node());
        for (offset, frame) in (0..).step_by(size_of::<Frame>()).zip(&frames) {
            let frame: i64 = bytemuck::cast([frame.function.0, frame.statement]);
            let frame = self.out.ins().iconst(I64, frame);
            self.out.ins().store(flags, frame, self.frame, offset);
        }
        let mut displaced = Vec::new();
        for word in self.graph.spilled_words(self.node().scope) {
            displaced.push((word.offset, self.load_global(I32, word.offset)));
            let form = self.read_word(word);
            let value = self.cheapest(form);
            self.store_global(value, word.offset);
        }
        let frame = self.out.ins().iadd_imm_s(self.frame, size_of_val::<[Frame]>(&frames) as i64);
        let fuel = self.fuel();
        let fuel = self.call_entry(entry, [self.context, fuel, frame, function]);
        let (succeeded, failed) =
            (self.out.ins().icmp_imm_s(IntCC::NotEqual, fuel, FAILED), self.cold_block());
        let next = self.continue_if(succeeded, failed);
        self.out.switch_to_block(failed);
        self.restore_after_fault(&displaced);
        self.out.ins().jump(self.unwind, &[]);
        self.out.switch_to_block(next);
        self.restore(&displaced);
        self.fuel_left = (fuel, 0);
        let (words, facts) = (&self.plan.words, self.facts);
        self.known.forget_at_call(|number| facts[words[number]].is_volatile);
    }

    fn call_entry(&mut self, entry: Value, arguments: [Value; 4]) -> Value {
        let call = self.call_native(entry, &arguments, &[AbiParam::new(I64)]);
        self.out.inst_results(call)[0]
    }

    pub(super) fn call_native(
        &mut self,
        callee: Value,
        arguments: &[Value],
        returns: &[AbiParam],
    ) -> Inst {
        let params =
            arguments.iter().map(|&value| AbiParam::new(self.out.func.dfg.value_type(value)));
        let signature = Signature {
            params: params.collect(),
            returns: returns.into(),
            call_conv: self.convention,
        };
        let signature = self.out.import_signature(signature);
        self.out.ins().call_indirect(signature, callee, arguments)
    }

    fn cold_block(&mut self) -> Block {
        let block = self.out.create_block();
        self.out.set_cold_block(block);
        block
    }

    /// Branches to `otherwise` unless `condition` holds, and goes on in the block that it returns.
    fn continue_if(&mut self, condition: Value, otherwise: Block) -> Block {
        let next = self.out.create_block();
        self.out.ins().brif(condition, next, &[], otherwise, &[]);
        self.out.switch_to_block(next);
        self.out.seal_block(next);
        next
    }

    /// Faults unless `holds`. The fault's message may show a 32-bit `value`.
    pub(super) fn check(&mut self, holds: Value, trap: Trap, value: Option<Value>) {
        let failed = self.cold_block();
        let next = self.continue_if(holds, failed);
        self.out.switch_to_block(failed);
        self.out.seal_block(failed);
        let (fuel, mut details) = (
            self.fuel(),
            self.out.ins().iconst(I64, ((self.earlier_sites + self.sites.len()) as i64) << 32),
        );
        self.sites.push(Site { trap, frames: self.graph.frames(self.node()) });
        if let Some(value) = value {
            let value = self.out.ins().uextend(I64, value);
            details = self.out.ins().bor(details, value);
        }
        self.out.ins().jump(self.trapped, &[fuel.into(), details.into()]);
        self.out.switch_to_block(next);
    }

    pub(super) fn check_budget(&mut self) {
        let (fuel, spent) = self.fuel_left;
        let enough = self.out.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, fuel, spent);
        self.check(enough, Trap::Runaway, None);
    }

    pub(super) fn failure_paths(&mut self) {
        let [fuel, details] = [(); 2].map(|()| self.out.append_block_param(self.trapped, I64));
        self.out.set_cold_block(self.trapped);
        self.out.switch_to_block(self.trapped);
        let trap = self.address(runtime::trap as *const u8 as usize);
        self.call_native(trap, &[self.context, fuel, self.frame, details], &[]);
        self.out.ins().jump(self.unwind, &[]);

        self.out.set_cold_block(self.unwind);
        self.out.switch_to_block(self.unwind);
        self.restore_after_fault(&self.saved.clone());
        let failed = self.out.ins().iconst(I64, FAILED);
        self.out.ins().return_(&[failed]);
    }

    pub(super) fn restore(&mut self, saved: &[(u32, Value)]) {
        saved.iter().for_each(|&(offset, value)| self.store_global(value, offset));
    }

    /// Restores words after a fault, unless the memory is no longer this call's to touch.
    fn restore_after_fault(&mut self, saved: &[(u32, Value)]) {
        if !saved.is_empty() {
            let (vm, done) = (self.view(offset_of!(View, vm)), self.cold_block());
            let restore = self.continue_if(vm, done);
            self.out.set_cold_block(restore);
            self.restore(saved);
            self.out.ins().jump(done, &[]);
            self.out.switch_to_block(done);
        }
    }
}
