//! Real maps, against figures that were read from them by other means.

use fastrand::Rng;
use glam::Vec3;
use pegasus_bsp::{Bounds, Contents, Geometry, HullSize, Map, Solids, Sweep, parse_entities};

use crate::support::{any_box, assert_refused, at, offset, point_in, shared, shared_map};

fn any_sweep(rng: &mut Rng, map: &Map) -> Sweep {
    let start = point_in(rng, map.world().bounds());
    Sweep::new(start, start + offset(rng, 300.0), any_box(rng))
}

#[test]
#[ignore = "reads ../shared"]
fn every_sample_loads_with_its_models_and_entities() {
    for (file, models, entities, has_hulls, has_brushes) in [
        ("bsp/lq_e0m1.bsp", 24, 213, true, false),
        ("bsp/lqdm14_a1.bsp", 3, 60, true, false),
        ("bsp/lqdm14-brushlist.bsp", 3, 60, true, true),
        ("bsp/b_bh25.bsp", 1, 1, true, false),
        ("bsp/example-hulls-brushlist.bsp", 2, 11, true, true),
        ("bsp/example-bsp2.bsp", 3, 19, false, true),
        ("bsp/q1_cube.bsp", 1, 2, false, true),
        ("map/lqdm14_a1.map", 3, 60, true, true),
        ("map/example-hulls-brushlist.map", 2, 11, true, true),
        ("map/example-groups.map", 3, 19, true, true),
        ("map/q1_cube.map", 1, 2, true, true),
        ("map/q1_clip_and_solid_func_wall.map", 2, 3, true, true),
        ("map/q1_vis_noambient_func_group.map", 1, 4, true, true),
        ("map/q1_hull1_content_types.map", 7, 9, true, true),
    ] {
        let map = shared_map(&format!("formats/{file}"));
        let found = (
            map.model_count(),
            parse_entities(map.entities()).unwrap().len(),
            map.has_clip_hulls(),
            Solids::new(&map, Geometry::Brushes).is_ok(),
        );
        assert_eq!(found, (models, entities, has_hulls, has_brushes), "{file}");
        Solids::new(&map, Geometry::Leaves).unwrap();
    }
    let bounds = |file| shared_map(file).world().bounds();
    assert_eq!(
        bounds("formats/bsp/b_bh25.bsp"),
        Bounds { mins: at(0, 0, 0), maxs: at(32, 32, 16) }
    );
    for cube in ["formats/bsp/q1_cube.bsp", "formats/map/q1_cube.map"] {
        assert_eq!(bounds(cube), Bounds { mins: at(32, -240, 80), maxs: at(80, -144, 112) });
    }
    for file in ["formats/bsp/hl.bsp", "formats/bsp/example-halflife.bsp"] {
        assert_refused(Map::from_bsp(&std::fs::read(shared(file)).unwrap()), "Half-Life");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn one_level_traces_alike_in_every_format() {
    let maps = ["bsp29", "bsp2", "2psb", "brushlist"]
        .map(|format| shared_map(&format!("formats/bsp/lqdm14-{format}.bsp")));
    let rng = &mut Rng::with_seed(9);
    for model in [0, 0, 1, 2].repeat(10_000) {
        let sweep = any_sweep(rng, &maps[0]);
        let traces = maps.each_ref().map(|map| map.model(model).unwrap().trace(Vec3::ZERO, &sweep));
        assert_eq!(traces, [traces[0]; 4]);
    }
}

#[test]
#[ignore = "reads ../shared"]
fn a_brush_list_sweeps_as_its_source_does() {
    for (compiled, source) in [("lqdm14-brushlist", "lqdm14_a1"), ("q1_cube", "q1_cube")] {
        let maps = [format!("formats/bsp/{compiled}.bsp"), format!("formats/map/{source}.map")]
            .map(|file| shared_map(&file));
        let both = maps.each_ref().map(|map| Solids::new(map, Geometry::Brushes).unwrap());
        let rng = &mut Rng::with_seed(10);
        for _ in 0..10_000 {
            let sweep = any_sweep(rng, &maps[0]);
            let sweep = Sweep { start: sweep.end, end: sweep.start, ..sweep };
            let [list, text] = both.each_ref().map(|solids| solids.trace(0, Vec3::ZERO, &sweep));
            assert!(list.end.distance(text.end) < 0.1, "{source}: {sweep:?} {list:?} {text:?}");
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn ids_sources_compile_to_the_hulls_that_qbsp_made() {
    let rng = &mut Rng::with_seed(11);
    for name in ["dm1", "dm4", "e1m1", "end"] {
        let ours = shared_map(&format!("maps/sources/{name}.map"));
        let theirs = shared_map(&format!("maps/{name}.bsp"));
        assert_eq!(ours.model_count(), theirs.model_count());
        let (mut open, mut different) = (0, 0);
        for size in HullSize::ALL.repeat(30_000) {
            let point = point_in(rng, theirs.world().bounds());
            let [a, b] = [&ours, &theirs].map(|map| map.world().hull_contents(size, point));
            open += usize::from(b != Contents::SOLID);
            different += usize::from(a != b);
        }
        assert!(different < open / 500, "{name}: {different} of {open}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn a_drop_from_solid_lands_in_e4m5s_source_as_in_its_bsp() {
    let drop = Sweep::new(at(-352, -576, 249), at(-352, -576, 0), HullSize::Player.bounds());
    for file in ["maps/sources/e4m5.map", "maps/e4m5.bsp"] {
        let trace = shared_map(file).world().trace(Vec3::ZERO, &drop);
        assert!(trace.start_solid && (trace.end.z - 24.03).abs() < 0.01, "{file}: {trace:?}");
    }
}
