//! The program as it grows: globals, strings, names and functions.

use super::{Slot, Words};
use crate::limits::MAX_WORDS;
use crate::names::{Name, Names};
use pegasus_progs::{Function, Kind, Line, Op, Progs, RESERVED_GLOBALS, Statement};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What the compiler may assume of a global word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mutability {
    Variable,
    /// It may change, but other initialisers may use its first value.
    Initialised,
    Constant,
}

pub(crate) struct Image {
    pub(crate) progs: Progs,
    pub(super) lines: Vec<Line>,
    /// For each global word.
    pub(crate) mutability: Vec<Mutability>,
    /// The global that holds each literal, by its words and their number.
    literals: FxHashMap<(Words, u32), Slot>,
    /// By name, its offset in the string table, or 0.
    strings: Vec<u32>,
    /// Where the frames that functions share lie, and the temporaries that no call outlives.
    pub(super) shared_frame: Range<u32>,
    pub(super) scratch: Range<u32>,
}

impl Image {
    pub(crate) fn new(names: &Names) -> Self {
        let progs = Progs {
            statements: vec![Statement { op: Op::Done, operands: [0; 3] }],
            functions: vec![Function::default()],
            // The null string. An empty literal comes later, as `if ("")` is true.
            strings: vec![0],
            ..Progs::default()
        };
        let mut image = Self {
            progs,
            lines: vec![Line::default()],
            mutability: Vec::new(),
            literals: FxHashMap::default(),
            strings: vec![0; names.len()],
            shared_frame: 0..0,
            scratch: 0..0,
        };
        image.allocate(RESERVED_GLOBALS.into());
        // Engines skip the first entry of each table of names.
        image.name_global(Kind::Void, false, 0, 0);
        image.progs.field_defs.clone_from(&image.progs.global_defs);
        image
    }

    /// Adds variable globals that start at zero. The caller checks [`Self::is_full`] in good time.
    pub(crate) fn allocate(&mut self, words: u32) -> Slot {
        let first = self.progs.globals.len();
        self.progs.globals.resize(first + words as usize, 0);
        self.mutability.resize(first + words as usize, Mutability::Variable);
        Slot::global(first as u32)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.progs.globals.len() + 2 > MAX_WORDS as usize
    }

    pub(crate) fn literal(&mut self, value: Words, words: u32) -> Slot {
        if let Some(&slot) = self.literals.get(&(value, words)) {
            return slot;
        }
        let slot = self.allocate(words);
        self.set(slot, &value[..words as usize]);
        self.mutability[slot.index as usize..].fill(Mutability::Constant);
        self.literals.insert((value, words), slot);
        slot
    }

    /// Sets the first value of some globals.
    pub(crate) fn set(&mut self, first: Slot, words: &[u32]) {
        self.progs.globals[first.index as usize..][..words.len()].copy_from_slice(words);
    }

    pub(crate) fn string(&mut self, name: Name, names: &Names) -> u32 {
        if self.strings[name.index()] == 0 {
            self.strings[name.index()] = self.add_string(names.text(name));
        }
        self.strings[name.index()]
    }

    pub(crate) fn add_string(&mut self, text: &[u8]) -> u32 {
        let offset = self.progs.strings.len() as u32;
        self.progs.strings.extend_from_slice(text);
        self.progs.strings.push(0);
        offset
    }

    pub(crate) fn name_global(&mut self, kind: Kind, saved: bool, offset: u32, name: u32) {
        self.progs.global_defs.push(pegasus_progs::Def {
            kind,
            saved,
            offset: offset as u16,
            name,
        });
    }

    pub(crate) fn finish(mut self) -> (Progs, Vec<Line>) {
        // A return copies three words, whatever its type.
        self.allocate(2);
        if self.progs.entity_words == 0 {
            self.progs.field_defs.clear();
        }
        self.progs.crc = self.progs.header_crc();
        (self.progs, self.lines)
    }
}
