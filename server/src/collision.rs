//! Moves against the level and its entities, and the triggers that an entity stands in.

use crate::census::{Extent, Found, Kind};
use crate::work::{CLIP, TRACE, VISIT};
use crate::{Fields, Flags, Level, MoveType, Phase, Result, Server, Solid, fault};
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

/// How a box meets the level and its entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collision {
    /// As in Quake, where the level knows three sizes of box.
    #[default]
    Hull,
    /// At its true size. The level's clip brushes count only with [`Geometry::Brushes`].
    Exact(Geometry),
}

impl Collision {
    /// Itself if it is exact, and otherwise the exact sweep that every map has.
    pub(crate) fn exact(self) -> Self {
        if self == Self::Hull { Self::Exact(Geometry::Leaves) } else { self }
    }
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
    pub fn trace(&self, sweep: &Sweep, obstacles: Obstacles, mover: Entity) -> Result<Hit> {
        let asked = self.options.collision;
        let collision = if self.world.level.map.has_clip_hulls() { asked } else { asked.exact() };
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
        self.counters.traces.update(|traces| traces + 1);
        self.spend(TRACE)?;
        // Every move meets the world, so its usual case is inlined here, without the checks of `clip`.
        let trace = match self.entity(Entity::WORLD) {
            &Fields {
                solid: Solid::BSP,
                movetype: MoveType::PUSH,
                modelindex: 1.0,
                origin,
                ..
            } if collision == Collision::Hull => self.world.level.map.world().trace(origin, sweep),
            _ => self.clip(collision, Entity::WORLD, sweep)?,
        };
        let stopped = trace.fraction < 1.0 || trace.start_solid;
        let mut hit = Hit { trace, entity: stopped.then_some(Entity::WORLD) };
        let (start, end) = (Vec3A::from(sweep.start), Vec3A::from(sweep.end));
        let (mins, maxs) = match obstacles {
            Obstacles::Missile => (Vec3A::splat(-15.0), Vec3A::splat(15.0)),
            _ => (sweep.mins.into(), sweep.maxs.into()),
        };
        let reach = Extent { low: start.min(end) + mins - 1.0, high: start.max(end) + maxs + 1.0 };
        let moving = self.entity(mover);
        let is_in_the_way = |entity| {
            let other = self.entity(entity);
            !(other.solid == Solid::NOT
                || (obstacles == Obstacles::Brushes && other.solid != Solid::BSP)
                || (moving.size.x != 0.0 && other.size.x == 0.0)
                || other.owner == mover
                || moving.owner == entity)
        };
        for &entity in &self.linked(Kind::Solid, reach, mover, is_in_the_way) {
            let other = self.entity(entity);
            if hit.trace.all_solid {
                return Ok(hit);
            }
            let against_monsters = Sweep { mins: mins.into(), maxs: maxs.into(), ..*sweep };
            let sweep = if other.flags.any(Flags::MONSTER) { &against_monsters } else { sweep };
            self.counters.entity_clips.update(|clips| clips + 1);
            self.charge(if other.solid == Solid::BSP { TRACE } else { CLIP });
            let mut trace = self.clip(collision, entity, sweep)?;
            // A start inside an entity replaces even a nearer hit: the engine's way, and the
            // reason that a trace from within a monster sees through walls.
            if trace.all_solid || trace.start_solid || trace.fraction < hit.trace.fraction {
                trace.start_solid |= hit.trace.start_solid;
                hit = Hit { trace, entity: Some(entity) };
            }
        }
        Ok(hit)
    }

    /// The `wanted` solids or triggers that meet `extent`, other than `asker`, in the engine's order.
    #[inline(always)]
    fn linked(
        &self,
        kind: Kind,
        extent: Extent,
        asker: Entity,
        wanted: impl Fn(Entity) -> bool,
    ) -> Found {
        let (census, mut found) = (self.census(), Found::new());
        self.charge(self.world.slots.len() / 16);
        census.meeting(kind, extent, asker, |entity| {
            self.charge(VISIT);
            if wanted(entity) {
                found.push(entity);
            }
        });
        if !found.is_empty() {
            self.charge(found.len() * CLIP);
            census.rank(&mut found, extent);
        }
        found
    }

