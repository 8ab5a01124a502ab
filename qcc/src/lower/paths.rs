//! What dots and brackets mean: an entity's field, a member, an item, or a part of a vector.

use super::Lowerer;
use super::scope::Scope;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::Slot;
use crate::index::Key;
use crate::names::{Name, closest};
use crate::report::Checked;
use crate::syntax::{Expr, ExprId};

/// The start of a chain such as `e.list[i].name`.
///
/// A field that holds a struct or an array is a struct or an array of plain fields. So the chain
/// first picks one of those, and only then applies it to the entity.
#[derive(Clone, Copy)]
struct Path {
    /// The entity, if `value` is one or more of its fields.
    entity: Option<Slot>,
    value: Value,
}

impl Lowerer<'_> {
    /// An [`Expr::Member`] or an [`Expr::Index`].
    #[inline(never)]
    pub(super) fn selection(&mut self, expr: Expr) -> Checked<Value> {
        self.step(expr).and_then(|path| self.arrive(path))
    }

    fn path(&mut self, id: ExprId) -> Checked<Path> {
        match self.tree[id] {
            (expr @ (Expr::Member(..) | Expr::Index(..)), span) => {
                self.within(span, |this| this.step(expr))
            }
            _ => self.expression(id).map(|value| Path { entity: None, value }),
        }
    }

    fn step(&mut self, expr: Expr) -> Checked<Path> {
        let (Expr::Member(whole, last) | Expr::Index(whole, last)) = expr else {
            unreachable!("the callers have matched it")
        };
        let mut path = self.path(whole)?;
        if !self.types.is_aggregate(path.value.ty) {
            path = Path { entity: None, value: self.arrive(path)? };
        }
        let value = match (expr, self.tree[last]) {
            (Expr::Index(..), _) => {
                self.expression(last).and_then(|index| self.index(path.value, index))?
            }
            _ if path.value.ty == Ty::ENTITY => return self.field_of(path.value, last),
            (_, (written, span)) => {
                self.within(span, |this| this.named_part(path.value, written))?
            }
        };
        Ok(Path { value, ..path })
    }

    fn field_of(&mut self, entity: Value, written: ExprId) -> Checked<Path> {
        let (entity, (expr, span)) = (Some(self.operand(entity)), self.tree[written]);
        let value = match expr {
            Expr::Name(name) if let Some((value, part)) = self.part_of_variable_field(name) => {
                let vector = self.arrive(Path { entity, value })?;
                return Ok(Path {
                    entity: None,
                    value: self.index(vector, Value::number(part.into()))?,
                });
            }
            Expr::Name(name) => self.within(span, |this| this.look_up(name, true))?.1,
            _ => self.expression(written)?,
        };
        if !self.types.holds_fields(value.ty) && value.ty != Ty::VARIANT {
            let message = format!("expected a field, found {}", self.show(value.ty));
            return self.report.error(span, message).fail();
        }
        Ok(Path { entity, value })
    }

    /// For `f_y`, where `f` is a variable that holds a vector field: that variable, and 1.
    fn part_of_variable_field(&self, name: Name) -> Option<(Value, u8)> {
        let (whole, part) = self.scope.part_of(name)?;
        let symbol =
            self.scope[self.scope.local(whole).or_else(|| Scope::global(&self.scope, whole))?];
        let is_it = self.types.held(symbol.value.ty) == Some(Ty::VECTOR) && !symbol.has_part_fields;
        is_it.then_some((symbol.value, part))
    }

    /// Applies the path's fields to its entity.
    fn arrive(&mut self, Path { entity, value }: Path) -> Checked<Value> {
        let Some(entity) = entity else { return Ok(value) };
        if self.types.is_aggregate(value.ty) && self.known(value).is_none() {
            return self
                .unsupported("copying a whole struct or array from a field that varies")
                .fail();
        }
        let ty = self.types.held_by_all(value.ty);
        let field = self.operand(Value { ty: self.types.float_field, ..value });
        Ok(Value { ty, place: Place::Field { entity, field } })
    }

    /// `v.x`, `array.length`, or a member of a struct.
    #[inline(never)]
    fn named_part(&mut self, whole: Value, written: Expr) -> Checked<Value> {
        let Expr::Name(name) = written else { return self.mismatch(whole.ty, Ty::ENTITY) };
        let axes = [[Name::X, Name::R], [Name::Y, Name::G], [Name::Z, Name::B]];
        let axis = axes.iter().position(|names| names.contains(&name));
        let mut spelling = None;
        let part = match self.types[whole.ty] {
            Type::Array(_, length) if name == Name::LENGTH => Some(Value::number(length as f32)),
            Type::Struct(number) => {
                self.index_use(Key::Member(self.types.original(number), name), name);
                let known = &self.types.structs[number];
                let found = known.by_name.get(&name).copied();
                if found.is_none() {
                    let members = known.members.iter().map(|member| self.names.text(member.0));
                    spelling = closest(self.names.text(name), members);
                }
                found.and_then(|index| self.part(whole, index as u32))
            }
            Type::Pointer(_) => return self.unsupported("reading through pointers").fail(),
            Type::Field(Ty::VECTOR) => self.known(whole).zip(axis).map(|([first, ..], axis)| {
                Value::literal(self.types.float_field, [first + axis as u32, 0, 0])
            }),
            _ => axis
                .filter(|_| whole.ty == Ty::VECTOR)
                .and_then(|axis| self.part(whole, axis as u32)),
        };
        part.map_or_else(|| self.no_member(whole.ty, name, spelling), Ok)
    }

    #[cold]
    pub(super) fn no_member<T>(
        &mut self,
        ty: Ty,
        name: Name,
        spelling: Option<String>,
    ) -> Checked<T> {
        if ty == Ty::CLASS {
            return self.unsupported("classes").fail();
        } else if self.tree.has_accessors && matches!(ty, Ty::FLOAT | Ty::STRING) {
            return self.unsupported("accessors").fail();
        }
        let message = format!("{} has no member `{}`", self.show(ty), self.names.show(name));
        self.error(message).suggest(spelling).fail()
    }
}
