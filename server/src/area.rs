//! Finds the entities near a box.
//!
//! The order in which they are found decides ties between traces and which trigger fires first, so
//! it is the engine's: the level is halved four times, an entity belongs to the smallest region
//! that holds it whole, and regions are visited parents first, each in the order of linking.

use crate::Fields;
use crate::work::{VISIT, Work};
use glam::{Vec3A, Vec4};
use pegasus_bsp::Bounds;
use pegasus_vm::{Entity, Vm};
use smallvec::SmallVec;
use std::mem::offset_of;

const HALVINGS: u32 = 4;

/// A box in the level, in a form that is quick to compare with many.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) low: Vec3A,
    pub(crate) high: Vec3A,
}

impl Extent {
    /// From `.absmin` to `.absmax`.
    #[inline]
    pub(crate) fn of(fields: &Fields) -> Self {
        // One load each; the word after a vector rides along unused.
        let words: &[f32] = bytemuck::cast_slice(std::slice::from_ref(fields));
        let load = |offset: usize| Vec3A::from_vec4(Vec4::from_slice(&words[offset / 4..]));
        Self { low: load(offset_of!(Fields, absmin)), high: load(offset_of!(Fields, absmax)) }
    }

    /// Boxes that only touch meet, and so does one with a NaN.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        !(self.low.cmpgt(other.high) | self.high.cmplt(other.low)).any()
    }

    /// The same, but touching is not enough.
    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        !(self.low.cmpge(other.high) | self.high.cmple(other.low)).any()
    }
}

/// Solids and triggers are never looked for together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layer {
    Solids,
    Triggers,
}

#[derive(Debug)]
struct Region {
    /// Its limits, infinite in height and on the level's outer sides.
    low: Vec3A,
    high: Vec3A,
    /// The first region after this one that is not a part of it.
    skip: usize,
    members: [Vec<Entity>; 2],
}

#[derive(Debug)]
pub(crate) struct Area {
    regions: Vec<Region>,
    homes: Vec<Option<(u8, Layer)>>,
}

impl Area {
    pub(crate) fn new(level: Bounds) -> Self {
        let mut area = Self { regions: Vec::new(), homes: Vec::new() };
        area.divide(
            [level.mins.into(), level.maxs.into()],
            [Vec3A::NEG_INFINITY, Vec3A::INFINITY],
            HALVINGS,
        );
        area
    }

    fn divide(&mut self, extent: [Vec3A; 2], limits: [Vec3A; 2], halvings: u32) {
        let skip = self.regions.len() + (2 << halvings) - 1;
        self.regions.push(Region {
            low: limits[0],
            high: limits[1],
            skip,
            members: Default::default(),
        });
        if halvings == 0 {
            return;
        }
        let size = extent[1] - extent[0];
        let axis = if size.x > size.y { 0 } else { 1 };
        let middle = 0.5 * (extent[0][axis] + extent[1][axis]);
        // Raising the low side first makes the upper half come first.
        for side in 0..2 {
            let (mut extent, mut limits) = (extent, limits);
            (extent[side][axis], limits[side][axis]) = (middle, middle);
            self.divide(extent, limits, halvings - 1);
        }
    }

    pub(crate) fn insert(&mut self, entity: Entity, layer: Layer, bounds: Extent) {
        let holds =
            |region: &Region| (bounds.low.cmpgt(region.low) & bounds.high.cmplt(region.high)).all();
        let mut home = 0;
        for _ in 0..HALVINGS {
            let halves = [home + 1, self.regions[home + 1].skip];
            let Some(half) = halves.into_iter().find(|&half| holds(&self.regions[half])) else {
                break;
            };
            home = half;
        }
        self.regions[home].members[layer as usize].push(entity);
        let number = entity.0 as usize;
        if number >= self.homes.len() {
            self.homes.resize(number + 1, None);
        }
        self.homes[number] = Some((home as u8, layer));
    }

    pub(crate) fn remove(&mut self, entity: Entity, work: &Work) {
        if let Some((home, layer)) = self.homes.get_mut(entity.0 as usize).and_then(Option::take) {
            let members = &mut self.regions[usize::from(home)].members[layer as usize];
            // What moves often is near the end.
            if let Some(place) = members.iter().rposition(|&member| member == entity) {
                work.charge(members.len() - place);
                members.remove(place);
            }
        }
    }

    /// The entities whose boxes meet `extent`. QuakeC may assign to `.absmin` and `.absmax`, so they
    /// are read from the entities and not kept here.
    #[inline]
    pub(crate) fn meeting(
        &self,
        layer: Layer,
        extent: Extent,
        vm: &Vm,
        work: &Work,
    ) -> SmallVec<[Entity; 8]> {
        let mut found = SmallVec::new();
        let mut index = 0;
        while let Some(region) = self.regions.get(index) {
            if index > 0 && !(extent.high.cmpgt(region.low) & extent.low.cmplt(region.high)).all() {
                index = region.skip;
                continue;
            }
            let mut members = region.members[layer as usize].iter();
            work.charge(members.len() * VISIT / 2);
            while let Some(&entity) =
                members.find(|&&member| extent.meets(Extent::of(vm.entity(member))))
            {
                found.push(entity);
            }
            index += 1;
        }
        found
    }
}
