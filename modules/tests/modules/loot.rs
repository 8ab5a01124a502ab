//! Loot, from a death to an empty corpse.

use std::collections::BTreeMap;

use pegasus_modules::loot::{Client, Dice, Entity, Loot, Outcome, Server, Tables};
use pegasus_modules::{Link, Slot};

use crate::tables::EXAMPLE;
use crate::{arrived, bad_link, ms, text};

const OGRE: Entity = 300;
const FAR_OGRE: Entity = 301;

#[derive(Default)]
struct Game {
    server: Server,
    clients: BTreeMap<Slot, Client>,
    chats: BTreeMap<Slot, Vec<String>>,
    down: Link,
    up: Link,
}

impl Game {
    fn with_two_players_and(credits: u32, items: &[&str]) -> Self {
        let mut game = Self::default();
        game.join(1);
        game.join(2);
        for corpse in [OGRE, FAR_OGRE] {
            let loot = Loot { credits, items: items.iter().map(|&item| item.into()).collect() };
            game.server.fill(corpse, loot, &mut game.down);
        }
        game.exchange();
        game
    }

    fn join(&mut self, slot: Slot) {
        self.server.connect(slot, &mut self.down);
        self.clients.insert(slot, Client::new(slot));
    }

    fn exchange(&mut self) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for packet in arrived(&mut self.up) {
            let in_reach = |corpse| corpse != FAR_OGRE;
            let outcome =
                self.server.receive(packet.client, &packet.bytes, in_reach, &mut self.down);
            outcomes.push(outcome.unwrap());
        }
        for packet in arrived(&mut self.down) {
            let notice = self.clients.get_mut(&packet.client).unwrap().receive(&packet.bytes);
            let line =
                notice.unwrap().map(|it| text(&it.text(|looter| format!("P{looter}").into())));
            self.chats.entry(packet.client).or_default().extend(line);
        }
        outcomes
    }

    fn ask(&mut self, slot: Slot, request: impl FnOnce(&mut Client, &mut Link)) {
        request(self.clients.get_mut(&slot).unwrap(), &mut self.up);
        self.exchange();
    }

    fn panel(&self, slot: Slot) -> Option<String> {
        self.clients[&slot].panel().map(|(_, items)| items.join(" "))
    }
}

#[test]
fn the_whole_flow_from_death_to_an_empty_corpse() {
    let mut game = Game::with_two_players_and(50, &["shells", "axe", "shells"]);
    assert_eq!(game.clients[&1].sparkles().count(), 0, "still falling");
    game.server.update(|corpse| corpse == OGRE, &mut game.down);
    game.join(3);
    game.exchange();
    assert!(game.clients.values().all(|client| client.sparkles().eq([OGRE])));

    game.ask(1, |client, up| client.open(OGRE, up));
    assert_eq!((game.panel(1).unwrap(), game.panel(2)), ("shells axe shells".into(), None));
    game.ask(2, |client, up| client.open(OGRE, up));
    assert_eq!([1, 2].map(|slot| game.clients[&slot].credits()), [50, 0]);

    game.ask(1, |client, up| client.take(OGRE, "axe", up));
    assert_eq!(game.panel(2).unwrap(), "shells shells");
    game.ask(2, |client, up| client.take_all(OGRE, up));
    assert!(game.clients[&2].inventory().eq([("shells", 2)]));
    assert_eq!((game.panel(1), game.panel(2), game.server.viewing(1)), (None, None, None));
    assert_eq!((game.server.loot(OGRE), game.clients[&3].sparkles().count()), (None, 0));
    let chat = ["P1 looted 50 credits", "P2 is looting", "P1 took axe"];
    assert_eq!(game.chats[&3], [&chat[..], &["P2 took shells"; 2]].concat());
}

#[test]
fn a_notice_never_changes_a_clients_credits() {
    let mut client = Client::new(1);
    assert!(client.receive(&[0x23, 1, 20, 50]).unwrap().is_some());
    assert_eq!(client.credits(), 0);
}

