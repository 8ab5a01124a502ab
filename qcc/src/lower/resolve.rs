//! From types as they are written to the types that they mean.

use super::Lowerer;
use super::types::{Signature, Struct, Ty, Type};
use super::values::Value;
use crate::index::Key;
use crate::limits::{MAX_ARGUMENTS, MAX_NESTING, MAX_WORDS};
use crate::report::{Checked, Failed};
use crate::syntax::{
    Declaration, Declarator, Expr, Ident, Initial, List, Parameters, Qualifiers, Shape, TypeExpr,
    TypeExprId,
};

impl Lowerer<'_> {
    pub(super) fn resolve(&mut self, id: TypeExprId) -> Checked<Ty> {
        let (written, span) = self.tree[id];
        self.within(span, |this| match written {
            TypeExpr::Basic(basic) => Ok(Ty::basic(basic)),
            // The parser has seen a definition or a promise of it, which may have failed.
            TypeExpr::Named(name) => match this.scope.types.get(&name) {
                Some(&ty) => {
                    this.index_use(Key::Type(name), name);
                    Ok(ty)
                }
                None if this.report.failed() => Err(Failed),
                None => this.error(format!("the type `{}` is not defined", this.names.show(name))).fail(),
            },
            TypeExpr::Alias(ident, base) => this.resolve(base).map(|ty| this.name_type(Some(ident), ty)),
            TypeExpr::Field(held) => {
                let field = this.resolve(held).map(|held| this.types.field_of(held))?;
                this.within_limits(field)
            }
            TypeExpr::Pointer(held) => {
                // It may point to a struct that is not defined yet.
                let is_promised = matches!(this.tree[held].0, TypeExpr::Named(name) if !this.scope.types.contains_key(&name));
                let held = if is_promised { Ty::VOID } else { this.resolve(held)? };
                this.make_type(Type::Pointer(held))
            }
            TypeExpr::Function(result, parameters) => {
                let result = this.resolve(result)?;
                this.function_type(result, parameters)
            }
            TypeExpr::Struct { ident, is_union, parent, members } => {
                this.define_struct(is_union, parent, members).map(|ty| this.name_type(ident, ty))
            }
            TypeExpr::Enum { ident, base, scoped, doubles, members } => {
                // The members of an enum are floats even under `: int`, so that they can be added.
                let base = base.map(|base| this.resolve(base)).transpose()?;
                let ty = this.name_type(ident, base.filter(|&ty| ty != Ty::INT).unwrap_or(Ty::FLOAT));
                this.define_enum(ident, ty, scoped, doubles, members).and(Ok(ty))
            }
        })
    }

    pub(super) fn name_type(&mut self, ident: Option<Ident>, ty: Ty) -> Ty {
        self.scope.types.extend(ident.map(|ident| (ident.name, ty)));
        self.index_type(ident, ty);
        ty
    }

    /// The type of one name in a declaration.
    pub(super) fn shaped(&mut self, base: Ty, shape: Shape, initial: Initial) -> Checked<Ty> {
        let length = match (shape, initial) {
            (Shape::Plain, _) => return Ok(base),
            // In `float *a, *b`, the first star is part of the base.
            (Shape::Pointer, _) if matches!(self.types[base], Type::Pointer(_)) => return Ok(base),
            (Shape::Pointer, _) => return self.make_type(Type::Pointer(base)),
            (Shape::Function(parameters), _) => return self.function_type(base, parameters),
            (Shape::Array(Some(length)), _) => f32::from_bits(self.constant(length, Ty::FLOAT)?[0]),
            (Shape::Array(None), Initial::Value(id))
                if let Expr::Braces(items) = self.tree[id].0 =>
            {
                self.tree.expr_lists[items].len() as f32
            }
            (Shape::Array(None), _) => {
                return self.error("this array needs a length or a list").fail();
            }
        };
        if base == Ty::VOID || length < 1.0 || length.fract() != 0.0 {
            return self.error(format!("there is no array of {length} {}", self.show(base))).fail();
        }
        self.make_type(Type::Array(base, length as u32))
    }

    fn function_type(&mut self, result: Ty, parameters: Parameters) -> Checked<Ty> {
        let Parameters { list, variadic, count } = parameters;
        let mut signature = Signature {
            result,
            variadic,
            counts_arguments: count.is_some(),
            ..Signature::default()
        };
        let mut slots = 0;
        for (index, parameter) in self.tree.parameters[list].iter().enumerate() {
            let ty = self
                .resolve(parameter.ty)
                .and_then(|ty| self.shaped(ty, parameter.shape, Initial::None))?;
            slots += self.types.slots(ty);
            if slots > MAX_ARGUMENTS {
                let message = format!(
                    "a function has at most {MAX_ARGUMENTS} parameters, of up to three words each"
                );
                return self.report.error(self.tree[parameter.ty].1, message).fail();
            }
            self.index_parameter(parameter.ident, ty);
            signature.parameters.push(ty);
            signature.outputs |=
                u32::from(parameter.qualifiers.has(Qualifiers::OUT.with(Qualifiers::INOUT)))
                    << index;
            signature.unread |= u32::from(parameter.qualifiers.has(Qualifiers::OUT)) << index;
            if !parameter.qualifiers.has(Qualifiers::OPTIONAL) && parameter.default.is_none() {
                signature.required = signature.parameters.len();
            }
        }
        self.make_type(Type::Function(signature))
    }

    fn make_type(&mut self, ty: Type) -> Checked<Ty> {
        let ty = self.types.intern(ty);
        self.within_limits(ty)
    }

    fn within_limits(&mut self, ty: Ty) -> Checked<Ty> {
        if self.types.size(ty) > MAX_WORDS {
            return self
                .error(format!("this is larger than the limit of {MAX_WORDS} words"))
                .fail();
        } else if self.types.depth(ty) > MAX_NESTING {
            return self.error(format!("this type is nested more than {MAX_NESTING} deep")).fail();
        }
        Ok(ty)
    }

    fn define_struct(
        &mut self,
        is_union: bool,
        parent: Option<TypeExprId>,
        members: List<Declaration>,
    ) -> Checked<Ty> {
        let (tree, mut made, mut named) = (self.tree, Struct::default(), Vec::new());
        let next_offset = |made: &Struct| if is_union { 0 } else { made.words };
        if let Some(parent) = parent {
            self.resolve(parent).and_then(|parent| self.add_members_of(parent, &mut made, 0))?;
        }
        for declaration in &tree.members[members] {
            let (base, declarators) =
                (self.resolve(declaration.base)?, &tree.declarators[declaration.declarators]);
            if declarators.is_empty() {
                let offset = next_offset(&made);
                self.add_members_of(base, &mut made, offset)?;
            }
            for &Declarator { ident, shape, initial } in declarators {
                let (ty, offset) = (self.shaped(base, shape, initial)?, next_offset(&made));
                let is_new = made.add(ident.name, ty, self.types.words(ty), offset);
                if !is_new || ty == Ty::VOID || !matches!(initial, Initial::None) {
                    let message = "a member needs a type and a name of its own, and has no value";
                    return self.report.error(ident.span, message).fail();
                }
                named.push((ident, ty, offset));
            }
        }
        if made.members.is_empty() {
            return self.error("this struct has no members").fail();
        }
        named.into_iter().for_each(|(ident, ty, offset)| self.index_member(ident, ty, offset));
        let ty = self.types.add_struct(made);
        self.within_limits(ty)
    }

    /// The members of a parent, or of a struct or union that has no name, are the outer one's own.
    fn add_members_of(&mut self, inner: Ty, outer: &mut Struct, first: u32) -> Checked {
        let Type::Struct(number) = self.types[inner] else {
            return self.error(format!("expected a struct, found {}", self.show(inner))).fail();
        };
        for &(name, ty, offset) in &self.types.structs[number].members {
            outer.add(name, ty, self.types.words(ty), first.saturating_add(offset));
        }
        self.spend(self.types.size(inner))
    }

    fn define_enum(
        &mut self,
        name: Option<Ident>,
        ty: Ty,
        scoped: bool,
        doubles: bool,
        members: List<Declarator>,
    ) -> Checked {
        let mut next = f32::from(doubles);
        for &Declarator { ident, initial, .. } in &self.tree.declarators[members] {
            let words = match initial {
                Initial::Value(value) => self.constant(value, ty)?,
                _ if ty == Ty::FLOAT => [next.to_bits(), 0, 0],
                _ => return self.report.error(ident.span, "this member needs a value").fail(),
            };
            let (value, number) = (Value::literal(ty, words), f32::from_bits(words[0]));
            next = if doubles { (number * 2.0).max(1.0) } else { number + 1.0 };
            self.scope.enumerators.extend(name.map(|owner| ((owner.name, ident.name), value)));
            if !scoped {
                // Two enums that have names may share a member's.
                let earlier = self
                    .scope
                    .global(ident.name)
                    .filter(|_| !self.scope.in_function() && name.is_none());
                if let Some(earlier) =
                    earlier.filter(|&id| self.known(self.scope[id].value) != Some(words))
                {
                    self.warn_of_redeclaration(
                        ident,
                        earlier,
                        "is from here on a member of this enum",
                    );
                }
                self.add_symbol(ident, value, false);
            }
            self.index_enumerator(name, ident, scoped);
        }
        Ok(())
    }
}