    fn clip(&self, collision: Collision, entity: Entity, sweep: &Sweep) -> Result<Trace> {
        let fields = self.entity(entity);
        let problem = match (fields.solid, self.world.precache.brushes(fields.modelindex)) {
            (Solid::TRIGGER, _) => "became SOLID_TRIGGER without a setorigin or setsize",
            (Solid::BSP, _) if fields.movetype != MoveType::PUSH => {
                "is SOLID_BSP without MOVETYPE_PUSH"
            }
            (Solid::BSP, None) if !self.world.precache.is_absent(fields.modelindex) => {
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
                self.charge(TRACE + (swept / 256.0).min(1e7) as usize);
                // A model from a file of its own need not have brushes, even if the level has.
                return match map.solids(geometry).or_else(|_| map.solids(Geometry::Leaves)) {
                    Ok(solids) => Ok(solids.trace(index, fields.origin, sweep)),
                    Err(error) => fault!("cannot sweep against {}: {error}", self.describe(entity)),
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
        fault!("{} {problem}", self.describe(entity))
    }

    /// Makes sure, as a level starts, that it has what the kind of collision asked for needs.
    pub(crate) fn prepare_collision(&mut self) -> Result {
        let Level { name, map, .. } = &self.world.level;
        match self.options.collision {
            Collision::Hull if map.has_clip_hulls() => {}
            Collision::Hull => {
                self.note("maps with no clip hulls, played by exact sweeps", name.clone())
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
    pub(crate) fn trace_entity(&self, entity: Entity, end: Vec3) -> Result<Hit> {
        self.trace(&self.entity(entity).sweep_to(end), Obstacles::All, entity)
    }

    /// Whether an entity's box is inside something solid.
    pub(crate) fn is_stuck(&self, entity: Entity) -> Result<bool> {
        Ok(self.trace_entity(entity, self.entity(entity).origin)?.trace.start_solid)
    }

    /// What the level has at a point. Currents count as water.
    #[inline]
    pub fn contents(&self, point: Vec3) -> Contents {
        self.charge(CLIP);
        match self.world.level.map.world().contents(point) {
            Contents(-14..=-9) => Contents::WATER,
            contents => contents,
        }
    }

    /// Tells the server where an entity now is, touching nothing.
    pub fn link(&mut self, entity: Entity) {
        if entity == Entity::WORLD || !self.is_live(entity) {
            return;
        }
        let fields: &mut Fields = self.vm.entity_mut(entity);
        // Items reach out to be picked up; all else gets a unit, as moves stop just short.
        let margin =
            if fields.flags.any(Flags::ITEM) { Vec3::new(15.0, 15.0, 0.0) } else { Vec3::ONE };
        fields.absmin = fields.origin + fields.mins - margin;
        fields.absmax = fields.origin + fields.maxs + margin;
        let kind = match fields.solid {
            Solid::NOT => None,
            Solid::TRIGGER => Some(Kind::Trigger),
            _ => Some(Kind::Solid),
        };
        self.world.census.get_mut().link(entity, kind, Extent::of(fields));
    }

    /// Links an entity, and fires the triggers that it is in.
    pub(crate) fn link_and_touch(&mut self, entity: Entity) -> Result {
        self.link(entity);
        let fields = self.entity(entity);
        if entity == Entity::WORLD || fields.solid == Solid::NOT || !self.is_live(entity) {
            return Ok(());
        }
        // A touch function may move or remove anything, so list them first and check each again.
        let fires = |trigger| self.fires(trigger, entity);
        for &trigger in &self.linked(Kind::Trigger, Extent::of(fields), entity, fires) {
            if self.fires(trigger, entity) {
                self.touch(&[(trigger, entity)])?;
            }
        }
        Ok(())
    }

    #[inline]
    fn fires(&self, trigger: Entity, entity: Entity) -> bool {
        let fields = self.entity(trigger);
        Extent::of(self.entity(entity)).meets(Extent::of(fields))
            && fields.solid == Solid::TRIGGER
            && fields.touch != Func::NULL
    }

    /// Two entities have collided, and each feels it.
    pub(crate) fn impact(&mut self, mover: Entity, obstacle: Entity) -> Result {
        self.touch(&[(mover, obstacle), (obstacle, mover)])
    }

    /// Runs the touch function of the first of each pair, leaving `self` and `other` as they were.
    fn touch(&mut self, pairs: &[(Entity, Entity)]) -> Result {
        self.globals_mut().time = self.world.time as f32;
        let before = (self.globals().this, self.globals().other);
        for &(this, other) in pairs {
            let &Fields { touch, solid, .. } = self.entity(this);
            if touch != Func::NULL && solid != Solid::NOT {
                self.set_actors((this, other));
                self.call_in(Phase::Touch, this, touch)?;
            }
        }
        self.set_actors(before);
        Ok(())
    }

    /// Sets QuakeC's `self` and `other`.
    pub(crate) fn set_actors(&mut self, actors: (Entity, Entity)) {
        let globals = self.globals_mut();
        (globals.this, globals.other) = actors;
    }
}
