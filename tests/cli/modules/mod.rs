//! The status bar, loot, doors and player list, called from real QuakeC.

mod demo;
mod doors;
mod loot;
mod players;
mod saves;
mod status_bar;

use crate::Scratch;
use glam::vec3;
use pegasus_bsp::{Brush, Sketch};
use serde_json::Value;

const HEADERS: [&str; 4] = [
    include_str!("../../../qc/status_bar.qc"),
    include_str!("../../../qc/loot.qc"),
    include_str!("../../../qc/doors.qc"),
    include_str!("../../../qc/player_list.qc"),
];

/// Three players, who stand in a row along x, and a wall that is not yet a door.
const BASE: &str = r#"
entity ada, bob, cy, gate;
float frame_number;
void(string text) say = { dprint("["); dprint(text); dprint("]"); };
void(float number) show = { dprint(ftos(number)); dprint(" "); };
void() worldspawn = { ada = nextent(world); bob = nextent(ada); cy = nextent(bob); };
void() func_wall = {
    gate = self; self.movetype = MOVETYPE_PUSH; self.solid = SOLID_BSP; setmodel(self, self.model);
};
void() PutClientInServer = {
    self.health = self.max_health = 100; self.solid = SOLID_SLIDEBOX; self.view_ofs = '0 0 22';
    setsize(self, '-16 -16 -24', '16 16 32'); setorigin(self, '-100 0 25' + '100 0 0' * self.colormap);
};
"#;

const TABLES: &str = "table,base_credit,credit_spread,item,rate\nogre,50,0,axe,1\n\
    ogre,,,shells,1\nogre,,,Shells,1\nbeggar,0,0,axe,0\n";

const RUN: &str = "run mod.qc --map room.map --clients 3 --input input.txt --fps 100";

/// A mod with these `functions`, whose StartFrame runs each piece of code in its frame.
fn game(functions: &str, frames: &[(u32, &str)], script: &str) -> Scratch {
    let frames = frames.iter().map(|(number, code)| {
        format!("if (frame_number == {number} && time > 1.15) {{ {code} dprint(\"\\n\"); }}\n")
    });
    let start_frame = format!(
        "void() StartFrame = {{\nif (time > 1.15) frame_number = frame_number + 1;\n{}}};",
        frames.collect::<String>()
    );
    let gate = Brush::cuboid(vec3(0.0, 200.0, 0.0), vec3(128.0, 216.0, 128.0));
    let room = Sketch::new()
        .room(vec3(-512.0, -512.0, 0.0), vec3(3000.0, 512.0, 256.0))
        .entity(&[("classname", "func_wall")], [gate]);
    let scratch = Scratch::new();
    scratch
        .write("mod.qc", [&HEADERS.concat(), BASE, functions, &start_frame].concat())
        .write("room.map", room.to_string())
        .write("loot.csv", TABLES)
        .write("input.txt", format!("1 1 join Ada\n1 2 join Bob\n{script}"));
    scratch
}

/// The lines that the mod prints in 10 s.
#[track_caller]
fn play(game: &Scratch, flags: &str) -> Vec<String> {
    let printed = game.ok(&format!("{RUN} --frames 1000 {flags}")).stdout;
    printed.lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
}

/// The data of each event of this kind in `events.jsonl`.
fn events(game: &Scratch, kind: &str, client: u32) -> Vec<Value> {
    let log = game.read("events.jsonl");
    let all = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let wanted = all.filter(|event| event["event"] == kind && event["client"] == client);
    wanted.map(|mut event| event["data"].take()).collect()
}

#[test]
fn each_header_shows_a_test_that_finds_its_extension() {
    let tests = HEADERS.map(|header| header.split_once(" = checkextension").unwrap().1);
    let tests =
        tests.map(|rest| format!("show(checkextension{});", rest.split(';').next().unwrap()));
    assert_eq!(play(&game("", &[(1, &tests.concat())], ""), ""), ["1 1 1 1"]);
}

#[test]
fn a_bad_argument_is_an_error_with_a_stack_trace() {
    for (call, message) in [
        (
            "sbar_text(world, 0, \"\")",
            "sbar_text: worldspawn (entity 0) at '0 0 0' is not a client",
        ),
        ("sbar_text(ada, 2, \"\")", "line must be a whole number from 0 to 1, not 2"),
        ("sbar_value(ada, 0, 1)", "slot must be a whole number from 1 to 7, not 0"),
        ("sbar_value(ada, 1, time * 0 / (time * 0))", "value must be a number, not NaN"),
        ("loot_load(\"../loot.csv\")", "loot_load: ../loot.csv: "),
        ("loot_load(\"input.txt\")", "input.txt: no header row"),
        ("loot_generate(gate, \"orge\")", "no table named `orge` is loaded"),
        ("remove(gate); loot_generate(gate, \"ogre\")", "the corpse, entity 4, was removed"),
        ("loot_begin(world, gate)", "the looter is the world"),
        ("loot_spend(ada, -5)", "credits must be a whole number from 0 up, not -5"),
        ("loot_item(gate, 0.5)", "index must be a whole number from 0 up, not 0.5"),
        ("doors_configure(256, 1)", "mode must be a whole number from -2 to 255, not 256"),
        ("doors_seed(0, 0)", "the seed must be above 0"),
        ("doors_seed(19051, 19583)", "it is 0x4a6b4c7f"),
        ("doors_bind(gate, 8)", "bit must be a whole number from 0 to 7, not 8"),
        ("while (1) doors_bind(spawn(), 0)", "over the limit of 1024 bound entities"),
        ("players_drop(ada, 3)", "reason must be a whole number from 0 to 2, not 3"),
        ("players_timeout(0)", "seconds must be from 0.01 to 1000000, not 0"),
    ] {
        let game = game(&format!("void() culprit = {{ {call}; }};"), &[(1, "culprit();")], "");
        game.refused(RUN, &[message, "in culprit (", "in StartFrame ("]);
    }
}