#[test]
fn the_server_checks_each_request() {
    let mut game = Game::with_two_players_and(5, &["axe", "key"]);
    game.ask(1, |client, up| client.open(999, up));
    game.ask(1, |client, up| client.open(FAR_OGRE, up));
    game.ask(1, |client, up| client.take(FAR_OGRE, "axe", up));
    game.ask(1, |client, up| client.take_all(FAR_OGRE, up));
    game.ask(2, |client, up| client.take(OGRE, "axe", up));
    game.ask(1, |client, up| client.take(OGRE, "axe", up));
    let far = "Cannot loot: the corpse is out of reach";
    let (none, gone) =
        ("Cannot loot: there is nothing to loot", "Cannot loot: the item is not there");
    assert_eq!(game.chats[&1], [none, far, far, far, "P2 took axe", gone]);
    assert_eq!(game.chats[&2], ["P2 took axe"]);
    assert_eq!((game.server.credits(1), game.server.owned(1, "axe")), (0, 0));
}

#[test]
fn a_corpse_is_lootable_while_credits_or_items_remain() {
    let mut game = Game::with_two_players_and(5, &["axe"]);
    game.ask(1, |client, up| client.take_all(OGRE, up));
    assert_eq!(game.server.loot(OGRE), Some(&Loot { credits: 5, items: vec![] }));
    game.ask(1, |client, up| client.open(OGRE, up));
    assert_eq!((game.server.loot(OGRE), game.server.viewing(1), game.panel(1)), (None, None, None));
}

#[test]
fn a_panel_does_not_outlive_its_corpse() {
    let mut game = Game::with_two_players_and(0, &["axe"]);
    game.ask(1, |client, up| client.open(OGRE, up));
    let axe = game.server.remove(OGRE, &mut game.down);
    game.server.fill(OGRE, axe, &mut game.down);
    game.exchange();
    assert_eq!((game.panel(1), game.server.viewing(1)), (None, None));
}

#[test]
fn spending_needs_enough_and_is_replicated() {
    let mut game = Game::with_two_players_and(50, &["axe", "axe"]);
    game.ask(1, |client, up| client.open(OGRE, up));
    game.ask(1, |client, up| client.take_all(OGRE, up));
    let (server, down) = (&mut game.server, &mut game.down);
    assert_eq!([51, 20].map(|credits| server.spend(1, credits, down)), [false, true]);
    assert_eq!([3, 2, 1].map(|count| server.consume(1, "axe", count, down)), [false, true, false]);
    game.exchange();
    assert_eq!((game.clients[&1].credits(), game.clients[&1].inventory().count()), (30, 0));
}

const ITEMS: [&str; 4] = ["shells", "medkit", "axe", "launcher"];

/// Credits, and then the count of each of `ITEMS`.
type Goods = [u64; 5];

fn add(sum: &mut Goods, loot: &Loot) {
    sum[0] += u64::from(loot.credits);
    for item in &loot.items {
        sum[1 + ITEMS.iter().position(|name| name == item).unwrap()] += 1;
    }
}

fn add_owned(sum: &mut Goods, server: &Server, owner: Slot) {
    sum[0] += server.credits(owner.into());
    (1..).zip(ITEMS).for_each(|(place, item)| sum[place] += server.owned(owner.into(), item));
}

