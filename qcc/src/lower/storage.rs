//! Makes room for globals and entity fields, and lists them by name for the engine.

use super::Lowerer;
use super::scope::SymbolId;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::{Mutability, Slot};
use crate::names::{Name, PARTS};
use crate::syntax::{Ident, Qualifiers};
use pegasus_progs::{Def, Kind};

impl Lowerer<'_> {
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
        let may_change =
            is_variable || self.scope.is_assigned(ident.name) || self.engine_writes(symbol);
        // The engine's entry points may go without a body.
        let is_own = self.scope.global(Name::END_SYS_GLOBALS).is_some();
        let entry = &mut self.scope[symbol];
        (entry.has_part_fields, entry.qualifiers) = (has_part_fields, qualifiers);
        entry.awaits_body = self.types.kind(ty) == Kind::Function && is_own && !may_change;

        let saved = (may_change || !is_defined) && !qualifiers.has(Qualifiers::NOSAVE);
        let name = self.image.string(ident.name, self.names);
        if self.types.holds_fields(ty) && !is_variable {
            if !is_defined {
                let (first, held) = (self.image.progs.entity_words, self.types.held_by_all(ty));
                self.image.progs.entity_words += self.types.words(held);
                self.make_fields(ty, slot, first, name);
                if has_part_fields {
                    self.image.set(slot, &[first, first + 1, first + 2]);
                }
                self.set_mutability(symbol, Mutability::Constant);
            }
            self.name_globals(ty, slot, name, false, has_part_fields);
        } else {
            self.name_globals(ty, slot, name, saved, false);
        }
        if saved && ty == Ty::STRING && is_own {
            self.saved_strings.insert(slot, ident);
        }
        symbol
    }

    /// Whether an engine may change this global: one of its own, or one that mirrors a cvar.
    pub(super) fn engine_writes(&self, symbol: SymbolId) -> bool {
        let symbol = &self.scope[symbol];
        !matches!(self.types.kind(symbol.value.ty), Kind::Function | Kind::Field)
            && (symbol.item < self.tree.system_items
                || self.names.text(symbol.ident.name).starts_with(b"autocvar_"))
    }

    pub(super) fn slot_of(&self, symbol: SymbolId) -> Slot {
        match self.scope[symbol].value.place {
            Place::Slot(slot) => slot,
            _ => unreachable!("only an enum's members have no slot, and they are not redeclared"),
        }
    }

    pub(super) fn set_mutability(&mut self, symbol: SymbolId, mutability: Mutability) {
        let entry = self.scope[symbol];
        let words = if entry.has_part_fields { 3 } else { self.types.words(entry.value.ty) };
        let first = self.slot_of(symbol).index as usize;
        self.image.mutability[first..][..words as usize].fill(mutability);
    }

    /// The name of an item, a member or a part of what is called `name`.
    fn part_name(&mut self, name: u32, whole: Ty, index: u32) -> u32 {
        let ending = match self.types[whole] {
            Type::Array(..) => format!("[{index}]"),
            Type::Struct(number) => format!(
                ".{}",
                self.names.show(self.types.structs[number].members[index as usize].0)
            ),
            _ => PARTS[index as usize].into(),
        };
        let name = self.image.progs.string(name);
        let text = [&name[..name.len().min(255)], ending.as_bytes()].concat();
        self.image.add_string(&text)
    }

    /// Lists a global for the engine, with each item, member or part under a name of its own.
    fn name_globals(&mut self, ty: Ty, slot: Slot, name: u32, saved: bool, has_part_fields: bool) {
        let (kind, mut named_words) = (self.types.kind(ty), 0);
        if !self.types.is_aggregate(ty) {
            let saved = saved && !matches!(kind, Kind::Function | Kind::Field | Kind::Pointer);
            self.image.name_global(kind, saved, slot.index, name);
        }
        for index in 0.. {
            let field_part =
                (has_part_fields && index < 3).then_some((self.types.float_field, index));
            let Some((part, offset)) = self.types.part(ty, index).or(field_part) else { return };
            // Of a union, an engine must not save a float as if it were a string.
            if offset >= named_words {
                let name = self.part_name(name, ty, index);
                self.name_globals(part, slot.plus(offset), name, saved, false);
                named_words = offset + self.types.words(part);
            }
        }
    }

    /// Points the field at `slot`, or each of a struct or an array of them, at an entity's words
    /// from `first` on.
    fn make_fields(&mut self, ty: Ty, slot: Slot, first: u32, name: u32) {
        if !self.types.is_aggregate(ty) {
            self.image.set(slot, &[first]);
            return self.name_field(ty, first, name);
        }
        let (held, mut index) = (self.types.held_by_all(ty), 0);
        while let Some(((part, offset), (_, words))) =
            self.types.part(ty, index).zip(self.types.part(held, index))
        {
            let name = self.part_name(name, ty, index);
            self.make_fields(part, slot.plus(offset), first + words, name);
            index += 1;
        }
    }

    /// Lists a field for the engine, which sets it by this name from a map.
    pub(super) fn name_field(&mut self, ty: Ty, offset: u32, name: u32) {
        let kind = self.types.kind(self.types.held(ty).unwrap_or(Ty::FLOAT));
        self.image.progs.field_defs.push(Def { kind, saved: false, offset: offset as u16, name });
        for part in (0..3).filter(|_| kind == Kind::Vector) {
            let name = self.part_name(name, Ty::VECTOR, part);
            self.name_field(self.types.float_field, offset + part, name);
        }
    }

    /// `.union { float a; entity b; };` declares each member as a field, where the union puts it.
    pub(super) fn declare_member_fields(&mut self, fields: Ty) {
        let (held, first) = (self.types.held_by_all(fields), self.image.progs.entity_words);
        let Type::Struct(number) = self.types[held] else { return };
        for (name, ty, offset) in self.types.structs[number].members.clone() {
            if self.scope.global(name).is_none() {
                let field = self.types.field_of(ty);
                self.image.progs.entity_words = first + offset;
                self.new_global(
                    Ident { name, span: self.code.span },
                    field,
                    Qualifiers::NONE,
                    false,
                );
            }
        }
        self.image.progs.entity_words = first + self.types.words(held);
    }
}
