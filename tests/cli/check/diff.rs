//! Two versions of the game in lockstep.

use super::{GAME, edited, keep, line_of};
use crate::{Outcome, Scratch};
use serde_json::Value;

fn diff(scratch: &Scratch, new: &str, flags: &str) -> (Outcome, Value) {
    scratch.write("old.qc", GAME).write("new.qc", new).write("keep.map", keep().to_string());
    let outcome =
        scratch.pegasus(&format!("diff old.qc new.qc --map keep.map --json diff.json {flags}"));
    assert!(scratch.path("diff.json").exists(), "{}", outcome.stderr);
    (outcome, scratch.json("diff.json"))
}

fn renamed(source: &str) -> String {
    let names = [
        ("mover_away", "arrived"),
        ("key_touch", "take_key"),
        ("reload", "next_shot"),
        ("shots", "fired"),
    ];
    names.iter().fold(source.to_owned(), |source, (old, new)| source.replace(old, new))
}

#[test]
fn renaming_and_moving_are_no_difference() {
    let swapped = GAME
        .replace("mover_home", "@")
        .replace("mover_away", "mover_home")
        .replace('@', "mover_away");
    let moved = renamed(&edited(
        ".string map;",
        ".float spare; string note = \"x\"; void() extra = {}; .string map;",
    ));
    for new in [renamed(GAME), swapped, moved] {
        let (outcome, report) = diff(&Scratch::new(), &new, "--frames 6000");
        assert_eq!((outcome.status, &report["same"]), (0, &true.into()), "{}", outcome.stdout);
        assert!(outcome.stdout.contains("0 lines of code changed"), "{}", outcome.stdout);
    }
}

#[test]
fn each_change_is_found_at_its_line_even_among_renamings() {
    let changes = [
        ("self.health = 40;", "self.health = 41;", "health"),
        ("self.health -= 20;", "self.health -= 19;", "health"),
        ("self.velocity_z = 270;", "self.velocity_z = 271;", "velocity"),
        ("self.origin) / 200;", "self.origin) / 210;", "nextthink"),
        ("time + 0.3;", "time + 0.31;", "next_shot"),
        ("shots += 1;", "shots += 2;", "fired"),
        ("\"A secret!\"", "\"A secret.\"", "@message"),
        ("if (self.health <= 0)", "if (self.health < 0)", "killed_monsters"),
        ("self.think = mover_return;", "self.think = mover_home;", "think"),
        ("other.items |= self.items;", "self.think();", "@fault"),
    ];
    for (from, to, field) in changes {
        let scratch = Scratch::new();
        let (outcome, report) = diff(&scratch, &renamed(&edited(from, to)), "--frames 40000");
        let (difference, line) =
            (&report["differences"][0], format!("new.qc:{}", line_of(GAME, from)));
        assert_eq!((outcome.status, &report["same"]), (1, &false.into()), "{to}");
        assert_eq!(
            (&difference["field"], &difference["line"]),
            (&field.into(), &line.into()),
            "{}",
            outcome.stdout
        );
        assert_eq!(
            difference["old_line"],
            format!("old.qc:{}", line_of(GAME, from)),
            "{}",
            outcome.stdout
        );
        assert_eq!(scratch.replay(&difference["old_replay"], "").status, 0);
    }
}

#[test]
fn a_script_is_played_and_the_changed_lines_that_it_missed_are_listed() {
    let scratch = Scratch::new();
    let new = edited("self.velocity_z = 270;", "self.velocity_z = 280;");
    scratch.write("walk.txt", "1 1 join a\n5 1 move 100 0 0\n");
    let (outcome, report) = diff(&scratch, &new, "--input walk.txt");
    assert_eq!(outcome.status, 0);
    assert_eq!(report["never_ran"]["new"][0], format!("new.qc:{}", line_of(&new, "= 280")));
    assert!(outcome.stdout.contains("1 of 1 changed line in the new version never ran"));

    scratch.write("walk.txt", "1 1 join a\n30 1 jump 1\n");
    let (_, report) = diff(&scratch, &new, "--input walk.txt");
    assert_eq!(
        (&report["differences"][0]["frame"], &report["differences"][0]["entity"]),
        (&30.into(), &1.into())
    );
    scratch
        .write("walk.txt", "1 1 jion a\n")
        .refused("diff old.qc new.qc --map keep.map --input walk.txt", &["walk.txt, line 1"]);
}

#[test]
fn versions_that_both_stop_at_the_start_are_not_called_the_same() {
    let scratch = Scratch::new();
    let failing = |cause: &str| format!("void() worldspawn = {{ error(\"{cause}\"); }};");
    scratch.write("old.qc", failing("one")).write("keep.map", keep().to_string());
    let command = "diff old.qc new.qc --map keep.map --json diff.json";
    scratch.write("new.qc", failing("one")).refused(command, &["both versions stop", "one"]);
    assert_eq!(scratch.write("new.qc", failing("two")).pegasus(command).status, 1);
    assert_eq!(scratch.json("diff.json")["differences"][0]["field"], "@fault");
}
