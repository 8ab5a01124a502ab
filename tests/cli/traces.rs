//! `trace`, `compare` and `run --audit-traces`.

use crate::Scratch;
use crate::tracebox::hall;
use glam::Vec3;
use pegasus_bsp::{Brush, Sketch};
use pegasus_lab::traces::read_batch;
use serde_json::{Value, json};

const TRACEBOX: &str = include_str!("../../qc/tracebox.qc");
const LINE: &str = "100 60 30 100 60 0 -16 -16 -24 16 16 32\n";

fn json_of(scratch: &Scratch, line: &str) -> Value {
    scratch.ok(&format!("{line} --json out.json"));
    serde_json::from_str(&scratch.read("out.json")).unwrap()
}

#[test]
fn every_method_answers_a_batch() {
    let scratch = Scratch::new();
    scratch.write("moves", LINE.repeat(2));
    let answer = |method| scratch.ok(&format!("trace --batch moves --method {method}")).stdout;
    assert_eq!(answer("hull"), "0.19895834\t100 60 24.03125\t0 0 1\t0\t0\t1\t0\n".repeat(2));
    assert_eq!(answer("exact"), answer("hull"));
    assert!(answer("parry").starts_with("0.200"));
    assert_eq!(answer("emulated"), "0\n0\n");
}

#[test]
fn one_query_shows_all_methods_however_its_numbers_are_given() {
    let scratch = Scratch::new();
    let shown = scratch.ok("trace --from 300 120 10 --to 480 120 10 --box -6 -6 -6 6 6 6").stdout;
    for part in [
        "emulated  blocked",
        "hull      blocked at",
        "exact     clear",
        "parry     clear",
        "clearance of 4.00",
        "box not a hull's size",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    assert_eq!(
        shown,
        scratch.ok("trace --box -6,-6,-6,6,6,6 --from=300,120,10 --to 480, 120, 10").stdout
    );
    assert!(scratch.ok("trace --from 100 60 21 --to 100 60 40").stdout.contains("3.00 units deep"));
}

#[test]
fn bad_questions_are_refused_with_their_line() {
    let scratch = Scratch::new();
    for (bad, cause) in [
        ("0 0 0 1 1 1 8 0 0 4 0 0", "mins above maxs: in x, 8 is more than 4"),
        ("0 0 0 1 NaN 1 0 0 0 0 0 0", "found `NaN`"),
        ("0 0 0 1 1e30 1 0 0 0 0 0 0", "found `1e30`"),
        ("0 0 0 1 1 1", "found 6"),
        ("0 0 0 1,5 1 1 0 0 0 0 0 0", "a decimal mark is `.`"),
        ("0 0 0 1 one 1 0 0 0 0 0 0", "found `one`"),
    ] {
        scratch.write("moves", format!("{LINE}# a comment\n{bad}\n"));
        scratch.refused("trace --method hull --batch moves", &["moves, line 3", cause]);
        scratch.refused("compare --batch moves", &["moves, line 3", cause]);
    }
    scratch.refused("compare --box 1 1 1 0 0 0", &["--box", "mins above maxs"]);
    scratch.refused("trace --from 0 0 --to 0 0 0", &["--from", "found 2"]);
    scratch.refused("compare --function tracebox_fits", &["tracebox.qc", "no function"]);
}

#[test]
fn a_batch_reads_the_same_however_it_was_saved() {
    let clean = read_batch(LINE.repeat(2).as_bytes()).unwrap();
    let utf16: Vec<_> =
        format!("\u{feff}{LINE}{LINE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_batch(&utf16).unwrap(), clean);
    for (old, new) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " // why\n\n"),
        (" ", "\t"),
        (" ", ", "),
        (" ", "\u{a0}"),
    ] {
        assert_eq!(
            read_batch(LINE.repeat(2).replace(old, new).as_bytes()).unwrap(),
            clean,
            "{new:?}"
        );
    }
}

