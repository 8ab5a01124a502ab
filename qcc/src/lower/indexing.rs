//! Tells the index, if one is wanted, of the names that are declared and used.

use super::Lowerer;
use super::scope::{Scope, SymbolId};
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::{Mutability, Space};
use crate::index::{self, Key, Role, Shape, Storage};
use crate::names::Name;
use crate::sources::Span;
use crate::syntax::{self, Declaration, Declarator, Ident, Initial, Qualifiers, TypeExpr};
use pegasus_progs::Kind;

impl Lowerer<'_> {
    /// Adds a local within a function, and a global outside one.
    pub(super) fn add_symbol(&mut self, ident: Ident, value: Value, is_static: bool) -> SymbolId {
        let id = self.scope.add(ident, value, is_static);
        if self.index.is_some() {
            let storage = match value.place {
                Place::Literal(words) => Storage::Literal(words),
                Place::Slot(slot) if slot.space == Space::Global => Storage::Global(slot.index),
                Place::Slot(slot) => Storage::Offset(slot.index),
                _ => Storage::None,
            };
            let role = match self.types.kind(value.ty) {
                _ if matches!(storage, Storage::Literal(_)) => Role::Constant,
                _ if self.scope.in_function() => Role::Local,
                _ if self.types.holds_fields(value.ty) => Role::Field,
                Kind::Function if !self.scope.is_assigned(ident.name) => Role::Function,
                _ => Role::Global,
            };
            let parameter = Key::Parameter(ident.span.start, ident.name);
            if let Some(index) = &mut self.index
                && let Some(symbol) = index.symbol(parameter)
            {
                symbol.storage = storage;
                index.alias(id.key(), parameter);
            } else {
                self.index_new(id.key(), ident, role, value.ty, storage);
            }
        }
        id
    }

    /// A parameter in a function's type. Its scope is empty unless a body follows.
    pub(super) fn index_parameter(&mut self, ident: Option<Ident>, ty: Ty) {
        let (Some(ident), Some(index)) = (ident, &mut self.index) else { return };
        let key = Key::Parameter(ident.span.start, ident.name);
        if index.find(key).is_none() {
            let symbol = index.declare(key, ident, Role::Parameter, (self.sources, self.names));
            (symbol.ty, symbol.scope) = (Some(ty.number()), Some(symbol.definition));
        }
    }

    fn index_new(&mut self, key: Key, ident: Ident, role: Role, ty: Ty, storage: Storage) {
        if let Some(index) = &mut self.index {
            let symbol = index.declare(key, ident, role, (self.sources, self.names));
            (symbol.ty, symbol.storage) = (Some(ty.number()), storage);
        }
    }

    /// A use of `name`, which is the current expression or type.
    #[inline]
    pub(super) fn index_use(&mut self, key: Key, name: Name) {
        if let Some(index) = &mut self.index {
            index.mention(key, Ident { name, span: self.code.span }, (self.sources, self.names));
        }
    }

    pub(super) fn index_type(&mut self, ident: Option<Ident>, ty: Ty) {
        if let Some(ident) = ident {
            self.index_new(Key::Type(ident.name), ident, Role::Type, ty, Storage::None);
        }
    }

    /// A label or a `goto`, in whichever order they come.
    pub(super) fn index_label(&mut self, ident: Ident, is_label: bool) {
        let Some(index) = &mut self.index else { return };
        let (key, text) =
            (Key::Label(self.accessors.owner, ident.name), (self.sources, self.names));
        if index.find(key).is_none() {
            index.add(key, ident, Role::Label, text);
        }
        if is_label && let Some(symbol) = index.symbol(key) {
            let here = self.sources.extent(ident.span);
            (symbol.definition, symbol.declaration, symbol.scope) = (here, here, Some(here));
            index.redeclare(key, ident, text);
        } else {
            index.mention(key, ident, text);
        }
    }

    /// A member of the struct that is being defined.
    pub(super) fn index_member(&mut self, ident: Ident, ty: Ty, offset: u32) {
        let key = Key::Member(self.types.structs.len(), ident.name);
        self.index_new(key, ident, Role::Member, ty, Storage::Offset(offset));
    }

    /// Once a member of an enum is declared, gives it its name of `owner::member`.
    pub(super) fn index_enumerator(&mut self, owner: Option<Ident>, ident: Ident, scoped: bool) {
        let (Some(owner), Some(index)) = (owner, &mut self.index) else { return };
        let key = Key::Enumerator(owner.name, ident.name);
        if scoped {
            let place = self.scope.enumerators[&(owner.name, ident.name)].place;
            let Place::Literal(words) = place else { return };
            self.index_new(key, ident, Role::Member, Ty::FLOAT, Storage::Literal(words));
        } else if let Some(id) = self.scope.local(ident.name).or(self.scope.global(ident.name)) {
            index.alias(key, id.key());
        }
    }

    /// The current expression is `owner::member`.
    pub(super) fn index_enumerator_use(&mut self, owner: Name, member: Name) {
        let Some(index) = &mut self.index else { return };
        let (Span { start, end }, text) = (self.code.span, (self.sources, self.names));
        let length = |name| self.names.text(name).len() as u32;
        let first = Ident { name: owner, span: Span::new(start, start + length(owner)) };
        let last = Ident { name: member, span: Span::new(end.saturating_sub(length(member)), end) };
        index.mention(Key::Type(owner), first, text);
        index.mention(Key::Enumerator(owner, member), last, text);
    }

    /// Once one name of a declaration has been declared, perhaps not for the first time.
    pub(super) fn index_declarator(&mut self, declaration: &Declaration, declarator: &Declarator) {
        if self.index.is_none() {
            return;
        }
        let Declarator { ident, initial, .. } = *declarator;
        let found = self.find(ident.name, Scope::local).or(self.find(ident.name, Scope::global));
        let key = match found {
            _ if declaration.qualifiers.has(Qualifiers::TYPEDEF) => Key::Type(ident.name),
            Some((id, _)) => id.key(),
            None => return,
        };
        let end = match initial {
            Initial::Value(value) => self.tree[value].1,
            Initial::Body(body) => self.tree[body].1,
            _ => ident.span,
        };
        let whole = self.sources.extent(self.tree[declaration.base].1.to(end));
        let parameters = self.parameter_names(declaration, declarator);
        let Some(index) = &mut self.index else { return };
        index.redeclare(key, ident, (self.sources, self.names));
        let Some(symbol) = index.symbol(key) else { return };
        let here = self.sources.extent(ident.span);
        let defines = !matches!(initial, Initial::None) && !self.scope.in_function();
        if (defines || symbol.definition == here) && whole.file == here.file {
            (symbol.definition, symbol.declaration, symbol.parameters) = (here, whole, parameters);
        }
        if let (Role::Global, Storage::Global(word)) = (symbol.role, symbol.storage)
            && self.image.mutability.get(word as usize) == Some(&Mutability::Constant)
        {
            symbol.role = Role::Constant;
        }
    }

    fn parameter_names(&self, declaration: &Declaration, declarator: &Declarator) -> Vec<String> {
        let mut written = self.tree[declaration.base].0;
        if let TypeExpr::Field(held) = written {
            written = self.tree[held].0;
        }
        let ((syntax::Shape::Function(list), _) | (_, TypeExpr::Function(_, list))) =
            (declarator.shape, written)
        else {
            return Vec::new();
        };
        let idents = self.tree.parameters[list.list].iter().map(|parameter| parameter.ident);
        idents
            .map(|ident| ident.map_or(String::new(), |ident| self.names.show(ident.name)))
            .collect()
    }

    /// Once the function with this body is lowered, and while its locals are in scope.
    pub(super) fn index_locals(&mut self, body: Span) {
        let Some(index) = &mut self.index else { return };
        for id in self.scope.local_ids() {
            if let Some(symbol) = index.symbol(id.key()) {
                symbol.scope = Some(self.sources.extent(body));
                symbol.function = Some(self.accessors.owner as u32);
            }
        }
    }

    pub(super) fn index_types(&mut self) {
        let Some(recorder) = &mut self.index else { return };
        let describe = |ty: Ty| {
            let shape = match &self.types[ty] {
                Type::Field(held) => Shape::Field(held.number()),
                Type::Array(item, length) => Shape::Array(item.number(), *length),
                Type::Struct(number) => {
                    let members = self.types.structs[*number].members.iter();
                    let keys =
                        members.map(|member| Key::Member(self.types.original(*number), member.0));
                    Shape::Struct(keys.filter_map(|key| recorder.find(key)).collect())
                }
                Type::Function(signature) => Shape::Function {
                    result: signature.result.number(),
                    parameters: signature.parameters.iter().map(|ty| ty.number()).collect(),
                    variadic: signature.variadic,
                },
                _ => Shape::Plain,
            };
            let name = self.types.show(ty, self.names).trim_matches('`').to_owned();
            index::Type { name, kind: self.types.kind(ty), words: self.types.words(ty), shape }
        };
        recorder.index.types = self.types.all().map(describe).collect();
    }
}
