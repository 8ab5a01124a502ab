//! The modules as a stock client sees them.

use crate::rig::{Rig, Setup};
use pegasus_protocol::ServerMessage;
use std::time::Duration;

impl Rig {
    /// The lines of the first client's centre print that are not blank.
    fn shown(&self) -> Vec<&str> {
        let lines = self.clients[0].centre_prints.last().unwrap().lines();
        assert!(lines.clone().count() <= 13 && lines.clone().all(|line| line.len() <= 40));
        lines.map(str::trim).filter(|line| !line.is_empty()).collect()
    }
}

#[test]
fn the_bar_stays_up_and_names_who_is_in_the_crosshair() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob"]);
    rig.wait(1.0);
    rig.clients[0].centre_prints.clear();
    rig.wait(5.1);
    assert_eq!((rig.shown(), rig.clients[0].centre_prints.len()), (vec!["Credits 0"], 5));
    rig.clients[0].keys.angles.y = 90.0;
    rig.wait(0.5);
    assert_eq!(rig.shown(), ["Bob", "Credits 0"]);
}

#[test]
fn a_player_loots_with_quakes_keys() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada", "Bob"]);
    rig.impulse(10);
    assert_eq!(rig.player(0).weapon, 10.0, "with no corpse, the key is the mod's");
    rig.impulse(20);
    let is_sparkle = |message: &_| matches!(message, ServerMessage::Particle { .. });
    rig.until(|rig| rig.clients[1].datagram.iter().any(is_sparkle));
    assert_eq!(rig.shown(), ["Press / to loot", "Credits 0"]);
    rig.impulse(10);
    let (keys, bar) = ("/ takes all, jump closes", "Credits 50");
    assert_eq!(rig.shown(), ["Loot", "[1] axe             [2] old boot", "[3] tooth", keys, bar]);
    rig.impulse(2);
    assert_eq!(rig.shown(), ["Loot", "[1] axe             [2] tooth", keys, bar]);

    rig.clients[0].keys.jump = true;
    rig.wait(0.2);
    assert_eq!(rig.shown(), ["Press / to loot", bar]);
    rig.impulse(10);
    rig.impulse(10);
    assert_eq!((rig.shown(), rig.player(0).weapon), (vec![bar], 10.0));
    let notices = rig.clients[1].prints.iter().filter(|line| line.starts_with("Ada"));
    let told =
        "Ada looted 50 credits\nAda took old boot\nAda is looting\nAda took axe\nAda took tooth\n";
    assert_eq!(notices.cloned().collect::<String>(), told);

    rig.impulse(20);
    rig.impulse(10);
    assert_eq!(rig.shown()[0], "Loot");
    rig.clients[0].keys.wish[0] = 400;
    rig.wait(1.0);
    assert_eq!(rig.shown(), ["Credits 100"]);
}

#[test]
fn the_mods_centre_prints_get_their_two_seconds() {
    let mut rig = Rig::new(Setup::default()).with(&["Ada"]);
    for (impulse, text) in [(21, "You need the gold key"), (23, "By hand")] {
        rig.impulse(impulse);
        rig.wait(1.5);
        assert_eq!(rig.shown(), [text, "Credits 0"]);
        rig.wait(0.3);
        assert_eq!(rig.shown(), ["Credits 0"]);
    }
    rig.impulse(22);
    rig.wait(1.5);
    assert_eq!((rig.shown().len(), rig.shown()[12]), (13, "13"), "a tall one has the screen");
    rig.wait(0.3);
    assert_eq!(rig.shown(), ["Credits 0"]);

    rig.impulse(24);
    rig.clients[0].centre_prints.clear();
    rig.wait(3.0);
    assert!(rig.clients[0].centre_prints.is_empty(), "the finale's text was replaced");
    rig.console("restart");
    rig.until(|rig| !rig.clients[0].centre_prints.is_empty());
}

#[test]
fn a_mod_without_modules_has_the_screen_to_itself() {
    let mut rig = Rig::new(Setup { without_modules: true, ..Setup::default() }).with(&["Ada"]);
    rig.impulse(21);
    rig.wait(3.0);
    assert_eq!(rig.clients[0].centre_prints, ["You need the gold key"]);
}

#[test]
fn doors_are_shown_as_the_clients_half_has_them() {
    let gate = pegasus_vm::Entity(17);
    // Each client's half hears of the doors this late, and until then has them all open.
    let module_latency = Duration::from_secs(5);
    let mut rig = Rig::new(Setup { module_latency, ..Setup::default() }).with(&["Ada"]);
    let mut watch = |frames| {
        let states = (0..frames).map(|_| {
            rig.frame();
            let is_gate = |it: &_| matches!(it, ServerMessage::Update(it) if it.entity == 17);
            (
                rig.server().entity(gate).modelindex != 0.0,
                rig.clients[0].datagram.iter().any(is_gate),
            )
        });
        states.collect::<Vec<_>>()
    };
    let early = watch(300);
    assert!(early.contains(&(true, false)) && early.iter().all(|&(_, shown)| !shown));
    let late = watch(700).split_off(200);
    assert!(late.contains(&(true, true)) && late.contains(&(false, false)));
    assert!(late.windows(2).all(|frames| frames[0].0 == frames[1].1), "a packet takes a frame");
}
