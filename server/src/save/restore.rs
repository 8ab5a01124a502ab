//! Laying a save over a level that has just started, as Quake does.

use super::read::{number, shown};
use super::{Save, extensions};
use crate::defs::value::parse_value;
use crate::sim::precache::{precache_model, precache_sound};
use crate::sim::transmit::{begin_signon, finish_signon};
use crate::state::precache::Asset;
use crate::{Action, Notice, Result, Server};
use pegasus_bsp::{EntityText, parse_entities};
use pegasus_progs::{Def, Kind, Op};
use pegasus_vm::{Entity, Fault, Str};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Engines differ by this much in the margin that they give a brush model.
const BOUNDS_TOLERANCE: f32 = 2.5;

impl Server {
    /// Starts the level, in place of [`Server::start`], and puts it in the saved state. The outer
    /// error says at which line the save does not fit the mod or the map; the inner is the mod's.
    pub fn resume(&mut self, save: &Save) -> std::result::Result<Result, String> {
        let (map, slots) = (&self.level().name, self.options.clients);
        if !save.map.eq_ignore_ascii_case(map) {
            return Err(format!("line {}: it is of map {}, not {map}", save.map_line, save.map));
        } else if slots < save.slots {
            return Err(format!("it has {} client slots, and the server {slots}", save.slots));
        }
        let blocks = parse_entities(&save.blocks).map_err(|error| error.to_string())?;
        let (globals, entities) = (&blocks[0], &blocks[1..]);
        // The rules decide what the level precaches.
        self.state.cvars.set(b"skill", save.skill.to_string().as_bytes());
        self.state.cvars.set(b"nomonsters", b"0");
        for rule in ["deathmatch", "coop", "teamplay"] {
            globals.get(rule).inspect(|value| self.state.cvars.set(rule.as_bytes(), value));
        }
        if let Err(fault) = self.start() {
            return Ok(Err(fault));
        }
        let mut restorer = Restorer { server: self, save, count: entities.len() as u32 };
        restorer.restore(globals, entities).map_err(|fault| fault.message().to_owned())?;
        self.state.serverflags = self.globals().serverflags;
        if let Err(fault) = seat_clients(self, save) {
            return Ok(Err(fault));
        }
        extensions::load(self, save, entities.len() as u32).map(Ok)
    }
}

fn seat_clients(server: &mut Server, save: &Save) -> Result {
    for (&slot, &parms) in &save.clients {
        let (client, fields) = (Entity(slot), *server.entity(Entity(slot)));
        let name = server.vm.string(fields.netname)?.to_vec();
        server.rename(client, &name)?;
        let record = server.client_mut(client);
        (record.connected, record.parms) = (true, parms);
        if fields.netname != Str::NULL {
            server.entity_mut(client).netname = server.client(client).name;
        }
        server.act(client, &Action::Look(fields.v_angle.x, fields.v_angle.y))?;
        begin_signon(server, client);
        server.notify(Notice::Joined(client))?;
        finish_signon(server, client);
    }
    Ok(())
}

struct Restorer<'a> {
    server: &'a mut Server,
    save: &'a Save,
    /// How many entities the save has.
    count: u32,
}

