//! Functions: their entries in the program, their bodies and their locals.

use super::globals::Deferred;
use super::scope::SymbolId;
use super::types::Ty;
use super::values::Value;
use super::{Function, Lowerer};
use crate::emit::{Mutability, Slot};
use crate::limits::MAX_ARGUMENTS;
use crate::names::Name;
use crate::report::{Checked, Failed};
use crate::sources::Span;
use crate::syntax::{
    Declaration, Declarator, Expr, ExprId, Ident, Initial, Parameter, Parameters, Qualifiers,
    Shape, StatementId, TypeExpr,
};
use pegasus_progs::{MAX_PARAMETERS, Op};

/// A function whose body has yet to be compiled.
pub(super) struct Body {
    item: u32,
    symbol: SymbolId,
    number: u32,
    parameters: Option<Parameters>,
    /// The frame and the next function of a state.
    state: Option<[ExprId; 2]>,
    block: StatementId,
    /// The number of the function that this one wraps, or 0.
    prior: u32,
}

impl<'a> Lowerer<'a> {
    fn written_parameters(
        &self,
        declaration: &Declaration,
        declarator: &Declarator,
    ) -> Option<Parameters> {
        match (declarator.shape, self.tree[declaration.base].0) {
            (Shape::Function(parameters), _)
            | (Shape::Plain, TypeExpr::Function(_, parameters)) => Some(parameters),
            _ => None,
        }
    }

