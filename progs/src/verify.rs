//! The checks that are made once, at load, so that a virtual machine need not make them again.

use crate::{Def, Error, Function, Op, Operand, Progs, Statement};
use pegasus_text::readable;

/// Operands and field offsets have 16 bits.
const MAX_WORDS: usize = 1 << 16;

/// A program in which:
/// - every operand, frame and named global lies within the globals ([`Operand::Returned`] by its
///   first word), and every named field within an entity;
/// - every jump lands on a statement, and no statement runs on past the last;
/// - every function starts on a statement, and its parameters have at most three words each and
///   lie within the globals.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Progs);

impl std::ops::Deref for Verified {
    type Target = Progs;

    fn deref(&self) -> &Progs {
        &self.0
    }
}

impl Progs {
    /// Checks all that can be known before the program runs. It may add two words of globals.
    pub fn verify(mut self) -> Result<Verified, Error> {
        self.pad_for_vector_stores();
        let (globals, fields) = (self.globals.len(), self.entity_words as usize);
        if globals.max(fields) > MAX_WORDS {
            let sizes = format!("{globals} words of globals and {fields} of fields");
            return Err(Error(format!("it has {sizes}; the format holds {MAX_WORDS} of each")));
        }
        let ends = |last: &Statement| matches!(last.op, Op::Done | Op::Return | Op::Goto);
        if !self.statements.last().is_none_or(ends) {
            return Err(Error("its last statement does not end a function".into()));
        }
        for (index, statement) in self.statements.iter().enumerate() {
            let name = statement.op.mnemonic();
            self.check_statement(index, statement)
                .map_err(|cause| Error(format!("statement {index} ({name}) {cause}")))?;
        }
        let named =
            |what, name, cause| Error(format!("{what} `{}` {cause}", readable(self.string(name))));
        for function in self.functions.iter().filter(|function| function.builtin().is_none()) {
            self.check_function(function)
                .map_err(|cause| named("function", function.name, cause))?;
        }
        for (what, defs, words) in
            [("global", &self.global_defs, globals), ("field", &self.field_defs, fields)]
        {
            let outside = |def: &&Def| usize::from(def.offset) + def.kind.words() > words;
            if let Some(def) = defs.iter().find(outside) {
                return Err(named(what, def.name, "lies past the end of its table"));
            }
        }
        Ok(Verified(self))
    }

    /// id's qcc passes every argument with `STORE_V`, even a float that is the last global.
    fn pad_for_vector_stores(&mut self) {
        let stores = self.statements.iter().filter(|statement| statement.op == Op::StoreV);
        let operands = stores.flat_map(|store| &store.operands[..2]).map(|&at| usize::from(at));
        if let Some(last) = operands.filter(|&at| at < self.globals.len()).max() {
            self.globals.resize(self.globals.len().max(MAX_WORDS.min(last + 3)), 0);
        }
    }

    fn check_statement(&self, index: usize, statement: &Statement) -> Result<(), String> {
        for (role, operand) in statement.op.operands().into_iter().zip(statement.operands) {
            let words = match role {
                Operand::Unused => continue,
                Operand::Read(words) | Operand::Write(words) => usize::from(words),
                Operand::Returned => 1,
                Operand::Jump => match index.checked_add_signed(isize::from(operand as i16)) {
                    Some(target) if target < self.statements.len() => continue,
                    _ => return Err("jumps out of the program".into()),
                },
            };
            if usize::from(operand) + words > self.globals.len() {
                return Err(format!("uses global {operand} of {}", self.globals.len()));
            }
        }
        Ok(())
    }

    fn check_function(&self, function: &Function) -> Result<(), &'static str> {
        let parameters = function.copied_parameters();
        let copied: u32 = parameters.iter().copied().map(u32::from).sum();
        let end = u64::from(function.frame_start) + u64::from(function.frame_words.max(copied));
        if function.first_statement as usize >= self.statements.len() {
            Err("starts past the last statement")
        } else if parameters.iter().any(|&words| words > 3) {
            Err("has a parameter of more than three words")
        } else if end > self.globals.len() as u64 {
            Err("has locals past the end of the globals")
        } else {
            Ok(())
        }
    }
}
