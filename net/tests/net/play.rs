//! Joining, playing and leaving.

use crate::client::Client;
use crate::rig::{Rig, Setup, server};
use glam::Vec3;
use pegasus_lab::Session;
use pegasus_protocol::control::{Reply, Request};
use pegasus_protocol::{ClientMessage, Protocol, ServerMessage};
use pegasus_server::{Script, Server};

#[test]
fn a_client_joins_walks_and_follows_a_change_of_level_in_each_protocol() {
    for protocol in [Protocol::NETQUAKE, Protocol::FITZQUAKE, Protocol::RMQ] {
        let mut rig = Rig::new(Setup { protocol, ..Setup::default() }).with(&["Ada"]);
        rig.until(|rig| rig.clients[0].has_read("Welcome to team 12"));
        (rig.clients[0].keys.wish, rig.clients[0].keys.angles) = ([400, 0, 0], Vec3::Y * 90.0);
        rig.until(|rig| rig.player(0).origin.y > 0.0);
        assert!(rig.player(0).origin.x.abs() < 0.01);

        rig.console("changelevel room");
        rig.until(|rig| rig.clients[0].levels == 2);
        assert!(rig.player(0).origin.y < -340.0, "it ran on while it loaded");
        rig.until(|rig| rig.clients[0].is_playing() && rig.player(0).origin.y > 0.0);
        assert_eq!(rig.clients[0].prints.iter().filter(|it| it.contains("Welcome")).count(), 2);
    }
}

#[test]
fn a_change_of_level_may_come_at_any_moment_of_the_signon() {
    for frames in 0..16 {
        let mut rig = Rig::new(Setup::default());
        rig.add("Ada");
        (0..frames).for_each(|_| rig.frame());
        rig.console("restart");
        rig.wait(1.0);
        assert!(rig.clients[0].is_playing() && rig.server().clients().count() == 1, "{frames}");
    }
}

#[test]
fn others_learn_of_chat_names_and_colours() {
    for without_modules in [false, true] {
        let mut rig = Rig::new(Setup { without_modules, ..Setup::default() }).with(&["Ada", "Bob"]);
        for command in ["say it's (nearly) time", "name \"Eve;quit\"", "color 2 3"] {
            rig.clients[0].command(command);
        }
        rig.console("say hello");
        rig.wait(0.5);
        let bob = &rig.clients[1];
        assert!(bob.has_read("Ada: it's (nearly) time") && bob.has_read("<UNNAMED> hello"));
        assert!(
            bob.heard.contains(&ServerMessage::UpdateName { slot: 0, name: b"Evequit".into() })
        );
        assert!(bob.heard.contains(&ServerMessage::UpdateColors { slot: 0, colours: 0x23 }));
        assert_eq!(bob.has_read("Ada is now Evequit"), !without_modules);
    }
}

#[test]
fn the_feed_tells_how_each_player_left() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob", "Cy", "Di", "Ed"]);
    rig.clients[1].send_datagram(ClientMessage::Disconnect);
    rig.console("kick cy");
    rig.clients[3].is_mute = true;
    rig.clients[4].keys.impulse = 26;
    rig.wait(29.0);
    assert_eq!(rig.server().clients().count(), 2);
    rig.wait(2.0);
    let feed = ["Bob left (closed by the client)", "Cy left (kicked)", "Di left (timed out)"];
    for line in feed.into_iter().chain(["Bob joined", "Ed left"]) {
        assert!(rig.clients[0].has_read(line), "no `{line}`");
    }
    assert!(rig.clients[2].has_read("You were kicked"));
    assert!(rig.clients[2..].iter().all(|client| client.is_dropped));
    assert_eq!(rig.with(&["Flo"]).server().client_name(pegasus_vm::Entity(2)), b"Flo");
}

#[test]
fn a_client_that_starts_again_gets_a_new_seat() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada"]);
    rig.clients[0].is_mute = true;
    rig.wait(3.0);
    rig.clients.push(Client::new("Ada", rig.clients[0].address));
    rig.until(|rig| rig.clients[1].is_playing());
    assert_eq!(rig.server().clients().count(), 1);
}

