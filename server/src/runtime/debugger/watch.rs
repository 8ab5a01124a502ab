//! One field of some entities, and what it last held.

use crate::{Fields, Selector, Value};
use pegasus_progs::{Def, Kind};
use pegasus_text::readable;
use pegasus_vm::{Entity, Vm};

pub(super) struct Watch {
    entities: Selector,
    name: String,
    def: Def,
    /// For every entity, since any may come to have the class: its words, and a string's content.
    last: Vec<([u32; 3], Vec<u8>)>,
}

impl Watch {
    pub(super) fn new(entities: Selector, name: &str, def: Def) -> Self {
        Self { entities, name: name.to_owned(), def, last: Vec::new() }
    }

    /// Reports each change since the last call, looking at one entity or at all.
    pub(super) fn compare(&mut self, vm: &Vm, only: Option<Entity>, mut report: impl FnMut(&str)) {
        let (kind, count) = (self.def.kind, vm.entity_count());
        self.last.resize_with(count, Default::default);
        let range = match (&self.entities, only) {
            (&Selector::Number(Entity(one)), _) | (_, Some(Entity(one))) => {
                one as usize..count.min(one as usize + 1)
            }
            _ => 0..count,
        };
        for entity in range.map(|number| Entity(number as u32)) {
            let words = &vm.entity_words(entity)[self.def.offset.into()..][..kind.words()];
            let (old_words, old_text) = &mut self.last[entity.0 as usize];
            if kind != Kind::String && old_words[..words.len()] == *words {
                continue;
            }
            let new = Value::read(vm, kind, words);
            let old = match kind {
                Kind::String => Value::Text(old_text),
                _ => Value::read(vm, kind, old_words),
            };
            if old != new && self.entities.matches(vm, entity) {
                let class = vm.string(vm.entity::<Fields>(entity).classname).unwrap_or_default();
                let who = format!("{} (entity {})", readable(class), entity.0);
                let [old, new] = [old, new].map(|value| match kind {
                    Kind::Vector => format!("'{value}'"),
                    Kind::String => format!("\"{value}\""),
                    Kind::Function if value == Value::Text(b"") => "null".into(),
                    _ => value.to_string(),
                });
                report(&format!("{} .{} {old} -> {new}", who.trim_start(), self.name));
            }
            old_words[..words.len()].copy_from_slice(words);
            if let (Kind::String, Value::Text(text)) = (kind, new) {
                text.clone_into(old_text);
            }
        }
    }
}
