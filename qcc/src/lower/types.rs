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
    pub(super) const WIDE: Self = Self::basic(Basic::Wide);
    pub(super) const CLASS: Self = Self::basic(Basic::Class);

    pub(super) const fn basic(basic: Basic) -> Self {
        Self(basic as u32)
    }

    /// Its place in [`Types::all`].
    pub(super) fn number(self) -> usize {
        self.0 as usize
    }
}

/// In the order of [`Basic`].
const BASICS: [(&str, Kind, u32); 9] = [
    ("void", Kind::Void, 1),
    ("float", Kind::Float, 1),
    ("vector", Kind::Vector, 3),
    ("string", Kind::String, 1),
    ("entity", Kind::Entity, 1),
    ("int", Kind::Float, 1),
    ("__variant", Kind::Vector, 3),
    ("__int64", Kind::Float, 2),
    ("class", Kind::Entity, 1),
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
    /// It is told how many further arguments it has.
    pub(super) counts_arguments: bool,
    /// One bit for each parameter that is copied back, and for each of those that is not copied in.
    pub(super) outputs: u32,
    pub(super) unread: u32,
}

impl Signature {
    pub(super) fn differs_only_in_optional(&self, other: &Self) -> bool {
        let common = self.parameters.len().min(other.parameters.len());
        (self.result, &self.parameters[..common]) == (other.result, &other.parameters[..common])
            && self.required.max(other.required) <= common
    }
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
    pub(super) words: u32,
    /// If its members are the fields for those of another struct, that struct.
    held: Option<Ty>,
}

impl Struct {
    /// Adds a member, and says whether its name is new.
    pub(super) fn add(&mut self, name: Name, ty: Ty, words: u32, offset: u32) -> bool {
        self.members.push((name, ty, offset));
        self.words = self.words.max(offset.saturating_add(words));
        self.by_name.insert(name, self.members.len() - 1).is_none()
    }
}

struct Entry {
    ty: Type,
    kind: Kind,
    words: u32,
    depth: usize,
    /// Its words, with the members of a union counted side by side.
    size: u32,
}

#[derive(Default)]
pub(super) struct Types {
    entries: Vec<Entry>,
    numbers: FxHashMap<Type, Ty>,
    pub(super) structs: Vec<Struct>,
    /// The struct of fields for each struct that a field holds.
    field_structs: FxHashMap<Ty, Ty>,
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
        let entries = BASICS.map(|(_, kind, words)| Entry {
            ty: Type::Basic,
            kind,
            words,
            depth: 0,
            size: words,
        });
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
                (
                    Kind::Void,
                    self.structs[*index].words,
                    members.map(|ty| self.depth(ty)).max().unwrap_or(0),
                )
            }
        };
        let size = match &ty {
            Type::Array(item, length) => self.size(*item).saturating_mul(*length),
            Type::Struct(index) => self.structs[*index]
                .members
                .iter()
                .fold(0, |sum, member| self.size(member.1).saturating_add(sum)),
            _ => words,
        };
        let number = Ty(self.entries.len() as u32);
        self.numbers.insert(ty.clone(), number);
        self.entries.push(Entry { ty, kind, words, depth: inner + 1, size });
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

    pub(super) fn size(&self, ty: Ty) -> u32 {
        self.entries[ty.0 as usize].size
    }

    /// How many parameter slots it fills.
    pub(super) fn slots(&self, ty: Ty) -> usize {
        self.words(ty).div_ceil(3) as usize
    }

    pub(super) fn add_struct(&mut self, made: Struct) -> Ty {
        self.structs.push(made);
        self.intern(Type::Struct(self.structs.len() - 1))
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

    /// The type of a field that holds `held`. For a struct or an array, that is one of plain fields.
    pub(super) fn field_of(&mut self, held: Ty) -> Ty {
        match self[held] {
            Type::Array(item, length) => {
                let item = self.field_of(item);
                self.intern(Type::Array(item, length))
            }
            Type::Struct(_) if let Some(&known) = self.field_structs.get(&held) => known,
            Type::Struct(number) => {
                let mut fields = Struct { held: Some(held), ..Struct::default() };
                for (name, ty, _) in self.structs[number].members.clone() {
                    let field = self.field_of(ty);
                    fields.add(name, field, self.words(field), fields.words);
                }
                let fields = self.add_struct(fields);
                self.field_structs.insert(held, fields);
                fields
            }
            _ => self.intern(Type::Field(held)),
        }
    }

    /// The reverse of [`Self::field_of`]. Any other type is given back as it is.
    pub(super) fn held_by_all(&mut self, fields: Ty) -> Ty {
        match self[fields] {
            Type::Field(held) => held,
            Type::Array(item, length) => {
                let item = self.held_by_all(item);
                self.intern(Type::Array(item, length))
            }
            Type::Struct(number) => self.structs[number].held.unwrap_or(fields),
            _ => fields,
        }
    }

    /// The number of the struct whose source names the members of this one.
    pub(super) fn original(&self, number: usize) -> usize {
        match self.structs[number].held.map(|held| &self[held]) {
            Some(&Type::Struct(held)) => held,
            _ => number,
        }
    }

    /// Whether this is a field, or a struct or an array of them.
    pub(super) fn holds_fields(&self, ty: Ty) -> bool {
        match self[ty] {
            Type::Field(_) => true,
            Type::Array(item, _) => self.holds_fields(item),
            Type::Struct(number) => self.structs[number].held.is_some(),
            _ => false,
        }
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
