//! A mod as a project: `init`, `pegasus.toml`, the reports of `test`, and the action for GitHub.

use crate::Scratch;
use pegasus_bsp::Sketch;
use serde_json::Value;

const GAME: &str = r#"void() worldspawn = { dprint(mapname, " ", ftos(cvar("temp1")), " ", ftos(cvar("skill")), "\n"); };
void() test_teleport_touch = { error("part of the game"); };
void() PutClientInServer = {
    self.health = 100; self.movetype = MOVETYPE_WALK; self.solid = SOLID_SLIDEBOX;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX); setorigin(self, '0 0 25');
};
void() imp = { setmodel(self, precache_model("imp.mdl")); self.health = 7; };
"#;
const TESTS: &str = r#"#ifdef TESTING
void() test_before_the_header = {};
#include "pegasus:testing.qc"
void() test_spawn = {
    entity made = spawn_by_class("imp", '1 2 3', 90);
    assert(made.health == 7 && made.origin == '1 2 3' && made.angles_y == 90 && self == world);
    client_does(1, "join Ranger");
    run_frames(3);
    made.health = 6;
};
void() test_spawn_fails = { spawn_by_class("imp", '0 0 0'); assert(random() > 2, "<luck> & 100%"); };
void() test_skipped = { skip_test("not today"); assert(0); };
#endif
"#;

fn project(tests: &str) -> Scratch {
    let (scratch, room) =
        (Scratch::new(), Sketch::new().room([-99., -99., 0.], [99.; 3]).to_string());
    scratch.write("mod/qc/progs.src", "../progs.dat\ndefs.qc\ngame.qc\nmine.qc\n");
    scratch.write("mod/qc/defs.qc", include_str!("../../qc/defs.qc"));
    scratch.write("mod/qc/game.qc", GAME).write("mod/qc/mine.qc", tests);
    scratch.write("mod/maps/a.map", &room).write("mod/maps/b.map", &room);
    scratch
}

#[test]
fn a_function_of_the_game_is_no_test_unless_it_is_named() {
    let scratch = project("");
    scratch.refused(
        "test mod",
        &["part of the game, and run only by name: test_teleport_touch\n", "pegasus init"],
    );
    assert!(
        scratch
            .pegasus("test mod test_teleport_touch")
            .stdout
            .contains("test_teleport_touch ... FAILED")
    );
    let listed = project(TESTS).pegasus("test mod").stdout;
    assert!(
        listed.contains("test_before_the_header ... ok") && !listed.contains("teleport"),
        "{listed}"
    );
}

#[test]
fn init_adds_a_passing_test_and_overwrites_nothing() {
    let scratch = project("");
    scratch.write(".git/HEAD", "").ok("build mod -o before.dat");
    scratch.ok("init mod");
    assert!(scratch.ok("test mod").stdout.contains("1 passed"));
    assert!(scratch.read(".github/workflows/pegasus.yml").contains("mod: \"mod\""));
    scratch.ok("build mod -o after.dat");
    assert_eq!(scratch.read("before.dat"), scratch.read("after.dat"));
    let again = scratch.write("mod/qc/pegasus_tests.qc", "mine").ok("init mod").stderr;
    assert_eq!(
        (again.matches("kept").count(), &*scratch.read("mod/qc/pegasus_tests.qc")),
        (3, "mine")
    );
    let hint = "add `include = \"pegasus_tests.qc\"`";
    assert!(!again.contains(hint));
    assert!(scratch.write("mod/pegasus.toml", "").ok("init mod").stderr.contains(hint));
    scratch.refused("init mod/maps", &["no progs.src"]);
}

