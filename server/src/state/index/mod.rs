//! The entity index: where the entities are and which of them the physics must run, so that nothing
//! has to look at them all. It stands in for the engine's area nodes, and finds entities in their order.
//!
//! QuakeC may assign to any field at any time. The machine lists the entities that have been
//! written to, and [`EntityIndex::catch_up`] reads those again before each query.

mod abs_box;
mod area_order;
mod grid;
mod sets;
mod slabs;

pub(crate) use abs_box::AbsBox;
pub(crate) use sets::Set;

use super::edicts::{AreaList, Edicts};
use crate::{Fields, MoveType};
use area_order::AreaNodes;
use glam::Vec4;
use grid::Grid;
use pegasus_bsp::Bounds;
use pegasus_vm::{Entity, Vm};
use sets::Sets;
use slabs::{SLAB_ENTITIES, Slabs};
use smallvec::SmallVec;

/// The sets that linking decides. An entity's fields decide the others.
const LINK_SETS: u8 = Set::Solid.bit_if(true) | Set::Trigger.bit_if(true);

pub(crate) type Nearby = SmallVec<[Entity; 8]>;

#[doc(alias = "areanode_t")]
pub(crate) struct EntityIndex {
    area_nodes: AreaNodes,
    sets: Sets,
    /// Where the entities below [`SLAB_ENTITIES`] are.
    slabs: Slabs,
    /// Where the others are, for each of [`Set::SEARCHED`].
    grids: [Grid; 3],
    /// Each entity's box, as its fields have it.
    boxes: Vec<AbsBox>,
    /// When each sleeping entity is due, four to an item.
    wake_times: Vec<Vec4>,
}

impl EntityIndex {
    pub(crate) fn new(level: Bounds) -> Self {
        Self {
            area_nodes: AreaNodes::new(level),
            sets: Sets::default(),
            slabs: Slabs::new(level),
            grids: Default::default(),
            boxes: Vec::new(),
            wake_times: Vec::new(),
        }
    }

    /// Adds entities that are in no set, or drops the last ones.
    pub(crate) fn resize(&mut self, entities: usize) {
        for dropped in entities..self.boxes.len() {
            let dropped = Entity(dropped as u32);
            self.sleep(dropped, f32::INFINITY);
            self.sets.replace(dropped, u8::MAX, 0);
            self.grids.iter_mut().for_each(|grid| grid.place(dropped, None));
        }
        self.slabs.resize(entities.min(SLAB_ENTITIES));
        self.sets.resize(entities);
        self.boxes.resize(entities, AbsBox::default());
        self.wake_times.resize(entities.div_ceil(4), Vec4::INFINITY);
    }

    /// Reads the entities that have been written to since the last call.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self, vm: &Vm) {
        while let Some(entity) = vm.take_changed() {
            self.update(entity, vm);
        }
    }

    /// Reads every entity and its link, after the game has been replaced by a snapshot.
    pub(crate) fn rebuild(&mut self, edicts: &Edicts, vm: &Vm) {
        while vm.take_changed().is_some() {}
        for entity in edicts.all() {
            self.update(entity, vm);
            self.link(entity, edicts.link_of(entity).list);
        }
    }

    fn update(&mut self, entity: Entity, vm: &Vm) {
        let fields: &Fields = vm.entity(entity);
        let (new, old) = (AbsBox::of(fields), &mut self.boxes[entity.0 as usize]);
        let has_moved = new != std::mem::replace(old, new);
        let is = |movetype| fields.movetype == movetype;
        let is_pushable = !(is(MoveType::PUSH) | is(MoveType::NONE) | is(MoveType::NOCLIP));
        let sets = Set::Pushable.bit_if(is_pushable)
            | Set::Rider.bit_if(is_pushable & (fields.groundentity != Entity::WORLD))
            | Set::HasEffects.bit_if(fields.effects.0.to_bits() != 0);
        self.sets.replace(entity, !LINK_SETS, sets);
        self.sets.set_awake(entity, true);
        if entity.0 as usize >= SLAB_ENTITIES {
            self.file_in_grids(entity);
        } else if has_moved {
            self.slabs.place(entity, new);
        }
    }

    /// Makes an entity a solid, a trigger or neither.
    #[inline]
    pub(crate) fn link(&mut self, entity: Entity, list: Option<AreaList>) {
        let sets = Set::Solid.bit_if(list == Some(AreaList::Solid))
            | Set::Trigger.bit_if(list == Some(AreaList::Trigger));
        if self.sets.replace(entity, LINK_SETS, sets) && entity.0 as usize >= SLAB_ENTITIES {
            self.file_in_grids(entity);
        }
    }

    #[inline(never)]
    fn file_in_grids(&mut self, entity: Entity) {
        let area = self.boxes[entity.0 as usize];
        for (grid, set) in self.grids.iter_mut().zip(Set::SEARCHED) {
            grid.place(entity, self.sets.contains(set, entity).then_some(area));
        }
    }

    /// The first entity in a set that has at least this number.
    #[inline]
    pub(crate) fn first(&self, set: Set, least: u32) -> Option<Entity> {
        self.sets.first(set, least)
    }

    /// Visits, in no set order, the entities in a set whose boxes meet `area`, all but one.
    #[inline(always)]
    pub(crate) fn meeting(
        &self,
        set: Set,
        area: AbsBox,
        but: Entity,
        mut visit: impl FnMut(Entity),
    ) {
        let mut visit = |entity: Entity| {
            if area.meets(self.boxes[entity.0 as usize]) {
                visit(entity);
            }
        };
        self.slabs.near(self.sets.members(set), area, but, &mut visit);
        if self.boxes.len() > SLAB_ENTITIES {
            self.grids[set as usize].near(area, &mut |entity| {
                if entity != but {
                    visit(entity);
                }
            });
        }
    }

    /// Puts linked entities in the order in which the engine finds them when it searches `area`, and
    /// drops those that it would miss because they have moved since they were linked.
    pub(crate) fn sort_as_engine(&self, found: &mut Nearby, area: AbsBox, edicts: &Edicts) {
        // A search reaches the area node of any box that it meets.
        if let [only] = found[..]
            && let AbsBox { low, high } = edicts.link_of(only).bounds.into()
            && (low.cmple(area.high) & high.cmpge(area.low)).all()
        {
            return;
        }
        let rank = |entity: Entity| {
            let link = edicts.link_of(entity);
            let node = self.area_nodes.rank(link.bounds, area)?;
            Some((u64::from(node) << 58 | link.order, entity))
        };
        let mut ranked: SmallVec<[_; 8]> = found.drain(..).filter_map(rank).collect();
        ranked.sort_unstable();
        found.extend(ranked.into_iter().map(|(_, entity)| entity));
    }

    /// Has the physics skip an entity until `wake_time`, or until one of its fields is written.
    #[inline]
    pub(crate) fn sleep(&mut self, entity: Entity, wake_time: f32) {
        self.sets.set_awake(entity, false);
        self.wake_times[entity.0 as usize / 4][entity.0 as usize % 4] = wake_time;
    }

    /// Wakes all that are due by `time`.
    pub(crate) fn wake(&mut self, time: f32) {
        for (word, times) in self.wake_times.chunks(16).enumerate() {
            let due =
                |due, four: &Vec4| due << 4 | u64::from(four.cmple(Vec4::splat(time)).bitmask());
            self.sets.wake_word(word, times.iter().rfold(0, due));
        }
    }
}
