//! The world's hulls, pruned to the neighbourhood of each query.
//!
//! A query in an id map passes some 25 planes, and nearly all of them lie far off to one side.
//! Leaving those out changes no answer, and a game asks about the same places frame after frame.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::skeleton::Joint;
use super::spines::Store;
use super::{Child, Skeleton};
use crate::visibility::is_seen_in_front;
use crate::{Contents, HullSize, Leaf, Map, Sweep, Trace};

const CELL: f32 = 64.0;
/// A cell's tree holds for this far around its centre, so that it serves most short moves that have
/// their middle in the cell.
const REACH: f32 = 72.0;
/// Planes that are nearer than this stay. The slack is for rounding, and for a normal that is too long.
const KEPT: f32 = REACH * 1.05 + 0.25;
/// Further out, rounding could exceed the slack.
const FURTHEST: f32 = 32768.0;
/// Pruning costs several queries, so a cell that is only flown through is not worth it.
const QUERIES_BEFORE_PRUNING: u32 = 4;
const SLOTS: usize = 2048;
const MOST_BLOCKS: usize = 1 << 13;
const MOST_JOINTS_IN_A_CELL: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Slot {
    key: u64,
    queries: u32,
    root: Child,
}

impl Slot {
    const UNPRUNED: Child = Child::node(i32::MAX as usize);
    const FREE: Self = Self { key: 0, queries: 0, root: Self::UNPRUNED };
}

/// Gives the same answers as [`Map::world`] and [`Map::leaf_at`], faster for a caller whose short
/// moves and points keep to the same places. It holds about 2 MiB at most.
#[derive(Debug)]
pub struct Locator {
    map: Arc<Map>,
    /// Each cell has one slot that it can use, and takes it from any other.
    slots: Box<[Slot; SLOTS]>,
    pruned: Store,
    scratch: Vec<Joint>,
}

impl Locator {
    /// Starts with nothing known.
    pub fn new(map: Arc<Map>) -> Self {
        Self {
            map,
            slots: Box::new([Slot::FREE; _]),
            pruned: Store::default(),
            scratch: Vec::new(),
        }
    }

    /// [`Model::contents`](crate::Model::contents) of the world.
    pub fn contents(&mut self, point: Vec3) -> Contents {
        self.skeleton(HullSize::Point, point, point).contents(point)
    }

    /// [`Map::leaf_at`].
    pub fn leaf_at(&mut self, point: Vec3) -> Leaf {
        if !self.map.spines.axes_match_normals {
            return self.map.leaf_at(point);
        }
        let hull = self.skeleton(HullSize::Point, point, point);
        let is_behind = |fork| {
            let (normal, distance) = hull.plane(fork);
            !is_seen_in_front(point.dot(normal) - distance)
        };
        Leaf(hull.leaf(point, is_behind).leaf_number())
    }

    /// [`Model::trace`](crate::Model::trace) of the world.
    #[inline]
    pub fn trace(&mut self, origin: Vec3, sweep: &Sweep) -> Trace {
        let size = HullSize::for_box(sweep);
        let offset = size.bounds().mins - sweep.mins + origin;
        self.skeleton(size, sweep.start - offset, sweep.end - offset).trace(offset, sweep)
    }

    /// A tree that is right for all that lies between two points.
    #[inline(always)]
    fn skeleton(&mut self, size: HullSize, start: Vec3, end: Vec3) -> Skeleton<'_> {
        let root = self.pruned_root(size, start.into(), end.into());
        let whole = self.map.spines.skeleton(0, size);
        if root == Slot::UNPRUNED {
            whole
        } else {
            Skeleton { blocks: &self.pruned.blocks, root, ..whole }
        }
    }

    #[inline(always)]
    fn pruned_root(&mut self, size: HullSize, start: Vec3A, end: Vec3A) -> Child {
        // Adding this rounds to a whole number, and leaves that in the float's low bits.
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        let rounded = (start + end) * (0.5 / CELL) + ROUNDER;
        let centre = (rounded - ROUNDER) * CELL;
        let near = |point: Vec3A| point.distance_squared(centre) <= REACH * REACH;
        if !(near(start) & near(end) & centre.abs().cmplt(Vec3A::splat(FURTHEST)).all()) {
            return Slot::UNPRUNED;
        }
        let cell = |part: f32| u64::from(part.to_bits() as u16);
        let key = (size as u64 + 1) << 48
            | cell(rounded.x) << 32
            | cell(rounded.y) << 16
            | cell(rounded.z);
        let index = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize;
        let slot = &mut self.slots[index];
        if slot.key != key {
            *slot = Slot { key, ..Slot::FREE };
        }
        if slot.root == Slot::UNPRUNED {
            slot.queries = slot.queries.saturating_add(1);
            if slot.queries == QUERIES_BEFORE_PRUNING {
                self.fill(index, size, centre.into());
            }
        }
        self.slots[index].root
    }

    #[inline(never)]
    fn fill(&mut self, index: usize, size: HullSize, centre: Vec3) {
        if self.pruned.blocks.len() > MOST_BLOCKS {
            self.pruned = Store::default();
            self.slots.fill(Slot::FREE);
            return;
        }
        let (whole, centre) = (self.map.spines.skeleton(0, size), centre.extend(0.0));
        let mut joints = 0;
        let step = &mut |child| match whole.skim(child, centre, centre, KEPT) {
            Ok(leaf) => Break(leaf),
            Err(fork) => {
                joints += 1;
                if joints > MOST_JOINTS_IN_A_CELL {
                    Break(Child::SOLID)
                } else {
                    Continue((fork.joint(), fork.along()))
                }
            }
        };
        let root = self.pruned.add(whole.root, step, &mut self.scratch);
        if joints <= MOST_JOINTS_IN_A_CELL {
            self.slots[index].root = root;
        }
    }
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
    assert!(locator.pruned.blocks.len() > 300, "{}", locator.pruned.blocks.len());
}
