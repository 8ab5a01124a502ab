use super::{game, play};

const SHOW: &str = "say(sbar_render(ada, 1));";

#[test]
fn the_articles_example_arrives_on_the_next_update() {
    let set = r#"
        sbar_text(ada, 1, "1 %p1\n2 Health: %i2%%\n3 Armor: %i3%%"); sbar_text(ada, 0, "%i7 %p6");
        sbar_value(ada, 1, 2); sbar_value(ada, 2, 100); sbar_value(ada, 3, 50);
        sbar_value(ada, 6, 3); sbar_value(ada, 7, 40000);"#;
    let both = "say(sbar_render(ada, 0)); say(sbar_render(ada, 1)); show(sbar_bytes(ada));";
    let frames =
        [(1, set), (2, both), (3, "sbar_value(ada, 3, 0);"), (20, both), (23, both), (999, both)];
    let (before, after) =
        ("[32767 ******][ Bob Health: 100% Armor: 50%]68", "[32767 ******][ Bob Health: 100%]71");
    let game = game("", &frames, "");
    assert_eq!(play(&game, ""), [before, before, after, after]);
    assert_eq!(
        play(&game, "--latency 100"),
        ["[][]68", before, &before.replace("68", "71"), after]
    );
}

#[test]
fn enemies_see_a_name_and_allies_and_medics_the_percentages() {
    let frames = [
        (1, "sbar_auto_id(ada, 1); bob.health = 53; bob.armorvalue = 50;"),
        (50, &format!("{SHOW} cvar_set(\"teamplay\", \"1\");")),
        (100, &format!("{SHOW} bob.team = 2;")),
        (150, &format!("{SHOW} ada.sbar_medic = 1; bob.maxarmor = 100; bob.max_health = 200;")),
        (200, SHOW),
    ];
    let seen =
        ["[ Bob]", "[ Bob Health: 53% Armor: 25%]", "[ Bob]", "[ Bob Health: 26% Armor: 50%]"];
    assert_eq!(play(&game("", &frames, ""), ""), seen);
}

#[test]
fn the_ray_reaches_2048_units_from_the_eye_with_the_punch_angle() {
    let sees = |setup: &str| {
        let frames = [(1, &format!("sbar_auto_id(ada, 1); {setup}")[..]), (2, SHOW)];
        play(&game("", &frames, ""), "") == ["[ Bob]"]
    };
    assert!(sees("setorigin(bob, '2063 0 25');"));
    assert!(!sees("setorigin(bob, '2065 0 25');"));
    assert!(!sees("ada.view_ofs = '0 0 40';"));
    assert!(sees("setorigin(bob, '0 -100 25'); ada.punchangle = '0 -90 0';"));
    assert!(!sees("setorigin(bob, '10 300 25'); ada.punchangle = '0 88 0';"), "behind the wall");
}

#[test]
fn the_id_holds_for_a_second_whatever_the_ray_then_hits() {
    // The last sighting is the update in frame 41.
    for away in ["setorigin(bob, '0 -100 25');", "ada.punchangle = '0 80 0';"] {
        let frames = [(1, "sbar_auto_id(ada, 1);"), (50, away), (140, SHOW), (145, SHOW)];
        assert_eq!(play(&game("", &frames, ""), ""), ["[ Bob]", "[]"]);
    }
}

#[test]
fn a_bar_dies_with_its_client() {
    let look = "say(sbar_render(ada, 1)); show(sbar_bytes(ada));";
    let frames = [(1, "sbar_text(ada, 1, \"old\");"), (6, look), (100, look)];
    let game = game("", &frames, "5 1 leave\n7 1 join Eve");
    assert_eq!(play(&game, "--latency 200"), ["[]0", "[]0"]);
}
