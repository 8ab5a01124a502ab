//! The bytes of the file: a header of fifteen little-endian words, then the tables it points to.

use crate::{Def, Function, Kind, Op, Progs, Statement};

const VERSION: u32 = 6;
const HEADER_WORDS: usize = 15;
const SAVED: u16 = 1 << 15;
const KINDS: [Kind; 8] = {
    use Kind::*;
    [Void, String, Float, Vector, Entity, Field, Function, Pointer]
};

/// Why a file is not a program that can run. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

fn half(bytes: &[u8], index: usize) -> u16 {
    u16::from_le_bytes(bytes.as_chunks().0[index])
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

/// The records of the table whose offset and count start at header word `at`.
fn table<'a, const SIZE: usize>(
    file: &'a [u8],
    at: usize,
    name: &str,
) -> Result<&'a [[u8; SIZE]], Error> {
    let start = u64::from(word(file, at));
    let end = start + u64::from(word(file, at + 1)) * SIZE as u64;
    if end > file.len() as u64 {
        let size = file.len();
        return Err(Error(format!(
            "truncated: its {name} end at byte {end}, but the file has {size}"
        )));
    }
    Ok(file[start as usize..end as usize].as_chunks().0)
}

fn read_statement((index, record): (usize, &[u8; 8])) -> Result<Statement, Error> {
    let number = half(record, 0);
    let unknown =
        || Error(format!("statement {index} has opcode {number}, which is not one of id's 66"));
    let op = *Op::ALL.get(usize::from(number)).ok_or_else(unknown)?;
    Ok(Statement { op, operands: [1, 2, 3].map(|at| half(record, at)) })
}

fn read_def(record: &[u8; 8]) -> Def {
    let code = half(record, 0) & !SAVED;
    Def {
        kind: KINDS.get(usize::from(code)).copied().unwrap_or(Kind::Extended(code)),
        saved: half(record, 0) & SAVED != 0,
        offset: half(record, 1),
        name: word(record, 1),
    }
}

fn write_def(def: &Def) -> impl Iterator<Item = u8> {
    let code = match def.kind {
        Kind::Extended(code) => code,
        kind => KINDS.iter().take_while(|&&known| known != kind).count() as u16,
    };
    let halves = [code | if def.saved { SAVED } else { 0 }, def.offset];
    halves.into_iter().flat_map(u16::to_le_bytes).chain(def.name.to_le_bytes())
}

// Word 3 of a function is a counter for the engine's profiler, always 0 in a file.
fn read_function(record: &[u8; 36]) -> Function {
    Function {
        first_statement: word(record, 0) as i32,
        frame_start: word(record, 1),
        frame_words: word(record, 2),
        name: word(record, 4),
        file: word(record, 5),
        parameters: word(record, 6) as i32,
        parameter_words: std::array::from_fn(|index| record[28 + index]),
    }
}

fn write_function(f: &Function) -> impl Iterator<Item = u8> {
    let words = [
        f.first_statement as u32,
        f.frame_start,
        f.frame_words,
        0,
        f.name,
        f.file,
        f.parameters as u32,
    ];
    words.into_iter().flat_map(u32::to_le_bytes).chain(f.parameter_words)
}

fn write_statement(&Statement { op, operands: [a, b, c] }: &Statement) -> [u8; 8] {
    bytemuck::cast([op as u16, a, b, c].map(u16::to_le_bytes))
}

impl Progs {
    /// Reads a `progs.dat`.
    pub fn from_bytes(file: &[u8]) -> Result<Self, Error> {
        if file.len() < HEADER_WORDS * 4 {
            return Err(Error(format!("truncated: {} bytes are too few for a header", file.len())));
        }
        match word(file, 0) {
            VERSION => {}
            7 => return Err(Error("this is FTE's version 7; only version 6 is supported".into())),
            other => return Err(Error(format!("not a progs.dat: its version is {other}, not 6"))),
        }
        let statements = table(file, 2, "statements")?.iter().enumerate();
        Ok(Self {
            crc: word(file, 1),
            statements: statements.map(read_statement).collect::<Result<_, _>>()?,
            global_defs: table(file, 4, "global names")?.iter().map(read_def).collect(),
            field_defs: table(file, 6, "field names")?.iter().map(read_def).collect(),
            functions: table(file, 8, "functions")?.iter().map(read_function).collect(),
            strings: table::<1>(file, 10, "strings")?.as_flattened().to_vec(),
            globals: table(file, 12, "globals")?.iter().copied().map(u32::from_le_bytes).collect(),
            entity_words: word(file, 14),
        })
    }

    /// Writes a `progs.dat`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let tables: [(usize, Vec<u8>); 6] = [
            (self.statements.len(), self.statements.iter().flat_map(write_statement).collect()),
            (self.global_defs.len(), self.global_defs.iter().flat_map(write_def).collect()),
            (self.field_defs.len(), self.field_defs.iter().flat_map(write_def).collect()),
            (self.functions.len(), self.functions.iter().flat_map(write_function).collect()),
            (self.strings.len(), self.strings.clone()),
            (self.globals.len(), self.globals.iter().flat_map(|word| word.to_le_bytes()).collect()),
        ];
        let mut header = vec![VERSION, self.crc];
        let mut file = vec![0; HEADER_WORDS * 4];
        for (count, bytes) in tables {
            header.extend([file.len() as u32, count as u32]);
            file.extend(bytes);
            // Engines read the tables in place, so each starts on a word.
            file.resize(file.len().next_multiple_of(4), 0);
        }
        header.push(self.entity_words);
        file.splice(..HEADER_WORDS * 4, header.into_iter().flat_map(u32::to_le_bytes));
        file
    }
}
