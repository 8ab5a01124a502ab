//! The datagram channel, control packets and clients' messages.

use glam::Vec3;
use pegasus_protocol::control::{Reply, Request};
use pegasus_protocol::{Cause, Channel, ClientMessage, Move, Protocol, Received};
use std::time::Duration;

const START: Duration = Duration::ZERO;

#[test]
fn a_channel_writes_quakes_packets() {
    let (mut near, mut far) = (Channel::new(3, 100), Channel::new(3, 100));
    near.send(b"abcd".to_vec());
    let first = near.poll(START).unwrap();
    assert_eq!(first, b"\0\x01\0\x0b\0\0\0\0abc");
    assert_eq!(near.poll(Duration::from_millis(999)), None);
    assert_eq!(near.poll(Duration::from_secs(1)), Some(first.clone()));
    assert_eq!(far.receive(&first, START), Ok(Received::Nothing));
    let acknowledgement = far.poll(START).unwrap();
    assert_eq!(acknowledgement, b"\0\x02\0\x08\0\0\0\0");
    near.receive(&acknowledgement, START).unwrap();
    assert_eq!(near.poll(START).unwrap(), b"\0\x09\0\x09\0\0\0\x01d");

    let (old, new) = (near.datagram(b"x"), near.datagram(b"y"));
    assert_eq!(new, b"\0\x10\0\x09\0\0\0\x01y");
    assert_eq!(far.receive(&new, START), Ok(Received::Unreliable(b"y".to_vec())));
    for late in [old, new] {
        assert_eq!(far.receive(&late, START), Ok(Received::Nothing));
    }
}

#[test]
fn a_message_may_reach_the_limit_and_not_pass_it() {
    for (length, last) in [(8, Ok(Received::Reliable(vec![7; 8]))), (9, Err(Cause::TooLong(8)))] {
        let (mut near, mut far) = (Channel::new(5, 8), Channel::new(5, 8));
        near.send(vec![7; length]);
        far.receive(&near.poll(START).unwrap(), START).unwrap();
        near.receive(&far.poll(START).unwrap(), START).unwrap();
        let outcome = far.receive(&near.poll(START).unwrap(), START);
        assert_eq!(outcome.map_err(|error| error.cause), last);
    }
}

#[test]
fn reliable_messages_survive_loss_delay_and_duplicates() {
    pegasus_fuzz::seeds(40, |random| {
        let message = |number: usize| vec![number as u8; 1 + number * 37 % 300];
        let mut ends = [0, 1].map(|_| (Channel::new(64, 300), 0, Vec::new()));
        let mut air: Vec<(Duration, usize, Vec<u8>)> = Vec::new();
        for now in (0..100_000).map(|tick| Duration::from_millis(10 * tick)) {
            let due: Vec<_> = air.extract_if(.., |(at, ..)| *at <= now).collect();
            for (index, (channel, sent, got)) in ends.iter_mut().enumerate() {
                for (.., packet) in due.iter().filter(|(_, to, _)| *to == index) {
                    if let Received::Reliable(bytes) = channel.receive(packet, now).unwrap() {
                        got.push(bytes);
                    }
                }
                if channel.can_send() && *sent < 20 {
                    channel.send(message(*sent));
                    *sent += 1;
                }
                while let Some(packet) = channel.poll(now) {
                    for _copy in 0..random.u8(..3) {
                        let delay = Duration::from_millis(random.u64(..400));
                        air.push((now + delay, 1 - index, packet.clone()));
                    }
                }
            }
            if air.is_empty() && ends.iter().all(|(end, sent, _)| end.can_send() && *sent == 20) {
                break;
            }
        }
        let all: Vec<_> = (0..20).map(message).collect();
        assert!(ends.iter().all(|(.., got)| *got == all));
        true
    });
}

#[test]
fn a_channel_takes_damaged_packets() {
    let samples: [&[u8]; 4] = [
        b"\0\x01\0\x0b\0\0\0\0abc",
        b"\0\x09\0\x09\0\0\0\x01d",
        b"\0\x02\0\x08\0\0\0\0",
        b"\0\x10\0\x09\0\0\0\x01y",
    ];
    pegasus_fuzz::seeds(3000, |random| {
        let mut channel = Channel::new(2, 16);
        channel.send(b"hello".to_vec());
        let outcomes = (0..12).map(|second| {
            let now = Duration::from_secs(second);
            assert!(std::iter::from_fn(|| channel.poll(now)).take(3).count() < 3);
            channel.receive(&pegasus_fuzz::mutant(&samples, random), now)
        });
        outcomes.flatten().filter(|received| *received != Received::Nothing).count() > 0
    });
}