#[test]
fn bots_keep_their_slots_and_a_browser_lists_everybody() {
    let mut rig = Rig::new(Setup { bots: 15, ..Setup::default() }).with(&["Ada"]);
    rig.add("Bob");
    rig.until(|rig| rig.server().clients().count() == 16);
    assert_eq!(rig.clients[1].replies[0], Reply::Reject(b"Server is full.\n".into()));

    let rule = |previous: &str| Request::RuleInfo(previous.into());
    let queries = [Request::ServerInfo, Request::PlayerInfo(0), rule("skill"), rule("timelimit")];
    rig.clients[0].outbox.extend(queries.iter().map(Request::encode));
    rig.wait(0.1);
    let [_, server, player, rule, end] = &rig.clients[0].replies[..] else { panic!() };
    assert!(
        matches!(server, Reply::ServerInfo { map, players: 16, slots: 16, .. } if map == b"room")
    );
    assert!(matches!(player, Reply::PlayerInfo { name, colours: 0x4b, .. } if name == b"Ada"));
    assert_eq!(*rule, Reply::RuleInfo(Some((b"sv_friction".into(), b"4".into()))));
    assert_eq!(*end, Reply::RuleInfo(None));
}

#[test]
fn the_console_shows_and_sets_cvars_and_refuses_a_map_that_clients_lack() {
    let mut rig = Rig::new(Setup::default());
    rig.console("sv_gravity 100");
    rig.wait(0.1);
    for line in ["sv_gravity", "changelevel nowhere", "kick #3"] {
        rig.console(line);
    }
    assert_eq!(rig.host.log[0], "sv_gravity is \"100\"");
    assert!(rig.host.log[1].contains("maps/nowhere.bsp") && rig.host.log[1].contains("qbsp"));
    assert!(rig.host.log[2].contains("no player `#3`"));
    assert!(rig.host.command(&rig.session.server, b"quit\r\n", rig.now).is_break());
}

#[test]
fn a_recording_replays_to_the_same_state() {
    let setup = Setup { bots: 2, bad_network: true, ..Setup::default() };
    let mut rig = Rig::new(setup);
    let state = |server: &Server| -> Vec<_> {
        let words = server.entities().map(|entity| server.vm.entity_words(entity).to_vec());
        let names = server.clients().map(|client| server.client_name(client).to_vec());
        words.map(|words| (words, Vec::new())).chain(names.map(|it| (Vec::new(), it))).collect()
    };
    let commands: [&[u8]; 6] = [
        b"say \"a  #b\" \\x41 \"",
        b"name \"\xe1 #\\ \"",
        b"name \" x\"",
        b"color 1",
        b"kill",
        b"",
    ];
    let (mut random, mut states) = (fastrand::Rng::with_seed(2), Vec::new());
    for frame in 0..3000 {
        match frame {
            0 | 100 | 200 | 2000 => rig.add("A \u{e9}"),
            700 => rig.console("sv_gravity \"300\""),
            1200 => rig.console("changelevel room"),
            1800 => rig.console("kick #2"),
            _ => {}
        }
        for client in rig.clients.iter_mut().filter(|it| it.is_playing()) {
            match random.u8(..60) {
                0 => client.keys.wish = [0; 3].map(|_| random.i16(-100..100)),
                1 => client.keys.angles = Vec3::new(random.f32(), 360.0 * random.f32(), 0.0),
                2 => (client.keys.attack, client.keys.jump) = (random.bool(), random.bool()),
                3..6 => client.keys.impulse = random.choice([1, 2, 10, 20, 27]).unwrap(),
                6 => client.command(random.choice(commands).unwrap()),
                _ => {}
            }
        }
        rig.frame();
        states.push(state(rig.server()));
    }
    for verb in ["connect", "escaped", "console", "kick", "rename", "open", "take ", "takeall"] {
        assert!(rig.script.contains(verb), "nobody used `{verb}`");
    }

    let again = server(setup);
    let script = Script::parse(rig.script.as_bytes(), &again).unwrap();
    let mut replay = Session::new(again, script).with_bots(2);
    replay.start().unwrap();
    for expected in states {
        let frame = replay.step().unwrap().number;
        assert!(state(&replay.server) == expected, "frame {frame} differs");
    }
    assert_eq!(replay.server.save(), rig.server().save());
}
