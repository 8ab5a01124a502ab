//! `pegasus test` and `pegasus new`.

use crate::ecosystem::DARKPLACES;
use crate::{Scratch, shared};

const TESTS: &str = r#"#include "pegasus:testing.qc"
float count;
void() worldspawn = {};
void() test_first = { count += 1; assert_equal(count, 1); };
void() test_second = { count += 1; assert_equal(count, 1); run_seconds(1); assert_equal(time, 2.2, 0.001); };
void() test_wrong = {
    dprint("on the way\n");
    assert_equal(1 + 1, 3);
};
void() test_no_fault = { expect_fault("boom"); };
void() test_hidden = { expect_fault("assertion"); assert(FALSE); };
void() test_endless = { while (1) {} };
void() test_endless_frames = { run_frames(1000000); };
"#;

#[test]
fn each_test_has_a_fresh_server_and_a_failure_names_its_line() {
    let scratch = Scratch::new();
    let outcome = scratch.write("a.qc", TESTS).pegasus("test a.qc --statement-budget 99999");
    assert_eq!(outcome.status, 1);
    for part in [
        "test_first ... ok\ntest_second ... ok\ntest_wrong ... FAILED",
        "on the way\n",
        "expected 3, found 2\n  in test_wrong (a.qc:8)",
        "expected a fault with \"boom\"",
        "in test_endless (a.qc:12)",
        "0 to 100000 frames",
        "2 passed, 5 failed, 0 filtered out",
    ] {
        assert!(outcome.stdout.contains(part), "expected {part:?} in\n{}", outcome.stdout);
    }
    assert!(scratch.ok("test a.qc second").stdout.contains("1 passed, 0 failed, 6 filtered out"));
}

#[test]
fn running_no_test_is_a_failure() {
    let scratch = Scratch::new();
    scratch.write("a.qc", TESTS).refused("test a.qc third", &["no test", "`third`"]);
    scratch.write("b.qc", "void() worldspawn = {};").refused("test b.qc", &["starts with test_"]);
}

#[test]
fn a_new_mod_builds_runs_and_passes_its_test() {
    let scratch = Scratch::new();
    scratch.ok("new gems");
    assert!(scratch.ok("test gems").stdout.contains("2 passed"));
    let run = scratch.ok("run gems --bots 1 --coverage --json run.json");
    assert!(run.stdout.contains(" has 1\n"), "{run:?}");
    let summary: serde_json::Value = serde_json::from_str(&scratch.read("run.json")).unwrap();
    let missed = summary["functions"]["not_reached"].as_array().unwrap();
    assert!(missed.contains(&"ClientKill".into()) && !missed.contains(&"treasure_touch".into()));

    assert!(!scratch.ok("build gems").stderr.contains("warning:"));
    assert!(!scratch.read("gems/progs.dat").contains("test_treasure"));
    scratch.refused("new gems", &["gems exists already"]);
}

#[test]
#[ignore = "needs ../shared and Debian's darkplaces-server"]
fn a_new_mod_starts_a_level_in_another_engine() {
    let scratch = Scratch::new();
    scratch.ok("new id1");
    scratch.ok("build id1");
    scratch.write("id1/maps/dm4.bsp", std::fs::read(shared("maps/dm4.bsp")).unwrap());
    let theirs = scratch.execute("unshare", &format!("{DARKPLACES} +map dm4 +quit"));
    let said = theirs.stdout + &theirs.stderr;
    assert!(said.contains("Server spawned") && !said.contains("Host_Error"), "{said}");
}
