//! Quake as it is installed, changes of level, and what a mapper is told.

use crate::Scratch;
use pegasus_bsp::{Brush, Sketch};

const IDLE: &str = "void() worldspawn = { dprint(mapname, \" \", world.message); };";

fn room() -> Sketch {
    Sketch::new().room([-256., -256., 0.], [256., 256., 512.])
}

fn pak(files: &[(&str, &[u8])]) -> Vec<u8> {
    let words = |words: [usize; 2]| words.map(|word| (word as u32).to_le_bytes()).concat();
    let (mut body, mut directory) = (Vec::<u8>::new(), Vec::new());
    for (name, content) in files {
        directory
            .extend(format!("{name:\0<56}").bytes().chain(words([12 + body.len(), content.len()])));
        body.extend(*content);
    }
    [b"PACK".to_vec(), words([12 + body.len(), directory.len()]), body, directory].concat()
}

#[test]
fn an_installed_game_is_found_in_any_letter_case() {
    for id1 in ["Quake/ID1", "Quake/rerelease/Id1"] {
        let scratch = Scratch::new();
        scratch.write("a.qc", IDLE).ok("build a.qc -o a.dat");
        let (progs, map) = (std::fs::read(scratch.path("a.dat")).unwrap(), room().to_string());
        scratch.write(
            &format!("{id1}/PAK0.PAK"),
            pak(&[("progs.dat", &progs), ("maps/e1m1.map", map.as_bytes())]),
        );
        assert_eq!(scratch.ok(&format!("run {id1} --map e1m1 --frames 1")).stdout, "e1m1 ");
        assert_eq!(scratch.ok("run a.qc --basedir Quake --map e1m1 --frames 1").stdout, "e1m1 ");
        scratch.refused("run a.qc --basedir Quake --map e1m9", &["maps/e1m9.bsp", "PAK0.PAK"]);
        scratch.refused("run a.qc --basedir Quake --game nothing", &["no game folder", "nothing"]);
        scratch.refused("run a.qc --basedir nowhere", &["nowhere", "rerelease"]);
    }
}

#[test]
fn configs_follow_the_search_order_and_set_wins() {
    let scratch = Scratch::new();
    let source = r#"void(string name) show = { dprint(ftos(cvar(name)), " "); };
        void() worldspawn = { show("temp1"); show("saved1"); show("saved2"); show("skill"); show("fov"); };"#;
    scratch
        .write("mod/a.qc", source)
        .write("q/id1/pak0.pak", pak(&[("quake.rc", b"exec a.cfg;exec b.cfg\nstuffcmds\nstartdemos d")]))
        .write("q/id1/quake.rc", "temp1 9 // paks come before loose files")
        .write("q/One/a.cfg", "temp1 1")
        .write("q/two/A.CFG", "\u{feff}temp1 \"2\"\r\nTEMP1 3\r\n// no saved1 7\r\nbind x \"a; saved1 8\"\r\nfov 110\r\nskill 2")
        .write("q/id1/b.cfg", "alias hard \"saved2 5; skill 3\"\nhard\nexec b.cfg");
    let run = |flags| scratch.ok(&format!("run mod/a.qc --basedir q --frames 0 {flags}"));
    assert_eq!(run("--game one --game two --set skill=0").stdout, "2 0 5 0 0 ");
    let reversed = run("--game two --game one");
    assert_eq!(reversed.stdout, "1 0 5 3 0 ");
    assert!(
        reversed.stderr.contains("saved2 5, skill 3, temp1 1")
            && reversed.stderr.contains("without end")
    );
}

#[test]
fn an_ent_file_replaces_the_entities_of_a_map_that_is_not_above_it() {
    let scratch = Scratch::new();
    let entities = |message| {
        format!("{{\r\n\"classname\" \"worldspawn\"\r\n\"message\" \"{message}\"\r\n}}\r\n")
    };
    scratch.write("mod/a.qc", IDLE).write("q/id1/maps/a.ent", entities("base"));
    scratch
        .write("q/id1/maps/a.map", room().to_string())
        .write("q/up/maps/a.map", room().to_string());
    let run =
        |flags| scratch.ok(&format!("run mod/a.qc --basedir q --map a --frames 0 {flags}")).stdout;
    assert_eq!([run(""), run("--game up"), run("--set external_ents=0")], ["a base", "a ", "a "]);
    let map = room().build().unwrap();
    scratch.write(
        &format!("mod/maps/a@{:04x}.ent", pegasus_text::crc16(map.entities())),
        entities("exact"),
    );
    assert_eq!(run("--game up"), "a exact");
    scratch
        .write("q/id1/maps/b.map", room().to_string())
        .write("mod/maps/b.ent", "{\n\"classname\"\n}");
    scratch.refused("run mod/a.qc --basedir q --map b", &["b.ent", "line 2"]);
}

