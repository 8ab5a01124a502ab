//! Gives a function's operands their addresses, and adds its statements to the program.
//!
//! An engine saves a function's frame on entry and restores it on return. So all functions can
//! share one frame, save those that may read a local before they set it: these must find there what
//! they left, and get a frame of their own. A temporary needs saving only if it outlives a call, so
//! the others lie outside any frame.

use super::{Code, Image, Slot, Space};
use crate::sources::Sources;
use pegasus_progs::{Line, Statement};

/// Hands out offsets for values of one or three words, and takes them back.
#[derive(Default)]
struct Pool {
    words: u32,
    free: [smallvec::SmallVec<[u32; 8]>; 2],
}

impl Pool {
    fn take(&mut self, words: u32) -> u32 {
        self.free[usize::from(words > 1)].pop().unwrap_or_else(|| {
            self.words += words;
            self.words - words
        })
    }
}

/// Gives each temporary its offset, and returns the sizes of the scratch area and the frame.
fn place_temporaries(code: &mut Code) -> [u32; 2] {
    if code.temporaries.is_empty() {
        return [0, code.local_words];
    }
    code.find_live_ranges();

    let mut pools = [Pool::default(), Pool { words: code.local_words, ..Pool::default() }];
    for (at, instruction) in (0..).zip(&code.instructions) {
        // The result comes last among the operands, and is placed first: it must not lie on an input.
        for (number, _) in instruction.operands.iter().rev().filter_map(|slot| slot.temporary()) {
            let temporary = &mut code.temporaries[number];
            let pool = &mut pools[usize::from(temporary.outlives_call)];
            if temporary.first == at {
                temporary.offset = pool.take(temporary.words);
            }
            temporary.mentions -= 1;
            if temporary.mentions == 0 {
                pool.free[usize::from(temporary.words > 1)].push(temporary.offset);
            }
        }
    }
    pools.map(|pool| pool.words)
}

impl Image {
    /// A shared area of at least `words`. One that is too small is left to those who already use it.
    fn shared(&mut self, area: std::ops::Range<u32>, words: u32) -> std::ops::Range<u32> {
        if words as usize <= area.len() {
            return area;
        }
        let words = words.max(32).max(2 * area.len() as u32);
        let start = self.allocate(words).index;
        start..start + words
    }

    /// Makes `code` the body of a function, and gives the start of its frame; nothing if a jump is
    /// too long for its 16 bits.
    pub(crate) fn lay_out(
        &mut self,
        code: &mut Code,
        function: u32,
        shares_frame: bool,
        sources: &Sources,
    ) -> Option<Slot> {
        let [scratch_words, frame_words] = place_temporaries(code);
        self.scratch = self.shared(self.scratch.clone(), scratch_words);
        let frame = if shares_frame {
            self.shared_frame = self.shared(self.shared_frame.clone(), frame_words.max(1));
            self.shared_frame.start
        } else {
            self.allocate(frame_words).index
        };
        let entry = &mut self.progs.functions[function as usize];
        entry.first_statement = self.progs.statements.len() as i32;
        (entry.frame_start, entry.frame_words) = (frame, frame_words);

        let (mut fits, mut line) = (true, (Line::default(), 0..0));
        for (at, instruction) in (0..).zip(&code.instructions) {
            let mut operands = [0; 3];
            for (operand, slot) in operands.iter_mut().zip(instruction.operands) {
                let address = match (slot.space, slot.temporary()) {
                    (_, Some((number, part))) => {
                        let temporary = &code.temporaries[number];
                        (if temporary.outlives_call { frame } else { self.scratch.start })
                            + temporary.offset
                            + part
                    }
                    (Space::Local, _) => frame + slot.index,
                    (Space::Label, _) => {
                        let distance = code.labels[slot.index as usize].wrapping_sub(at);
                        fits &= i16::try_from(distance as i32).is_ok();
                        distance
                    }
                    _ => slot.index,
                };
                *operand = address as u16;
            }
            if !line.1.contains(&instruction.span.start) {
                line = sources.line_near(self.lines[self.lines.len() - 1], instruction.span.start);
            }
            self.lines.push(line.0);
            self.progs.statements.push(Statement { op: instruction.op, operands });
        }
        fits.then_some(Slot::global(frame))
    }
}
