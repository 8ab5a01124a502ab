//! `run --demo`.

use crate::darkplaces::Network;
use crate::{Scratch, shared};
use pegasus_protocol::{Protocol, ServerMessage, decode, demo};

/// The messages of each block.
fn blocks(scratch: &Scratch, name: &str) -> Vec<Vec<ServerMessage>> {
    let (file, mut protocol) = (std::fs::read(scratch.path(name)).unwrap(), Protocol::default());
    let blocks = demo::blocks(&file).unwrap();
    blocks.iter().map(|block| decode(block.payload, &mut protocol).unwrap()).collect()
}

fn frames(blocks: &[Vec<ServerMessage>]) -> usize {
    let is_update = |message: &_| matches!(message, ServerMessage::Update(_));
    blocks.iter().filter(|block| block.iter().any(is_update)).count()
}

#[test]
fn a_demo_holds_every_frame_and_changes_nothing() {
    let scratch = Scratch::new();
    let run = "run --bots 2 --frames 300 --state state --events events";
    scratch.ok(run);
    let plain = [scratch.read("state"), scratch.read("events")];
    for number in [15, 666, 999] {
        let notes = scratch.ok(&format!("{run} --demo a.dem --demo-client 2 --protocol {number}"));
        assert!(plain == [scratch.read("state"), scratch.read("events")]);
        assert!(notes.stderr.contains("maps/barn.bsp"), "{}", notes.stderr);
        let blocks = blocks(&scratch, "a.dem");
        let ServerMessage::ServerInfo(info) = &blocks[0][1] else { panic!("{:?}", blocks[0]) };
        assert_eq!(info.protocol.number(), number);
        assert!(blocks[0].contains(&ServerMessage::SetView(2)));
        // The second bot joins after a second.
        assert_eq!(frames(&blocks), 300 - 72);
        assert_eq!(blocks.last().unwrap(), &[ServerMessage::Disconnect]);
    }
}

#[test]
fn a_demo_ends_when_its_client_leaves_or_the_mod_faults() {
    let scratch = Scratch::new();
    scratch.write(
        "mod.qc",
        r#"void() worldspawn = {}; void() ClientKill = { error("no"); };
        void() PutClientInServer = { self.health = 1; };"#,
    );
    scratch.write("leave", "3 1 join A\n8 1 leave\n9 1 join B");
    scratch.write("fault", "3 1 join A\n8 1 kill");
    scratch.ok("run mod.qc --frames 20 --input leave --demo leave.dem");
    scratch.refused("run mod.qc --frames 20 --input fault --demo fault.dem", &["frame 8"]);
    for blocks in ["leave.dem", "fault.dem"].map(|name| blocks(&scratch, name)) {
        assert_eq!(frames(&blocks), 5);
        assert_eq!(blocks.last().unwrap(), &[ServerMessage::Disconnect]);
    }
}

#[test]
fn a_saved_game_goes_on_in_a_demo() {
    let scratch = Scratch::new();
    scratch.write("input", "1 1 join A").ok("run --frames 50 --input input --save a.sav");
    scratch.ok("run --frames 10 --load a.sav --demo a.dem");
    let blocks = blocks(&scratch, "a.dem");
    assert!(blocks[2].contains(&ServerMessage::UpdateName { slot: 0, name: b"A".to_vec() }));
    assert_eq!(frames(&blocks), 10);
}

#[test]
fn a_demo_needs_a_player() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--demo a.dem --bots 1 --demo-client 2", "the last slot is 1"),
        ("--demo a.dem --bots 1 --protocol 28", "15, 666 or 999"),
        ("--demo a.dem --bots 1 --seed 1,2", "a single map and seed"),
    ] {
        let outcome = scratch.pegasus(&format!("run --frames 5 {flags}"));
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{flags}: {outcome:?}");
    }
    scratch.refused("run --frames 5 --demo a.dem", &["client 1 never joined", "--bots"]);
    assert!(!scratch.path("a.dem").exists());
}

#[test]
fn what_real_clients_would_lose_or_choke_on_is_noted_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("input", "1 1 join A").write(
        "mod.qc",
        r#"void() worldspawn = {};
        void() ClientConnect = { sprint(self, "early"); };
        void() PlayerPreThink = { sprint(self, "in time"); };
        void() PlayerPostThink = { WriteByte(MSG_BROADCAST, 23); };"#,
    );
    let notes =
        scratch.ok("run mod.qc --frames 1 --input input --events events --demo a.dem").stderr;
    for part in ["ClientConnect at mod.qc:2", "is cut short (PlayerPostThink at mod.qc:4)"] {
        assert!(notes.contains(part), "no {part} in\n{notes}");
    }
    let (events, demo) = (scratch.read("events"), scratch.read("a.dem"));
    assert!(events.contains(r#"{"lost":true,"text":"early"}"#), "{events}");
    assert!(events.contains(r#"{"text":"in time"}"#), "{events}");
    assert!(demo.contains("in time") && !demo.contains("early"));
}

#[test]
#[ignore = "needs ../shared and Debian's darkplaces"]
fn darkplaces_plays_a_demo_to_its_last_frame() {
    let scratch = Scratch::new();
    scratch.write("id1/maps/e1m1.bsp", std::fs::read(shared("maps/e1m1.bsp")).unwrap());
    scratch.write("input", "1 1 join A\n2 1 move 200 0 0\n500 1 command say the last frame");
    scratch.ok("run shared/conformance/mods/radio --map id1/maps/e1m1.bsp --frames 500 \
        --input input --bots 1 --protocol 15 --demo id1/run.dem");
    let network = Network::new();
    let (status, output) = network.darkplaces(&scratch, "-benchmark run.dem").finish();
    // It counts a frame for each block, but for the signon, the first two after it, and the last.
    let frames = format!("{} frames", blocks(&scratch, "id1/run.dem").len() - 6);
    assert_eq!(status, Some(0), "{output}");
    assert!(output.contains(&frames) && output.contains("the last frame"), "{frames}\n{output}");
}
