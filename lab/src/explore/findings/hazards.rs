//! Trouble with the level's shape: whoever is inside a wall, outside the world, or stopped by nothing.

use super::{Finding, Kind, coordinates, describe, text};
use crate::explore::nav::{REGION, region};
use glam::Vec3;
use pegasus_bsp::{Bounds, Geometry, Sweep};
use pegasus_server::{Fields, Flags, MoveType, STEP_HEIGHT, Server, Solid};
use pegasus_vm::Entity;

/// In looks, of which there are ten a second.
const STUCK_AFTER: u32 = 15;
const MONSTERS_EVERY: u32 = 50;
/// A wall must stand this far out from any brush to be worth a look.
const WALL_DEPTH: f32 = 8.0;

#[derive(Default)]
pub(in crate::explore) struct Hazards {
    looks: u32,
    /// For how many looks the player has been in a wall or outside.
    lost_for: u32,
    /// Where the player last stood.
    foothold: Option<Vec3>,
    /// The findings of the last look at monsters. One that flies or swims may move on through the wall.
    buried: Vec<Finding>,
}

fn is_in_wall(server: &Server, fields: &Fields) -> bool {
    let map = &server.level().map;
    map.has_clip_hulls()
        && map.world().trace(Vec3::ZERO, &fields.sweep_to(fields.origin)).start_solid
}

/// A finding that is the same anywhere in one region.
fn around(kind: Kind, place: Vec3, message: String) -> Finding {
    Finding::new(kind, coordinates(region(place).as_vec3() * REGION), message).at(place)
}

impl Hazards {
    /// Whether the player is where no play should go on from.
    pub(in crate::explore) fn is_lost(&self) -> bool {
        self.lost_for > 0
    }

    pub(in crate::explore) fn is_lost_for_good(&self) -> bool {
        self.lost_for >= STUCK_AFTER
    }

    pub(in crate::explore) fn update(
        &mut self,
        server: &Server,
        player: Entity,
        wish: Vec3,
    ) -> Vec<Finding> {
        self.looks += 1;
        let mut findings = Vec::new();
        let fields = server.entity(player);
        let (is_walking, here) = (fields.movetype == MoveType::WALK, coordinates(fields.origin));
        let is_outside = fields.absmax.z < server.level().map.world().bounds().mins.z - 64.0;
        self.lost_for = if is_walking && (is_outside || is_in_wall(server, fields)) {
            self.lost_for + 1
        } else {
            0
        };
        if self.lost_for == 0 && is_walking && fields.flags.any(Flags::ON_GROUND) {
            self.foothold = Some(fields.origin);
            findings.extend(invisible_wall(server, fields, wish));
        } else if self.lost_for == STUCK_AFTER && is_outside {
            let place = self.foothold.unwrap_or(fields.origin);
            let message = format!("a player falls out of the level from '{}'", coordinates(place));
            findings.push(Finding::new(Kind::OutOfWorld, "player", message).at(place));
        } else if self.lost_for == STUCK_AFTER && server.options().clients == 1 {
            // Only when alone: a telefrag can push a player in god mode into a wall.
            findings.push(around(
                Kind::StuckPlayer,
                fields.origin,
                format!("a player is stuck in a wall at '{here}'"),
            ));
        }
        let buried = || server.entities().filter_map(|entity| stuck_monster(server, entity));
        if self.looks % MONSTERS_EVERY == 1 {
            self.buried = buried().collect();
        } else if self.looks % MONSTERS_EVERY == 1 + STUCK_AFTER && !self.buried.is_empty() {
            findings.extend(buried().filter(|now| self.buried.iter().any(|it| it.is_same(now))));
        }
        findings
    }
}

fn stuck_monster(server: &Server, entity: Entity) -> Option<Finding> {
    let fields = server.entity(entity);
    let is_active = fields.flags.any(Flags::MONSTER)
        && fields.health > 0.0
        && fields.takedamage != 0.0
        && fields.solid != Solid::NOT
        && fields.movetype == MoveType::STEP
        && !server.has_guessed_size(entity);
    (is_active && is_in_wall(server, fields)).then(|| {
        let subject = format!("{} {}", text(server, fields.classname), coordinates(fields.origin));
        let message = format!("{} is stuck in a wall", describe(server, entity));
        Finding::new(Kind::StuckMonster, subject, message).at(fields.origin)
    })
}

/// Only a map's brushes tell such a wall from a clip brush, so a map without them has none.
fn invisible_wall(server: &Server, player: &Fields, wish: Vec3) -> Option<Finding> {
    let (map, heading) = (&server.level().map, wish.with_z(0.0).try_normalize()?);
    let ahead = |rise: f32| {
        let start = player.origin + Vec3::Z * rise;
        map.world()
            .trace(Vec3::ZERO, &Sweep { start, ..player.sweep_to(start + heading * WALL_DEPTH) })
    };
    let wall = Some(ahead(0.0)).filter(|wall| wall.fraction < 1.0 && wall.normal.z.abs() < 0.7)?;
    let over = ahead(STEP_HEIGHT);
    if over.normal != wall.normal || over.start_solid || !map.has_clip_hulls() {
        return None;
    }
    // A little wider, since the two may differ on a corner that is only grazed.
    let margin = Vec3::new(2.0, 2.0, 0.0);
    let size = Bounds { mins: player.mins - margin, maxs: player.maxs + margin };
    let start = wall.end + Vec3::Z;
    let into_wall =
        Sweep::new(start, start - wall.normal.with_z(0.0).normalize() * WALL_DEPTH, size);
    let is_clear = |geometry| {
        let trace = map.solids(geometry).ok()?.trace(0, Vec3::ZERO, &into_wall);
        (trace.fraction == 1.0 && !trace.start_solid).then_some(())
    };
    is_clear(Geometry::Brushes).and_then(|()| is_clear(Geometry::Leaves))?;
    let message =
        format!("the hull stops a player at '{}', where no brush does", coordinates(wall.end));
    Some(around(Kind::InvisibleWall, wall.end, message))
}
