//! Copies of a machine's state, which share whatever has not changed between them.

use crate::memory::Entities;
use crate::strings::SavedStrings;
use crate::{Fault, Program, Vm};
use std::sync::Arc;

/// Smaller pages share more, and cost more to count references to. An entity of id's game is 195 words.
const PAGE_WORDS: usize = 128;

/// All that a [`Vm`] computes from: globals, entities, made strings, the list of changed entities
/// and the statement count. Compiled code, observers and coverage are not part of it.
///
/// Cloning one is cheap, and it can be restored into any machine of the same program.
#[derive(Clone)]
pub struct Snapshot(Arc<State>);

struct State {
    program: Arc<Program>,
    globals: Pages,
    entities: Pages,
    entity_count: usize,
    first_writable: usize,
    changed_entities: Vec<u32>,
    strings: SavedStrings,
    statements: u64,
}

type Page = Arc<[u32; PAGE_WORDS]>;

/// A copy of some words, cut into pages. The last is filled up with zeros.
struct Pages(Box<[Page]>);

impl Pages {
    /// Takes over each page of `earlier` that still holds the same words. Only those that
    /// `may_differ` are compared.
    fn copy(words: &[u32], earlier: Option<&Self>, may_differ: impl Fn(usize) -> bool) -> Self {
        let earlier = earlier.map_or(&[][..], |pages| &pages.0);
        let copy = |(index, words): (usize, &[u32])| match earlier.get(index) {
            Some(page) if !may_differ(index) || page[..words.len()] == *words => page.clone(),
            _ => {
                let mut page = [0; PAGE_WORDS];
                page[..words.len()].copy_from_slice(words);
                Arc::new(page)
            }
        };
        Self(words.chunks(PAGE_WORDS).enumerate().map(copy).collect())
    }
}

impl Entities {
    /// For each page, whether it may have been written to since this was last asked.
    fn take_written_pages(&self) -> Vec<bool> {
        let mut written = vec![false; self.words.len().div_ceil(PAGE_WORDS)];
        for entity in (0..self.count).filter(|&at| self.changes.take_written_since_snapshot(at)) {
            let words = entity * self.stride..(entity + 1) * self.stride;
            written[words.start / PAGE_WORDS..words.end.div_ceil(PAGE_WORDS)].fill(true);
        }
        written
    }

    /// Copies only the pages that differ from those of the `last` snapshot or have been written to.
    fn restore(&mut self, state: &State, last: Option<&State>) {
        (self.count, self.first_writable) = (state.entity_count, state.first_writable);
        self.words.resize(self.count * self.stride, 0);
        self.changes.restore(self.count, &state.changed_entities);
        let (written, last) = (self.take_written_pages(), last.map(|last| &last.entities.0));
        let pages = self.words.chunks_mut(PAGE_WORDS).zip(&state.entities.0).enumerate();
        for (index, (words, page)) in pages {
            let last = last.and_then(|pages| pages.get(index));
            if written[index] || !last.is_some_and(|last| Arc::ptr_eq(last, page)) {
                words.copy_from_slice(&page[..words.len()]);
                let start = index * PAGE_WORDS;
                let entities = start / self.stride..(start + words.len()).div_ceil(self.stride);
                entities.for_each(|entity| self.changes.note_restored(entity));
            }
        }
    }
}

impl Vm {
    /// Copies the machine's state, sharing memory with the snapshot that it last took or restored.
    /// It is a fault while QuakeC is running.
    pub fn snapshot(&mut self) -> Result<Snapshot, Fault> {
        if self.nesting > 0 {
            return Err(Fault::new("a snapshot cannot be taken while QuakeC runs"));
        }
        let last = self.last_snapshot.as_ref().map(|snapshot| &*snapshot.0);
        let written = self.entities.take_written_pages();
        let snapshot = Snapshot(Arc::new(State {
            program: self.program.clone(),
            globals: Pages::copy(&self.globals, last.map(|last| &last.globals), |_| true),
            entities: Pages::copy(&self.entities.words, last.map(|last| &last.entities), |page| {
                written[page]
            }),
            entity_count: self.entities.count,
            first_writable: self.entities.first_writable,
            changed_entities: self.entities.changes.listed(),
            strings: self.strings.save(),
            statements: self.statements,
        }));
        Ok(self.last_snapshot.insert(snapshot).clone())
    }

    /// Puts the machine in a snapshot's state. It is a fault, which changes nothing, while QuakeC
    /// is running or if the snapshot is of another program.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Fault> {
        let state = &*snapshot.0;
        if self.nesting > 0 {
            return Err(Fault::new("a snapshot cannot be restored while QuakeC runs"));
        }
        if !Arc::ptr_eq(&self.program, &state.program)
            && **self.program.progs() != **state.program.progs()
        {
            return Err(Fault::new("the snapshot is of another program"));
        }
        self.restore_globals(&state.globals);
        self.entities.restore(state, self.last_snapshot.as_ref().map(|last| &*last.0));
        self.strings.restore(&state.strings);
        self.statements = state.statements;
        self.code.end_slice();
        self.stack.reported = Default::default();
        self.last_snapshot = Some(snapshot.clone());
        Ok(())
    }

    /// The snapshot's machine may have had a constant changed that this one's code has built in.
    fn restore_globals(&mut self, saved: &Pages) {
        for (start, page) in (0..).step_by(PAGE_WORDS).zip(&saved.0) {
            let end = self.globals.len().min(start + PAGE_WORDS);
            let page = &page[..end - start];
            if self.globals[start..end] != *page {
                self.write_globals(start, page);
            }
        }
    }
}
