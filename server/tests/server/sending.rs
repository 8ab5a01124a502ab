//! What clients are sent: typed messages, signons, datagrams, and the notes on what goes wrong.

use crate::{PLAYER, act, hall, new_server, start};
use pegasus_bsp::Sketch;
use pegasus_protocol::{Protocol, ServerMessage as Sent, TempEntity, Write, decode, encode};
use pegasus_server::{Action, Connection, Destination, Message, Options, Packet, Server, Signon};
use pegasus_vm::Entity;
use serde_json::json;

const OTHER: Entity = Entity(2);

/// A started server with two slots that transmits.
fn transmitting(source: &str, protocol: Protocol) -> Server {
    let mut options = Options::default();
    options.clients = 2;
    let mut server = new_server(source, &hall(), options).unwrap();
    server.transmit(protocol);
    server.start().unwrap();
    server
}

fn join() -> [Action; 1] {
    [Action::Join(b"Tester".to_vec())]
}

fn command(text: &str) -> Action {
    Action::Command(text.into())
}

/// What a client reads from the packets of one kind.
fn read(packets: &[Packet], reliable: bool, mut protocol: Protocol) -> Vec<Sent> {
    let packets = packets.iter().filter(|packet| packet.reliable == reliable);
    packets.flat_map(|it| decode(&encode(&it.messages, protocol), &mut protocol).unwrap()).collect()
}

fn reliable(server: &mut Server) -> Vec<Sent> {
    read(&server.take_packets(PLAYER), true, server.protocol().unwrap())
}

fn stages(messages: &[Sent]) -> Vec<u8> {
    let stage = |message: &Sent| if let Sent::SignonNum(n) = *message { Some(n) } else { None };
    messages.iter().filter_map(stage).collect()
}

fn notes(server: &Server, topic: &str) -> Vec<String> {
    let notes = server.output.notes.keys().filter(|note| note.topic.contains(topic));
    notes.map(|note| note.subject.clone()).collect()
}

#[test]
fn writes_keep_their_kinds_and_make_one_event() {
    let mut options = Options::default();
    (options.events, options.messages) = (true, true);
    let source = "void() PlayerPreThink = {
        WriteByte(0, 23); WriteChar(0, 3); WriteCoord(0, 1.5); WriteShort(0, 8); WriteEntity(0, self);
    };";
    let mut server = new_server(source, &hall(), options).unwrap();
    server.start().unwrap();
    act(&mut server, join());
    let writes =
        [Write::Byte(23), Write::Char(3), Write::Coord(1.5), Write::Short(8), Write::Entity(1)];
    assert_eq!(
        server.output.messages,
        writes.map(|it| (Destination::Broadcast, Message::Write(it)))
    );
    let data = json!({ "channel": "broadcast", "values": [23, 3, 1.5, 8, 1], "bytes": 8 });
    assert_eq!(server.output.events.last().unwrap().data, data);
    assert_eq!((server.usage().broadcast_bytes, notes(&server, "malformed")), (8, Vec::new()));
}

#[test]
fn a_malformed_message_is_noted_where_it_begins() {
    let place = "WriteCoord(0, 1); WriteCoord(0, 2); WriteCoord(0, 3);";
    let (gunshot, flat) =
        ("WriteByte(0, 23); WriteByte(0, 2);", "WriteCoord(0, 4); WriteCoord(0, 5);");
    let cases = [
        (format!("{gunshot} {flat}"), "message 23 to MSG_BROADCAST is cut short"),
        (format!("{gunshot} {flat} good();"), "23 to MSG_BROADCAST has too few or too many values"),
        (format!("{gunshot} {flat} {flat}"), "23 to MSG_BROADCAST has too few or too many values"),
        (format!("{gunshot} particle('0 0 0', '0 0 0', 0, 1); {place}"), "is cut short"),
        ("WriteByte(2, 99);".into(), "99 to MSG_ALL is illegible: there is no message 99"),
        ("WriteByte(2, 3); WriteByte(2, 40); WriteLong(2, 0);".into(), "sets stat 40"),
        (
            r#"msg_entity = self; WriteByte(1, 26); bprint("x"); WriteString(1, "");"#.into(),
            "short",
        ),
        ("for (local float i = 0; i < 70000; i++) WriteByte(2, 1);".into(), "over 64000 bytes"),
    ];
    for (bad, cause) in cases {
        let source = format!(
            "void() good = {{ {gunshot} {place} }};
            void() bad = {{ {bad} }};
            void() PlayerPreThink = {{ good(); bad(); }};"
        );
        let mut server = start(&source, &hall(), 72.0);
        act(&mut server, join());
        let notes = notes(&server, "malformed");
        assert!(notes.iter().any(|note| note.contains(cause)), "{bad}: {notes:?}");
        assert!(notes.iter().all(|note| note.contains("(bad at ")), "{bad}: {notes:?}");
    }
}

