//! One bot's decisions: whom to shoot, where to go, and which keys get it there.

use super::route::{Pathfinder, Score};
use super::{is_monster, is_mortal};
use glam::{IVec3, Vec3};
use pegasus_bsp::Sweep;
use pegasus_server::{
    Action, Fields, Flags, MoveType, Obstacles, Result, Server, Solid, angle_vectors,
};
use pegasus_vm::Entity;
use rustc_hash::FxHashMap;

const SPEED: f32 = 320.0;
const SIGHT: f32 = 900.0;
/// It circles an enemy nearer than this, and keeps to its route past one further off.
const CLOSE: f32 = 300.0;
/// Seconds without progress before it gives up on a step, and on hurting an enemy.
const STEP_PATIENCE: f64 = 1.5;
const FIGHT_PATIENCE: f64 = 6.0;
/// Seconds for which it ignores an enemy or a door that it gave up on, or a goal that it has tried.
const IGNORED_FOR: f64 = 40.0;
const REJOIN_AFTER: f64 = 5.0;

fn cell(place: Vec3, size: f32) -> IVec3 {
    (place / size).floor().as_ivec3()
}

/// The sides of the cells by which a bot remembers where it got stuck, and where it has been.
const SPOT: f32 = 32.0;
const ROOM: f32 = 128.0;

#[derive(Clone, Copy)]
struct Fight {
    enemy: Entity,
    health: f32,
    last_hurt: f64,
}

#[derive(Clone)]
pub(super) struct Bot {
    pub(super) client: Entity,
    name: String,
    random: fastrand::Rng,
    joins_at: f64,
    fight: Option<Fight>,
    /// Which way it circles, 1 or -1.
    circling: f32,
    /// The places still to pass, last first.
    route: Vec<Vec3>,
    last_progress: f64,
    /// Enemies that it could not hurt and doors that did not open, each until when it ignores them.
    ignored: FxHashMap<Entity, f64>,
    /// The same for goals that it has set out for.
    tried: FxHashMap<Entity, f64>,
    /// The same for spots where it got stuck.
    blocked: FxHashMap<IVec3, f64>,
    /// When it was last in each room.
    visited: FxHashMap<IVec3, f64>,
}

impl Bot {
    pub(super) fn new(client: Entity, index: u32, seed: u32) -> Self {
        Self {
            client,
            name: format!("Bot{index}"),
            random: fastrand::Rng::with_seed(u64::from(seed) << 32 | u64::from(index)),
            // One at a time, or they would share a spawn point and telefrag each other.
            joins_at: f64::from(index - 1) * 0.5,
            fight: None,
            circling: 1.0,
            route: Vec::new(),
            last_progress: 0.0,
            ignored: FxHashMap::default(),
            tried: FxHashMap::default(),
            blocked: FxHashMap::default(),
            visited: FxHashMap::default(),
        }
    }

    /// What it does in this frame. It chooses its enemy and its route only when it `thinks`.
    pub(super) fn play(&mut self, server: &Server, now: f64, thinks: bool) -> Result<Vec<Action>> {
        if !server.is_client(self.client) {
            let join = (now >= self.joins_at).then(|| Action::Join(self.name.clone().into()));
            return Ok(join.into_iter().collect());
        }
        self.joins_at = now + REJOIN_AFTER;
        let me = server.entity(self.client);
        if me.health <= 0.0 || me.movetype == MoveType::NONE {
            // Dead or at an intermission: mods want the keys released, then pressed.
            (self.fight, self.route) = (None, Vec::new());
            return Ok(vec![
                Action::Move(Vec3::ZERO),
                Action::Jump(false),
                Action::Attack(now.fract() < 0.5),
            ]);
        }
        let mut actions = Vec::new();
        if thinks {
            self.choose_enemy(server, now)?;
            self.choose_route(server, now)?;
            if self.random.u32(..15) == 0 {
                self.circling = -self.circling;
            }
            if self.random.u32(..100) == 0 {
                actions.push(Action::Impulse(self.random.u8(2..=8)));
            }
        }
        actions.extend(self.input(server, now));
        Ok(actions)
    }

