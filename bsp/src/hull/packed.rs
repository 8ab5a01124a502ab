//! A hull's tree, packed so that a query tests eight planes at once.
//!
//! A processor cannot predict which side of a plane a move lies on, and a wrong guess costs more
//! than the arithmetic of eight planes. So the tree is cut into *chains* (heavy paths), each of
//! which always takes the likelier child. A chain's planes are stored side by side, each flipped if
//! need be so that the chain goes on in front of it. The first plane that a move is not wholly in
//! front of is where it leaves the chain.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{Child, Facing};

pub(super) const WIDTH: usize = 8;

/// One node of a chain. Its front child is the next node, so only its back child is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct PackedNode {
    /// The normal and the distance.
    pub plane: [f32; 4],
    pub behind: Child,
    pub map_plane: MapPlane,
}

impl PackedNode {
    /// Ends a chain with a plane that every point is behind.
    pub(super) const fn end(leaf: Child) -> Self {
        Self { plane: [0.0, 0.0, 0.0, f32::MAX], behind: leaf, map_plane: MapPlane::NONE }
    }
}

/// Which of the map's planes a node stands for. Bit 0 is set if the packer flipped the plane, and
/// the other bits are its [`Facing`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MapPlane(u32);

impl MapPlane {
    const NONE: Self = Self(u32::MAX);

    pub(super) const fn new(facing: Facing, flipped: bool) -> Self {
        Self(facing.0 << 1 | flipped as u32)
    }

    fn facing(self) -> Facing {
        Facing(self.0 >> 1)
    }

    /// Undoes the flip, if there was one, in a height above the plane or in its distance.
    fn unflip(self, number: f32) -> f32 {
        f32::from_bits(number.to_bits() ^ self.0 << 31)
    }
}

/// Eight nodes, field by field, which fill three cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub planes: [[f32; WIDTH]; 4],
    pub behind: [Child; WIDTH],
    map_planes: [MapPlane; WIDTH],
}

impl Block {
    pub(super) const BLANK: Self =
        Self { planes: [[0.0; _]; _], behind: [Child::SOLID; _], map_planes: [MapPlane::NONE; _] };

    pub(super) const fn set(
        &mut self,
        lane: usize,
        PackedNode { plane, behind, map_plane }: PackedNode,
    ) {
        let [x, y, z, distance] = &mut self.planes;
        [x[lane], y[lane], z[lane], distance[lane]] = plane;
        (self.behind[lane], self.map_planes[lane]) = (behind, map_plane);
    }
}

/// One tree. A [`Child`] that is not a leaf numbers a node, counted through all blocks.
#[derive(Clone, Copy)]
pub(crate) struct PackedHull<'a> {
    pub(super) blocks: &'a [Block],
    pub(super) normals: &'a [Vec3],
    pub(super) root: Child,
    /// Counts as one more block after the others. See [`WorldCache`](super::WorldCache).
    pub(super) shortcut: &'a Block,
    /// See [`PackedHulls::joins_solid_leaves`](super::PackedHulls::joins_solid_leaves).
    pub(super) joins_solid_leaves: bool,
}

/// A node at which the fast descent stopped: the move crosses its plane, or comes too close to it
/// to tell in single precision.
#[derive(Clone, Copy)]
pub(super) struct NearNode<'a> {
    pub(super) block: &'a Block,
    pub(super) index: usize,
}

