//! qbsp's rules for entities, as ericw-tools has them.

use glam::Vec3;
use pegasus_bsp::{Bounds, Brush, Contents, HullSize, Map, Sketch, Sweep};

use crate::support::{PLAYER, assert_refused, at, room};

const SOLID: Contents = Contents::SOLID;
const EMPTY: Contents = Contents::EMPTY;

fn block(texture: &str) -> Brush {
    Brush::cuboid(at(0, 0, 0), at(128, 64, 32)).texture(texture)
}

fn hulls_at(map: &Map, model: usize, point: Vec3) -> [Contents; 3] {
    HullSize::ALL.map(|size| map.model(model).unwrap().hull_contents(size, point))
}

/// Each entity after the room's own two, as `key=value,...`.
fn spawned(map: &Map) -> Vec<String> {
    let show =
        |&(key, value): &(&[u8], &[u8])| String::from_utf8([key, b"=", value].concat()).unwrap();
    let entities = map.parse_entities().unwrap();
    entities[2..].iter().map(|it| it.pairs.iter().map(show).collect::<Vec<_>>().join(",")).collect()
}

#[test]
fn each_class_that_joins_the_world_keeps_its_own_kinds_of_brush() {
    for (class, key, texture, point, boxes) in [
        ("FUNC_DETAIL_FENCE", "", "wall", SOLID, SOLID),
        ("func_detail_illusionary", "", "clip", EMPTY, EMPTY),
        ("func_detail_illusionary", "", "*water", Contents::WATER, EMPTY),
        ("func_illusionary_visblocker", "", "*water", EMPTY, EMPTY),
        ("func_illusionary_visblocker", "", "wall", EMPTY, EMPTY),
        ("func_group", "_omitbrushes", "wall", EMPTY, EMPTY),
        ("func_detail", "_super_detail", "wall", EMPTY, SOLID),
    ] {
        let keys = [("classname", class), (key, "1")];
        let map = room().entity(&keys, [block(texture)]).build().unwrap();
        assert_eq!(hulls_at(&map, 0, at(8, 8, 30)), [point, boxes, boxes], "{class} {texture}");
        assert_eq!((map.model_count(), spawned(&map).len()), (1, 0), "{class}");
    }
}

#[test]
fn only_an_entity_with_brushes_left_gets_a_model() {
    let map = room()
        .entity(&[("classname", "a"), ("_omitbrushes", "1")], [block("wall")])
        .entity(&[("classname", "b")], [block("origin")])
        .entity(&[("classname", "c"), ("_hulls", "5")], [block("wall")])
        .build()
        .unwrap();
    let expected = [
        "classname=a,_omitbrushes=1",
        "classname=b,origin=64 32 16",
        "classname=c,_hulls=5,model=*1",
    ];
    assert_eq!(spawned(&map), expected);
    assert_eq!(hulls_at(&map, 1, at(8, 8, 8)), [SOLID, EMPTY, SOLID]);
}

#[test]
fn a_rotator_is_measured_from_its_origin_brush_or_else_its_target() {
    let rotator = |target| [("classname", "Rotate_object"), ("target", target)];
    let map = room()
        .entity(&rotator("PIVOT"), [block("wall")])
        .entity(&rotator("pivot"), [block("wall"), block("origin")])
        .entity(&rotator("none"), [block("wall")])
        .entity(&[("origin", "1 2 3")], [block("wall"), block("origin")])
        .entity(&[("targetname", "pivot"), ("origin", "8 16 24")], [])
        .entity(&[("targetname", "pivot"), ("origin", "9 9 9")], [])
        .build()
        .unwrap();
    let entities = map.parse_entities().unwrap();
    for (model, origin) in (1..).zip([at(8, 16, 24), at(64, 32, 16), at(0, 0, 0), at(1, 2, 3)]) {
        assert_eq!(entities[model + 1].origin(), origin);
        assert_eq!(map.model(model).unwrap().bounds().mins, -origin);
    }
}

