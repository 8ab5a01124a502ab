//! Packs a map's trees into the chains of a [`PackedHull`].

use glam::Vec3;

use super::packed::{Block, MapPlane, PackedNode, WIDTH};
use super::{Child, Hull, PackedHull, Trees};
use crate::map::Shape;
use crate::{Contents, HullSize};

/// All the trees of a map.
#[derive(Debug)]
pub(crate) struct PackedHulls {
    blocks: Vec<Block>,
    normals: Vec<Vec3>,
    /// The root of each hull of each model.
    roots: Vec<[Child; 3]>,
    /// Whether some plane's stated axis differs from its normal, as only a damaged map has it. The
    /// engine's traces go by the axis, and its visibility by the normal.
    pub(crate) has_false_axes: bool,
    /// The engine gives up on a move that starts in solid when it passes from one solid leaf into
    /// another. Where that happens is an accident of qbsp's tree, so in a tree of our own it goes on.
    pub(crate) joins_solid_leaves: bool,
}

impl PackedHulls {
    pub(crate) fn new(trees: &Trees, models: &[Shape]) -> Self {
        let mut packer = Packer { weights: vec![0; trees.nodes.len()], ..Packer::default() };
        let mut add = |root| {
            packer.weigh(&trees.hull(root), root);
            packer.pack(&trees.hull(root), root)
        };
        let roots = models.iter().map(|model| match model.roots {
            // A map with no clip hulls has one tree for all sizes.
            [point, player, large] if point == player && point == large => [add(point); 3],
            roots => roots.map(&mut add),
        });
        let (roots, Packer { blocks, has_false_axes, .. }) = (roots.collect(), packer);
        Self {
            blocks,
            normals: trees.normals.clone(),
            roots,
            has_false_axes,
            joins_solid_leaves: false,
        }
    }

    #[inline]
    pub(crate) fn packed_hull(&self, model: usize, size: HullSize) -> PackedHull<'_> {
        let root = self.roots[model][size as usize];
        PackedHull {
            blocks: &self.blocks,
            normals: &self.normals,
            root,
            shortcut: &Block::BLANK,
            joins_solid_leaves: self.joins_solid_leaves,
        }
    }
}

#[derive(Default)]
struct Packer {
    /// The open leaves under each node. The child with more is the likelier.
    weights: Vec<u32>,
    blocks: Vec<Block>,
    /// How many places in the blocks are taken.
    nodes: usize,
    chain: Vec<PackedNode>,
    has_false_axes: bool,
}

impl Packer {
    fn weigh(&mut self, hull: &Hull, child: Child) -> u32 {
        let Some(node) = hull.node(child) else {
            return (child.contents() != Contents::SOLID).into();
        };
        let weight = node.children.iter().map(|&child| self.weigh(hull, child)).sum();
        self.weights[child.index()] = weight;
        weight
    }

    /// Copies the tree under `child`, and returns its root in the blocks.
    fn pack(&mut self, hull: &Hull, mut child: Child) -> Child {
        self.chain.clear();
        while let Some(node) = hull.node(child) {
            let [front, back] = node.children;
            let flipped = self.weights.get(back.index()) > self.weights.get(front.index());
            let normal = node.axis().map_or(hull.normal(node), |axis| Vec3::AXES[axis]);
            self.has_false_axes |= normal != hull.normal(node);
            let plane = normal.extend(node.distance);
            let (plane, along, behind) =
                if flipped { (-plane, back, front) } else { (plane, front, back) };
            let map_plane = MapPlane::new(node.facing, flipped);
            self.chain.push(PackedNode { plane: plane.into(), behind, map_plane });
            child = along;
        }
        if self.chain.is_empty() {
            return child;
        }
        // A short chain is kept within one block, so that one test covers it.
        if self.nodes % WIDTH + self.chain.len() >= WIDTH {
            self.nodes = self.nodes.next_multiple_of(WIDTH);
        }
        let planes = self.nodes..self.nodes + self.chain.len();
        self.nodes = planes.end + 1;
        self.blocks.resize(self.nodes.div_ceil(WIDTH), Block::BLANK);
        for (index, &node) in
            (planes.start..).zip(self.chain.iter().chain([&PackedNode::end(child)]))
        {
            self.blocks[index / WIDTH].set(index % WIDTH, node);
        }
        for (block, lane) in planes.clone().map(|index| (index / WIDTH, index % WIDTH)) {
            self.blocks[block].behind[lane] = self.pack(hull, self.blocks[block].behind[lane]);
        }
        Child::node(planes.start)
    }
}
