//! Shortens jumps and drops code that cannot run.

use super::code::Instruction;
use super::{Code, Space};
use pegasus_progs::Op;

/// How far a chain of jumps is followed. It may be a loop.
const MAX_HOPS: usize = 8;

fn opposite(op: Op) -> Op {
    if op == Op::If { Op::IfNot } else { Op::If }
}

/// Whether the result is never -0, which `IF` takes for true and `NOT_F` for false.
fn has_one_zero(op: Op) -> bool {
    [Op::EqF..=Op::Gt, Op::NotF..=Op::NotFnc, Op::And..=Op::BitOr]
        .iter()
        .any(|ops| ops.contains(&op))
}

impl Code {
    pub(super) fn simplify_jumps(&mut self) {
        if self.labels.is_empty() {
            return;
        }
        self.find_live_ranges();
        let mut labelled = vec![false; self.len()];
        self.labels.iter().for_each(|&at| labelled[at as usize] = true);
        for at in 0..self.len() {
            if matches!(self.instructions[at].op, Op::If | Op::IfNot) {
                if !labelled[at] {
                    self.test_without_not(at, &labelled);
                }
                if !labelled[at + 1] {
                    self.jump_instead_of_skipping(at);
                }
            }
        }
        self.compact();
        for at in 0..self.len() {
            self.follow_chain(at);
        }
    }

    /// `t = !x; IFNOT t` becomes `IF x`, where the two agree on what zero is.
    fn test_without_not(&mut self, at: usize, labelled: &[bool]) {
        let maker = |user: usize| {
            let (number, _) = self.instructions[user].operands[0].temporary()?;
            let temporary = self.temporaries[number];
            let is_only = temporary.mentions == 2 && temporary.first as usize + 1 == user;
            (is_only && !labelled[user]).then(|| self.instructions[user - 1])
        };
        let Some(not) = maker(at) else { return };
        if matches!(not.op, Op::NotEnt | Op::NotFnc)
            || not.op == Op::NotF && maker(at - 1).is_some_and(|maker| has_one_zero(maker.op))
        {
            let test = &mut self.instructions[at];
            (test.op, test.operands[0]) = (opposite(test.op), not.operands[0]);
            self.instructions[at - 1].dropped = true;
        }
    }

    /// `IFNOT x, over; GOTO far; over:` becomes `IF x, far`.
    fn jump_instead_of_skipping(&mut self, at: usize) {
        let [test, jump] =
            self.instructions.get_disjoint_mut([at, at + 1]).expect("DONE comes last");
        if jump.op == Op::Goto && self.labels[test.operands[1].index as usize] as usize == at + 2 {
            (test.op, test.operands[1]) = (opposite(test.op), jump.operands[0]);
            jump.dropped = true;
        }
    }

    /// A jump to a jump goes to the end of the chain, and a jump to a return is that return.
    fn follow_chain(&mut self, at: usize) {
        for _ in 0..MAX_HOPS {
            let Some(label) = self.instructions[at].target() else { return };
            let there = self.instructions[self.labels[label] as usize];
            let jump = &mut self.instructions[at];
            match (jump.op, there.op) {
                (Op::Goto, Op::Goto) => jump.operands[0] = there.operands[0],
                (_, Op::Goto) => jump.operands[1] = there.operands[0],
                (Op::Goto, Op::Return | Op::Done)
                    if there.operands[0].space != Space::Temporary =>
                {
                    *jump = Instruction { op: Op::Return, span: jump.span, ..there };
                }
                _ => return,
            }
        }
    }

    /// The final `DONE` stays, as tools find a function's end by it.
    pub(super) fn drop_unreachable(&mut self) {
        let last = self.len() - 1;
        self.instructions[..last].iter_mut().for_each(|instruction| instruction.dropped = true);
        let (mut waiting, mut next) = (Vec::new(), Some(0));
        while let Some(at) = next.take().or_else(|| waiting.pop()) {
            let instruction = &mut self.instructions[at];
            if std::mem::take(&mut instruction.dropped) {
                waiting.extend(instruction.target().map(|label| self.labels[label] as usize));
                next = instruction.falls_through().then_some(at + 1);
            }
        }
        // Going backwards, `following` is the next instruction that is kept.
        let mut following = last;
        for at in (0..last).rev() {
            let instruction = &mut self.instructions[at];
            let lands = instruction.target().map(|label| self.labels[label] as usize);
            let ends_anyway =
                instruction.op == Op::Return && instruction.returned == 0 && following == last;
            instruction.dropped |=
                ends_anyway || lands.is_some_and(|lands| at < lands && lands <= following);
            following = if instruction.dropped { following } else { at };
        }
        self.compact();
    }
}
