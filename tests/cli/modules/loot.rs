use super::{RUN, TABLES, events, game, play};
use crate::Scratch;
use serde_json::{Value, json};

const MOD: &str = r#"
    entity ogre;
    void(entity looter, entity corpse) LootBegin = { say(self.netname); show(corpse == ogre); };
    void(entity looter, string item) LootTaken = { say(item); show(loot_owned(looter, item)); };
    void() place_ogre = {
        loot_load("loot.csv");
        ogre = spawn(); ogre.health = 10; ogre.loot_table = "Ogre"; setorigin(ogre, '50 0 25');
    };"#;

const KILL: &str = "ogre.health = 0; ogre.deadflag = DEAD_DEAD;";

#[test]
fn the_whole_flow_through_builtins() {
    let corpse =
        "show(loot_is_lootable(ogre)); show(loot_sparkles(bob, ogre)); show(loot_count(ogre));";
    let frames = [
        (1, "show(loot_load(\"LOOT.csv\")); place_ogre();"),
        (2, &format!("{corpse} ogre.health = 0;")),
        (
            3,
            &format!(
                "{corpse} ogre.deadflag = DEAD_DEAD; {corpse} say(loot_item(ogre, 2)); say(loot_item(ogre, 3));"
            ),
        ),
        (
            4,
            "show(loot_begin(ada, ogre)); show(loot_begin(bob, ogre)); show(loot_viewing(bob) == ogre);",
        ),
        (5, "show(loot_take(bob, ogre, \"AXE\")); show(loot_take(ada, ogre, \"axe\"));"),
        (6, "loot_close(ada); show(loot_viewing(ada) == world); show(loot_take_all(ada, ogre));"),
        (7, &format!("{corpse} show(loot_viewing(bob) == world); say(loot_notice(bob, 0));")),
        (8, "show(loot_spend(ada, 51)); show(loot_spend(ada, 20)); show(loot_credits(ada));"),
        (9, "show(loot_consume(ada, \"shells\", 3)); show(loot_consume(ada, \"shells\", 2));"),
        (10, "show(loot_generate(ogre, \"beggar\")); show(loot_begin(ada, ogre));"),
    ];
    let seen = [
        "2",
        "0 0 0",
        "1 0 3 1 1 3 [shells][]",
        "[Ada]1 50 [Bob]1 0 1",
        "[axe]1 1 0",
        "1 [shells]2 [shells]2 2",
        "0 0 0 1 [Ada took shells]",
        "0 1 30",
        "0 1",
        "0 0",
    ];
    assert_eq!(play(&game(MOD, &frames, ""), ""), seen);
}

#[test]
fn two_lagging_players_race_for_a_corpse_and_a_third_is_too_far() {
    let script = "1 3 join Cy\n50 1 open\n51 2 open\n52 3 open 5\n100 2 take axe\n101 1 take axe\n150 1 takeall";
    let game = game(MOD, &[(1, "place_ogre();"), (2, KILL)], script);
    let outcome = game.ok(&format!("{RUN} --latency 200 --events events.jsonl"));
    assert_eq!(outcome.stdout.trim(), "[Ada]1 [Bob]1 [axe]1 [shells]2 [shells]2");
    let refusals = "loot requests refused: the corpse is out of reach, the item is not there";
    assert!(outcome.stderr.contains(refusals), "{}", outcome.stderr);

    let part = |client, name: &str| -> Value {
        let views = events(&game, "module_view", client);
        views.iter().filter_map(|view| view.get(name).cloned()).collect()
    };
    let panel = |items: &[&str]| json!({ "corpse": 5, "items": items });
    let panels = json!([null, panel(&["axe", "shells", "shells"]), panel(&["shells"; 2]), null]);
    assert_eq!(
        [part(1, "panel"), part(2, "panel"), part(3, "panel")],
        [panels.clone(), panels, json!([null])]
    );
    assert_eq!(part(3, "sparkles"), json!([[], [5], []]));
    assert_eq!([part(1, "credits"), part(2, "credits")], [json!([0, 50]), json!([0])]);
    assert_eq!(part(1, "inventory"), json!([{}, { "shells": 2 }]));
}

