//! Gives each function and builtin its entry in the program, and settles second definitions.

use super::Lowerer;
use super::bodies::Definition;
use super::globals::Deferred;
use super::scope::SymbolId;
use super::types::Ty;
use super::values::{Place, Value};
use crate::Warning;
use crate::emit::Space;
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{
    BodyId, Declaration, Declarator, Expr, Ident, Initial, Qualifiers, Shape, State, TypeExpr,
};
use pegasus_progs::{Function, MAX_PARAMETERS};

impl Lowerer<'_> {
    pub(super) fn note_defaults(
        &mut self,
        symbol: SymbolId,
        declaration: &Declaration,
        declarator: &Declarator,
    ) -> Checked {
        let ((Shape::Function(parameters), _) | (Shape::Plain, TypeExpr::Function(_, parameters))) =
            (declarator.shape, self.tree[declaration.base].0)
        else {
            return Ok(());
        };
        for (index, parameter) in self.tree.parameters[parameters.list].iter().enumerate() {
            if let Some(default) = parameter.default {
                let words = self.resolve(parameter.ty).and_then(|ty| self.constant(default, ty))?;
                self.scope.defaults.insert((symbol, index), words);
            }
        }
        Ok(())
    }

    /// The entry of a builtin or a body, under the name at this offset of the strings.
    fn function_entry(&mut self, name: u32, ty: Ty, initial: Initial) -> Checked<Function> {
        let file = self.file_name();
        let Some(signature) = self.types.signature(ty) else {
            return self.error(format!("{} is not a function", self.show(ty))).fail();
        };
        // Any statement will do for now, so that a body is not taken for a builtin.
        let mut entry = Function { name, file, first_statement: 1, ..Function::default() };
        let sizes = signature.parameters.iter().map(|&ty| self.types.words(ty));
        let slots =
            sizes.flat_map(|words| (0..words).step_by(3).map(move |done| (words - done).min(3)));
        for words in slots.take(MAX_PARAMETERS) {
            entry.parameter_words[entry.parameters as usize] = words as u8;
            entry.parameters += 1;
        }
        if let Initial::Builtin(number, by_name) = initial {
            entry.first_statement = -(number as i32);
            entry.parameters =
                if signature.variadic { -1 - entry.parameters } else { entry.parameters };
            entry.name = by_name.map_or(name, |name| self.image.string(name, self.names));
        }
        Ok(entry)
    }

    fn add_function(&mut self, entry: Function) -> u32 {
        self.image.progs.functions.push(entry);
        self.image.progs.functions.len() as u32 - 1
    }

    /// Defines a global as a builtin or with a body.
    pub(super) fn define_function(
        &mut self,
        symbol: SymbolId,
        qualifiers: Qualifiers,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let (Declarator { ident, initial, .. }, earlier) = (*declarator, self.scope[symbol]);
        let (name, slot) = (self.image.string(ident.name, self.names), self.slot_of(symbol));
        let (entry, wraps) =
            (self.function_entry(name, ty, initial)?, qualifiers.has(Qualifiers::WRAP));
        let prior = self.image.progs.globals[slot.index as usize];
        let prior_start = self.image.progs.functions[prior as usize].first_statement;
        let is_replaceable = earlier.qualifiers.has(Qualifiers::NOREF);
        match initial {
            _ if wraps && prior == 0 => {
                return self.error("there is no earlier definition for this to wrap").fail();
            }
            _ if wraps || !earlier.defined => {}
            Initial::Body(body)
                if earlier.qualifiers.has(Qualifiers::ACCUMULATE)
                    && let Some(at) = earlier.deferred
                    && let Deferred::Function(definition) = &mut self.deferred[at as usize] =>
            {
                definition.bodies.push((self.scope.item, body));
                self.declare_next_state(body);
                return Ok(());
            }
            _ if prior == 0 => return self.redefined(ident, symbol),
            Initial::Builtin(..) if entry.first_statement == prior_start => return Ok(()),
            // A header may declare as a builtin what the mod writes for itself, before or after.
            Initial::Builtin(..) if is_replaceable => {
                self.warn_of_redeclaration(
                    ident,
                    symbol,
                    "was defined otherwise, and is now this builtin",
                );
            }
            Initial::Builtin(..) if prior_start > 0 => {
                self.warn_of_redeclaration(ident, symbol, "has a body, so this builtin is ignored");
                return Ok(());
            }
            Initial::Body(_)
                if prior_start <= 0 && !earlier.qualifiers.has(Qualifiers::ACCUMULATE) =>
            {
                self.warn_of_redeclaration(ident, symbol, "was a builtin, which this replaces");
            }
            _ => return self.redefined(ident, symbol),
        }
        // A builtin that is wrapped keeps its name, as it may be bound by that.
        if prior != 0 && (prior_start > 0 || !wraps) {
            // The engine finds functions by name, and must find the latest.
            let renamed = self.image.add_string(&[self.names.text(ident.name), b":prior"].concat());
            self.image.progs.functions[prior as usize].name = renamed;
        }
        let number = self.add_function(entry);
        self.image.set(slot, &[number]);
        if let Initial::Body(body) = initial {
            self.declare_next_state(body);
            self.scope[symbol].deferred = Some(self.deferred.len() as u32);
            self.deferred.push(Deferred::Function(Definition {
                ident,
                symbol: Some(symbol),
                ty,
                number,
                bodies: [(self.scope.item, body)].into(),
                prior: if wraps { prior } else { 0 },
                inherited: Vec::new(),
            }));
        }
        Ok(())
    }

    pub(super) fn anonymous_function(&mut self, ty: Ty, body: BodyId) -> Checked<Value> {
        let ident = Ident { name: Name::NO_FUNCTION, span: self.code.span };
        self.nested_function(ident, ty, Initial::Body(body))
    }

    /// A function within another, or within an initialiser. It is compiled after that.
    pub(super) fn nested_function(
        &mut self,
        ident: Ident,
        ty: Ty,
        initial: Initial,
    ) -> Checked<Value> {
        // A saved game knows a function by its name, so each needs its own.
        let outer = self.function.ident.map_or(String::new(), |outer| self.names.show(outer.name));
        let name = match initial {
            Initial::Body(_) => format!(
                "{outer}::{}:{}",
                self.names.show(ident.name),
                self.image.progs.functions.len()
            ),
            _ => self.names.show(ident.name),
        };
        let name = self.image.add_string(name.as_bytes());
        let number =
            self.function_entry(name, ty, initial).map(|entry| self.add_function(entry))?;
        let function = Value::literal(ty, [number, 0, 0]);
        if let Initial::Body(body) = initial {
            let outlives_call = |value: &Value| !matches!(value.place, Place::Slot(slot) if slot.space == Space::Local);
            let locals = self.scope.locals().iter().map(|local| (local.ident, local.value));
            let mut inherited: Vec<_> = locals.filter(|(_, value)| outlives_call(value)).collect();
            if self.scope.global(ident.name).is_none()
                && !inherited.iter().any(|(other, _)| other.name == ident.name)
            {
                inherited.push((ident, function));
            }
            self.spend(self.scope.locals().len() as u32)?;
            let bodies = [(self.scope.item, body)].into();
            let definition =
                Definition { ident, symbol: None, ty, number, bodies, prior: 0, inherited };
            self.deferred.push(Deferred::Function(definition));
        }
        Ok(function)
    }

    pub(super) fn warn_of_redeclaration(&mut self, ident: Ident, earlier: SymbolId, what: &str) {
        let message = format!("`{}` {what}", self.names.show(ident.name));
        let warning = self.report.warn(Warning::Redeclared, ident.span, message);
        warning.see(self.scope[earlier].ident.span, "first declared here");
    }

    pub(super) fn file_name(&mut self) -> u32 {
        let known = &mut self.file_names[self.scope.file];
        if *known == 0 {
            *known = self.image.add_string(self.sources.files[self.scope.file].name.as_bytes());
        }
        *known
    }

    /// In `[frame, next]`, `next` needs no declaration of its own.
    fn declare_next_state(&mut self, body: BodyId) {
        if let Some(State::Next { next, .. }) = self.tree[body].0.state
            && let (Expr::Name(name), span) = self.tree[next]
            && self.scope.global(name).is_none()
        {
            self.new_global(Ident { name, span }, self.types.action, Qualifiers::NONE, true);
        }
    }
}
