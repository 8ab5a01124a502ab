//! Which function, field and global of one version is which of the other, and which code has changed.
//!
//! Names are trusted first. What is left is matched by its use in functions that are otherwise the
//! same, then by its own code, and last by its place in the source.

use super::code::{Code, FUNCTION, Symbol, Token};
use pegasus_progs::Line;
use pegasus_vm::Program;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};

pub(super) struct Matching {
    /// The old version's and the new one's, as are all pairs here.
    pub(super) code: [Code; 2],
    /// For each version and kind of thing, the other version's number or offset of it.
    counterparts: [[Vec<Option<u32>>; 3]; 2],
    /// For each statement, whether its line has changed.
    pub(super) is_changed: [Vec<bool>; 2],
}

impl Matching {
    pub(super) fn new(programs: [&Program; 2]) -> Self {
        let code = programs.map(|program| Code::new(program.progs()));
        let mut matching = Self {
            counterparts: code
                .each_ref()
                .map(|code| code.symbols.each_ref().map(|all| vec![None; all.len()])),
            is_changed: code.each_ref().map(|code| vec![false; code.tokens.len()]),
            code,
        };
        // If only names differ, even ones that have been swapped are no difference.
        if matching.code[0].tokens != matching.code[1].tokens
            || matching.code[0].bodies != matching.code[1].bodies
        {
            (0..3).for_each(|space| {
                matching.pair_by(space, |code, index| {
                    Some(code.symbols[space][index].as_ref()?.name.clone())
                })
            });
            matching.pair_by_use();
            matching.pair_by(FUNCTION, |code, index| {
                Some(code.shape(index)).filter(|shape| !shape.is_empty())
            });
            matching.pair_by_use();
        } else {
            (0..3).for_each(|space| matching.pair_by(space, |_, index| Some(index)));
        }
        (0..3).for_each(|space| matching.pair_by_place(space));
        for version in 0..2 {
            matching.is_changed[version] = matching.changes(version, programs);
        }
        matching
    }

    /// The other version's number or offset for one of `version`'s.
    pub(super) fn counterpart(&self, version: usize, space: usize, index: u32) -> Option<u32> {
        *self.counterparts[version][space].get(index as usize)?
    }

    /// Pairs two, if both are free and of one type.
    fn pair(&mut self, space: usize, indices: [usize; 2]) -> bool {
        let free = |version: usize| {
            let Symbol { kind, part, .. } =
                self.code[version].symbols[space].get(indices[version])?.as_ref()?;
            self.counterparts[version][space][indices[version]].is_none().then_some((*kind, *part))
        };
        let fits = free(0).is_some() && free(0) == free(1);
        for version in (0..2).filter(|_| fits) {
            self.counterparts[version][space][indices[version]] = Some(indices[1 - version] as u32);
        }
        fits
    }

