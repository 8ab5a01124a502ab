//! The hulls' BSP trees as the map has them: a plane and two children to a node.

use glam::Vec3;

use crate::{Contents, Error, limits};

/// The nodes of every hull of every model. Whoever fills it must make sure that each index is in range,
/// and that no tree is deeper than [`TREE_DEPTH`](crate::limits::TREE_DEPTH).
#[derive(Clone, Debug, Default)]
pub(crate) struct Trees {
    pub nodes: Vec<Node>,
    pub normals: Vec<Vec3>,
}

impl Trees {
    pub(crate) fn hull(&self, root: Child) -> Hull<'_> {
        Hull { nodes: &self.nodes, normals: &self.normals, root }
    }

    /// Adds a node with a plane of its own.
    pub(crate) fn add(
        &mut self,
        normal: Vec3,
        axis: Option<usize>,
        distance: f32,
        children: [Child; 2],
    ) -> Result<Child, Error> {
        limits::check(self.nodes.len() + 1, limits::NODES, "nodes")?;
        let axis = axis.map_or(SLANTED, |axis| axis as u32);
        self.nodes.push(Node::new(self.normals.len() as u32, axis, distance, children));
        self.normals.push(normal);
        Ok(Child::node(self.nodes.len() - 1))
    }
}

const SLANTED: u32 = 3;

/// Which way a plane faces. The low two bits are its axis or [`SLANTED`], and the rest are the
/// index of its normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facing(pub(super) u32);

impl Facing {
    /// An `axis` above 2 means a slanted plane.
    pub(crate) const fn new(normal: u32, axis: u32) -> Self {
        Self(normal << 2 | if axis < SLANTED { axis } else { SLANTED })
    }

    pub(crate) fn axis(self) -> Option<usize> {
        (self.0 & 3 != SLANTED).then_some(self.0 as usize & 3)
    }

    pub(crate) fn normal(self) -> usize {
        self.0 as usize >> 2
    }
}

/// A plane and what lies on its two sides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub distance: f32,
    pub facing: Facing,
    /// In front, then behind.
    pub children: [Child; 2],
}

impl Node {
    /// An `axis` above 2 means a slanted plane.
    pub(crate) fn new(normal: u32, axis: u32, distance: f32, children: [Child; 2]) -> Self {
        Self { distance, facing: Facing::new(normal, axis), children }
    }

    pub(crate) fn axis(&self) -> Option<usize> {
        self.facing.axis()
    }
}

/// A node's index or, with the top bit set, a leaf's number and contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Child(u32);

impl Child {
    pub(crate) const EMPTY: Self = Self::leaf(1, Contents::EMPTY);
    pub(crate) const SOLID: Self = Self::leaf(0, Contents::SOLID);

    pub(crate) const fn node(index: usize) -> Self {
        Self(index as u32)
    }

    /// `contents` must fit an `i8`.
    pub(crate) const fn leaf(number: u32, contents: Contents) -> Self {
        Self(1 << 31 | number << 8 | contents.0 as u8 as u32)
    }

    /// The node's index. For a leaf it is out of range, as the top bit is set, so one comparison is
    /// both the test for a leaf and the bounds check.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn leaf_number(self) -> u32 {
        self.0 << 1 >> 9
    }

    pub(crate) fn contents(self) -> Contents {
        Contents((self.0 as i8).into())
    }
}

/// One tree.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    pub nodes: &'a [Node],
    pub normals: &'a [Vec3],
    pub root: Child,
}

impl<'a> Hull<'a> {
    /// `None` for a leaf.
    #[inline]
    pub(crate) fn node(&self, child: Child) -> Option<&'a Node> {
        self.nodes.get(child.index())
    }

    #[inline]
    pub(crate) fn normal(&self, node: &Node) -> Vec3 {
        self.normals[node.facing.normal()]
    }

    /// The leaf that holds `point`, given which heights count as in front of a plane.
    pub(crate) fn leaf(&self, point: Vec3, is_in_front: impl Fn(f32) -> bool) -> Child {
        let mut child = self.root;
        while let Some(node) = self.node(child) {
            let height = point.dot(self.normal(node)) - node.distance;
            child = node.children[usize::from(!is_in_front(height))];
        }
        child
    }
}