#[test]
fn requests_are_quakes_and_survive_damage() {
    let samples: [(&[u8], _); 5] = [
        (b"\x80\0\0\x0c\x01QUAKE\0\x03", Request::Connect { version: 3, fine_aim: false }),
        (b"\x80\0\0\x0f\x01QUAKE\0\x03\x01\x22\0", Request::Connect { version: 3, fine_aim: true }),
        (b"\x80\0\0\x0c\x02QUAKE\0\x03", Request::ServerInfo),
        (b"\x80\0\0\x06\x03\x02", Request::PlayerInfo(2)),
        (b"\x80\0\0\x07\x04a\0", Request::RuleInfo(b"a".to_vec())),
    ];
    for (packet, request) in &samples {
        assert_eq!(request.encode(), *packet);
        assert_eq!(Request::decode(packet).as_ref(), Ok(request));
    }
    assert!(Request::decode(b"\x80\0\0\x0c\x01HEXEN\0\x03").is_err());
    pegasus_fuzz::mutants(&samples.map(|(packet, _)| packet), 20_000, |packet| {
        let read = Request::decode(packet);
        read.inspect(|it| assert_eq!(Request::decode(&it.encode()).as_ref(), Ok(it))).is_ok()
    });
}

#[test]
fn replies_read_back_and_survive_damage() {
    let text = |text: &str| text.as_bytes().to_vec();
    let (address, name) = (text("127.0.0.1:26000"), text("Ada"));
    let replies = [
        Reply::Accept { port: 26000, fine_aim: false },
        Reply::Accept { port: 26000, fine_aim: true },
        Reply::Reject(text("Server is full.\n")),
        Reply::ServerInfo { address, name: text("a"), map: text("e1m1"), players: 1, slots: 8 },
        Reply::PlayerInfo { index: 1, name, colours: 77, frags: -1, seconds: 9, address: text("") },
        Reply::RuleInfo(Some((text("teamplay"), text("1")))),
        Reply::RuleInfo(None),
    ];
    let packets = replies.each_ref().map(Reply::encode);
    assert_eq!(packets[0], b"\x80\0\0\x09\x81\x90\x65\0\0");
    assert_eq!(packets.each_ref().map(|packet| Reply::decode(packet).unwrap()), replies);
    pegasus_fuzz::mutants(&packets, 20_000, |packet| Reply::decode(packet).is_ok());
}

#[test]
fn client_messages_are_quakes_and_never_hold_nan() {
    let angles = Vec3::new(-45.0, 90.0, 0.0);
    let keys =
        Move { time: 1.0, angles, wish: [400, -1, 0], attack: false, jump: true, impulse: 7 };
    let messages = [
        ClientMessage::Nop,
        ClientMessage::Move(keys),
        ClientMessage::StringCmd(b"kill".to_vec()),
        ClientMessage::Disconnect,
    ];
    let forms: [(_, &[u8]); 3] = [
        (Protocol::NETQUAKE, b"\xe0\x40\0"),
        (Protocol::FITZQUAKE, b"\0\xe0\0\x40\0\0"),
        (Protocol::RMQ, b"\0\xe0\0\x40\0\0"),
    ];
    for (protocol, aim) in forms {
        let bytes = [b"\x01\x03\0\0\x80\x3f", aim, b"\x90\x01\xff\xff\0\0\x02\x07\x04kill\0\x02"];
        assert_eq!(ClientMessage::encode(&messages, protocol), bytes.concat());
        assert_eq!(ClientMessage::decode(&bytes.concat(), protocol).unwrap(), messages);

        let nan = [ClientMessage::Move(Move { time: f32::NAN, ..keys })];
        let refusal = ClientMessage::decode(&ClientMessage::encode(&nan, protocol), protocol);
        assert_eq!(refusal.unwrap_err().cause, Cause::NotFinite);
        pegasus_fuzz::mutants(&[bytes.concat()], 10_000, |bytes| {
            ClientMessage::decode(bytes, protocol).is_ok()
        });
    }
}
