//! Compares two servers after a frame.

use super::code::{FIELD, FUNCTION, GLOBAL, Symbol, is_scratch};
use super::matching::Matching;
use pegasus_progs::Kind;
use pegasus_server::{Result, Server};
use pegasus_vm::{Entity, Fault, FaultKind, Str, Vm};

/// One word that both versions have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    /// `None` for a global.
    pub(super) entity: Option<Entity>,
    pub(super) offsets: [u16; 2],
    pub(super) kind: Kind,
}

/// What a word holds. A string's handle means nothing in the other version.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    Bits(u32),
    Text(Vec<u8>),
}

impl Word {
    /// An entity that does not exist yet reads as a new one would.
    pub(super) fn bits(&self, vm: &Vm, version: usize, part: u16) -> u32 {
        let offset = self.offsets[version] + part;
        match self.entity {
            Some(entity) => vm.check_entity(entity).map_or(0, |entity| vm.field(entity, offset)),
            None => vm.global(offset),
        }
    }

    pub(super) fn read(&self, vm: &Vm, version: usize) -> Content {
        let bits = self.bits(vm, version, 0);
        match self.kind {
            Kind::String => Content::Text(vm.string(Str(bits)).unwrap_or_default().to_vec()),
            _ => Content::Bits(bits),
        }
    }
}

impl Matching {
    pub(super) fn agree(&self, kind: Kind, old: &Content, new: &Content) -> bool {
        match (kind, old, new) {
            (Kind::Function, &Content::Bits(old), &Content::Bits(new)) => {
                self.counterpart(0, FUNCTION, old) == Some(new)
            }
            (Kind::Field, &Content::Bits(old), &Content::Bits(new)) => {
                self.counterpart(0, FIELD, old) == Some(new)
            }
            (Kind::Float | Kind::Vector, &Content::Bits(old), &Content::Bits(new)) => {
                old == new || f32::from_bits(old) == f32::from_bits(new)
            }
            _ => old == new,
        }
    }

    /// The words of the fields or of the globals that both versions have.
    fn words(&self, space: usize) -> Vec<Word> {
        let word = |(old, symbol): (u32, &Option<Symbol>)| {
            let new = self
                .counterpart(0, space, old)
                .filter(|_| space == FIELD || !is_scratch(old as usize))?;
            Some(Word {
                entity: None,
                offsets: [old as u16, new as u16],
                kind: symbol.as_ref()?.kind,
            })
        };
        (0..).zip(&self.code[0].symbols[space]).filter_map(word).collect()
    }
}

/// How two servers differ after a frame, in the order in which that is looked for.
pub(super) enum Mismatch {
    /// One has faulted, or both have in different ways.
    Fault,
    /// These words differ. If none does, an entity exists in only one version, and it is this one.
    State(Vec<Word>, Option<Entity>),
    /// The events differ from this index on.
    Events(usize),
    /// The messages do, in something that events leave out, such as the type of a `Write`.
    Messages(usize),
    Console,
}

pub(super) struct Comparer<'a> {
    matching: &'a Matching,
    fields: Vec<Word>,
    globals: Vec<Word>,
    /// Each entity's words when they last agreed. Most do not change from frame to frame.
    agreed: Vec<[Vec<u32>; 2]>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(matching: &'a Matching) -> Self {
        Self {
            matching,
            fields: matching.words(FIELD),
            globals: matching.words(GLOBAL),
            agreed: Vec::new(),
        }
    }

    /// For when the servers have been restored, and a string's handle may mean another text.
    pub(super) fn forget(&mut self) {
        self.agreed.clear();
    }

    pub(super) fn compare(
        &mut self,
        servers: [&Server; 2],
        results: [&Result; 2],
    ) -> Option<Mismatch> {
        let ([old, new], matching) = (servers, self.matching);
        if results.iter().any(|result| result.is_err()) {
            let [old, new] = results.map(|result| result.as_ref().err().map(cause));
            return (old != new).then_some(Mismatch::Fault);
        }
        let differs = |word: &Word| match word.kind {
            Kind::Float | Kind::Vector if word.bits(&old.vm, 0, 0) == word.bits(&new.vm, 1, 0) => {
                false
            }
            kind => !matching.agree(kind, &word.read(&old.vm, 0), &word.read(&new.vm, 1)),
        };
        let (mut words, mut lone) = (Vec::new(), None);
        self.agreed.resize_with(old.vm.entity_count().max(new.vm.entity_count()), Default::default);
        for (entity, agreed) in (0..).map(Entity).zip(&mut self.agreed) {
            match (old.is_live(entity), new.is_live(entity)) {
                (false, false) => continue,
                (true, true) => {
                    let now = servers.map(|server| server.vm.entity_words(entity));
                    if now[0] == agreed[0] && now[1] == agreed[1] {
                        continue;
                    }
                    agreed.iter_mut().zip(now).for_each(|(agreed, now)| now.clone_into(agreed));
                }
                _ => _ = lone.get_or_insert(entity),
            }
            words.extend(
                self.fields
                    .iter()
                    .map(|&word| Word { entity: Some(entity), ..word })
                    .filter(differs),
            );
        }
        words.extend(self.globals.iter().copied().filter(differs));
        if !words.is_empty() || lone.is_some() {
            return Some(Mismatch::State(words, lone));
        }
        let [old, new] = servers.map(|server| &server.output);
        if old.events != new.events {
            return Some(Mismatch::Events(
                old.events.iter().zip(&new.events).take_while(|(old, new)| old == new).count(),
            ));
        }
        // Their text is compared too, since a NaN is not equal to itself.
        let is_alike =
            |(old, new): &(&_, &_)| old == new || format!("{old:?}") == format!("{new:?}");
        let alike = old.messages.iter().zip(&new.messages).take_while(is_alike).count();
        if alike < old.messages.len().max(new.messages.len()) {
            return Some(Mismatch::Messages(alike));
        }
        (old.console != new.console).then_some(Mismatch::Console)
    }
}

/// The mod chose the words of an `error()`. Any other message may name what was only renamed.
fn cause(fault: &Fault) -> (FaultKind, Option<&str>) {
    (fault.kind(), (fault.kind() == FaultKind::Error).then(|| fault.message()))
}

/// Empties what the next frame's comparison will read.
pub(super) fn clear_output(server: &mut Server) {
    server.output.events.clear();
    server.output.messages.clear();
    server.output.console.clear();
}