#[test]
fn keys_and_values_are_read_and_written_as_by_qbsp() {
    let entities = r#"
        ; QuArK's comment, with a " and a {
        {
        "b" "old"
        " a " "say \"hi\" } now"
        "b" "C:\quake\"
        "c" "ends in \\"
        "_tb_id" "7"
        d it's"bare
        }
        {}"#;
    let map = Map::from_source((room().to_string() + entities).as_bytes()).unwrap();
    assert_eq!(spawned(&map), [r#"b=C:\quake\,a=say \"hi\" } now,c=ends in \\,d=it's"bare"#]);
}

#[test]
fn the_first_face_says_what_a_brush_is_unless_one_is_a_hint() {
    for (first, others, contents) in [
        ("skip", "*water", SOLID),
        ("*water", "skip", Contents::WATER),
        ("hintskip", "wall", SOLID),
        ("wall", "hint", EMPTY),
        ("hintskip", "hintskip", EMPTY),
        ("region", "wall", SOLID),
    ] {
        let text = room().brush(block("odd")).to_string().replacen("odd", first, 1);
        let map = Map::from_source(text.replace("odd", others).as_bytes()).unwrap();
        assert_eq!(map.world().contents(at(8, 8, 8)), contents, "{first}, {others}");
    }
}

#[test]
fn a_nofill_entity_outside_is_no_leak() {
    let map = room().entity(&[("origin", "0 0 900"), ("_nofill", "1")], []).build().unwrap();
    assert_eq!(map.world().contents(at(900, 0, 0)), SOLID);
}

#[test]
fn a_region_is_walled_in_and_an_antiregion_emptied() {
    let region = Brush::cuboid(at(-240, -240, -8), at(140, 140, 200)).texture("region");
    let map = (room().brush(region).brush(block("antiregion")))
        .entity(&[("origin", "200 0 50")], [])
        .entity(&[("origin", "8 8 8")], [])
        .entity(&[("origin", "8 8 100")], [])
        .build()
        .unwrap();
    assert_eq!(spawned(&map), ["origin=8 8 100"]);
    assert_eq!([130, 150, 200].map(|x| map.world().contents(at(x, 0, 100))), [EMPTY, SOLID, SOLID]);
}

fn with_external(class: &str, keys: &[(&str, &str)]) -> Result<Map, pegasus_bsp::Error> {
    let usual = [
        ("classname", "misc_external_map"),
        ("origin", "100 0 50"),
        ("_external_map", "piece.map"),
        ("_external_map_classname", class),
    ];
    let piece = Sketch::new().entity(&[("classname", "func_door")], [block("wall")]).to_string();
    let level = room().entity(&[&usual, keys].concat(), []).to_string();
    Map::from_source_with(level.as_bytes(), |name| match name {
        "piece.map" => Ok(piece.clone().into()),
        "cut.map" => Ok(piece[..70].into()),
        _ => Err("no such file".into()),
    })
}

#[test]
fn an_external_map_is_scaled_turned_and_moved_into_place() {
    for (key, value, mins, maxs) in [
        ("a", "b", at(100, 0, 50), at(228, 64, 82)),
        ("_external_map_scale", "0.5", at(100, 0, 50), at(164, 32, 66)),
        ("_external_map_scale", "1 2 3", at(100, 0, 50), at(228, 128, 146)),
        ("_external_map_angle", "90", at(36, 0, 50), at(100, 128, 82)),
        ("_external_map_angles", "90 90 0", at(36, 0, -78), at(100, 32, 50)),
    ] {
        let map = with_external("func_wall", &[(key, value)]).unwrap();
        assert_eq!(map.model(1).unwrap().bounds(), Bounds { mins, maxs }, "{key} {value}");
        assert!(spawned(&map)[0].starts_with("classname=func_wall,origin=0 0 0,"));
    }
    let map = with_external("func_detail", &[]).unwrap();
    assert_eq!((map.model_count(), map.world().contents(at(110, 8, 60))), (1, SOLID));
}

#[test]
fn a_bad_external_map_is_named_with_its_line() {
    assert_refused(with_external("", &[]), "needs the key `_external_map_classname`");
    assert_refused(with_external("a", &[("_external_map", "x")]), "line 56: x: no such file");
    assert_refused(with_external("a", &[("_external_map", "cut.map")]), "cut.map: line ");
}

#[test]
fn a_move_from_solid_comes_out_however_the_tree_divides_the_solid() {
    let mut rng = fastrand::Rng::with_seed(4);
    let map = crate::support::quarry(&mut rng).build().unwrap();
    for _ in 0..2000 {
        let start = crate::support::offset(&mut rng, 600.0);
        let open = at(-200, -200, 200);
        assert!(!map.world().trace(Vec3::ZERO, &Sweep::new(start, open, PLAYER)).all_solid);
    }
}