#[test]
fn a_mod_that_uses_no_module_is_left_alone() {
    let own = r#"
        float(float number) sbar_own = #37;
        void() LootBegin = { say("never"); };"#;
    let game =
        game(own, &[(1, "show(sbar_own(2.5)); ada.loot_table = \"x\"; ada.health = -1;")], "");
    let outcome = game.ok(&format!("{RUN} --frames 4000 --loss 1 --events events.jsonl"));
    assert_eq!(outcome.stdout, "2 \n");
    assert!(!outcome.stderr.contains("bytes sent") && !outcome.stderr.contains("loot"));
    let log = game.read("events.jsonl");
    assert!(log.contains("join") && !log.contains("module") && !log.contains("leave"));
}

#[test]
fn every_message_is_an_event_and_is_counted_and_the_seed_decides_its_fate() {
    let all = r#"
        players_register(ada, "Ada"); sbar_text(ada, 0, "hi"); doors_configure(-1, 10);
        doors_interval(0.5); loot_load("loot.csv"); loot_generate(gate, "ogre");"#;
    let game = game("", &[(1, all)], "2 2 leave");
    let run = |seed| {
        let link = "--latency 100 --jitter 50 --loss 30% --events events.jsonl --json run.json";
        play(&game, &format!("{link} --seed {seed}"));
        game.read("events.jsonl")
    };
    assert_ne!(run(2), run(1));
    assert_eq!(run(1), run(1));

    let summary: Value = serde_json::from_str(&game.read("run.json")).unwrap();
    let messages = [1, 2].map(|client| events(&game, "module_message", client)).concat();
    for module in ["status_bar", "loot", "doors", "players"] {
        let own = || messages.iter().filter(|message| message["module"] == module);
        let bytes: usize = own().map(|message| message["bytes"].as_str().unwrap().len() / 2).sum();
        let lost = own().filter(|message| message["lost"] == true).count();
        assert!(bytes > 0 && own().all(|message| message["message"].is_string()), "{module}");
        assert_eq!(lost > 0, matches!(module, "doors" | "players"), "{module}");
        assert_eq!(summary["modules"][module]["bytes"], bytes);
        assert_eq!(summary["modules"][module]["lost"], lost);
    }
}

#[test]
fn a_flood_of_messages_is_stopped() {
    let flood = "loot_load(\"loot.csv\"); while (1) loot_generate(gate, \"ogre\");";
    let game = game("", &[(1, flood)], "");
    game.refused(&format!("{RUN} --latency 100"), &["over the limit of 64 MiB of messages"]);
}

#[test]
fn a_hoard_of_loot_is_stopped() {
    let rows: String = (0..10_000).map(|n| format!("g,,,item{n},1\n")).collect();
    let eleven = |code| {
        let functions = "entity e; float i;";
        let code = format!("loot_load(\"g.csv\"); for (i = 0; i < 11; i++) {{ {code} }} show(i);");
        let game = game(functions, &[(1, &code)], "");
        game.write(
            "g.csv",
            format!("table,base_credit,credit_spread,item,rate\ng,0,0,a,0\n{rows}"),
        );
        game
    };
    for hoard in [
        r#"loot_generate(spawn(), "g");"#,
        r#"loot_generate(gate, "g"); loot_take_all(spawn(), gate);"#,
        r#"e = spawn(); e.loot_table = "g"; e.deadflag = 1;"#,
    ] {
        eleven(hoard).refused(RUN, &["loot from `g`", "over the limit of 100000 items"]);
    }
    assert_eq!(play(&eleven(r#"loot_generate(gate, "g");"#), ""), ["11"]);
}

#[test]
fn clients_keep_their_names_and_loot_through_a_change_of_level() {
    let before = r#"
        if (!cvar("second")) {
            players_register(ada, "Lady Ada"); sbar_text(ada, 0, "old"); doors_configure(7, 1);
            loot_load("loot.csv"); loot_generate(gate, "ogre"); loot_begin(ada, gate);
        }"#;
    let look = r#"
        say(players_name(ada, 0)); show(loot_credits(ada)); say(sbar_render(ada, 0));
        show(loot_viewing(ada) == gate); show(loot_is_lootable(gate)); show(doors_client_state(ada));
        if (!cvar("second")) { cvar_set("second", "1"); changelevel("room"); }"#;
    let game = game("", &[(1, before), (400, look)], "");
    assert_eq!(
        play(&game, "--latency 100 --set second=0"),
        ["[Lady Ada]50 [old]1 1 7", "[Lady Ada]50 []0 0 0"]
    );
}
