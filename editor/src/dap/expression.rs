//! Expressions for watches and conditions.
//!
//! The compiler turns each into a tiny program that declares the names it uses. Those are filled in
//! from the mod's memory, and `evaluate` runs the program where it can change nothing.

use super::debug_info::{DebugInfo, Type, Variable};
use pegasus_progs::{Kind, Progs};
use pegasus_qcc::index::Storage;
use pegasus_qcc::{Optimisation, Options};
use pegasus_vm::Func;
use rustc_hash::FxHashSet;
use std::fmt::Write;

/// The functions that an expression may call. The first receives its result.
const BUILTINS: &str =
    "void(...) __result = #1; float(vector) vlen = #2; entity(float) edict_num = #3;\n";

pub(super) struct Expression {
    pub(super) progs: Progs,
    pub(super) entry: usize,
    /// Each variable that it uses, and the global of the tiny program that stands for it.
    pub(super) inputs: Vec<(Variable, usize)>,
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

/// The name of a type, after any `typedef` that it needs has been added to `source`.
fn spell(ty: &Type, source: &mut String) -> String {
    let definition = match ty {
        Type::Plain(Kind::Vector) => return "vector".into(),
        Type::Plain(Kind::String) => return "string".into(),
        Type::Plain(Kind::Entity) => return "entity".into(),
        // Any call then compiles, and is refused for what it is.
        Type::Plain(Kind::Function) => return "float(...)".into(),
        Type::Plain(_) => return "float".into(),
        Type::Field(held) => return format!(".{}", spell(&Type::Plain(*held), source)),
        Type::Array(item, length) => format!("{} @[{length}]", spell(item, source)),
        Type::Struct(members) => {
            let members =
                members.iter().map(|(name, ty, _)| format!("{} {name};", spell(ty, source)));
            format!("struct {{ {} }} @", members.collect::<String>())
        }
    };
    let name = format!("__type{}", source.len());
    _ = writeln!(source, "typedef {};", definition.replace('@', &name));
    name
}

impl Expression {
    /// Compiles `text` as if it stood in `function`.
    pub(super) fn new(text: &str, info: &DebugInfo, function: Func) -> Result<Self, String> {
        let (mut source, mut locals, mut macros) =
            (BUILTINS.to_owned(), String::new(), String::new());
        let mut waiting: Vec<_> = words_of(text).collect();
        let (mut seen, mut used) = (words_of(BUILTINS).collect::<FxHashSet<_>>(), Vec::new());
        while let Some(word) = waiting.pop() {
            if !seen.insert(word) {
                continue;
            } else if let Some(definition) = info.macros.get(word) {
                _ = writeln!(macros, "{definition}");
                waiting.extend(words_of(definition));
            }
            for (is_local, scope) in [(false, &info.globals[..]), (true, info.locals(function))] {
                let Some(variable) = find(info, scope, word) else { continue };
                let ty = spell(&variable.ty, &mut source);
                _ = writeln!(if is_local { &mut locals } else { &mut source }, "var {ty} {word};");
                used.push((variable, is_local));
            }
        }
        _ = write!(source, "void() __expression = {{\n{locals}{macros}__result(({text}\n)); }};");
        let options = Options { optimisation: Optimisation::O0, ..Options::default() };
        let read = &mut |_: &str| Ok(source.clone().into_bytes());
        let (output, index) = pegasus_qcc::analyse("expression.qc", read, &options, &[]);
        let error = output.diagnostics.into_iter().find(|diagnostic| diagnostic.warning.is_none());
        let progs = output
            .program
            .ok_or_else(|| error.map(|error| error.message).unwrap_or_default())?
            .progs;
        let main = progs.functions.iter().find(|row| progs.string(row.name) == b"__expression");
        let main = main.ok_or("this is not an expression")?;
        let place = |(variable, is_local): (Variable, bool)| {
            let mut symbols = index.symbols.iter().filter(|symbol| symbol.name == variable.name);
            let word = symbols.find_map(|symbol| {
                match (symbol.storage, symbol.scope.is_some() == is_local) {
                    (Storage::Global(word), true) => Some(word),
                    (Storage::Offset(offset), true) if is_local => Some(main.frame_start + offset),
                    _ => None,
                }
            });
            Some((variable, word? as usize))
        };
        let (entry, inputs) =
            (main.first_statement as usize, used.into_iter().filter_map(place).collect());
        Ok(Self { progs, entry, inputs })
    }
}

/// The variable called `name`, or the part of a vector that it names.
fn find(info: &DebugInfo, scope: &[Variable], name: &str) -> Option<Variable> {
    let named = |name: &str| scope.iter().rfind(|variable| variable.name == name);
    named(name).cloned().or_else(|| {
        let [.., b'_', part @ b'x'..=b'z'] = *name.as_bytes() else { return None };
        let (whole, part) = (named(&name[..name.len() - 2])?, u32::from(part - b'x'));
        let (ty, storage) = match (&whole.ty, whole.storage) {
            (Type::Plain(Kind::Vector), Storage::Global(word)) => {
                (Type::Plain(Kind::Float), Storage::Global(word + part))
            }
            (Type::Plain(Kind::Vector), Storage::Offset(word)) => {
                (Type::Plain(Kind::Float), Storage::Offset(word + part))
            }
            (Type::Field(Kind::Vector), Storage::Global(_)) => {
                let offset = info.program.field(name.as_bytes())?.offset;
                (Type::Field(Kind::Float), Storage::Literal([offset.into(), 0, 0]))
            }
            _ => return None,
        };
        Some(Variable { name: name.into(), ty, storage, varies: true })
    })
}
