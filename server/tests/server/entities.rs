//! Entity numbers, clients, and what a mod can get wrong.

use crate::*;
use pegasus_protocol::{Protocol, decode, encode};
use pegasus_server::Connection;

#[test]
fn a_number_rests_half_a_second_once_the_level_is_under_way() {
    let mut server = start("", &hall(), 10.);
    let first = server.spawn().unwrap();
    server.remove(first).unwrap();
    assert_eq!(server.spawn().unwrap(), first);
    wait(&mut server, 1.);
    server.remove(first).unwrap();
    wait(&mut server, 0.4);
    assert_ne!(server.spawn().unwrap(), first);
    wait(&mut server, 0.2);
    assert_eq!(server.spawn().unwrap(), first);
}

#[test]
fn copies_of_a_name_go_with_the_client() {
    let mut server =
        start("void() ClientConnect = { self.message = self.netname; };", &hall(), 72.);
    join_at(&mut server, [0., 0., 25.]);
    assert_eq!(server.vm.string(server.entity(PLAYER).message).unwrap(), b"Tester");
    act(&mut server, [Action::Leave]);
    assert_eq!(server.vm.string(server.entity(PLAYER).message).unwrap(), b"");
    assert!(server.is_live(PLAYER) && !server.is_client(PLAYER));
}

#[test]
fn mistakes_that_stop_quake_name_the_entity_and_the_cause() {
    for (body, message) in [
        ("self.nextthink = 1;", "thing (entity 2) at '0 0 0' has a .nextthink but no .think"),
        ("self.movetype = 99;", "thing (entity 2) at '0 0 0' cannot have movetype 99"),
        ("setsize(self, '1 0 0', '0 0 0');", "above its maxs"),
        ("setmodel(self, \"a.mdl\");", "\"a.mdl\" was not precached"),
        ("remove(world);", "the world cannot be removed"),
        ("stuffcmd(self, \"quit\");", "must be a client, not thing (entity 2)"),
        ("while (1) spawn();", "too many entities: the limit is 32000"),
        (
            "self.solid = SOLID_BSP; self.owner = self; setorigin(self, '0 0 9'); traceline('0 0 9', '9 0 9', 0, world);",
            "is SOLID_BSP without MOVETYPE_PUSH",
        ),
    ] {
        let level = hall().entity(&[("classname", "thing")], []);
        let fault = try_start(&format!("void() thing = {{ {body} }};"), &level, Options::default())
            .err()
            .expect(body);
        assert!(fault.message().contains(message), "{body}: {fault}");
    }
}

/// QuakeC can put any bits in any field, and the physics must survive them.
#[test]
fn fuzz_fields() {
    let source = "void() wander = { self.nextthink = time + 0.02; walkmove(self.ideal_yaw, self.frags); movetogoal(9);
            checkclient(); checkbottom(self); aim(self, 0); droptofloor(); findradius(self.origin, 99); };
        void() thing = { embody(self, self.movetype, self.origin); self.think = wander; self.nextthink = 1; };";
    let mut level = hall().entity(
        &[("classname", "func_wall"), ("velocity", "9 0 0"), ("nextthink", "99")],
        [pegasus_bsp::Brush::cuboid([-99., -99., 0.], [-20., 99., 99.])],
    );
    for (movetype, origin) in [("4", "0 99 30"), ("10", "99 0 99"), ("5", "99 99 99")] {
        level =
            level.entity(&[("classname", "thing"), ("movetype", movetype), ("origin", origin)], []);
    }
    let first = start(source, &level, 72.);
    let floats = [f32::NAN, f32::INFINITY, -3e38, 3e9, -1., 1., 2., 3., 4., 7., 512., 2048.];
    pegasus_fuzz::seeds(500, |random| {
        let program = first.vm.program().clone();
        let mut server =
            Server::new(program, first.level().clone(), Options::default(), Extensions::default())
                .unwrap();
        // Sending reads many of the fields too.
        let protocol = random.choice([Protocol::NETQUAKE, Protocol::RMQ]).unwrap();
        server.transmit(protocol);
        server.connect(PLAYER, Connection::LOCAL);
        server.start().unwrap();
        join_at(&mut server, [0., 0., 25.]);
        for _ in 0..random.u32(1..12) {
            let word = if random.bool() {
                random.choice(floats).unwrap().to_bits()
            } else {
                random.u32(..9)
            };
            let words = server.vm.entity_words_mut(Entity(random.u32(..6)));
            words[random.usize(..words.len())] = word;
        }
        let run = [(PLAYER, Action::Move(Vec3::splat(300.)))];
        (0..4).all(|_| {
            for packet in server.take_packets(PLAYER) {
                decode(&encode(&packet.messages, protocol), &mut { protocol }).unwrap();
            }
            server.frame(&run).is_ok()
        })
    });
}
