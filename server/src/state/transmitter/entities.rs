//! Which entities a client may see, and how each differs from its baseline.

use super::Game;
use super::translate::byte;
use crate::defs::math::truncate_double;
use crate::{Fields, MoveType};
use pegasus_bsp::{Bounds, Leaf, LeafSet, Map};
use pegasus_protocol::{EntityState, Protocol, ServerMessage, Update};
use pegasus_vm::{Entity, Vm, truncate};

/// A client sees from every leaf this near its eye, since its view bobs.
const EYE_MARGIN: f32 = 8.0;
/// An entity that touches more leaves is sent to everyone.
const MAX_LEAVES: usize = 31;
const INVISIBLE: u8 = 1;
const MUZZLE_FLASH: i32 = 2;
/// The 2021 re-release's coloured lights. Older mods use these bits for ends of their own.
const RERELEASE_EFFECTS: i32 = 16 | 32 | 64;

/// What the engine keeps beside an entity's fields, for its clients' sake. Only `alpha` is reset
/// when the entity's number is used again.
#[derive(Clone, Default)]
struct Record {
    baseline: EntityState,
    /// From the map's key, and then from the field as it was when a client last saw the entity.
    alpha: u8,
    /// The time of its last think, and its `.frame` before that.
    last_think: (f32, f32),
    /// Whether clients need to be told when it thinks next, to animate it smoothly.
    has_odd_interval: bool,
    /// Its box when it was last linked, if it had a model then.
    bounds: Option<Bounds>,
    /// The leaves that this box touches, and whether those are all; `None` until they are needed.
    leaves: Option<(Vec<Leaf>, bool)>,
}

impl Record {
    fn is_seen(&mut self, visible: &LeafSet, map: &Map) -> bool {
        let Some(bounds) = self.bounds else { return false };
        let (leaves, are_all) = self.leaves.get_or_insert_with(|| {
            let mut leaves = Vec::new();
            let are_all = map.leaves_in(bounds, MAX_LEAVES, &mut leaves);
            (leaves, are_all)
        });
        !*are_all || leaves.iter().any(|&leaf| visible.contains(leaf))
    }
}

/// The leaves that a client last looked from, and those that they see.
#[derive(Clone, Default)]
pub(super) struct Viewpoint(Option<(Vec<Leaf>, LeafSet)>);

impl Viewpoint {
    #[doc(alias = "SV_FatPVS")]
    fn look(&mut self, client: Entity, game: &Game<'_>) -> &LeafSet {
        let map = &game.level.map;
        let near = map.leaves_near(game.fields(client).eye(), EYE_MARGIN);
        self.0.take_if(|(leaves, _)| *leaves != near);
        &self.0.get_or_insert_with(|| (near.clone(), map.seen_from(&near))).1
    }
}

#[derive(Clone)]
pub(crate) struct Entities {
    /// By number. It grows as entities are met.
    records: Vec<Record>,
    /// In order, those whose flash was cleared at the end of the last frame, and is still to be sent.
    pub(crate) muzzle_flashes: Vec<Entity>,
    protocol: Protocol,
    alpha_field: Option<u16>,
    scale_field: Option<u16>,
    /// The bits of `.effects` that are sent.
    effects: i32,
}

impl Entities {
    pub(super) fn new(protocol: Protocol, vm: &Vm) -> Self {
        let field = |name| vm.program().field(name).map(|def| def.offset);
        let defines = |name: &[u8], value: f32| {
            vm.program().global(name).is_some_and(|def| vm.global::<f32>(def.offset) == value)
        };
        let is_rerelease = defines(b"EF_QUADLIGHT", 16.0)
            && (defines(b"EF_PENTLIGHT", 32.0) || defines(b"EF_PENTALIGHT", 32.0));
        Self {
            records: Vec::new(),
            muzzle_flashes: Vec::new(),
            protocol,
            alpha_field: field(b"alpha"),
            scale_field: field(b"scale"),
            effects: if is_rerelease { !0 } else { !RERELEASE_EFFECTS },
        }
    }

