use super::{RUN, game};
use crate::Scratch;

const MOD: &str = r#"
    entity ogre;
    void() arrange = {
        loot_load("loot.csv");
        ogre = spawn(); ogre.health = 10; ogre.loot_table = "ogre"; setorigin(ogre, '50 0 25');
        players_filter("grue"); players_register(ada, "A {d} \"a\""); players_register(bob, "Bob");
        sbar_text(bob, 0, "Shells: %i4"); sbar_value(bob, 4, 25);
        doors_configure(DOORS_RANDOM, 7); doors_bind(gate, 0);
    };
    void() tell = {
        show(loot_credits(ada)); show(loot_owned(ada, "axe")); show(loot_count(ogre));
        show(loot_sparkles(bob, ogre)); show(loot_viewing(ada) == ogre); say(sbar_render(bob, 0));
        say(players_name(bob, 0)); show(players_register(bob, "a Grue"));
    };
    void() doors = { show(doors_state()); show(doors_client_state(bob)); show(gate.solid); say(gate.model); };"#;

/// A game saved at frame 50, and what it prints after that if it just goes on.
fn saved() -> (Scratch, String) {
    let mut frames = vec![
        (1, "arrange();"),
        (2, "ogre.health = 0; ogre.deadflag = DEAD_DEAD;"),
        (3, "loot_begin(ada, ogre); loot_take(ada, ogre, \"axe\");"),
        (51, "tell();"),
    ];
    frames.extend((60..200).step_by(10).map(|frame| (frame, "doors();")));
    let game = game(MOD, &frames, "");
    game.ok(&format!("{RUN} --frames 50 --save a.sav"));
    let straight = game.ok(&format!("{RUN} --frames 200")).stdout;
    (game, straight.trim().into())
}

const LOAD: &str = "run mod.qc --map room.map --fps 100 --frames 150 --load";

#[test]
fn a_loaded_game_has_its_loot_bars_doors_and_list() {
    let (game, straight) = saved();
    assert!(straight.starts_with("50 1 2 1 1 [Shells: 25][A {d} \"a\"]0"), "{straight}");
    assert!(straight.contains("4 [*1]") && straight.contains("0 []"), "{straight}");
    // More slots move the corpse and the door to other entity numbers.
    for slots in [3, 7] {
        assert_eq!(game.ok(&format!("{LOAD} a.sav --clients {slots}")).stdout.trim(), straight);
    }
    let save = game.read("a.sav");
    let ours = save.lines().filter(|line| line.starts_with("// pegasus extension modules "));
    assert!(ours.clone().count() > 8 && ours.clone().all(|line| !line.contains(['{', '}', '"'])));
}

#[test]
fn a_damaged_record_is_refused_with_its_line() {
    let (game, _) = saved();
    let save = game.read("a.sav");
    let line = save.lines().position(|line| line.starts_with("// pegasus extension")).unwrap() + 1;
    for record in ["ff", "2", "zz", "21ff7f0001", "10090000"] {
        let added = format!("// pegasus extension modules {record}\n// pegasus extension");
        game.write("bad.sav", save.replacen("// pegasus extension", &added, 1));
        game.refused(&format!("{LOAD} bad.sav"), &[&format!("line {line}: "), "damaged"]);
    }
}
