//! What a client or a stranger must not be able to do.

use crate::rig::{Rig, Setup};
use pegasus_protocol::control::{Reply, Request, VERSION};
use pegasus_protocol::{ClientMessage, Move, Protocol};
use pegasus_server::{Flags, MoveType};
use std::net::SocketAddr;

const CONNECT: Request = Request::Connect { version: VERSION, fine_aim: false };

impl Rig {
    fn inject(&mut self, from: impl Into<SocketAddr>, packet: &[u8]) {
        self.host.receive(&self.session.server, from.into(), packet, self.now);
    }
}

#[test]
fn no_command_reaches_a_cheat_the_console_or_another_player() {
    // The mod hands every command back to the engine, which lets a script's player cheat.
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob"]);
    let commands = "god,NoClip,notarget,fly,give h 999,kick Bob,sv_gravity 1,restart,quit,pause,\
                    say x;sv_gravity 1,say x\nsv_gravity 1,spawn,begin,prespawn,console restart";
    commands.split(',').for_each(|command| rig.clients[0].command(command));
    rig.wait(3.0);
    let ada = rig.player(0);
    assert!(!ada.flags.any(Flags::GOD_MODE | Flags::NO_TARGET) && ada.movetype == MoveType::WALK);
    assert_eq!((ada.health, rig.server().cvar("sv_gravity")), (100.0, 800.0));
    assert!(rig.clients.iter().all(|client| client.is_playing() && client.levels == 1));
    assert_eq!(rig.script.matches(" connect ").count(), 2);
}

#[test]
fn a_bad_message_or_a_nan_costs_the_sender_its_seat() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob", "Cy"]);
    let unknown = rig.clients[1].channel.datagram(b"\x63");
    rig.clients[1].outbox.push(unknown);
    rig.clients[2].send_datagram(ClientMessage::Move(Move { time: f32::NAN, ..Move::default() }));
    rig.wait(0.5);
    assert!(rig.clients[1].is_dropped && rig.clients[1].has_read("no client message 99"));
    assert!(rig.clients[2].is_dropped && rig.clients[2].has_read("not finite"));
    assert!(rig.clients[0].is_playing() && rig.server().clients().count() == 1);
}

#[test]
fn a_request_in_a_players_name_does_not_unseat_it() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada"]);
    rig.inject(rig.clients[0].address, &CONNECT.encode());
    rig.wait(1.0);
    assert_eq!((rig.server().clients().count(), rig.clients[0].replies.len()), (1, 1));
}

#[test]
fn answers_to_queries_and_connections_are_rationed() {
    let old = Request::Connect { version: 2, fine_aim: false };
    for (request, burst, per_second) in [(Request::ServerInfo, 64, 16), (old, 32, 2)] {
        let mut rig = Rig::new(Setup::default());
        let mut ask = |hosts: std::ops::Range<u16>| {
            for (host, port) in hosts.cycle().zip(0..2000) {
                let [high, low] = host.to_be_bytes();
                rig.inject(([127, 1, high, low], port), &request.encode());
            }
            let answers = std::mem::take(&mut rig.host.packets).len();
            rig.now += std::time::Duration::from_secs(1);
            answers
        };
        assert_eq!([ask(0..1), ask(0..1)], [burst, per_second]);
        assert_eq!(ask(1..2), burst, "one address does not use up another's share");
        assert!(ask(2..2000) <= 8 * burst);
    }
}

#[test]
fn requests_that_nobody_follows_up_soon_give_their_seats_back() {
    let mut rig = Rig::new(Setup::default());
    (0..20).for_each(|port| rig.inject(([127, 0, 0, 2], port), &CONNECT.encode()));
    rig.wait(5.5);
    let replies = rig.strays.iter().filter_map(|(_, packet)| Reply::decode(packet).ok());
    assert_eq!(replies.filter(|reply| matches!(reply, Reply::Accept { .. })).count(), 16);
    assert!(rig.strays.len() <= 4 + 16 * 7);
    rig.strays.clear();
    let rig = rig.with(&["Ada"]);
    assert!(rig.strays.is_empty() && rig.clients[0].replies.len() == 1);
}

#[test]
fn a_flood_of_chat_is_slowed_and_none_is_lost() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob"]);
    (0..300).for_each(|number| rig.clients[0].command(format!("say {number}")));
    let chat = |rig: &Rig| -> Vec<u32> {
        let lines = rig.clients[1].prints.iter();
        lines.filter_map(|line| line.split_once("Ada: ")?.1.trim().parse().ok()).collect()
    };
    rig.wait(2.0);
    assert!(chat(&rig).len() <= 32 + 20);
    rig.until(|rig| chat(rig).len() == 300);
    assert!(chat(&rig).into_iter().eq(0..300));
}

#[test]
fn damaged_packets_harm_nobody_else() {
    let mut rig = Rig::new(Setup { protocol: Protocol::RMQ, ..Setup::default() }).with(&["Ada"]);
    let text = |text: &str| ClientMessage::StringCmd(text.into());
    let keys = Move { wish: [i16::MAX, i16::MIN, 0], impulse: 10, ..Move::default() };
    let messages = [text("name a"), text("color 1 2"), text("tell Ada \"x\""), text("status")];
    let messages = messages.into_iter().chain([ClientMessage::Move(keys)]);
    let bodies: Vec<_> = messages.map(|it| ClientMessage::encode(&[it], Protocol::RMQ)).collect();
    let requests =
        [CONNECT, Request::ServerInfo, Request::PlayerInfo(0), Request::RuleInfo(vec![])];
    let requests = requests.map(|request| request.encode());
    rig.add("Eve");
    pegasus_fuzz::seeds(6000, |random| {
        if rig.clients[1].is_dropped && rig.server().clients().count() == 1 {
            let port = rig.clients[1].address.port().wrapping_add(1).max(2000);
            rig.clients[1] = crate::client::Client::new("Eve", ([127, 0, 0, 3], port).into());
        }
        let (eve, body) = (&mut rig.clients[1], pegasus_fuzz::mutant(&bodies, random));
        // Impulse 25 asks the mod to fail, as it may.
        let is_seated = eve.is_playing() && !body.contains(&25);
        if is_seated {
            eve.outbox.push(eve.channel.datagram(&body));
        }
        rig.inject(([127, 0, 0, 4], random.u16(..4)), &pegasus_fuzz::mutant(&requests, random));
        rig.frame();
        assert!(rig.clients[0].is_playing() && rig.clients[0].levels == 1);
        assert!(rig.server().clients().all(|it| rig.server().entity(it).origin.is_finite()));
        (rig.strays, rig.script, rig.host.log, rig.clients[0].prints) = Default::default();
        is_seated
    });
}
