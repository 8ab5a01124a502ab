//! Compiles the body of a function: its parameters, and the ways out of it.

use super::calls::has_bit;
use super::scope::SymbolId;
use super::types::{Signature, Ty, Type};
use super::values::Value;
use super::{Function, Lowerer};
use crate::Warning;
use crate::emit::Slot;
use crate::limits::MAX_ARGUMENTS;
use crate::names::Name;
use crate::report::{Checked, Failed};
use crate::sources::Span;
use crate::syntax::{BodyId, ExprId, Ident};
use pegasus_progs::{MAX_PARAMETERS, Op};
use smallvec::SmallVec;

/// A function that has its number, and has yet to be compiled.
pub(super) struct Definition {
    pub(super) ident: Ident,
    /// None for a function within another.
    pub(super) symbol: Option<SymbolId>,
    pub(super) ty: Ty,
    pub(super) number: u32,
    /// Each with the item that holds it. `__accumulate` adds more, which run one after another.
    pub(super) bodies: SmallVec<[(u32, BodyId); 1]>,
    /// The number of the function that this one wraps, or 0.
    pub(super) prior: u32,
    /// What it sees of the function around it: statics, constants and its own name.
    pub(super) inherited: Vec<(Ident, Value)>,
}

type Parameters = SmallVec<[Value; MAX_PARAMETERS]>;

