//! The broad phase for crowds: a hash grid, in which a query costs the same however many there are.
//!
//! Each box is filed under the cell of its lowest corner, on the level whose cells are the smallest
//! that are at least twice its size. A query looks at the few cells of each level from which a box
//! could reach it.

use super::AbsBox;
use glam::{IVec3, Vec3A};
use pegasus_vm::Entity;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The width of a cell on level 0. It doubles with each level.
const SMALLEST_CELL: f32 = 32.0;
/// The last level has one cell, for boxes that are huge, far off or not numbers.
const LEVELS: usize = 12;
const MAX_COORDINATE: f32 = 1e6;

/// A level, and a cell on it.
type Cell = (usize, IVec3);

#[derive(Default)]
pub(super) struct Grid {
    levels: [FxHashMap<IVec3, SmallVec<[Entity; 4]>>; LEVELS],
    /// For each entity that is filed, its cell and its position in that cell's list.
    places: Vec<Option<(Cell, usize)>>,
}

fn cell_width(level: usize) -> f32 {
    SMALLEST_CELL * (1 << level) as f32
}

fn cell_at(level: usize, point: Vec3A) -> IVec3 {
    (point * cell_width(level).recip()).floor().as_ivec3()
}

fn is_sane(AbsBox { low, high }: AbsBox) -> bool {
    (low.abs() + high.abs()).cmplt(Vec3A::splat(MAX_COORDINATE)).all()
}

fn cell_of(area: AbsBox) -> Cell {
    let size = (area.high - area.low).max_element();
    match (0..LEVELS - 1).find(|&level| 2.0 * size <= cell_width(level)) {
        Some(level) if is_sane(area) => (level, cell_at(level, area.low)),
        _ => (LEVELS - 1, IVec3::ZERO),
    }
}

impl Grid {
    /// Files an entity by its box, or with none takes it out.
    pub(super) fn place(&mut self, entity: Entity, area: Option<AbsBox>) {
        let number = entity.0 as usize;
        let (old, new) = (self.places.get(number).copied().flatten(), area.map(cell_of));
        if old.map(|(cell, _)| cell) == new {
            return;
        }
        self.places.resize(self.places.len().max(number + 1), None);
        if let Some(((level, cell), position)) = old {
            let list = self.levels[level].get_mut(&cell).expect("a filed entity is in its cell");
            list.swap_remove(position);
            if let Some(moved) = list.get(position) {
                self.places[moved.0 as usize] = old;
            } else if list.is_empty() {
                self.levels[level].remove(&cell);
            }
        }
        self.places[number] = new.map(|(level, cell)| {
            let list = self.levels[level].entry(cell).or_default();
            list.push(entity);
            ((level, cell), list.len() - 1)
        });
    }

    /// Visits, in no set order, the entities whose boxes may meet `area`.
    pub(super) fn near(&self, area: AbsBox, visit: &mut dyn FnMut(Entity)) {
        for (level, cells) in self.levels.iter().enumerate().filter(|(_, cells)| !cells.is_empty())
        {
            // The unit covers the rounding of a box's size.
            let first = cell_at(level, area.low - (cell_width(level) / 2.0 + 1.0));
            let last = cell_at(level, area.high);
            let count = (last.as_vec3() - first.as_vec3() + 1.0).abs().element_product();
            if level == LEVELS - 1 || !is_sane(area) || count > cells.len() as f32 {
                cells.values().flatten().copied().for_each(&mut *visit);
                continue;
            }
            for x in first.x..last.x + 1 {
                for y in first.y..last.y + 1 {
                    let lists =
                        (first.z..last.z + 1).filter_map(|z| cells.get(&IVec3::new(x, y, z)));
                    lists.flatten().copied().for_each(&mut *visit);
                }
            }
        }
    }
}
