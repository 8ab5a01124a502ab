//! The search: its routes, its coverage and its reports.

use super::{GAME, keep, line_of, plain};
use crate::Scratch;

#[test]
fn finishes_a_level_of_doors_lifts_and_leaps_by_a_script_that_run_replays() {
    let scratch = Scratch::new();
    let (outcome, report) = scratch.check(GAME, &keep(), "--frames 60000 --deny-warnings");
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    let map = &report["maps"][0];
    assert_eq!((&map["finished"], &map["exits"][0]), (&true.into(), &"next".into()));
    assert_eq!((&map["kills"]["reached"], &map["secrets"]["reached"]), (&2.into(), &1.into()));
    assert!(outcome.stdout.contains("with god mode"), "{}", outcome.stdout);

    assert_eq!(scratch.replay(&map["replay"], "--events events").status, 0);
    assert!(scratch.read("events").lines().last().unwrap().contains("changelevel"));
    for line in scratch.read("pegasus-out/level-route.input").lines() {
        let words: Vec<_> = line.split(' ').skip(2).collect();
        let is_key = ["join", "move", "look", "attack", "jump", "god", "ammo"].contains(&words[0]);
        assert!(
            is_key
                || matches!(words[..], ["impulse", weapon] if ("1"..="8").contains(&weapon) && weapon.len() == 1),
            "{line}"
        );
    }
    assert_eq!(scratch.replay(&map["dearest"]["profile"], "").status, 0);
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let run = |flags| {
        let scratch = Scratch::new();
        let (_, report) = scratch.check(GAME, &keep(), &format!("--frames 20000 {flags}"));
        (report, scratch.read("pegasus-out/level-dearest.input"))
    };
    let alone = run("--threads 1");
    assert_eq!(alone, run("--threads 5"));
    assert_ne!(alone.1, run("--seed 2").1);
}

#[test]
fn coverage_spans_all_maps() {
    let scratch = Scratch::new();
    scratch
        .write("game.qc", GAME)
        .write("maps/a.map", plain().to_string())
        .write("maps/b.map", keep().to_string());
    let stdout = scratch
        .ok("check game.qc --frames 30000 --json r.json --lcov lcov.info --html r.html")
        .stdout;
    let (report, lcov) = (scratch.json("r.json"), scratch.read("lcov.info"));
    assert!(stdout.contains("of 2 maps finished"), "{stdout}");
    let missed = report["functions"]["not_reached"].to_string();
    assert!(
        missed.contains("never_called")
            && !missed.contains("exit_touch")
            && !missed.contains("key_touch")
    );
    for (text, count) in [("dprint(\"never", 0), ("other.items |=", 1)] {
        assert!(lcov.contains(&format!("DA:{},{count}\n", line_of(GAME, text))), "{text}\n{lcov}");
    }
    assert!(lcov.starts_with("SF:game.qc\n") && lcov.contains("FNDA:0,never_called\n"), "{lcov}");
    assert!(
        lcov.contains(&format!(
            "LF:{}\nLH:{}\n",
            report["lines"]["all"], report["lines"]["reached"]
        ))
    );
    assert!(scratch.read("r.html").contains(r#""route":[["#));
}

#[test]
fn run_adds_up_the_coverage_of_several_maps() {
    let scratch = Scratch::new();
    scratch
        .write("game.qc", GAME)
        .write("maps/a.map", plain().to_string())
        .write("maps/b.map", keep().to_string());
    let missed = |maps: &str| {
        scratch.ok(&format!("run game.qc --map {maps} --coverage --frames 2 --json r.json"));
        scratch.json("r.json")["functions"]["not_reached"].to_string()
    };
    assert!(missed("maps/a.map").contains("item_key") && !missed("maps").contains("item_key"));
}

#[test]
fn no_exit_is_sought_in_deathmatch() {
    let (outcome, report) = Scratch::new().check(
        GAME,
        &super::hall(512.),
        "--frames 2000 --set deathmatch=1 --deny-warnings",
    );
    assert_eq!((outcome.status, &report["maps"][0]["seeks_exit"]), (0, &false.into()));
}

#[test]
fn bad_input_is_refused_before_the_search() {
    let scratch = Scratch::new();
    scratch
        .write("game.qc", GAME)
        .write("a.map", plain().to_string())
        .write("accept.txt", "\nfualt * *\n");
    scratch.refused("check game.qc --map a.map --map b.map", &["b.map"]);
    scratch.refused(
        "check game.qc --map a.map --accept accept.txt",
        &["accept.txt, line 2", "`fualt`", "fault"],
    );
    scratch.refused("check game.qc --map a.map --out game.qc", &["cannot make game.qc"]);
    scratch.ok("build game.qc -o progs.dat");
    scratch.refused(
        "check progs.dat --map a.map --lcov lcov.info",
        &["--lcov needs the mod's source"],
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_report_so_far() {
    use std::process::{Command, Stdio};
    let scratch = Scratch::new();
    scratch.write("game.qc", GAME).write("a.map", super::hall(512.).to_string());
    let mut command = Command::new(env!("CARGO_BIN_EXE_pegasus"));
    command
        .args("check game.qc --map a.map --frames 100000000 --threads 1 --json r.json".split(' '));
    let mut child = command.current_dir(scratch.path("")).stdout(Stdio::piped()).spawn().unwrap();
    // The folder is made once the signal is caught.
    while !scratch.path("pegasus-out").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stdout).contains("(interrupted)")
    );
    assert_eq!(scratch.json("r.json")["interrupted"], true);
}
