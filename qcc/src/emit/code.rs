//! One function's instructions: id's opcodes, on operands that have no address yet.

use crate::sources::Span;
use pegasus_progs::{Op, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Global,
    /// Parameters, then locals.
    Local,
    /// Values within one statement. None is alive across a backward jump.
    Temporary,
    Label,
}

/// An operand: the first word of a value, or a jump's target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub(crate) space: Space,
    pub(crate) index: u32,
}

/// Temporaries are this far apart, so that a vector's parts follow it as in any other space.
const TEMPORARY_STRIDE: u32 = 4;

impl Slot {
    /// For an unused operand. It reads as zero.
    pub(crate) const NULL: Self = Self::global(0);
    pub(crate) const RETURN: Self = Self::global(pegasus_progs::RETURN as u32);

    pub(crate) const fn global(index: u32) -> Self {
        Self { space: Space::Global, index }
    }

    pub(crate) fn parameter(number: usize) -> Self {
        Self::global(u32::from(pegasus_progs::PARAMETERS) + 3 * number as u32)
    }

    pub(crate) fn is_parameter(self) -> bool {
        let slots = pegasus_progs::PARAMETERS.into()..pegasus_progs::RESERVED_GLOBALS.into();
        self.space == Space::Global && slots.contains(&self.index)
    }

    pub(crate) fn plus(self, words: u32) -> Self {
        Self { index: self.index + words, ..self }
    }

    /// Which temporary this is, and which of its words.
    pub(super) fn temporary(self) -> Option<(usize, u32)> {
        let found = ((self.index / TEMPORARY_STRIDE) as usize, self.index % TEMPORARY_STRIDE);
        (self.space == Space::Temporary).then_some(found)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Label(u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub(super) op: Op,
    pub(super) operands: [Slot; 3],
    pub(super) span: Span,
    /// How many of the three words that a return copies mean anything.
    pub(super) returned: u8,
    /// The next [`Code::compact`] takes it out.
    pub(super) dropped: bool,
}

impl Instruction {
    /// Each operand that it reads, with its number of words.
    pub(super) fn reads(&self) -> impl Iterator<Item = (Slot, u32)> {
        self.operands.into_iter().zip(self.op.operands()).filter_map(|(slot, role)| match role {
            Operand::Read(words) => Some((slot, words.into())),
            Operand::Returned => Some((slot, self.returned.into())),
            _ => None,
        })
    }

    /// Which operand it writes, and how many words.
    pub(super) fn written(&self) -> Option<(usize, u32)> {
        match self.op.operands() {
            [_, Operand::Write(words), _] => Some((1, words.into())),
            [_, _, Operand::Write(words)] => Some((2, words.into())),
            _ => None,
        }
    }

    /// The label that it may jump to.
    pub(super) fn target(&self) -> Option<usize> {
        match self.op {
            Op::Goto => Some(self.operands[0].index as usize),
            Op::If | Op::IfNot => Some(self.operands[1].index as usize),
            _ => None,
        }
    }

    pub(super) fn is_copy(&self) -> bool {
        (Op::StoreF..=Op::StoreFnc).contains(&self.op)
    }

    pub(super) fn is_call(&self) -> bool {
        self.op.arguments().is_some()
    }

    pub(super) fn falls_through(&self) -> bool {
        !matches!(self.op, Op::Goto | Op::Return | Op::Done)
    }
}

/// A temporary's size, and where it is used.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Temporary {
    pub(super) words: u32,
    /// How many operands name it.
    pub(super) mentions: u32,
    pub(super) first: u32,
    pub(super) last: u32,
    /// A call runs while it is alive.
    pub(super) outlives_call: bool,
    calls_before: u32,
    /// Where it lies, in the frame or the scratch area.
    pub(super) offset: u32,
}

/// The function that is being built. Its vectors are kept from one function to the next.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// The instruction that each label stands before.
    pub(super) labels: Vec<u32>,
    pub(super) temporaries: Vec<Temporary>,
    pub(crate) local_words: u32,
    /// The source of the instructions that are added now.
    pub(crate) span: Span,
}

impl Code {
    pub(crate) fn clear(&mut self) {
        self.instructions.clear();
        self.labels.clear();
        self.temporaries.clear();
        self.local_words = 0;
    }

    pub(crate) fn len(&self) -> usize {
        self.instructions.len()
    }

    /// How much there is so far, for [`Self::forget_since`].
    pub(crate) fn mark(&self) -> (usize, usize) {
        (self.instructions.len(), self.labels.len())
    }

    pub(crate) fn forget_since(&mut self, (instructions, labels): (usize, usize)) {
        self.instructions.truncate(instructions);
        self.labels.truncate(labels);
    }

    pub(crate) fn push(&mut self, op: Op, operands: [Slot; 3]) {
        self.instructions.push(Instruction {
            op,
            operands,
            span: self.span,
            returned: 0,
            dropped: false,
        });
    }

    pub(crate) fn push_return(&mut self, value: Slot, words: u32) {
        self.push(Op::Return, [value, Slot::NULL, Slot::NULL]);
        self.instructions.last_mut().expect("just pushed").returned = words as u8;
    }

    pub(crate) fn temporary(&mut self, words: u32) -> Slot {
        let index = self.temporaries.len() as u32 * TEMPORARY_STRIDE;
        self.temporaries.push(Temporary { words, ..Temporary::default() });
        Slot { space: Space::Temporary, index }
    }

    pub(crate) fn local(&mut self, words: u32) -> Slot {
        let index = self.local_words;
        self.local_words += words;
        Slot { space: Space::Local, index }
    }

    pub(crate) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    /// Puts `label` before the next instruction.
    pub(crate) fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.len() as u32;
    }

    pub(crate) fn jump(&mut self, Label(index): Label) {
        self.push(Op::Goto, [Slot { space: Space::Label, index }, Slot::NULL, Slot::NULL]);
    }

    pub(crate) fn jump_if(&mut self, test: Slot, truth: bool, Label(index): Label) {
        let op = if truth { Op::If } else { Op::IfNot };
        self.push(op, [test, Slot { space: Space::Label, index }, Slot::NULL]);
    }

    /// Finds the first and last use of each temporary, and whether a call lies between them.
    pub(super) fn find_live_ranges(&mut self) {
        self.temporaries.iter_mut().for_each(|temporary| temporary.mentions = 0);
        let mut calls = 0;
        for (at, instruction) in (0..).zip(&self.instructions) {
            for slot in &instruction.operands {
                let Some((number, _)) = slot.temporary() else { continue };
                let temporary = &mut self.temporaries[number];
                if temporary.mentions == 0 {
                    (temporary.first, temporary.calls_before) = (at, calls);
                }
                temporary.mentions += 1;
                temporary.last = at;
                temporary.outlives_call = calls > temporary.calls_before;
            }
            calls += u32::from(instruction.is_call());
        }
    }

    /// Takes out the dropped instructions. A label on one moves to the next that is kept.
    pub(super) fn compact(&mut self) {
        if !self.labels.is_empty() {
            let mut kept = 0;
            let counted = self.instructions.iter().map(|instruction| {
                kept += u32::from(!instruction.dropped);
                kept - u32::from(!instruction.dropped)
            });
            let moved: Vec<u32> = counted.collect();
            self.labels.iter_mut().for_each(|label| *label = moved[*label as usize]);
        }
        self.instructions.retain(|instruction| !instruction.dropped);
    }
}
