//! What names mean. A name is a local of the current function, a static of its file, or a global.

use super::Lowerer;
use super::types::Ty;
use super::values::{Place, Value};
use crate::emit::Words;
use crate::index::Key;
use crate::limits::MAX_NESTING;
use crate::names::{Name, Names, closest};
use crate::report::{Checked, Failed};
use crate::syntax::{Ident, Qualifiers, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(NonZeroU32);

impl SymbolId {
    pub(super) fn key(self) -> Key {
        Key::Value(self.0.get())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) ident: Ident,
    pub(super) value: Value,
    /// The item that first declares it.
    pub(super) item: u32,
    /// Those of its first declaration, if it is a global.
    pub(super) qualifiers: Qualifiers,
    /// The earlier symbol of the same name that it hides.
    hides: Option<SymbolId>,
    /// It is a local whose block or loop has ended.
    pub(super) is_out_of_scope: bool,
    /// Where its body or initialiser lies among the work that is deferred.
    pub(super) deferred: Option<u32>,
    /// Its definition gives way to a later one.
    pub(super) is_weak: bool,
    /// It has an initialiser or a body.
    pub(super) defined: bool,
    /// It is initialised, and not declared as a variable.
    pub(super) looks_constant: bool,
    /// It is a function that has no body yet, and that nothing assigns to.
    pub(super) awaits_body: bool,
    /// It is a declared `.vector`, so the fields of its parts lie in the globals that follow it.
    pub(super) has_part_fields: bool,
    /// For a function, one bit for each parameter that it never reads.
    pub(super) ignored_parameters: u32,
    /// How often it is named, other than by a statement that only assigns to it.
    pub(super) reads: i32,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    local: Option<SymbolId>,
    global: Option<SymbolId>,
    assigned: bool,
    /// For `v_y`, the name `v` and 1.
    part_of: Option<(Name, u8)>,
}

pub(super) struct Scope {
    /// The globals, then the locals.
    symbols: Vec<Symbol>,
    first_local: Option<usize>,
    /// By name.
    bindings: Vec<Binding>,
    /// Globals that only one file sees.
    statics: FxHashMap<(usize, Name), SymbolId>,
    pub(super) types: FxHashMap<Name, Ty>,
    /// By the names of the enum and its member.
    pub(super) enumerators: FxHashMap<(Name, Name), Value>,
    /// The default value of each parameter that has one.
    pub(super) defaults: FxHashMap<(SymbolId, usize), Words>,
    /// Names whose declaration failed.
    pub(super) broken: FxHashSet<Name>,
    autoproto: bool,
    /// The current item, and its file.
    pub(super) item: u32,
    pub(super) file: usize,
}

impl std::ops::Index<SymbolId> for Scope {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0.get() as usize - 1]
    }
}

impl std::ops::IndexMut<SymbolId> for Scope {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0.get() as usize - 1]
    }
}

impl Scope {
    pub(super) fn new(tree: &Tree, names: &Names, autoproto: bool) -> Self {
        let binding = |name| Binding { part_of: names.vector_part(name), ..Binding::default() };
        let mut bindings: Vec<_> = names.all().map(binding).collect();
        for &name in &tree.assigned {
            let whole = names.vector_part(name).map(|(whole, _)| whole);
            whole.into_iter().chain([name]).for_each(|name| bindings[name.index()].assigned = true);
        }
        Self {
            symbols: Vec::with_capacity(tree.items.len() + 64),
            first_local: None,
            bindings,
            statics: FxHashMap::default(),
            types: FxHashMap::default(),
            enumerators: FxHashMap::default(),
            defaults: FxHashMap::default(),
            broken: tree.maybe_declared.clone(),
            autoproto,
            item: 0,
            file: 0,
        }
    }

    /// Whether anything of this name is assigned to, anywhere. If not, it keeps its first value.
    pub(super) fn is_assigned(&self, name: Name) -> bool {
        self.bindings[name.index()].assigned
    }

    pub(super) fn in_function(&self) -> bool {
        self.first_local.is_some()
    }

    pub(super) fn enter_function(&mut self) {
        self.first_local = Some(self.symbols.len());
    }

    pub(super) fn leave_function(&mut self) {
        for symbol in self.symbols.drain(self.first_local.take().unwrap_or(self.symbols.len())..) {
            self.bindings[symbol.ident.name.index()].local = None;
        }
    }

    /// Ends the scope of each local but the first `kept`. One that hides nothing can still be named.
    pub(super) fn close_block(&mut self, kept: usize) {
        for index in (self.symbols.len() - self.locals().len() + kept..self.symbols.len()).rev() {
            let Symbol { ident, hides, is_out_of_scope, .. } = self.symbols[index];
            self.symbols[index].is_out_of_scope = true;
            let hides_global = self.global(ident.name).is_some_and(|id| self.is_visible(id));
            if !is_out_of_scope && (hides.is_some() || hides_global) {
                self.bindings[ident.name.index()].local = hides;
            }
        }
    }

    /// For `v_y`, the name `v` and 1.
    pub(super) fn part_of(&self, name: Name) -> Option<(Name, u8)> {
        self.bindings[name.index()].part_of
    }

    pub(super) fn locals(&self) -> &[Symbol] {
        &self.symbols[self.first_local.unwrap_or(self.symbols.len())..]
    }

