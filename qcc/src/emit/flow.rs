//! What a function may do on some path: read a local that it has not set, or run off its end.

use super::{Code, Space};
use crate::sources::Span;

/// One bit for each word of locals. Words past these count as unset, and are not reported.
type WordSet = u128;

fn word_set(first: u32, words: u32) -> WordSet {
    WordSet::checked_shl((1 << words.min(WordSet::BITS - 1)) - 1, first).unwrap_or(0)
}

#[derive(Default)]
pub(crate) struct Flow {
    /// The first read of each word of locals that may come before any write.
    pub(crate) unset_reads: Vec<(u32, Span)>,
    /// Every local is written before it is read, so what the frame held before does not matter.
    pub(crate) sets_all_locals: bool,
    read: WordSet,
    /// It has a result, and may run off its end.
    pub(crate) lacks_result: bool,
}

impl Flow {
    pub(crate) fn reads(&self, first: u32, words: u32) -> bool {
        self.read & word_set(first, words) != 0
    }
}

impl Code {
    /// One pass is enough for loops, as no more is set at their head than at the jump back to it. If a
    /// `goto` or a `case` makes that untrue, nothing is assumed.
    pub(crate) fn flow(&self, parameter_words: u32, has_result: bool) -> Flow {
        let mut flow = Flow { sets_all_locals: true, ..Flow::default() };
        if self.local_words == 0 && !has_result {
            return flow;
        }
        // What is set on every path to here, and to each jump's target; nothing if no path leads there.
        let mut set = Some(word_set(0, parameter_words));
        let mut arriving = vec![None; if self.labels.is_empty() { 0 } else { self.len() }];
        let meet =
            |a: Option<WordSet>, b: Option<WordSet>| a.into_iter().chain(b).reduce(|a, b| a & b);
        let mut reported = 0;
        for (at, instruction) in self.instructions.iter().enumerate() {
            set = meet(set, arriving.get(at).copied().flatten());
            if let Some(here) = arriving.get_mut(at) {
                *here = set;
            }
            flow.lacks_result = has_result && set.is_some();
            let Some(now) = &mut set else { continue };
            if instruction.operands.iter().any(|slot| slot.space == Space::Local) {
                for (slot, words) in
                    instruction.reads().filter(|(slot, _)| slot.space == Space::Local)
                {
                    let read = word_set(slot.index, words);
                    if read & !*now & !reported != 0 {
                        flow.unset_reads.push((slot.index, instruction.span));
                        reported |= read;
                    }
                    flow.read |= read;
                }
                if let Some((operand, words)) = instruction.written()
                    && instruction.operands[operand].space == Space::Local
                {
                    *now |= word_set(instruction.operands[operand].index, words);
                }
            }
            if let Some(label) = instruction.target() {
                let there = &mut arriving[self.labels[label] as usize];
                let met = meet(*there, set);
                if self.labels[label] as usize <= at && met != *there {
                    return Flow { read: WordSet::MAX, ..Flow::default() };
                }
                *there = met;
            }
            set = set.filter(|_| instruction.falls_through());
        }
        flow.sets_all_locals = reported == 0 && self.local_words <= WordSet::BITS;
        flow
    }
}
