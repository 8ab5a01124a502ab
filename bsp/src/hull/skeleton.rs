//! A tree in the form that queries descend, eight planes at a time.
//!
//! Which side of a plane a move lies on is a coin toss, and a wrong guess costs a processor more
//! than the arithmetic of eight planes. So a tree is cut into *spines*: paths that always take the
//! likelier child. A spine's planes lie side by side, turned to face along it, and the first that a
//! move is not in front of is where it branches off.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{Child, Facing};

pub(super) const WIDTH: usize = 8;

/// One plane of a spine. What lies in front of it is the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Joint {
    /// The normal and the distance.
    pub plane: [f32; 4],
    pub behind: Child,
    pub source: Source,
}

impl Joint {
    /// Ends a spine: everything is behind it.
    pub(super) const fn end(leaf: Child) -> Self {
        Self { plane: [0.0, 0.0, 0.0, f32::MAX], behind: leaf, source: Source::NONE }
    }
}

/// How the map's own plane faces, above a bit for whether the spine has turned it round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Source(u32);

impl Source {
    const NONE: Self = Self(u32::MAX);

    pub(super) const fn new(facing: Facing, turned: bool) -> Self {
        Self(facing.0 << 1 | turned as u32)
    }

    fn facing(self) -> Facing {
        Facing(self.0 >> 1)
    }

    /// A height or a distance, from the spine's sense to the map's.
    fn unturn(self, number: f32) -> f32 {
        f32::from_bits(number.to_bits() ^ self.0 << 31)
    }
}

/// Eight joints, in three lines of the cache.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub planes: [[f32; WIDTH]; 4],
    pub behind: [Child; WIDTH],
    sources: [Source; WIDTH],
}

impl Block {
    pub(super) const BLANK: Self =
        Self { planes: [[0.0; _]; _], behind: [Child::SOLID; _], sources: [Source::NONE; _] };

    pub(super) const fn set(&mut self, lane: usize, Joint { plane, behind, source }: Joint) {
        let [x, y, z, distance] = &mut self.planes;
        [x[lane], y[lane], z[lane], distance[lane]] = plane;
        (self.behind[lane], self.sources[lane]) = (behind, source);
    }
}

/// One tree. A [`Child`] that is not a leaf numbers a joint, counted through all blocks.
#[derive(Clone, Copy)]
pub(crate) struct Skeleton<'a> {
    pub(super) blocks: &'a [Block],
    pub(super) normals: &'a [Vec3],
    pub(super) root: Child,
}

/// A joint whose plane is crossed, or too close to call in single precision.
#[derive(Clone, Copy)]
pub(super) struct Fork<'a> {
    block: &'a Block,
    index: usize,
}

impl<'a> Skeleton<'a> {
    /// Descends while both points are over `doubt` to one side, to a leaf or else to a fork.
    #[inline(always)]
    pub(super) fn skim(
        &self,
        mut child: Child,
        from: Vec4,
        to: Vec4,
        doubt: Vec4,
    ) -> Result<Child, Fork<'a>> {
        while let Some(block) = self.blocks.get(child.index() / WIDTH) {
            let (mut in_front, mut behind) = (0, 0);
            for lane in [0, 4] {
                let load = |row: usize| Vec4::from_slice(&block.planes[row][lane..]);
                let (x, y, z, distance) = (load(0), load(1), load(2), load(3));
                let heights =
                    |at: Vec4| (x * at.xxxx() + y * at.yyyy()) + (z * at.zzzz() - distance);
                let (first, last) = (heights(from), heights(to));
                in_front |= (first.cmpgt(doubt) & last.cmpgt(doubt)).bitmask() << lane;
                behind |= (first.cmplt(-doubt) & last.cmplt(-doubt)).bitmask() << lane;
            }
            let start = child.index() % WIDTH;
            let lane = (in_front | ((1 << start) - 1)).trailing_ones() as usize;
            let index = child.index() - start + lane;
            child = match lane {
                WIDTH.. => Child::node(index),
                _ if behind >> lane & 1 != 0 || block.sources[lane] == Source::NONE => {
                    block.behind[lane]
                }
                _ => return Err(Fork { block, index }),
            };
        }
        Ok(child)
    }

    /// The normal and distance that the engine reports.
    #[inline]
    pub(super) fn plane(&self, fork: Fork) -> (Vec3, f32) {
        let Joint { plane, source, .. } = fork.joint();
        (self.normals[source.facing().normal()], source.unturn(plane[3]))
    }
}

impl Fork<'_> {
    /// Stands in where there is none yet.
    pub(super) const BLANK: Self = Self { block: &Block::BLANK, index: 0 };

    #[inline(always)]
    fn joint(self) -> Joint {
        let (Block { planes: [x, y, z, distance], behind, sources }, lane) =
            (self.block, self.index % WIDTH);
        Joint {
            plane: [x[lane], y[lane], z[lane], distance[lane]],
            behind: behind[lane],
            source: sources[lane],
        }
    }

    /// The next joint of the spine.
    fn along(self) -> Child {
        Child::node(self.index + 1)
    }

    /// How far a point lies in front of the map's plane, rounded as the engine rounds it.
    #[inline(always)]
    pub(super) fn height(self, point: Vec4) -> f32 {
        let Joint { plane, source, .. } = self.joint();
        let (plane, exact) = (Vec4::from(plane).as_dvec4(), point.truncate().as_dvec3());
        let height = (plane.truncate().dot(exact) - plane.w) as f32;
        if height.is_nan() { self.axial_height(point) } else { source.unturn(height) }
    }

    /// The engine does not look at the other coordinates of an axial plane, so they may be NaN.
    #[cold]
    fn axial_height(self, point: Vec4) -> f32 {
        let Joint { plane, source, .. } = self.joint();
        source.facing().axis().map_or(f32::NAN, |axis| point[axis] - source.unturn(plane[3]))
    }

    /// What lies behind the map's plane, or in front.
    #[inline(always)]
    pub(super) fn beyond(self, behind: bool) -> Child {
        let joint = self.joint();
        std::hint::select_unpredictable(
            behind == (joint.source.0 & 1 != 0),
            self.along(),
            joint.behind,
        )
    }
}
