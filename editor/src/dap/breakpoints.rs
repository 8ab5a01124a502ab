//! Breakpoints, from what the client asks for to the statements and words that they mean.

use super::debug_info::DebugInfo;
use super::expression::Expression;
use super::memory::Memory;
use pegasus_progs::{Def, Line};
use pegasus_vm::{Entity, Func, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

/// A source file, by its path or, if it has none, by its number.
#[derive(Clone, PartialEq)]
pub(super) enum Source {
    Path(PathBuf),
    Number(u32),
}

#[derive(Clone)]
pub(super) enum Target {
    Line(Source, u32),
    Function(String),
    /// A global's name, or `NUMBER.FIELD`.
    Data(String),
}

#[derive(Clone)]
pub(super) struct Wanted {
    pub(super) id: u32,
    pub(super) target: Target,
    pub(super) condition: Option<String>,
}

pub(super) struct Trigger {
    pub(super) id: u32,
    condition: Option<Expression>,
}

impl Trigger {
    fn new(wanted: &Wanted, info: &DebugInfo, function: Func) -> Result<Self, String> {
        let text = wanted.condition.as_ref().filter(|text| !text.trim().is_empty());
        let condition = text.map(|text| Expression::new(text, info, function)).transpose()?;
        Ok(Self { id: wanted.id, condition })
    }

    /// Whether its condition holds, or why that cannot be told.
    pub(super) fn holds(&self, vm: &Vm) -> Result<bool, String> {
        let Some(condition) = &self.condition else { return Ok(true) };
        Ok(condition.evaluate(Memory { vm, stopped: None })?.is_true)
    }
}

/// A global, or a field of one entity.
pub(super) struct Watched {
    pub(super) name: String,
    pub(super) entity: Option<Entity>,
    pub(super) def: Def,
}

impl Watched {
    pub(super) fn parse(name: &str, info: &DebugInfo) -> Result<Self, String> {
        let field =
            name.split_once('.').and_then(|(number, field)| Some((number.parse().ok()?, field)));
        let def = match field {
            Some((_, field)) => info.program.field(field.as_bytes()),
            None => info.program.global(name.as_bytes()),
        };
        let def = def.ok_or_else(|| format!("`{name}` is no global, and no field of an entity"))?;
        Ok(Self { name: name.into(), entity: field.map(|(number, _)| Entity(number)), def })
    }

    /// The fields of an entity that has not been spawned yet are zero.
    pub(super) fn read(&self, vm: &Vm) -> [u32; 3] {
        let mut words = [0; 3];
        for (word, offset) in words.iter_mut().zip(self.def.offset..).take(self.def.kind.words()) {
            *word = match self.entity {
                Some(entity) if entity.0 as usize >= vm.entity_count() => 0,
                Some(entity) => vm.field(entity, offset),
                None => vm.global(offset),
            };
        }
        words
    }
}

#[derive(Default)]
pub(super) struct Breakpoints {
    pub(super) at_statement: FxHashMap<usize, Vec<Trigger>>,
    pub(super) on_write: Vec<(Watched, Trigger)>,
}

impl Breakpoints {
    /// Gives the line that it has moved to, if it is on one.
    pub(super) fn add(&mut self, wanted: &Wanted, info: &DebugInfo) -> Result<Option<u32>, String> {
        let (statements, line) = match &wanted.target {
            Target::Data(name) => {
                self.on_write
                    .push((Watched::parse(name, info)?, Trigger::new(wanted, info, Func::NULL)?));
                return Ok(None);
            }
            Target::Function(name) => {
                let function = info.program.function(name.as_bytes());
                let row =
                    function.map(|Func(number)| &info.program.progs().functions[number as usize]);
                let row = row.filter(|row| row.builtin().is_none());
                let row =
                    row.ok_or_else(|| format!("the mod has no function `{name}` with a body"))?;
                (vec![row.first_statement as usize], None)
            }
            Target::Line(source, number) => {
                let (statements, line) = statements_from(info, source, *number)?;
                (statements, Some(line))
            }
        };
        // A line may lie in several functions, and stops once in each.
        let mut functions = FxHashSet::default();
        for (statement, function) in
            statements.into_iter().map(|at| (at, info.program.function_at(at as u32)))
        {
            if functions.insert(function) {
                let trigger = Trigger::new(wanted, info, function)?;
                self.at_statement.entry(statement).or_default().push(trigger);
            }
        }
        Ok(line)
    }
}

/// The statements of the first line with any code, from line `number` on; and that line.
fn statements_from(
    info: &DebugInfo,
    source: &Source,
    number: u32,
) -> Result<(Vec<usize>, u32), String> {
    let files = match source {
        Source::Path(path) => info.files_at(path),
        Source::Number(file) => vec![*file],
    };
    if files.is_empty() {
        return Err("this file is not part of the mod".into());
    }
    let here =
        |line: Option<Line>| line.filter(|line| files.contains(&line.file)).map(|line| line.number);
    let later = info.lines.iter().filter_map(|&line| here(line)).filter(|&line| line >= number);
    let found = later.min().ok_or("there is no code at or after this line")?;
    Ok(((0..info.lines.len()).filter(|&at| here(info.lines[at]) == Some(found)).collect(), found))
}
