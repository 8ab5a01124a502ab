//! The state log: a row for each field of each entity that a frame changed.

use pegasus_progs::{Def, Kind};
use pegasus_server::{Selector, Server, Value, whole_fields};
use pegasus_text::readable;
use pegasus_vm::{Entity, Vm};
use std::io::{self, Write};

/// Words are compared this many at a time, since few of them change.
const CHUNK: usize = 16;

/// An entity as the log last showed it.
#[derive(Default)]
struct Shown {
    version: u64,
    words: Vec<u32>,
    /// The text of each string field that has been set, by the field's index. A string can change
    /// while its handle stays.
    strings: Vec<(usize, Vec<u8>)>,
}

/// Writes tab-separated rows of `frame entity field value`.
pub struct StateLog {
    fields: Vec<(String, Def)>,
    /// For each word of an entity, the indices of the fields that it is part of.
    fields_at: Vec<Vec<usize>>,
    entities: Vec<Selector>,
    shown: Vec<Option<Shown>>,
    strings_version: u64,
}

impl StateLog {
    /// Starts a log of this server's fields, and writes its header.
    pub fn new(server: &Server, out: &mut impl Write) -> io::Result<Self> {
        writeln!(out, "frame\tentity\tfield\tvalue")?;
        let progs = server.vm.program().progs();
        let named =
            whole_fields(progs).into_iter().map(|def| (readable(progs.string(def.name)), def));
        Ok(Self {
            fields: named.filter(|(name, _)| name != "idealpitch").collect(),
            entities: vec![Selector::All],
            fields_at: Vec::new(),
            shown: Vec::new(),
            strings_version: 0,
        })
    }

    /// Keeps to the entities that any of these names. One that ceases to be named keeps its rows
    /// until it is removed.
    pub fn narrow_entities(&mut self, entities: Vec<Selector>) {
        self.entities = entities;
    }

    /// Keeps to these fields, or gives back a name that is not one.
    pub fn narrow_fields<'a>(&mut self, names: &'a [String]) -> Result<(), &'a str> {
        self.fields.retain(|(name, _)| names.contains(name));
        self.fields_at.clear();
        let missing = names.iter().find(|&name| self.fields.iter().all(|(kept, _)| kept != name));
        missing.map_or(Ok(()), |name| Err(name))
    }

    /// Writes what has changed since the last call, which must have been with the same server.
    pub fn record(&mut self, server: &Server, frame: u64, out: &mut impl Write) -> io::Result<()> {
        let vm = &server.vm;
        if self.fields_at.is_empty() {
            self.index_fields(vm);
        }
        let strings_changed = self.strings_version != vm.strings_version();
        self.strings_version = vm.strings_version();
        self.shown.resize_with(vm.entity_count().max(self.shown.len()), || None);
        let mut suspects = Vec::new();
        for (number, shown) in (0..).zip(&mut self.shown) {
            let entity = Entity(number);
            if !server.is_live(entity) {
                if shown.take().is_some() {
                    writeln!(out, "{frame}\t{number}\t@free\t")?;
                }
                continue;
            }
            let version = vm.entity_version(entity);
            let shown = match shown {
                Some(shown) if shown.version == version && !strings_changed => continue,
                Some(shown) => shown,
                None if !self.entities.iter().any(|named| named.matches(vm, entity)) => continue,
                None => {
                    shown.insert(Shown { words: vec![0; self.fields_at.len()], ..Shown::default() })
                }
            };
            let words = vm.entity_words(entity);
            suspects.clear();
            if strings_changed {
                suspects.extend(shown.strings.iter().map(|(field, _)| *field));
            }
            if std::mem::replace(&mut shown.version, version) != version {
                differences(&shown.words, words, |word| suspects.extend(&self.fields_at[word]));
                suspects.sort_unstable();
                suspects.dedup();
            }
            for &field in &suspects {
                let (name, def) = &self.fields[field];
                if let Some(value) = shown.change(vm, field, *def, words) {
                    writeln!(out, "{frame}\t{number}\t{name}\t{value}")?;
                }
            }
            for &field in &suspects {
                let span = span(self.fields[field].1);
                shown.words[span.clone()].copy_from_slice(&words[span]);
            }
        }
        Ok(())
    }

    fn index_fields(&mut self, vm: &Vm) {
        self.fields_at = vec![Vec::new(); vm.program().progs().entity_words as usize];
        for (index, &(_, def)) in self.fields.iter().enumerate() {
            self.fields_at[span(def)].iter_mut().for_each(|fields| fields.push(index));
        }
    }
}

impl Shown {
    /// A field's value in `words`, if that is not the one last shown.
    fn change<'a>(
        &mut self,
        vm: &'a Vm,
        field: usize,
        def: Def,
        words: &[u32],
    ) -> Option<Value<'a>> {
        let (old, new) = (&self.words[span(def)], &words[span(def)]);
        let value = Value::read(vm, def.kind, new);
        let changed = match value {
            Value::Text(now) if def.kind == Kind::String => {
                let at = self.strings.partition_point(|(known, _)| *known < field);
                if self.strings.get(at).is_none_or(|(known, _)| *known != field) {
                    self.strings.insert(at, (field, Vec::new()));
                }
                let text = &mut self.strings[at].1;
                text != now && std::mem::replace(text, now.to_vec()) != now
            }
            // Bits first, for NaN; then values, for -0.
            _ => old != new && value != Value::read(vm, def.kind, old),
        };
        changed.then_some(value)
    }
}

fn span(def: Def) -> std::ops::Range<usize> {
    usize::from(def.offset)..usize::from(def.offset) + def.kind.words()
}

/// Visits each index at which two lists of words differ.
fn differences(old: &[u32], new: &[u32], mut visit: impl FnMut(usize)) {
    let differ = |&word: &usize| old[word] != new[word];
    let (old_chunks, new_chunks) = (old.as_chunks::<CHUNK>().0, new.as_chunks::<CHUNK>().0);
    for (start, (old, new)) in (0..).step_by(CHUNK).zip(old_chunks.iter().zip(new_chunks)) {
        if old.iter().zip(new).fold(0, |any, (old, new)| any | (old ^ new)) != 0 {
            (start..start + CHUNK).filter(differ).for_each(&mut visit);
        }
    }
    (old_chunks.len() * CHUNK..old.len()).filter(differ).for_each(visit);
}