#[test]
fn fuzz_batches() {
    pegasus_fuzz::mutants(&[LINE.repeat(2), format!("# why\r\n{LINE}")], 20_000, |bytes| {
        let batch = read_batch(bytes).inspect_err(|message| assert!(message.starts_with("line ")));
        for sweep in batch.iter().flatten() {
            assert!(sweep.mins.cmple(sweep.maxs).all() && (sweep.start + sweep.end).is_finite());
        }
        batch.is_ok()
    });
}

/// The causes that `trace` gives for one move.
fn causes(map: Sketch, flags: &str, emulator: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("a.map", map.to_string()).write("mine.qc", emulator);
    let shown = scratch.ok(&format!("trace --map a.map --emulator mine.qc {flags}")).stdout;
    shown.lines().filter_map(|line| Some(line.split_once(": a false ")?.1.to_owned())).collect()
}

#[test]
fn each_cause_is_told_on_geometry_built_for_it() {
    let block = |mins: [f32; 3], maxs: [f32; 3]| hall().solid(mins, maxs);
    let clip = Brush::cuboid([0., -64., 0.], [16., 64., 256.]).texture("clip");
    for (map, flags, cause) in [
        (
            block([0., -64., 0.], [99., 64., 99.]),
            "--from 30 0 25 --to 60 0 25",
            "clear. Cause: start in solid.",
        ),
        (
            block([80., -64., 0.], [200., 64., 4.]),
            "--from -99 0 25 --to 99 0 31",
            "block. Cause: small rise.",
        ),
        (hall(), "--from 0 0 25 --to 99 0 20", "clear. Cause: small fall into the floor."),
        (
            block([100., 19., 0.], [116., 64., 99.]),
            "--from -400 0 25 --to 400 8 60",
            "clear. Cause: yaw rounded to whole degrees.",
        ),
        (
            block([0., -64., 60.], [16., 64., 99.]),
            "--from -99 0 25 --to 99 0 25 --box -16 -16 -24 16 16 40",
            "clear. Cause: box not a hull's size.",
        ),
        (hall().brush(clip), "--from -99 0 25 --to 99 0 25", "block. Cause: clip brush."),
        (hall(), "--from 0 0 25 --to 496 0 25", "block. Cause: the 1/32 epsilon."),
    ] {
        assert_eq!(causes(map, flags, TRACEBOX), [cause], "{flags}");
    }
    let ramp = hall().brush(Brush::wedge([0., -64., 0.], [128., 64., 64.], Vec3::X));
    assert_eq!(causes(ramp, "--from -99 0 25 --to 99 0 25", TRACEBOX), [""; 0]);
}

#[test]
fn a_users_emulator_gets_only_the_causes_that_hold() {
    let low_ceiling = || hall().solid([-200., -64., 60.], [200., 64., 256.]);
    let flags = "--from -99 0 25 --to 99 0 41";
    let no_height_check =
        TRACEBOX.replace("return fabs(self.origin_z - before) > 1;", "return TRUE;");
    assert_eq!(
        causes(low_ceiling(), flags, &no_height_check),
        ["clear. Cause: blocked climb flown level."]
    );
    let optimist =
        "float(vector a, vector b, vector c, vector d) tracebox_emulated = { return 1; };";
    assert_eq!(causes(low_ceiling(), flags, optimist), ["clear. Cause: unexplained."]);
}

#[test]
fn compare_explains_the_demo_map_and_each_command_replays_its_case() {
    let scratch = Scratch::new();
    let report = json_of(&scratch, "compare --samples 5000 --html page.html");
    assert_eq!(report["samples"], 5000);
    for contest in ["emulated_vs_hull", "hull_vs_exact"] {
        assert!(
            report[contest]["false_clear"].as_u64() > Some(0)
                && report[contest]["false_block"].as_u64() > Some(0)
        );
        assert_eq!(report[contest]["unexplained"], 0);
        for cause in report[contest]["causes"].as_array().unwrap() {
            let mut all = report["disagreements"].as_array().unwrap().iter();
            let case = all
                .find(|case| case["cause"] == cause["cause"] && case["between"] == contest)
                .unwrap();
            let command = case["replay"].as_str().unwrap();
            let shown = scratch.ok(command.strip_prefix("pegasus ").unwrap()).stdout;
            assert!(shown.contains(cause["name"].as_str().unwrap()), "{command}\n{shown}");
            assert!(scratch.read("page.html").contains(command));
        }
    }
    assert_eq!(
        json_of(&scratch, "compare --samples 5000")["disagreements"],
        report["disagreements"]
    );
    assert_ne!(
        json_of(&scratch, "compare --samples 5000 --seed 2")["disagreements"],
        report["disagreements"]
    );
}

