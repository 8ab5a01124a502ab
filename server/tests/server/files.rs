//! Paks, models and configs.

use crate::hall;
use glam::Vec3;
use pegasus_bsp::{Map, Sweep};
use pegasus_server::{Extensions, Files, Level, Obstacles, Options, Server};
use pegasus_vm::{Entity, Fault, Program};
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/formats").join(name)
}

/// A mod's folder, from which a level gives its entity 2 the model `m.bsp`, whatever that holds.
struct Game(tempfile::TempDir, Arc<Program>, Level);

impl Game {
    fn new() -> Self {
        let source = r#"void() worldspawn = {
            entity e = spawn(); e.solid = cvar("temp1"); e.movetype = MOVETYPE_PUSH;
            setmodel(e, precache_model("m.bsp"));
        };"#;
        let text = [include_str!("../../../qc/defs.qc"), source].concat();
        let compiled = pegasus_qcc::compile_text(text, &Default::default()).into_result().unwrap();
        let program = Program::new(compiled.progs.verify().unwrap(), compiled.source_map);
        Self(tempfile::tempdir().unwrap(), program, Level::new("test", hall().build().unwrap()))
    }

    fn start_with(&self, name: &str, content: &[u8]) -> Result<Server, Fault> {
        std::fs::write(self.0.path().join(name), content).unwrap();
        let (mut files, mut options) = (Files::default(), Options::default());
        files.add_game(self.0.path()).map_err(|error| Fault::new(error.to_string()))?;
        options.files = Arc::new(files);
        let mut server =
            Server::new(self.1.clone(), self.2.clone(), options, Extensions::default())?;
        server.start().map(|()| server)
    }

    fn bounds(&self, model: &[u8]) -> [Vec3; 2] {
        let fields = *self.start_with("m.bsp", model).unwrap().entity(Entity(2));
        [fields.mins, fields.maxs]
    }
}

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// One vertex, a group of two skins, a single frame and a group of one pose.
fn mesh() -> Vec<u8> {
    let placing = [2f32, 1., 0.5, -10., -20., -30.].map(|number| number.to_bits() as i32);
    let pose = |vertex: [u8; 4]| [&[0; 24][..], &vertex].concat();
    [
        b"IDPO".to_vec(),
        words(&[&[6][..], &placing, &[0; 4], &[1, 2, 2, 1, 1, 2], &[0; 3]].concat()),
        words(&[1, 2, 0, 0, 0, 0]),
        vec![0; 12 + 16 + 4],
        pose([1, 200, 3, 255]),
        words(&[1, 1, 0, 0, 0]),
        pose([9, 100, 5, 255]),
    ]
    .concat()
}

fn sprite() -> Vec<u8> {
    [b"IDSP".to_vec(), words(&[1, 0, 0, 33, 8, 1])].concat()
}

