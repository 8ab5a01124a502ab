//! A level: what lasts as long as it does, and how its entities come to life.

use crate::builtins::{Lookout, Strings};
use crate::census::Census;
use crate::entities::Slot;
use crate::files::Found;
use crate::math::truncate_double;
use crate::precache::Precache;
use crate::{MoveType, Notice, Phase, Result, Server, Solid, fault};
use pegasus_bsp::{EntityText, Face, Map, parse_entities};
use pegasus_text::{crc16, decode, readable};
use pegasus_vm::{Entity, Fault, Str, Vm};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// The bit of `.spawnflags` that keeps an entity out of skill 0; those for 1 and 2 follow.
const NOT_EASY: i32 = 256;
const NOT_DEATHMATCH: i32 = 2048;

/// A map, and the name by which QuakeC knows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Level {
    /// QuakeC's `mapname`, such as `e1m1`.
    pub name: String,
    /// The geometry and the entity text.
    pub map: Arc<Map>,
    /// Of the game folder that held it. An `.ent` file from a lower one is for another map.
    pub(crate) rank: usize,
}

impl Level {
    /// Names a map.
    pub fn new(name: impl Into<String>, map: impl Into<Arc<Map>>) -> Self {
        Self { name: name.into(), map: map.into(), rank: 0 }
    }

    /// Loads the `bytes` of a `.bsp`, or compiles those of a `.map`, and names it after its `file`.
    pub fn from_file(file: &Path, bytes: &[u8]) -> std::result::Result<Self, pegasus_bsp::Error> {
        let is_source = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("map"));
        let map = if is_source { Map::from_source(bytes) } else { Map::from_bsp(bytes) }?;
        Ok(Self::new(file.file_stem().unwrap_or_default().to_string_lossy(), map))
    }
}

/// The engine's state that a change of level throws away.
pub(crate) struct World {
    pub(crate) level: Level,
    pub(crate) time: f64,
    pub(crate) frame_time: f64,
    /// False while spawn functions run.
    pub(crate) running: bool,
    /// The skill at the start, which a later `cvar_set` does not change.
    pub(crate) skill: i32,
    /// The patterns that `lightstyle` has set, for saved games.
    pub(crate) light_styles: Vec<Vec<u8>>,
    /// One for each of the machine's entities.
    pub(crate) slots: Vec<Slot>,
    /// The removed entities whose numbers `spawn` may give out.
    pub(crate) free: BTreeSet<u32>,
    pub(crate) census: RefCell<Census>,
    pub(crate) precache: Precache,
    pub(crate) lookout: Lookout,
    pub(crate) strings: Strings,
    /// The faces of the level, once a mod has asked about them.
    pub(crate) surface: Option<Vec<Face>>,
    /// Whether the mod has called `changelevel`, which works once.
    pub(crate) leaving: bool,
    /// The mod's optional `.gravity`.
    pub(crate) gravity_field: Option<u16>,
}

impl World {
    pub(crate) fn new(level: Level, vm: &mut Vm, clients: u32) -> Result<Self> {
        for _ in 0..clients {
            vm.add_entity()?;
        }
        let mut census = Census::new(level.map.world().bounds());
        (0..=clients).for_each(|_| census.add());
        Ok(Self {
            time: 1.0,
            frame_time: 0.1,
            running: false,
            skill: 1,
            light_styles: Vec::new(),
            slots: vec![Slot::default(); clients as usize + 1],
            free: BTreeSet::new(),
            census: census.into(),
            precache: Precache::new(&level.name, &level.map, vm)?,
            lookout: Lookout::default(),
            strings: Strings::default(),
            surface: None,
            leaving: false,
            gravity_field: vm.program().field(b"gravity").map(|def| def.offset),
            level,
        })
    }
}

impl Server {
    /// Spawns the level's entities, and lets them settle for two frames of 0.1 s.
    pub fn start(&mut self) -> Result {
        self.phase(Phase::Start, Entity::WORLD, |server| server.metered(Self::spawn_level))
    }

