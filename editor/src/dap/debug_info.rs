//! What the debugger knows of a program before it runs: its lines, and its variables' places and types.

use crate::paths::{identity, plain};
use pegasus_progs::{Kind, Line, Op, Operand};
use pegasus_qcc::index::{Index, Role, Shape, Storage, Symbol};
use pegasus_text::readable;
use pegasus_vm::{Func, Program};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Type {
    Plain(Kind),
    /// A field that holds this kind.
    Field(Kind),
    Array(Arc<Type>, u32),
    /// Each member's name, type and offset.
    Struct(Arc<[(String, Type, u32)]>),
}

impl Type {
    pub(super) fn words(&self) -> u32 {
        match self {
            Self::Plain(kind) => kind.words() as u32,
            Self::Field(_) => 1,
            Self::Array(item, length) => item.words() * length,
            Self::Struct(members) => {
                members.iter().map(|(_, ty, offset)| offset + ty.words()).max().unwrap_or(0)
            }
        }
    }

    /// Each item, member or part of a vector, with what names it in source, and its offset.
    pub(super) fn parts(&self) -> Vec<(String, Self, u32)> {
        match self {
            Self::Plain(Kind::Vector) => {
                let parts = (0..).zip(["_x", "_y", "_z"]);
                parts
                    .map(|(offset, part)| (part.into(), Self::Plain(Kind::Float), offset))
                    .collect()
            }
            Self::Array(item, length) => (0..*length)
                .map(|n| (format!("[{n}]"), (**item).clone(), n * item.words()))
                .collect(),
            Self::Struct(members) => members
                .iter()
                .map(|(name, ty, offset)| (format!(".{name}"), ty.clone(), *offset))
                .collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
    /// A local is at an offset in its function's frame.
    pub(super) storage: Storage,
    /// It is worth listing: it is no constant, field or function.
    pub(super) varies: bool,
}

pub(super) struct DebugInfo {
    pub(super) program: Arc<Program>,
    /// For each source file that is on disk, its path.
    pub(super) paths: Vec<Option<PathBuf>>,
    /// For each statement, its line, unless stepping passes over it.
    pub(super) lines: Vec<Option<Line>>,
    pub(super) globals: Vec<Variable>,
    locals: FxHashMap<Func, Vec<Variable>>,
    /// The `#define` of each macro.
    pub(super) macros: FxHashMap<String, String>,
}

impl DebugInfo {
    /// Without the folder and the index of the source, only the program's own tables name things.
    pub(super) fn new(program: Arc<Program>, source: Option<(PathBuf, Index)>) -> Self {
        let find = |name: &str| {
            let (folder, _) = source.as_ref()?;
            let path = pegasus_text::find_any_case(folder, name).unwrap_or_else(|| name.into());
            path.is_absolute().then(|| plain(&path))
        };
        let mut info = Self {
            paths: program.source().files.iter().map(|file| find(&file.name)).collect(),
            lines: stepping_lines(&program),
            globals: Vec::new(),
            locals: FxHashMap::default(),
            macros: FxHashMap::default(),
            program,
        };
        match &source {
            Some((_, index)) => info.read_index(index),
            None => info.read_tables(),
        }
        info
    }

    fn read_tables(&mut self) {
        let progs = self.program.progs();
        for def in progs.global_defs.iter().filter(|def| def.kind != Kind::Void) {
            let name = progs.string(def.name);
            let field = self.program.field(name).filter(|_| def.kind == Kind::Field);
            self.globals.push(Variable {
                name: readable(name),
                ty: field.map_or(Type::Plain(def.kind), |field| Type::Field(field.kind)),
                storage: Storage::Global(def.offset.into()),
                varies: def.saved,
            });
        }
    }

    fn read_index(&mut self, index: &Index) {
        let mut types: Vec<Type> = Vec::new();
        for ty in &index.types {
            let member = |&number: &usize| match index.symbols[number] {
                Symbol { ref name, ty: Some(ty), storage: Storage::Offset(offset), .. } => {
                    Some((name.clone(), types.get(ty)?.clone(), offset))
                }
                _ => None,
            };
            types.push(match &ty.shape {
                Shape::Field(held) => Type::Field(index.types[*held].kind),
                Shape::Array(item, length) => Type::Array(types[*item].clone().into(), *length),
                Shape::Struct(members) => Type::Struct(members.iter().filter_map(member).collect()),
                _ => Type::Plain(ty.kind),
            });
        }
        for symbol @ Symbol { name, role, declaration, storage, .. } in &index.symbols {
            let ty = symbol.ty.map(|ty| types[ty].clone()).filter(|_| *role != Role::Member);
            if *role == Role::Macro {
                let text = &index.files[declaration.file as usize].text[declaration.range()];
                self.macros.insert(name.clone(), String::from_utf8_lossy(text).into_owned());
            }
            let Some(ty) = ty.filter(|_| *storage != Storage::None) else { continue };
            let varies = matches!(role, Role::Global | Role::Local | Role::Parameter);
            let variable = Variable { name: name.clone(), ty, storage: *storage, varies };
            match symbol.function {
                Some(number) => self.locals.entry(Func(number)).or_default().push(variable),
                None if matches!(variable.ty, Type::Plain(Kind::Void)) => {}
                None => self.globals.push(variable),
            }
        }
    }

    pub(super) fn locals(&self, function: Func) -> &[Variable] {
        self.locals.get(&function).map_or(&[], Vec::as_slice)
    }

    /// The numbers of the source files at this path: several if it is included more than once.
    pub(super) fn files_at(&self, path: &Path) -> Vec<u32> {
        let wanted = identity(path);
        let is_wanted =
            |path: &Option<PathBuf>| path.as_deref().is_some_and(|p| identity(p) == wanted);
        (0..).zip(&self.paths).filter(|(_, path)| is_wanted(path)).map(|(file, _)| file).collect()
    }
}

/// With no source, each statement counts as a line.
fn stepping_lines(program: &Program) -> Vec<Option<Line>> {
    let (progs, source) = (program.progs(), &program.source().lines);
    if source.is_empty() {
        return (0..progs.statements.len() as u32)
            .map(|number| Some(Line { file: 0, number }))
            .collect();
    }
    let mut is_target = vec![false; source.len()];
    for (at, statement) in progs.statements.iter().enumerate() {
        let operands = statement.op.operands().into_iter().zip(statement.operands);
        for (_, distance) in operands.filter(|&(role, _)| role == Operand::Jump) {
            is_target[at.wrapping_add_signed((distance as i16).into())] = true;
        }
    }
    let bodies = progs.functions.iter().filter(|row| row.builtin().is_none());
    let entries: FxHashMap<_, _> = bodies.map(|row| (row.first_statement as usize, row)).collect();
    let (mut is_made_up, mut reached) = (false, Line::default());
    let line_of = |(at, &line): (usize, &Line)| {
        if let Some(function) = entries.get(&at) {
            (is_made_up, reached) = (progs.string(function.name).starts_with(b"array["), line);
        }
        // Code that goes back up the page only finishes what began there: the call of arguments on
        // several lines, or the jump that ends a loop or a branch.
        let is_jump = matches!(progs.statements[at].op, Op::Goto | Op::Return);
        let finishes = line < reached && (is_jump || !is_target[at]);
        reached = if finishes { reached } else { line };
        (!is_made_up && !finishes && line.number > 0).then_some(line)
    };
    source.iter().enumerate().map(line_of).collect()
}
