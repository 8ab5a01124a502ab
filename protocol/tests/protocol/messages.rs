//! A server's messages, and the demos that hold them.

use glam::{Vec3, vec3};
use pegasus_protocol::ServerMessage as Message;
use pegasus_protocol::demo::{self, Block};
use pegasus_protocol::{
    Angles, ClientData, EntityState, LocalSound, Protocol, ServerInfo, Sound, StaticSound,
    TempEntity, Update, Write, decode, encode,
};

const PROTOCOLS: [Protocol; 3] = [Protocol::NETQUAKE, Protocol::FITZQUAKE, Protocol::RMQ];
const PLACE: Vec3 = vec3(1.0, -2.5, 300.125);

/// A message of each shape, as large as the protocol allows, with values that it sends exactly.
fn samples(protocol: Protocol) -> Vec<Message> {
    let extended = protocol.is_extended();
    let (number, alpha) = if extended { (0x1234, Some(9)) } else { (0x34, None) };
    let text = || b"text".to_vec();
    let angles = vec3(45.0, -90.0, 0.0);
    let plain = EntityState { origin: PLACE, angles, skin: 2, ..EntityState::default() };
    let state = EntityState { model: number, frame: number, alpha: alpha.unwrap_or(0), ..plain };
    vec![
        Message::ServerInfo(ServerInfo {
            protocol,
            max_clients: 4,
            deathmatch: true,
            title: text(),
            models: vec![text(), text()],
            sounds: Vec::new(),
        }),
        Message::SpawnStatic(state),
        Message::SpawnBaseline(700, state),
        Message::SpawnStaticSound(StaticSound {
            origin: PLACE,
            sound: number,
            volume: 1,
            attenuation: 2,
        }),
        Message::Sound(Sound {
            entity: number * 2,
            channel: 7,
            sound: number,
            volume: 3,
            attenuation: Some(0),
            origin: PLACE,
        }),
        Message::LocalSound(LocalSound(number)),
        Message::Update(Update {
            entity: 300,
            model: Some(number),
            frame: Some(number + 1),
            effects: Some(4),
            origin: [Some(1.0), None, Some(-8.0)],
            angles: [None, Some(90.0), Some(-45.0)],
            alpha,
            scale: alpha.map(|_| 32),
            steps: true,
            ..Update::default()
        }),
        Message::ClientData(ClientData {
            view_height: Some(-8),
            punch: [Some(-2), None, None],
            velocity: [Some(0), Some(20), None],
            items: 1 << 31 | 1,
            in_water: true,
            weapon_frame: Some(number),
            armor: Some(number + 1),
            weapon_model: Some(number + 2),
            health: -40,
            ammo: [number, 1, number, 2, 3],
            weapon_alpha: alpha,
            ..ClientData::default()
        }),
        Message::TempEntity(TempEntity::Point { kind: 3, origin: PLACE }),
        Message::TempEntity(TempEntity::Beam { kind: 6, entity: 1, start: PLACE, end: -PLACE }),
        Message::TempEntity(TempEntity::ColouredExplosion { origin: PLACE, colour: 1, colours: 2 }),
        Message::Particle { origin: PLACE, direction: [-128, 0, 127], count: 20, colour: 73 },
        Message::SetAngle(Angles(angles)),
        Message::LightStyle { style: 63, pattern: text() },
        Message::Fog { density: 1, colour: [2, 3, 4], fade: 500 },
        Message::Time(1.25),
        Message::Disconnect,
    ]
}

fn demo_of(protocol: Protocol) -> Vec<u8> {
    let block = |some| Block { view: PLACE, payload: &encode(some, protocol) }.to_bytes();
    demo::HEADER.iter().copied().chain(samples(protocol).chunks(3).flat_map(block)).collect()
}

fn messages_in(file: &[u8]) -> pegasus_protocol::Result<Vec<Message>> {
    let (mut protocol, mut messages) = (Protocol::default(), Vec::new());
    for block in demo::blocks(file)? {
        messages.extend(decode(block.payload, &mut protocol)?);
    }
    Ok(messages)
}

