//! Declarations within a function.

use super::Lowerer;
use super::scope::Scope;
use super::types::Ty;
use super::values::Value;
use crate::emit::Mutability;
use crate::report::Checked;
use crate::syntax::{Declaration, Declarator, ExprId, Flags, Ident, Initial, Qualifiers};

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn declare_locals(&mut self, declaration: &Declaration) {
        self.declare_each(declaration, Self::declare_local);
    }

    /// Unless blocks are scopes, a second declaration of a local is the same variable.
    fn declare_local(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
        ty: Ty,
    ) -> Checked {
        let (Declarator { ident, initial, .. }, qualifiers) = (*declarator, declaration.qualifiers);
        let is_static = qualifiers.has(Qualifiers::STATIC);
        let earlier = self.find(ident.name, Scope::local).filter(|&(id, earlier)| {
            let is_gone = self.scope[id].is_out_of_scope || self.flags.has(Flags::BLOCK_SCOPE);
            earlier.ty == ty && !is_gone
        });
        let target = match (earlier, initial) {
            _ if is_static => {
                let symbol =
                    self.new_global(ident, ty, qualifiers, !matches!(initial, Initial::None));
                self.set_mutability(symbol, Mutability::Initialised);
                self.scope[symbol].value
            }
            (Some((_, earlier)), _) => earlier,
            (None, Initial::Value(id))
                if qualifiers.has(Qualifiers::CONST) && !self.types.is_aggregate(ty) =>
            {
                return self.declare_local_constant(ident, ty, id);
            }
            (None, _) => {
                let target = self.hidden_local(ty);
                self.add_symbol(ident, target, false);
                target
            }
        };
        let initialise = |this: &mut Self| match initial {
            Initial::None => Ok(()),
            Initial::Value(id) => this.initialise(target, id),
            _ => this
                .nested_function(ident, ty, initial)
                .and_then(|function| this.store(target, function)),
        };
        if is_static { self.constantly_at(ident.span, initialise) } else { initialise(self) }
    }

    /// A `const` whose value is known may give an array's length or a `case`.
    fn declare_local_constant(&mut self, ident: Ident, ty: Ty, id: ExprId) -> Checked {
        let value = self.typed(id, ty)?;
        let known =
            self.known(value).filter(|_| !self.scope.is_assigned(ident.name) && value.ty == ty);
        let target = known.map_or_else(|| self.hidden_local(ty), |words| Value::literal(ty, words));
        self.add_symbol(ident, target, false);
        if known.is_some() { Ok(()) } else { self.store(target, value) }
    }
}
