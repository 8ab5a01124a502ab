//! The start of a level: its entities are read from the map, spawned, and left to settle.

use super::collision::prepare_collision;
use super::engine_checks::{check_baselines, check_entry_points, check_words};
use super::mapper_notes::{note_starts_in_solid, note_unknown_keys};
use super::physics::run_physics;
use crate::defs::math::truncate_double;
use crate::defs::value::parse_value;
use crate::host::files::Found;
use crate::{Engines, Level, MoveType, Notice, Phase, Result, Server, Solid, fault};
use pegasus_bsp::{EntityText, parse_entities};
use pegasus_text::{crc16, cvar_number, decode, readable};
use pegasus_vm::{Entity, Fault, Str};

/// The bit of `.spawnflags` that keeps an entity out of skill 0; those for 1 and 2 follow.
const NOT_EASY: i32 = 256;
const NOT_DEATHMATCH: i32 = 2048;

impl Server {
    /// Spawns the level's entities, and lets them settle for two frames of 0.1 s.
    #[doc(alias = "SV_SpawnServer")]
    pub fn start(&mut self) -> Result {
        self.phase(Phase::Start, Entity::WORLD, |server| server.metered(spawn_level))
    }
}

#[doc(alias = "ED_LoadFromFile")]
fn spawn_level(server: &mut Server) -> Result {
    apply_game_rules(server)?;
    prepare_collision(server)?;
    if server.level().map.is_bsp2() {
        server.would_stop(Engines::Id, "a map in the BSP2 format");
    }
    let model = server.state.precache.models[1].name;
    let world = server.entity_mut(Entity::WORLD);
    (world.model, world.modelindex) = (model, 1.0);
    (world.solid, world.movetype) = (Solid::BSP, MoveType::PUSH);
    server.notify(Notice::LevelStart)?;

    let Found { bytes, place, .. } = entity_text(server);
    let text = decode(&bytes);
    let map = server.state.level.map.clone();
    let entities =
        if text == map.entities() { map.parse_entities() } else { parse_entities(&text) };
    let entities = entities.map_err(|error| Fault::new(format!("{place}, {error}")))?;
    if entities.first().is_none_or(|first| first.get("classname").is_none()) {
        fault!("{place}: the first entity must be `worldspawn`");
    }
    for (index, text) in entities.iter().enumerate() {
        let entity = if index == 0 { Entity::WORLD } else { server.spawn()? };
        spawn_from_text(server, entity, text, &place)?;
    }
    check_entry_points(server);
    server.state.running = true;
    server.vm.protect_world(true);
    run_physics(server)?;
    run_physics(server)?;
    check_baselines(server);
    server.finish_writes();
    if let Some((transmitter, game)) = server.state.transmitting(&server.vm) {
        transmitter.start_level(&game);
    }
    note_starts_in_solid(server);
    Ok(())
}

/// The map's entities, unless an `.ent` file stands in: first one for this very build of the
/// map, then one for any.
fn entity_text(server: &mut Server) -> Found {
    let Level { name, map, rank } = server.state.level.clone();
    if server.cvar("external_ents") != 0.0 {
        let files =
            [format!("maps/{name}@{:04x}.ent", crc16(map.entities())), format!("maps/{name}.ent")];
        let found = files.iter().find_map(|file| server.find_file(file.as_bytes()));
        if let Some(found) = found.filter(|found| found.rank >= rank) {
            server.note("files that replace a map's entities", &found.place);
            return found;
        }
    }
    Found { bytes: map.entities().to_vec(), place: format!("map {name}"), rank }
}

fn apply_game_rules(server: &mut Server) -> Result {
    if server.cvar("coop") != 0.0 {
        server.state.cvars.set(b"deathmatch", b"0");
    }
    let skill = truncate_double(f64::from(server.cvar("skill")) + 0.5).clamp(0, 3);
    server.state.cvars.set(b"skill", skill.to_string().as_bytes());
    server.state.skill = skill;
    server.state.max_edicts = (server.cvar("max_edicts") as usize).clamp(256, 32000);
    let rules = (server.cvar("coop"), server.cvar("deathmatch"), server.state.time as f32);
    let mapname = server.vm.new_string(server.state.level.name.as_bytes())?;
    let globals = server.globals_mut();
    (globals.coop, globals.deathmatch, globals.time) = rules;
    globals.mapname = mapname;
    Ok(())
}

/// Gives a fresh entity its keys and runs its spawn function, or drops it.
fn spawn_from_text(
    server: &mut Server,
    entity: Entity,
    text: &EntityText<'_>,
    place: &str,
) -> Result {
    check_words(server, text);
    for &(key, value) in &text.pairs {
        set_key(server, entity, key, value).map_err(|fault| {
            let (line, key) = (text.line, readable(key));
            Fault::new(format!(
                "{place}, entity at line {line}, key \"{key}\": {}",
                fault.message()
            ))
        })?;
    }
    let fields = server.entity(entity);
    let class = server.vm.string(fields.classname)?;
    let function = server.vm.program().function(class).filter(|_| !class.is_empty());
    let left_out = match server.cvar("deathmatch") {
        0.0 => NOT_EASY << server.state.skill.min(2),
        _ => NOT_DEATHMATCH,
    };
    let unwanted = fields.spawnflags.any(left_out)
        || (class.starts_with(b"monster_") && server.cvar("nomonsters") != 0.0);
    match function {
        None if entity == Entity::WORLD => {
            fault!(
                "the mod has no function `{}` to spawn the world of map {}",
                readable(class),
                server.state.level.name
            )
        }
        Some(function) if !unwanted || entity == Entity::WORLD => {
            note_unknown_keys(server, text);
            server.globals_mut().this = entity;
            return server.call(function);
        }
        None if !unwanted => {
            let class =
                if fields.classname == Str::NULL { "(none)".into() } else { readable(class) };
            server.note("classnames with no spawn function", class);
        }
        _ => {}
    }
    server.remove(entity)
}

fn set_key(server: &mut Server, entity: Entity, key: &[u8], value: &[u8]) -> Result {
    // Clients are told of this key even if the mod has no such field.
    if let (b"alpha", Some(transmitter)) = (key, &mut server.state.transmitter) {
        transmitter.entities.set_alpha(entity, cvar_number(value));
    }
    let Some(def) = field_name(key).and_then(|name| server.vm.program().field(name)) else {
        return Ok(());
    };
    let yaw = (key == b"angle").then(|| [b"0 ", value, b" 0"].concat());
    let value = yaw.as_deref().unwrap_or(value);
    let words = parse_value(&mut server.vm, def.kind, value)?;
    let count = def.kind.words();
    server.vm.entity_words_mut(entity)[def.offset.into()..][..count]
        .copy_from_slice(&words[..count]);
    Ok(())
}

/// The field that a map's key sets, unless the key is meant for an editor or a compiler.
pub(crate) fn field_name(key: &[u8]) -> Option<&[u8]> {
    match key {
        [b'_', ..] => None,
        b"angle" => Some(b"angles"),
        b"light" => Some(b"light_lev"),
        _ => Some(&key[..key.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]),
    }
}