impl<'a> PackedHull<'a> {
    /// `None` for a leaf.
    #[inline(always)]
    fn block_of(&self, child: Child) -> Option<&'a Block> {
        let index = child.index() / WIDTH;
        self.blocks.get(index).or((index == self.blocks.len()).then_some(self.shortcut))
    }

    /// Descends while both points lie more than `tolerance` to one side of each plane. Gives the leaf
    /// reached, or else the node that needs the engine's own arithmetic.
    #[inline(always)]
    pub(super) fn descend(
        &self,
        mut child: Child,
        from: Vec4,
        to: Vec4,
        tolerance: Vec4,
    ) -> Result<Child, NearNode<'a>> {
        while let Some(block) = self.block_of(child) {
            let (mut in_front, mut behind) = (0, 0);
            for lane in [0, 4] {
                let load = |row: usize| Vec4::from_slice(&block.planes[row][lane..]);
                let (x, y, z, distance) = (load(0), load(1), load(2), load(3));
                let heights =
                    |at: Vec4| (x * at.xxxx() + y * at.yyyy()) + (z * at.zzzz() - distance);
                let (first, last) = (heights(from), heights(to));
                in_front |= (first.cmpgt(tolerance) & last.cmpgt(tolerance)).bitmask() << lane;
                behind |= (first.cmplt(-tolerance) & last.cmplt(-tolerance)).bitmask() << lane;
            }
            let start = child.index() % WIDTH;
            let lane = (in_front | ((1 << start) - 1)).trailing_ones() as usize;
            let index = child.index() - start + lane;
            child = match lane {
                WIDTH.. => Child::node(index),
                _ if behind >> lane & 1 != 0 || block.map_planes[lane] == MapPlane::NONE => {
                    block.behind[lane]
                }
                _ => return Err(NearNode { block, index }),
            };
        }
        Ok(child)
    }

    /// The normal and distance that the engine reports.
    #[inline]
    pub(super) fn plane(&self, near: NearNode) -> (Vec3, f32) {
        let PackedNode { plane, map_plane, .. } = near.node();
        (self.normals[map_plane.facing().normal()], map_plane.unflip(plane[3]))
    }
}

impl NearNode<'_> {
    /// A placeholder, to fill arrays with.
    pub(super) const BLANK: Self = Self { block: &Block::BLANK, index: 0 };

    #[inline(always)]
    fn node(self) -> PackedNode {
        let (Block { planes: [x, y, z, distance], behind, map_planes }, lane) =
            (self.block, self.index % WIDTH);
        PackedNode {
            plane: [x[lane], y[lane], z[lane], distance[lane]],
            behind: behind[lane],
            map_plane: map_planes[lane],
        }
    }

    /// The next node of the chain.
    fn next(self) -> Child {
        Child::node(self.index + 1)
    }

    /// This node for a chain that goes on in front of it, or else `behind` it, and the child there.
    pub(super) fn turned(self, behind: bool) -> (PackedNode, Child) {
        let node = self.node();
        if !behind {
            return (node, self.next());
        }
        let (plane, map_plane) = (node.plane.map(|part| -part), MapPlane(node.map_plane.0 ^ 1));
        (PackedNode { plane, behind: self.next(), map_plane }, node.behind)
    }

    /// How far a point lies in front of the map's plane, rounded as the engine rounds it.
    #[inline(always)]
    pub(super) fn height(self, point: Vec4) -> f32 {
        let PackedNode { plane, map_plane, .. } = self.node();
        let (plane, exact) = (Vec4::from(plane).as_dvec4(), point.truncate().as_dvec3());
        let height = (plane.truncate().dot(exact) - plane.w) as f32;
        if height.is_nan() { self.axial_height(point) } else { map_plane.unflip(height) }
    }

    /// The engine does not look at the other coordinates of an axial plane, so they may be NaN.
    #[cold]
    fn axial_height(self, point: Vec4) -> f32 {
        let PackedNode { plane, map_plane, .. } = self.node();
        map_plane.facing().axis().map_or(f32::NAN, |axis| point[axis] - map_plane.unflip(plane[3]))
    }

    /// The child behind the map's own plane, or the one in front of it.
    #[inline(always)]
    pub(super) fn child(self, behind: bool) -> Child {
        let node = self.node();
        std::hint::select_unpredictable(
            behind == (node.map_plane.0 & 1 != 0),
            self.next(),
            node.behind,
        )
    }
}