    pub(super) fn local_ids(&self) -> impl Iterator<Item = SymbolId> {
        let numbers = self.symbols.len() - self.locals().len()..self.symbols.len();
        numbers.map(|index| SymbolId(NonZeroU32::MIN.saturating_add(index as u32)))
    }

    /// For [`Lowerer::add_symbol`], which also tells the index.
    pub(super) fn add(&mut self, ident: Ident, value: Value, is_static: bool) -> SymbolId {
        self.symbols.push(Symbol {
            ident,
            value,
            item: self.item,
            qualifiers: Qualifiers::NONE,
            hides: None,
            is_out_of_scope: false,
            deferred: None,
            is_weak: false,
            defined: false,
            looks_constant: false,
            awaits_body: false,
            has_part_fields: false,
            ignored_parameters: 0,
            reads: 0,
        });
        let id = SymbolId(NonZeroU32::new(self.symbols.len() as u32).expect("just pushed"));
        let binding = &mut self.bindings[ident.name.index()];
        self[id].hides = match (self.first_local, is_static) {
            (Some(_), _) => binding.local.replace(id),
            (None, false) => binding.global.replace(id),
            (None, true) => self.statics.insert((self.file, ident.name), id),
        };
        id
    }

    pub(super) fn local(&self, name: Name) -> Option<SymbolId> {
        self.bindings[name.index()].local
    }

    pub(super) fn file_static(&self, name: Name) -> Option<SymbolId> {
        if self.statics.is_empty() { None } else { self.statics.get(&(self.file, name)).copied() }
    }

    /// The global of this name, even if it is declared further on.
    pub(super) fn global(&self, name: Name) -> Option<SymbolId> {
        let mut id = self.file_static(name).or(self.bindings[name.index()].global)?;
        // A name that is declared again as something else keeps its old meaning further up.
        for _ in 0..MAX_NESTING {
            match self[id] {
                Symbol { item, hides: Some(earlier), .. } if item > self.item => id = earlier,
                _ => break,
            }
        }
        Some(id)
    }

    pub(super) fn is_visible(&self, id: SymbolId) -> bool {
        self.autoproto || self[id].item <= self.item
    }
}

impl Lowerer<'_> {
    /// Looks `name` up with `find`, as a whole or as a part of a vector, as `v_x` is.
    #[inline]
    pub(super) fn find(
        &self,
        name: Name,
        find: impl Fn(&Scope, Name) -> Option<SymbolId>,
    ) -> Option<(SymbolId, Value)> {
        let own = find(&self.scope, name).map(|id| (id, self.scope[id].value));
        let Some((whole, part)) = self.scope.part_of(name) else { return own };
        // Of a vector and a variable with the name of one of its parts, the later hides the other.
        let whole = find(&self.scope, whole).filter(|id| own.is_none_or(|(own, _)| own.0 < id.0));
        whole.and_then(|id| Some((id, self.vector_part(id, part)?))).or(own)
    }

    fn vector_part(&self, vector: SymbolId, part: u8) -> Option<Value> {
        let Symbol { value, has_part_fields, .. } = self.scope[vector];
        let ty = if has_part_fields { self.types.float_field } else { Ty::FLOAT };
        match value.place {
            _ if !has_part_fields && value.ty != Ty::VECTOR => None,
            Place::Slot(slot) => Some(Value::at(ty, slot.plus(part.into()))),
            Place::Literal(words) => Some(Value::literal(ty, [words[usize::from(part)], 0, 0])),
            _ => None,
        }
    }

    /// After a dot, a local counts only if it is a field: `self.speed = speed` is common.
    pub(super) fn look_up(&mut self, name: Name, after_dot: bool) -> Checked<(SymbolId, Value)> {
        let local = self.find(name, Scope::local);
        let local = local.filter(|(_, value)| !after_dot || self.types.holds_fields(value.ty));
        let found = local.or_else(|| self.find(name, Scope::global));
        if let Some((id, _)) = found {
            self.scope[id].reads += 1;
            self.index_use(id.key(), name);
        }
        match found {
            Some(found) if self.scope.is_visible(found.0) => Ok(found),
            found => self.unknown_name(name, found.map(|(id, _)| id), after_dot),
        }
    }

    #[cold]
    fn unknown_name<T>(
        &mut self,
        name: Name,
        later: Option<SymbolId>,
        is_field: bool,
    ) -> Checked<T> {
        let whole = self.names.vector_part(name).map_or(name, |(whole, _)| whole);
        let is_broken = |name| self.scope.broken.contains(&name);
        if self.report.incomplete || is_broken(name) || is_broken(whole) {
            return Err(Failed);
        }
        let shown = self.names.show(name);
        self.require_usable(self.scope.types.get(&name).copied().unwrap_or_default())?;
        if let Some(later) = later {
            let declared = self.scope[later].ident.span;
            let error = self.error(format!("`{shown}` is used before it is declared"));
            let help = "declare it further up, or put `#pragma autoproto` in the source list";
            return error.see(declared, "declared here").help(help).fail();
        }
        let fits = |symbol: &&Symbol| !is_field || self.types.holds_fields(symbol.value.ty);
        let known =
            self.scope.symbols.iter().filter(fits).map(|symbol| self.names.text(symbol.ident.name));
        let part = &self.names.text(name)[self.names.text(whole).len()..];
        let spelling = closest(self.names.text(name), known).filter(|_| part.is_empty());
        let what = if is_field { "field" } else { "name" };
        self.error(format!("unknown {what} `{shown}`")).suggest(spelling).fail()
    }
}