#[test]
#[ignore = "needs the maps in ../shared"]
fn on_real_maps_nearly_all_is_explained_and_the_careful_function_is_safe() {
    let scratch = Scratch::new();
    let maps = "compare --samples 60000 --map shared/maps/e1m1.bsp shared/maps/dm4.bsp shared/maps/e3m5.bsp";
    let report = json_of(&scratch, maps);
    for contest in ["emulated_vs_hull", "hull_vs_exact"] {
        let count = |kind: &str| report[contest][kind].as_u64().unwrap();
        assert!(
            100 * count("unexplained") < count("false_clear") + count("false_block"),
            "{contest}"
        );
    }
    let careful = &json_of(&scratch, &format!("{maps} --box player --function tracebox_careful"))["emulated_vs_hull"];
    assert!(careful["false_clear"].as_u64() < Some(6), "{careful}");
}

#[test]
#[ignore = "needs the maps in ../shared"]
fn only_a_maps_source_confirms_a_clip_brush() {
    let scratch = Scratch::new();
    let query = "--from=625.6875,2872,31.46875 --to=640.46875,2838.3438,71.84375";
    let ask = |map: &str| scratch.ok(&format!("trace --map {map} {query}")).stdout;
    assert!(ask("shared/maps/e1m1.bsp").contains("Cause: clip brush"));
    scratch.write("e1m1.bsp", std::fs::read(crate::shared("maps/e1m1.bsp")).unwrap());
    assert!(ask("e1m1.bsp").contains("Cause: solid in the hull alone"));
}

#[test]
#[ignore = "needs the maps in ../shared"]
fn odd_maps_are_named_for_what_they_are() {
    let scratch = Scratch::new();
    let cube = "--map shared/formats/bsp/q1_cube.bsp";
    let query = format!("trace {cube} --from 0 -200 96 --to 100 -200 96 --box -4 -4 -4 4 4 4");
    let shown = scratch.ok(&query);
    assert!(
        shown.stderr.contains("no clip hulls")
            && shown.stdout.contains("stops at '27.969 -200 96'")
    );
    scratch.refused(&format!("{query} --method hull"), &["q1_cube", "no clip hulls"]);
    scratch.refused(&format!("compare {cube}"), &["q1_cube", "no clip hulls"]);
    let among = scratch.ok(&format!("compare --samples 200 {cube} shared/maps/dm4.bsp"));
    assert!(among.stderr.contains("q1_cube is left out") && among.stdout.starts_with("100 moves"));

    let unfilled = "trace --map shared/formats/bsp/example-hulls-brushlist.bsp --box large";
    let shown = scratch.ok(&format!("{unfilled} --from 121 -55 128 --to 152 -17 128")).stdout;
    assert!(shown.contains("void left open in the hull"), "{shown}");
    let filled = "trace --map shared/formats/bsp/lq_e0m1.bsp --box -32 -32 -24 32 32 40";
    let query = "--from=-1259.6563,-1914.0313,-922.03125 --to=-1201.3125,-1949.1563,-922.03125";
    let shown = scratch.ok(&format!("{filled} {query}")).stdout;
    assert!(shown.contains("pocket filled in the hull"), "{shown}");
}

#[test]
fn an_audit_changes_nothing_in_the_run() {
    let scratch = Scratch::new();
    let run = "run --bots 2 --frames 1000 --state state";
    let (plain, state) = (json_of(&scratch, run), scratch.read("state"));
    let audited = json_of(&scratch, &format!("{run} --audit-traces"));
    assert!(state == scratch.read("state"));
    assert_eq!(plain["statements"], audited["statements"]);
    let sites = audited["audit"]["sites"].as_array().unwrap();
    let decide = sites.iter().find(|site| site["function"] == "creature_decide").unwrap();
    assert_eq!(decide["callee"], "tracebox_emulated");
    assert!(decide["emulated_vs_hull"]["samples"].as_u64() > Some(10));
}

