//! Where each thing that can be seen was, over time.

use pegasus_server::{Fields, Flags, MoveType, Server, Solid};
use pegasus_text::readable;
use pegasus_vm::{Entity, Str};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Player,
    Monster,
    Item,
    Brush,
    Missile,
    Other,
}

/// One entity, for as long as it stays the same kind of thing.
#[derive(Serialize)]
struct Track {
    entity: u32,
    name: String,
    role: Role,
    /// Its box from above: the low x and y, then the high.
    outline: [i32; 4],
    /// The first frame without it.
    end: Option<u64>,
    /// A frame in which it changed, then its x, y, z, yaw, health and enemy.
    keys: Vec<[i32; 7]>,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct Tracks {
    all: Vec<Track>,
    /// For each entity, its track and the classname that it began with.
    #[serde(skip)]
    open: Vec<Option<(usize, Str)>>,
    #[serde(skip)]
    keys: usize,
}

/// A player's name, or else the first that it has of a classname, a model and a think function.
pub(super) fn name(server: &Server, entity: Entity) -> String {
    let &Fields { netname, classname, model, think, .. } = server.entity(entity);
    let text = |string| server.vm.string(string).unwrap_or_default();
    let progs = server.vm.program().progs();
    let names = [
        if entity == Entity::WORLD { &b"world"[..] } else { b"" },
        if server.is_client(entity) { text(netname) } else { b"" },
        text(classname),
        text(model),
        progs.functions.get(think.0 as usize).map_or(b"", |function| progs.string(function.name)),
    ];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(b"entity");
    readable(&name[..name.len().min(64)])
}

/// By the engine's own fields, so that it holds for any mod.
fn role(server: &Server, entity: Entity) -> Option<Role> {
    let &Fields { flags, model, movetype, solid, .. } = server.entity(entity);
    let model = server.vm.string(model).unwrap_or_default();
    Some(match movetype {
        _ if !server.is_live(entity) => return None,
        _ if entity.0 <= server.options().clients => {
            server.is_client(entity).then_some(Role::Player)?
        }
        _ if flags.any(Flags::MONSTER) && (solid != Solid::NOT || !model.is_empty()) => {
            Role::Monster
        }
        _ if flags.any(Flags::ITEM) && solid == Solid::TRIGGER => Role::Item,
        _ if model.is_empty() && matches!(solid, Solid::NOT | Solid::TRIGGER) => return None,
        _ if model.starts_with(b"*") => Role::Brush,
        _ if flags.any(Flags::ITEM) => Role::Item,
        MoveType::FLY_MISSILE | MoveType::FLY | MoveType::BOUNCE if solid != Solid::NOT => {
            Role::Missile
        }
        _ => Role::Other,
    })
}

impl Tracks {
    /// Roughly how much JSON they make.
    pub(super) fn bytes(&self) -> usize {
        self.keys * 32 + self.all.len() * 128
    }

    pub(super) fn end_all(&mut self, frame: u64) {
        for (track, _) in self.open.drain(..).flatten() {
            self.all[track].end = Some(frame);
        }
    }

    pub(super) fn sample(&mut self, server: &Server, frame: u64) {
        self.open.resize(server.vm.entity_count(), None);
        for (entity, open) in (0..).map(Entity).zip(&mut self.open).skip(1) {
            let (fields, role) = (server.entity(entity), role(server, entity));
            let is_over = |&mut (track, class): &mut (usize, Str)| {
                Some(self.all[track].role) != role || class != fields.classname
            };
            if let Some((track, _)) = open.take_if(is_over) {
                self.all[track].end = Some(frame);
            }
            let Some(role) = role else { continue };
            let &mut (track, _) = open.get_or_insert_with(|| {
                self.all.push(Track::new(server, entity, role));
                (self.all.len() - 1, fields.classname)
            });
            let yaw = if role == Role::Player { fields.v_angle.y } else { fields.angles.y };
            let [x, y, z] = fields.origin.round().as_ivec3().to_array();
            let (health, enemy) = (fields.health.ceil() as i32, fields.enemy.0 as i32);
            let key = [frame as i32, x, y, z, yaw as i32, health, enemy];
            let keys = &mut self.all[track].keys;
            if keys.last().is_none_or(|last| last[1..] != key[1..]) {
                keys.push(key);
                self.keys += 1;
            }
        }
    }
}

impl Track {
    fn new(server: &Server, entity: Entity, role: Role) -> Self {
        let &Fields { mins, maxs, .. } = server.entity(entity);
        Self {
            entity: entity.0,
            name: name(server, entity),
            role,
            outline: [mins.x, mins.y, maxs.x, maxs.y].map(|edge| edge as i32),
            end: None,
            keys: Vec::new(),
        }
    }
}