#[test]
fn a_model_gives_its_bounds_or_says_how_it_is_damaged() {
    let game = Game::new();
    assert_eq!(game.bounds(&mesh()), [Vec3::new(-8., 80., -28.5), Vec3::new(8., 180., -27.5)]);
    assert_eq!(game.bounds(&sprite()), [Vec3::new(-16., -16., -4.), Vec3::new(16., 16., 4.)]);
    let fault = game.start_with("m.bsp", &mesh()[..150]).err().unwrap();
    assert!(fault.message().ends_with("m.bsp: damaged model: it is cut short"), "{fault}");
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn real_models_have_their_published_bounds() {
    let game = Game::new();
    for (name, expected) in [
        ("mdl/missile.mdl", [[-12.653, -3.134, -3.134], [8.113, 3.134, 3.134]]),
        ("mdl/flame.mdl", [[-3.886, -3.644, -32.125], [3.275, 3.351, 10.889]]),
        ("mdl/wizard.mdl", [[-19.318, -20.59, -37.663], [18.94, 24.735, 30.213]]),
        ("spr/s_explod.spr", [[-32.; 3], [32.; 3]]),
        ("bsp/b_bh25.bsp", [[0.; 3], [32., 32., 16.]]),
    ] {
        let found = game.bounds(&std::fs::read(sample(name)).unwrap());
        let agrees = |side: usize| found[side].abs_diff_eq(expected[side].into(), 0.00051);
        assert!(agrees(0) && agrees(1), "{name}: {found:?}");
    }
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn an_external_brush_model_collides() {
    let game = Game::new();
    std::fs::copy(sample("bsp/b_bh25.bsp"), game.0.path().join("m.bsp")).unwrap();
    let server = game.start_with("autoexec.cfg", b"temp1 4").unwrap();
    let down = Sweep::line(Vec3::new(16., 16., 100.), Vec3::new(16., 16., 1.));
    let hit = server.trace(&down, Obstacles::Brushes, Entity(1)).unwrap();
    assert_eq!(hit.entity, Some(Entity(2)));
    assert!((8.0..16.1).contains(&hit.trace.end.z), "{hit:?}");
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn only_a_bsp2_level_is_said_to_stop_ids_engine() {
    for (name, stops) in [("bsp/lqdm14-bsp29.bsp", false), ("bsp/lqdm14-bsp2.bsp", true)] {
        let mut game = Game::new();
        game.2 = Level::new("test", Map::from_bsp(&std::fs::read(sample(name)).unwrap()).unwrap());
        let said = game.start_with("autoexec.cfg", b"").unwrap().output.engine_stops;
        assert_eq!(said.iter().any(|stop| stop.cause.contains("BSP2")), stops, "{name}");
    }
}

#[test]
fn a_brush_model_with_no_file_collides_as_its_box() {
    let server = Game::new().start_with("autoexec.cfg", b"temp1 4").unwrap();
    let down = Sweep::line(Vec3::Z * 100.0, Vec3::Z);
    let hit = server.trace(&down, Obstacles::Brushes, Entity(1)).unwrap();
    assert_eq!((hit.entity, hit.trace.end.z), (Some(Entity(2)), 16.03125));
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn later_folders_and_later_paks_come_first() {
    let mut files = Files::default();
    files.add_base_game(&sample("pak/id1")).unwrap();
    let size = |files: &Files, name| files.read(name).unwrap().len();
    let in_id1 = ["id1_pak0_loose_file.txt", "id1_pak0_1.txt", "id1_pak0_2.txt"];
    assert_eq!(in_id1.map(|name| size(&files, name)), [4, 10, 10]);
    files.add_game(&sample("pak/mod1")).unwrap();
    assert_eq!(in_id1.map(|name| size(&files, name)), [4, 10, 11]);
    assert_eq!(files.read("mod1_pak0_2.txt").unwrap(), b"mod1_pak1_2");
    let miss = files.read("MOD1_PAK0_1.TXT").unwrap_err().to_string();
    assert!(miss.contains("pak1.PAK") && miss.contains("id1"), "{miss}");
}

#[test]
fn fuzz_models() {
    let game = Game::new();
    pegasus_fuzz::mutants(&[mesh(), sprite()], 500, |model| {
        game.start_with("m.bsp", model).is_ok()
    });
}

#[test]
fn fuzz_paks() {
    let (game, name) = (Game::new(), format!("{:\0<56}", "m.bsp"));
    let pak =
        [b"PACK".to_vec(), words(&[40, 64]), sprite(), name.into(), words(&[12, 28])].concat();
    pegasus_fuzz::mutants(&[pak], 500, |pak| game.start_with("pak0.pak", pak).is_ok());
}

#[test]
fn fuzz_configs_and_translations() {
    let game = Game::new();
    std::fs::create_dir(game.0.path().join("localization")).unwrap();
    let configs =
        ["alias a \"skill 2; set b 1\"\r\na // c; d\nexec x.cfg; seta e f", "k = \"{0} \\n\"\n"];
    pegasus_fuzz::mutants(&configs, 300, |text| {
        let names = ["quake.rc", "localization/loc_english.txt"];
        names.iter().all(|name| game.start_with(name, text).is_ok())
    });
}

#[test]
fn fuzz_text_builtins() {
    let source = r#"void(string s) chew = {
        dprint(sprintf(s, 1.5, -2, 99999)); ex_bprint(s, "a"); tokenize(s); argv(stof(s)); stov(s);
        infoget(infoadd(s, "k", s), "k"); strconv(1, 5, 3, substring(s, stof(s), -2));
    };"#;
    let source = [include_str!("../../../qc/extensions.qc"), source].concat();
    let mut server = crate::start(&source, &hall(), 72.0);
    let chew = server.vm.program().function(b"chew").unwrap();
    let samples = ["%+08.3f %2$#x %*.*g %v %c%%", r"-3 {0} \k\v \a\b 'x:y' // z"];
    pegasus_fuzz::mutants(&samples, 1000, |text| {
        let text = server.vm.new_string(text).unwrap();
        server.vm.set_argument(0, text);
        let outcome = server.call(chew);
        server.vm.free_string(text);
        server.output = Default::default();
        outcome.is_ok()
    });
}
