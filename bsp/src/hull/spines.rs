//! Cuts trees into the spines of a [`Skeleton`].

use glam::Vec3;

use super::skeleton::{Block, Joint, Source, WIDTH};
use super::{Child, Hull, Skeleton, Trees};
use crate::map::Shape;
use crate::{Contents, HullSize};

/// All the trees of a map.
#[derive(Debug)]
pub(crate) struct Spines {
    blocks: Vec<Block>,
    normals: Vec<Vec3>,
    /// For each model and size.
    roots: Vec<[Child; 3]>,
    /// Traces trust a plane's stated axis, and visibility its normal. A bad map has them differ.
    pub(crate) has_false_axes: bool,
}

impl Spines {
    pub(crate) fn new(trees: &Trees, models: &[Shape]) -> Self {
        let mut cutter = Cutter { weights: vec![0; trees.nodes.len()], ..Cutter::default() };
        let mut add = |root| {
            cutter.weigh(&trees.hull(root), root);
            cutter.cut(&trees.hull(root), root)
        };
        let roots = models.iter().map(|model| match model.roots {
            // A map with no clip hulls has one tree for all sizes.
            [point, player, large] if point == player && point == large => [add(point); 3],
            roots => roots.map(&mut add),
        });
        let (roots, Cutter { blocks, has_false_axes, .. }) = (roots.collect(), cutter);
        Self { blocks, normals: trees.normals.clone(), roots, has_false_axes }
    }

    #[inline]
    pub(crate) fn skeleton(&self, model: usize, size: HullSize) -> Skeleton<'_> {
        let root = self.roots[model][size as usize];
        Skeleton { blocks: &self.blocks, normals: &self.normals, root }
    }
}

#[derive(Default)]
struct Cutter {
    /// The open leaves under each node. The child with more is the likelier.
    weights: Vec<u32>,
    blocks: Vec<Block>,
    /// How many places in the blocks are taken.
    joints: usize,
    spine: Vec<Joint>,
    has_false_axes: bool,
}

impl Cutter {
    fn weigh(&mut self, hull: &Hull, child: Child) -> u32 {
        let Some(node) = hull.node(child) else {
            return (child.contents() != Contents::SOLID).into();
        };
        let weight = node.children.iter().map(|&child| self.weigh(hull, child)).sum();
        self.weights[child.index()] = weight;
        weight
    }

    /// Copies the tree under `child`, and returns its root in the blocks.
    fn cut(&mut self, hull: &Hull, mut child: Child) -> Child {
        self.spine.clear();
        while let Some(node) = hull.node(child) {
            let [front, back] = node.children;
            let turned = self.weights.get(back.index()) > self.weights.get(front.index());
            let normal = node.axis().map_or(hull.normal(node), |axis| Vec3::AXES[axis]);
            self.has_false_axes |= normal != hull.normal(node);
            let plane = normal.extend(node.distance);
            let (plane, along, behind) =
                if turned { (-plane, back, front) } else { (plane, front, back) };
            let source = Source::new(node.facing, turned);
            self.spine.push(Joint { plane: plane.into(), behind, source });
            child = along;
        }
        if self.spine.is_empty() {
            return child;
        }
        // A short spine is kept within one block, so that one test covers it.
        if self.joints % WIDTH + self.spine.len() >= WIDTH {
            self.joints = self.joints.next_multiple_of(WIDTH);
        }
        let planes = self.joints..self.joints + self.spine.len();
        self.joints = planes.end + 1;
        self.blocks.resize(self.joints.div_ceil(WIDTH), Block::BLANK);
        for (index, &joint) in (planes.start..).zip(self.spine.iter().chain([&Joint::end(child)])) {
            self.blocks[index / WIDTH].set(index % WIDTH, joint);
        }
        for (block, lane) in planes.clone().map(|index| (index / WIDTH, index % WIDTH)) {
            self.blocks[block].behind[lane] = self.cut(hull, self.blocks[block].behind[lane]);
        }
        Child::node(planes.start)
    }
}