impl Lowerer<'_> {
    pub(super) fn compile_function(&mut self, definition: &Definition) -> Checked {
        let Definition { ident, ty, number, prior, .. } = *definition;
        let signature = self.types.signature(ty).expect("checked with its entry").clone();
        self.enter_item(definition.bodies[0].0, ident.span);
        self.function =
            Function { ident: Some(ident), result: signature.result, ..Function::default() };
        self.accessors.owner = number as usize;
        let parameters: Parameters =
            signature.parameters.iter().map(|&ty| self.hidden_local(ty)).collect();
        let parameter_words = self.code.local_words;
        self.function.failed = self.prologue(definition, &signature, &parameters).is_err();
        for (index, &(item, body)) in definition.bodies.iter().enumerate() {
            let (body, span) = self.tree[body];
            (self.scope.item, self.scope.file) = (item, self.sources.file_at(span.start));
            self.flags = body.flags;
            self.scope.enter_function();
            for &(ident, value) in &definition.inherited {
                self.add_symbol(ident, value, false);
            }
            if prior != 0 {
                self.add_symbol(
                    Ident { name: Name::PRIOR, ..ident },
                    Value::literal(ty, [prior, 0, 0]),
                    false,
                );
            }
            let named = self.tree.parameters[body.parameters.list].iter().map(|it| it.ident);
            let named = named.zip(parameters.iter().copied());
            let count = self.function.vararg_count.map(|count| (body.parameters.count, count));
            for (ident, value) in named.chain(count) {
                ident.map(|ident| self.add_symbol(ident, value, false));
            }
            let given = self.scope.locals().len();
            if let Some(state) = body.state {
                self.function.failed |= self.enter_state(state, number).is_err();
            }
            self.statement(body.block);
            self.check_labels();
            if index + 1 == definition.bodies.len() {
                self.code.span = Span::new(span.end.saturating_sub(1), span.end);
                self.epilogue();
            }
            if !self.function.failed {
                self.warn_of_locals(given);
            }
            self.index_locals(span);
            if index + 1 < definition.bodies.len() {
                self.scope.leave_function();
            }
        }
        self.finish_function(definition, &signature, parameter_words)
    }

    /// Fetches what the engine does not pass by itself, before any call can overwrite it.
    fn prologue(
        &mut self,
        definition: &Definition,
        signature: &Signature,
        parameters: &Parameters,
    ) -> Checked {
        let mut slot = 0;
        for (index, &parameter) in parameters.iter().enumerate() {
            if has_bit(signature.outputs, index) {
                self.function.outputs.push((parameter, slot));
            }
            let first = slot;
            slot += self.types.slots(parameter.ty);
            if slot > MAX_PARAMETERS {
                self.receive(parameter, first)?;
            }
        }
        let tree = self.tree;
        let bodies = || definition.bodies.iter().map(|&(_, body)| &tree[body].0);
        if signature.counts_arguments {
            let (passed, count) = (self.argument_count(), self.hidden_local(Ty::FLOAT));
            self.function.vararg_count = Some(count);
            self.store(count, passed)?;
        }
        if signature.variadic && slot < MAX_ARGUMENTS && bodies().any(|body| body.reads_varargs) {
            let ty = self.types.intern(Type::Array(Ty::VECTOR, (MAX_ARGUMENTS - slot) as u32));
            let varargs = self.hidden_local(ty);
            self.function.varargs = Some(varargs);
            self.receive(varargs, slot)?;
        }
        if signature.result != Ty::VOID && bodies().any(|body| body.assigns_result) {
            let variable = self.hidden_local(signature.result);
            self.function.result_variable = Some(variable);
            self.store(variable, Value::zero(signature.result))?;
        }
        Ok(())
    }

    fn epilogue(&mut self) {
        match self.function.result_variable {
            Some(variable) => self.function.failed |= self.leave_function(Some(variable)).is_err(),
            None => self.pass_outputs(),
        }
        self.code.push(Op::Done, [Slot::NULL; 3]);
    }

    fn finish_function(
        &mut self,
        definition: &Definition,
        signature: &Signature,
        parameter_words: u32,
    ) -> Checked {
        let flow = (!self.function.failed)
            .then(|| self.code.flow(parameter_words, signature.result != Ty::VOID));
        if let Some(flow) = flow.as_ref().filter(|_| definition.bodies.len() == 1) {
            self.warn_of_flow(flow);
        }
        self.scope.leave_function();
        let (flow, mut first) = (flow.ok_or(Failed)?, 0);
        for (index, &ty) in signature.parameters.iter().enumerate() {
            let words = self.types.words(ty);
            if let Some(symbol) = definition.symbol.filter(|_| !flow.reads(first, words)) {
                self.scope[symbol].ignored_parameters |= 1 << index;
            }
            first += words;
        }
        self.code.span = definition.ident.span;
        let frame = self
            .lay_out(definition.number, flow.sets_all_locals && !self.accessors.touch_locals())?;
        self.build_accessors(frame)
    }

    /// Adds the current code to the program, and gives the start of its frame.
    pub(super) fn lay_out(&mut self, function: u32, shares_frame: bool) -> Checked<Slot> {
        self.spend(self.code.len() as u32)?;
        self.code.optimise(self.level);
        let frame = self.image.lay_out(&mut self.code, function, shares_frame, self.sources);
        self.code.clear();
        frame.map_or_else(
            || self.error("this needs a jump over more than 32767 statements").fail(),
            Ok,
        )
    }

    /// id's compiler does not check what a function returns, and classic mods rely on that.
    #[inline(never)]
    pub(super) fn return_statement(&mut self, written: Option<ExprId>) -> Checked {
        let (wanted, span) = (self.function.result, self.code.span);
        let mut value =
            written.map(|id| self.expression(id)).transpose()?.or(self.function.result_variable);
        match (value, written) {
            (Some(given), _) if wanted == Ty::VOID && given.ty != Ty::VOID => {
                let message = format!("a `void` function returns {}", self.show(given.ty));
                self.report.warn(Warning::ImplicitCast, span, message);
            }
            (Some(given), Some(id)) => {
                value = Some(self.within(self.tree[id].1, |this| this.force(given, wanted))?);
            }
            (None, _) if wanted != Ty::VOID => {
                self.report.warn(
                    Warning::MissingReturn,
                    span,
                    format!("this should return {}", self.show(wanted)),
                );
                value = (self.types.words(wanted) > 1).then_some(Value::zero(wanted));
            }
            _ => {}
        }
        self.leave_function(value)
    }

    fn leave_function(&mut self, result: Option<Value>) -> Checked {
        let (slot, words) = match result {
            Some(value) if self.types.is_aggregate(value.ty) => {
                let area = self.result_area(value.ty);
                self.store(area, value).and(Ok((Slot::NULL, 0)))?
            }
            Some(value) => (self.operand(value), self.types.words(value.ty)),
            None => (Slot::NULL, 0),
        };
        self.pass_outputs();
        self.code.push_return(slot, words);
        Ok(())
    }

    fn pass_outputs(&mut self) {
        for (parameter, slot) in self.function.outputs.clone() {
            self.pass(parameter, slot);
        }
    }
}
