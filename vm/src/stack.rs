//! Entering and leaving functions. QuakeC's locals are globals, which a call saves and restores.
#![allow(unsafe_code)]

use crate::{Engine, Func, Intrinsic, Vm};
use pegasus_progs::{Function, MAX_PARAMETERS, PARAMETERS};

/// The most frames that id's engine holds.
#[doc(alias = "MAX_STACK_DEPTH")]
pub(crate) const CLASSIC_DEPTH: usize = 31;
/// The most words of locals that id's engine and QuakeSpasm hold, over all frames.
#[doc(alias = "LOCALSTACK_SIZE")]
const CLASSIC_LOCALS: usize = 2048;
/// The quick test of the stack adds this many words for each frame, so that [`CLASSIC_DEPTH`] frames
/// alone exceed [`CLASSIC_LOCALS`] and one comparison covers both limits. It also stands in for the
/// locals of compiled functions, which are not counted and are never more than this.
pub(crate) const SMALL_FRAME_WORDS: usize = CLASSIC_LOCALS / CLASSIC_DEPTH + 1;
/// Past this depth both engines have stopped, so the host is told no more.
const QUAKESPASM_DEPTH: usize = 63;

/// How deep calls may go.
const MAX_DEPTH: usize = 1024;
/// A program with huge frames gets less depth, so that its saved locals stay within this.
const MAX_SAVED_WORDS: usize = 1 << 24;

/// A function that is running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Frame {
    /// The function.
    pub function: Func,
    /// The statement that it is at.
    pub statement: u32,
}

/// What a call of a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Interpreted,
    /// Machine code runs it, once that has been made, unless the call is too deep or observed.
    #[cfg(feature = "jit")]
    Compiled,
    Host(u32),
    Pure(Intrinsic),
    /// A builtin, with its number, that the host does not have.
    Unbound(u32),
    Null,
}

/// A function, laid out for calling. Its frame and parameters lie within the globals.
#[derive(Clone)]
pub(crate) struct Routine {
    pub(crate) target: Target,
    pub(crate) entry: u32,
    frame_start: u32,
    frame_words: u32,

    /// The word of a parameter slot from which each of the frame's first words is copied, then 0.
    sources: [u8; 3 * MAX_PARAMETERS + 1],
}

impl Routine {
    pub(crate) fn foreign(target: Target) -> Self {
        Self { target, entry: 0, frame_start: 0, frame_words: 0, sources: [0; _] }
    }

    #[cfg(feature = "jit")]
    pub(crate) fn parameter_sources(&self) -> impl Iterator<Item = u32> {
        self.sources.iter().take_while(|&&source| source != 0).map(|&source| source.into())
    }

    /// `function` must be verified.
    pub(crate) fn of(function: &Function, engine: Engine) -> Self {
        let mut routine = Self {
            entry: function.first_statement as u32,
            frame_start: function.frame_start,
            frame_words: function.frame_words,
            ..Self::foreign(match engine {
                #[cfg(feature = "jit")]
                Engine::Jit => Target::Compiled,
                _ => Target::Interpreted,
            })
        };
        let slots = (PARAMETERS as u8..).step_by(3).zip(function.copied_parameters());
        for (word, source) in slots.flat_map(|(slot, &words)| slot..slot + words).enumerate() {
            routine.sources[word] = source;
        }
        routine
    }
}

pub(crate) struct Stack {
    /// As long as calls may be deep.
    pub(crate) frames: Vec<Frame>,
    pub(crate) depth: usize,
    /// The frames from this one up are all the interpreter's.
    pub(crate) first_interpreted: usize,
    /// The greatest depth and number of locals that the host has been told of.
    pub(crate) reported: (usize, usize),
    /// Its capacity holds the largest frame at every depth, so a call need not check for room.
    saved: Vec<u32>,
}

impl Stack {
    pub(crate) fn new(routines: &[Routine]) -> Self {
        let largest = routines.iter().map(|routine| routine.frame_words as usize).max();
        let largest = largest.unwrap_or(0).max(1);
        let depth = MAX_DEPTH.min(MAX_SAVED_WORDS / largest);
        let saved = Vec::with_capacity(depth * largest);
        Self {
            frames: vec![Frame::default(); depth],
            depth: 0,
            first_interpreted: 0,
            reported: (0, 0),
            saved,
        }
    }

