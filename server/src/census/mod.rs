//! Where the entities are and which of them need attention, so that nothing has to look at them all.
//!
//! QuakeC may assign to any field at any time. The machine lists the entities that have been
//! written to, and [`Server::census`] catches up with that list before each question.

mod extent;
mod order;
mod sets;

pub(crate) use extent::Extent;
pub(crate) use sets::Kind;

use crate::work::VISIT;
use crate::{Fields, MoveType, Server};
use glam::Vec4;
use pegasus_bsp::Bounds;
use pegasus_vm::{Entity, Vm};
use sets::Sets;
use smallvec::SmallVec;
use std::cell::RefMut;

pub(crate) type Found = SmallVec<[Entity; 8]>;

#[derive(Clone, Copy, Default)]
struct Record {
    /// As the fields have it.
    extent: Extent,
    /// As they had it at the last link, and how many links came before that.
    linked: Extent,
    turn: u64,
}

pub(crate) struct Census {
    level: Bounds,
    sets: Sets,
    records: Vec<Record>,
    /// When each entity that is not awake is due, four to an item.
    alarms: Vec<Vec4>,
    links: u64,
}

impl Server {
    /// The census, brought up to date.
    #[inline(always)]
    pub(crate) fn census(&self) -> RefMut<'_, Census> {
        let mut census = self.world.census.borrow_mut();
        while let Some(entity) = self.vm.take_changed() {
            census.update(entity, &self.vm);
        }
        census
    }

    /// The first entity of a kind that has at least this number.
    #[inline]
    pub(crate) fn first(&self, kind: Kind, least: u32) -> Option<Entity> {
        self.census().sets.first(kind, least)
    }

    /// The entities of a kind whose numbers are above that of `last`.
    #[inline]
    pub(crate) fn all_after(&self, kind: Kind, last: Entity) -> impl Iterator<Item = Entity> {
        let next = move |last: &Entity| self.first(kind, last.0 + 1);
        std::iter::successors(next(&last), next).inspect(|_| self.charge(VISIT))
    }
}

impl Census {
    pub(crate) fn new(level: Bounds) -> Self {
        Self { level, sets: Sets::new(level), records: Vec::new(), alarms: Vec::new(), links: 0 }
    }

    /// Makes room for the next entity.
    pub(crate) fn add(&mut self) {
        self.sets.add();
        self.records.push(Record::default());
        self.alarms.resize(self.records.len().div_ceil(4), Vec4::INFINITY);
    }

    fn update(&mut self, entity: Entity, vm: &Vm) {
        let fields: &Fields = vm.entity(entity);
        let (extent, record) = (Extent::of(fields), &mut self.records[entity.0 as usize]);
        if extent != record.extent {
            record.extent = extent;
            self.sets.place(entity, extent);
        }
        let is = |movetype| fields.movetype == movetype;
        let is_cargo = !(is(MoveType::PUSH) | is(MoveType::NONE) | is(MoveType::NOCLIP));
        self.sets.set(Kind::Cargo, entity, is_cargo);
        self.sets.set(Kind::Rider, entity, is_cargo & (fields.groundentity != Entity::WORLD));
        self.sets.set(Kind::Lit, entity, fields.effects.0.to_bits() != 0);
        self.sets.set(Kind::Awake, entity, true);
    }

    /// Makes an entity a solid, a trigger or neither, and the last of its kind to be found.
    #[inline]
    pub(crate) fn link(&mut self, entity: Entity, kind: Option<Kind>, extent: Extent) {
        self.sets.set(Kind::Solid, entity, matches!(kind, Some(Kind::Solid)));
        self.sets.set(Kind::Trigger, entity, matches!(kind, Some(Kind::Trigger)));
        self.links += 1;
        let record = &mut self.records[entity.0 as usize];
        (record.linked, record.turn) = (extent, self.links);
    }

    /// Visits in number order the entities of a kind whose boxes meet `extent`, but for one.
    #[inline(always)]
    pub(crate) fn meeting(
        &self,
        kind: Kind,
        extent: Extent,
        but: Entity,
        mut visit: impl FnMut(Entity),
    ) {
        self.sets.near(kind, extent, but, |entity| {
            if extent.meets(self.records[entity.0 as usize].extent) {
                visit(entity);
            }
        });
    }

    /// Puts linked entities in the order in which the engine finds them when it seeks `extent`.
    pub(crate) fn rank(&self, found: &mut Found, extent: Extent) {
        // A search visits the region of any box that it meets.
        if let [only] = found[..]
            && let Extent { low, high } = self.records[only.0 as usize].linked
            && (low.cmple(extent.high) & high.cmpge(extent.low)).all()
        {
            return;
        }
        let rank = |entity: Entity| {
            let Record { linked, turn, .. } = self.records[entity.0 as usize];
            Some((u64::from(order::region(self.level, linked, extent)?) << 58 | turn, entity))
        };
        let mut ranked: SmallVec<[_; 8]> = found.drain(..).filter_map(rank).collect();
        ranked.sort_unstable();
        found.extend(ranked.into_iter().map(|(_, entity)| entity));
    }

    /// Lets an entity rest until `alarm`, or until one of its fields is written.
    #[inline]
    pub(crate) fn rest(&mut self, entity: Entity, alarm: f32) {
        self.sets.set(Kind::Awake, entity, false);
        self.alarms[entity.0 as usize / 4][entity.0 as usize % 4] = alarm;
    }

    /// Wakes all that are due by `time`.
    pub(crate) fn wake(&mut self, time: f32) {
        for (word, alarms) in self.alarms.chunks(16).enumerate() {
            let due =
                |due, four: &Vec4| due << 4 | u64::from(four.cmple(Vec4::splat(time)).bitmask());
            self.sets.insert_word(Kind::Awake, word, alarms.iter().rfold(0, due));
        }
    }
}
