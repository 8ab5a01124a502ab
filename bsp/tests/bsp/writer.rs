//! Writes small BSP files, so that the loader is tested without any game's data.

use fastrand::Rng;
use glam::Vec3;

use crate::support::offset;

pub(crate) const FORMATS: [[u8; 4]; 3] = [[29, 0, 0, 0], *b"2PSB", *b"BSP2"];

/// A node with a plane of its own. A negative child is contents.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub normal: Vec3,
    pub distance: f32,
    pub children: [i32; 2],
}

impl Node {
    pub(crate) fn axis(&self) -> Option<usize> {
        Vec3::AXES.iter().position(|&axis| axis == self.normal)
    }
}

/// A map with one model, which has the same tree for every hull. Leaf `n` holds contents `-n - 1`,
/// but for leaves 0 and 1, which are swapped so that leaf 0 is solid.
#[derive(Clone, Default)]
pub(crate) struct BspFile {
    pub nodes: Vec<Node>,
    pub without_clip_hulls: bool,
    /// Every leaf's row starts at its beginning.
    pub visibility: Vec<u8>,
    pub brush_list: Vec<u8>,
}

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn floats(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_le_bytes()).collect()
}

fn padded(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, 0);
    bytes
}

impl BspFile {
    /// A tree of random planes, and one wedge as its brushes.
    pub(crate) fn random(rng: &mut Rng, depth: u32) -> Self {
        let wedge = [
            words(&[1, 0, 1, 1]),
            floats(&[0., 0., 0., 64., 64., 64.]),
            vec![0xfe, 0xff, 1, 0],
            floats(&[0.6, 0., 0.8, 40.]),
        ];
        let mut file = Self { brush_list: wedge.concat(), ..Self::default() };
        file.grow(rng, depth);
        file
    }

    fn grow(&mut self, rng: &mut Rng, depth: u32) -> i32 {
        if depth == 0 {
            return rng.choice([-1, -1, -1, -2, -2, -3, -6]).unwrap();
        }
        let slanted = offset(rng, 16.0).try_normalize().filter(|_| rng.u8(..3) == 0);
        let normal = slanted.unwrap_or(Vec3::AXES[rng.usize(..3)]);
        let index = self.nodes.len();
        self.nodes.push(Node { normal, distance: offset(rng, 100.0).x, children: [0; 2] });
        self.nodes[index].children = [(); 2].map(|()| self.grow(rng, depth - 1));
        index as i32
    }

    pub(crate) fn bytes(&self, magic: [u8; 4]) -> Vec<u8> {
        let format = FORMATS.iter().position(|&known| known == magic).unwrap();
        let swap = |child| if matches!(child, -2..0) { -3 - child } else { child };
        let record = |index: usize, children: [i32; 2], length| {
            let children = children.map(|child| child.to_le_bytes()[..[2, 4, 4][format]].to_vec());
            padded([words(&[index as i32]), children.concat()].concat(), length)
        };
        let mut lumps: [Vec<u8>; 15] = Default::default();
        lumps[0] = b"{\n\"classname\" \"worldspawn\"\n}\n\0".to_vec();
        lumps[4] = self.visibility.clone();
        for (index, node) in self.nodes.iter().enumerate() {
            lumps[1].extend(floats(&node.normal.extend(node.distance).to_array()));
            lumps[1].extend(words(&[node.axis().unwrap_or(3) as i32]));
            lumps[5].extend(record(index, node.children.map(swap), [24, 32, 44][format]));
            if !self.without_clip_hulls {
                lumps[9].extend(record(index, node.children, [8, 12, 12][format]));
            }
        }
        for leaf in 0..6 {
            lumps[10].extend(padded(words(&[swap(!leaf), 0]), [28, 32, 44][format]));
        }
        lumps[14] = padded(floats(&[-200., -200., -200., 200., 200., 200.]), 64);

        let (mut header, mut body) = (magic.to_vec(), Vec::new());
        for lump in lumps {
            header.extend(words(&[124 + body.len() as i32, lump.len() as i32]));
            body.extend(&lump);
            body.resize(body.len().next_multiple_of(4), 0);
        }
        if !self.brush_list.is_empty() {
            let extent = words(&[124 + 40 + body.len() as i32, self.brush_list.len() as i32]);
            body.extend(
                [b"BSPX\x01\0\0\0".to_vec(), padded(b"BRUSHLIST".to_vec(), 24), extent].concat(),
            );
            body.extend(&self.brush_list);
        }
        [header, body].concat()
    }
}
