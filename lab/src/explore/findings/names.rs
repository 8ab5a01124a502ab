//! Names that join entities: a `target` that names nothing, and a `targetname` that nothing gives.
//!
//! Mods add keys of both sorts, such as `target2`, `killtarget` and `targetname2`, which are told
//! by their spelling. A name that the mod's code has as a constant is its own affair.

use super::{Finding, Kind, describe, place_of, text};
use pegasus_bsp::{EntityText, parse_entities};
use pegasus_server::{Flags, MoveType, Server, whole_fields};
use pegasus_text::{leading_number, readable};
use pegasus_vm::{Entity, Func, Str};
use rustc_hash::FxHashSet;

/// The bits of `spawnflags` that leave an entity out of some skill, or of deathmatch.
const LEFT_OUT_SOMETIMES: i32 = 256 | 512 | 1024;
const NOT_IN_DEATHMATCH: i32 = 2048;

fn gives_a_name(key: &[u8]) -> bool {
    let key =
        key.strip_suffix(b"2").or(key.strip_suffix(b"3")).or(key.strip_suffix(b"4")).unwrap_or(key);
    key.ends_with(b"target")
}

fn takes_a_name(key: &[u8]) -> bool {
    key.windows(4).any(|part| part == b"name") && key != b"classname"
}

pub(super) struct Names<'a> {
    server: &'a Server,
    texts: Vec<EntityText<'a>>,
    /// The live entities' strings, each with its field's name.
    live: Vec<(Entity, &'a [u8], &'a [u8])>,
    constants: FxHashSet<&'a [u8]>,
}

impl<'a> Names<'a> {
    pub(super) fn new(server: &'a Server) -> Self {
        let progs = server.vm.program().progs();
        let mut fields = whole_fields(progs);
        fields.retain(|def| def.kind == pegasus_progs::Kind::String);
        let strings = |entity| {
            let value = move |offset| {
                server.vm.string(server.vm.field::<Str>(entity, offset)).unwrap_or_default()
            };
            fields.iter().map(move |def| (entity, progs.string(def.name), value(def.offset)))
        };
        // Constants have no names, and so no types: any global that points at a string's start may be one.
        let starts_a_string =
            |&&word: &&u32| progs.strings.get((word as usize).wrapping_sub(1)) == Some(&0);
        let names: FxHashSet<_> = progs
            .functions
            .iter()
            .map(|function| function.name)
            .chain(progs.global_defs.iter().chain(&progs.field_defs).map(|def| def.name))
            .collect();
        let small = progs.functions.len().max(progs.entity_words as usize) as u32;
        let constants = progs
            .globals
            .iter()
            .filter(starts_a_string)
            .filter(|&&word| word > small || !names.contains(&word));
        Self {
            server,
            texts: parse_entities(server.level().map.entities()).unwrap_or_default(),
            live: server
                .entities()
                .flat_map(strings)
                .filter(|(.., value)| !value.is_empty())
                .collect(),
            constants: constants.map(|&word| progs.string(word)).collect(),
        }
    }

    pub(super) fn dangling_targets(&self) -> Vec<Finding> {
        let named = self.live.iter().filter(|(_, key, _)| takes_a_name(key));
        let named: FxHashSet<_> = named.map(|&(.., name)| name).collect();
        let is_dangling = |&&(_, key, name): &&(Entity, &[u8], &[u8])| {
            gives_a_name(key) && !named.contains(name) && !self.constants.contains(name)
        };
        self.live
            .iter()
            .filter(is_dangling)
            .filter_map(|&(entity, key, name)| self.dangling(entity, key, name))
            .collect()
    }

    /// `name` is that of no live entity.
    fn dangling(&self, entity: Entity, key: &[u8], name: &[u8]) -> Option<Finding> {
        let server = self.server;
        // A light's target is for the map compiler, which aims the light at it.
        if text(server, server.entity(entity).classname).starts_with("light") {
            return None;
        }
        let has_name = |text: &&EntityText| {
            text.pairs.iter().any(|&(key, value)| value == name && !gives_a_name(key))
        };
        let mut what = "names nothing".to_owned();
        for absent in self.texts.iter().filter(has_name) {
            let class = readable(absent.get("classname").unwrap_or_default());
            let flags = leading_number(absent.get("spawnflags").unwrap_or_default()) as i32;
            let left_out = if server.globals().deathmatch == 0.0 {
                LEFT_OUT_SOMETIMES
            } else {
                NOT_IN_DEATHMATCH
            };
            // Monsters and items come and go by the rules, and by the sizes of their models.
            let may_be_absent =
                ["monster_", "item_", "weapon_"].iter().any(|start| class.starts_with(start));
            let is_other_key = absent.get("targetname") != Some(name);
            if flags & left_out != 0 || may_be_absent || is_other_key || key.starts_with(b"kill") {
                return None;
            }
            what = format!(
                "names only an entity of class {class}, which is removed as the level starts"
            );
        }
        let (key, shown) = (readable(key), readable(name));
        let mut message =
            format!("{} has the {key} \"{shown}\", which {what}", describe(server, entity));
        let spelling = |name: &[u8]| {
            let mut letters = name.to_ascii_lowercase();
            letters.sort_unstable();
            letters
        };
        let mut ungiven = self.waiting().map(|(_, name)| name);
        let is_numbered = name.iter().any(u8::is_ascii_digit);
        if let Some(meant) =
            ungiven.find(|&other| !is_numbered && spelling(other) == spelling(name))
        {
            message += &format!("; is \"{}\" meant?", readable(meant));
        }
        Some(Finding::new(Kind::DanglingTarget, shown, message).at(place_of(server, entity)))
    }

    /// The entities whose `targetname` nothing in the map or the mod gives.
    fn waiting(&self) -> impl Iterator<Item = (Entity, &'a [u8])> {
        let live = self.live.iter().map(|&(_, key, value)| (key, value));
        let pairs = self.texts.iter().flat_map(|text| text.pairs.iter().copied()).chain(live);
        let given: FxHashSet<_> = pairs
            .filter(|(key, _)| !key.starts_with(b"targetname"))
            .map(|(_, value)| value)
            .collect();
        let names = self.live.iter().filter(|(_, key, _)| *key == b"targetname");
        let names = names.map(|&(entity, _, name)| (entity, name));
        names.filter(move |(_, name)| !given.contains(name) && !self.constants.contains(name))
    }

    /// A finding for each such door and monster. It holds only if play never sees that one act.
    pub(super) fn never_triggered(
        &self,
        is_counted: impl Fn(Entity) -> bool,
    ) -> Vec<(Entity, Finding)> {
        let server = self.server;
        let waits = |&(entity, _): &(Entity, &[u8])| {
            let fields = server.entity(entity);
            // What opens to a shot, a key or a push does not need its name.
            let is_door = fields.movetype == MoveType::PUSH
                && fields.blocked != Func::NULL
                && fields.takedamage == 0.0
                && fields.items == 0.0
                && !text(server, fields.classname).contains("button");
            let is_dormant = (fields.flags.any(Flags::MONSTER) || is_counted(entity))
                && fields.takedamage == 0.0;
            fields.on_use != Func::NULL && (is_door || is_dormant)
        };
        let finding = |(entity, name)| {
            let message = format!(
                "{} waits for its name, which no entity has as a target",
                describe(server, entity)
            );
            (
                entity,
                Finding::new(Kind::NeverTriggered, readable(name), message)
                    .at(place_of(server, entity)),
            )
        };
        self.waiting().filter(waits).map(finding).collect()
    }
}
