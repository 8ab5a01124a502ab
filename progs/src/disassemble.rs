//! Statements as text.

use crate::{
    Def, Function, Kind, Op, Operand, PARAMETERS, RESERVED_GLOBALS, RETURN, SourceMap, Verified,
};
use pegasus_text::readable;
use std::fmt::Write;

/// Longer names, strings and source lines are cut.
const MAX_TEXT: usize = 120;

/// Lists the functions of one program.
///
/// An operand is shown by its name if it has one. Otherwise a word of the function's frame is
/// `local3`, a word that nothing writes is its value, and any other is `temp` and its address.
pub struct Disassembler<'a> {
    progs: &'a Verified,
    source_map: &'a SourceMap,
    /// The lines of each source file.
    lines: Vec<Vec<&'a [u8]>>,
    /// For each global word: its name as one word and as a vector, and whether it is written.
    names: Vec<[Option<Def>; 2]>,
    written: Vec<bool>,
    /// Where functions start, in order.
    starts: Vec<usize>,
}

impl<'a> Disassembler<'a> {
    /// `source_map` may be empty.
    pub fn new(progs: &'a Verified, source_map: &'a SourceMap) -> Self {
        let mut names = vec![[None; 2]; progs.globals.len()];
        let is_named = |def: &&Def| !matches!(progs.string(def.name), b"" | b"IMMEDIATE");
        for def in progs.global_defs.iter().rev().filter(is_named) {
            names[usize::from(def.offset)][usize::from(def.kind == Kind::Vector)] = Some(*def);
        }
        let mut written = vec![false; progs.globals.len()];
        for statement in &progs.statements {
            for (role, operand) in statement.op.operands().into_iter().zip(statement.operands) {
                if let Operand::Write(words) = role {
                    written[operand.into()..][..words.into()].fill(true);
                }
            }
        }
        let bodies = progs.functions.iter().filter(|function| function.builtin().is_none());
        let mut starts: Vec<_> = bodies.map(|function| function.first_statement as usize).collect();
        starts.sort_unstable();
        let lines =
            source_map.files.iter().map(|file| file.text.split(|&byte| byte == b'\n').collect());
        Self { progs, source_map, lines: lines.collect(), names, written, starts }
    }

    /// The function with this number, or nothing if there is none.
    pub fn function(&self, number: usize) -> String {
        let Some(function) = self.progs.functions.get(number) else { return String::new() };
        let name = self.string(function.name);
        if let Some(builtin) = function.builtin() {
            return format!("{name} = #{builtin}\n");
        }
        let (file, words) = (self.string(function.file), function.frame_words);
        let mut text = format!("\n{name}:  ; {file}, {words} words of frame\n");
        let first = function.first_statement as usize;
        let next = self.starts.get(self.starts.partition_point(|&start| start <= first));
        let mut shown = None;
        for at in first..next.copied().unwrap_or(self.progs.statements.len()) {
            if let Some(&line) = self.source_map.lines.get(at)
                && shown.replace(line) != Some(line)
                && let Some(lines) = self.lines.get(line.file as usize)
                && let Some(source) = lines.get((line.number as usize).wrapping_sub(1))
            {
                _ = writeln!(text, "        ; {}: {}", line.number, clipped(source.trim_ascii()));
            }
            _ = writeln!(text, "{at:>6}  {}", self.statement(function, at));
        }
        text
    }

    fn statement(&self, function: &Function, at: usize) -> String {
        let statement = self.progs.statements[at];
        let roles = statement.op.operands().into_iter().zip(statement.operands).enumerate();
        let operands = roles.filter_map(|(position, (role, operand))| match role {
            Operand::Unused => None,
            Operand::Returned if operand == 0 => None,
            Operand::Jump => {
                Some(format!("-> {}", at.wrapping_add_signed((operand as i16).into())))
            }
            Operand::Read(3) | Operand::Write(3) => {
                Some(self.operand(function, operand, Kind::Vector))
            }
            _ => Some(self.operand(function, operand, kind_read(statement.op, position))),
        });
        let operands = operands.collect::<Vec<_>>().join(", ");
        format!("{:<10} {operands}", statement.op.mnemonic()).trim_end().into()
    }

    fn operand(&self, function: &Function, operand: u16, kind: Kind) -> String {
        let (at, is_vector) = (usize::from(operand), kind == Kind::Vector);
        let part = |offset: u16| ["", "_y", "_z"][usize::from(offset % 3)];
        let local = u32::from(operand).wrapping_sub(function.frame_start);
        let (word, number) = (self.progs.globals[at], |at| f32::from_bits(self.progs.globals[at]));
        match (operand, self.names[at][usize::from(is_vector)].or(self.names[at][0])) {
            (RETURN..PARAMETERS, _) => format!("result{}", part(operand - RETURN)),
            (PARAMETERS..RESERVED_GLOBALS, _) => {
                format!("arg{}{}", (operand - PARAMETERS) / 3, part(operand - PARAMETERS))
            }
            (_, Some(def)) => self.string(def.name),
            _ if local < function.frame_words => format!("local{local}"),
            _ if self.written[at] => format!("temp{at}"),
            _ if is_vector => format!("'{} {} {}'", number(at), number(at + 1), number(at + 2)),
            _ if kind == Kind::String => format!("\"{}\"", self.string(word)),
            _ if kind == Kind::Function
                && let Some(callee) = self.progs.functions.get(word as usize) =>
            {
                self.string(callee.name)
            }
            // No program computes with floats this small; they are strings, fields and the like.
            _ if number(at).is_subnormal() => format!("#{word}"),
            _ => number(at).to_string(),
        }
    }

    fn string(&self, offset: u32) -> String {
        clipped(self.progs.string(offset))
    }
}

fn clipped(text: &[u8]) -> String {
    readable(&text[..text.len().min(MAX_TEXT)])
}

/// What a one-word operand holds, as far as its opcode tells.
fn kind_read(op: Op, position: usize) -> Kind {
    match (op, position) {
        (Op::EqS | Op::NeS, 0 | 1) | (Op::StoreS | Op::StorePS | Op::NotS, 0) => Kind::String,
        (Op::StoreFnc | Op::StorePFnc, 0) | (Op::State, 1) => Kind::Function,
        _ if op.arguments().is_some() => Kind::Function,
        _ => Kind::Float,
    }
}