    fn is_foe(&self, server: &Server, entity: Entity) -> bool {
        let (me, other) = (server.entity(self.client), server.entity(entity));
        let rival = || {
            let allied = server.cvar("teamplay") != 0.0 && other.team == me.team;
            is_mortal(other) && server.cvar("deathmatch") != 0.0 && !allied
        };
        if server.is_client(entity) { entity != self.client && rival() } else { is_monster(other) }
    }

    fn choose_enemy(&mut self, server: &Server, now: f64) -> Result {
        self.ignored.retain(|_, until| *until > now);
        let eye = server.entity(self.client).eye();
        let (mut nearest, mut range) = (None, SIGHT);
        for entity in server.entities() {
            let fields = server.entity(entity);
            // Some buttons and doors open to a shot.
            let switch = is_mortal(fields) && !server.is_client(entity);
            let target = switch || self.is_foe(server, entity);
            let distance = eye.distance(fields.centre());
            if target && distance < range && !self.ignored.contains_key(&entity) {
                let shot = server.trace(
                    &Sweep::line(eye, fields.centre()),
                    Obstacles::All,
                    self.client,
                )?;
                if shot.entity == Some(entity) {
                    (nearest, range) = (Some(entity), distance);
                }
            }
        }
        self.fight = nearest.map(|enemy| {
            let health = server.entity(enemy).health;
            let unchanged =
                self.fight.filter(|fight| (fight.enemy, fight.health) == (enemy, health));
            unchanged.unwrap_or(Fight { enemy, health, last_hurt: now })
        });
        if let Some(fight) = self.fight
            && (now - fight.last_hurt > FIGHT_PATIENCE
                || !self.is_foe(server, fight.enemy) && now - fight.last_hurt > 1.0)
        {
            self.ignored.insert(fight.enemy, now + IGNORED_FOR);
        }
        Ok(())
    }

    fn is_worth_reaching(&self, server: &Server, entity: Entity) -> bool {
        let fields = server.entity(entity);
        let class = server.vm.string(fields.classname).unwrap_or_default();
        let wanted = match fields.solid {
            Solid::TRIGGER => fields.flags.any(Flags::ITEM) || class == b"trigger_teleport",
            Solid::BSP => class == b"func_button",
            _ => self.is_foe(server, entity),
        };
        wanted && !self.tried.contains_key(&entity)
    }

    fn choose_route(&mut self, server: &Server, now: f64) -> Result {
        let me = server.entity(self.client);
        self.visited.insert(cell(me.origin, ROOM), now);
        let riding = server
            .vm
            .check_entity(me.groundentity)
            .is_ok_and(|ground| server.entity(ground).velocity.z != 0.0);
        if self.is_circling(server) || (riding && me.flags.any(Flags::ON_GROUND)) {
            self.route.clear();
            return Ok(());
        }
        if let Some(&next) = self.route.last() {
            let astray = next.truncate().distance(me.origin.truncate()) > 96.0
                || next.z - me.origin.z > 80.0;
            if !astray && now - self.last_progress < STEP_PATIENCE {
                return Ok(());
            } else if !astray {
                let blocker =
                    server.trace(&me.sweep_to(next), Obstacles::Brushes, self.client)?.entity;
                match blocker.filter(|&blocker| blocker != Entity::WORLD) {
                    Some(door) => self.ignored.insert(door, now + IGNORED_FOR),
                    None => self.blocked.insert(cell(next, SPOT), now + 3.0 * IGNORED_FOR),
                };
            }
        }
        let airborne = !me.flags.any(Flags::ON_GROUND) && me.waterlevel < 2.0;
        if airborne && now - self.last_progress < 2.0 * STEP_PATIENCE {
            return Ok(());
        }
        self.plan(server, now)
    }

