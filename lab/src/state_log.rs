//! The state log: a row for each field of each entity that a frame changed.

use pegasus_progs::{Def, Kind};
use pegasus_server::{Selector, Server, Value, whole_fields};
use pegasus_text::readable;
use pegasus_vm::{Entity, Str, Vm};
use rustc_hash::FxHashSet;
use std::io::{self, Write};

/// Words are compared this many at a time, since few of them change.
const CHUNK: usize = 32;
/// The text of 2 to the power of this many floats is kept.
const FLOAT_BITS: u32 = 10;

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
    /// Every string that a field has been shown with. Most that change are in no field.
    shown_strings: FxHashSet<Str>,
    floats: FloatTexts,
}

/// Formatting a float takes longer than the rest of its row, and most have come up just before.
struct FloatTexts(Vec<(u32, Vec<u8>)>);

impl FloatTexts {
    fn of(&mut self, float: f32) -> io::Result<&[u8]> {
        let slot = float.to_bits().wrapping_mul(0x9e37_79b9) >> (32 - FLOAT_BITS);
        let (bits, text) = &mut self.0[slot as usize];
        if std::mem::replace(bits, float.to_bits()) != float.to_bits() {
            text.clear();
            write!(text, "{}", Value::Float(float))?;
        }
        Ok(text)
    }

    fn write(&mut self, value: Value, out: &mut impl Write) -> io::Result<()> {
        match value {
            Value::Float(float) => out.write_all(self.of(float)?),
            Value::Vector(vector) => {
                for part in [vector.x, vector.y] {
                    out.write_all(self.of(part)?)?;
                    out.write_all(b" ")?;
                }
                out.write_all(self.of(vector.z)?)
            }
            Value::Text(text)
                if text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') =>
            {
                out.write_all(text)
            }
            other => write!(out, "{other}"),
        }
    }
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
            shown_strings: FxHashSet::default(),
            floats: FloatTexts(vec![(0, b"0".into()); 1 << FLOAT_BITS]),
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
        let strings_changed = vm
            .strings_written_since(self.strings_version)
            .any(|string| self.shown_strings.contains(&string));
        self.strings_version = vm.strings_version();
        self.shown.resize_with(vm.entity_count().max(self.shown.len()), || None);
        let (mut suspects, mut start, mut rows) =
            (Vec::new(), Vec::new(), Vec::with_capacity(1 << 13));
        write!(start, "{frame}\t")?;
        let (frame_bytes, mut changed) = (start.len(), Vec::new());
        for (number, shown) in (0..).zip(&mut self.shown) {
            let entity = Entity(number);
            if !server.is_live(entity) {
                if shown.take().is_some() {
                    writeln!(rows, "{frame}\t{number}\t@free\t")?;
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
                differences(&shown.words, words, &mut changed);
                suspects.extend(changed.iter().flat_map(|&word| &self.fields_at[word]));
                suspects.sort_unstable();
                suspects.dedup();
            }
            start.truncate(frame_bytes);
            for &field in &suspects {
                let (name, def) = &self.fields[field];
                if def.kind == Kind::String {
                    self.shown_strings.insert(Str(words[usize::from(def.offset)]));
                }
                if let Some(value) = shown.change(vm, field, *def, words) {
                    if start.len() == frame_bytes {
                        write!(start, "{number}\t")?;
                    }
                    rows.extend_from_slice(&start);
                    rows.extend_from_slice(name.as_bytes());
                    rows.push(b'\t');
                    self.floats.write(value, &mut rows)?;
                    rows.push(b'\n');
                }
            }
            changed.drain(..).for_each(|word| shown.words[word] = words[word]);
        }
        out.write_all(&rows)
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

/// Lists each index at which two lists of words differ.
fn differences(old: &[u32], new: &[u32], found: &mut Vec<usize>) {
    let (old_chunks, new_chunks) = (old.as_chunks::<CHUNK>().0, new.as_chunks::<CHUNK>().0);
    for (start, (old, new)) in (0..).step_by(CHUNK).zip(old_chunks.iter().zip(new_chunks)) {
        if old.iter().zip(new).fold(0, |any, (old, new)| any | (old ^ new)) != 0 {
            // A mask, since which of the words differ cannot be predicted.
            let mut mask =
                (0..CHUNK).fold(0, |mask, at| mask | u32::from(old[at] != new[at]) << at);
            while mask != 0 {
                found.push(start + mask.trailing_zeros() as usize);
                mask &= mask - 1;
            }
        }
    }
    found.extend((old_chunks.len() * CHUNK..old.len()).filter(|&word| old[word] != new[word]));
}
