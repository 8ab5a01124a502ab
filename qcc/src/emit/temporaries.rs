//! Copy elimination: a result goes straight to where it is wanted, and not by a temporary.
//!
//! Every store to a local, a global or a parameter slot stays: a short call reads the slots that an
//! earlier one filled, and a recursive call reads its caller's locals.

use super::{Code, Slot};

impl Code {
    pub(super) fn bypass_temporaries(&mut self) {
        if self.temporaries.is_empty() {
            return;
        }
        self.find_live_ranges();
        // Instructions from here on run in a row, with no call, jump or label among them.
        let mut straight_from = 0;
        let mut labelled = vec![false; if self.labels.is_empty() { 0 } else { self.len() }];
        self.labels.iter().for_each(|&at| labelled[at as usize] = true);
        for at in 0..self.len() {
            if labelled.get(at) == Some(&true) {
                straight_from = at;
            }
            let instruction = self.instructions[at];
            if instruction.operands[0].is_parameter() {
                // It copies an `__inout` argument back, so no slot may be filled before it.
                straight_from = at + 1;
            } else if instruction.is_copy() {
                self.read_result_in_place(at);
                self.write_in_place(at, straight_from);
            } else if instruction.is_call() || instruction.target().is_some() {
                straight_from = at + 1;
            }
        }
        self.compact();
    }

    /// `t = RETURN` is needless if no other call comes before the last use of `t`.
    fn read_result_in_place(&mut self, at: usize) {
        let [from, to, _] = self.instructions[at].operands;
        let Some((number, 0)) = to.temporary().filter(|_| from == Slot::RETURN) else { return };
        let temporary = self.temporaries[number];
        if temporary.outlives_call || temporary.first as usize != at {
            return;
        }
        let later = &mut self.instructions[at + 1..temporary.last as usize + 1];
        let is_it = |slot: Slot| slot.temporary().is_some_and(|(other, _)| other == number);
        if later
            .iter()
            .any(|user| user.written().is_some_and(|(operand, _)| is_it(user.operands[operand])))
        {
            return;
        }
        for slot in
            later.iter_mut().flat_map(|user| &mut user.operands).filter(|slot| is_it(**slot))
        {
            *slot = Slot::RETURN.plus(slot.index - to.index);
        }
        self.instructions[at].dropped = true;
    }

    /// `t = a + b; x = t` becomes `x = a + b`.
    fn write_in_place(&mut self, at: usize, straight_from: usize) {
        let copy = self.instructions[at];
        let [from, to, _] = copy.operands;
        let Some((number, 0)) = from.temporary() else { return };
        let temporary = self.temporaries[number];
        let made_at = temporary.first as usize;
        // Nothing in a straight run reads a parameter slot, so that may be filled early.
        let in_reach = made_at >= straight_from && (made_at + 1 == at || to.is_parameter());
        let maker = &mut self.instructions[made_at];
        let Some((operand, words)) = maker.written() else { return };
        // Engines compute a vector a part at a time, so `v = v * v_x` needs its temporary.
        let clobbers = |(read, count): (Slot, u32)| {
            let overlaps = read.index < to.index + words && to.index < read.index + count;
            words > 1 && read.space == to.space && overlaps && (read, count) != (to, words)
        };
        let whole = maker.operands[operand] == from && copy.written() == Some((1, words));
        if temporary.mentions == 2 && in_reach && whole && !maker.reads().any(clobbers) {
            maker.operands[operand] = to;
            self.instructions[at].dropped = true;
            if let Some((next, _)) = to.temporary() {
                self.temporaries[next].first = self.temporaries[next].first.min(made_at as u32);
            }
        }
    }
}
