//! Types, each stored once so that equal types have equal numbers.

use crate::names::{Name, Names};
use crate::syntax::Basic;
use pegasus_progs::{Kind, MAX_PARAMETERS};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ty(u32);

impl Ty {
    pub(super) const VOID: Self = Self::basic(Basic::Void);
    pub(super) const FLOAT: Self = Self::basic(Basic::Float);
    pub(super) const VECTOR: Self = Self::basic(Basic::Vector);
    pub(super) const STRING: Self = Self::basic(Basic::String);
    pub(super) const ENTITY: Self = Self::basic(Basic::Entity);
    pub(super) const INT: Self = Self::basic(Basic::Int);
    pub(super) const VARIANT: Self = Self::basic(Basic::Variant);

    pub(super) const fn basic(basic: Basic) -> Self {
        Self(basic as u32)
    }

    /// Its place in [`Types::all`].
    pub(super) fn number(self) -> usize {
        self.0 as usize
    }
}

/// In the order of [`Basic`].
const BASICS: [(&str, Kind, u32); 7] = [
    ("void", Kind::Void, 1),
    ("float", Kind::Float, 1),
    ("vector", Kind::Vector, 3),
    ("string", Kind::String, 1),
    ("entity", Kind::Entity, 1),
    ("int", Kind::Float, 1),
    ("__variant", Kind::Vector, 3),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Basic,
    Field(Ty),
    Pointer(Ty),
    Function(Signature),
    Array(Ty, u32),
    /// An index in [`Types::structs`].
    Struct(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub(super) result: Ty,
    pub(super) parameters: SmallVec<[Ty; MAX_PARAMETERS]>,
    /// How many of the parameters are not optional.
    pub(super) required: usize,
    pub(super) variadic: bool,
}

impl Default for Ty {
    fn default() -> Self {
        Self::VOID
    }
}

#[derive(Default)]
pub(super) struct Struct {
    /// Each with its offset in words.
    pub(super) members: Vec<(Name, Ty, u32)>,
    pub(super) by_name: FxHashMap<Name, usize>,
}

struct Entry {
    ty: Type,
    kind: Kind,
    words: u32,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Types {
    entries: Vec<Entry>,
    numbers: FxHashMap<Type, Ty>,
    pub(super) structs: Vec<Struct>,
    pub(super) float_field: Ty,
    /// `void()`
    pub(super) action: Ty,
}

impl std::ops::Index<Ty> for Types {
    type Output = Type;

    fn index(&self, ty: Ty) -> &Type {
        &self.entries[ty.0 as usize].ty
    }
}

impl Types {
    pub(super) fn new() -> Self {
        let entries =
            BASICS.map(|(_, kind, words)| Entry { ty: Type::Basic, kind, words, depth: 0 });
        let mut types = Self { entries: entries.into(), ..Self::default() };
        types.float_field = types.intern(Type::Field(Ty::FLOAT));
        types.action = types.intern(Type::Function(Signature::default()));
        types
    }

    pub(super) fn intern(&mut self, ty: Type) -> Ty {
        if let Some(&known) = self.numbers.get(&ty) {
            return known;
        }
        let (kind, words, inner) = match &ty {
            Type::Basic => unreachable!("the basic types are there from the start"),
            Type::Pointer(held) => (Kind::Pointer, 1, self.depth(*held)),
            Type::Field(held) => (Kind::Field, 1, self.depth(*held)),
            Type::Function(Signature { result, parameters, .. }) => {
                let deepest = parameters.iter().chain([result]).map(|&ty| self.depth(ty)).max();
                (Kind::Function, 1, deepest.unwrap_or(0))
            }
            Type::Array(item, length) => {
                (Kind::Void, self.words(*item).saturating_mul(*length), self.depth(*item))
            }
            Type::Struct(index) => {
                let members = self.structs[*index].members.iter().map(|&(_, ty, _)| ty);
                let words = members.clone().fold(0, |sum, ty| self.words(ty).saturating_add(sum));
                (Kind::Void, words, members.map(|ty| self.depth(ty)).max().unwrap_or(0))
            }
        };
        let number = Ty(self.entries.len() as u32);
        self.numbers.insert(ty.clone(), number);
        self.entries.push(Entry { ty, kind, words, depth: inner + 1 });
        number
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Ty> {
        (0..self.entries.len() as u32).map(Ty)
    }

    /// What the engine takes it for; `Void` for an array or a struct, which it does not know.
    pub(super) fn kind(&self, ty: Ty) -> Kind {
        self.entries[ty.0 as usize].kind
    }

    pub(super) fn words(&self, ty: Ty) -> u32 {
        self.entries[ty.0 as usize].words
    }

    pub(super) fn depth(&self, ty: Ty) -> usize {
        self.entries[ty.0 as usize].depth
    }

    pub(super) fn is_aggregate(&self, ty: Ty) -> bool {
        ty != Ty::VOID && self.kind(ty) == Kind::Void
    }

    /// The type that a field holds.
    pub(super) fn held(&self, ty: Ty) -> Option<Ty> {
        if let Type::Field(held) = self[ty] { Some(held) } else { None }
    }

    /// Whether this is a field, or an array of them.
    pub(super) fn holds_fields(&self, ty: Ty) -> bool {
        self.held(if let Type::Array(item, _) = self[ty] { item } else { ty }).is_some()
    }

    pub(super) fn signature(&self, ty: Ty) -> Option<&Signature> {
        if let Type::Function(signature) = &self[ty] { Some(signature) } else { None }
    }

    /// The type and offset of an item of an array, a member of a struct or a part of a vector.
    pub(super) fn part(&self, ty: Ty, index: u32) -> Option<(Ty, u32)> {
        match self[ty] {
            Type::Array(item, length) => (index < length).then(|| (item, index * self.words(item))),
            Type::Struct(number) => self.structs[number]
                .members
                .get(index as usize)
                .map(|&(_, ty, offset)| (ty, offset)),
            _ => (ty == Ty::VECTOR && index < 3).then_some((Ty::FLOAT, index)),
        }
    }

    /// The type as source would spell it, in backquotes.
    pub(super) fn show(&self, ty: Ty, names: &Names) -> String {
        format!("`{}`", self.spell(ty, names, 3))
    }

    fn spell(&self, ty: Ty, names: &Names, depth: u32) -> String {
        let inner = |&ty: &Ty| self.spell(ty, names, depth - 1);
        match &self[ty] {
            Type::Basic => BASICS[ty.0 as usize].0.into(),
            _ if depth == 0 => "_".into(),
            Type::Pointer(held) => format!("{} *", inner(held)),
            Type::Field(held) => format!(".{}", inner(held)),
            Type::Array(item, length) => format!("{}[{length}]", inner(item)),
            Type::Struct(index) => {
                format!("struct {{ {}, ... }}", names.show(self.structs[*index].members[0].0))
            }
            Type::Function(Signature { result, parameters, variadic, .. }) => {
                let all = parameters.iter().map(inner).chain(variadic.then(|| "...".into()));
                format!("{}({})", inner(result), all.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