#[test]
fn players_carry_their_parms_onward_and_restart_with_those_they_brought() {
    let source = r#"float visits;
        void() worldspawn = { visits += 1; dprint(mapname, ftos(visits), " flags ", ftos(serverflags), "\n"); };
        void() SetNewParms = { parm1 = 100; };
        void() SetChangeParms = { parm1 = self.health; };
        void() PutClientInServer = { self.health = parm1; dprint(self.netname, " ", ftos(parm1), "\n"); };
        void() PlayerPreThink = {
            if (!self.impulse) return;
            self.health -= 10; serverflags += 1;
            if (self.impulse == 1) { changelevel("two"); changelevel("one"); }
            if (self.impulse == 2) localcmd("restart\n");
            if (self.impulse == 3) localcmd("map one\n");
            if (self.impulse == 4) changelevel("three");
            self.impulse = 0;
        };"#;
    let scratch = Scratch::new();
    scratch
        .write("mod/a.qc", source)
        .write("in.txt", "1 1 join Al\n2 1 impulse 1\n4 1 impulse 2\n6 1 impulse 3\n8 1 impulse 4");
    scratch.write("levels/one.map", room().to_string()).write("levels/TWO.map", room().to_string());
    for engine in ["interpreter", "auto"].into_iter().chain(cfg!(feature = "jit").then_some("jit"))
    {
        let run = scratch.ok(&format!("run mod/a.qc --map levels/one.map --input in.txt --frames 10 --state s.tsv --engine {engine}"));
        let expected = "one1 flags 0\nAl 100\ntwo1 flags 1\nAl 90\ntwo1 flags 1\nAl 90\none1 flags 0\nAl 100\n";
        assert_eq!(run.stdout, expected);
        assert!(run.stderr.contains("did not happen: there is no maps/three.bsp"), "{run:?}");
    }
}

const FILER: &str = r#"#include "pegasus:extensions.qc"
    void(string name, float mode) try = { float file = fopen(name, mode); if (mode) fputs(file, "new"); dprint(ftos(file >= 0)); };"#;

#[test]
fn a_mod_writes_only_where_it_is_told_to() {
    let scratch = Scratch::new();
    scratch.write("mod/a.qc", format!(r#"{FILER} void() worldspawn = {{ try("log.txt", 1); }};"#));
    scratch.write("mod/data/log.txt", "old ");
    assert!(
        scratch
            .ok("run mod/a.qc --frames 0")
            .stderr
            .contains("--write-dir keeps them): data/log.txt")
    );
    scratch.ok("run mod/a.qc --frames 0 --write-dir out");
    assert_eq!(
        [scratch.read("mod/data/log.txt"), scratch.read("out/data/log.txt")],
        ["old ", "old new"]
    );
}

#[test]
#[cfg(unix)]
fn neither_a_link_nor_a_pak_entry_leads_out_of_the_mod() {
    let scratch = Scratch::new();
    let tries = r#"try("inner.txt", 0); try("outer.txt", 0); try("up/private.txt", 0); try("../private.txt", 0);
        try("maps/private.txt", 0); try("outer.txt", 2); try("up/made.txt", 2);"#;
    scratch.write("mod/a.qc", format!("{FILER} void() worldspawn = {{ {tries} }};"));
    scratch.write("private.txt", "kept").write("mod/own.txt", "").write("out/data/own.txt", "");
    scratch
        .write("mod/pak0.pak", pak(&[("../private.txt", b"")]))
        .write("a.map", room().to_string());
    let link = |name, target| {
        std::os::unix::fs::symlink(scratch.path(target), scratch.path(name)).unwrap()
    };
    link("mod/inner.txt", "mod/own.txt");
    link("mod/outer.txt", "private.txt");
    link("mod/up", "");
    assert_eq!(scratch.ok("run mod/a.qc --map a.map --frames 0").stdout, "1000011");
    link("out/data/outer.txt", "private.txt");
    link("out/data/up", "");
    assert_eq!(scratch.ok("run mod/a.qc --map a.map --frames 0 --write-dir out").stdout, "1000000");
    assert!(scratch.read("private.txt") == "kept" && !scratch.path("made.txt").exists());

    scratch.write("elsewhere.pak", pak(&[]));
    link("mod/pak1.pak", "elsewhere.pak");
    scratch.refused("run mod/a.qc", &["pak1.pak", "leads out"]);
}

#[test]
fn a_run_ends_with_what_a_mapper_needs_to_know() {
    let source = r#"void() worldspawn = {}; void() info_player_start = {};
        void() monster = { self.solid = SOLID_SLIDEBOX; self.movetype = MOVETYPE_STEP; setmodel(self, precache_model("progs/m.mdl")); };
        void() item = { self.flags = FL_ITEM; if (!droptofloor()) remove(self); };"#;
    let ledge = Sketch::new().brush(Brush::cuboid([-64., -64., -64.], [64., 64., 0.]));
    let things = [
        ("monster", "0 0 40"),
        ("monster", "0 0 -30"),
        ("monster", "300 0 0"),
        ("item", "0 300 0"),
        ("info_player_start", "0 0 0"),
        ("monstre", "0 0 99"),
    ];
    let map = things.iter().fold(ledge, |map, &(class, origin)| {
        map.entity(
            &[("classname", class), ("origin", origin), ("helth", "5"), ("_colour", "1")],
            [],
        )
    });
    let scratch = Scratch::new();
    let notes = scratch
        .write("a.qc", source)
        .write("a.map", map.to_string())
        .ok("run a.qc --map a.map --frames 72")
        .stderr;
    for part in [
        "no spawn function: monstre\n",
        "no field for: info_player_start.helth, item.helth, monster.helth (3 times)\n",
        "the bounds ±16: progs/m.mdl\n",
        "start in solid: info_player_start (entity 5) at '0 0 0' in a, monster (entity 3) at '0 0 -30' in a\n",
        "fall out of the level: item (entity 5) at '0 300 0' in a, monster (entity 4) at '300 0 -",
    ] {
        assert!(notes.contains(part), "expected {part:?} in\n{notes}");
    }
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn half_life_maps_are_named_and_refused() {
    let scratch = Scratch::new();
    scratch
        .write("a.qc", IDLE)
        .refused("run a.qc --map shared/formats/bsp/hl.bsp", &["hl.bsp", "Half-Life"]);
}