    pub(super) fn clear(&mut self) {
        self.records.clear();
    }

    fn record(&mut self, entity: Entity) -> &mut Record {
        let number = entity.0 as usize;
        if number >= self.records.len() {
            self.records.resize_with(number + 1, Record::default);
        }
        &mut self.records[number]
    }

    pub(super) fn alpha(&self, entity: Entity) -> u8 {
        self.records.get(entity.0 as usize).map_or(0, |record| record.alpha)
    }

    #[doc(alias = "ENTALPHA_ENCODE")]
    pub(crate) fn set_alpha(&mut self, entity: Entity, alpha: f32) {
        let encoded = (alpha * 254.0 + 1.0).clamp(1.0, 255.0).round() as u8;
        self.record(entity).alpha = if alpha == 0.0 { 0 } else { encoded };
    }

    #[doc(alias = "ENTSCALE_ENCODE")]
    fn scale(&self, entity: Entity, game: &Game<'_>) -> u8 {
        let scale = self.scale_field.map_or(0.0, |field| game.vm.field(entity, field));
        if scale == 0.0 { EntityState::NATURAL_SCALE } else { byte(scale * 16.0) }
    }

    #[doc(alias = "SV_FindTouchedLeafs")]
    pub(crate) fn link(&mut self, entity: Entity, fields: &Fields) {
        let bounds = Bounds { mins: fields.absmin, maxs: fields.absmax };
        let (record, bounds) = (self.record(entity), (fields.modelindex != 0.0).then_some(bounds));
        if record.bounds != bounds {
            (record.bounds, record.leaves) = (bounds, None);
        }
    }

    pub(crate) fn before_think(&mut self, entity: Entity, time: f32, frame: f32) {
        self.record(entity).last_think = (time, frame);
    }

    /// Follows an entity's turn in the physics.
    #[doc(alias = "sendinterval")]
    pub(crate) fn after_physics(&mut self, entity: Entity, fields: &Fields, time: f64) {
        let record = self.record(entity);
        let (thought_at, old_frame) = record.last_think;
        let is_animated =
            matches!(fields.movetype, MoveType::STEP | MoveType::WALK) || fields.frame != old_frame;
        // In 255ths of a second. Clients assume 0.1 s, which is 25 or 26.
        let interval = truncate(((fields.nextthink - thought_at) * 255.0).round());
        record.has_odd_interval = is_animated
            && f64::from(fields.nextthink) > time
            && matches!(interval, 0..25 | 27..256);
    }

    /// How an entity looks now, with what the protocol can say of its alpha and scale.
    fn state(&self, entity: Entity, game: &Game<'_>) -> EntityState {
        let fields = game.fields(entity);
        EntityState {
            model: game.model_index(game.text(fields.model)),
            frame: truncate(fields.frame) as u16,
            colormap: byte(fields.colormap),
            skin: byte(fields.skin),
            origin: fields.origin,
            angles: fields.angles,
            alpha: if self.protocol.is_extended() { self.alpha(entity) } else { 0 },
            scale: match self.protocol.is_rmq() {
                true => self.scale(entity, game),
                false => EntityState::NATURAL_SCALE,
            },
        }
    }

    /// `None` if it is invisible, or too much for the protocol.
    pub(super) fn as_static(&self, entity: Entity, game: &Game<'_>) -> Option<ServerMessage> {
        let state = self.state(entity, game);
        let fits = self.protocol.is_extended() || !state.is_extended();
        (fits && self.alpha(entity) != INVISIBLE).then_some(ServerMessage::SpawnStatic(state))
    }

