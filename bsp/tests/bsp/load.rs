//! Loading compiled maps, sound and damaged.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{Contents, Error, Geometry, Leaf, Map, Solids, Sweep, limits};

use crate::support::{PLAYER, assert_refused, at};
use crate::writer::{BspFile, FORMATS, Node};

/// Planes across x, a unit apart, each with the given children.
fn row(children: impl IntoIterator<Item = [i32; 2]>) -> BspFile {
    let node = |(x, children)| Node { normal: Vec3::X, distance: x as f32, children };
    BspFile { nodes: children.into_iter().enumerate().map(node).collect(), ..BspFile::default() }
}

fn load(file: &BspFile) -> Result<Map, Error> {
    Map::from_bsp(&file.bytes(FORMATS[0]))
}

#[test]
fn other_files_are_named() {
    assert_refused(Map::from_bsp(b""), "the file is empty");
    assert_refused(Map::from_bsp(b"\x1e\0\0\0"), "BSP30, Half-Life");
    assert_refused(Map::from_bsp(b"IBSP&\0\0\0"), "Quake II");
    assert_refused(Map::from_bsp(b"<html>"), "starts with `<htm`");
    assert_refused(Map::from_source(&row([[-1, -2]]).bytes(FORMATS[0])), "a compiled map");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let bytes = row([[1, -2], [-1, -3]]).bytes(FORMATS[2]);
    assert_eq!(Map::from_bsp(&bytes).unwrap().entities(), b"{\n\"classname\" \"worldspawn\"\n}\n");
    for length in 4..bytes.len() {
        assert_refused(Map::from_bsp(&bytes[..length]), "damaged map");
    }
}

#[test]
fn bad_trees_are_refused() {
    assert_refused(load(&row([[1, -2], [0, -1]])), "loop");
    assert_refused(load(&row([[-1, -50]])), "number 49 of its 6 leaves");
    assert_refused(Map::from_bsp(&row([[7, -1]]).bytes(FORMATS[2])), "number 7 of its 1 nodes");
    let doubling = (1..60).map(|next| [next; 2]).chain([[-1, -2]]);
    assert_refused(load(&row(doubling)), "the same nodes many times");
    let mut file = row([[-1, -2]]);
    file.nodes[0].distance = f32::NAN;
    assert_refused(load(&file), "plane 0 is not a plane");
}

#[test]
fn a_tree_as_deep_as_allowed_works_and_a_deeper_one_is_refused() {
    let chain = |depth: usize| {
        let mut file = row((1..depth as i32).map(|next| [next, -1]).chain([[-2, -1]]));
        file.nodes.iter_mut().for_each(|node| node.distance /= 8.0);
        load(&file)
    };
    let map = chain(limits::TREE_DEPTH).unwrap();
    let inwards = Sweep::line(at(-9, 0, 0), at(200, 0, 0));
    assert_eq!(map.world().trace(Vec3::ZERO, &inwards).normal, Vec3::NEG_X);
    assert!(map.world().trace(Vec3::ZERO, &Sweep::line(inwards.end, inwards.start)).start_solid);
    let dissect = move || (map.surface().unwrap().len(), map.solids(Geometry::Leaves).is_ok());
    let on_a_small_stack = std::thread::Builder::new().stack_size(128 << 10).spawn(dissect);
    assert_eq!(on_a_small_stack.unwrap().join().unwrap(), (1, true));
    assert_refused(chain(limits::TREE_DEPTH + 1), "more than 1024 levels");
}

#[test]
fn bsp29_uses_all_sixteen_bits_for_nodes() {
    let mut file = row(vec![[-2, -2]; 40_000]);
    (file.nodes[0].children, file.nodes[39_999].children) = ([39_999, -2], [-1, -3]);
    assert_eq!(load(&file).unwrap().world().contents(at(5, 0, 0)), Contents::WATER);
}

#[test]
fn visibility_follows_the_rows() {
    // From low x: solid, air, water, slime.
    let mut file = row([[1, -2], [2, -1], [-4, -3]]);
    let seen = |file: &BspFile, from: usize| {
        let map = load(file).unwrap();
        let leaves = [-0.5, 0.5, 1.5, 2.5].map(|x| map.leaf_at(Vec3::X * x));
        assert_eq!([leaves[0], map.leaf_at(Vec3::ZERO)], [Leaf::default(); 2]);
        leaves.map(|to| map.sees(leaves[from], to))
    };
    assert_eq!(seen(&file, 1), [false, true, true, true]);
    file.visibility = vec![0b101];
    assert_eq!(seen(&file, 1), [false, true, false, true]);
    assert_eq!(seen(&file, 0), [false, true, true, true]);
}

#[test]
fn a_map_without_clip_hulls_still_has_exact_sweeps() {
    let map = load(&BspFile { without_clip_hulls: true, ..row([[-1, -2]]) }).unwrap();
    assert!(!map.has_clip_hulls());
    let solids = Solids::new(&map, Geometry::Leaves).unwrap();
    let trace = solids.trace(0, Vec3::ZERO, &Sweep::new(at(64, 0, 0), at(-64, 0, 0), PLAYER));
    assert_eq!(trace.end.x, 16.0 + 1.0 / 32.0);
    assert_eq!(Solids::new(&map, Geometry::Brushes).unwrap_err(), Error::NoBrushes);
}

#[test]
fn a_brush_list_is_read_and_its_faults_spare_the_map() {
    let mut file = BspFile::random(&mut Rng::with_seed(1), 2);
    let solids = Solids::new(&load(&file).unwrap(), Geometry::Brushes).unwrap();
    let trace = solids.trace(0, Vec3::ZERO, &Sweep::line(at(40, 9, 99), at(40, 9, 0)));
    assert_eq!((trace.normal, trace.distance), (Vec3::new(0.6, 0.0, 0.8), 40.0));
    file.brush_list.pop();
    assert_refused(Solids::new(&load(&file).unwrap(), Geometry::Brushes), "BRUSHLIST is cut short");
}
