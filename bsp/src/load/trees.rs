//! Copies a file's trees into the form that traces use, checking each index on the way.

use super::lumps::{File, Format, Lump, Table};
use crate::hull::{Child, Node, Trees};
use crate::{Contents, Error, HullSize, limits};

/// A file may share subtrees, but a few bytes must not unfold into a tree that takes ages to walk.
const MOST_COPIES_OF_A_NODE: usize = 8;

pub(super) struct TreeReader<'a> {
    format: Format,
    planes: Table<'a>,
    nodes: Table<'a>,
    clipnodes: Table<'a>,
    leaves: Table<'a>,
    room: usize,
    pub trees: Trees,
}

impl<'a> TreeReader<'a> {
    pub(super) fn new(file: &File<'a>) -> Result<Self, Error> {
        let planes = file.table(Lump::Planes)?;
        let (nodes, clipnodes) = (file.table(Lump::Nodes)?, file.table(Lump::Clipnodes)?);
        let count = nodes.len() + clipnodes.len();
        let normals = planes.iter().map(|plane| plane.vec3(0)).collect();
        Ok(Self {
            format: file.format,
            planes,
            nodes,
            clipnodes,
            leaves: file.table(Lump::Leaves)?,
            room: count * MOST_COPIES_OF_A_NODE,
            trees: Trees { nodes: Vec::with_capacity(count), normals },
        })
    }

    pub(super) fn has_clipnodes(&self) -> bool {
        self.clipnodes.len() > 0
    }

    /// Reads the tree that a model names as its `head`.
    pub(super) fn read(&mut self, size: HullSize, head: i32) -> Result<Child, Error> {
        let clip = size != HullSize::Point;
        match head {
            ..0 => leaf(0, head),
            // If the last model has nothing solid, some compilers give it a head one past the last node.
            _ if clip && head as usize == self.clipnodes.len() => Ok(Child::EMPTY),
            _ => self.copy(clip, head, 1),
        }
    }

    fn copy(&mut self, clip: bool, number: i32, depth: usize) -> Result<Child, Error> {
        let Ok(number) = u32::try_from(number) else {
            let index = (!number).cast_unsigned();
            return if clip {
                leaf(0, number)
            } else {
                leaf(index, self.leaves.get(index)?.i32(0))
            };
        };
        let index = self.trees.nodes.len();
        limits::check(depth, limits::TREE_DEPTH, "levels in a tree, or a tree with a loop")?;
        limits::check(index + 1, limits::NODES, "nodes")?;
        if index > self.room {
            return Err(Error::Damaged("its trees loop, or use the same nodes many times".into()));
        }

        let table = if clip { self.clipnodes } else { self.nodes };
        let record = table.get(number)?;
        let plane = self.planes.get(record.u32(0))?;
        let Some((_, distance)) = plane.plane() else {
            return Err(Error::Damaged(format!("plane {} is not a plane", record.u32(0))));
        };
        self.trees.nodes.push(Node::new(record.u32(0), plane.u32(16), distance, [Child::SOLID; 2]));
        for side in 0..2 {
            let child = match self.format {
                // A 16-bit child above 32767 is negative, and so a leaf, unless the map has that many nodes.
                Format::Bsp29 => match record.u16(4 + 2 * side) {
                    node if usize::from(node) < table.len() => i32::from(node),
                    leaf => i32::from(leaf) - 0x10000,
                },
                Format::EarlyBsp2 | Format::Bsp2 => record.i32(4 + 4 * side),
            };
            self.trees.nodes[index].children[side] = self.copy(clip, child, depth + 1)?;
        }
        Ok(Child::node(index))
    }
}

fn leaf(number: u32, contents: i32) -> Result<Child, Error> {
    match contents {
        -128..0 => Ok(Child::leaf(number, Contents(contents))),
        _ => Err(Error::Damaged(format!("a tree ends in the unknown contents {contents}"))),
    }
}
