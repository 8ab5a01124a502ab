//! The state log: a row for each field of each entity that a frame changed.

use pegasus_progs::{Def, Kind};
use pegasus_server::{Selector, Server, Value, whole_fields};
use pegasus_text::readable;
use pegasus_vm::Entity;
use std::io::{self, Write};

/// An entity as the log last showed it.
struct Shown {
    words: Vec<u32>,
    /// By field. A string can change while its handle stays.
    strings: Vec<Vec<u8>>,
}

/// Writes tab-separated rows of `frame entity field value`.
pub struct StateLog {
    fields: Vec<(String, Def)>,
    entities: Vec<Selector>,
    shown: Vec<Option<Shown>>,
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
            shown: Vec::new(),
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
        let missing = names.iter().find(|&name| self.fields.iter().all(|(kept, _)| kept != name));
        missing.map_or(Ok(()), |name| Err(name))
    }

    /// Writes what has changed since the last call.
    pub fn record(&mut self, server: &Server, frame: u64, out: &mut impl Write) -> io::Result<()> {
        let count = server.entities().last().map_or(0, |last| last.0 as usize + 1);
        self.shown.resize_with(count.max(self.shown.len()), || None);
        for (number, shown) in (0..).zip(&mut self.shown) {
            if !server.is_live(Entity(number)) {
                if shown.take().is_some() {
                    writeln!(out, "{frame}\t{number}\t@free\t")?;
                }
                continue;
            }
            let names = |selector: &Selector| selector.matches(&server.vm, Entity(number));
            if shown.is_none() && !self.entities.iter().any(names) {
                continue;
            }
            let words = server.vm.entity_words(Entity(number));
            let shown = shown.get_or_insert_with(|| Shown {
                words: vec![0; words.len()],
                strings: vec![Vec::new(); self.fields.len()],
            });
            let untouched = shown.words == words;
            for ((name, def), text) in self.fields.iter().zip(&mut shown.strings) {
                let span = usize::from(def.offset)..usize::from(def.offset) + def.kind.words();
                if untouched && (def.kind != Kind::String || words[span.start] == 0) {
                    continue;
                }
                let (old, new) = (&shown.words[span.clone()], &words[span]);
                let value = Value::read(&server.vm, def.kind, new);
                let changed = match value {
                    Value::Text(now) if def.kind == Kind::String => {
                        text != now && std::mem::replace(text, now.to_vec()) != now
                    }
                    // Bits first, for NaN; then values, for -0.
                    _ => old != new && value != Value::read(&server.vm, def.kind, old),
                };
                if changed {
                    writeln!(out, "{frame}\t{number}\t{name}\t{value}")?;
                }
            }
            shown.words.copy_from_slice(words);
        }
        Ok(())
    }
}
