//! Finds which reads of a word must load it, and which writes must store it.
//!
//! A word is *held* where every path has read or written it since the last call that could change
//! it; a read of a held word takes it from a register. A write is stored only if some path leads,
//! with no other write, to a load of the word or to a call or return that might show it to others.

use super::facts::{Fact, Facts};
use super::graph::{Graph, Node, Word, Work, operand_words};
use pegasus_progs::{Op, Operand, PARAMETERS, RETURN};
use rustc_hash::FxHashMap;

/// A function that uses more variables, or needs more passes, is left to the interpreter.
const MAX_WORDS: usize = 512;
const MAX_PASSES: usize = 24;

/// A set of a function's words, by their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Set([u64; MAX_WORDS / 64]);

impl Set {
    const ALL: Self = Self([u64::MAX; _]);

    pub(super) fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 != 0
    }

    pub(super) fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }
}

/// What one node does with words.
#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    reads: Set,
    writes: Set,
    /// The words that are held as it starts.
    pub(super) held: Set,
    /// The writes that must be stored.
    pub(super) stores: Set,
}

impl Effect {
    fn loads(&self) -> Set {
        self.reads.without(self.held)
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// The variables that the function uses, by number.
    pub(super) words: Vec<Word>,
    pub(super) numbers: FxHashMap<Word, usize>,
    /// One for each node.
    pub(super) effects: Vec<Effect>,
    /// The words of its frame that it must save and restore.
    pub(super) saved: Vec<u32>,
}

/// The globals that a function may read from memory.
pub(super) fn loaded_words(graph: &Graph, facts: &Facts) -> Option<Vec<u32>> {
    let plan = Plan::with_loads(graph, facts)?;
    let loaded = plan.effects.iter().fold(Set::default(), |all, effect| all.or(effect.loads()));
    let numbers = (0..plan.words.len()).filter(|&number| loaded.contains(number));
    Some(numbers.map(|number| plan.words[number].offset).collect())
}

/// Repeats a pass until it says that it changed nothing.
fn settle(mut pass: impl FnMut() -> bool) -> Option<()> {
    (0..MAX_PASSES).any(|_| !pass()).then_some(())
}

impl Plan {
    pub(super) fn new(graph: &Graph, facts: &Facts) -> Option<Self> {
        let mut plan = Self::with_loads(graph, facts)?;
        plan.find_stores(graph, facts)?;
        plan.find_saved(graph, facts);
        Some(plan)
    }

    fn with_loads(graph: &Graph, facts: &Facts) -> Option<Self> {
        let mut plan = Self::default();
        plan.effects =
            graph.nodes.iter().map(|node| plan.effect(graph, node)).collect::<Option<_>>()?;
        let volatile = plan.select(facts, |_, fact| fact.is_volatile);
        plan.effects[0].held = Set::default();
        settle(|| {
            let mut changed = false;
            for (at, node) in graph.nodes.iter().enumerate() {
                let Effect { reads, writes, held, .. } = plan.effects[at];
                let held = held.or(reads).or(writes);
                let held = if node.work == Work::Call { held.without(volatile) } else { held };
                for next in node.successors.into_iter().flatten() {
                    let before = plan.effects[next].held;
                    plan.effects[next].held = before.and(held);
                    changed |= next <= at && before != before.and(held);
                }
            }
            changed
        })?;
        Some(plan)
    }

    fn effect(&mut self, graph: &Graph, node: &Node) -> Option<Effect> {
        let mut effect = Effect { held: Set::ALL, ..Effect::default() };
        let statement = graph.statements()[node.statement];
        let mut note = |set: &mut Set, word: Word| {
            if graph.constant(word).is_none() {
                let number = *self.numbers.entry(word).or_insert_with(|| {
                    self.words.push(word);
                    self.words.len() - 1
                });
                (number < MAX_WORDS).then(|| set.insert(number))?;
            }
            Some(())
        };
        if node.work == Work::Enter {
            for (from, to) in graph.entry_copies(node.scope) {
                note(&mut effect.reads, from)?;
                note(&mut effect.writes, to)?;
            }
            return Some(effect);
        }
        if node.work == Work::Call {
            for word in graph.spilled_words(node.scope) {
                note(&mut effect.reads, word)?;
            }
        }
        let run = |start: u16, words: usize| u32::from(start)..u32::from(start) + words as u32;
        let (reads, writes) = match (node.work, statement.op, graph.vm.options.state) {
            (Work::Intrinsic(pure), ..) => {
                ([run(PARAMETERS, pure.reads()), 0..0], run(RETURN, pure.writes()))
            }
            (_, Op::Done | Op::Return, _) => ([0..0, 0..0], run(RETURN, 3)),
            (_, Op::State, Some(state)) => {
                ([run(state.self_global, 1), run(state.time_global, 1)], 0..0)
            }
            _ => ([0..0, 0..0], 0..0),
        };
        let is_write = |role| matches!(role, Operand::Write(_));
        for offset in
            operand_words(statement, |role| !is_write(role)).chain(reads.into_iter().flatten())
        {
            note(&mut effect.reads, graph.word(node.scope, offset))?;
        }
        for offset in operand_words(statement, is_write).chain(writes) {
            note(&mut effect.writes, graph.word(node.scope, offset))?;
        }
        Some(effect)
    }

    fn select(&self, facts: &Facts, wanted: impl Fn(Word, Fact) -> bool) -> Set {
        let mut set = Set::default();
        for (number, &word) in self.words.iter().enumerate() {
            if wanted(word, facts[word]) {
                set.insert(number);
            }
        }
        set
    }

    fn find_stores(&mut self, graph: &Graph, facts: &Facts) -> Option<()> {
        let frame = graph.function(0).frame();
        let shared = self.select(facts, |_, fact| fact.is_shared);
        let public = self.select(facts, |_, fact| fact.is_public);
        let lasting = shared.without(self.select(facts, |word, _| frame.contains(&word.offset)));
        // The words whose memory may yet be read, as each node starts.
        let mut wanted = vec![Set::default(); graph.nodes.len()];
        settle(|| {
            let mut changed = false;
            for (at, node) in graph.nodes.iter().enumerate().rev() {
                let later = node.successors.into_iter().flatten().map(|next| wanted[next]);
                let later = later.reduce(Set::or).unwrap_or(lasting);
                let later = if node.work == Work::Call { later.or(shared) } else { later };
                let effect = &mut self.effects[at];
                effect.stores = effect.writes.and(later.or(public)).and(shared);
                let now = later.without(effect.writes).or(effect.loads());
                changed |= std::mem::replace(&mut wanted[at], now) != now;
            }
            changed
        })
    }

    fn find_saved(&mut self, graph: &Graph, facts: &Facts) {
        let frame = graph.function(0).frame();
        let stored = self.effects.iter().fold(Set::default(), |all, effect| all.or(effect.stores));
        let calls = graph.nodes.iter().any(|node| node.work == Work::Call);
        let may_change = |&offset: &u32| {
            let word = Word::global(offset);
            let is_stored = self.numbers.get(&word).is_some_and(|&number| stored.contains(number));
            is_stored || (calls && facts[word].is_shared && facts[word].is_volatile)
        };
        self.saved = frame.filter(may_change).collect();
    }
}
