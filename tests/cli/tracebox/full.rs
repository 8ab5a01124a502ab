//! The tracebox that says how far and what.

use super::{TRACEBOX, hall};
use crate::ecosystem::DARKPLACES;
use crate::{Scratch, shared};
use pegasus_bsp::Brush;
use serde_json::Value;

#[test]
fn both_routes_meet_and_ignore_what_the_engine_does() {
    let map = hall().solid([200., 150., 0.], [216., 250., 256.]).entity(
        &[("classname", "func_door")],
        [Brush::cuboid([100., -64., 0.], [108., 64., 128.])],
    );
    let scratch = Scratch::new();
    scratch.write("a.map", map.to_string()).write("a.qc", include_str!("full.qc"));
    let outcome = scratch.pegasus("test a.qc --map a.map");
    assert!(outcome.stdout.contains("5 passed, 0 failed"), "{outcome:?}");
}

/// The report of `compare` with these flags, on a player's box.
fn compare(scratch: &Scratch, flags: &str) -> Value {
    scratch.ok(&format!("compare --box player --json out.json {flags}"));
    serde_json::from_str(&scratch.read("out.json")).unwrap()
}

fn assert_as_good_as_promised(flags: &str) {
    let scratch = Scratch::new();
    let [full, careful] = ["full", "careful"]
        .map(|name| compare(&scratch, &format!("{flags} --function tracebox_{name}")));
    let count = |key: &str| full["ends"][key].as_f64().unwrap();
    assert!(count("blocked") > 1000.0 && careful["ends"].is_null());
    assert!(
        count("end_right").min(count("fraction_right")) >= 0.99 * count("blocked"),
        "{}",
        full["ends"]
    );
    assert!(count("end_in_solid") <= count("hull_end_in_solid"), "{}", full["ends"]);
    for kind in ["false_clear", "false_block"] {
        assert_eq!(full["emulated_vs_hull"][kind], careful["emulated_vs_hull"][kind]);
    }
}

#[test]
fn it_stops_where_the_hull_trace_does() {
    assert_as_good_as_promised("--samples 3000");
}

#[test]
#[ignore = "needs the maps in ../shared"]
fn it_stops_where_the_hull_trace_does_on_real_maps() {
    assert_as_good_as_promised("--samples 20000 --map shared/maps/e1m1.bsp shared/maps/e2m2.bsp");
}

#[test]
fn compare_notices_a_wrong_fraction_end_or_start() {
    let scratch = Scratch::new();
    let ends = |slip: &str| {
        let source = format!(
            "void(vector a, vector b, vector c, vector d, float e, entity f) tracebox_mine =
                {{ tracebox(a, b, c, d, e, f); {slip}; }};"
        );
        scratch.write("mine.qc", source);
        let report = compare(&scratch, "--samples 300 --emulator mine.qc --function tracebox_mine");
        let count = |key: &str| report["ends"][key].as_u64().unwrap();
        [
            count("end_right") < count("blocked"),
            count("fraction_right") < count("blocked"),
            count("end_in_solid") > 0,
            count("startsolid_wrong") > 0,
        ]
    };
    assert_eq!(ends("a = a"), [false; 4]);
    assert_eq!(ends("trace_endpos = a"), [true, false, false, false]);
    assert_eq!(ends("trace_fraction *= 0.5"), [false, true, false, false]);
    assert_eq!(ends("trace_endpos -= trace_plane_normal * 0.5"), [false, false, true, false]);
    assert_eq!(ends("trace_startsolid = TRUE"), [false, false, false, true]);
}

#[test]
fn trace_and_the_audit_know_a_full_tracebox() {
    let scratch = Scratch::new();
    let query = "trace --from 100 60 30 --to 100 60 0 --function tracebox_full";
    let row = scratch.ok(&format!("{query} --method emulated")).stdout;
    assert!(row.starts_with("0.19") && row.contains("\t100 60 24."), "{row}");
    assert!(scratch.ok(query).stdout.contains("emulated  blocked at 0.19"));

    scratch.ok("new gems");
    scratch.ok(
        "run gems --bots 1 --frames 200 --set pr_checkextension=0 --audit-traces --json out.json",
    );
    let run: Value = serde_json::from_str(&scratch.read("out.json")).unwrap();
    let [site] = &run["audit"]["sites"].as_array().unwrap()[..] else { panic!("{run}") };
    let judged = &site["emulated_vs_hull"];
    assert_eq!((&site["callee"], &judged["false_block"]), (&"tracebox_portable".into(), &0.into()));
    assert!(judged["samples"].as_u64() > Some(5) && judged["false_clear"] == 0);
}

#[test]
#[ignore = "needs ../shared, and Debian's fteqcc and darkplaces-server"]
fn built_by_fteqcc_it_gives_the_right_answers_on_darkplaces_by_both_routes() {
    let scratch = Scratch::new();
    scratch.write("id1/maps/e1m1.bsp", std::fs::read(shared("maps/e1m1.bsp")).unwrap());
    scratch.write("defs.qc", include_str!("../../../qc/defs.qc")).write("tracebox.qc", TRACEBOX);
    scratch.write("progs.src", "id1/progs.dat\ndefs.qc\ntracebox.qc\nmoves.qc\n");
    let build = |function| {
        scratch.write("moves.qc", include_str!("moves.qc").replace("TRACE(", function));
        assert_eq!(scratch.execute("fteqcc", "-O2").status, 0);
    };
    let moves = |printed: String| -> Vec<Vec<f32>> {
        let lines = printed.lines().filter_map(|line| Some(line.split_once("move ")?.1));
        lines
            .map(|line| line.split_whitespace().map(|word| word.parse().unwrap()).collect())
            .collect()
    };
    build("tracebox_portable(");
    let right = moves(scratch.ok("run id1 --map e1m1 --frames 0").stdout);
    let hits = right.iter().filter(|answer| answer[0] == 0.0 && answer[2] != 0.0);
    assert!(right.len() > 200 && hits.count() > 40, "{right:?}");

    for function in ["tracebox_portable(", "tracebox_full("] {
        build(function);
        let outcome = scratch
            .execute("unshare", &format!("{DARKPLACES} +deathmatch 0 +skill 1 +map e1m1 +quit"));
        let theirs = moves(outcome.stdout + &outcome.stderr);
        // From a start in solid, several things may be to blame.
        let agree = |(a, b): &(&Vec<f32>, &Vec<f32>)| {
            a[0] == b[0] && (a[1] - b[1]).abs() <= 1.0 && (a[0] == 1.0 || a[2] == b[2])
        };
        let wrong: Vec<_> = right.iter().zip(&theirs).filter(|pair| !agree(pair)).collect();
        assert!(theirs.len() == right.len() && wrong.is_empty(), "{function} {wrong:?}");
    }
}
