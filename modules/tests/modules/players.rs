//! The player list: joining, leaving, names and timeouts.

use std::collections::{BTreeMap, BTreeSet};

use pegasus_modules::players::{Client, Reason, Server};
use pegasus_modules::{Link, Slot};

use crate::{arrived, bad_link, ms, text};

#[derive(Default)]
struct Game {
    server: Server,
    clients: BTreeMap<Slot, Client>,
    silent: BTreeSet<Slot>,
    down: Link,
    up: Link,
    now: u64,
    timeouts: usize,
}

impl Game {
    fn join(&mut self, slot: Slot, name: &[u8]) {
        self.server.connect(slot, ms(self.now));
        self.clients.insert(slot, Client::new(slot));
        self.clients[&slot].register(name, &mut self.up);
    }

    fn leave(&mut self, slot: Slot, reason: Reason) {
        self.server.disconnect(slot, reason);
        self.clients.remove(&slot);
        self.silent.remove(&slot);
        self.down.disconnect(slot);
        self.up.disconnect(slot);
    }

    fn run(&mut self, millis: u64) {
        for _ in 0..millis / 50 {
            self.now += 50;
            let now = ms(self.now);
            self.down.set_time(now);
            self.up.set_time(now);
            for (_, client) in self.clients.iter_mut().filter(|c| !self.silent.contains(c.0)) {
                client.update(now, &mut self.up);
            }
            for packet in arrived(&mut self.up) {
                self.server.receive(packet.client, &packet.bytes, now, &mut self.down).unwrap();
            }
            for slot in self.server.update(now, &mut self.down) {
                assert!(self.silent.contains(&slot), "client {slot} timed out while talking");
                self.timeouts += 1;
                self.leave(slot, Reason::TimedOut);
            }
            for packet in arrived(&mut self.down) {
                self.clients.get_mut(&packet.client).unwrap().receive(&packet.bytes, now).unwrap();
            }
        }
    }

    fn feed(&self, slot: Slot) -> Vec<String> {
        self.clients[&slot].notices(ms(self.now)).map(|notice| text(&notice.text())).collect()
    }

    fn names(&self, slot: Slot) -> Vec<String> {
        self.clients[&slot].list().map(|(_, name)| text(name)).collect()
    }
}

#[test]
fn a_joiner_is_told_only_of_those_who_came_later() {
    let mut game = Game::default();
    game.join(3, b"Ada");
    game.join(1, b"Bob");
    game.join(2, b"Cy");
    game.run(50);
    assert_eq!(game.feed(3), ["Bob joined", "Cy joined"]);
    assert_eq!(game.feed(1), ["Cy joined"]);
    assert_eq!(game.feed(2), [""; 0]);
    assert_eq!(game.names(2), ["Bob", "Cy", "Ada"]);
    game.run(4950);
    assert_eq!(game.feed(1).len(), 1);
    game.run(50);
    assert_eq!(game.feed(1).len(), 0, "notices last 5 s");
}

#[test]
fn disconnects_go_first_and_give_their_reason() {
    let mut game = Game::default();
    (1..=4).rev().for_each(|slot| game.join(slot, b""));
    game.run(50);
    game.server.register(1, b"Ada", &mut game.down);
    game.leave(2, Reason::Kicked);
    game.leave(3, Reason::Closed);
    game.join(2, b"Bob");
    game.silent.insert(4);
    game.run(50);
    let left = ["Player2 left (kicked)", "Player3 left (closed by the client)"];
    assert_eq!(game.feed(1), [left, ["Player1 is now Ada", "Bob joined"]].concat());
    game.run(29_900);
    assert_eq!(game.names(1), ["Ada", "Bob", "Player4"]);
    game.run(50);
    assert_eq!(game.feed(1), ["Player4 left (timed out)"]);
}

#[test]
fn a_client_that_never_registers_is_unseen_and_sees_nothing() {
    let mut game = Game::default();
    game.server.connect(1, ms(0));
    game.clients.insert(1, Client::new(1));
    game.join(2, b"Ada");
    game.run(50);
    assert_eq!(game.names(1), [""; 0]);
    game.leave(1, Reason::Closed);
    game.run(50);
    assert_eq!((game.names(2), game.feed(2)), (vec!["Ada".into()], vec![]));
}

#[test]
fn names_are_cleaned_and_cut() {
    let mut game = Game::default();
    game.join(7, b"Ada");
    for (asked, given) in [
        (&b"A\x1b[2J\n\0da\x7f"[..], &b"A[2Jda"[..]),
        ("A\u{9b}\u{85}da".as_bytes(), b"Ada"),
        (b"\x90\xc1da\x91", b"\x90\xc1da\x91"),
        (b"x\n", b"Player7"),
        (&[b'x'; 62], &[b'x'; 61]),
        ("é".repeat(40).as_bytes(), "é".repeat(30).as_bytes()),
    ] {
        assert_eq!(game.server.register(7, asked, &mut game.down).unwrap(), given);
    }
}

#[test]
fn only_the_asker_hears_of_a_refused_name() {
    let mut game = Game::default();
    game.server.refuse_word(b"Grue");
    game.join(2, b"Ada");
    game.join(1, b"Bob");
    game.run(5100);
    game.clients[&1].register(b"a GR\nUE", &mut game.up);
    assert_eq!(game.server.register(2, b"\xe7rue", &mut Link::default()), None, "in colour");
    game.run(50);
    assert_eq!((game.feed(1), game.feed(2)), (vec!["The name a GRUE was refused".into()], vec![]));
    assert_eq!(game.names(2), ["Bob", "Ada"]);
}

#[test]
fn every_list_equals_the_servers_under_random_churn() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Game { down: bad_link(seed), up: bad_link(!seed), ..Game::default() };
        game.server.timeout = ms(6500);
        for round in 0..80 {
            for _ in 0..12 {
                let (slot, name) = (random.u8(1..=16), format!("n{}", random.u8(..20)));
                match (game.clients.get(&slot), random.u8(..12)) {
                    (None, _) => game.join(slot, name.as_bytes()),
                    (Some(client), 0..6) => client.register(name.as_bytes(), &mut game.up),
                    (_, 6) => game.leave(slot, Reason::Kicked),
                    (_, 7) => game.leave(slot, Reason::Closed),
                    _ => _ = game.silent.insert(slot),
                }
                game.run(50 * random.u64(..3));
            }
            // Until a timeout too has had time to reach everyone.
            while {
                let timeouts = game.timeouts;
                game.run(600);
                game.timeouts > timeouts
            } {}
            assert_eq!(game.server.list().count(), game.clients.len());
            for (slot, client) in &game.clients {
                assert!(client.list().eq(game.server.list()), "seed {seed}, round {round}, {slot}");
            }
        }
        assert!(game.timeouts > 0, "seed {seed}");
    }
}
