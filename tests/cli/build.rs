//! `build` and `disasm`, and how a `MOD` argument is read.

use crate::Scratch;

const GOOD: &str = "float total; void() add = { total = total + STEP; };";

fn with_mod() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod/SRC/Progs.src", "../progs.dat\n../shared.qc\nsub\\code.qc\n");
    scratch
        .write("mod/shared.qc", "#ifndef STEP\n#define STEP 1\n#endif\n")
        .write("mod/SRC/Sub/CODE.QC", GOOD);
    scratch
}

#[test]
fn a_folder_is_built_where_its_list_says_and_source_wins_afterwards() {
    let scratch = with_mod();
    assert!(scratch.ok("build mod -D STEP=7").stderr.contains("1 function, 3 statements"));
    assert!(scratch.ok("disasm mod/progs.dat").stdout.contains("ADD_F      total, 7, total"));
    let listing = scratch.ok("disasm mod -O0 --function add").stdout;
    assert!(
        listing.contains("; 1: float total;") && listing.contains("total, 1, temp"),
        "{listing}"
    );
    scratch.refused("disasm mod --function sub", &["has no function `sub`"]);
    scratch.refused("build mod/progs.dat", &["progs.dat is no source list"]);
    scratch.refused("build mod/SRC/Sub", &["has no progs.dat, and no progs.src"]);
    scratch.write("mod/old/progs.src", "").refused("build mod", &["holds both"]);
}

#[test]
fn a_failed_build_points_at_each_error_and_leaves_the_old_output() {
    let scratch = with_mod();
    scratch
        .write("mod/progs.dat", "old")
        .write("mod/shared.qc", "float STEP;\nvoid() f = { STPE = 1; };\nfloat 1;");
    scratch.refused(
        "build mod",
        &["shared.qc:2:14", "did you mean `STEP`?", "shared.qc:3:7", "2 errors"],
    );
    assert_eq!(scratch.read("mod/progs.dat"), "old");

    let outcome = scratch.pegasus("build mod --message-format json");
    let line =
        |json: &str| json.parse::<serde_json::Value>().unwrap()["labels"][0]["line"].as_u64();
    assert_eq!(
        (outcome.status, outcome.stdout.lines().filter_map(line).collect()),
        (1, vec![2, 3])
    );
}

#[test]
fn warnings_can_be_turned_on_and_denied() {
    let scratch = Scratch::new();
    scratch.write("a.qc", "void() worldspawn = { local float spare; };");
    scratch.ok("build a.qc --deny-warnings -o clean.dat");
    assert!(scratch.ok("build a.qc -W unused-local").stderr.contains("`spare` is never read"));
    scratch.refused("build a.qc -W unused-local --deny-warnings -o denied.dat", &["1 warning"]);
    assert!(!scratch.path("denied.dat").exists());
}

#[test]
fn the_programs_that_a_list_names_are_built_too() {
    let scratch = Scratch::new();
    scratch
        .write("mod/src/progs.src", "#pragma sourcefile client.src\n#pragma sourcefile server.src")
        .write("mod/src/client.src", "../csprogs.dat\nhud.qc")
        .write("mod/src/hud.qc", "void() CSQC_Init = {};")
        .write("mod/src/server.src", "../progs.dat\n#pragma sourcefile client.src\ngame.qc")
        .write(
            "mod/src/game.qc",
            "#include \"pegasus:defs.qc\"\nvoid() worldspawn = { dprint(\"hi\"); };",
        );
    scratch.ok("build mod");
    assert!(scratch.ok("disasm mod/csprogs.dat").stdout.contains("CSQC_Init"));
    assert!(scratch.ok("run mod/progs.dat --frames 1").stdout.contains("hi"));
    assert!(scratch.ok("run mod --frames 1").stdout.contains("hi"));

    scratch.write("mod/src/hud.qc", "void(int a) CSQC_Init = { a = a + a; };");
    assert!(scratch.ok("build mod/src/server.src").stderr.contains("client.src is not built"));
    scratch.write("mod/src/hud.qc", "void() CSQC_Init = { missing(); };");
    scratch.refused("build mod/src/server.src", &["unknown name `missing`"]);
    scratch.ok("build mod -o server.dat");
}

#[test]
fn a_lone_file_gets_the_engines_definitions() {
    let scratch = Scratch::new();
    scratch.write(
        "a.qc",
        "// no end_sys_globals here\nvoid() worldspawn = { if (!self.flags & 1) dprint(\"hi\"); };",
    );
    assert!(scratch.ok("build a.qc").stderr.contains("warning[precedence]"));
    assert!(scratch.ok("build a.qc --allow precedence").stderr.contains("0 warnings"));
    assert!(scratch.ok("run a.qc --frames 1").stdout.contains("hi"));
    scratch
        .write("c.qc", "#include \"pegasus:defs.qc\"\n#include \"pegasus:tracebox.qc\"")
        .ok("build c.qc");
    scratch.write("b.qc", "void end_sys_globals; string time;").ok("build b.qc");
    assert_eq!(scratch.pegasus("build a.qc --allow nonsense").status, 2);
}

#[test]
fn source_names_no_file_beyond_its_folders_parent() {
    let scratch = with_mod();
    scratch.write("private.qc", "float secret;");
    for name in ["../../private.qc".into(), scratch.path("private.qc").display().to_string()] {
        scratch.write("mod/SRC/Progs.src", format!("progs.dat\n\"{name}\""));
        scratch.refused("build mod", &["Progs.src:2:1", "--read-anywhere"]);
        scratch.ok("build mod --read-anywhere");
    }
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_that_names_could_not() {
    use std::os::unix::fs::symlink;
    let scratch = with_mod();
    scratch.write("private.qc", "float secret;");
    symlink("../private.qc", scratch.path("mod/progs.dat")).unwrap();
    scratch.refused("build mod", &["is a link that leads out of the mod"]);
    assert_eq!(scratch.read("private.qc"), "float secret;");
    symlink("../../private.qc", scratch.path("mod/SRC/link.qc")).unwrap();
    scratch
        .write("mod/SRC/Progs.src", "progs.dat link.qc")
        .refused("build mod", &["--read-anywhere"]);
}
