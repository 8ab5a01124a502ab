//! Declarations at the top level: variables, constants, fields, functions and builtins.

use super::Lowerer;
use super::scope::{Scope, SymbolId};
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::{Mutability, Slot};
use crate::names::{Name, PARTS};
use crate::report::Checked;
use crate::syntax::{Declaration, Declarator, ExprId, Ident, Initial, Qualifiers};
use pegasus_progs::{Def, Kind};

/// Work that must wait until every global is declared.
pub(super) enum Deferred {
    Initialiser { item: u32, symbol: SymbolId, value: ExprId, mutability: Mutability },
    Body(super::functions::Body),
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
        let base = self.resolve(declaration.base).ok();
        for declarator in &self.tree.declarators[declaration.declarators] {
            let declared = base.and_then(|base| {
                let result = self.within(declarator.ident.span, |this| {
                    let ty = this.shaped(base, declarator)?;
                    if declaration.qualifiers.has(Qualifiers::TYPEDEF) {
                        this.scope.types.insert(declarator.ident.name, ty);
                        this.index_type(Some(declarator.ident), ty);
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
        let is_defined = !matches!(initial, Initial::None);
        let earlier = match qualifiers.has(Qualifiers::STATIC) {
            true => self.find(ident.name, Scope::file_static),
            false => self.find(ident.name, Scope::global),
        };
        let symbol = match earlier {
            None => self.new_global(ident, ty, qualifiers, is_defined),
            Some((id, value)) if !self.can_redeclare(value.ty, ty) => {
                let (name, first) = (self.names.show(ident.name), self.scope[id].ident.span);
                let message =
                    format!("`{name}` was {}, and is now {}", self.show(value.ty), self.show(ty));
                return self.error(message).see(first, "first declared here").fail();
            }
            Some((id, _)) if self.scope[id].ident.name == ident.name && self.has_slot(id) => id,
            Some((id, _)) => return if is_defined { self.redefined(ident, id) } else { Ok(()) },
        };
        self.note_defaults(symbol, declaration, declarator)?;
        if !is_defined {
            return Ok(());
        }
        let may_vary = qualifiers.has(Qualifiers::VAR.with(Qualifiers::NOSAVE))
            && !qualifiers.has(Qualifiers::CONST);
        let is_assigned =
            self.scope.is_assigned(ident.name) && (may_vary || !self.types.holds_fields(ty));
        let mutability = if is_assigned || qualifiers.has(Qualifiers::VAR) {
            Mutability::Initialised
        } else {
            Mutability::Constant
        };
        match initial {
            Initial::Value(value) => self.define_value(symbol, ident, value, mutability),
            _ => self
                .define_function(symbol, declaration, declarator, ty)
                .map(|()| self.set_mutability(symbol, mutability)),
        }?;
        let entry = &mut self.scope[symbol];
        (entry.defined, entry.awaits_body, entry.ident) = (true, false, ident);
        entry.looks_constant =
            !may_vary && (!self.types.is_aggregate(ty) || qualifiers.has(Qualifiers::CONST));
        Ok(())
    }

    /// Two declarations of a function may differ in which parameters are optional.
    fn can_redeclare(&self, old: Ty, new: Ty) -> bool {
        let signatures = self.types.signature(old).zip(self.types.signature(new));
        old == new
            || signatures.is_some_and(|(old, new)| {
                (old.result, &old.parameters) == (new.result, &new.parameters)
            })
    }

    fn has_slot(&self, symbol: SymbolId) -> bool {
        matches!(self.scope[symbol].value.place, Place::Slot(_))
    }

    pub(super) fn slot_of(&self, symbol: SymbolId) -> Slot {
        match self.scope[symbol].value.place {
            Place::Slot(slot) => slot,
            _ => unreachable!("only an enum's members have no slot, and they are not redeclared"),
        }
    }

    pub(super) fn redefined<T>(&mut self, ident: Ident, earlier: SymbolId) -> Checked<T> {
        let error = self
            .report
            .error(ident.span, format!("`{}` is defined twice", self.names.show(ident.name)));
        error.see(self.scope[earlier].ident.span, "first defined here").fail()
    }

    pub(super) fn new_global(
        &mut self,
        ident: Ident,
        ty: Ty,
        qualifiers: Qualifiers,
        is_defined: bool,
    ) -> SymbolId {
        let is_variable = qualifiers.has(Qualifiers::VAR) || self.scope.in_function();
        let has_part_fields = self.types.held(ty) == Some(Ty::VECTOR) && !is_variable;
        let slot = self.image.allocate(if has_part_fields { 3 } else { self.types.words(ty) });
        let symbol =
            self.add_symbol(ident, Value::at(ty, slot), qualifiers.has(Qualifiers::STATIC));
        let is_assigned = self.scope.is_assigned(ident.name);
        // The engine's entry points may go without a body.
        let is_own = self.scope.global(Name::END_SYS_GLOBALS).is_some();
        let entry = &mut self.scope[symbol];
        entry.has_part_fields = has_part_fields;
        entry.awaits_body =
            self.types.kind(ty) == Kind::Function && is_own && !is_variable && !is_assigned;

        let is_constant = is_defined && !is_variable && !is_assigned;
        let saved = !is_constant && !qualifiers.has(Qualifiers::NOSAVE);
        let name = self.image.string(ident.name, self.names);
        if self.types.holds_fields(ty) && !is_variable {
            if !is_defined {
                self.make_fields(ty, slot, name);
                self.set_mutability(symbol, Mutability::Constant);
            }
            self.name_globals(ty, slot, name, false, has_part_fields);
        } else {
            self.name_globals(ty, slot, name, saved, false);
        }
        symbol
    }

    /// A string that is `name` followed by `ending`.
    fn derived_name(&mut self, name: u32, ending: &str) -> u32 {
        let name = self.image.progs.string(name);
        let text = [&name[..name.len().min(255)], ending.as_bytes()].concat();
        self.image.add_string(&text)
    }

    /// Lists a global for the engine, with each item, member or part under a name of its own.
    fn name_globals(&mut self, ty: Ty, slot: Slot, name: u32, saved: bool, has_part_fields: bool) {
        let kind = self.types.kind(ty);
        if !self.types.is_aggregate(ty) {
            let saved = saved && !matches!(kind, Kind::Function | Kind::Field | Kind::Pointer);
            self.image.name_global(kind, saved, slot.index, name);
        }
        for index in 0.. {
            let field_part =
                (has_part_fields && index < 3).then_some((self.types.float_field, index));
            let Some((part, offset)) = self.types.part(ty, index).or(field_part) else { return };
            let name = match self.types[ty] {
                Type::Array(..) => self.derived_name(name, &format!("[{index}]")),
                Type::Struct(number) => {
                    let member =
                        self.names.show(self.types.structs[number].members[index as usize].0);
                    self.derived_name(name, &format!(".{member}"))
                }
                _ => self.derived_name(name, PARTS[index as usize]),
            };
            self.name_globals(part, slot.plus(offset), name, saved, false);
        }
    }

    /// Adds a field to every entity, or one for each item of an array.
    fn make_fields(&mut self, ty: Ty, slot: Slot, name: u32) {
        if let Type::Array(item, length) = self.types[ty] {
            for index in 0..length {
                let name = self.derived_name(name, &format!("[{index}]"));
                let offset = self.add_field(item, name);
                self.image.set(slot.plus(index), &[offset]);
            }
        } else {
            let offset = self.add_field(ty, name);
            let parts = if self.types.held(ty) == Some(Ty::VECTOR) { 3 } else { 1 };
            self.image.set(slot, &[offset, offset + 1, offset + 2][..parts]);
        }
    }

    fn add_field(&mut self, ty: Ty, name: u32) -> u32 {
        let offset = self.image.progs.entity_words;
        self.image.progs.entity_words += self.name_field(ty, offset, name);
        offset
    }

    /// Lists a field for the engine, which sets it by this name from a map. Gives its size.
    fn name_field(&mut self, ty: Ty, offset: u32, name: u32) -> u32 {
        let held = self.types.held(ty).unwrap_or(Ty::FLOAT);
        let kind = self.types.kind(held);
        self.image.progs.field_defs.push(Def { kind, saved: false, offset: offset as u16, name });
        for (part, ending) in (0..).zip(PARTS).filter(|_| kind == Kind::Vector) {
            let name = self.derived_name(name, ending);
            self.name_field(self.types.float_field, offset + part, name);
        }
        self.types.words(held)
    }

    pub(super) fn set_mutability(&mut self, symbol: SymbolId, mutability: Mutability) {
        let entry = self.scope[symbol];
        let words = if entry.has_part_fields { 3 } else { self.types.words(entry.value.ty) };
        let first = self.slot_of(symbol).index as usize;
        self.image.mutability[first..][..words as usize].fill(mutability);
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
            return self.redefined(ident, symbol);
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

    pub(super) fn complete(&mut self, deferred: Deferred) -> Checked {
        match deferred {
            Deferred::Body(body) => self.compile_body(body),
            Deferred::Initialiser { item, symbol, value, mutability } => {
                self.enter_item(item, self.scope[symbol].ident.span);
                let result =
                    self.constantly(value, |this| this.initialise(this.scope[symbol].value, value));
                self.set_mutability(symbol, mutability);
                result
            }
        }
    }
}
