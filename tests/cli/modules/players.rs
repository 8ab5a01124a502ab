use super::{RUN, events, game, play};
use serde_json::json;

const MOD: &str = r#"
    void() ClientConnect = { players_register(self, self.netname); };
    void() ClientDisconnect = { players_drop(self, PLAYERS_CLOSED); say(self.netname); dprint("\n"); };
    void(entity viewer) list = {
        local float i = 0;
        for (i = 0; i < players_count(viewer); i = i + 1) say(players_name(viewer, i));
        dprint(" ");
        for (i = 0; players_notice(viewer, i) != ""; i = i + 1) say(players_notice(viewer, i));
    };"#;

#[test]
fn scripts_rename_kick_and_time_out() {
    let script = "10 3 join Cy\n50 2 rename Big Bob\n60 1 rename Grue\n100 3 kick\n110 2 silent";
    let frames = [
        (1, "players_filter(\"grue\"); players_timeout(5);"),
        (90, "list(cy);"),
        (200, "list(ada);"),
        (900, "list(ada);"),
    ];
    let game = game(MOD, &frames, script);
    let seen = [
        "[Ada][Big Bob][Cy] [Bob is now Big Bob]",
        "[Cy]",
        "[Ada][Big Bob] [Bob joined][Cy joined][Bob is now Big Bob][The name Grue was refused][Cy left (kicked)]",
        "[Big Bob]",
        "[Ada] [Big Bob left (timed out)]",
    ];
    assert_eq!(play(&game, "--latency 100 --events events.jsonl"), seen);
    let views = events(&game, "module_view", 1);
    assert_eq!(
        views.last().unwrap(),
        &json!({ "players": ["Ada"], "feed": ["Big Bob left (timed out)"] })
    );
}

#[test]
fn a_mod_drops_a_client_and_may_still_ask_about_it() {
    let drop =
        "players_drop(bob, PLAYERS_TIMED_OUT); show(players_register(bob, \"Bob\")); list(bob);";
    let game = game(MOD, &[(5, drop), (6, "list(ada);")], "");
    assert_eq!(play(&game, ""), ["[Bob]", "0", "[Ada] [Bob joined][Bob left (timed out)]"]);
}

#[test]
fn a_silent_client_lasts_30_seconds_and_can_speak_again() {
    let game = game(MOD, &[], "1 1 silent\n1 2 silent\n2900 2 silent 0");
    assert_eq!(game.ok(&format!("{RUN} --frames 2990")).stdout, "");
    assert_eq!(game.ok(&format!("{RUN} --frames 3010")).stdout, "[Ada]\n");
}

#[test]
fn a_client_dropped_as_it_connects_is_never_put_in_the_level() {
    let bouncer =
        "void() ClientConnect = { if (self == bob) players_drop(self, PLAYERS_KICKED); };";
    assert_eq!(
        play(&game(bouncer, &[(2, "show(ada.health); show(bob.health);")], ""), ""),
        ["100 0"]
    );
}
