//! How many bytes id's protocol would send each client in a frame: its own state, each entity that
//! it may see as that differs from the level's start, and everyone's sounds and particles.

use glam::Vec3;
use pegasus_bsp::{Bounds, Leaf, LeafSet};
use pegasus_server::{Fields, Server};
use pegasus_vm::{Entity, Str};

/// The time, and what a client is always told of itself.
const FIXED_BYTES: u32 = 21;
const VIEW_HEIGHT: f32 = 22.0;
/// A client sees from every leaf this near its eye.
const EYE_MARGIN: f32 = 8.0;
/// An entity in more leaves than this is sent to everyone.
const MAX_LEAVES: usize = 32;

/// What clients are told of an entity once, as they connect.
#[derive(Clone, Copy, Default)]
struct Baseline {
    origin: Vec3,
    angles: Vec3,
    frame: f32,
    looks: [f32; 3],
}

/// The leaves that a box touches, kept while it stands still.
#[derive(Clone, Default)]
struct Footprint {
    corners: [Vec3; 2],
    leaves: Vec<Leaf>,
    /// Whether those are all of them.
    whole: bool,
}

impl Footprint {
    #[inline]
    fn move_to(&mut self, server: &Server, mins: Vec3, maxs: Vec3) {
        if self.corners != [mins, maxs] {
            self.corners = [mins, maxs];
            let map = &server.level().map;
            self.whole = map.leaves_in(Bounds { mins, maxs }, MAX_LEAVES, &mut self.leaves);
        }
    }
}

#[derive(Clone, Default)]
struct Viewer {
    eye: Footprint,
    /// The leaves that it last looked from, and what they see.
    view: Option<(Vec<Leaf>, LeafSet)>,
}

impl Viewer {
    fn look(&mut self, server: &Server, eye: Vec3) -> &LeafSet {
        self.eye.move_to(server, eye - EYE_MARGIN, eye + EYE_MARGIN);
        let leaves = &self.eye.leaves;
        self.view.take_if(|(from, _)| from != leaves);
        &self.view.get_or_insert_with(|| (leaves.clone(), server.level().map.seen_from(leaves))).1
    }
}

#[derive(Default)]
pub(super) struct Updates {
    baselines: Vec<Baseline>,
    footprints: Vec<Footprint>,
    viewers: Vec<Viewer>,
}

impl Updates {
    /// Starts from a level that has just settled.
    pub(super) fn new(server: &Server) -> Self {
        let baseline = |entity| match *server.entity(entity) {
            Fields { modelindex: 0.0, .. } if entity.0 > server.options().clients => {
                Baseline::default()
            }
            Fields { origin, angles, frame, modelindex, skin, .. } => {
                Baseline { origin, angles, frame, looks: [modelindex, skin, 0.0] }
            }
        };
        let baselines = (0..server.vm.entity_count() as u32).map(Entity).map(baseline).collect();
        let viewers = vec![Viewer::default(); server.options().clients as usize + 1];
        Self { baselines, viewers, footprints: Vec::new() }
    }

    /// The bytes for one client, without those that all get.
    pub(super) fn bytes(&mut self, server: &Server, client: Entity) -> u32 {
        let count = server.vm.entity_count();
        self.baselines.resize(count, Baseline::default());
        self.footprints.resize(count, Footprint::default());
        let own = server.entity(client);
        let sees = self.viewers[client.0 as usize].look(server, own.eye());
        // A client's baseline has the player's model and its own colours, whenever it joins.
        self.baselines[client.0 as usize].looks = [own.modelindex, 0.0, client.0 as f32];
        let mut bytes = FIXED_BYTES + own_bytes(own);
        for (entity, footprint) in (0..).map(Entity).zip(&mut self.footprints).skip(1) {
            let fields = server.entity(entity);
            if entity != client && (fields.modelindex == 0.0 || fields.model == Str::NULL) {
                continue;
            }
            footprint.move_to(server, fields.absmin, fields.absmax);
            let visible =
                !footprint.whole || footprint.leaves.iter().any(|&leaf| sees.contains(leaf));
            let has_model = || server.vm.string(fields.model).is_ok_and(|name| !name.is_empty());
            if entity == client || (visible && has_model()) {
                bytes += entity_bytes(entity, fields, &self.baselines[entity.0 as usize]);
            }
        }
        bytes
    }
}

fn own_bytes(own: &Fields) -> u32 {
    let moving = |vector: Vec3| vector.cmpne(Vec3::ZERO).bitmask().count_ones();
    let extras = [own.view_ofs.z != VIEW_HEIGHT, own.weaponframe != 0.0, own.armorvalue != 0.0];
    moving(own.punchangle) + moving(own.velocity) + extras.map(u32::from).iter().sum::<u32>()
}

fn entity_bytes(entity: Entity, now: &Fields, was: &Baseline) -> u32 {
    let moved = (now.origin - was.origin).abs().cmpgt(Vec3::splat(0.1)).bitmask().count_ones();
    let common = u32::from(now.angles.y != was.angles.y) + u32::from(now.frame != was.frame);
    // Any of these needs a second byte of flags.
    let rare = [
        now.angles.x != was.angles.x,
        now.angles.z != was.angles.z,
        now.modelindex != was.looks[0],
        now.skin != was.looks[1],
        now.colormap != was.looks[2],
        now.effects.0 != 0.0,
        entity.0 > 255,
    ];
    let rare = rare.map(u32::from).iter().sum::<u32>();
    2 + 2 * moved + common + rare + rare.min(1)
}
