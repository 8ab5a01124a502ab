//! A program's code in a form that does not depend on names or on where things lie in memory.

use pegasus_progs::{Def, Kind, Op, Operand, Progs, RESERVED_GLOBALS, Statement};
use pegasus_server::{Globals, whole_fields};
use rustc_hash::FxHashMap;
use std::mem::offset_of;
use std::ops::Range;

/// The three kinds of thing that have names, as indices.
pub(super) const FUNCTION: usize = 0;
pub(super) const FIELD: usize = 1;
pub(super) const GLOBAL: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Token {
    Op(Op),
    /// A parameter slot or the result.
    Slot(u16),
    /// A local or a temporary, numbered by its first use in the function.
    Local(usize),
    Jump(u16),
    Number([u32; 3]),
    Text(Vec<u8>),
    /// A function, or one word of the fields or of the globals.
    Symbol(usize, u32),
}

/// One word of a field or a global, or a function.
#[derive(Clone, Debug)]
pub(super) struct Symbol {
    pub(super) name: Vec<u8>,
    pub(super) kind: Kind,
    /// Which part of a vector it is.
    pub(super) part: u16,
}

pub(super) struct Code {
    /// For each kind of thing, by its number or its offset.
    pub(super) symbols: [Vec<Option<Symbol>>; 3],
    /// Each function's statements.
    pub(super) bodies: Vec<Range<usize>>,
    /// Each statement.
    pub(super) tokens: Vec<Vec<Token>>,
}

/// The engine's globals that only pass arguments and results, such as `self` and `trace_ent`.
pub(super) fn is_scratch(offset: usize) -> bool {
    let lasting = offset_of!(Globals, force_retouch) / 4..offset_of!(Globals, v_forward) / 4;
    offset < size_of::<Globals>() / 4 && !lasting.contains(&offset)
}

fn words_of(progs: &Progs, defs: impl Iterator<Item = Def>, count: usize) -> Vec<Option<Symbol>> {
    let mut symbols = vec![None; count];
    for def in defs.filter(|def| {
        def.kind != Kind::Void && !matches!(progs.string(def.name), b"" | b"IMMEDIATE")
    }) {
        for (part, word) in
            (0..).zip(symbols.iter_mut().skip(def.offset.into()).take(def.kind.words()))
        {
            word.get_or_insert_with(|| Symbol {
                name: progs.string(def.name).to_vec(),
                kind: def.kind,
                part,
            });
        }
    }
    symbols
}

impl Code {
    pub(super) fn new(progs: &Progs) -> Self {
        let mut is_variable = vec![false; progs.globals.len() + 2];
        is_variable.iter_mut().take(size_of::<Globals>() / 4).for_each(|is| *is = true);
        for statement in &progs.statements {
            for (role, offset) in statement.op.operands().into_iter().zip(statement.operands) {
                if let Operand::Write(words) = role {
                    is_variable[offset.into()..][..words.into()].fill(true);
                }
            }
        }
        let mut named = words_of(progs, progs.global_defs.iter().copied(), progs.globals.len());
        let written = || progs.functions.iter().filter(|function| function.builtin().is_none());
        for word in written().flat_map(|function| function.frame()) {
            (is_variable[word as usize], named[word as usize]) = (true, None);
        }
        let mut starts: Vec<_> =
            written().map(|function| function.first_statement as usize).collect();
        starts.push(progs.statements.len());
        starts.sort_unstable();
        let body = |function: &pegasus_progs::Function| match function.first_statement {
            ..=0 => 0..0,
            first => {
                first as usize..starts[starts.partition_point(|&start| start <= first as usize)]
            }
        };
        let reader = Reader { progs, is_variable: &is_variable, named: &named };
        let mut tokens = vec![Vec::new(); progs.statements.len()];
        for range in starts.windows(2).map(|pair| pair[0]..pair[1]) {
            let mut locals = FxHashMap::default();
            range.for_each(|index| {
                tokens[index] = reader.tokens(progs.statements[index], &mut locals)
            });
        }
        let function = |row: &pegasus_progs::Function| {
            Some(Symbol { name: progs.string(row.name).to_vec(), kind: Kind::Function, part: 0 })
        };
        let fields = words_of(progs, whole_fields(progs).into_iter(), progs.entity_words as usize);
        let globals = named
            .into_iter()
            .zip(is_variable)
            .map(|(symbol, is_variable)| symbol.filter(|_| is_variable));
        Self {
            symbols: [progs.functions.iter().map(function).collect(), fields, globals.collect()],
            bodies: progs.functions.iter().map(body).collect(),
            tokens,
        }
    }

    pub(super) fn body(&self, function: usize) -> impl Iterator<Item = &Token> + Clone {
        self.tokens[self.bodies[function].clone()].iter().flatten()
    }

    /// A function's tokens, without saying which function, field or global each symbol is.
    pub(super) fn shape(&self, function: usize) -> Vec<Token> {
        let anonymous = |token: &Token| match *token {
            Token::Symbol(space, _) => Token::Symbol(space, 0),
            ref other => other.clone(),
        };
        self.body(function).map(anonymous).collect()
    }
}

struct Reader<'a> {
    progs: &'a Progs,
    is_variable: &'a [bool],
    named: &'a [Option<Symbol>],
}

impl Reader<'_> {
    fn tokens(&self, statement: Statement, locals: &mut FxHashMap<u16, usize>) -> Vec<Token> {
        let operands = statement.op.operands().into_iter().zip(statement.operands).enumerate();
        let operands = operands.filter_map(|(position, (role, offset))| {
            let next_local = locals.len();
            Some(match role {
                Operand::Unused => return None,
                Operand::Jump => Token::Jump(offset),
                _ if offset < RESERVED_GLOBALS => Token::Slot(offset),
                _ if !self.is_variable[usize::from(offset)] => {
                    self.constant(statement.op, position, role, offset.into())
                }
                _ if self.named[usize::from(offset)].is_some() => {
                    Token::Symbol(GLOBAL, offset.into())
                }
                _ => Token::Local(*locals.entry(offset).or_insert(next_local)),
            })
        });
        [Token::Op(statement.op)].into_iter().chain(operands).collect()
    }

    fn constant(&self, op: Op, position: usize, role: Operand, offset: usize) -> Token {
        let word = |part: usize| self.progs.globals.get(offset + part).copied().unwrap_or(0);
        let kind = match (op, position) {
            (Op::EqS | Op::NeS | Op::StoreS | Op::StorePS | Op::NotS, _) => Kind::String,
            (Op::StoreFnc | Op::StorePFnc | Op::EqFnc | Op::NeFnc | Op::NotFnc, _)
            | (Op::State, 1) => Kind::Function,
            _ if op.arguments().is_some() => Kind::Function,
            (_, 1) if (Op::LoadF..=Op::Address).contains(&op) => Kind::Field,
            (Op::StoreFld | Op::StorePFld, _) => Kind::Field,
            _ => match &self.named[offset] {
                Some(symbol) => symbol.kind,
                // No program computes with floats this small, so it is a string's offset.
                None if f32::from_bits(word(0)).is_subnormal() => Kind::String,
                None => Kind::Float,
            },
        };
        match kind {
            _ if role == Operand::Read(3) => Token::Number([0, 1, 2].map(word)),
            Kind::String => Token::Text(self.progs.string(word(0)).to_vec()),
            Kind::Function => Token::Symbol(FUNCTION, word(0)),
            Kind::Field => Token::Symbol(FIELD, word(0)),
            _ => Token::Number([word(0), 0, 0]),
        }
    }
}