    #[inline]
    pub(crate) fn frames(&self) -> &[Frame] {
        &self.frames[..self.depth]
    }

    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.depth >= self.frames.len()
    }

    /// A depth up to which frames of [`SMALL_FRAME_WORDS`] are within the classic limits.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub(crate) fn safe_depth(&self) -> usize {
        CLASSIC_LOCALS.saturating_sub(self.saved.len()) / SMALL_FRAME_WORDS
    }

    /// Whether one more frame is surely within the classic limits. If so, the stack is not full.
    #[inline(always)]
    pub(crate) fn is_shallow_with(&self, routine: &Routine) -> bool {
        self.saved.len() + routine.frame_words as usize + self.depth * SMALL_FRAME_WORDS
            <= CLASSIC_LOCALS
    }

    /// The innermost frame.
    ///
    /// # Safety
    /// There must be one.
    #[inline(always)]
    pub(crate) unsafe fn top(&mut self) -> &mut Frame {
        // SAFETY: the depth is at least 1, and never above the length.
        unsafe { self.frames.get_unchecked_mut(self.depth - 1) }
    }
}

/// Most frames are a few words, for which a call of `memcpy` costs more than the copy.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
unsafe fn copy_words(from: *const u32, to: *mut u32, count: usize) {
    // SAFETY: every access is to the first `count` words.
    unsafe {
        if count >= 4 {
            // The last four may overlap the others. In this form the loop is not unrolled.
            let (mut at, last) = (0, count - 4);
            loop {
                from.add(at).copy_to_nonoverlapping(to.add(at), 4);
                if at == last {
                    break;
                }
                at = last.min(at + 4);
            }
        } else if count > 0 {
            *to = *from;
            *to.add(count / 2) = *from.add(count / 2);
            *to.add(count - 1) = *from.add(count - 1);
        }
    }
}

impl Vm {
    /// The depth and the locals that a call of `function` will make, if either passes a classic
    /// limit by more than the host has been told.
    #[cold]
    pub(crate) fn new_stack_record(&mut self, function: Func) -> Option<(usize, usize)> {
        let words = |function: Func| self.routines[function.0 as usize].frame_words as usize;
        let depth = self.stack.depth + 1;
        if depth > QUAKESPASM_DEPTH + 1 {
            return None;
        }
        let locals = self.stack().iter().fold(words(function), |sum, at| sum + words(at.function));
        let (deepest, most) = self.stack.reported;
        (depth > deepest.max(CLASSIC_DEPTH) || locals > most.max(CLASSIC_LOCALS)).then(|| {
            self.stack.reported = (depth.max(deepest), locals.max(most));
            (depth, locals)
        })
    }

    /// What a global will hold once the frames above `frame` have restored their locals.
    pub(crate) fn word_in_frame(&self, frame: usize, word: usize) -> Option<u32> {
        if !(self.stack.first_interpreted..self.stack.depth).contains(&frame) {
            return None;
        }
        let (mut value, mut saved) = (*self.globals.get(word)?, &self.stack.saved[..]);
        for deeper in self.stack()[frame + 1..].iter().rev() {
            let routine = &self.routines[deeper.function.0 as usize];
            let locals;
            (saved, locals) = saved.split_at(saved.len() - routine.frame_words as usize);
            value = *locals.get(word.wrapping_sub(routine.frame_start as usize)).unwrap_or(&value);
        }
        Some(value)
    }

    /// Pushes a frame, saves its locals and copies its parameters. Returns its first statement.
    ///
    /// # Safety
    /// The function must exist, and the stack must not be full. `globals` must be this
    /// machine's; the interpreter has them in a register.
    #[inline(always)]
    pub(crate) unsafe fn push_frame(&mut self, globals: *mut u32, function: Func) -> usize {
        // SAFETY: see the promises of `Routine` and `Stack::saved`.
        unsafe {
            let routine = self.routines.get_unchecked(function.0 as usize);
            let saved = &mut self.stack.saved;
            let (frame, words) = (globals.add(routine.frame_start as usize), routine.frame_words);
            let used = saved.len();
            copy_words(frame, saved.as_mut_ptr().add(used), words as usize);
            saved.set_len(used + words as usize);
            let (mut source, mut to) = (routine.sources.as_ptr(), frame);
            while *source != 0 {
                *to = *globals.add((*source).into());
                (source, to) = (source.add(1), to.add(1));
            }
            self.stack.depth += 1;
            *self.stack.top() = Frame { function, statement: routine.entry };
            routine.entry as usize
        }
    }

    /// Restores the innermost frame's locals, and pops it.
    ///
    /// # Safety
    /// That frame must be from [`Self::push_frame`], and `globals` this machine's.
    #[inline(always)]
    pub(crate) unsafe fn pop_frame(&mut self, globals: *mut u32) {
        // SAFETY: this undoes what `push_frame` did.
        unsafe {
            let routine = self.routines.get_unchecked(self.stack.top().function.0 as usize);
            let frame = globals.add(routine.frame_start as usize);
            let (saved, words) = (&mut self.stack.saved, routine.frame_words as usize);
            let used = saved.len() - words;
            copy_words(saved.as_ptr().add(used), frame, words);
            saved.set_len(used);
            self.stack.depth -= 1;
        }
    }
}
