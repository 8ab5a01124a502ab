//! Writing a save.

use super::{LIGHT_STYLES, OURS, VERSION, extensions};
use crate::state::precache::Asset;
use crate::{Server, Value, whole_fields};
use pegasus_progs::{Def, Kind, Progs};
use pegasus_text::readable;
use pegasus_vm::Entity;

/// The globals that a save holds. As in Quake, vectors and functions are not among them.
pub(super) fn saved_globals(progs: &Progs) -> impl Iterator<Item = Def> {
    progs.global_defs.iter().copied().filter(|def| {
        let named = !progs.string(def.name).is_empty();
        def.saved && named && matches!(def.kind, Kind::Float | Kind::String | Kind::Entity)
    })
}

impl Server {
    /// The game as a `.sav` file, whose numbers read back to the same bits. Take it between frames.
    pub fn save(&self) -> Vec<u8> {
        let progs = self.vm.program().progs();
        let last = self.entities().last().map_or(0, |last| last.0).max(self.options.clients);
        let mut writer = Writer { server: self, out: b"{\n".to_vec(), last };
        for def in saved_globals(progs) {
            writer.pair(def, &[self.vm.global(def.offset)]);
        }
        writer.out.extend(b"}\n");
        let (fields, mut number) = (whole_fields(progs), 0);
        while number <= writer.last {
            writer.entity(Entity(number), &fields);
            number += 1;
        }
        let records = extensions::write(self).into_bytes();
        [save_header(self, number).into_bytes(), late_precaches(self), records, writer.out].concat()
    }
}

fn late_precaches(server: &Server) -> Vec<u8> {
    let line = |(asset, name): &(Asset, Vec<u8>)| {
        let kind = if matches!(asset, Asset::Model) { "model" } else { "sound" };
        [format!("{OURS} {kind} ").as_bytes(), &escape(name), b"\n"].concat()
    };
    server.state.precache.late.iter().flat_map(line).collect()
}

fn save_header(server: &Server, entities: u32) -> String {
    let one_word = |text: &[u8]| -> String {
        let plain = |c: char| c.is_ascii_graphic() && !"{}()'\"/".contains(c);
        readable(text).chars().map(|c| if plain(c) { c } else { '_' }).collect()
    };
    let title = server.vm.string(server.entity(Entity::WORLD).message).unwrap_or_default();
    let (killed, total) = (server.globals().killed_monsters, server.globals().total_monsters);
    let kills = format!("kills:{:_>3}/{:_>3}", killed as i32, total as i32);
    let parms = |client| server.client(client).parms.map(|parm| Value::Float(parm).to_string());
    let mut lines = vec![VERSION.to_string(), format!("{:_<22.22}{kills:_<17}", one_word(title))];
    lines.extend(parms(Entity(1)));
    lines.extend([server.state.skill.to_string(), server.level().name.clone()]);
    lines.push(server.state.time.to_string());
    lines.extend((0..LIGHT_STYLES).map(|style| match server.state.light_styles.get(style) {
        Some(pattern) if !pattern.is_empty() => one_word(pattern).replace('_', "m"),
        _ => "m".into(),
    }));
    lines.push(format!("{OURS} slots {}", server.options.clients));
    lines.push(format!("{OURS} entities {entities}"));
    lines.extend(server.clients().map(|c| format!("{OURS} client {} {}", c.0, parms(c).join(" "))));
    lines.join("\n") + "\n"
}

struct Writer<'a> {
    server: &'a Server,
    out: Vec<u8>,
    /// The last entity to write: the last that is live, or that something refers to.
    last: u32,
}

impl Writer<'_> {
    fn entity(&mut self, entity: Entity, fields: &[Def]) {
        let server = self.server;
        self.out.extend(b"{\n");
        let start = self.out.len();
        for &def in fields.iter().filter(|_| server.is_live(entity)) {
            let words = &server.vm.entity_words(entity)[def.offset.into()..][..def.kind.words()];
            if words.iter().any(|&word| word != 0) {
                self.pair(def, words);
            }
        }
        // An empty block would mean that it is removed.
        if self.out.len() == start && server.is_live(entity) && !server.is_client_slot(entity) {
            self.out.extend(b"\"origin\" \"0 0 0\"\n");
        }
        self.out.extend(b"}\n");
    }

    /// Leaves out a value that could not be read back, such as the number of no entity.
    fn pair(&mut self, def: Def, words: &[u32]) {
        let vm = &self.server.vm;
        let text = match (def.kind, Value::read(vm, def.kind, words)) {
            (Kind::String, Value::Text(text)) => escape(text),
            (_, Value::Text(name)) if !name.is_empty() => name.to_vec(),
            (Kind::Entity, value) if vm.check_entity(Entity(words[0])).is_ok() => {
                self.last = self.last.max(words[0]);
                value.to_string().into_bytes()
            }
            (Kind::Float | Kind::Vector | Kind::Extended(_), value) => value.to_string().into(),
            _ => return,
        };
        let name = vm.program().progs().string(def.name);
        self.out.extend([b"\"", name, b"\" \"", &text, b"\"\n"].concat());
    }
}

/// A quote becomes `\'`, since `\"` would end the value for every engine but DarkPlaces.
fn escape(text: &[u8]) -> Vec<u8> {
    let escaped = text.iter().flat_map(|byte| match byte {
        b'\\' => b"\\\\",
        b'\n' => b"\\n",
        b'\r' => b"\\r",
        b'"' => b"\\'",
        byte => std::slice::from_ref(byte),
    });
    escaped.copied().collect()
}