#[test]
fn a_demo_reads_back_in_the_protocol_that_it_names() {
    for protocol in PROTOCOLS {
        assert_eq!(messages_in(&demo_of(protocol)), Ok(samples(protocol)));
    }
}

#[test]
fn sizes_are_those_of_the_encoding() {
    for protocol in PROTOCOLS {
        for message in samples(protocol) {
            assert_eq!(message.size(protocol), encode(&[message], protocol).len());
        }
    }
}

#[test]
fn coordinates_and_angles_round_and_wrap_as_in_the_engine() {
    let bytes = |piece, protocol| encode(&[Message::Raw(piece)], protocol);
    assert_eq!(bytes(Write::Coord(-0.0625), Protocol::NETQUAKE), [0xff, 0xff]);
    assert_eq!(bytes(Write::Coord(4096.0), Protocol::FITZQUAKE), [0, 0x80]);
    assert_eq!(bytes(Write::Coord(4096.0), Protocol::RMQ), [0, 0, 1, 0]);
    assert_eq!(bytes(Write::Coord(f32::NAN), Protocol::RMQ), [0, 0, 0, 0x80]);
    assert_eq!(bytes(Write::Coord(1e30), Protocol::NETQUAKE), [0, 0]);
    assert_eq!(bytes(Write::Angle(450.8), Protocol::NETQUAKE), [65]);
    assert_eq!(bytes(Write::Angle(-90.0), Protocol::RMQ), [0, 0xc0]);
    assert_eq!(bytes(Write::Byte(257), Protocol::RMQ), [1]);
}

#[test]
fn protocol_15_leaves_out_what_666_added() {
    let update = Update { entity: 5, frame: Some(0x102), alpha: Some(9), ..Update::default() };
    let update = [Message::Update(update)];
    assert_eq!(encode(&update, Protocol::NETQUAKE), [0xc0, 5, 2]);
    assert_eq!(encode(&update, Protocol::FITZQUAKE), [0xc1, 0x80, 0x03, 5, 2, 9, 1]);
}

#[test]
fn text_cannot_smuggle_a_message() {
    assert_eq!(encode(&[Message::Print(b"a\0\x09quit".to_vec())], Protocol::NETQUAKE), b"\x08a\0");
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let error = |bytes: &[u8]| decode(bytes, &mut Protocol::default()).unwrap_err().to_string();
    assert_eq!(error(b"\x01\x63"), "byte 2: there is no message 99");
    assert_eq!(error(b"\x17\x0e"), "byte 2: there is no temporary entity 14");
    assert_eq!(error(b"\x0b\x1c\0\0\0"), "byte 5: there is no protocol 28");
    assert_eq!(error(b"\x08no end"), "byte 1: it is cut short");
    let error = |file: &[u8]| demo::blocks(file).unwrap_err().to_string();
    assert_eq!(error(b"PACK\n"), "byte 0: it is not a demo: the first line must be a track number");
    assert_eq!(error(&demo_of(Protocol::RMQ)[..30]), "byte 19: it is cut short");
}

#[test]
fn fuzzed_demos_never_panic() {
    pegasus_fuzz::mutants(&PROTOCOLS.map(demo_of), 20_000, |file| messages_in(file).is_ok());
}

#[test]
fn what_is_read_from_a_fuzzed_packet_can_be_sent_again() {
    let packets = PROTOCOLS.map(|protocol| encode(&samples(protocol), protocol));
    pegasus_fuzz::mutants(&packets, 20_000, |packet| {
        let Ok(messages) = decode(packet, &mut Protocol::default()) else { return false };
        let again = decode(&encode(&messages, Protocol::default()), &mut Protocol::default());
        assert_eq!(again.map(|again| again.len()), Ok(messages.len()));
        true
    });
}
