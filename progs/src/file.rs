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

fn write_def(def: &Def) -> [u8; 8] {
    let code = match def.kind {
        Kind::Extended(code) => code,
        kind => KINDS.iter().take_while(|&&known| known != kind).count() as u16,
    };
    let first = u32::from(code | if def.saved { SAVED } else { 0 }) | u32::from(def.offset) << 16;
    bytemuck::cast([first, def.name].map(u32::to_le_bytes))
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

fn write_function(f: &Function) -> [u8; 36] {
    let words = [
        f.first_statement as u32,
        f.frame_start,
        f.frame_words,
        0,
        f.name,
        f.file,
        f.parameters as u32,
    ];
    let mut record = [0; 36];
    record[..28].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    record[28..].copy_from_slice(&f.parameter_words);
    record
}

fn write_statement(&Statement { op, operands: [a, b, c] }: &Statement) -> [u8; 8] {
    bytemuck::cast([op as u16, a, b, c].map(u16::to_le_bytes))
}

/// Adds a table to the file, and gives its offset and count.
fn append<T, const SIZE: usize>(
    file: &mut Vec<u8>,
    items: &[T],
    write: impl Fn(&T) -> [u8; SIZE],
) -> [u32; 2] {
    let start = file.len();
    // Engines read the tables in place, so each starts on a word.
    file.resize((start + items.len() * SIZE).next_multiple_of(4), 0);
    for (record, item) in file[start..].as_chunks_mut().0.iter_mut().zip(items) {
        *record = write(item);
    }
    [start as u32, items.len() as u32]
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
        let mut file = vec![0; HEADER_WORDS * 4];
        let tables = [
            append(&mut file, &self.statements, write_statement),
            append(&mut file, &self.global_defs, write_def),
            append(&mut file, &self.field_defs, write_def),
            append(&mut file, &self.functions, write_function),
            append(&mut file, &self.strings, |&byte| [byte]),
            append(&mut file, &self.globals, |word| word.to_le_bytes()),
        ];
        let mut header = vec![VERSION, self.crc];
        header.extend(tables.as_flattened());
        header.push(self.entity_words);
        file.splice(..HEADER_WORDS * 4, header.into_iter().flat_map(u32::to_le_bytes));
        file
    }
}