    fn plan(&mut self, server: &Server, now: f64) -> Result {
        self.blocked.retain(|_, until| *until > now);
        self.tried.retain(|_, until| *until > now);
        let me = server.entity(self.client);
        let goals: Vec<_> =
            server.entities().filter(|&entity| self.is_worth_reaching(server, entity)).collect();
        let touches = |place: Vec3, goal: &Fields| {
            (place + me.maxs).cmpge(goal.absmin).all() && (place + me.mins).cmple(goal.absmax).all()
        };
        let mut reached = None;
        self.route =
            Pathfinder { server, player: self.client, locked: &self.ignored }.route(|place| {
                if self.blocked.contains_key(&cell(place, SPOT)) {
                    return Score::Blocked;
                }
                reached = goals.iter().copied().find(|&goal| touches(place, server.entity(goal)));
                match (reached, self.visited.get(&cell(place, ROOM))) {
                    (Some(_), _) => Score::Goal,
                    (None, Some(&when)) => Score::Some(-when as f32),
                    (None, None) => Score::Some(self.random.f32()),
                }
            })?;
        if self.route.is_empty() {
            // Cornered, as far as it can tell: any move is better than none.
            let yaw = Vec3::Y * self.random.f32() * 360.0;
            self.route.push(me.origin + angle_vectors(yaw).forward * 80.0);
        }
        self.tried.extend(reached.map(|goal| (goal, now + IGNORED_FOR)));
        self.last_progress = now;
        Ok(())
    }

    fn enemy<'a>(&self, server: &'a Server) -> Option<&'a Fields> {
        self.fight
            .filter(|fight| server.is_live(fight.enemy))
            .map(|fight| server.entity(fight.enemy))
    }

    fn is_circling(&self, server: &Server) -> bool {
        let origin = server.entity(self.client).origin;
        self.enemy(server).is_some_and(|enemy| {
            enemy.centre().distance(origin) < CLOSE
                && enemy.flags.any(Flags::MONSTER | Flags::CLIENT)
        })
    }

    fn input(&mut self, server: &Server, now: f64) -> [Action; 4] {
        let me = server.entity(self.client);
        let swimming = me.waterlevel >= 2.0;
        let near = |next: &mut Vec3| {
            let gap = *next - me.origin;
            gap.truncate().length() < 16.0 && gap.z < 24.0 && (!swimming || gap.z > -24.0)
        };
        while self.route.pop_if(near).is_some() {
            self.last_progress = now;
        }
        let ahead = self.route.last().map_or(Vec3::ZERO, |&next| next - me.origin);
        let sight = self.enemy(server).map(|enemy| enemy.centre() - me.eye());
        let course = match sight.filter(|_| self.is_circling(server)) {
            // With no ammunition it has only the axe.
            Some(sight) if me.currentammo == 0.0 => sight,
            Some(sight) => sight.cross(Vec3::Z) * self.circling,
            None => ahead,
        };
        let look = sight.unwrap_or(ahead.with_z(0.0));
        let yaw = libm::atan2f(look.y, look.x).to_degrees();
        let pitch = -libm::atan2f(look.z, look.truncate().length()).to_degrees();
        let axes = angle_vectors(Vec3::new(0.0, yaw, 0.0));
        let course = if swimming { course } else { course.with_z(0.0) }.normalize_or_zero() * SPEED;
        // Steering against its own drift keeps it from sliding past corners and off ledges.
        let wish = course * 2.0 - me.velocity;
        let hindered = now - self.last_progress > 0.4 && !self.route.is_empty();
        let jump = if swimming { ahead.z > 0.0 } else { hindered || ahead.z > 20.0 };
        [
            Action::Look(pitch, yaw),
            Action::Move(Vec3::new(wish.dot(axes.forward), wish.dot(axes.right), course.z)),
            Action::Attack(sight.is_some()),
            // Mods make a player let go of the key between jumps.
            Action::Jump(jump && (swimming || me.button2 == 0.0)),
        ]
    }
}
