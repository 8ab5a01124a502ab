//! `pegasus serve` with real clients. The tests of `pegasus-net` cover the rest in virtual time.

use crate::Scratch;
use crate::darkplaces::{Network, Program};

/// A player who has walked some way finds a corpse. Impulse 25 is a fault.
const GAME: &str = r#"
#include "pegasus:status_bar.qc"
#include "pegasus:loot.qc"
.vector start;
.float welcomed;
void() worldspawn = { loot_load("loot.csv"); loot_reach(1000); };
void() info_player_start = {};
void() PutClientInServer = {
    self.health = 100; self.movetype = MOVETYPE_WALK; self.view_ofs = '0 0 22';
    entity spot = find(world, classname, "info_player_start");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, spot.origin);
    self.start = self.origin; self.angles = spot.angles; self.fixangle = TRUE;
    sbar_text(self, 0, "On foot");
};
void() PlayerPostThink = {
    if (!self.health) return;
    if (!self.welcomed) sprint(self, "Welcome to ", mapname, "\n");
    self.welcomed = TRUE;
    if (self.impulse == 25) error("out of cheese");
    if (self.start == '0 0 0' || vlen(self.origin - self.start) < 150) return;
    self.start = '0 0 0';
    entity corpse = spawn();
    setorigin(corpse, self.origin);
    corpse.deadflag = DEAD_DEAD; corpse.loot_table = "ogre";
    sprint(self, "You walked on ", mapname, "\n");
};
"#;

fn game_folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("game.qc", GAME);
    scratch.write("loot.csv", "table,base_credit,credit_spread,item,rate\nogre,50,0,axe,1");
    for map in ["maps/e1m1.bsp", "maps/e1m2.bsp"] {
        scratch.write(&format!("id1/{map}"), std::fs::read(crate::shared(map)).unwrap());
    }
    scratch
}

fn serve(network: &Network, scratch: &Scratch, flags: &str) -> Program {
    let line = format!("serve --basedir . --map e1m1 --protocol 15 {flags}");
    let mut server = network.start(scratch, env!("CARGO_BIN_EXE_pegasus"), &line);
    server.wait_for("at 127.0.0.1:26000");
    server
}

/// It asks only once it has started up, as the server waits little for a first answer.
fn connect(network: &Network, scratch: &Scratch) -> Program {
    let mut client = network.darkplaces(scratch, "+name Ada");
    client.enter("echo started");
    client.wait_for("started");
    client.enter("connect 127.0.0.1");
    client
}

#[test]
fn a_demo_shows_the_modules() {
    let scratch = Scratch::new();
    scratch.ok("run --bots 2 --frames 200 --demo barn.dem");
    let demo = scratch.read("barn.dem");
    assert!(demo.contains("\n\nHealth 100\0") && demo.contains("Bot2 joined\n\0"));
}

#[test]
#[ignore = "needs ../shared, and Debian's darkplaces and qstat"]
fn darkplaces_plays_a_game_that_run_repeats_up_to_its_fault() {
    let (scratch, network) = (game_folder(), Network::new());
    let flags =
        "game.qc --timeout 120 --seed 7 --set hostname=Stable --record game.txt --state a.tsv";
    let mut server = serve(&network, &scratch, flags);
    let mut client = connect(&network, &scratch);
    client.wait_for("Welcome to e1m1");
    client.enter("+forward");
    client.wait_for("You walked on e1m1");
    for (keys, answer) in
        [("impulse 10", "Ada looted 50"), ("impulse 1", "Ada took axe"), ("say hi", "Ada: hi")]
    {
        client.enter(keys);
        client.wait_for(answer);
    }

    let browser = "-R -P -retry 30 -qs 127.0.0.1:26000";
    let (_, listing) = network.start(&scratch, "quakestat", browser).finish();
    for part in ["Stable", "e1m1", "1/8", "Ada", "skill=1"] {
        assert!(listing.contains(part), "no `{part}` in\n{listing}");
    }

    server.enter("changelevel e1m2");
    client.wait_for("Welcome to e1m2");
    client.wait_for("You walked on e1m2");
    client.enter("impulse 25");
    client.wait_for("The server has failed");
    assert!(client.output.contains("out of cheese") && !client.output.contains("Illegible"));
    let (status, output) = server.finish();
    assert_eq!(status, Some(1), "{output}");

    let replay =
        scratch.pegasus("run game.qc --basedir . --map e1m1 --input game.txt --state b.tsv");
    let fault = replay.stderr.lines().find(|line| line.contains("out of cheese")).unwrap();
    assert!(output.contains(fault), "no `{fault}` in\n{output}");
    assert!(scratch.read("a.tsv") == scratch.read("b.tsv"));
}

#[test]
#[ignore = "needs ../shared and Debian's darkplaces"]
fn darkplaces_joins_the_demo_beside_bots_and_hears_why_it_ends() {
    let (scratch, network) = (game_folder(), Network::new());
    let mut server = serve(&network, &scratch, "--bots 2 --record game.txt --state a.tsv");
    server.wait_for("Bot2 joined");
    let mut client = connect(&network, &scratch);
    server.wait_for("Ada (#1) joined");
    client.enter("say hi");
    client.wait_for("Ada: hi");
    server.enter("kick Bot1");
    client.wait_for("Bot1 left (kicked)");
    server.enter("quit");
    client.wait_for("The server has stopped");
    assert_eq!(server.finish().0, Some(0));
    scratch.ok("run --basedir . --map e1m1 --input game.txt --state b.tsv");
    assert!(scratch.read("a.tsv") == scratch.read("b.tsv"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_demo_has_a_spawn_function_for_all_that_ids_maps_hold() {
    let scratch = Scratch::new();
    scratch.ok("run --map shared/maps --bots 2 --frames 300 --json runs.json");
    let runs = scratch.read("runs.json");
    assert!(runs.contains("progs/soldier.mdl") && !runs.contains("no spawn function"));
}

#[test]
fn a_map_that_clients_cannot_load_is_refused_with_the_cure() {
    let scratch = Scratch::new();
    scratch.ok("new mymod");
    scratch.refused("serve", &["--basedir QUAKE --map e1m1"]);
    scratch.refused("serve --map mymod/maps/start.map", &["start.map", "qbsp"]);
    scratch.refused("serve mymod --map start --listen 127.0.0.1:0", &["maps/start.bsp", "qbsp"]);
    assert_eq!(scratch.pegasus("serve --map e1m1 --bots 16").status, 2);
}

#[test]
fn a_recording_brings_the_flags_that_the_user_leaves_out() {
    let scratch = Scratch::new();
    let flags = "# flag --clients=3\r\n# flag --frames=5\r\n# flag --json=stolen.json\r\n";
    scratch.write(
        "game.txt",
        format!("\u{feff}# Recorded by pegasus serve.\r\n1 3 join A\r\n{flags}"),
    );
    assert!(scratch.ok("run --input game.txt").stderr.contains(": 5 frames"));
    assert!(scratch.ok("run --input=game.txt --frames 2").stderr.contains(": 2 frames"));
    assert!(!scratch.path("stolen.json").exists());
}
