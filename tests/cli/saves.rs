//! Saved games.

use crate::ecosystem::DARKPLACES;
use crate::{Scratch, shared};

/// Counts in a global and in an entity, and prints them with a value of every other type.
const PROBE: &str = r#"float count;
entity keeper;
.string motto;
.vector spot;
void() keep = {
    self.frags = self.frags + 0.25;
    count = count + 1;
    self.nextthink = time + 0.05;
};
void() worldspawn = {
    lightstyle(2, "abc");
    keeper = spawn();
    keeper.classname = "keeper";
    keeper.motto = "two\nlines \\ é";
    keeper.enemy = spawn();
    keeper.enemy.health = 7 + cvar("temp1");
    keeper.spot = '1.5 -2 0.125' * (1 + cvar("temp1"));
    keeper.think = keep;
    keeper.nextthink = time;
    count = 1000 * cvar("temp1");
    spawn();
    remove(spawn());
};
void() StartFrame = {
    dprint("= ", ftos(count >= 1000), " ", ftos(keeper.enemy.health), " ", vtos(keeper.spot), " ");
    dprint(ftos(keeper.think == keep), " ", ftos(keeper.motto == "two\nlines \\ é"), "\n");
};
void() PutClientInServer = { self.classname = "player"; self.message = "say \"hi\" \\"; };
"#;
/// What a level that started with `temp1` at 1 prints.
const REPORT: &str = "= 1 8 '  3.0  -4.0   0.2' 1 1\n";

fn saved() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.qc", PROBE).write("input", "1 1 join Ranger\n2 1 look 10 45");
    scratch.ok("run mod.qc --set temp1=1 --frames 30 --input input --save a.sav");
    scratch
}

#[test]
fn saving_loading_and_saving_gives_the_same_file() {
    let scratch = saved();
    scratch.ok("run mod.qc --load a.sav --frames 0 --save b.sav");
    assert_eq!(scratch.read("a.sav"), scratch.read("b.sav"));
    scratch.ok("run --bots 3 --frames 500 --save c.sav");
    scratch.ok("run --load c.sav --frames 0 --save d.sav");
    assert_eq!(scratch.read("c.sav"), scratch.read("d.sav"));
}

#[test]
fn a_loaded_game_goes_on_as_it_would_have() {
    let scratch = saved();
    scratch.ok("run mod.qc --set temp1=1 --frames 50 --input input --save straight.sav");
    assert!(
        scratch.ok("run mod.qc --load a.sav --frames 20 --save b.sav").stdout.ends_with(REPORT)
    );
    assert_eq!(scratch.read("straight.sav"), scratch.read("b.sav"));
}

#[test]
fn more_slots_push_the_entities_up() {
    let scratch = saved();
    let outcome = scratch.ok("run mod.qc --load a.sav --clients 3 --frames 1 --save b.sav");
    assert!(outcome.stdout.ends_with(REPORT));
    assert!(scratch.read("b.sav").contains("\"keeper\" \"4\""));
}

#[test]
fn a_save_reads_the_same_as_windows_or_another_engine_writes_it() {
    let scratch = saved();
    let clean = scratch.read("a.sav");
    let foreign: String =
        clean.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect();
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        foreign.replacen("5\n", "6\nid1\n", 1),
        foreign.replace("two\\nlines \\\\", "two\nlines \\"),
        foreign.replace("\\'", "\\\"").replace("\"health\"", "\"ping\" \"5\"\n\"health\"")
            + "/*\n// DarkPlaces extended savegame\n*/\n",
    ];
    for form in forms {
        scratch.write("form.sav", form).ok("run mod.qc --load form.sav --frames 0 --save b.sav");
        assert_eq!(scratch.read("b.sav"), clean);
    }
}

#[test]
fn a_damaged_or_foreign_save_is_refused_with_the_line_and_the_cause() {
    let scratch = saved();
    let clean = scratch.read("a.sav");
    for (good, bad, cause) in [
        ("5\n", "7\n", "version 7"),
        ("barn\n", "../barn\n", "not a map's name"),
        ("\"keeper\" \"2\"", "\"keeper\" \"99\"", "entities, not `99`"),
        ("\"health\" \"8\"", "\"health\" \"8x\"", "must be a number"),
        ("\"3 -4 0.25\"", "\"3 -4\"", "three numbers"),
        ("\"keep\"", "\"ogre_run1\"", "no function `ogre_run1`"),
        ("\"motto\"", "\"mot to\"", "is a quote missing?"),
        ("\"classname\" \"keeper\"", "\"model\" \"*99\"", "not a model of this map"),
        ("slots 1", "slots 0", "is damaged"),
    ] {
        let line = format!(
            "bad.sav, line {}:",
            clean.split_once(good).expect(good).0.matches('\n').count() + 1
        );
        scratch.write("bad.sav", clean.replacen(good, bad, 1));
        scratch.refused("run mod.qc --load bad.sav --save never.sav", &[&line, cause]);
    }
    for (end, cause) in [
        (10, "ends before"),
        (clean.len() - 2, "no closing"),
        (clean.rfind("{\n").unwrap(), "cut short"),
    ] {
        scratch
            .write("bad.sav", &clean[..end])
            .refused("run mod.qc --load bad.sav", &["line ", cause]);
    }
    scratch.write("other.map", include_str!("../../qc/demo/barn.map"));
    scratch
        .refused("run mod.qc --load a.sav --map other.map", &["line 20", "of map barn, not other"]);
    assert!(!scratch.path("never.sav").exists());
}