    fn spawn_level(&mut self) -> Result {
        self.settle_rules()?;
        self.prepare_collision()?;
        let model = self.world.precache.models[1].name;
        let world = self.entity_mut(Entity::WORLD);
        (world.model, world.modelindex) = (model, 1.0);
        (world.solid, world.movetype) = (Solid::BSP, MoveType::PUSH);
        self.notify(Notice::LevelStart)?;

        let Found { bytes, place, .. } = self.entity_text();
        let text = decode(&bytes);
        let entities =
            parse_entities(&text).map_err(|error| Fault::new(format!("{place}, {error}")))?;
        if entities.first().is_none_or(|first| first.get("classname").is_none()) {
            fault!("{place}: the first entity must be `worldspawn`");
        }
        for (index, text) in entities.iter().enumerate() {
            let entity = if index == 0 { Entity::WORLD } else { self.spawn()? };
            self.spawn_from_text(entity, text, &place)?;
        }
        self.world.running = true;
        self.vm.protect_world(true);
        self.run_physics()?;
        self.run_physics()?;
        self.note_embedded();
        Ok(())
    }

    /// The map's entities, unless an `.ent` file stands in: first one for this very build of the
    /// map, then one for any.
    fn entity_text(&mut self) -> Found {
        let Level { name, map, rank } = self.world.level.clone();
        if self.cvar("external_ents") != 0.0 {
            let files = [
                format!("maps/{name}@{:04x}.ent", crc16(map.entities())),
                format!("maps/{name}.ent"),
            ];
            let found = files.iter().find_map(|file| self.find_file(file.as_bytes()));
            if let Some(found) = found.filter(|found| found.rank >= rank) {
                self.note("files that replace a map's entities", &found.place);
                return found;
            }
        }
        Found { bytes: map.entities().to_vec(), place: format!("map {name}"), rank }
    }

    fn settle_rules(&mut self) -> Result {
        if self.cvar("coop") != 0.0 {
            self.cvars.set(b"deathmatch", b"0");
        }
        let skill = truncate_double(f64::from(self.cvar("skill")) + 0.5).clamp(0, 3);
        self.cvars.set(b"skill", skill.to_string().as_bytes());
        self.world.skill = skill;
        let rules = (self.cvar("coop"), self.cvar("deathmatch"), self.world.time as f32);
        let mapname = self.vm.new_string(self.world.level.name.as_bytes())?;
        let globals = self.globals_mut();
        (globals.coop, globals.deathmatch, globals.time) = rules;
        globals.mapname = mapname;
        Ok(())
    }

    /// Gives a fresh entity its keys and runs its spawn function, or drops it.
    fn spawn_from_text(&mut self, entity: Entity, text: &EntityText<'_>, place: &str) -> Result {
        for &(key, value) in &text.pairs {
            self.set_key(entity, key, value).map_err(|fault| {
                let (line, key) = (text.line, readable(key));
                Fault::new(format!(
                    "{place}, entity at line {line}, key \"{key}\": {}",
                    fault.message()
                ))
            })?;
        }
        let fields = self.entity(entity);
        let class = self.vm.string(fields.classname)?;
        let function = self.vm.program().function(class).filter(|_| !class.is_empty());
        let left_out = match self.cvar("deathmatch") {
            0.0 => NOT_EASY << self.world.skill.min(2),
            _ => NOT_DEATHMATCH,
        };
        let unwanted = fields.spawnflags.any(left_out)
            || (class.starts_with(b"monster_") && self.cvar("nomonsters") != 0.0);
        match function {
            None if entity == Entity::WORLD => {
                fault!(
                    "the mod has no function `{}` to spawn the world of map {}",
                    readable(class),
                    self.world.level.name
                )
            }
            Some(function) if !unwanted || entity == Entity::WORLD => {
                self.note_unknown_keys(text);
                self.globals_mut().this = entity;
                return self.call(function);
            }
            None if !unwanted => {
                let class =
                    if fields.classname == Str::NULL { "(none)".into() } else { readable(class) };
                self.note("classnames with no spawn function", class);
            }
            _ => {}
        }
        self.remove(entity)
    }

    fn set_key(&mut self, entity: Entity, key: &[u8], value: &[u8]) -> Result {
        let Some(def) = field_name(key).and_then(|name| self.vm.program().field(name)) else {
            return Ok(());
        };
        let yaw = (key == b"angle").then(|| [b"0 ", value, b" 0"].concat());
        let value = yaw.as_deref().unwrap_or(value);
        let words = self.parse_value(def.kind, value)?;
        let count = def.kind.words();
        self.vm.entity_words_mut(entity)[def.offset.into()..][..count]
            .copy_from_slice(&words[..count]);
        Ok(())
    }
}

/// The field that a map's key sets, unless the key is meant for an editor or a compiler.
pub(crate) fn field_name(key: &[u8]) -> Option<&[u8]> {
    match key {
        [b'_', ..] => None,
        b"angle" => Some(b"angles"),
        b"light" => Some(b"light_lev"),
        _ => Some(key.trim_ascii_end()),
    }
}