#[test]
fn nothing_is_duplicated_or_lost_in_any_interleaving() {
    let tables = Tables::parse(EXAMPLE.as_bytes()).unwrap();
    for seed in 0..50 {
        let (mut random, mut dice) = (fastrand::Rng::with_seed(seed), Dice::new(!seed));
        let mut game = Game { down: bad_link(seed), up: bad_link(!seed), ..Game::default() };
        let (mut generated, mut gone, mut races) = (Goods::default(), Goods::default(), 0);
        for now in 0..2000 {
            // Entities 1 to 4 are the clients, whose bodies can be looted too.
            let (slot, corpse, item) = (random.u8(1..=4), random.u32(1..8), random.usize(..4));
            let Game { server, clients, down, up, .. } = &mut game;
            match (clients.get_mut(&slot), random.u8(..40)) {
                _ if now >= 1950 => {}
                (None, _) => {
                    add(&mut gone, &server.remove(slot.into(), down));
                    game.join(slot);
                }
                (_, 0) => {
                    add_owned(&mut gone, server, slot);
                    add(&mut gone, &server.disconnect(slot, down));
                    clients.remove(&slot);
                    down.disconnect(slot);
                    up.disconnect(slot);
                }
                (_, 1..3) if corpse > 4 => add(&mut gone, &server.remove(corpse, down)),
                (_, 1..10) => {
                    let loot = tables.get("ogre").unwrap().roll(&mut dice);
                    add(&mut generated, &loot);
                    add(&mut gone, &server.fill(corpse, loot, down));
                }
                (_, 10) => gone[0] += 30 * u64::from(server.spend(slot.into(), 30, down)),
                (_, 11) => {
                    gone[1 + item] += u64::from(server.consume(slot.into(), ITEMS[item], 1, down))
                }
                (Some(client), 12) => client.close(up),
                (Some(client), 13..22) => client.open(corpse, up),
                (Some(client), 22..36) => client.take(corpse, ITEMS[item], up),
                (Some(client), _) => client.take_all(corpse, up),
            }
            game.down.set_time(ms(now * 20));
            game.up.set_time(ms(now * 20));
            races += game.exchange().iter().filter(|it| matches!(it, Outcome::Refused(_))).count();

            let mut counted = gone;
            (1..=4).for_each(|slot| add_owned(&mut counted, &game.server, slot));
            (1..8).filter_map(|it| game.server.loot(it)).for_each(|loot| add(&mut counted, loot));
            assert_eq!(counted, generated, "seed {seed}, step {now}");
        }
        assert!(races > 100 && generated.iter().all(|&count| count > 10), "seed {seed}");
        for (&slot, client) in &game.clients {
            let (server, owner) = (&game.server, slot.into());
            let stacks: BTreeMap<_, _> = client.inventory().collect();
            let shown = ITEMS.map(|item| stacks.get(item).copied().unwrap_or(0));
            assert_eq!(shown, ITEMS.map(|item| server.owned(owner, item)), "seed {seed}");
            assert_eq!(client.credits(), server.credits(owner), "seed {seed}");
            let open = server.viewing(owner).map(|it| (it, &server.loot(it).unwrap().items[..]));
            assert_eq!(client.panel(), open, "seed {seed}");
        }
    }
}

#[test]
fn the_limit_counts_the_items_on_corpses_and_the_stacks_of_owners() {
    const MONSTER: Entity = 400;
    let Game { server, down, .. } = &mut Game::with_two_players_and(5, &["axe", "gem", "gem"]);
    assert_eq!(server.held_beside(MONSTER), 6);
    assert_eq!(server.held_beside(OGRE), 3, "new loot replaces the old");
    server.take_all(MONSTER, OGRE, down).unwrap();
    assert_eq!(server.held_beside(MONSTER), 5);
    server.take(1, FAR_OGRE, "gem", down).unwrap();
    assert_eq!(server.held_beside(MONSTER), 5);
    server.remove(MONSTER, down);
    assert_eq!(server.held_beside(MONSTER), 3);
    server.fill(FAR_OGRE, Loot { credits: 0, items: vec!["axe".into()] }, down);
    assert_eq!(server.held_beside(MONSTER), 2);
    server.clear_level(down);
    assert_eq!(server.held_beside(MONSTER), 1);
    server.disconnect(1, down);
    assert_eq!(server.held_beside(MONSTER), 0);
    server.fill(OGRE, Loot { credits: 0, items: vec!["axe".into(); 100_001] }, down);
    assert_eq!(server.held_beside(MONSTER), 100_001);
}