    /// Pairs the free ones that have the same key, in order.
    fn pair_by<K: Eq + std::hash::Hash>(
        &mut self,
        space: usize,
        key: impl Fn(&Code, usize) -> Option<K>,
    ) {
        let [old, new] = [0, 1].map(|version| {
            let free = self.counterparts[version][space]
                .iter()
                .enumerate()
                .filter(|(_, other)| other.is_none());
            free.filter_map(|(index, _)| Some((key(&self.code[version], index)?, index)))
                .collect::<Vec<_>>()
        });
        let mut waiting = FxHashMap::<K, VecDeque<usize>>::default();
        new.into_iter().for_each(|(key, index)| waiting.entry(key).or_default().push_back(index));
        for (key, index) in old {
            if let Some(other) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                self.pair(space, [index, other]);
            }
        }
    }

    fn pair_by_use(&mut self) {
        let mut functions: Vec<_> = (0..self.code[0].bodies.len() as u32).collect();
        while let Some(old) = functions.pop() {
            let Some(new) = self.counterpart(0, FUNCTION, old) else { continue };
            let ([old_code, new_code], [old, new]) = (&self.code, [old as usize, new as usize]);
            if old_code.shape(old) != new_code.shape(new) {
                continue;
            }
            let symbols =
                old_code.body(old).zip(new_code.body(new)).filter_map(|tokens| match tokens {
                    (&Token::Symbol(space, old), &Token::Symbol(_, new)) => Some((space, old, new)),
                    _ => None,
                });
            for (space, old, new) in symbols.collect::<Vec<_>>() {
                if self.pair(space, [old as usize, new as usize]) && space == FUNCTION {
                    functions.push(old);
                }
            }
        }
    }

    /// Pairs the free ones that follow a pair.
    fn pair_by_place(&mut self, space: usize) {
        let [old, new] = self.code.each_ref().map(|code| {
            let named =
                code.symbols[space].iter().enumerate().filter(|(_, symbol)| symbol.is_some());
            named.map(|(index, _)| index).collect::<Vec<_>>()
        });
        for pair in old.windows(2) {
            if let Some(before) = self.counterparts[0][space][pair[0]]
                && let Some(&next) = new.get(new.partition_point(|&index| index <= before as usize))
            {
                self.pair(space, [pair[1], next]);
            }
        }
    }

    /// A token of `version` as the old version would have it.
    fn as_old(&self, version: usize, token: &Token) -> Token {
        match *token {
            Token::Symbol(space, index) if version == 1 => {
                Token::Symbol(space, self.counterpart(1, space, index).unwrap_or(u32::MAX))
            }
            ref other => other.clone(),
        }
    }

    fn changes(&self, version: usize, programs: [&Program; 2]) -> Vec<bool> {
        let mut is_changed = vec![false; self.code[version].tokens.len()];
        for (function, body) in self.code[version].bodies.iter().enumerate() {
            let Some(other) = self.counterpart(version, FUNCTION, function as u32) else {
                is_changed[body.clone()].fill(true);
                continue;
            };
            let sides = [(version, function), (1 - version, other as usize)];
            let [own, other] = sides.map(|(version, function)| {
                self.code[version].body(function).map(move |token| self.as_old(version, token))
            });
            if own.eq(other) {
                continue;
            }
            // One edit renumbers the locals and stretches the jumps of other lines, so these are left out.
            let [own, other] =
                sides.map(|(version, function)| self.lines(version, function, programs[version]));
            let mut changed = unpaired(&own, &other, |line| &line.tokens);
            if changed.is_empty() && own.len() == other.len() {
                changed = unpaired(&own, &other, |line| &line.text);
            }
            changed
                .iter()
                .flat_map(|line| &line.statements)
                .for_each(|&statement| is_changed[statement] = true);
        }
        is_changed
    }

    /// Without the source, each statement is a line of its own.
    fn lines(&self, version: usize, function: usize, program: &Program) -> Vec<SourceLine> {
        let (code, source) = (&self.code[version], program.source());
        let mut lines = BTreeMap::<Line, SourceLine>::new();
        for statement in code.bodies[function].clone() {
            let place = source
                .lines
                .get(statement)
                .copied()
                .unwrap_or(Line { file: 0, number: statement as u32 });
            let line = lines.entry(place).or_insert_with(|| {
                let frame = pegasus_vm::Frame { statement: statement as u32, ..Default::default() };
                SourceLine {
                    text: program.locate(frame).line.unwrap_or_default().1,
                    ..SourceLine::default()
                }
            });
            line.statements.push(statement);
            let tokens = code.tokens[statement]
                .iter()
                .filter(|token| !matches!(token, Token::Local(_) | Token::Jump(_)));
            line.tokens.extend(tokens.map(|token| self.as_old(version, token)));
        }
        lines.into_values().collect()
    }
}

#[derive(Default)]
struct SourceLine {
    statements: Vec<usize>,
    tokens: Vec<Token>,
    text: String,
}

/// The lines of `own` that have no equal in `other`. Equal ends go first, so that of several equal
/// lines the right one is left.
fn unpaired<'a, K: PartialEq>(
    own: &'a [SourceLine],
    other: &'a [SourceLine],
    key: impl Fn(&'a SourceLine) -> K,
) -> Vec<&'a SourceLine> {
    let is_equal = |&(a, b): &(&'a SourceLine, &'a SourceLine)| key(a) == key(b);
    let head = own.iter().zip(other).take_while(is_equal).count();
    let tail =
        own[head..].iter().rev().zip(other[head..].iter().rev()).take_while(is_equal).count();
    let (own, mut other) =
        (&own[head..own.len() - tail], other[head..other.len() - tail].iter().collect::<Vec<_>>());
    let mut is_unpaired = |line: &&'a SourceLine| {
        other.iter().position(|&them| key(them) == key(line)).map(|at| other.remove(at)).is_none()
    };
    let left: Vec<_> = own.iter().filter(&mut is_unpaired).collect();
    // The same lines in another order have all changed.
    if left.is_empty() && other.is_empty() { own.iter().collect() } else { left }
}