impl Restorer<'_> {
    fn restore(&mut self, globals: &EntityText<'_>, entities: &[EntityText<'_>]) -> Result {
        self.restore_precaches()?;
        self.restore_globals(globals)?;
        let mut blocks = vec![None; self.renumber(self.count).0 as usize];
        for (number, block) in (0..).zip(entities) {
            blocks[self.renumber(number).0 as usize] = Some(block);
        }
        blocks.resize(blocks.len().max(self.server.vm.entity_count()), None);
        for (entity, block) in (0..).map(Entity).zip(blocks) {
            if entity.0 as usize == self.server.vm.entity_count() {
                let line = block.map_or(globals.line, |block| block.line);
                self.server.spawn_new().map_err(|fault| at_line(line, fault.message()))?;
            }
            self.restore_entity(entity, block)?;
        }
        self.check_brush_models(entities)?;
        let state = &mut self.server.state;
        (state.time, state.light_styles) = (self.save.time, self.save.light_styles.clone().into());
        state.check_client = Default::default();
        Ok(())
    }

    fn renumber(&self, number: u32) -> Entity {
        self.save.renumber(number, self.server.options.clients)
    }

    fn restore_precaches(&mut self) -> Result {
        for (line, asset, name) in &self.save.precaches {
            let name = self.server.vm.new_string(&unescape(name));
            let done = name.and_then(|name| match asset {
                Asset::Model => precache_model(self.server, name),
                Asset::Sound => precache_sound(self.server, name),
            });
            done.map_err(|fault| at_line(*line, fault.message()))?;
        }
        Ok(())
    }

    fn restore_globals(&mut self, block: &EntityText<'_>) -> Result {
        let program = self.server.vm.program().clone();
        let mut defs = FxHashMap::<_, VecDeque<Def>>::default();
        // We write only what Quake does, but other engines write vectors and functions too.
        for &def in program.progs().global_defs.iter().filter(|def| def.saved) {
            defs.entry(program.progs().string(def.name)).or_default().push_back(def);
        }
        let mut emptied = FxHashMap::default();
        for &(key, value) in &block.pairs {
            match defs.get_mut(key).and_then(VecDeque::pop_front) {
                Some(def) => {
                    let words = self.parse(def.kind, key, value)?;
                    for (offset, &word) in (def.offset..).zip(&words[..def.kind.words()]) {
                        self.server.vm.set_global(offset, word);
                    }
                    if def.kind == Kind::String && value.is_empty() {
                        emptied.insert(def.offset, key);
                    }
                }
                // Compilers differ in which globals they have saved.
                None if program.global(key).is_some() => {}
                None => self.unknown("global", key, value)?,
            }
        }
        self.note_tests_of_null(emptied);
        Ok(())
    }

    /// A null string is saved as an empty one and loaded as a new one, which `if (text)` takes as true.
    fn note_tests_of_null(&mut self, mut emptied: FxHashMap<u16, &[u8]>) {
        let program = self.server.vm.program().clone();
        let tests =
            program.progs().statements.iter().filter(|test| matches!(test.op, Op::If | Op::IfNot));
        for name in tests.filter_map(|test| emptied.remove(&test.operands[0])) {
            let topic = "strings that loading makes true in `if (string)`, as in any engine; test `!= \"\"`";
            self.server.note(topic, shown(name));
        }
    }

    fn restore_entity(&mut self, entity: Entity, block: Option<&EntityText<'_>>) -> Result {
        let pairs = block.map_or(&[][..], |block| &block.pairs);
        self.server.vm.entity_words_mut(entity).fill(0);
        self.server.state.edicts.mark_live(entity);
        if pairs.is_empty() && entity.0 > self.server.options.clients {
            return self.server.remove(entity);
        }
        for &(key, value) in pairs {
            match self.server.vm.program().field(key) {
                Some(def) => {
                    let (words, count) = (self.parse(def.kind, key, value)?, def.kind.words());
                    self.server.vm.entity_words_mut(entity)[def.offset.into()..][..count]
                        .copy_from_slice(&words[..count]);
                }
                None => self.unknown("field", key, value)?,
            }
        }
        // Linking works the bounds out anew, and a mod may have moved the entity since it last did.
        let fields = *self.server.entity(entity);
        self.server.link(entity);
        *self.server.entity_mut(entity) = fields;
        // No refusal, as an edited mod may well precache less.
        if !(0.0..self.server.state.precache.models.len() as f32).contains(&fields.modelindex) {
            let subject = format!("{} of {}", fields.modelindex, self.server.describe(entity));
            self.server.note("saved model indices that name no precached model", subject);
        }
        Ok(())
    }

    /// A map of the same name may be another map, and then most of its doors are elsewhere.
    fn check_brush_models(&self, entities: &[EntityText<'_>]) -> Result {
        let (mut fitting, mut misplaced) = (0, Vec::new());
        for (index, block) in (0..).zip(entities) {
            let Some(name @ [b'*', digits @ ..]) = block.get("model") else { continue };
            let plain = digits.iter().all(u8::is_ascii_digit);
            let Some(model) =
                number(digits).filter(|_| plain).and_then(|n| self.server.level().map.model(n))
            else {
                return self.refuse(name, "is not a model of this map");
            };
            let mins = self.server.entity(self.renumber(index)).mins;
            if mins.abs_diff_eq(model.bounds().mins, BOUNDS_TOLERANCE) {
                fitting += 1;
            } else {
                misplaced.push(name);
            }
        }
        if misplaced.len() > fitting {
            return self.refuse(misplaced[0], "lies elsewhere in this map: is it the same map?");
        }
        Ok(())
    }

    fn parse(&mut self, kind: Kind, key: &[u8], value: &[u8]) -> Result<[u32; 3]> {
        let float = |text| number(text).map(f32::to_bits);
        let (words, expected) = match kind {
            Kind::Float => (float(value).map(|word| [word, 0, 0]), "a number".into()),
            Kind::Vector => {
                let parts = value.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty());
                let parts: Option<Vec<_>> = parts.take(4).map(float).collect();
                (parts.and_then(|parts| parts.try_into().ok()), "three numbers".into())
            }
            Kind::Entity => {
                let entity = number(value).filter(|&entity| entity < self.count);
                let expected = format!("one of the file's {} entities", self.count);
                (entity.map(|entity| [self.renumber(entity).0, 0, 0]), expected)
            }
            Kind::String => return Ok([self.server.vm.new_string(&unescape(value))?.0, 0, 0]),
            _ => {
                let parsed = parse_value(&mut self.server.vm, kind, value);
                let other_mod = |fault: Fault| format!("{}: is it the same mod?", fault.message());
                return parsed.map_err(|fault| self.at(key, other_mod(fault)));
            }
        };
        let cause = || format!("`{}` must be {expected}, not `{}`", shown(key), shown(value));
        words.ok_or_else(|| self.at(key, cause()))
    }

    /// Engines add fields of their own, and builds of one mod differ. Nothing is lost with a zero.
    fn unknown(&mut self, what: &str, key: &[u8], value: &[u8]) -> Result {
        if !is_name(key) {
            return self.refuse(key, &format!("is not a {what}'s name: is a quote missing?"));
        }
        let is_zero = |part| number(part) == Some(0f32);
        if !value.is_empty() && !value.split(|&byte| byte == b' ').all(is_zero) {
            self.server.note_once(
                "saved values that the mod has no place for",
                format!("{what} {}", shown(key)),
            );
        }
        Ok(())
    }

    fn refuse(&self, word: &[u8], complaint: &str) -> Result {
        Err(self.at(word, format!("`{}` {complaint}", shown(word))))
    }

    /// An error at the line of `word`, which is a slice of the save.
    fn at(&self, word: &[u8], cause: String) -> Fault {
        let before = &self.save.blocks[..word.as_ptr().addr() - self.save.blocks.as_ptr().addr()];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        at_line(line, &cause)
    }
}

fn at_line(line: impl std::fmt::Display, cause: &str) -> Fault {
    Fault::new(format!("line {line}: {cause}"))
}

fn is_name(key: &[u8]) -> bool {
    !key.is_empty() && key.iter().all(|b| b.is_ascii_alphanumeric() || b"_.[]:*".contains(b))
}

/// Quake writes backslashes bare, so one that starts no escape stands for itself.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let next = || {
        let byte;
        (byte, text) = match text {
            [b'\\', b'n', rest @ ..] => (b'\n', rest),
            [b'\\', b'r', rest @ ..] => (b'\r', rest),
            [b'\\', b'\'', rest @ ..] => (b'"', rest),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return None,
        };
        Some(byte)
    };
    std::iter::from_fn(next).collect()
}
