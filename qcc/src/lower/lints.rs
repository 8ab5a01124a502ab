//! Warnings about code that compiles, but may not do what it seems to.

use super::Lowerer;
use super::scope::{Scope, SymbolId};
use super::values::{Place, Value};
use crate::Warning;
use crate::emit::{Flow, Space};
use crate::sources::Span;
use crate::syntax::{Expr, ExprId, Level, Operator, Prefix};

/// id declared `droptofloor` with two parameters that no engine reads.
const DROPTOFLOOR: u32 = 34;

/// The builtins that no other engine has, and the extensions that they belong to.
const OWN_EXTENSIONS: [(std::ops::Range<u32>, &str); 5] = [
    (800..801, "PEGASUS_TRACEBOX_EXACT"),
    (810..820, "PEGASUS_STATUSBAR"),
    (820..840, "PEGASUS_LOOT"),
    (840..850, "PEGASUS_DOORS"),
    (850..860, "PEGASUS_PLAYERLIST"),
];

/// A call with too few arguments. Whether that matters is known once its callee is compiled.
pub(super) struct ShortCall {
    pub(super) span: Span,
    pub(super) symbol: Option<SymbolId>,
    pub(super) given: usize,
    pub(super) required: usize,
}

impl Lowerer<'_> {
    pub(super) fn warn_of_short_calls(&mut self) {
        for ShortCall { span, symbol, given, required } in std::mem::take(&mut self.short_calls) {
            let callee = symbol.map(|id| self.scope[id]);
            let entry = callee.and_then(|callee| {
                self.image.progs.functions.get(self.known(callee.value)?[0] as usize)
            });
            let ignored = callee.map_or(0, |callee| callee.ignored_parameters);
            let Some(missing) = (given..required).find(|index| ignored >> index & 1 == 0) else {
                continue;
            };
            if entry.and_then(|entry| entry.builtin()) != Some(DROPTOFLOOR) {
                let message = format!("this call lacks argument {}, which is read", missing + 1);
                let warning = self.report.warn(Warning::MissingArgument, span, message);
                warning.help("it will be whatever an earlier call passed in that place");
                if let Some(callee) = callee {
                    warning.see(callee.ident.span, "defined here");
                }
            }
        }
    }

    pub(super) fn warn_of_flow(&mut self, flow: &Flow) {
        for &(word, span) in &flow.unset_reads {
            let starts_before = |place| match place {
                Place::Slot(slot) => slot.space == Space::Local && slot.index <= word,
                _ => false,
            };
            if let Some(local) =
                self.scope.locals().iter().rfind(|local| starts_before(local.value.place))
                && !self.types.is_aggregate(local.value.ty)
            {
                let message =
                    format!("`{}` may be read before it is set", self.names.show(local.ident.name));
                self.report
                    .warn(Warning::UnsetLocal, span, message)
                    .see(local.ident.span, "declared here");
            }
        }
        if flow.lacks_result {
            let message = format!(
                "this function can end without returning {}",
                self.show(self.function.result)
            );
            self.report.warn(Warning::MissingReturn, self.code.span, message);
        }
    }

    /// `!a & b` is `!(a & b)`.
    pub(super) fn warn_of_wide_negation(&mut self, operand: ExprId) {
        if let (Expr::Binary(..), span) = self.tree[operand] {
            let sign = self
                .sources
                .text(self.code.span)
                .first()
                .filter(|&&sign| sign == b'~')
                .map_or('!', |_| '~');
            let message = format!("`{sign}` applies to all of this, not to its first term as in C");
            self.report
                .warn(Warning::Precedence, span, message)
                .help("add parentheses to say which is meant");
        }
    }

    /// `a = b && c` is `(a = b) && c`, and `a || b && c` is `(a || b) && c`.
    pub(super) fn warn_of_wide_logic(&mut self, operator: Operator, left: ExprId) {
        let message = match self.tree[left].0 {
            Expr::Assign(..) if operator.level() == Level::Logical => {
                "only this is assigned, not the rest as in C"
            }
            Expr::Binary(Operator::Or, ..) if operator == Operator::And => {
                "this `||` is worked out before the `&&`, not after as in C"
            }
            _ => return,
        };
        let warning = self.report.warn(Warning::Precedence, self.tree[left].1, message.into());
        warning.help("add parentheses to say which is meant");
    }

    pub(super) fn warn_of_assigned_constant(&mut self, mut target: ExprId) {
        while let Expr::Index(whole, _) | Expr::Group(whole) = self.tree[target].0 {
            target = whole;
        }
        if let (Expr::Name(name), span) = self.tree[target]
            && self.find(name, Scope::local).is_none()
            && let Some((id, _)) = self.find(name, Scope::global)
            && self.scope[id].looks_constant
        {
            let message =
                format!("`{}` is assigned to, but has an initialiser", self.names.show(name));
            let warning = self.report.warn(Warning::AssignedConstant, span, message);
            warning.see(self.scope[id].ident.span, "initialised here");
            warning
                .help("other compilers take it for a constant, unless it is declared with `var`");
        }
    }

    pub(super) fn warn_of_no_effect(&mut self, id: ExprId) {
        let (expr, span) = self.tree[id];
        let is_idle = match expr {
            Expr::Binary(operator, ..) => operator.level() != Level::Logical,
            Expr::Prefix(prefix, _) => !matches!(prefix, Prefix::Step(_) | Prefix::Cast(_)),
            Expr::Name(_)
            | Expr::Member(..)
            | Expr::Index(..)
            | Expr::Number(_)
            | Expr::String(_) => true,
            _ => false,
        };
        if is_idle {
            self.report.warn(Warning::NoEffect, span, "this value is not used".into());
        }
    }

    /// A saved game holds a null global string as `""`, which loads as true. Fields keep their nulls.
    pub(super) fn warn_of_null_test(&mut self, string: Value) {
        if let Place::Slot(slot) = string.place
            && let Some(ident) = self.saved_strings.remove(&slot)
        {
            let name = self.names.show(ident.name);
            let message =
                format!("`{name}` is true here once a game is loaded, even if it was never set");
            let warning = self.report.warn(Warning::NullString, self.code.span, message);
            warning.help(format!("test `{name} != \"\"`"));
        }
    }

    /// Warns of the first use of each extension that only pegasus has, if its name is nowhere.
    pub(super) fn warn_of_unguarded(&mut self, function: Value) {
        let entry = self
            .known(function)
            .and_then(|[number, ..]| self.image.progs.functions.get(number as usize));
        let Some(number) = entry.and_then(|entry| entry.builtin()) else { return };
        if let Some((_, extension)) =
            OWN_EXTENSIONS.iter().find(|(numbers, _)| numbers.contains(&number))
            && self.names.find(extension.as_bytes()).is_none()
            && !self.unguarded.contains(extension)
        {
            self.unguarded.push(extension);
            let message =
                "only pegasus has this builtin, and any other engine stops at a call of it";
            let warning =
                self.report.warn(Warning::UnguardedBuiltin, self.code.span, message.into());
            warning.help(format!("first test `checkextension(\"{extension}\")`"));
        }
    }

    /// Once every global is declared, warns of the first use of a function that has no body.
    pub(super) fn warn_of_no_body(&mut self, id: SymbolId) {
        if self.scope.in_function() && !self.report.failed() {
            let ident = self.scope[id].ident;
            self.scope[id].awaits_body = false;
            let message =
                format!("`{}` has no body, so calling it is an error", self.names.show(ident.name));
            self.report
                .warn(Warning::UndefinedFunction, self.code.span, message)
                .see(ident.span, "declared here");
        }
    }
}