#[test]
#[ignore = "needs ../shared and Debian's darkplaces-server"]
fn saves_pass_both_ways_with_darkplaces() {
    let scratch = Scratch::new();
    // DarkPlaces wants every entry point to exist.
    let unused = "main PlayerPreThink PlayerPostThink ClientKill ClientConnect ClientDisconnect SetNewParms SetChangeParms";
    let bodies: String = unused.split(' ').map(|name| format!("void() {name} = {{}};\n")).collect();
    scratch.write("mod.qc", bodies + PROBE);
    scratch.write("id1/maps/dm4.bsp", std::fs::read(shared("maps/dm4.bsp")).unwrap());
    scratch.ok("build mod.qc -o id1/progs.dat");
    let darkplaces = |commands: &str| {
        let outcome = scratch.execute("unshare", &format!("{DARKPLACES} {commands} +quit"));
        outcome.stdout + &outcome.stderr
    };

    darkplaces("+temp1 1 +map dm4 +save theirs");
    let ours = scratch.ok("run id1 --basedir . --load id1/theirs.sav --frames 1").stdout;
    assert!(ours.ends_with(REPORT), "{ours}");

    // It starts the level with `temp1` at 0, so what it saves again can only have come from us.
    scratch.ok("run id1 --map dm4 --clients 8 --set temp1=2 --frames 30 --save id1/ours.sav");
    let log = darkplaces("+load ours +save again");
    let (ours, again) = (scratch.read("id1/ours.sav"), scratch.read("id1/again.sav"));
    for key in ["count", "keeper", "frags", "spot", "motto", "enemy", "think", "health"] {
        let line = ours.lines().find(|line| line.starts_with(&format!("\"{key}\""))).unwrap();
        assert!(again.contains(line), "no {line} in\n{again}\n{log}");
    }
}

#[test]
fn what_was_precached_late_is_kept_and_a_stray_model_index_is_noted() {
    let source = r#"void() worldspawn = {};
        void() cry = { setmodel(self, "an imp.mdl"); sound(self, 0, "imp.wav", 1, 1); };
        void() imp = {
            setmodel(self, precache_model("an imp.mdl"));
            precache_sound("imp.wav");
            self.think = cry;
            self.nextthink = time + 1;
        };"#;
    let scratch = Scratch::new();
    scratch.write("mod.qc", source).write("input", "1 1 spawn imp 0 0 50");
    scratch.ok("run mod.qc --input input --frames 1 --save one.sav");
    let notes = scratch.ok("run mod.qc --load one.sav --frames 99").stderr;
    assert!(!notes.contains("without a precache") && !notes.contains("indices"), "{notes}");
    scratch.ok("run mod.qc --load one.sav --frames 0 --save two.sav");
    assert_eq!(scratch.read("one.sav"), scratch.read("two.sav"));
    scratch.write("bare.sav", scratch.read("one.sav").replace("// pegasus model", "//"));
    let notes = scratch.ok("run mod.qc --load bare.sav --frames 0").stderr;
    assert!(notes.contains("name no precached model") && notes.contains("of imp"), "{notes}");
}

#[test]
fn a_value_that_the_mod_has_no_place_for_is_left_out_with_a_note() {
    let scratch = saved();
    let clean = scratch.read("a.sav");
    let global = clean.replace("\"count\"", "\"bodyque_head\" \"2\"\n\"count\"");
    scratch.write("more.sav", global.replace("\"motto\"", "\"colormod\" \"1 1 1\"\n\"motto\""));
    let notes = scratch.ok("run mod.qc --load more.sav --frames 0 --save b.sav").stderr;
    assert!(notes.contains("no place for: field colormod, global bodyque_head\n"), "{notes}");
    assert_eq!(scratch.read("b.sav"), clean);
}

#[test]
fn a_null_string_loads_as_a_new_one_and_a_test_of_it_is_noted() {
    let source = r#"string nothing, untested;
        void() worldspawn = {};
        void() StartFrame = { if (time > 1.15) { if (nothing) dprint("set "); else dprint("null "); } };"#;
    let scratch = Scratch::new();
    assert_eq!(
        scratch.write("a.qc", source).ok("run a.qc --frames 1 --save a.sav").stdout,
        "null "
    );
    let loaded = scratch.ok("run a.qc --frames 1 --load a.sav");
    assert_eq!(loaded.stdout, "set ");
    assert!(loaded.stderr.contains("`if (string)`") && loaded.stderr.contains(": nothing\n"));
}
