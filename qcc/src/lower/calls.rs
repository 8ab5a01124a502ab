//! Calls. All arguments are worked out first, and only then copied to the parameter slots; a slot
//! for which there is no argument keeps what it held.
//!
//! A struct takes one slot for each three of its words. A struct that is a result travels in globals.

use super::Lowerer;
use super::lints::ShortCall;
use super::scope::SymbolId;
use super::types::{Signature, Ty};
use super::values::{Place, Value};
use crate::Warning;
use crate::emit::Slot;
use crate::limits::MAX_ARGUMENTS;
use crate::names::Name;
use crate::report::{Checked, Failed};
use crate::sources::Span;
use crate::syntax::{Expr, ExprId, List};
use pegasus_progs::{MAX_PARAMETERS, Op};
use smallvec::SmallVec;

pub(super) struct Call {
    pub(super) function: Value,
    /// The function's declaration, if it is called by name.
    pub(super) symbol: Option<SymbolId>,
    pub(super) arguments: SmallVec<[(Value, Span); 4]>,
    /// Whether the result is used.
    pub(super) keeps_result: bool,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        callee: ExprId,
        list: List<ExprId>,
        keeps_result: bool,
    ) -> Checked<Value> {
        let written = &self.tree.expr_lists[list];
        let function = match self.tree[callee] {
            (Expr::Name(name), _) if let Some(result) = self.intrinsic(name, written) => {
                return result;
            }
            (Expr::Name(name), span) => {
                self.within(span, |this| this.name(name)).map(|(id, value)| (Some(id), value))
            }
            _ => self.expression(callee).map(|value| (None, self.load(value))),
        };
        let (symbol, function) =
            function.as_ref().map_or((None, None), |found| (found.0, Some(found.1)));
        let outputs = function
            .and_then(|function| self.types.signature(function.ty))
            .map_or(0, |it| it.outputs);
        let mut call = Call {
            function: function.unwrap_or(Value::VOID),
            symbol,
            arguments: SmallVec::new(),
            keeps_result,
        };
        for (index, &id) in written.iter().enumerate() {
            let value = match self.tree[id].0 {
                Expr::Omitted if let Some(default) = self.default_argument(&call, index) => {
                    Ok(default)
                }
                _ => self.expression(id),
            };
            // A field is read after the other arguments, as a variable is, but an item is read at once.
            let value = value.map(|value| match value.place {
                Place::Item { .. } if !has_bit(outputs, index) => self.load(value),
                _ => value,
            });
            call.arguments.extend(value.map(|value| (value, self.tree[id].1)));
        }
        if function.is_none() || call.arguments.len() < written.len() {
            return Err(Failed);
        }
        self.emit_call(call)
    }

    fn default_argument(&self, call: &Call, index: usize) -> Option<Value> {
        let words = *self.scope.defaults.get(&(call.symbol?, index))?;
        Some(Value::literal(*self.types.signature(call.function.ty)?.parameters.get(index)?, words))
    }

    /// Calls the program's own function of this name for what no opcode does, if it has a fitting one.
    pub(super) fn call_helper(
        &mut self,
        name: Name,
        arguments: &[Value],
        result: Ty,
    ) -> Option<Checked<Value>> {
        let id = self.scope.global(name)?;
        let (function, span) = (self.scope[id].value, self.code.span);
        let signature = self.types.signature(function.ty)?;
        let types = arguments.iter().map(|argument| argument.ty);
        if signature.result != result
            || !types.eq(signature.parameters.iter().copied().take(arguments.len()))
        {
            return None;
        }
        let arguments = arguments.iter().map(|&argument| (argument, span)).collect();
        Some(self.emit_call(Call { function, symbol: Some(id), arguments, keeps_result: true }))
    }

    /// One of the engine's eight parameter slots, or of the globals that stand for further ones.
    pub(super) fn argument_slot(&mut self, index: usize) -> Slot {
        let Some(extra) = index.checked_sub(MAX_PARAMETERS) else { return Slot::parameter(index) };
        let words = 3 * (MAX_ARGUMENTS - MAX_PARAMETERS) as u32 + 1;
        self.extra_arguments
            .get_or_insert_with(|| self.image.allocate(words))
            .plus(3 * extra as u32)
    }

    /// Where a caller says how many further arguments it gives to a `(... count)`.
    pub(super) fn argument_count(&mut self) -> Value {
        Value::at(Ty::FLOAT, self.argument_slot(MAX_ARGUMENTS))
    }

    /// Copies a value to the slots from `first` on.
    pub(super) fn pass(&mut self, value: Value, first: usize) {
        for (offset, piece) in self.pieces(value) {
            let slot = self.argument_slot(first + offset as usize / 3).plus(offset % 3);
            self.copy(piece, slot);
        }
    }

    /// Copies to `target` from the slots from `first` on.
    pub(super) fn receive(&mut self, target: Value, first: usize) -> Checked {
        self.pieces(target).into_iter().try_for_each(|(offset, piece)| {
            let slot = self.argument_slot(first + offset as usize / 3).plus(offset % 3);
            self.store(piece, Value::at(piece.ty, slot))
        })
    }

    /// Where a function leaves a struct or an array that is its result.
    pub(super) fn result_area(&mut self, ty: Ty) -> Value {
        let words = self.types.words(ty);
        Value::at(ty, *self.result_areas.entry(words).or_insert_with(|| self.image.allocate(words)))
    }

    #[inline(never)]
    pub(super) fn emit_call(&mut self, mut call: Call) -> Checked<Value> {
        let signature = match self.types.signature(call.function.ty) {
            Some(signature) => signature.clone(),
            None if call.function.ty == Ty::VARIANT => {
                Signature { result: Ty::VARIANT, variadic: true, ..Signature::default() }
            }
            None => {
                let message = format!("expected a function, found {}", self.show(call.function.ty));
                return self.error(message).fail();
            }
        };
        while let Some(default) = self.default_argument(&call, call.arguments.len()) {
            call.arguments.push((default, self.code.span));
        }
        self.check_argument_count(&call, &signature);
        self.warn_of_unguarded(call.function);
        // Where each argument that is copied back came from, and its first slot.
        let (mut outputs, mut slots) = (Vec::new(), 0);
        for (index, (value, span)) in call.arguments.iter_mut().enumerate() {
            let ty = signature.parameters.get(index).copied().unwrap_or(Ty::VARIANT);
            if has_bit(signature.outputs, index) {
                outputs.push((*value, slots));
            }
            if value.ty != ty {
                *value = self.within(*span, |this| this.convert(*value, ty))?;
            }
            if !has_bit(signature.unread, index) {
                *value = self.load(*value);
            }
            slots += self.types.slots(ty);
            if slots > MAX_ARGUMENTS {
                return self
                    .report
                    .error(*span, format!("a call has at most {MAX_ARGUMENTS} arguments"))
                    .fail();
            }
        }
        let mut slot = 0;
        for (index, &(value, _)) in call.arguments.iter().enumerate() {
            if !has_bit(signature.unread, index) {
                self.pass(value, slot);
            }
            slot += self.types.slots(value.ty);
        }
        if signature.counts_arguments {
            let further = call.arguments.len() as f32 - signature.parameters.len() as f32;
            let count = self.argument_count();
            self.store(count, Value::number(further))?;
        }
        let (function, op) =
            (self.operand(call.function), Op::Call0 as usize + slots.min(MAX_PARAMETERS));
        self.code.push(Op::ALL[op], [function, Slot::NULL, Slot::NULL]);
        let result =
            if call.keeps_result { self.keep_result(signature.result)? } else { Value::VOID };
        outputs.into_iter().try_for_each(|(target, first)| self.receive(target, first))?;
        Ok(result)
    }

    fn check_argument_count(&mut self, call: &Call, signature: &Signature) {
        let (given, declared) = (call.arguments.len(), signature.parameters.len());
        if given < signature.required {
            let symbol = call.symbol.filter(|&id| self.scope[id].looks_constant);
            let (span, required) = (self.code.span, signature.required);
            self.short_calls.push(ShortCall { span, symbol, given, required });
        } else if given > declared && !signature.variadic {
            let message = format!("this call has {given} arguments for {declared} parameters");
            self.report.warn(Warning::ExtraArgument, call.arguments[declared].1, message);
        } else if let Some(&(_, span)) = call.arguments.get(declared.max(MAX_PARAMETERS))
            && !signature.counts_arguments
        {
            let message = format!("a builtin gets only the first {MAX_PARAMETERS} arguments");
            self.report.warn(Warning::ExtraArgument, span, message);
        }
    }

    /// Saves the result from the next call. A `void` function leaves whatever it last returned.
    fn keep_result(&mut self, ty: Ty) -> Checked<Value> {
        if self.types.is_aggregate(ty) {
            let (area, copy) = (self.result_area(ty), self.hidden_local(ty));
            return self.store(copy, area).and(Ok(copy));
        }
        let copied = if ty == Ty::VOID { Ty::VECTOR } else { ty };
        Ok(Value { ty, ..self.snapshot(Value::at(copied, Slot::RETURN)) })
    }
}

pub(super) fn has_bit(set: u32, index: usize) -> bool {
    index < 32 && set >> index & 1 != 0
}
