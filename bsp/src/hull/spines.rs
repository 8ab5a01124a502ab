//! Cuts trees into the spines of a [`Skeleton`].

use std::ops::ControlFlow::{self, Break, Continue};

use glam::Vec3;

use super::skeleton::{Block, Joint, Source, WIDTH};
use super::{Child, Hull, Skeleton, Trees};
use crate::map::Shape;
use crate::{Contents, HullSize};

/// A tree's next joint from some place and the place after that, or else the leaf there.
pub(super) type Step = ControlFlow<Child, (Joint, Child)>;

/// Spines, packed into blocks.
#[derive(Debug, Default)]
pub(super) struct Store {
    pub blocks: Vec<Block>,
    joints: usize,
}

impl Store {
    /// Copies the tree that `step` describes, and returns its root here. `spine` is scratch space.
    pub(super) fn add(
        &mut self,
        mut child: Child,
        step: &mut impl FnMut(Child) -> Step,
        spine: &mut Vec<Joint>,
    ) -> Child {
        spine.clear();
        let leaf = loop {
            match step(child) {
                Continue((joint, next)) => (spine.push(joint), child = next),
                Break(leaf) if spine.is_empty() => return leaf,
                Break(leaf) => break leaf,
            };
        };
        // A short spine is kept within one block, so that one test covers it.
        if self.joints % WIDTH + spine.len() >= WIDTH {
            self.joints = self.joints.next_multiple_of(WIDTH);
        }
        let planes = self.joints..self.joints + spine.len();
        self.joints = planes.end + 1;
        self.blocks.resize(self.joints.div_ceil(WIDTH), Block::BLANK);
        for (index, &joint) in (planes.start..).zip(spine.iter().chain([&Joint::end(leaf)])) {
            self.blocks[index / WIDTH].set(index % WIDTH, joint);
        }
        for (block, lane) in planes.clone().map(|index| (index / WIDTH, index % WIDTH)) {
            self.blocks[block].behind[lane] =
                self.add(self.blocks[block].behind[lane], step, spine);
        }
        Child::node(planes.start)
    }
}

/// All the trees of a map.
#[derive(Debug)]
pub(crate) struct Spines {
    store: Store,
    normals: Vec<Vec3>,
    /// For each model and size.
    roots: Vec<[Child; 3]>,
    /// Traces trust a plane's stated axis, and visibility its normal. A bad map has them differ.
    pub(super) axes_match_normals: bool,
}

impl Spines {
    pub(crate) fn new(trees: &Trees, models: &[Shape]) -> Self {
        let (mut store, mut weights, mut spine) =
            (Store::default(), vec![0; trees.nodes.len()], Vec::new());
        let mut axes_match_normals = true;
        let mut add = |root| {
            let hull = trees.hull(root);
            weigh(hull, root, &mut weights);
            let step = &mut |child| {
                let Some(node) = hull.node(child) else { return Break(child) };
                let [front, back] = node.children;
                let turned = weights.get(back.index()) > weights.get(front.index());
                let normal = node.axis().map_or(hull.normal(node), |axis| Vec3::AXES[axis]);
                axes_match_normals &= normal == hull.normal(node);
                let plane = normal.extend(node.distance);
                let (plane, along, behind) =
                    if turned { (-plane, back, front) } else { (plane, front, back) };
                Continue((
                    Joint { plane: plane.into(), behind, source: Source::new(node.facing, turned) },
                    along,
                ))
            };
            store.add(root, step, &mut spine)
        };
        let roots = models.iter().map(|model| match model.roots {
            // A map with no clip hulls has one tree for all sizes.
            [point, player, large] if point == player && point == large => [add(point); 3],
            roots => roots.map(&mut add),
        });
        Self { roots: roots.collect(), store, normals: trees.normals.clone(), axes_match_normals }
    }

    #[inline]
    pub(crate) fn skeleton(&self, model: usize, size: HullSize) -> Skeleton<'_> {
        let root = self.roots[model][size as usize];
        Skeleton { blocks: &self.store.blocks, normals: &self.normals, root }
    }
}

/// Counts the open leaves under each node. The child with more is the likelier.
fn weigh(hull: Hull, child: Child, weights: &mut [u32]) -> u32 {
    let Some(node) = hull.node(child) else { return (child.contents() != Contents::SOLID).into() };
    let weight = node.children.iter().map(|&child| weigh(hull, child, weights)).sum();
    weights[child.index()] = weight;
    weight
}
