//! Declarations at the top level: variables, constants, fields, functions and builtins.

use super::Lowerer;
use super::bodies::Definition;
use super::scope::{Scope, SymbolId};
use super::types::Ty;
use super::values::Place;
use crate::emit::Mutability;
use crate::report::Checked;
use crate::syntax::{Declaration, Declarator, ExprId, Ident, Initial, Qualifiers, TypeExpr};
use pegasus_progs::Kind;

/// Work that must wait until every global is declared.
pub(super) enum Deferred {
    Initialiser {
        item: u32,
        symbol: SymbolId,
        value: ExprId,
        mutability: Mutability,
    },
    Function(Definition),
    /// It was needed early.
    Done,
}

impl Lowerer<'_> {
    pub(super) fn declare_globals(&mut self, declaration: &Declaration) {
        self.declare_each(declaration, Self::declare_global);
    }

    /// Gives each name of a declaration, with its type, to `declare`; or makes it a type's name.
    pub(super) fn declare_each(
        &mut self,
        declaration: &Declaration,
        declare: fn(&mut Self, &Declaration, &Declarator, Ty) -> Checked,
    ) {
        let declarators = &self.tree.declarators[declaration.declarators];
        // `struct name;` promises a type, and needs nothing.
        if declarators.is_empty() && matches!(self.tree[declaration.base].0, TypeExpr::Named(_)) {
            return;
        }
        let base = self.resolve(declaration.base).ok();
        if let Some(fields) =
            base.filter(|&ty| declarators.is_empty() && self.types.holds_fields(ty))
        {
            self.declare_member_fields(fields);
            self.function.failed |= self.check_size().is_err();
        }
        for declarator in declarators {
            let declared = base.and_then(|base| {
                let result = self.within(declarator.ident.span, |this| {
                    let ty = this.shaped(base, declarator.shape, declarator.initial)?;
                    if declaration.qualifiers.has(Qualifiers::TYPEDEF) {
                        this.name_type(Some(declarator.ident), ty);
                        return Ok(());
                    }
                    declare(this, declaration, declarator, ty).and(this.check_size())
                });
                result.ok()
            });
            self.index_declarator(declaration, declarator);
            if declared.is_none() {
                self.scope.broken.insert(declarator.ident.name);
                self.function.failed = true;
            }
        }
    }

    fn declare_global(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let (qualifiers, Declarator { ident, initial, .. }) = (declaration.qualifiers, *declarator);
        let is_defined = !matches!(initial, Initial::None) && !qualifiers.has(Qualifiers::STRIP);
        let earlier = match qualifiers.has(Qualifiers::STATIC) {
            true => self.find(ident.name, Scope::file_static),
            false => self.find(ident.name, Scope::global),
        };
        let symbol = match earlier {
            None => self.new_global(ident, ty, qualifiers, is_defined),
            Some((id, value)) if value.ty != ty => {
                match self.change_type(id, value.ty, ty, qualifiers, declarator)? {
                    Some(symbol) => symbol,
                    None => return Ok(()),
                }
            }
            Some((id, value))
                if self.scope[id].ident.name == ident.name
                    && matches!(value.place, Place::Slot(_)) =>
            {
                id
            }
            // It is a member of an enum, or a part of a vector.
            Some((id, value)) => {
                let Initial::Value(again) = initial else { return Ok(()) };
                let is_same = Some(self.constant(again, ty)?) == self.known(value);
                return if is_same { Ok(()) } else { self.redefined(ident, id) };
            }
        };
        self.note_defaults(symbol, declaration, declarator)?;
        let entry = &mut self.scope[symbol];
        for lasting in
            [Qualifiers::ACCUMULATE, Qualifiers::NOREF].into_iter().filter(|&it| qualifiers.has(it))
        {
            entry.qualifiers = entry.qualifiers.with(lasting);
        }
        // A weak definition gives way to any other, and a weak wrapper needs nothing to wrap.
        if !is_defined
            || qualifiers.has(Qualifiers::WEAK) && entry.defined != qualifiers.has(Qualifiers::WRAP)
        {
            return Ok(());
        }
        entry.defined &= !entry.is_weak || entry.qualifiers.has(Qualifiers::ACCUMULATE);
        self.define_global(symbol, qualifiers, declarator, ty)
    }

    fn define_global(
        &mut self,
        symbol: SymbolId,
        qualifiers: Qualifiers,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let ident = declarator.ident;
        let is_variable = qualifiers.with(self.scope[symbol].qualifiers).has(Qualifiers::VAR)
            || self.engine_writes(symbol);
        let may_vary = (is_variable || qualifiers.has(Qualifiers::NOSAVE))
            && !qualifiers.has(Qualifiers::CONST);
        let is_assigned =
            self.scope.is_assigned(ident.name) && (may_vary || !self.types.holds_fields(ty));
        let mutability =
            if is_assigned || is_variable { Mutability::Initialised } else { Mutability::Constant };
        if let Initial::Value(value) = declarator.initial {
            self.define_value(symbol, ident, value, mutability)?;
        } else {
            self.define_function(symbol, qualifiers, declarator, ty)?;
            self.set_mutability(symbol, mutability);
        }
        let entry = &mut self.scope[symbol];
        (entry.defined, entry.awaits_body, entry.ident) = (true, false, ident);
        entry.is_weak = qualifiers.has(Qualifiers::WEAK);
        entry.looks_constant =
            !may_vary && (!self.types.is_aggregate(ty) || qualifiers.has(Qualifiers::CONST));
        Ok(())
    }

    /// Settles a declaration whose type is not that of the first. Gives the symbol to go on with,
    /// or none if the declaration is ignored.
    fn change_type(
        &mut self,
        earlier: SymbolId,
        old: Ty,
        new: Ty,
        qualifiers: Qualifiers,
        &Declarator { ident, initial, .. }: &Declarator,
    ) -> Checked<Option<SymbolId>> {
        let has_body = matches!(initial, Initial::Body(_));
        let [old_function, new_function] =
            [old, new].map(|ty| self.types.signature(self.types.held(ty).unwrap_or(ty)));
        let functions =
            old_function.zip(new_function).filter(|_| self.types.kind(old) == self.types.kind(new));
        if let Some((first, second)) =
            functions.filter(|(first, second)| first.differs_only_in_optional(second))
        {
            if second.parameters.len() > first.parameters.len() {
                self.scope[earlier].value.ty = new;
            }
            return Ok(Some(earlier));
        }
        // Headers and mods often disagree on a builtin, and a mod need not know every name in a header.
        let is_header =
            matches!(initial, Initial::Builtin(..)) || qualifiers.has(Qualifiers::NOREF);
        let (was, is) = (self.show(old), self.show(new));
        if self.scope[earlier].qualifiers.has(Qualifiers::NOREF) {
            self.warn_of_redeclaration(
                ident,
                earlier,
                &format!("was {was}, and from here on is {is}"),
            );
            return Ok(Some(self.new_global(
                ident,
                new,
                qualifiers,
                !matches!(initial, Initial::None),
            )));
        } else if functions.is_some() && is_header && !has_body {
            self.warn_of_redeclaration(ident, earlier, &format!("stays {was}, and is not {is}"));
            return Ok(Some(earlier).filter(|&id| !self.scope[id].defined));
        }
        let message = format!("`{}` was {was}, and is now {is}", self.names.show(ident.name));
        let first = self.scope[earlier].ident.span;
        self.error(message).see(first, "first declared here").fail()
    }

    pub(super) fn redefined<T>(&mut self, ident: Ident, earlier: SymbolId) -> Checked<T> {
        let error = self
            .report
            .error(ident.span, format!("`{}` is defined twice", self.names.show(ident.name)));
        error.see(self.scope[earlier].ident.span, "first defined here").fail()
    }

    fn define_value(
        &mut self,
        symbol: SymbolId,
        ident: Ident,
        value: ExprId,
        mutability: Mutability,
    ) -> Checked {
        let entry = self.scope[symbol];
        let (ty, slot) = (entry.value.ty, self.slot_of(symbol));
        if self.types.is_aggregate(ty) || self.types.kind(ty) == Kind::Function {
            if entry.defined {
                return self.redefined(ident, symbol);
            }
            self.scope[symbol].deferred = Some(self.deferred.len() as u32);
            self.deferred.push(Deferred::Initialiser {
                item: self.scope.item,
                symbol,
                value,
                mutability,
            });
            return Ok(());
        }
        let mut words = self.constant(value, ty)?;
        let mut count = self.types.words(ty) as usize;
        if entry.has_part_fields {
            (words, count) = ([0, 1, 2].map(|part| words[0] + part), 3);
        }
        if entry.defined
            && self.image.progs.globals[slot.index as usize..][..count] != words[..count]
        {
            if !entry.qualifiers.has(Qualifiers::NOREF) {
                return self.redefined(ident, symbol);
            } else if mutability == Mutability::Constant && matches!(ty, Ty::FLOAT | Ty::VECTOR) {
                self.warn_of_redeclaration(ident, symbol, "keeps its first value, as in fteqcc");
                return Ok(());
            }
            self.warn_of_redeclaration(ident, symbol, "had another value, which this replaces");
        }
        if !entry.defined
            && self.types.kind(ty) == Kind::Field
            && mutability == Mutability::Constant
        {
            // Another name for a field, which maps may use too.
            let name = self.image.string(ident.name, self.names);
            self.name_field(ty, words[0], name);
        }
        self.image.set(slot, &words[..count]);
        self.set_mutability(symbol, mutability);
        Ok(())
    }

    fn initialise_global(
        &mut self,
        symbol: SymbolId,
        value: ExprId,
        mutability: Mutability,
    ) -> Checked {
        let result =
            self.constantly(value, |this| this.initialise(this.scope[symbol].value, value));
        self.set_mutability(symbol, mutability);
        result
    }

    /// Fills in a table during the first pass, as another global's initialiser reads it.
    #[inline(never)]
    pub(super) fn complete_early(&mut self, symbol: SymbolId) -> Checked {
        let at = self.scope[symbol].deferred.map_or(usize::MAX, |at| at as usize);
        let Some(&Deferred::Initialiser { value, mutability, .. }) = self.deferred.get(at) else {
            return Ok(());
        };
        self.deferred[at] = Deferred::Done;
        self.initialise_global(symbol, value, mutability)
    }

    pub(super) fn complete(&mut self, deferred: Deferred) -> Checked {
        match deferred {
            Deferred::Done => Ok(()),
            Deferred::Function(definition) => self.compile_function(&definition),
            Deferred::Initialiser { item, symbol, value, mutability } => {
                self.enter_item(item, self.scope[symbol].ident.span);
                self.initialise_global(symbol, value, mutability)
            }
        }
    }
}
