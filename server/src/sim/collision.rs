//! Moves against the level and its entities, and the triggers that an entity stands in.

use crate::host::budget::{CLIP, TRACE, VISIT};
use crate::state::index::{AbsBox, Nearby, Set};
use crate::{Collision, Fields, Flags, Level, MoveType, Phase, Result, Server, Solid, fault};
use glam::{Vec3, Vec3A};
use pegasus_bsp::{Bounds, Contents, Geometry, Sweep, Trace, trace_box, trace_box_exact};
use pegasus_vm::{Entity, Func};

/// What a move can run into, besides the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacles {
    /// Every solid entity.
    All,
    /// Only doors, lifts and other brush entities: QuakeC's `nomonsters`.
    Brushes,
    /// Every solid entity, and against monsters the mover counts as 30 units wide.
    Missile,
}

/// How a move ended.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// Where, and on what plane.
    pub trace: Trace,
    /// What stopped it, or what it started in.
    pub entity: Option<Entity>,
}

impl Server {
    /// Moves a box through the level. It passes through `mover`, its owner and what it owns.
    #[doc(alias = "SV_Move")]
    pub fn trace(&self, sweep: &Sweep, obstacles: Obstacles, mover: Entity) -> Result<Hit> {
        let asked = self.options.collision;
        let collision = if self.state.level.map.has_clip_hulls() { asked } else { asked.exact() };
        self.trace_by(collision, sweep, obstacles, mover)
    }

    /// Like [`Server::trace`], by a given kind of collision instead of the server's own.
    pub fn trace_by(
        &self,
        collision: Collision,
        sweep: &Sweep,
        obstacles: Obstacles,
        mover: Entity,
    ) -> Result<Hit> {
        self.state.counters.traces.update(|traces| traces + 1);
        self.spend(TRACE)?;
        // Every move meets the world, so its usual case is inlined here, without the checks of `clip`.
        let trace = match self.entity(Entity::WORLD) {
            &Fields {
                solid: Solid::BSP,
                movetype: MoveType::PUSH,
                modelindex: 1.0,
                origin,
                ..
            } if collision == Collision::Hull => self.cache.world.borrow_mut().trace(origin, sweep),
            _ => clip_to_entity(self, collision, Entity::WORLD, sweep)?,
        };
        let stopped = trace.fraction < 1.0 || trace.start_solid;
        let mut hit = Hit { trace, entity: stopped.then_some(Entity::WORLD) };
        let (start, end) = (Vec3A::from(sweep.start), Vec3A::from(sweep.end));
        let (mins, maxs) = match obstacles {
            Obstacles::Missile => (Vec3A::splat(-15.0), Vec3A::splat(15.0)),
            _ => (sweep.mins.into(), sweep.maxs.into()),
        };
        let reach = AbsBox { low: start.min(end) + mins - 1.0, high: start.max(end) + maxs + 1.0 };
        let moving = self.entity(mover);
        let is_in_the_way = |entity| {
            let other = self.entity(entity);
            !(other.solid == Solid::NOT
                || (obstacles == Obstacles::Brushes && other.solid != Solid::BSP)
                || (moving.size.x != 0.0 && other.size.x == 0.0)
                || other.owner == mover
                || moving.owner == entity)
        };
        for &entity in &linked_in_area(self, Set::Solid, reach, mover, is_in_the_way) {
            let other = self.entity(entity);
            if hit.trace.all_solid {
                return Ok(hit);
            }
            let against_monsters = Sweep { mins: mins.into(), maxs: maxs.into(), ..*sweep };
            let sweep = if other.flags.any(Flags::MONSTER) { &against_monsters } else { sweep };
            self.state.counters.entity_clips.update(|clips| clips + 1);
            self.charge(if other.solid == Solid::BSP { TRACE } else { CLIP });
            let mut trace = clip_to_entity(self, collision, entity, sweep)?;
            // A start inside an entity replaces even a nearer hit: the engine's way, and the
            // reason that a trace from within a monster sees through walls.
            if trace.all_solid || trace.start_solid || trace.fraction < hit.trace.fraction {
                trace.start_solid |= hit.trace.start_solid;
                hit = Hit { trace, entity: Some(entity) };
            }
        }
        Ok(hit)
    }

    /// What the level has at a point. Currents count as water.
    #[inline]
    pub fn contents(&self, point: Vec3) -> Contents {
        self.charge(CLIP);
        point_contents(self, point)
    }
}

/// The `wanted` solids or triggers that meet `area`, other than `asker`, in the engine's order.
#[inline(always)]
#[doc(alias = "SV_AreaEdicts")]
fn linked_in_area(
    server: &Server,
    set: Set,
    area: AbsBox,
    asker: Entity,
    wanted: impl Fn(Entity) -> bool,
) -> Nearby {
    let (index, mut found) = (server.index_without(asker), Nearby::new());
    server.charge(server.state.edicts.len() / 16);
    index.meeting(set, area, asker, |entity| {
        server.charge(VISIT);
        if wanted(entity) {
            found.push(entity);
        }
    });
    if !found.is_empty() {
        server.charge(found.len() * CLIP);
        index.sort_as_engine(&mut found, area, &server.state.edicts);
    }
    found
}

