//! The `.map` compiler.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{
    Bounds, Brush, Contents, Geometry, HullSize, Map, Sketch, Solids, Sweep, limits, parse_entities,
};

use crate::support::{ROOM, assert_refused, at, point_in, quarry, room};

fn block(texture: &str) -> Brush {
    Brush::cuboid(at(0, 0, 0), at(128, 128, 128)).texture(texture)
}

fn hulls_at(sketch: &Sketch, model: usize, point: Vec3) -> [Contents; 3] {
    let map = sketch.build().unwrap();
    HullSize::ALL.map(|size| map.model(model).unwrap().hull_contents(size, point))
}

#[test]
fn textures_say_what_a_brush_is() {
    use Contents as C;
    for (texture, point, boxes) in [
        ("{grate", C::SOLID, C::SOLID),
        ("it's(odd)", C::SOLID, C::SOLID),
        ("skip", C::SOLID, C::SOLID),
        ("*04water1", C::WATER, C::EMPTY),
        ("*SLIME0", C::SLIME, C::EMPTY),
        ("liquids/*lava1", C::LAVA, C::EMPTY),
        ("\"sky4\"", C::SKY, C::SOLID),
        ("CLIP", C::EMPTY, C::SOLID),
        ("hint", C::EMPTY, C::EMPTY),
    ] {
        let sketch = room().brush(block(texture));
        assert_eq!(hulls_at(&sketch, 0, at(64, 64, 64)), [point, boxes, boxes], "{texture}");
    }
    let drowned = room().brush(block("wall")).brush(block("*water"));
    assert_eq!(hulls_at(&drowned, 0, at(64, 64, 64))[0], C::SOLID);
}

#[test]
fn the_void_is_solid_unless_the_level_leaks() {
    assert_eq!(hulls_at(&room(), 0, at(900, 0, 0)), [Contents::SOLID; 3]);
    let leaky = room().entity(&[("classname", "light"), ("origin", "0 0 280")], []);
    assert_eq!(hulls_at(&leaky, 0, at(900, 0, 0)), [Contents::EMPTY; 3]);
}

#[test]
fn groups_and_detail_join_the_world() {
    for (class, contents) in [
        ("func_group", Contents::SOLID),
        ("func_detail", Contents::SOLID),
        ("func_detail_illusionary", Contents::EMPTY),
    ] {
        let sketch = room().entity(&[("classname", class)], [block("wall")]);
        assert_eq!(hulls_at(&sketch, 0, at(64, 64, 64)), [contents; 3]);
        let map = sketch.build().unwrap();
        assert_eq!((map.model_count(), parse_entities(map.entities()).unwrap().len()), (1, 2));
    }
}

#[test]
fn a_brush_entity_is_a_model_around_its_origin_brush() {
    let pivot = Brush::cuboid(at(0, 0, 0), at(16, 32, 64)).texture("origin");
    let keys = [("classname", "func_door")];
    let sketch = room().entity(&keys, [block("*water"), pivot]);
    assert_eq!(hulls_at(&sketch, 1, at(-4, -4, -4)), [Contents::SOLID; 3]);
    let map = sketch.build().unwrap();
    let bounds = Bounds { mins: at(-8, -16, -32), maxs: at(120, 112, 96) };
    assert_eq!(map.model(1).unwrap().bounds(), bounds);
    let door = &parse_entities(map.entities()).unwrap()[2];
    let pairs: [(&[u8], &[u8]); 2] = [(b"origin", b"8 16 32"), (b"model", b"*1")];
    assert_eq!(door.pairs[1..], pairs);
    let source = sketch.to_string();
    assert!(source.lines().nth(door.line as usize).unwrap().contains("func_door"));
}

#[test]
fn hulls_hold_just_the_places_where_their_box_meets_a_brush() {
    let rng = &mut Rng::with_seed(3);
    let mut differences = 0;
    for _ in 0..5 {
        let map = quarry(rng).build().unwrap();
        let solids = Solids::new(&map, Geometry::Brushes).unwrap();
        for size in HullSize::ALL.repeat(4000) {
            let point = point_in(rng, ROOM);
            let exact = solids.trace(0, Vec3::ZERO, &Sweep::new(point, point, size.bounds()));
            let solid = map.world().hull_contents(size, point) == Contents::SOLID;
            differences += usize::from(exact.start_solid != solid);
        }
    }
    // The exact sweep lets a box be a hair deep in a brush.
    assert!(differences < 6, "{differences}");
}

#[test]
fn every_way_of_saving_gives_the_same_map() {
    let text = room().brush(Brush::wedge(at(0, 0, 0), at(96, 64, 32), Vec3::X)).to_string();
    let surface = |text: &[u8]| Map::from_source(text).unwrap().surface().unwrap();
    let variants: [Vec<u8>; 7] = [
        format!("// Game: Quake\n{text}").replace('\n', "\r").into(),
        text.replace('\n', "\r\n").into(),
        text.replace(['\n', ' '], "\t").into(),
        format!("\u{feff}// Game: Quake\n\n{text}").into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.replace("0 0 0 1 1", "[ 1 2.2e-16 0 -0 ] [ 0 -1 0 0 ] 0 1 1").into(),
        text.replace("( ", "(").replace(" )", ")").into(),
    ];
    for variant in variants {
        assert_eq!(surface(&variant), surface(text.as_bytes()));
    }
}

#[test]
fn faults_name_their_line() {
    let text = Sketch::new().brush(block("wall")).to_string();
    let lines: Vec<_> = text.lines().collect();
    let with_face = |face: &str| text.replace(lines[4], face);
    for (text, message) in [
        (String::new(), "it has no entities"),
        (text.replace("worldspawn", "light"), "line 1: the first entity must be `worldspawn`"),
        (with_face("( 1 nan 3 )"), "line 5: expected a coordinate, found `nan`"),
        (with_face("( 1 2 3 4 )"), "line 5: expected `)`, found `4`"),
        (with_face(""), "line 3: this brush is open on one side"),
        (with_face(&lines[4].repeat(limits::BRUSH_FACES)), "more than 256 faces"),
        (lines[..5].join("\n"), "line 3: the brush that starts here has no closing `}`"),
        (text.replace(lines[3], "patchDef2"), "Quake III"),
        (format!("// one\n// two\0\n{text}"), "line 2: a zero byte"),
    ] {
        assert_refused(Map::from_source(text.as_bytes()), message);
    }
}
