//! The world's hulls, pruned to the neighbourhood of each query.
//!
//! A query in an id map passes some forty planes, and nearly all of them lie far off to one side.
//! Leaving those out changes no answer, and a game asks about the same places frame after frame.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::{Child, Hull, Node};
use crate::{Contents, HullSize, Leaf, Map, Sweep, Trace};

const CELL: f32 = 64.0;
/// A cell's tree holds for this far around its centre, so that it serves any short move that has
/// its middle in the cell.
const REACH: f32 = CELL / 2.0 + 24.0;
/// Planes that miss a cell by less than this stay, as rounding could put a point on either side.
const SLACK: f32 = 0.25;
/// Further out, rounding could exceed the slack.
const FURTHEST: f32 = 65536.0;
/// Pruning costs several queries, so a cell that is only flown through is not worth it.
const QUERIES_BEFORE_PRUNING: u32 = 4;
const SLOTS: usize = 4096;
const MOST_NODES: usize = 1 << 16;
const MOST_NODES_IN_A_CELL: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    key: u64,
    queries: u32,
    root: Option<Child>,
}

/// Gives the same answers as [`Map::world`] and [`Map::leaf_at`], several times faster for a caller
/// whose short moves and points keep to the same places. It holds about 1 MiB at most.
#[derive(Debug)]
pub struct Locator {
    map: Arc<Map>,
    /// Each cell has one slot that it can use, and takes it from any other.
    slots: Vec<Slot>,
    nodes: Vec<Node>,
}

impl Locator {
    /// Starts with nothing known.
    pub fn new(map: Arc<Map>) -> Self {
        Self { map, slots: vec![Slot::default(); SLOTS], nodes: Vec::new() }
    }

    /// [`Model::contents`](crate::Model::contents) of the world.
    pub fn contents(&mut self, point: Vec3) -> Contents {
        self.hull(HullSize::Point, point, point).leaf(point).contents()
    }

    /// [`Map::leaf_at`].
    pub fn leaf_at(&mut self, point: Vec3) -> Leaf {
        self.hull(HullSize::Point, point, point).visible_leaf(point)
    }

    /// [`Model::trace`](crate::Model::trace) of the world.
    pub fn trace(&mut self, origin: Vec3, sweep: &Sweep) -> Trace {
        let size = HullSize::for_box(sweep);
        let offset = size.bounds().mins - sweep.mins + origin;
        self.hull(size, sweep.start - offset, sweep.end - offset).trace(offset, sweep)
    }

    /// A tree that is right for all that lies between two points.
    #[inline]
    fn hull(&mut self, size: HullSize, start: Vec3, end: Vec3) -> Hull<'_> {
        let root = self.pruned_root(size, start.into(), end.into());
        let whole = self.map.world().hull(size);
        root.map_or(whole, |root| Hull { nodes: &self.nodes, root, ..whole })
    }

    #[inline]
    fn pruned_root(&mut self, size: HullSize, start: Vec3A, end: Vec3A) -> Option<Child> {
        // Adding this rounds to a whole number, and leaves that in the float's low bits.
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        let rounded = (start + end) * (0.5 / CELL) + ROUNDER;
        let centre = (rounded - ROUNDER) * CELL;
        let near = |point: Vec3A| (point - centre).abs().cmple(Vec3A::splat(REACH));
        if !(near(start) & near(end) & centre.abs().cmplt(Vec3A::splat(FURTHEST))).all() {
            return None;
        }
        let cell = rounded.to_array().map(|part| u64::from(part.to_bits() as u16));
        let key = cell.into_iter().fold(size as u64 + 1, |key, part| key << 16 | part);
        let index = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize;
        let slot = &mut self.slots[index];
        if slot.key != key {
            *slot = Slot { key, queries: 0, root: None };
        }
        if slot.root.is_none() {
            slot.queries = slot.queries.saturating_add(1);
            if slot.queries == QUERIES_BEFORE_PRUNING {
                self.fill(index, size, centre.into());
            }
        }
        self.slots[index].root
    }

    #[cold]
    fn fill(&mut self, index: usize, size: HullSize, centre: Vec3) {
        if self.nodes.len() > MOST_NODES {
            self.nodes.clear();
            self.slots.fill(Slot::default());
            return;
        }
        let (whole, before) = (self.map.world().hull(size), self.nodes.len());
        self.slots[index].root =
            prune(whole, whole.root, centre, &mut self.nodes, before + MOST_NODES_IN_A_CELL);
        if self.slots[index].root.is_none() {
            self.nodes.truncate(before);
        }
    }
}

/// Copies the nodes under `child` whose planes cross the cell at `centre`, unless they pass `limit`.
fn prune(
    whole: Hull<'_>,
    mut child: Child,
    centre: Vec3,
    kept: &mut Vec<Node>,
    limit: usize,
) -> Option<Child> {
    while let Some(node) = whole.node(child) {
        let normal = whole.normal(node);
        // Traces trust a plane's stated axis and visibility its normal; a bad map has them differ.
        let consistent = node.axis().is_none_or(|axis| normal == Vec3::AXES[axis]);
        let height = normal.dot(centre) - node.distance;
        if consistent && height.abs() > normal.abs().element_sum() * (REACH + SLACK) {
            child = node.children[usize::from(height < 0.0)];
            continue;
        }
        let index = Some(kept.len()).filter(|&index| index < limit)?;
        kept.push(*node);
        for side in 0..2 {
            kept[index].children[side] = prune(whole, node.children[side], centre, kept, limit)?;
        }
        return Some(Child::node(index));
    }
    Some(child)
}

#[test]
fn answers_as_the_whole_tree_does() {
    use crate::{Brush, Sketch};

    let mut random = fastrand::Rng::with_seed(7);
    let mut within =
        |half: i32| glam::IVec3::from([(); 3].map(|()| random.i32(-half..=half))).as_vec3();
    let mut sketch = Sketch::new().room([-256.0; 3], [256.0; 3]);
    for uphill in [Vec3::X, Vec3::NEG_Y].repeat(8) {
        let corner = within(200);
        sketch = sketch.brush(Brush::wedge(corner, corner + within(40) + 56.0, uphill));
    }
    let map = Arc::new(sketch.build().unwrap());
    let mut locator = Locator::new(map.clone());
    for size in HullSize::ALL.repeat(20_000) {
        let start = within(1200) / 4.0;
        let sweep = Sweep::new(start, start + within(40), size.bounds());
        assert_eq!(
            locator.trace(Vec3::ZERO, &sweep),
            map.world().trace(Vec3::ZERO, &sweep),
            "{sweep:?}"
        );
        assert_eq!(locator.contents(start), map.world().contents(start), "{start}");
        assert_eq!(locator.leaf_at(start), map.leaf_at(start), "{start}");
    }
    assert!(locator.slots.iter().filter(|slot| slot.root.is_some()).count() > 500);
}