#[doc(alias = "SV_ClipMoveToEntity")]
fn clip_to_entity(
    server: &Server,
    collision: Collision,
    entity: Entity,
    sweep: &Sweep,
) -> Result<Trace> {
    let fields = server.entity(entity);
    let problem = match (fields.solid, server.state.precache.brushes(fields.modelindex)) {
        (Solid::TRIGGER, _) => "became SOLID_TRIGGER without a setorigin or setsize",
        (Solid::BSP, _) if fields.movetype != MoveType::PUSH => {
            "is SOLID_BSP without MOVETYPE_PUSH"
        }
        (Solid::BSP, None) if !server.state.precache.is_absent(fields.modelindex) => {
            "is SOLID_BSP without a brush model"
        }
        (Solid::BSP, Some((map, index))) => {
            let Collision::Exact(geometry) = collision else {
                let trace = map.model(index).map(|model| model.trace(fields.origin, sweep));
                return Ok(trace.unwrap_or(Trace::clear(sweep.end)));
            };
            // It visits every cell that the box passes.
            let (size, way) = (sweep.maxs - sweep.mins + 64.0, sweep.end - sweep.start);
            let swept = size.element_product() + size.length_squared() * way.length();
            server.charge(TRACE + (swept / 256.0).min(1e7) as usize);
            // A model from a file of its own need not have brushes, even if the level has.
            return match map.solids(geometry).or_else(|_| map.solids(Geometry::Leaves)) {
                Ok(solids) => Ok(solids.trace(index, fields.origin, sweep)),
                Err(error) => fault!("cannot sweep against {}: {error}", server.describe(entity)),
            };
        }
        _ => {
            let bounds = Bounds { mins: fields.mins, maxs: fields.maxs };
            return Ok(match collision {
                Collision::Hull => trace_box(fields.origin, bounds, sweep),
                Collision::Exact(_) => trace_box_exact(fields.origin, bounds, sweep),
            });
        }
    };
    fault!("{} {problem}", server.describe(entity))
}

/// Makes sure, as a level starts, that it has what the kind of collision asked for needs.
pub(crate) fn prepare_collision(server: &mut Server) -> Result {
    let Level { name, map, .. } = &server.state.level;
    match server.options.collision {
        Collision::Hull if map.has_clip_hulls() => {}
        Collision::Hull => {
            server.note("maps with no clip hulls, played by exact sweeps", name.clone())
        }
        Collision::Exact(geometry) => {
            if let Err(error) = map.solids(geometry) {
                fault!("map {name}: {error}");
            }
        }
    }
    Ok(())
}

/// Traces an entity's own box from where it is to `end`.
pub(crate) fn trace_entity(server: &Server, entity: Entity, end: Vec3) -> Result<Hit> {
    server.trace(&server.entity(entity).sweep_to(end), Obstacles::All, entity)
}

/// Whether an entity's box is inside something solid.
#[doc(alias = "SV_TestEntityPosition")]
pub(crate) fn is_stuck(server: &Server, entity: Entity) -> Result<bool> {
    Ok(trace_entity(server, entity, server.entity(entity).origin)?.trace.start_solid)
}

/// Links an entity, and fires the triggers that it is in.
#[doc(alias = "SV_TouchLinks")]
pub(crate) fn link_and_touch(server: &mut Server, entity: Entity) -> Result {
    server.link(entity);
    let fields = server.entity(entity);
    if entity == Entity::WORLD || fields.solid == Solid::NOT || !server.is_live(entity) {
        return Ok(());
    }
    // A touch function may move or remove anything, so list them first and check each again.
    let is_fired = |trigger| fires(server, trigger, entity);
    for &trigger in &linked_in_area(server, Set::Trigger, AbsBox::of(fields), entity, is_fired) {
        if fires(server, trigger, entity) {
            touch(server, &[(trigger, entity)])?;
        }
    }
    Ok(())
}

#[inline]
fn fires(server: &Server, trigger: Entity, entity: Entity) -> bool {
    let fields = server.entity(trigger);
    AbsBox::of(server.entity(entity)).meets(AbsBox::of(fields))
        && fields.solid == Solid::TRIGGER
        && fields.touch != Func::NULL
}

/// Two entities have collided, and each feels it.
#[doc(alias = "SV_Impact")]
pub(crate) fn impact(server: &mut Server, mover: Entity, obstacle: Entity) -> Result {
    touch(server, &[(mover, obstacle), (obstacle, mover)])
}

/// Runs the touch function of the first of each pair, leaving `self` and `other` as they were.
fn touch(server: &mut Server, pairs: &[(Entity, Entity)]) -> Result {
    server.globals_mut().time = server.state.time as f32;
    let before = (server.globals().this, server.globals().other);
    for &(this, other) in pairs {
        let &Fields { touch, solid, .. } = server.entity(this);
        if touch != Func::NULL && solid != Solid::NOT {
            server.set_actors((this, other));
            server.call_in(Phase::Touch, this, touch)?;
        }
    }
    server.set_actors(before);
    Ok(())
}

#[doc(alias = "SV_PointContents")]
#[inline]
pub(crate) fn point_contents(server: &Server, point: Vec3) -> Contents {
    match server.cache.world.borrow_mut().contents(point) {
        Contents(-14..=-9) => Contents::WATER,
        contents => contents,
    }
}
