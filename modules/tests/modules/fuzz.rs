//! Seeded mutations of good input.

use pegasus_modules::status_bar::Line;
use pegasus_modules::{Link, doors, loot, players, status_bar};

use crate::ms;
use crate::tables::EXAMPLE;

#[test]
fn fuzz_tables() {
    let german = "sep=;\r\nTitel\r\nItem;Rate (%);Table;Base credit;Credit spread\r\n\"é;\";12,5;a;1.000;2\r\n@a;1;b";
    let utf16: Vec<u8> = EXAMPLE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    pegasus_fuzz::mutants(&[EXAMPLE.as_bytes(), german.as_bytes(), &utf16], 1000, |file| {
        let tables = loot::Tables::parse(file);
        match &tables {
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
            Ok(tables) => tables.iter().for_each(|table| {
                assert!(table.odds().iter().all(|odds| (0.0..=1.0).contains(&odds.chance)));
                let seen = table.simulate(3, &mut loot::Dice::new(1));
                assert!(table.credits().contains(&seen.most_credits));
            }),
        }
        tables.is_ok()
    });
}

/// One message of every kind.
const MESSAGES: &[&[u8]] = &[
    b"\x10\x011 %p1\n2 Health: %i2%%\0",
    b"\x11\x01\x02\0",
    b"\x20\x05\x01\x32axe\0shells\0",
    b"\x21\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"\x22axe\0\x02",
    b"\x23\x01\x05\x32",
    b"\x24\x01axe\0",
    b"\x25",
    b"\x26\x01",
    b"\x28\x05",
    b"\x29\x05axe\0",
    b"\x2a\x05",
    b"\x2b",
    b"\x30\x01\xff\xff\x01\xff\xff\xff\xff\x07\x80\x80\x80\x80\x04\x55",
    b"\x38\x01",
    b"\x41\x02Ada\0",
    b"\x42\x01Bob\0",
    b"\x43\x02Cy\0",
    b"\x40\x02\x01",
    b"\x44Grue\0",
    b"\x48Ada\0",
    b"\x49",
];

#[test]
fn fuzz_messages() {
    let mut bar = status_bar::Client::default();
    let mut loot = (loot::Server::default(), loot::Client::new(1));
    let mut doors = (doors::Server::new(1, doors::Tick::new(0)), doors::Client::new(1));
    let mut players = (players::Server::default(), players::Client::new(1));
    let mut count = 0;
    pegasus_fuzz::mutants(MESSAGES, 50_000, |bytes| {
        let out = &mut Link::default();
        if count % 1000 == 0 {
            loot.1 = loot::Client::new(1);
            doors.1 = doors::Client::new(1);
            loot.0.connect(1, out);
            loot.0.fill(5, loot::Loot { credits: 9, items: vec!["axe".into(); 9] }, out);
            doors.0.connect(1);
            players.0.connect(1, ms(count));
        }
        count += 1;
        let (now, tick) = (ms(count), doors::Tick::new((count as u32).wrapping_mul(0x0101_0101)));
        let taken = [
            bar.receive(bytes).is_ok(),
            loot.0.receive(1, bytes, |_| true, out).is_ok(),
            loot.1.receive(bytes).is_ok(),
            doors.0.receive(1, bytes).is_ok(),
            doors.1.receive(bytes, tick, out).is_ok(),
            players.0.receive(1, bytes, now, out).is_ok(),
            players.1.receive(bytes, now).is_ok(),
        ];
        assert!(bar.render(Line::Second, |_| Some(b"Ada")).len() < 1000);
        std::hint::black_box((loot.1.panel(), doors.1.state(tick), players.0.update(now, out)));
        let takers = taken.into_iter().filter(|&taken| taken).count();
        assert!(takers <= 1, "{bytes:?} means something to two halves");
        takers == 1
    });
}