#[test]
fn settings_beside_a_mod_are_flags_that_the_command_line_overrides() {
    let scratch = project("");
    scratch.write(
        "mod/pegasus.toml",
        "\u{feff}map = ['maps/b.map', 'a']\r\nset = ['temp1=5', 'skill=2']\r\n",
    );
    assert_eq!(scratch.ok("run mod --frames 0").stdout, "b 5 2\n");
    assert_eq!(scratch.ok("run mod/qc/progs.src --frames 0").stdout, "b 5 2\n");
    assert_eq!(scratch.ok("run mod --frames 0 --map a --set skill=0").stdout, "a 5 0\n");
    scratch.write("mod/pegasus.toml", "set = []\nstate = 'anywhere'\n");
    scratch.refused("run mod", &["pegasus.toml", "line 2", "unknown field `state`"]);
}

#[test]
fn tests_run_on_every_map_and_seed_and_are_reported_for_machines() {
    let scratch = project(TESTS);
    let outcome = scratch
        .pegasus("test mod --map mod/maps --seed 1,2 --coverage --json r.json --junit r.xml");
    assert_eq!(outcome.status, 1);
    for part in [
        "test_skipped (b, seed 2) ... skipped: not today\n",
        "8 passed, 4 failed, 0 filtered out, 4 skipped\n",
    ] {
        assert!(outcome.stdout.contains(part), "{}", outcome.stdout);
    }
    assert!(!outcome.stdout.contains("precache"), "{}", outcome.stdout);
    let report: Value = serde_json::from_str(&scratch.read("r.json")).unwrap();
    let failed =
        report["tests"].as_array().unwrap().iter().find(|test| test["status"] == "failed").unwrap();
    assert_eq!((&failed["file"], &failed["line"]), (&"mine.qc".into(), &11.into()));
    assert_eq!(report["functions"]["not_reached"], serde_json::json!(["test_teleport_touch"]));
    let xml = scratch.read("r.xml");
    assert!(
        xml.contains(r#"tests="16" failures="4" skipped="4""#)
            && xml.contains("&lt;luck&gt; &amp;"),
        "{xml}"
    );
}

#[test]
fn one_test_can_be_watched_and_recorded() {
    let scratch = project(TESTS);
    let flags = "--watch-field imp.health --state s.tsv --replay r.html --demo d.dem";
    let printed = scratch.ok(&format!("test mod test_spawn {flags}")).stdout;
    assert!(printed.contains(".health 7 -> 6 in test_spawn (mine.qc:9)"), "{printed}");
    assert!(scratch.read("s.tsv").contains("1\t5\thealth\t7\n"));
    assert!(scratch.read("r.html").contains("imp") && scratch.read("d.dem").contains("Ranger"));
    assert_eq!(scratch.pegasus("test mod spawn --replay r.html").status, 2);
}

#[test]
#[ignore = "needs bash, jq and openssl"]
fn the_action_annotates_warnings_failed_tests_and_findings() {
    let scratch = project(TESTS);
    let more = "void() info_player_start = { self.target = \"nobody\"; ftos(); };\nvoid() StartFrame = { if (time > 3) error(\"late\"); };";
    scratch
        .write("mod/qc/game.qc", GAME.to_owned() + more)
        .write("mod/pegasus.toml", "map = ['a']");
    let program = env!("CARGO_BIN_EXE_pegasus");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/action/run.sh");
    // A short search will do.
    let job = format!(
        r#"pegasus() {{ [ "$1" = check ] && set -- check --frames 2000 "${{@:2}}"; '{program}' "$@"; }}
        export -f pegasus
        MOD=mod STEPS='build test check' REPORTS=out bash '{script}'"#
    );
    scratch.write("job.sh", job);
    let outcome = scratch.execute("bash", "job.sh");
    assert_eq!(outcome.status, 1, "{outcome:?}");
    for annotation in [
        "file=mod/qc/game.qc,line=8::",
        "::error title=test_spawn_fails,file=mod/qc/mine.qc,line=11::assertion failed: <luck> & 100%25%0A",
        "::error title=fault on a,file=mod/qc/game.qc,line=9::",
    ] {
        assert!(outcome.stdout.contains(annotation), "{annotation}\n{outcome:?}");
    }
}