    #[doc(alias = "SV_CreateBaseline")]
    pub(super) fn make_baselines(&mut self, game: &Game<'_>) -> Vec<ServerMessage> {
        let slots = game.clients.len() as u32;
        let is_shown = |entity: Entity| entity.0 <= slots || game.fields(entity).modelindex != 0.0;
        let entities = game.edicts.all().filter(|&it| game.edicts.is_live(it) && is_shown(it));
        let baseline = |entity: Entity| {
            let mut state = EntityState { colormap: 0, ..self.state(entity, game) };
            if (1..=slots).contains(&entity.0) {
                (state.model, state.colormap) =
                    (game.model_index(b"progs/player.mdl"), entity.0 as u8);
                (state.alpha, state.scale) = (0, EntityState::NATURAL_SCALE);
            }
            for number in [&mut state.model, &mut state.frame] {
                if !self.protocol.is_extended() && *number > 255 {
                    *number = 0;
                }
            }
            self.record(entity).baseline = state;
            ServerMessage::SpawnBaseline(entity.0 as u16, state)
        };
        entities.map(baseline).collect()
    }

    /// The entities that a client may see, in order.
    #[doc(alias = "SV_WriteEntitiesToClient")]
    pub(super) fn updates(
        &mut self,
        client: Entity,
        viewpoint: &mut Viewpoint,
        game: &Game<'_>,
    ) -> impl Iterator<Item = ServerMessage> {
        let visible = viewpoint.look(client, game);
        game.edicts.all().skip(1).filter_map(move |entity| {
            let is_seen = self.show(entity, client, visible, game);
            is_seen.then(|| self.update(entity, game))?.map(ServerMessage::Update)
        })
    }

    /// Stands for the updates of a client that nobody listens to. They would refresh the alpha of
    /// the players that it sees, which is also that of their weapons.
    pub(super) fn glance(&mut self, client: Entity, viewpoint: &mut Viewpoint, game: &Game<'_>) {
        if self.alpha_field.is_some() {
            let visible = viewpoint.look(client, game);
            for player in (1..=game.clients.len() as u32).map(Entity) {
                self.show(player, client, visible, game);
            }
        }
    }

    /// Whether an entity is in a client's view, in which case its alpha is refreshed.
    #[inline]
    fn show(&mut self, entity: Entity, client: Entity, visible: &LeafSet, game: &Game<'_>) -> bool {
        let &Fields { modelindex, model, .. } = game.fields(entity);
        let is_seen = entity == client
            || (modelindex != 0.0
                && (self.protocol.is_extended() || truncate(modelindex) & 0xff00 == 0)
                && self.record(entity).is_seen(visible, &game.level.map)
                && !game.text(model).is_empty());
        if is_seen && let Some(field) = self.alpha_field {
            self.set_alpha(entity, game.vm.field(entity, field));
        }
        is_seen
    }

    /// `None` for an entity that is invisible and gives no light.
    fn update(&mut self, entity: Entity, game: &Game<'_>) -> Option<Update> {
        let (now, scale) = (game.fields(entity), self.scale(entity, game));
        let flash = self.muzzle_flashes.binary_search(&entity).map_or(0, |_| MUZZLE_FLASH);
        let effects = (truncate(now.effects.0) | flash) & self.effects;
        let &mut Record { baseline: was, alpha, has_odd_interval, .. } = self.record(entity);
        if alpha == INVISIBLE && effects == 0 {
            return None;
        }
        let changed = |now: f32, was: f32| (now != was).then_some(now);
        let short = |value: f32| truncate(value) as u16;
        let has_moved = |axis| f64::from((now.origin - was.origin)[axis]).abs() > 0.1;
        let until_think = || ((f64::from(now.nextthink) - game.time) * 255.0).round();
        Some(Update {
            entity: entity.0 as u16,
            model: changed(now.modelindex, was.model.into()).map(short),
            frame: changed(now.frame, was.frame.into()).map(short),
            colormap: changed(now.colormap, was.colormap.into()).map(byte),
            skin: changed(now.skin, was.skin.into()).map(byte),
            effects: (effects != 0).then_some(effects as u8),
            origin: [0, 1, 2].map(|axis| has_moved(axis).then_some(now.origin[axis])),
            angles: [0, 1, 2].map(|axis| changed(now.angles[axis], was.angles[axis])),
            alpha: (alpha != was.alpha).then_some(alpha),
            scale: (scale != was.scale).then_some(scale),
            steps: now.movetype == MoveType::STEP,
            lerp_finish: has_odd_interval.then(|| truncate_double(until_think()) as u8),
        })
    }
}
