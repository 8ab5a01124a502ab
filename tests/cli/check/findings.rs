//! Each kind of finding, where there is one and where there only seems to be.

use super::{Build, GAME, edited, gated, hall, line_of, plain};
use crate::Scratch;
use pegasus_bsp::{Brush, Sketch};
use serde_json::Value;

/// The findings of a short check, which must be of just these kinds.
#[track_caller]
fn expect(scratch: &Scratch, game: &str, map: &Sketch, kinds: &[&str]) -> Vec<Value> {
    let (outcome, report) = scratch.check(game, map, "--frames 20000");
    let findings = report["findings"].as_array().unwrap().clone();
    let found: Vec<_> = findings.iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    assert_eq!(found, kinds, "{}", outcome.stdout);
    assert_eq!(
        outcome.status,
        i32::from(findings.iter().any(|finding| finding["severity"] == "error"))
    );
    findings
}

#[track_caller]
fn assert_says(finding: &Value, parts: &[&str]) {
    let message = finding["message"].as_str().unwrap();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in\n{message}");
}

#[test]
fn a_fault_comes_once_with_its_line_and_a_replay() {
    let crashes = [
        ("other.items |= self.items;", "self.think();"),
        ("self.impulse = 0;", "if (self.impulse == 9) self.think(); self.impulse = 0;"),
        ("localcmd(\"restart\\n\");", "self.think();"),
        ("void() SetChangeParms = {};", "void() SetChangeParms = { self.think(); };"),
        ("shots += 1;", "if (cvar(\"skill\") == 3) self.think();"),
    ];
    let map =
        plain().point("item_key", "500 200 24", &[]).point("monster_guard", "500 -200 24", &[]);
    for (from, to) in crashes {
        let (scratch, game) = (Scratch::new(), edited(from, to));
        scratch.write("next.map", plain().to_string());
        let (outcome, report) = scratch.check(&game, &map, "--frames 30000");
        let [fault] = &report["findings"].as_array().unwrap()[..] else {
            panic!("{to}\n{}", outcome.stdout)
        };
        let line = format!("game.qc:{}", line_of(&game, to));
        assert_eq!(
            (outcome.status, &fault["kind"], &fault["line"]),
            (1, &"fault".into(), &line.as_str().into())
        );
        let replay = scratch.replay(&fault["replay"], "");
        assert!(replay.status == 1 && replay.stderr.contains(&line), "{to}\n{}", replay.stderr);
    }
}

#[test]
fn a_fault_after_loading_is_replayed_from_its_save() {
    // A save does not keep globals that hold functions.
    let game = edited(
        "void() StartFrame = {};",
        "var void() hook; void() StartFrame = { if (time > 1.25 && time < 1.45) hook = main; if (time > 1.5) hook(); };",
    );
    let scratch = Scratch::new();
    let (outcome, report) = scratch.check(&game, &plain(), "--frames 30000");
    let replay = &report["findings"][0]["replay"];
    assert!(replay.to_string().contains("--load"), "{}", outcome.stdout);
    assert!(scratch.replay(replay, "").stderr.contains("null function"));
}

#[test]
fn a_misspelt_target_is_named_with_its_door_and_the_missed_exit() {
    let button = |target| {
        let keys = [("target", target), ("away", "-4 0 0")];
        gated(plain(), 512., &[("targetname", "gate")]).block(
            "func_mover",
            [0., 192., 16.],
            [8., 224., 48.],
            &keys,
        )
    };
    let scratch = Scratch::new();
    expect(&scratch, GAME, &button("gate"), &[]);
    let found = expect(
        &scratch,
        GAME,
        &button("gaet"),
        &["unfinished", "dangling-target", "never-triggered"],
    );
    assert_says(
        &found[0],
        &["not found in", "frames", "func_mover \"gate\" at '520 0 48'", "trigger_exit"],
    );
    assert_says(&found[1], &["\"gaet\"", "is \"gate\" meant?"]);

    let again = "check game.qc --map level.map --frames 3000 --deny-warnings --accept accepted.txt";
    let lines: Vec<_> = found.iter().map(|finding| finding["accept"].as_str().unwrap()).collect();
    scratch.write("accepted.txt", lines[1..].join("\n")).refused(again, &["1 warning"]);
    scratch.write(
        "accepted.txt",
        format!("\u{feff}# Known.\r\n{}  # soon\r\nfault level x\r\n", lines.join("\r\n")),
    );
    let outcome = scratch.ok(again);
    assert!(
        outcome.stdout.contains("3 accepted") && outcome.stderr.contains("line 5: no such finding")
    );
}

#[test]
fn a_target_may_be_the_mods_own_word_but_not_something_removed() {
    let teleporter = plain().block(
        "trigger_teleport",
        [0., -256., 0.],
        [32., -224., 64.],
        &[("target", "spot")],
    );
    let map = teleporter.point("info_null", "500 0 24", &[("targetname", "spot")]);
    let found = expect(&Scratch::new(), GAME, &map, &["dangling-target", "engine-stop"]);
    assert_says(&found[0], &["trigger_teleport", "info_null", "removed"]);
    assert_says(&found[1], &["objerror", "no landing"]);

    let map = plain().point("info_landing", "500 0 24", &[("target", "lightning")]);
    expect(&Scratch::new(), &edited("\"never\\n\"", "\"lightning\""), &map, &[]);
}

