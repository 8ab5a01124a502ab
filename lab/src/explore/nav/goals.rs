//! What is worth going to, told by the engine's fields alone.

use super::{Area, Attempt, Knowledge};
use crate::explore::progress::{KEYS, Progress, keys};
use fastrand::Rng;
use glam::Vec3;
use pegasus_server::{Fields, Flags, MoveType, Server, Solid};
use pegasus_vm::{Entity, Func, Str, truncate};

/// What each earlier try that came to nothing adds to a goal's price.
const FAILURE: f32 = 500.0;
/// The price of doing again what has been done. Timed doors and lifts need it.
const REPEAT: f32 = 2500.0;
/// A button is the likeliest to be needed again.
const REPEAT_BUTTON: f32 = 1000.0;
/// What a hurried player adds to the price of what can wait.
const DETOUR: f32 = 4000.0;

/// What to do at a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::explore) enum Errand {
    Touch,
    Shoot,
    /// Stand on it.
    Board,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::explore) struct Goal {
    pub(in crate::explore) entity: Entity,
    pub(in crate::explore) errand: Errand,
    pub(in crate::explore) area: Area,
    /// As units of distance, which the planner adds to the way there. Lower is more promising.
    pub(in crate::explore) price: f32,
    /// Whether the play that led here has yet to do it.
    pub(in crate::explore) is_fresh: bool,
}

pub(in crate::explore) struct Goals {
    /// The cheapest first.
    pub(in crate::explore) all: Vec<Goal>,
    /// The price of a region where nobody has been.
    pub(in crate::explore) new_region: f32,
}

/// Chance moves each price, so that no two plans need agree. A player who `is_hurried` leaves for
/// last what is unlikely to open the way on: common items and monsters, and empty corners.
pub(in crate::explore) fn goals(
    server: &Server,
    player: Entity,
    progress: &Progress,
    knowledge: &Knowledge,
    is_hurried: bool,
    random: &mut Rng,
) -> Goals {
    let detour = if is_hurried { DETOUR } else { 0.0 };
    let (mut goals, held) = (Vec::new(), keys(server.entity(player)));
    for entity in server.entities().skip(1).filter(|&entity| entity != player) {
        let fields = server.entity(entity);
        for errand in [Errand::Touch, Errand::Shoot, Errand::Board] {
            let Some(mut price) = first_price(fields, errand, detour) else { continue };
            let is_fresh = !progress.has_done(server, entity, errand, held);
            let failures = knowledge.failures(Attempt::Goal(entity, held));
            if !is_fresh {
                if !is_worth_repeating(fields, errand) {
                    continue;
                }
                let is_button = errand != Errand::Board
                    && fields.solid != Solid::TRIGGER
                    && fields.target != Str::NULL;
                price = detour + if is_button { REPEAT_BUTTON } else { REPEAT };
                price += 2.0 * REPEAT * progress.recency(entity)
                    + FAILURE * if is_button { failures.sqrt() * 0.5 } else { failures };
            } else {
                price += FAILURE * failures;
            }
            price = price * (0.6 + 0.8 * random.f32()) + 300.0 * random.f32();
            goals.push(Goal { entity, errand, area: Area::of(fields), price, is_fresh });
        }
    }
    goals.sort_by(|a, b| a.price.total_cmp(&b.price));
    Goals { all: goals, new_region: (1000.0 + detour) * (0.5 + random.f32()) }
}

/// `None` if the errand makes no sense for this entity.
fn first_price(fields: &Fields, errand: Errand, detour: f32) -> Option<f32> {
    let is_creature = fields.flags.any(Flags::MONSTER | Flags::CLIENT);
    let is_brush = fields.solid == Solid::BSP;
    let applies = match errand {
        _ if fields.solid == Solid::NOT => false,
        Errand::Touch => {
            let is_missile = !is_brush && fields.velocity.length() > 100.0;
            fields.touch != Func::NULL && !is_creature && !is_missile && !is_waypoint(fields)
        }
        Errand::Shoot => {
            fields.takedamage != 0.0 && fields.health > 0.0 && fields.solid != Solid::TRIGGER
        }
        Errand::Board => {
            let is_wide = fields.size.x.min(fields.size.y) > 40.0;
            is_brush && fields.movetype == MoveType::PUSH && fields.blocked != Func::NULL && is_wide
        }
    };
    let is_item = fields.flags.any(Flags::ITEM);
    applies.then_some(match () {
        () if truncate(fields.items) & KEYS != 0 => 0.0,
        () if fields.target != Str::NULL => 100.0,
        () if is_item && (fields.weapon != 0.0 || fields.items != 0.0) => 300.0,
        () if is_item || is_creature => 900.0 + detour,
        // Doors that open by themselves, and the triggers around them, are met on the way to others.
        () if errand == Errand::Touch && (is_brush || fields.owner != Entity::WORLD) => {
            1200.0 + detour
        }
        () => 400.0,
    })
}

/// Whether it is a point on a monster's or a train's path, which has a small trigger around it.
fn is_waypoint(fields: &Fields) -> bool {
    fields.targetname != Str::NULL && fields.size == Vec3::splat(16.0)
}

fn is_worth_repeating(fields: &Fields, errand: Errand) -> bool {
    let is_plain_trigger = fields.solid == Solid::TRIGGER
        && fields.owner == Entity::WORLD
        && fields.message == Str::NULL
        && !fields.flags.any(Flags::ITEM);
    errand != Errand::Touch || fields.target != Str::NULL || is_plain_trigger
}
