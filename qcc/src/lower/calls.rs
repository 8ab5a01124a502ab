//! Calls. All arguments are worked out first, and only then copied to the parameter slots; a slot
//! for which there is no argument keeps what it held.

use super::Lowerer;
use super::lints::ShortCall;
use super::scope::SymbolId;
use super::types::Ty;
use super::values::{Place, Value};
use crate::Warning;
use crate::emit::Slot;
use crate::limits::MAX_ARGUMENTS;
use crate::names::Name;
use crate::report::{Checked, Failed};
use crate::sources::Span;
use crate::syntax::{Expr, ExprId, List};
use pegasus_progs::{Kind, MAX_PARAMETERS, Op};
use smallvec::SmallVec;

type Arguments = SmallVec<[(Value, Span); 4]>;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, callee: ExprId, arguments: List<ExprId>) -> Checked<Value> {
        if let Some(autocvar) = self.autocvar(callee, arguments) {
            return autocvar;
        }
        let result = self.call_for_effect(callee, arguments)?;
        Ok(self.keep_result(result))
    }

    /// `autocvar(name, default)` is a global that some engines keep equal to the cvar `name`.
    fn autocvar(&mut self, callee: ExprId, arguments: List<ExprId>) -> Option<Checked<Value>> {
        let (Expr::Name(Name::AUTOCVAR), &[cvar, default]) =
            (self.tree[callee].0, &self.tree.expr_lists[arguments])
        else {
            return None;
        };
        let (Expr::Name(cvar), None) = (self.tree[cvar].0, self.scope.global(Name::AUTOCVAR))
        else {
            return None;
        };
        let made = self.constantly(default, |this| {
            let default =
                this.expression(default).and_then(|value| this.convert(value, Ty::VARIANT))?;
            let global = *this.autocvars.entry((cvar, default.ty)).or_insert_with(|| {
                let slot = this.image.allocate(this.types.words(default.ty));
                let name = this.image.add_string(&[b"autocvar_", this.names.text(cvar)].concat());
                this.image.name_global(this.types.kind(default.ty), false, slot.index, name);
                Value::at(default.ty, slot)
            });
            this.store(global, default).and(Ok(global))
        });
        Some(made)
    }

    /// Where a call leaves an argument.
    pub(super) fn argument_slot(&mut self, index: usize) -> Slot {
        let Some(extra) = index.checked_sub(MAX_PARAMETERS) else { return Slot::parameter(index) };
        let words = 3 * (MAX_ARGUMENTS - MAX_PARAMETERS) as u32;
        self.extra_arguments
            .get_or_insert_with(|| self.image.allocate(words))
            .plus(3 * extra as u32)
    }

    pub(super) fn call_with(
        &mut self,
        function: Value,
        symbol: Option<SymbolId>,
        arguments: Arguments,
    ) -> Checked<Value> {
        let result = self.emit_call(function, symbol, arguments)?;
        Ok(self.keep_result(result))
    }

    fn keep_result(&mut self, ty: Ty) -> Value {
        if ty == Ty::VOID { Value::VOID } else { self.snapshot(Value::at(ty, Slot::RETURN)) }
    }

    /// Gives the type of the result, which is left in the engine's slot for it.
    #[inline(never)]
    pub(super) fn call_for_effect(&mut self, callee: ExprId, list: List<ExprId>) -> Checked<Ty> {
        if let Some(autocvar) = self.autocvar(callee, list) {
            return autocvar.and(Ok(Ty::VOID));
        }
        let function = match self.tree[callee] {
            (Expr::Name(name), span) => {
                self.within(span, |this| this.name(name)).map(|(id, value)| (Some(id), value))
            }
            _ => self.expression(callee).map(|value| (None, self.load(value))),
        };
        let (written, mut arguments) = (&self.tree.expr_lists[list], Arguments::new());
        for &id in written {
            // A field is read after the other arguments, as a variable is, but an item is read at once.
            let value = self.expression(id).map(|value| {
                if let Place::Item { .. } = value.place { self.load(value) } else { value }
            });
            arguments.extend(value.map(|value| (value, self.tree[id].1)));
        }
        let (symbol, function) = function?;
        if arguments.len() < written.len() {
            Err(Failed)
        } else {
            self.emit_call(function, symbol, arguments)
        }
    }

    #[inline(never)]
    fn emit_call(
        &mut self,
        function: Value,
        symbol: Option<SymbolId>,
        mut arguments: Arguments,
    ) -> Checked<Ty> {
        let Some(signature) = self.types.signature(function.ty).cloned() else {
            return self
                .error(format!("expected a function, found {}", self.show(function.ty)))
                .fail();
        };
        let (span, declared) = (self.code.span, signature.parameters.len());
        if let Some(&(_, surplus)) = arguments.get(declared.max(MAX_PARAMETERS)) {
            return self
                .report
                .error(surplus, format!("engines take at most {MAX_PARAMETERS} arguments"))
                .fail();
        }
        while arguments.len() < declared
            && let Some(&words) =
                symbol.and_then(|id| self.scope.defaults.get(&(id, arguments.len())))
        {
            arguments.push((Value::literal(signature.parameters[arguments.len()], words), span));
        }
        for (index, (value, span)) in arguments.iter_mut().enumerate() {
            let ty = signature.parameters.get(index).copied().unwrap_or(Ty::VARIANT);
            if value.ty != ty || self.types.kind(ty) == Kind::Void {
                *value = self.within(*span, |this| this.convert(*value, ty))?;
            }
            *value = self.load(*value);
        }
        let given = arguments.len();
        if given < signature.required {
            let symbol = symbol.filter(|&id| self.scope[id].looks_constant);
            self.short_calls.push(ShortCall { span, symbol, given, required: signature.required });
        } else if given > declared && !signature.variadic {
            let message = format!("this call has {given} arguments for {declared} parameters");
            self.report.warn(Warning::ExtraArgument, arguments[declared].1, message);
        }
        for (index, &(value, _)) in arguments.iter().enumerate() {
            let slot = self.argument_slot(index);
            self.copy(value, slot);
        }
        let function = self.operand(function);
        self.code.push(
            Op::ALL[Op::Call0 as usize + given.min(MAX_PARAMETERS)],
            [function, Slot::NULL, Slot::NULL],
        );
        Ok(signature.result)
    }
}
