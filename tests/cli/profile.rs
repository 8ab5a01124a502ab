//! `pegasus profile`.

use crate::{Scratch, shared};
use serde_json::Value;

/// Line 5 is a hot spot in every frame, and line 12 a spike in frame 40.
const PLANTED: &str = r#"float frames, sum;
void() grind = {
    local float i;
    for (i = 0; i < 300; i++)
        sum = sum * 0.5 + i * i - i / 3 + i * 2 - 7;
    self.nextthink = time;
};
void() stall = {
    local float i;
    sum = 0;
    for (i = 0; i < 40000; i++)
        sum = sum * 0.25 + i * i - i / 5 + i * 3 - vlen('1 2 3' * i);
};
void() worldspawn = {
    local entity mill = spawn();
    mill.classname = "mill</script>";
    mill.think = grind;
    mill.nextthink = time;
};
void() StartFrame = { frames++; if (frames == 42) stall(); };
"#;

fn planted() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mod.qc", PLANTED);
    scratch
}

fn profile(scratch: &Scratch, flags: &str) -> (String, Value) {
    let text = scratch.ok(&format!("profile {flags} --json profile.json")).stdout;
    (text, serde_json::from_str(&scratch.read("profile.json")).unwrap())
}

fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn sum(list: &Value, key: &str) -> f64 {
    rows(list).map(|row| row[key].as_f64().unwrap()).sum()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    rows(list).find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn busiest_line(lines: &Value) -> (&str, &str) {
    let line = rows(lines).max_by_key(|line| line["statements"].as_u64()).unwrap();
    (line["function"].as_str().unwrap(), line["place"].as_str().unwrap())
}

/// Each way of taking the frames apart must come to the machine's count, and to the same time.
#[track_caller]
fn assert_adds_up(scratch: &Scratch, flags: &str) -> Value {
    let (_, profile) = profile(scratch, flags);
    scratch.ok(&format!("run {flags} --json run.json"));
    let run: Value = serde_json::from_str(&scratch.read("run.json")).unwrap();
    let statements = run["statements"].as_f64().unwrap();
    for view in ["functions", "classes", "phases", "tree"] {
        assert_eq!(sum(&profile[view], "self_statements"), statements, "{view}");
    }
    assert_eq!(sum(&profile["lines"], "statements"), statements);
    let time = profile["frame_us"]["mean"].as_f64().unwrap() * profile["frames"].as_f64().unwrap();
    let is_close = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-9;
    for view in ["classes", "phases", "tree"] {
        assert!(is_close(sum(&profile[view], "self_us"), time), "{view}");
    }
    let in_quakec = sum(&profile["functions"], "self_us") + sum(&profile["builtins"], "self_us");
    assert!(is_close(sum(&profile["lines"], "us"), in_quakec));
    for spike in rows(&profile["spikes"]) {
        assert!(is_close(sum(&spike["tree"], "self_us"), spike["us"].as_f64().unwrap()));
        assert_eq!(spike["tree"][0]["total_statements"], spike["statements"]);
    }
    profile
}

#[test]
fn names_a_planted_hot_spot_and_spike_with_their_lines() {
    let (text, profile) = profile(&planted(), "mod.qc --frames 400");
    assert_eq!(busiest_line(&profile["lines"]), ("grind", "mod.qc:5"));
    assert_eq!(named(&profile["functions"], "grind")["calls"], 400);
    let class = named(&profile["classes"], "mill</script>");
    assert_eq!(class["self_statements"], named(&profile["functions"], "grind")["self_statements"]);

    let spike = &profile["spikes"][0];
    assert_eq!(spike["frame"], 40);
    assert_eq!(busiest_line(&spike["lines"]), ("stall", "mod.qc:12"));
    assert_eq!(named(&spike["tree"], "stall")["place"], "mod.qc:20");
    assert_eq!(named(&spike["tree"], "vlen")["calls"], 40000);
    for part in ["grind (mod.qc:5): sum = ", "Frame 40\n", "stall (mod.qc:20)"] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn self_costs_add_up_and_counts_are_the_machines() {
    assert_adds_up(&planted(), "mod.qc --frames 60");
    assert_adds_up(&Scratch::new(), "--frames 300 --bots 2");
}

#[test]
fn recursion_counts_once_however_deep_or_wide() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        "void(float n) deep = { if (n) deep(n - 1); };
        void(float n) wide = { if (n) { wide(n - 1); wide(n - 1); } };
        void(float n) small = { if (n) small(n - 1); };
        void() worldspawn = {};
        void() StartFrame = { small(5); deep(500); if (time > 1.1) wide(17); };",
    );
    let profile = assert_adds_up(&scratch, "mod.qc --frames 1");
    let small = named(&profile["functions"], "small");
    assert_eq!(
        (&small["calls"], &small["total_statements"]),
        (&6.into(), &small["self_statements"])
    );
    assert_eq!(named(&profile["functions"], "wide")["calls"], (1 << 18) - 1);
}

