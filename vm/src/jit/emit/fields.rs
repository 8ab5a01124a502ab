//! Reading and writing entities.

use super::Emitter;
use super::values::Form;
use crate::changes::Slot;
use crate::fault::Trap;
use crate::jit::runtime::View;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    fn stride(&self) -> u32 {
        self.graph.vm.program.progs().entity_words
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

    /// A constant field that lies within an entity.
    fn known_field(&self, field: Form, words: u32) -> Option<u32> {
        field.bits().filter(|field| field.saturating_add(words) <= self.stride())
    }

    /// The address of any other field.
    fn computed_field(&mut self, entity: Value, field: Form, words: u32) -> Value {
        let stride = i64::from(self.stride());
        let stride = self.out.ins().iconst(I64, stride);
        let field = self.check_range(field, words, stride, Trap::Field);
        self.element(entity, field, 4)
    }

    fn load_word(&mut self, start: Value, word: u32) -> Form {
        let (flags, offset) = (self.regions.fields, 4 * word as i32);
        let [float, int] = [F32, I32].map(|kind| self.out.ins().load(kind, flags, start, offset));
        Form::Loaded { float, int }
    }

    fn store_word(&mut self, form: Form, start: Value, word: u32) {
        let value = self.cheapest(form);
        self.out.ins().store(self.regions.fields, value, start, 4 * word as i32);
    }

    fn load_field(&mut self, entity: Value, field: u32) -> Form {
        let known = self.known.fields.get(&(entity, field)).copied();
        let form = known.unwrap_or_else(|| self.load_word(entity, field));
        self.known.fields.insert((entity, field), form);
        form
    }

    fn store_field(&mut self, form: Form, entity: Value, field: u32) {
        self.store_word(form, entity, field);
        // Two addresses may turn out to be one entity, but two fields are never one word.
        self.known.fields.retain(|&(_, other), _| other != field);
        self.known.fields.insert((entity, field), form);
    }

    /// `Changes::note` or `note_unwatched`, once for as long as no call comes between.
    fn note_change(&mut self, entity: Value, is_watched: bool) {
        if !self.known.changed.insert((entity, is_watched)) {
            return;
        }
        let (head, flags) = (self.view(offset_of!(View, changes)), self.regions.other);
        let slot = self.out.ins().iadd_imm_u(entity, 1);
        let own = self.out.ins().uextend(I64, slot);
        let own = self.element(head, own, size_of::<Slot>());
        if !self.known.changed.contains(&(entity, !is_watched)) {
            let all = self.out.ins().iconst(I8, i64::from(u8::MAX));
            self.out.ins().store(flags, all, own, offset_of!(Slot, unseen) as i32);
        }
        if is_watched {
            let [next, first] = [own, head].map(|slot| self.out.ins().load(I32, flags, slot, 0));
            for (place, kept, new) in [(own, next, first), (head, first, slot)] {
                let value = self.out.ins().select(next, kept, new);
                self.out.ins().store(flags, value, place, 0);
            }
        }
    }

    pub(super) fn load(&mut self, a: u16, b: u16, c: u16, words: u32) {
        let (entity, field) = (self.read(a, 0), self.read(b, 0));
        let entity = self.entity(entity, false);
        let place =
            self.known_field(field, words).ok_or_else(|| self.computed_field(entity, field, words));
        for part in 0..words {
            let form = match place {
                Ok(field) => self.load_field(entity, field + part),
                Err(address) => self.load_word(address, part),
            };
            self.write(c, part, form);
        }
    }

    pub(super) fn field_address(&mut self, a: u16, b: u16, c: u16) {
        let (entity, field) = (self.read(a, 0), self.read(b, 0));
        let address = self.entity(entity, true);
        let (index, offset, stride) = (self.int(entity), self.int(field), self.stride());
        let first = self.out.ins().imul_imm_u(index, i64::from(stride));
        let int = self.out.ins().iadd(first, offset);
        let pointer = match self.known_field(field, 1) {
            Some(field) => Form::Pointer { int, entity: address, index, field },
            None => {
                self.computed_field(address, field, 1);
                Form::Int(int)
            }
        };
        self.write(c, 0, pointer);
    }

    pub(super) fn store(&mut self, a: u16, b: u16, words: u32) {
        let pointer = self.read(b, 0);
        let values: Vec<_> = (0..words).map(|part| (part, self.read(a, part))).collect();
        if let Form::Pointer { entity, index, field, .. } = pointer
            && field + words <= self.stride()
        {
            self.note_change(index, (field as usize) < self.graph.vm.options.watched_fields);
            return values
                .into_iter()
                .for_each(|(part, form)| self.store_field(form, entity, field + part));
        }
        let end = self.view(offset_of!(View, entity_words));
        let index = self.check_range(pointer, words, end, Trap::Pointer);
        let entities = self.view(offset_of!(View, entities));
        let address = self.element(entities, index, 4);
        values.into_iter().for_each(|(part, form)| self.store_word(form, address, part));
        self.known.fields.clear();
        let (pointer, stride) = (self.int(pointer), self.stride().max(1));
        // A vector may spill into the next entity.
        for part in 0..words {
            let word = self.out.ins().iadd_imm_u(pointer, i64::from(part));
            let owner = self.out.ins().udiv_imm_u(word, i64::from(stride));
            self.note_change(owner, true);
        }
    }

    pub(super) fn set_state(&mut self, a: u16, b: u16) {
        let (frame, think) = (self.read(a, 0), self.read(b, 0));
        let Some(layout) = self.graph.vm.options.state else {
            let never = self.int(Form::Constant(0));
            return self.check(never, Trap::State, None);
        };
        let (this, time) =
            (self.read(layout.self_global, 0), self.read_float(layout.time_global, 0));
        let (entity, index) = (self.entity(this, false), self.int(this));
        self.note_change(index, true);
        let (time, step) = (self.out.ins().fpromote(F64, time), self.out.ins().f64const(0.1));
        let next = self.out.ins().fadd(time, step);
        let next = self.out.ins().fdemote(F32, next);
        self.store_field(Form::Float(next), entity, layout.nextthink_field.into());
        self.store_field(frame, entity, layout.frame_field.into());
        self.store_field(think, entity, layout.think_field.into());
    }
}
