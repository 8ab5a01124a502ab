//! Shortcuts through the top of the world's trees, for queries that stay in one small place.
//!
//! Most of a descent is past planes that are nowhere near the query. So space is cut into cells, and
//! the first query in a cell copies the planes on its way that do pass through the cell into one
//! block, whose children are nodes of the real tree. Later queries there start from that block. They
//! meet the same near planes in the same order, so their answers are the same to the bit.

use std::sync::Arc;

use glam::{Vec3, Vec3A, Vec4};

use super::packed::{Block, NearNode, PackedNode, WIDTH};
use super::{Child, PackedHull};
use crate::{Contents, HullSize, Map, Sweep, Trace};

const CELL_SIZE: f32 = 128.0;
/// How far from its cell's centre a query may reach. A monster's step down of 36 units always fits.
const REACH: f32 = CELL_SIZE / 2.0 + 18.0;
/// A plane is left out only if it is this much further off, which is more than any rounding.
const SLACK: f32 = 1.0;
/// Beyond this, cells would not fit their keys, nor rounding the slack.
const MAX_COORDINATE: f32 = 32_000.0;
const TABLE_BITS: u32 = 11;
const RECENT_BITS: u32 = 8;

/// Traces and point queries against a map's world, which get faster where they have been before.
/// The answers are those of [`Map::world`]. It takes under half a megabyte.
#[derive(Debug)]
pub struct WorldCache {
    map: Arc<Map>,
    /// A hash table in which a new cell evicts an old one. Each entry has a cell's key, which is
    /// never 0, and the index of its block.
    table: Box<[(u32, u32); 1 << TABLE_BITS]>,
    blocks: Vec<Block>,
    /// Recent moves, as the bits of their ends and of their hull's place and size, with the results.
    /// A monster that is blocked tries the same steps again and again.
    recent: Box<[([u32; 10], Trace); 1 << RECENT_BITS]>,
}

impl WorldCache {
    /// An empty cache.
    pub fn new(map: Arc<Map>) -> Self {
        let recent = Box::new([([u32::MAX; _], Trace::clear(Vec3::ZERO)); _]);
        let blocks = Vec::with_capacity(1 << TABLE_BITS);
        Self { map, table: Box::new([(0, 0); _]), blocks, recent }
    }

    /// As [`Model::contents`](crate::Model::contents).
    #[inline]
    pub fn contents(&mut self, point: Vec3) -> Contents {
        self.hull_around(HullSize::Point, point.into(), point.into()).contents(point)
    }

    /// As [`Model::trace`](crate::Model::trace).
    #[inline(always)]
    pub fn trace(&mut self, origin: Vec3, sweep: &Sweep) -> Trace {
        let size = HullSize::for_box(sweep);
        let offset = size.bounds().mins - sweep.mins + origin;
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        let ([a, b, c], [d, e, f], [x, y, z]) = (bits(sweep.start), bits(sweep.end), bits(offset));
        let key = [a, b, c, d, e, f, x, y, z, size as u32];
        let mixed =
            a ^ c.rotate_left(7) ^ d.rotate_left(13) ^ e.rotate_left(19) ^ f.rotate_left(25);
        let slot = hash(mixed, RECENT_BITS);
        let (known, trace) = &self.recent[slot];
        if known.iter().zip(key).fold(0, |differ, (old, new)| differ | (old ^ new)) == 0 {
            return *trace;
        }
        let (start, end) = ((sweep.start - offset).into(), (sweep.end - offset).into());
        let trace = self.hull_around(size, start, end).trace(offset, sweep);
        self.recent[slot] = (key, trace);
        trace
    }

    /// A hull that is good for the line between two points.
    #[inline(always)]
    fn hull_around(&mut self, size: HullSize, start: Vec3A, end: Vec3A) -> PackedHull<'_> {
        // Adding this rounds to a whole number, and leaves that in the float's low bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let hull = self.map.world().packed_hull(size);
        let rounded = (start + end) * (0.5 / CELL_SIZE) + ROUNDER;
        let centre = (rounded - ROUNDER) * CELL_SIZE;
        let within = |offset: Vec3A, limit| offset.abs().cmple(Vec3A::splat(limit));
        let fits = within(start - centre, REACH) & within(end - centre, REACH);
        if !(fits & within(centre, MAX_COORDINATE)).all() {
            return hull;
        }
        let [x, y, z] = rounded.to_array().map(|part| part.to_bits() & 0x3ff);
        let key = x | y << 10 | z << 20 | (size as u32 + 1) << 30;
        let (known, index) = &mut self.table[hash(key, TABLE_BITS)];
        if *known != key {
            if std::mem::replace(known, key) == 0 {
                *index = self.blocks.len() as u32;
                self.blocks.push(Block::BLANK);
            }
            self.blocks[*index as usize] = shortcut(&hull, centre, start);
        }
        let root = Child::node(hull.blocks.len() * WIDTH);
        PackedHull { shortcut: &self.blocks[*index as usize], root, ..hull }
    }
}

#[inline(always)]
fn hash(key: u32, bits: u32) -> usize {
    (key.wrapping_mul(0x9e37_79b9) >> (32 - bits)) as usize
}

/// The first planes on the way down to `point` that pass near the cell around `centre`, as a chain.
#[inline(never)]
fn shortcut(hull: &PackedHull, centre: Vec3A, point: Vec3A) -> Block {
    let (mut chain, mut length, mut child) = (Block::BLANK, 0, hull.root);
    while let Some(block) = hull.blocks.get(child.index() / WIDTH) {
        let (mut cell_in_front, mut cell_behind, mut point_behind) = (0, 0, 0);
        for lane in [0, 4] {
            let [x, y, z, distance] = block.planes.map(|row| Vec4::from_slice(&row[lane..]));
            let heights = |at: Vec3A| (x * at.x + y * at.y) + (z * at.z - distance);
            let radius = (x.abs() + y.abs() + z.abs()) * (REACH + SLACK);
            cell_in_front |= heights(centre).cmpgt(radius).bitmask() << lane;
            cell_behind |= heights(centre).cmplt(-radius).bitmask() << lane;
            point_behind |= heights(point).cmplt(Vec4::ZERO).bitmask() << lane;
        }
        let start = child.index() % WIDTH;
        let lane = (cell_in_front | ((1 << start) - 1)).trailing_ones() as usize;
        let near = NearNode { block, index: child.index() - start + lane };
        child = match lane {
            WIDTH.. => Child::node(near.index),
            _ if cell_behind >> lane & 1 != 0 => block.behind[lane],
            _ if length == WIDTH - 1 => break,
            _ => {
                let (node, next) = near.turned(point_behind >> lane & 1 != 0);
                chain.set(length, node);
                length += 1;
                next
            }
        };
    }
    chain.set(length, PackedNode::end(child));
    chain
}
