//! The status bar: what is sent, when, and how it reads.

use pegasus_modules::Link;
use pegasus_modules::status_bar::{Client, Line, Server, Target};

use crate::{arrived, ms, text};

#[derive(Default)]
struct Bar {
    server: Server,
    client: Client,
}

impl Bar {
    /// The messages that an update sends.
    fn update(&mut self, now: u64, target: Option<Target>) -> Vec<Vec<u8>> {
        let mut link = Link::default();
        self.server.update(1, ms(now), target, &mut link);
        let sent: Vec<_> = arrived(&mut link).into_iter().map(|packet| packet.bytes).collect();
        sent.iter().for_each(|bytes| self.client.receive(bytes).unwrap());
        sent
    }

    fn shows(&self, line: Line) -> String {
        text(&self.client.render(line, |slot| (slot == 2).then_some(b"Robin")))
    }
}

fn example() -> Bar {
    let mut bar = Bar::default();
    bar.server.set_text(Line::Second, b"1 %p1\n2 Health: %i2%%\n3 Armor: %i3%%");
    for (index, value) in [(1, 2), (2, 100), (3, 50), (7, -32768)] {
        bar.server.set_value(index, value);
    }
    bar.update(0, None);
    bar
}

#[test]
fn renders_as_valves_client_does() {
    let mut bar = example();
    for (format, shown) in [
        ("always", "always"),
        ("0 on %i0 %i", " on 1 1"),
        ("4 zero\n1 set", " set"),
        ("8 never\n99999999999999999999999 never\n\n\nend", "end"),
        ("[%x1][%i8][%i7]", "[][][-32768]"),
        ("%p1 %p2 %p7 %p4", "Robin ****** ****** ******"),
        ("up 5%% %%i1 %", "up 5% %i1 "),
    ] {
        bar.server.set_text(Line::First, format.as_bytes());
        bar.update(0, None);
        assert_eq!(bar.shows(Line::First), shown, "{format}");
        assert_eq!(bar.shows(Line::Second), " Robin Health: 100% Armor: 50%");
    }
}

#[test]
fn sends_only_changes_but_every_value_after_new_text() {
    let mut bar = example();
    let first = bar.server.payload_bytes();
    assert_eq!(first, 1 + 36 + 1 + 7 * 3);

    bar.server.set_value(2, 100);
    assert!(bar.update(200, None).is_empty());
    bar.server.set_value(2, 258);
    assert_eq!(bar.update(400, None), [[0x11, 2, 2, 1]]);
    assert_eq!(bar.server.payload_bytes(), first + 3);

    bar.server.set_text(Line::First, b"hi");
    let sent = bar.update(600, None);
    assert_eq!(sent[0], b"\x10\0hi\0");
    assert!(sent[1..].iter().map(|value| value[1]).eq(1..=7));
}

#[test]
fn updates_five_times_a_second() {
    let server = example().server;
    assert_eq!((server.is_due(ms(199)), server.is_due(ms(200))), (false, true));
}

#[test]
fn text_is_cut_to_127_bytes_between_letters() {
    let mut bar = Bar::default();
    for (letter, kept) in [("x", 127), ("é", 63)] {
        bar.server.set_text(Line::First, letter.repeat(200).as_bytes());
        bar.update(0, None);
        assert_eq!(bar.shows(Line::First), letter.repeat(kept));
    }
}

#[test]
fn player_id_shows_allies_more_and_holds_for_a_second() {
    let mut bar = Bar::default();
    let ally = Target { slot: 2, trusted: true, health: 75.9, armor: 25.0 };
    assert!(bar.update(0, Some(ally)).is_empty(), "off until asked for");
    bar.server.set_auto_id(true);
    assert!(bar.update(200, None).is_empty(), "the text waits for the first sighting");

    bar.update(400, Some(Target { trusted: false, ..ally }));
    assert_eq!(bar.shows(Line::Second), " Robin");
    assert_eq!(bar.update(600, Some(ally)).len(), 2, "the text is sent once");
    assert!(bar.update(1599, None).is_empty());
    assert_eq!(bar.shows(Line::Second), " Robin Health: 75% Armor: 25%");
    bar.update(1600, None);
    assert_eq!(bar.shows(Line::Second), "");

    bar.update(1800, Some(ally));
    bar.server.set_auto_id(false);
    bar.update(2000, None);
    assert_eq!(bar.shows(Line::Second), "");
}
