//! Copies of a machine's state, which share whatever has not changed between them.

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

/// A copy of some words, cut into pages. The last is filled up with zeros.
struct Pages(Box<[Arc<[u32; PAGE_WORDS]>]>);

impl Pages {
    /// Takes over each page of `earlier` that still holds the same words.
    fn copy(words: &[u32], earlier: Option<&Self>) -> Self {
        let mut earlier = earlier.map_or(&[][..], |pages| &pages.0).iter();
        let pages = words.chunks(PAGE_WORDS).map(|words| match earlier.next() {
            Some(page) if page[..words.len()] == *words => page.clone(),
            _ => {
                let mut page = [0; PAGE_WORDS];
                page[..words.len()].copy_from_slice(words);
                Arc::new(page)
            }
        });
        Self(pages.collect())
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
        let snapshot = Snapshot(Arc::new(State {
            program: self.program.clone(),
            globals: Pages::copy(&self.globals, last.map(|last| &last.globals)),
            entities: Pages::copy(&self.entities.words, last.map(|last| &last.entities)),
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
        let entities = &mut self.entities;
        entities.words.resize(state.entity_count * entities.stride, 0);
        for (words, page) in entities.words.chunks_mut(PAGE_WORDS).zip(&state.entities.0) {
            words.copy_from_slice(&page[..words.len()]);
        }
        (entities.count, entities.first_writable) = (state.entity_count, state.first_writable);
        entities.changes.restore(state.entity_count, &state.changed_entities);
        self.strings.restore(&state.strings);
        self.statements = state.statements;
        self.code.end_slice();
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