#[test]
fn a_short_stands_for_a_coordinate_only_until_protocol_999() {
    let source = "void() PlayerPreThink = {
        WriteByte(0, 23); WriteByte(0, 2); WriteShort(0, 8); WriteShort(0, 16); WriteShort(0, 24);
    };";
    let mut server = transmitting(source, Protocol::FITZQUAKE);
    server.connect(PLAYER, Connection::LOCAL);
    act(&mut server, join());
    let datagram = read(&server.take_packets(PLAYER), false, Protocol::FITZQUAKE);
    let gunshot = TempEntity::Point { kind: 2, origin: [1.0, 2.0, 3.0].into() };
    assert_eq!(datagram.last(), Some(&Sent::TempEntity(gunshot)));
    assert_eq!(notes(&server, "malformed").len(), 0);

    let mut server = transmitting(source, Protocol::RMQ);
    act(&mut server, join());
    assert_eq!(notes(&server, "malformed").len(), 1);
}

#[test]
fn a_remote_client_gets_each_stage_once_it_has_answered_the_last() {
    let source = r#"void() PlayerPreThink = { if (!self.frags++) sprint(self, "welcome"); };"#;
    let mut server = transmitting(source, Protocol::NETQUAKE);
    server.connect(PLAYER, Connection::remote(1024));
    assert_eq!(stages(&reliable(&mut server)), [1]);
    act(&mut server, []);
    assert!(!server.answer_signon(PLAYER, Signon::Spawn));
    assert_eq!(server.take_packets(PLAYER), []);
    assert!(server.answer_signon(PLAYER, Signon::Prespawn));
    assert_eq!(stages(&reliable(&mut server)), [2]);
    assert!(server.answer_signon(PLAYER, Signon::Spawn));
    act(&mut server, join());
    assert_eq!(stages(&reliable(&mut server)), [3]);
    act(&mut server, []);
    assert_eq!(server.take_packets(PLAYER), []);
    assert!(server.answer_signon(PLAYER, Signon::Begin));
    assert!(reliable(&mut server).contains(&Sent::Print(b"welcome".to_vec())));
    act(&mut server, []);
    assert!(!server.take_packets(PLAYER)[0].reliable);
    act(&mut server, [Action::Leave]);
    assert_eq!(reliable(&mut server), [Sent::Disconnect]);
}

#[test]
fn after_a_change_of_level_a_remote_client_signs_on_again_while_the_game_goes_on() {
    let source = r#"void() ClientKill = { localcmd("restart\n"); };"#;
    let mut server = transmitting(source, Protocol::FITZQUAKE);
    server.connect(PLAYER, Connection::remote(1400));
    let answers = [Signon::Prespawn, Signon::Spawn, Signon::Begin];
    assert!(answers.iter().all(|&answer| server.answer_signon(PLAYER, answer)));
    act(&mut server, join());
    // The second change comes while it is still signing on after the first.
    for _ in 0..2 {
        act(&mut server, [command("kill")]);
        server.take_packets(PLAYER);
        act(&mut server, []);
        let sent = reliable(&mut server);
        assert_eq!((&sent[0], stages(&sent)), (&Sent::StuffText(b"reconnect\n".into()), vec![1]));
        assert!(server.is_client(PLAYER));
    }
    for (answer, stage) in answers.into_iter().zip([&[2][..], &[3], &[]]) {
        assert!(server.answer_signon(PLAYER, answer));
        assert_eq!(stages(&reliable(&mut server)), stage);
    }
}

