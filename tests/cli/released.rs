//! Files that version 0.1.0 wrote or read still load. They are in `released/`, and never change.

use crate::Scratch;
use std::path::Path;

fn files() -> Scratch {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released");
    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    scratch
}

#[test]
fn a_script_and_a_save() {
    let scratch = files();
    let said = |frames: u32| format!("Ranger {frames} two\nlines, \"quoted\"\n");
    assert_eq!(scratch.ok("run mod.qc --input script.txt --frames 10").stdout, said(6));
    scratch.write("ask.txt", "1 1 impulse 7");
    assert_eq!(
        scratch.ok("run mod.qc --load game.sav --input ask.txt --frames 1").stdout,
        said(13)
    );
}

#[test]
fn a_loot_table() {
    let odds = files().ok("loot loot.csv --kills 10").stdout;
    assert!(odds.contains("ogre: 45 to 55 credits") && odds.contains("épée  25.000%"), "{odds}");
}

#[test]
fn baselines_of_which_one_had_bots() {
    let scratch = files();
    let scripted =
        scratch.ok("profile mod.qc --input script.txt --frames 5 --baseline profile.json");
    assert!(scripted.stdout.contains("Against the baseline: "), "{scripted:?}");
    assert!(!scripted.stdout.contains("join later"), "{scripted:?}");
    let with_bots = scratch.ok("profile mod.qc --bots 1 --frames 40 --baseline bots.json");
    assert!(with_bots.stdout.contains("bots now join later"), "{with_bots:?}");
}
