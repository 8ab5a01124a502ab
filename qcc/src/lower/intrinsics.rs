//! What looks like a call, but is worked out by the compiler.

use super::Lowerer;
use super::calls::Call;
use super::types::{Ty, Type};
use super::values::{Place, Value};
use crate::emit::truncate;
use crate::names::Name;
use crate::report::Checked;
use crate::syntax::{Expr, ExprId, Operator, Prefix};

impl Lowerer<'_> {
    /// The value of `name(arguments)`, unless that is a plain call.
    #[inline]
    pub(super) fn intrinsic(&mut self, name: Name, arguments: &[ExprId]) -> Option<Checked<Value>> {
        if name.is_intrinsic_call() || self.constant {
            self.try_intrinsic(name, arguments)
        } else {
            None
        }
    }

    #[inline(never)]
    fn try_intrinsic(&mut self, name: Name, arguments: &[ExprId]) -> Option<Checked<Value>> {
        // A function of the same name wins, unless it takes no arguments.
        let declared =
            self.scope.local(name).or(self.scope.global(name)).map(|id| self.scope[id].value);
        let signature = declared.and_then(|function| self.types.signature(function.ty));
        let is_free = declared.is_none()
            || signature.is_some_and(|it| it.parameters.is_empty() && !it.variadic);
        Some(match (name, arguments) {
            (Name::AUTOCVAR, &[cvar, default] | &[cvar, default, _]) if is_free => {
                let Expr::Name(cvar) = self.tree[cvar].0 else { return None };
                self.constantly(default, |this| this.autocvar(cvar, default))
            }
            (Name::TRANSLATE | Name::USED_MODEL | Name::USED_SOUND, &[text]) if is_free => {
                self.typed(text, Ty::STRING)
            }
            (Name::RANDOM, [_] | [_, _]) if is_free => self.random_between(declared?, arguments),
            _ if self.constant => self.fold_call(name, arguments),
            _ => return None,
        })
    }

    /// `autocvar(name, default)` is a global that some engines keep equal to the cvar `name`.
    fn autocvar(&mut self, cvar: Name, default: ExprId) -> Checked<Value> {
        let default =
            self.expression(default).and_then(|value| self.convert(value, Ty::VARIANT))?;
        let name = [b"autocvar_", self.names.text(cvar)].concat();
        let declared = self.names.find(&name).and_then(|name| self.scope.global(name));
        if let Some(global) =
            declared.map(|id| self.scope[id].value).filter(|it| it.ty == default.ty)
        {
            return Ok(global);
        }
        let global = *self.autocvars.entry(name.clone()).or_insert_with(|| {
            let (slot, name) =
                (self.image.allocate(self.types.words(default.ty)), self.image.add_string(&name));
            self.image.name_global(self.types.kind(default.ty), false, slot.index, name);
            Value::at(default.ty, slot)
        });
        self.convert(default, global.ty)
            .and_then(|default| self.store(global, default))
            .and(Ok(global))
    }

    /// A name that needs no declaration: `nil`, or the global that an earlier `autocvar` made.
    #[inline]
    pub(super) fn implicit_name(&self, name: Name) -> Option<Value> {
        let value = match name {
            Name::NIL => Value::integer(0),
            _ if self.autocvars.is_empty() => return None,
            _ => *self.autocvars.get(self.names.text(name))?,
        };
        self.scope.local(name).or(self.scope.global(name)).is_none().then_some(value)
    }

    /// `random(high)` or `random(low, high)`.
    fn random_between(&mut self, function: Value, bounds: &[ExprId]) -> Checked<Value> {
        let bounds =
            bounds.iter().map(|&id| self.typed(id, Ty::FLOAT).map(|bound| self.load(bound)));
        let bounds = bounds.collect::<Checked<Vec<_>>>()?;
        let fraction = self.emit_call(Call {
            function,
            symbol: None,
            arguments: Default::default(),
            keeps_result: true,
        })?;
        let &[low, high] = &bounds[..] else {
            return self.binary(Operator::Multiply, fraction, bounds[0]);
        };
        let range = self.binary(Operator::Subtract, high, low)?;
        let above = self.binary(Operator::Multiply, fraction, range)?;
        self.binary(Operator::Add, above, low)
    }

    /// A global's initialiser may call the functions of mathematics on constants.
    fn fold_call(&mut self, name: Name, arguments: &[ExprId]) -> Checked<Value> {
        let mut numbers = Vec::new();
        for &id in arguments {
            let value = self.expression(id)?;
            let Some([bits, ..]) = self.known(value).filter(|_| value.ty == Ty::FLOAT) else {
                return self.error("this must be a constant").fail();
            };
            numbers.push(f64::from(f32::from_bits(bits)));
        }
        let result = match (self.names.text(name), &numbers[..]) {
            (b"floor", [x]) => x.floor(),
            (b"ceil", [x]) => x.ceil(),
            (b"sin", &[x]) => libm::sin(x),
            (b"cos", &[x]) => libm::cos(x),
            (b"log", &[x]) => libm::log(x),
            (b"sqrt", [x]) => x.sqrt(),
            (b"pow", &[x, y]) => libm::pow(x, y),
            (b"mod", &[x, y]) => x.trunc() % y.trunc(),
            (b"min", &[x, y]) => x.min(y),
            (b"max", &[x, y]) => x.max(y),
            (b"bitshift", &[x, y]) => (f64::from(truncate(x as f32)) * y.trunc().exp2()).floor(),
            _ => return self.error("this must be a constant").fail(),
        };
        Ok(Value::number(result as f32))
    }

    /// `sizeof`, in bytes, or `_length`. The operand is not run.
    #[inline(never)]
    pub(super) fn measure(&mut self, prefix: Prefix, operand: ExprId) -> Checked<Value> {
        let before = self.code.mark();
        let value = self.expression(operand)?;
        self.code.forget_since(before);
        let text = self.known(value).filter(|_| value.ty == Ty::STRING);
        let letters = text.map(|[offset, ..]| self.image.progs.string(offset).len() as u32);
        let size = match (prefix, &self.types[value.ty], letters) {
            (Prefix::SizeOf, _, Some(letters)) if matches!(value.place, Place::Literal(_)) => {
                letters + 1
            }
            (Prefix::SizeOf, ..) => 4 * self.types.words(value.ty),
            (_, &Type::Array(_, length), _) | (_, _, Some(length)) => length,
            _ if value.ty == Ty::VECTOR => 3,
            _ => return self.error(format!("{} has no length", self.show(value.ty))).fail(),
        };
        Ok(Value::integer(size as i32))
    }

    /// `va_arg(index, type)`: one of the arguments past the named ones.
    #[inline(never)]
    pub(super) fn vararg(&mut self, index: ExprId, ty: Ty) -> Checked<Value> {
        let index = self.expression(index)?;
        match self.function.varargs {
            Some(all) if !self.types.is_aggregate(ty) => {
                Ok(Value { ty, ..self.index(all, index)? })
            }
            _ => {
                self.error("this needs a function with `...`, and a type that is no struct").fail()
            }
        }
    }
}