#[test]
fn miscounts_name_the_entity_and_the_line() {
    let map = plain().point("monster_guard", "500 -200 24", &[]).block(
        "trigger_secret",
        [0., 224., 0.],
        [32., 256., 32.],
        &[],
    );
    let cases = [
        (
            "self.health = 40;",
            "self.health = 40; total_monsters += 1;",
            "kill-count",
            "counted twice",
        ),
        ("killed_monsters += 1;", "", "kill-count", "killed without adding"),
        (
            "killed_monsters += 1;",
            "killed_monsters += 1; spawn(); killed_monsters += 1;",
            "kill-count",
            "counts as 2 kills",
        ),
        ("killed_monsters += 1;", "killed_monsters += 2;", "kill-count", "counts as 2 kills"),
        ("total_monsters += 1;", "", "kill-count", "not in total_monsters"),
        ("total_secrets += 1;", "total_secrets += 2;", "secret-count", "counted twice"),
    ];
    for (from, to, kind, words) in cases {
        let found = expect(&Scratch::new(), &edited(from, to), &map, &[kind]);
        assert_says(&found[0], &[words, "counted in", "game.qc:"]);
    }
}

#[test]
fn what_play_never_met_is_listed() {
    let map = plain()
        .point("monster_guard", "500 -200 24", &[("targetname", "ambush")])
        .block("trigger_secret", [0., 224., 400.], [32., 256., 432.], &[])
        .block("trigger_exit", [0., -256., 400.], [32., -224., 432.], &[("map", "hidden")]);
    let found = expect(
        &Scratch::new(),
        GAME,
        &map,
        &["missed-exit", "never-triggered", "kill-count", "secret-count"],
    );
    assert_says(&found[0], &["hidden"]);
    assert_says(
        &found[2],
        &["1 of 1 monsters never appeared", "monster_guard \"ambush\" at '500 -200 24'"],
    );
}

#[test]
fn whoever_is_in_a_wall_or_outside_is_found() {
    let landing = |origin| {
        let map = plain().solid([400., 100., 0.], [600., 256., 200.]).point(
            "info_landing",
            origin,
            &[("targetname", "spot")],
        );
        map.block("trigger_teleport", [0., -256., 0.], [32., -224., 64.], &[("target", "spot")])
    };
    let game = edited(
        "setorigin(other, landing.origin);",
        "{ setorigin(other, landing.origin); other.oldorigin = other.origin; }",
    );
    expect(&Scratch::new(), &game, &landing("500 200 24"), &["stuck-player"]);
    let buried = plain().solid([400., 100., 0.], [600., 256., 200.]).point(
        "monster_guard",
        "390 200 24",
        &[],
    );
    expect(&Scratch::new(), GAME, &buried, &["stuck-monster"]);
    let raft = Sketch::new().solid([0., -256., -16.], [1024., 256., 0.]).point(
        "info_player_start",
        "64 0 24",
        &[],
    );
    expect(&Scratch::new(), GAME, &raft, &["unfinished", "out-of-world"]);
}

#[test]
fn a_wall_that_only_the_hull_has_is_found() {
    use pegasus_lab::explore::{Explorer, Kind};
    let source = [include_str!("../../../qc/defs.qc"), GAME].concat();
    let compiled = pegasus_qcc::compile_text(source, &Default::default()).into_result().unwrap();
    let mut explorer = Explorer::new(pegasus_vm::Program::new(
        compiled.progs.verify().unwrap(),
        compiled.source_map,
    ));
    explorer.frames = 5000;
    let clipped =
        hall(512.).brush(Brush::cuboid([256., -256., 0.], [288., 256., 512.]).texture("clip"));
    // The second source disowns the clip brush that the hull was built with.
    for (source, is_found) in [(&clipped, false), (&hall(512.), true)] {
        let mut map = clipped.build().unwrap();
        map.add_brushes(source.to_string().as_bytes()).unwrap();
        let report = explorer.explore(&pegasus_server::Level::new("hall", map)).unwrap();
        assert_eq!(
            report.findings.iter().any(|finding| finding.kind == Kind::InvisibleWall),
            is_found
        );
    }
}

#[test]
fn each_objerror_is_reported_with_its_own_words_and_line() {
    let game = format!(
        "{GAME}void() info_z = {{ objerror(\"zed\"); }};\nvoid() info_a = {{ objerror(\"ay\"); }};\n"
    );
    let map = plain().point("info_z", "200 0 24", &[]).point("info_a", "300 0 24", &[]);
    let stdout = Scratch::new().check(&game, &map, "--frames 100").0.stdout;
    for words in ["objerror in info_z: zed; self is", "objerror in info_a: ay; self is"] {
        assert!(stdout.contains(words), "{stdout}");
    }
}

#[test]
fn lcov_names_files_from_the_current_folder() {
    let scratch = Scratch::new();
    scratch.write("mod/game.qc", GAME).write("level.map", plain().to_string());
    scratch.pegasus("check mod/game.qc --map level.map --frames 100 --lcov lcov.info");
    let first = scratch.read("lcov.info").lines().next().unwrap().replace('\\', "/");
    assert_eq!(first, "SF:mod/game.qc");
}
