//! The values that a fault shows: `self`, `other` and the arguments of its calls.

use crate::{Entity, Func, Str, Vm};
use pegasus_progs::{Function, Kind, Op, Operand};
use pegasus_text::readable;

/// How far into a function to look for what a parameter is.
const SEARCHED_STATEMENTS: usize = 1000;
const SHOWN_BYTES: usize = 60;

impl Vm {
    /// Such as `self = entity 5 (monster_army)`, if the program has such a global.
    pub(crate) fn describe_global(&self, name: &str) -> Option<String> {
        let def = self.program.global(name.as_bytes())?;
        let words = &self.globals[def.offset.into()..][..def.kind.words()];
        Some(format!("{name} = {}", self.describe(def.kind, words)))
    }

    /// Such as `T_Damage(world, 20)`, given the first words of the function's frame.
    pub(crate) fn describe_call(&self, function: Func, mut frame: &[u32]) -> String {
        let row = &self.program.progs().functions[function.0 as usize];
        frame = &frame[..frame.len().min(row.frame_words as usize)];
        let mut offset = row.frame_start;
        let arguments = row.copied_parameters().iter().map_while(|&count| {
            let words = frame.split_off(..count.into())?;
            let kind = if count == 1 { self.kind_of_parameter(row, offset) } else { Kind::Vector };
            offset += u32::from(count);
            Some(self.describe(kind, words))
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        format!("{}({arguments})", shown(self.program.function_name(function)))
    }

    /// Optimisers drop the names and types of locals, so this goes by the first statement to read one.
    fn kind_of_parameter(&self, function: &Function, offset: u32) -> Kind {
        let body = self.program.progs().statements[function.first_statement as usize..].iter();
        let body = body.take(SEARCHED_STATEMENTS).take_while(|statement| statement.op != Op::Done);
        let mut reads = body.flat_map(|statement| {
            let is_read = move |&index: &usize| {
                statement.op.operands()[index] == Operand::Read(1)
                    && u32::from(statement.operands[index]) == offset
            };
            (0..2).filter(is_read).filter_map(|index| kind_of_operand(statement.op, index))
        });
        reads.next().unwrap_or(Kind::Float)
    }

    fn describe(&self, kind: Kind, words: &[u32]) -> String {
        let number = |&word: &u32| match f32::from_bits(word) {
            // No program means such a float: it is a handle of a kind that nothing has shown.
            float if float.is_subnormal() => format!("#{word}"),
            float => float.to_string(),
        };
        match (kind, words) {
            (Kind::Entity, [0]) => "world".into(),
            (Kind::Entity, &[entity]) => match self.classname(Entity(entity)) {
                Some(classname) => format!("entity {entity} ({})", shown(classname)),
                None => format!("entity {entity}"),
            },
            (Kind::String, &[string]) if let Ok(text) = self.string(Str(string)) => {
                format!("\"{}\"", shown(text))
            }
            (Kind::Function, [0]) => "null".into(),
            (Kind::Function, &[function]) => shown(self.program.function_name(Func(function))),
            (_, [word]) => number(word),
            _ => format!("'{}'", words.iter().map(number).collect::<Vec<_>>().join(" ")),
        }
    }

    fn classname(&self, entity: Entity) -> Option<&[u8]> {
        let field = self.program.field(b"classname")?.offset;
        let name = self.string(self.field(self.check_entity(entity).ok()?, field)).ok()?;
        (!name.is_empty()).then_some(name)
    }
}

fn shown(text: &[u8]) -> String {
    readable(&text[..text.len().min(SHOWN_BYTES)])
}

/// What an opcode takes operand 0 or 1 for, if that is anything but a number.
fn kind_of_operand(op: Op, index: usize) -> Option<Kind> {
    use Op::*;
    match (op, index) {
        (LoadF | LoadV | LoadS | LoadEnt | LoadFld | LoadFnc | Address, 0) => Some(Kind::Entity),
        (EqE | NeE | NotEnt, _) | (StoreEnt | StorePEnt, 0) => Some(Kind::Entity),
        (EqS | NeS | NotS, _) | (StoreS | StorePS, 0) => Some(Kind::String),
        (EqFnc | NeFnc | NotFnc, _) | (StoreFnc | StorePFnc, 0) => Some(Kind::Function),
        _ => op.arguments().map(|_| Kind::Function),
    }
}