    fn parameters_or_none(&self, parameters: Option<Parameters>) -> &'a [Parameter] {
        parameters.map_or(&[], |parameters| self.parameters(parameters))
    }

    pub(super) fn note_defaults(
        &mut self,
        symbol: SymbolId,
        declaration: &Declaration,
        declarator: &Declarator,
    ) -> Checked {
        let parameters = self.parameters_or_none(self.written_parameters(declaration, declarator));
        for (index, parameter) in parameters.iter().enumerate() {
            if let Some(default) = parameter.default {
                let words = self.resolve(parameter.ty).and_then(|ty| self.constant(default, ty))?;
                self.scope.defaults.insert((symbol, index), words);
            }
        }
        Ok(())
    }

    /// Gives a function or a builtin its entry.
    pub(super) fn define_function(
        &mut self,
        symbol: SymbolId,
        declaration: &Declaration,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let Some(signature) = self.types.signature(ty) else {
            return self.error(format!("{} is not a function", self.show(ty))).fail();
        };
        let mut entry = pegasus_progs::Function {
            parameters: signature.parameters.len().min(MAX_PARAMETERS) as i32,
            ..Default::default()
        };
        for (words, &ty) in entry.parameter_words.iter_mut().zip(&signature.parameters) {
            *words = self.types.words(ty) as u8;
        }
        let (mut name, slot) = (declarator.ident.name, self.slot_of(symbol));
        if let Initial::Builtin(number, by_name) = declarator.initial {
            entry.first_statement = -(number as i32);
            entry.parameters =
                if signature.variadic { -1 - entry.parameters } else { entry.parameters };
            name = by_name.unwrap_or(name);
        }
        (entry.name, entry.file) = (self.image.string(name, self.names), self.file_name());

        let (prior, wraps) = (
            self.image.progs.globals[slot.index as usize],
            declaration.qualifiers.has(Qualifiers::WRAP),
        );
        if wraps && prior == 0 {
            return self.error("there is no earlier definition for this to wrap").fail();
        } else if wraps && self.image.progs.functions[prior as usize].first_statement > 0 {
            // The engine finds functions by name, and must find the wrapper.
            let renamed = self.image.add_string(&[self.names.text(name), b":prior"].concat());
            self.image.progs.functions[prior as usize].name = renamed;
        } else if !wraps && self.scope[symbol].defined {
            let is_same =
                entry.first_statement == self.image.progs.functions[prior as usize].first_statement;
            let is_repeat = is_same && matches!(declarator.initial, Initial::Builtin(..));
            return if is_repeat { Ok(()) } else { self.redefined(declarator.ident, symbol) };
        }
        let number = self.image.progs.functions.len() as u32;
        if let Initial::Body(state, block) = declarator.initial {
            // Any statement will do for now, so that it is not taken for a builtin.
            entry.first_statement = 1;
            let state = state.map(|state| self.declare_next_state(state)).transpose()?;
            let parameters = self.written_parameters(declaration, declarator);
            self.deferred.push(Deferred::Body(Body {
                item: self.scope.item,
                symbol,
                number,
                parameters,
                state,
                block,
                prior,
            }));
        }
        self.image.progs.functions.push(entry);
        self.image.set(slot, &[number]);
        Ok(())
    }

    pub(super) fn file_name(&mut self) -> u32 {
        let known = &mut self.file_names[self.scope.file];
        if *known == 0 {
            *known = self.image.add_string(self.sources.files[self.scope.file].name.as_bytes());
        }
        *known
    }

    /// In `[frame, next]`, `next` needs no declaration of its own.
    fn declare_next_state(&mut self, state: ExprId) -> Checked<[ExprId; 2]> {
        let (Expr::Construct(list), span) = self.tree[state] else {
            unreachable!("the grammar says so")
        };
        let [frame, next] = self.tree.expr_lists[list] else {
            return self.report.error(span, "a state is written `[frame, next function]`").fail();
        };
        if let (Expr::Name(name), span) = self.tree[next]
            && self.scope.global(name).is_none()
        {
            self.new_global(Ident { name, span }, self.types.action, Qualifiers::NONE, true);
        }
        Ok([frame, next])
    }

    pub(super) fn compile_body(&mut self, body: Body) -> Checked {
        let (ident, ty) = (self.scope[body.symbol].ident, self.scope[body.symbol].value.ty);
        let signature = self.types.signature(ty).expect("checked with its entry").clone();
        self.enter_item(body.item, ident.span);
        self.function = Function { result: signature.result, ..Function::default() };
        self.accessors.owner = body.number as usize;
        self.scope.enter_function();
        if body.prior != 0 {
            self.add_symbol(
                Ident { name: Name::PRIOR, ..ident },
                Value::literal(ty, [body.prior, 0, 0]),
                false,
            );
        }
        let mut firsts = [0; MAX_ARGUMENTS + 1];
        for (index, (parameter, &ty)) in
            self.parameters_or_none(body.parameters).iter().zip(&signature.parameters).enumerate()
        {
            let slot = self.code.local(self.types.words(ty));
            firsts[index + 1] = self.code.local_words;
            if index >= MAX_PARAMETERS {
                let argument = self.argument_slot(index);
                self.copy(Value::at(ty, argument), slot);
            }
            if let Some(ident) = parameter.ident {
                self.add_symbol(ident, Value::at(ty, slot), false);
            }
        }
        let (parameter_words, parameters) = (self.code.local_words, self.scope.locals().len());
        if let Some([frame, next]) = body.state {
            self.function.failed = self.enter_state(frame, next).is_err();
        }
        self.statement(body.block);
        let end = self.tree[body.block].1.end;
        self.code.span = Span::new(end.saturating_sub(1), end);
        self.code.push(Op::Done, [Slot::NULL; 3]);

        let result = if self.function.failed {
            Err(Failed)
        } else {
            Ok(self.code.flow(parameter_words, signature.result != Ty::VOID))
        };
        if let Ok(flow) = &result {
            self.warn_of_flow(flow);
            self.warn_of_locals(parameters);
        }
        self.index_locals(self.tree[body.block].1);
        self.scope.leave_function();
        let flow = result?;
        for index in 0..signature.parameters.len() {
            let is_read = flow.reads(firsts[index], firsts[index + 1] - firsts[index]);
            self.scope[body.symbol].ignored_parameters |= u32::from(!is_read) << index;
        }
        self.code.span = ident.span;
        let frame =
            self.lay_out(body.number, flow.sets_all_locals && !self.accessors.touch_locals())?;
        self.build_accessors(frame)
    }

    fn enter_state(&mut self, frame: ExprId, next: ExprId) -> Checked {
        let (frame, next) = (self.typed(frame, Ty::FLOAT), self.typed(next, self.types.action));
        let operands = [self.operand(frame?), self.operand(next?), Slot::NULL];
        self.code.push(Op::State, operands);
        Ok(())
    }

    /// Adds the code in hand to the program, and gives the start of its frame.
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

    #[inline(never)]
    pub(super) fn declare_locals(&mut self, declaration: &Declaration) {
        self.declare_each(declaration, Self::declare_local);
    }

    /// A local lasts to the end of its function, and a second declaration is the same variable.
    fn declare_local(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let (ident, qualifiers) = (declarator.ident, declaration.qualifiers);
        let value = match declarator.initial {
            Initial::None => None,
            Initial::Value(value) => Some(value),
            _ => return self.error("a builtin must be declared outside any function").fail(),
        };
        if qualifiers.has(Qualifiers::STATIC) {
            let symbol = self.new_global(ident, ty, qualifiers, value.is_some());
            self.set_mutability(symbol, Mutability::Initialised);
            let target = self.scope[symbol].value;
            return value
                .map_or(Ok(()), |id| self.constantly(id, |this| this.initialise(target, id)));
        }
        let earlier = self.find(ident.name, super::scope::Scope::local).map(|(_, value)| value);
        let target = earlier.filter(|earlier| earlier.ty == ty).unwrap_or_else(|| {
            let target = Value::at(ty, self.code.local(self.types.words(ty)));
            self.add_symbol(ident, target, false);
            target
        });
        value.map_or(Ok(()), |value| self.initialise(target, value))
    }
}