#[test]
fn an_audit_names_call_sites_and_stuck_monsters() {
    let monster =
        |map: Sketch, origin| map.entity(&[("classname", "monster_rat"), ("origin", origin)], []);
    let map = hall()
        .solid([100., -64., 40.], [116., 64., 256.])
        .solid([100., 200., 0.], [116., 300., 256.]);
    let map = ["0 0 24", "0 250 24", "-500 -200 24", "-400 -400 24"].into_iter().fold(map, monster);
    let source = TRACEBOX.replace("tracebox_pegasus.owner = self;", "")
        + "void() worldspawn = {};
        void() scurry = { self.nextthink = time + 0.1; if (self.origin_x > -450) walkmove(0, 8); };
        void() peer = { tracebox_emulated(self.origin, self.mins, self.maxs, self.origin + '200 0 0'); scurry(); self.think = scurry; };
        void() monster_rat = {
            self.solid = SOLID_SLIDEBOX; self.flags = FL_MONSTER | FL_ONGROUND; self.health = 1;
            setsize(self, '-16 -16 -24', '16 16 0');
            self.think = peer; self.nextthink = 1.1;
        };";
    let scratch = Scratch::new();
    scratch.write("a.map", map.to_string()).write("a.qc", source);
    let run = "run a.qc --map a.map --frames 500 --audit-traces";
    let audit = &json_of(&scratch, run)["audit"];
    let stuck = audit["stuck"].as_array().unwrap().iter();
    let mut stuck: Vec<_> = stuck
        .map(|rat| json!([rat["origin"][1], rat["obstacle"], rat["cause"]]).to_string())
        .collect();
    stuck.sort();
    let expected = [
        r#"[-200.0,"inside the level's walls",null]"#,
        r#"[0.0,"against a wall","box_size"]"#,
        r#"[250.0,"against a wall",null]"#,
    ];
    assert_eq!(stuck, expected);
    let told = scratch.ok(run).stderr;
    for part in ["peer (a.qc:", "start inside the caller", "of walkmove", "its true box would fit"]
    {
        assert!(told.contains(part), "{told}");
    }
}

#[test]
fn every_instrument_sees_the_same_with_the_others_as_alone() {
    let scratch = Scratch::new();
    scratch.write(
        "a.qc",
        "void() unused = {};
        void() worldspawn = {};
        void() StartFrame = {
            entity rat = spawn();
            traceon();
            tracebox('300 120 10', '-6 -6 -6', '6 6 6', '480 120 10', TRUE, rat);
            traceoff();
            rat.health = 7;
        };",
    );
    let run = |flags: &str| {
        let printed = scratch.ok(&format!("run a.qc --frames 3 {flags} --json out.json")).stdout;
        (printed, serde_json::from_str::<Value>(&scratch.read("out.json")).unwrap())
    };
    let (printed, all) = run("--coverage --watch-field *.health --audit-traces --replay a.html");
    assert_eq!(printed, run("--watch-field *.health").0);
    for part in ["trace: StartFrame (a.qc:6)", ".health 0 -> 7 in StartFrame (a.qc:8)"] {
        assert_eq!(printed.matches(part).count(), 5, "{printed}");
    }
    assert_eq!(all["functions"], run("--coverage").1["functions"]);
    assert_eq!(all["functions"]["not_reached"], json!(["unused"]));
    assert_eq!(all["audit"], run("--audit-traces").1["audit"]);
    assert_eq!(all["audit"]["sites"][0]["hull_vs_exact"]["false_block"], 5);

    let profiled = scratch.ok("profile a.qc --frames 3 --audit-traces --json out.json");
    assert!(
        profiled.stdout.contains("trace: StartFrame") && profiled.stderr.contains("5 false blocks")
    );
    let profile: Value = serde_json::from_str(&scratch.read("out.json")).unwrap();
    assert_eq!(profile["statements"], all["statements"]);
}