#[test]
fn loot_dies_with_its_entity_and_its_client() {
    let frames = [
        (
            1,
            "place_ogre(); loot_generate(ogre, \"ogre\"); loot_begin(ada, ogre); loot_take(ada, ogre, \"axe\");",
        ),
        (
            2,
            "remove(ogre); show(spawn() == ogre); show(loot_is_lootable(ogre)); show(loot_viewing(ada) == world);",
        ),
        (4, "show(loot_credits(ada)); show(loot_owned(ada, \"axe\"));"),
    ];
    assert_eq!(play(&game(MOD, &frames, "3 1 join Eve"), ""), ["[Ada]1 [axe]1", "1 0 1", "0 0"]);
}

#[test]
fn each_death_gives_loot_once_and_a_respawn_takes_it_back() {
    let lootable = "show(loot_is_lootable(ogre));";
    let frames = [
        (1, "place_ogre(); ogre.health = 0;"),
        (2, &format!("{lootable} {KILL}")),
        (3, &format!("{lootable} ogre.health = 5; ogre.deadflag = 0;")),
        (4, &format!("{lootable} {KILL}")),
        (5, "loot_take_all(gate, ogre); loot_begin(gate, ogre); show(loot_credits(gate));"),
        (9, lootable),
    ];
    let seen = ["0", "1", "0", "[axe]1 [shells]2 [shells]2 []1 50", "0"];
    assert_eq!(play(&game(MOD, &frames, ""), ""), seen);
}

#[test]
fn loot_does_not_disturb_random() {
    let draw = |before: &str| {
        play(&game(MOD, &[(1, &format!("{before} show(random() * 1000);"))], ""), "")
    };
    assert_eq!(draw(""), draw("place_ogre(); loot_generate(ogre, \"ogre\");"));
}

#[test]
fn the_command_gives_exact_odds_beside_a_simulation() {
    let scratch = Scratch::new();
    scratch.write("t.csv", format!("{TABLES}grunt,20,10,\x1b[2Jgem,1%\n"));
    let text = scratch.ok("loot t.csv --kills 200000 --json t.json").stdout;
    assert!(text.contains("grunt: 15 to 25 credits, mean 20 (simulated: 15 to 25, mean"), "{text}");
    let words = |name| {
        text.lines()
            .rfind(|line| line.contains(name))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
    };
    assert_eq!(words("shells"), ["shells", "100.000%", "100.000%", "2.000", "1", "1"]);
    assert_eq!(words("axe"), ["axe", "0.000%", "0.000%", "0.000", "never", "never"]);
    assert_eq!(
        (&words("gem")[..2], &words("gem")[4..]),
        (&[".[2Jgem", "1.000%"][..], &["69", "299"][..])
    );

    let report: Value = serde_json::from_str(&scratch.read("t.json")).unwrap();
    let gem = &report["tables"][2]["items"][0];
    assert_eq!((&gem["chance"], &gem["kills_for_95"]), (&json!(0.01), &json!(299)));
    assert!((gem["simulated_chance"].as_f64().unwrap() - 0.01).abs() < 0.001);

    scratch.write("bad.csv", TABLES.replace("axe,0", "@troll,0"));
    scratch
        .refused("loot bad.csv", &["bad.csv: row 5, column item: there is no table named `troll`"]);
    scratch.refused("loot t.csv --kills 99999999999999", &["--kills is over the limit"]);
}

#[test]
fn a_monster_that_sets_no_deadflag_can_be_opened_once_its_animation_ends() {
    // As id's monsters do, it ends on a frame that thinks for ever.
    let dying = "void() dying = {
        if (self.frame < 6) self.frame = self.frame + 1;
        self.nextthink = time + 0.1;
    };";
    let sparkles = "show(loot_sparkles(ada, ogre));";
    let frames = [
        (1, "place_ogre();"),
        (2, "ogre.health = -5; ogre.think = dying; ogre.nextthink = time;"),
        (50, sparkles),
        (90, sparkles),
    ];
    let game = game(&format!("{MOD} {dying}"), &frames, "40 1 open\n100 1 open");
    assert_eq!(play(&game, ""), ["0", "1", "[Ada]1"]);
}
