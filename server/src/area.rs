//! Finds the entities near a box.
//!
//! The order in which they are found decides ties between traces and which trigger fires first, so
//! it is the engine's: the level is halved four times, an entity belongs to the smallest region
//! that holds it whole, and regions are visited parents first, each in the order of linking.

use glam::{Vec2, Vec3Swizzles};
use pegasus_bsp::Bounds;
use pegasus_vm::Entity;

const HALVINGS: u32 = 4;

/// Solids and triggers are never looked for together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layer {
    Solids,
    Triggers,
}

#[derive(Debug)]
struct Region {
    /// Its limits in plan, infinite on the level's outer sides.
    low: Vec2,
    high: Vec2,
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
            [level.mins.xy(), level.maxs.xy()],
            [Vec2::NEG_INFINITY, Vec2::INFINITY],
            HALVINGS,
        );
        area
    }

    fn divide(&mut self, extent: [Vec2; 2], limits: [Vec2; 2], halvings: u32) {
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

    pub(crate) fn insert(&mut self, entity: Entity, layer: Layer, bounds: Bounds) {
        let holds = |region: &Region| {
            bounds.mins.xy().cmpgt(region.low).all() && bounds.maxs.xy().cmplt(region.high).all()
        };
        let home = self.descend(holds).last().unwrap_or(0);
        self.regions[home].members[layer as usize].push(entity);
        let number = entity.0 as usize;
        self.homes.resize(self.homes.len().max(number + 1), None);
        self.homes[number] = Some((home as u8, layer));
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if let Some((home, layer)) = self.homes.get_mut(entity.0 as usize).and_then(Option::take) {
            let members = &mut self.regions[usize::from(home)].members[layer as usize];
            // What moves often is near the end.
            if let Some(place) = members.iter().rposition(|&member| member == entity) {
                members.remove(place);
            }
        }
    }

    /// The members of every region that `bounds` reaches into.
    #[inline]
    pub(crate) fn near(&self, layer: Layer, bounds: Bounds) -> impl Iterator<Item = &[Entity]> {
        let reaches = move |region: &Region| {
            bounds.maxs.xy().cmpgt(region.low).all() && bounds.mins.xy().cmplt(region.high).all()
        };
        self.descend(reaches)
            .map(move |index| self.regions[index].members[layer as usize].as_slice())
    }

    /// The whole level, then each region that is `wanted` and lies in one that was.
    #[inline]
    fn descend(&self, wanted: impl Fn(&Region) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while next > 0 && !wanted(self.regions.get(next)?) {
                next = self.regions[next].skip;
            }
            next += 1;
            Some(next - 1)
        })
    }
}