#[test]
fn packets_keep_within_what_a_client_reads() {
    let source = r#"void() StartFrame = {
        if (time > 1) return;
        precache_model("progs/a.mdl");
        for (local float i = 0; i < 900; i++) setmodel(spawn(), "progs/a.mdl");
        for (local entity e = nextent(world); e; e = nextent(e)) setorigin(e, '0 0 99');
    };"#;
    let mut server = transmitting(source, Protocol::NETQUAKE);
    server.connect(PLAYER, Connection::remote(1024));
    for answer in [Signon::Prespawn, Signon::Spawn, Signon::Begin] {
        server.answer_signon(PLAYER, answer);
    }
    act(&mut server, join());
    let packets = server.take_packets(PLAYER);
    for packet in &packets {
        let size = encode(&packet.messages, Protocol::NETQUAKE).len();
        assert!(size <= if packet.reliable { 8000 } else { 1024 }, "{size}");
    }
    let signon = read(&packets, true, Protocol::NETQUAKE);
    assert_eq!(signon.iter().filter(|it| matches!(it, Sent::SpawnBaseline(..))).count(), 903);
    assert!(server.datagram_bytes(PLAYER) > 1800);
    assert_eq!(notes(&server, "too much"), ["more entities and effects than fit in a datagram"]);
}

#[test]
fn a_level_that_outgrows_its_protocol_is_told_which_it_needs() {
    let source = "string(float n) name = { return ftos(n + 1000); };
        void() thing = { for (local float i = 0; i < 300; i++) precache_sound(name(i)); };";
    let level =
        Sketch::new().room([0.; 3], [5000., 99., 99.]).entity(&[("classname", "thing")], []);
    for (protocol, needs) in [
        (Protocol::NETQUAKE, &["999", "666"][..]),
        (Protocol::FITZQUAKE, &["999"]),
        (Protocol::RMQ, &[]),
    ] {
        let mut server = new_server(source, &level, Options::default()).unwrap();
        server.transmit(protocol);
        server.connect(PLAYER, Connection::remote(1400));
        server.start().unwrap();
        let Sent::ServerInfo(info) = &reliable(&mut server)[1] else { panic!("no description") };
        assert_eq!(info.sounds.len(), if protocol.is_extended() { 300 } else { 255 });
        let notes = notes(&server, "too much");
        assert_eq!(Vec::from_iter(notes.iter().filter_map(|note| note.rsplit(' ').next())), needs);
    }
}

#[test]
fn a_client_that_never_answers_is_cut_off_before_it_fills_the_memory() {
    let source = r#"void() PlayerPreThink = {
        for (local float i = 0; i < 10000; i++) sprint(self, "again and again");
    };"#;
    let mut server = transmitting(source, Protocol::NETQUAKE);
    server.connect(PLAYER, Connection::remote(1024));
    act(&mut server, join());
    let mut sent = Vec::new();
    for _ in 0..20 {
        sent.extend(reliable(&mut server));
        act(&mut server, []);
    }
    assert_eq!(sent[sent.len() - 2..], [Sent::SignonNum(1), Sent::Disconnect]);
}

#[test]
fn names_colours_chat_and_rules_reach_the_others() {
    let source =
        r#"void() ClientKill = { cvar_set("sv_gravity", "100"); cvar_set("temp1", "1"); };"#;
    let mut server = transmitting(source, Protocol::FITZQUAKE);
    server.connect(PLAYER, Connection::LOCAL);
    server.frame(&[PLAYER, OTHER].map(|client| (client, Action::Join(b"A".to_vec())))).unwrap();
    server.take_packets(PLAYER);
    let typed = ["name Bo", "color 4 12", "say hi", "kill"];
    server.frame(&typed.map(|text| (OTHER, command(text)))).unwrap();
    let expected = [
        Sent::Print(b"\x01Bo: hi\n".to_vec()),
        Sent::Print(b"\"sv_gravity\" changed to \"100\"\n".to_vec()),
        Sent::UpdateName { slot: 1, name: b"Bo".to_vec() },
        Sent::UpdateColors { slot: 1, colours: 0x4c },
    ];
    assert_eq!(reliable(&mut server), expected);
}

#[test]
fn a_restored_game_sends_the_same_packets() {
    let source = r#"void() PlayerPreThink = {
        self.frags += random() < 0.3; self.effects = 2; lightstyle(1, ftos(self.frags));
        if (random() < 0.05) localcmd("restart\n");
    };"#;
    let mut server = transmitting(source, Protocol::RMQ);
    server.connect(PLAYER, Connection::LOCAL);
    act(&mut server, join());
    let snapshot = server.snapshot().unwrap();
    let play = |server: &mut Server| {
        let frame = |_| (server.take_packets(PLAYER), act(server, [])).0;
        (0..100).flat_map(frame).collect::<Vec<_>>()
    };
    let first = play(&mut server);
    assert!(stages(&read(&first, true, Protocol::RMQ)).len() > 3, "the level never changed");
    server.restore(&snapshot).unwrap();
    assert_eq!(play(&mut server), first);
}
