//! What a run says of itself must not mislead.

use crate::Scratch;
use pegasus_bsp::Sketch;
use serde_json::Value;

fn room(class: &str) -> Sketch {
    Sketch::new().room([-256.; 3], [256.; 3]).entity(&[("classname", class)], [])
}

#[test]
fn each_of_several_runs_is_named_for_its_first_map_and_has_its_notes() {
    let scratch = Scratch::new();
    let source = r#"void() worldspawn = {};
        void() StartFrame = {
            if (mapname == "a" && time > 1.25) changelevel("b");
            if (mapname == "c" && time > 1.25) error("boom");
        };"#;
    scratch.write("mod.qc", source);
    for name in ["a", "b", "c"] {
        scratch.write(&format!("maps/{name}.map"), room(&format!("odd_{name}")).to_string());
    }
    let run = scratch.pegasus("run mod.qc --map maps --seed 1,2 --frames 20 --json runs.json");
    let rows: Vec<_> = run.stdout.lines().skip(1).collect();
    assert_eq!(rows.iter().map(|row| &row[..1]).collect::<String>(), "aabbcc", "{run:?}");
    assert!(rows[0].ends_with("ended on b") && rows[4].ends_with("failed"), "{run:?}");
    for name in ["a", "b", "c"] {
        let note = format!("note: {name}: classnames with no spawn function: odd_{name}");
        assert_eq!(run.stderr.matches(&note).count(), 1, "{run:?}");
    }
    let json: Value = serde_json::from_str(&scratch.read("runs.json")).unwrap();
    assert!(json["runs"][0]["map"] == "a" && json["runs"][0]["last_map"] == "b", "{json}");
}

#[test]
fn a_baseline_of_another_scene_is_refused_and_the_verdict_comes_first() {
    let scratch = Scratch::new();
    scratch
        .write("mod.qc", "void() worldspawn = {};")
        .write("a.txt", "1 1 join A\n2 1 attack 1\n")
        .write("same.txt", "# again\r\n1  1 join A\r\n2 1 attack 1 # fire")
        .write("b.txt", "1 1 join A\n2 1 attack 0\n");
    let profile = "profile mod.qc --frames 3 --clients 2";
    scratch.ok(&format!("{profile} --input a.txt --set a=1 --set b=2 --json then.json"));
    let again = format!("{profile} --baseline then.json --set b=2");
    let same = scratch.ok(&format!("{again} --input same.txt --set a=0 --set a=1"));
    assert!(same.stdout.starts_with("Against the baseline: "), "{same:?}");
    for (flags, cause) in [
        ("--input b.txt --set a=1", "it had --input (8 words"),
        ("--set a=1", "this run has no --input"),
        ("--input a.txt --set a=2", "it had --set a 1, but this run has --set a 2"),
        ("--input a.txt --set a=1 --bots 1", "it had no --bots"),
        ("--input a.txt --set a=1 --collision exact", "--collision exact"),
        ("--input a.txt --set a=1 --latency 50", "--latency 50"),
    ] {
        scratch.refused(&format!("{again} {flags}"), &["then.json", cause]);
    }
}

#[test]
fn bots_join_after_the_start_up_thinks_and_a_script_at_its_frame() {
    let scratch = Scratch::new();
    let source = r#"float ready;
        void() prepare = { ready = 1; };
        void() worldspawn = { entity e = spawn(); e.think = prepare; e.nextthink = time + 0.5; };
        void() PutClientInServer = { dprint(self.netname, " ", ftos(ready), "\n"); };"#;
    scratch.write("mod.qc", source).write("input", "1 1 join Ada");
    assert_eq!(
        scratch.ok("run mod.qc --bots 1 --input input --frames 50").stdout,
        "Ada 0\nBot1 1\n"
    );
}

#[test]
fn a_save_that_a_fault_prevents_is_reported() {
    let scratch = Scratch::new();
    scratch.write("mod.qc", "void() worldspawn = { error(\"boom\"); };");
    scratch.refused("run mod.qc --save a.sav", &["a.sav is not written", "boom"]);
}

#[test]
fn the_demo_names_a_looter_who_has_left() {
    let story = Scratch::new().ok("run --bots 2 --frames 1500").stdout;
    assert!(story.contains(" after Bot") && !story.contains("after ,"), "{story}");
}

#[test]
fn a_map_brings_its_external_maps_and_its_quotes() {
    let scratch = Scratch::new();
    let keys = [
        ("classname", "misc_external_map"),
        ("origin", "100 0 0"),
        ("message", r#"say \"hi\" now"#),
        ("_external_map", "Parts\\piece.map"),
        ("_external_map_classname", "func_wall"),
    ];
    let wall = "void() func_wall = { setmodel(self, self.model); dprint(self.message, vtos(self.maxs)); };";
    scratch
        .write("mod.qc", format!("void() worldspawn = {{}}; {wall}"))
        .write("maps/level.map", room("light").entity(&keys, []).to_string());
    scratch.refused("run mod.qc --map maps/level.map", &["level.map", "piece.map", "no such file"]);
    scratch.write("maps/parts/piece.map", Sketch::new().solid([0.; 3], [8.; 3]).to_string());
    for map in ["maps/level.map", "level"] {
        let run = scratch.ok(&format!("run mod.qc --map {map} --frames 1"));
        assert_eq!(run.stdout, "say \"hi\" now'108.0   8.0   8.0'");
        assert!(run.stderr.contains("would stop: a quote"), "{run:?}");
    }
}

#[test]
fn a_loot_sheet_that_may_be_misread_gets_a_note_and_wide_names_line_up() {
    let scratch = Scratch::new();
    let notes = |rows: &[u8]| {
        scratch.write("loot.csv", [b"table,base_credit,credit_spread,item,rate\n", rows].concat());
        scratch.ok("loot loot.csv --kills 1").stderr
    };
    let misread = notes(b"grunt,20,10,\xec\xe5\xf7,0.5");
    assert!(
        ["Windows-1252", "row 2", "CSV UTF-8"].iter().all(|it| misread.contains(it)),
        "{misread}"
    );
    assert!(
        notes(b"a,1,2,x,1\nb,3,4,y,1\nAlles,4,6,,").contains("row 4, `Alles`, looks like a sum")
    );
    assert!(notes(b"a,1,2,x,1\nGrand Total,9,,,").contains("row 3, `Grand Total`"));
    assert_eq!(notes("a,1,0,長い剣の名前,1\na,,,axe,1\nchest,1,0,,".as_bytes()), "");
    let odds = scratch.ok("loot loot.csv --kills 1").stdout;
    assert!(
        odds.contains("\n  長い剣の名前  100.000%") && odds.contains("\n  axe           100.000%"),
        "{odds}"
    );
}
