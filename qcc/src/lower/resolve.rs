//! From types as they are written to the types that they mean.

use super::Lowerer;
use super::types::{Signature, Struct, Ty, Type};
use super::values::Value;
use crate::index::Key;
use crate::limits::{MAX_ARGUMENTS, MAX_NESTING, MAX_WORDS};
use crate::report::{Checked, Failed};
use crate::syntax::{
    Declaration, Declarator, Expr, Ident, Initial, List, Parameter, Parameters, Qualifiers, Shape,
    TypeExpr, TypeExprId,
};

impl<'a> Lowerer<'a> {
    pub(super) fn resolve(&mut self, id: TypeExprId) -> Checked<Ty> {
        let (written, span) = self.tree[id];
        self.within(span, |this| match written {
            TypeExpr::Basic(basic) => Ok(Ty::basic(basic)),
            // The parser takes a name for a type's only after its definition, which must have failed.
            TypeExpr::Named(name) => match this.scope.types.get(&name) {
                Some(&ty) => {
                    this.index_use(Key::Type(name), name);
                    Ok(ty)
                }
                None if this.report.failed() => Err(Failed),
                None => this.error("this type is not defined yet").fail(),
            },
            TypeExpr::Field(held) => {
                let held = this.resolve(held).and_then(|ty| this.single(ty, "struct fields"))?;
                this.make_type(Type::Field(held))
            }
            TypeExpr::Pointer(held) => {
                let held =
                    this.resolve(held).and_then(|ty| this.single(ty, "pointers to structs"))?;
                this.make_type(Type::Pointer(held))
            }
            TypeExpr::Function(result, parameters) => {
                let result = this.resolve(result)?;
                this.function_type(result, parameters)
            }
            TypeExpr::Struct(ident, members) => {
                let ty = this.define_struct(members)?;
                this.scope.types.extend(ident.map(|ident| (ident.name, ty)));
                this.index_type(ident, ty);
                Ok(ty)
            }
            TypeExpr::Enum { ident, scoped, members } => this.define_enum(ident, scoped, members),
        })
    }

    /// The type of one name in a declaration.
    pub(super) fn shaped(&mut self, base: Ty, declarator: &Declarator) -> Checked<Ty> {
        let length = match (declarator.shape, declarator.initial) {
            (Shape::Plain, _) => return Ok(base),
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

    /// The parameters, of which `(void)` has none.
    pub(super) fn parameters(&self, parameters: Parameters) -> &'a [Parameter] {
        match &self.tree.parameters[parameters.list] {
            [Parameter { ty, ident: None, .. }]
                if matches!(self.tree[*ty].0, TypeExpr::Basic(crate::syntax::Basic::Void)) =>
            {
                &[]
            }
            all => all,
        }
    }

    fn function_type(&mut self, result: Ty, parameters: Parameters) -> Checked<Ty> {
        let result = self.single(result, "structs and arrays as results")?;
        let mut signature =
            Signature { result, variadic: parameters.variadic, ..Signature::default() };
        for parameter in self.parameters(parameters) {
            if signature.parameters.len() == MAX_ARGUMENTS {
                let message = format!("a function has at most {MAX_ARGUMENTS} parameters");
                return self.report.error(self.tree[parameter.ty].1, message).fail();
            }
            let ty = self.resolve(parameter.ty)?;
            self.index_parameter(parameter.ident, ty);
            signature.parameters.push(self.single(ty, "structs and arrays as parameters")?);
            if !parameter.qualifiers.has(Qualifiers::OPTIONAL) && parameter.default.is_none() {
                signature.required = signature.parameters.len();
            }
        }
        self.make_type(Type::Function(signature))
    }

    fn single(&mut self, ty: Ty, feature: &str) -> Checked<Ty> {
        if self.types.is_aggregate(ty) { self.unsupported(feature).fail() } else { Ok(ty) }
    }

    fn make_type(&mut self, ty: Type) -> Checked<Ty> {
        let ty = self.types.intern(ty);
        if self.types.words(ty) > MAX_WORDS {
            return self
                .error(format!("this is larger than the limit of {MAX_WORDS} words"))
                .fail();
        } else if self.types.depth(ty) > MAX_NESTING {
            return self.error(format!("this type is nested more than {MAX_NESTING} deep")).fail();
        }
        Ok(ty)
    }

    fn define_struct(&mut self, members: List<Declaration>) -> Checked<Ty> {
        let (tree, mut made, mut offset) = (self.tree, Struct::default(), 0_u32);
        for declaration in &tree.members[members] {
            let base = self.resolve(declaration.base)?;
            for declarator @ Declarator { ident, initial, .. } in
                &tree.declarators[declaration.declarators]
            {
                let ty = self.shaped(base, declarator)?;
                let is_repeated = made.by_name.insert(ident.name, made.members.len()).is_some();
                if is_repeated || ty == Ty::VOID || !matches!(initial, Initial::None) {
                    let message = "a member needs a type and a name of its own, and has no value";
                    return self.report.error(ident.span, message).fail();
                }
                self.index_member(*ident, ty, offset);
                made.members.push((ident.name, ty, offset));
                offset = offset.saturating_add(self.types.words(ty));
            }
        }
        if made.members.is_empty() {
            return self.error("this struct has no members").fail();
        }
        self.types.structs.push(made);
        self.make_type(Type::Struct(self.types.structs.len() - 1))
    }

    /// The members of an enum are floats, even under `: int`.
    fn define_enum(
        &mut self,
        name: Option<Ident>,
        scoped: bool,
        members: List<Declarator>,
    ) -> Checked<Ty> {
        self.scope.types.extend(name.map(|ident| (ident.name, Ty::FLOAT)));
        self.index_type(name, Ty::FLOAT);
        let mut next = 0.0;
        for &Declarator { ident, initial, .. } in &self.tree.declarators[members] {
            if let Initial::Value(value) = initial {
                next = f32::from_bits(self.constant(value, Ty::FLOAT)?[0]);
            }
            let value = Value::number(next);
            self.scope.enumerators.extend(name.map(|owner| ((owner.name, ident.name), value)));
            match self.scope.global(ident.name).filter(|_| !self.scope.in_function()) {
                _ if scoped => {}
                Some(earlier) => return self.redefined(ident, earlier),
                None => _ = self.add_symbol(ident, value, false),
            }
            self.index_enumerator(name, ident, scoped);
            next += 1.0;
        }
        Ok(Ty::FLOAT)
    }
}