#[test]
fn a_profile_goes_on_through_a_change_of_level() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        "void() worldspawn = {};
        void() StartFrame = { if (time > 1.5) changelevel(mapname); };",
    );
    let profile = assert_adds_up(&scratch, "mod.qc --frames 60");
    assert_eq!(named(&profile["functions"], "StartFrame")["calls"], 60);
    scratch.ok("run mod.qc --frames 60 --replay page.html");
    assert_eq!(scratch.read("page.html").matches(r#""name":"barn","plan""#).count(), 3);
}

#[test]
fn points_out_bunched_thinks_and_broken_limits() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        r#"void() tick = { self.nextthink = time + 0.1; };
        void(string class, float delay) add = {
            local entity e = spawn();
            e.classname = class; e.think = tick; e.nextthink = time + 0.3 + delay;
            setmodel(e, "progs/a.mdl"); setorigin(e, '-320 40 25');
        };
        void() worldspawn = {
            local float i;
            precache_model("progs/a.mdl");
            for (i = 0; i < 300; i++) { add("together", 0); add("spread", i / 3000); }
        };
        void() PutClientInServer = { self.view_ofs = '0 0 22'; setorigin(self, '-320 40 25'); };
        void() PlayerPreThink = { if (time > 2) particle('0 0 0', '0 0 0', 0, 1); };"#,
    );
    scratch.write("input", "1 1 join Ranger");
    let (text, profile) = profile(&scratch, "mod.qc --frames 100 --input input");
    let bunches: Vec<_> = rows(&profile["bunches"]).map(|b| (&b["class"], &b["most"])).collect();
    assert_eq!(bunches, [(&"together".into(), &300.into())]);
    assert_eq!(named(&profile["gauges"], "live entities")["peak"], 602);
    // The time and the player's state; the player, moved in x, y and z; 254 low numbers; 346 high ones.
    let quiet = 21 + 8 + 254 * 2 + 346 * 4;
    let bytes = &named(&profile["gauges"], "update bytes, client 1")["values"];
    assert_eq!((&bytes[10], &bytes[99]), (&quiet.into(), &(quiet + 12).into()));
    for part in ["thinks of together bunch", "live entities: 602 in frame 1 is over id's limit"] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn a_baseline_catches_a_regression() {
    let scratch = planted();
    profile(&scratch, "mod.qc --frames 20");
    let again = "profile mod.qc --frames 20 --baseline profile.json --fail-above";
    assert!(scratch.ok(&format!("{again} 0")).stdout.contains("(+0.00%)"));
    scratch.write("mod.qc", scratch.read("mod.qc").replace("i < 300", "i < 330"));
    assert!(scratch.ok(&format!("{again} 11%")).stdout.contains("  grind ("));
    scratch.refused(&format!("{again} 9"), &["grown by 9.9", "above 9%"]);
    scratch
        .refused("profile mod.qc --frames 21 --baseline profile.json", &["20 frames", "21 frames"]);
    scratch.write("bad.json", "{\n\"map\": 3}");
    scratch.refused("profile mod.qc --baseline bad.json", &["bad.json", "line 2"]);
}

#[test]
fn pages_and_speedscope_files_hold_the_run_as_text() {
    let scratch = planted();
    let (_, profile) = profile(&scratch, "mod.qc --frames 50 --html page.html --speedscope s.json");
    let page = scratch.read("page.html");
    assert!(page.contains(r"mill\u003c/script>") && !page.contains("mill<"));
    let file: Value = serde_json::from_str(&scratch.read("s.json")).unwrap();
    let by_statements = &file["profiles"][1];
    assert_eq!(by_statements["endValue"].as_f64(), profile["statements"].as_f64());
    let name = |frame: &Value| &file["shared"]["frames"][frame.as_u64().unwrap() as usize]["name"];
    let path = ["frame", "physics", "thinks", "mill</script>", "grind"];
    assert!(rows(&by_statements["samples"]).any(|stack| rows(stack).map(name).eq(&path)));
}

#[test]
#[ignore = "needs ../shared"]
fn estimates_quakespasm_on_cases_that_it_was_not_fitted_to() {
    let cases = std::fs::read_to_string(shared("conformance/cases.tsv")).unwrap();
    for (map, measured) in [("dm2", 19.2), ("e1m2", 80.6), ("e4m3", 104.5)] {
        let case = cases.lines().find(|line| line.starts_with(&format!("arena-{map}\t"))).unwrap();
        let flags = format!(
            "shared/conformance/mods/arena --map shared/maps/{map}.bsp {} \
             --input shared/conformance/recordings/arena-{map}.input",
            case.rsplit('\t').next().unwrap()
        );
        let estimate =
            profile(&Scratch::new(), &flags).1["quakespasm_us"]["mean"].as_f64().unwrap();
        assert!((estimate / measured - 1.0).abs() < 0.3, "{map}: {estimate} for {measured}");
    }
}
