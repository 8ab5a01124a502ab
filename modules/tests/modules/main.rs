//! The four modules, each tested through the bytes that join its halves.

mod doors;
mod fuzz;
mod link;
mod loot;
mod players;
mod status_bar;
mod tables;

use std::time::Duration;

use pegasus_modules::{Conditions, Link, Packet};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// 200 ms of latency, 50 ms of jitter and 10% loss.
fn bad_link(seed: u64) -> Link {
    Link::new(Conditions { latency: ms(200), jitter: ms(50), loss: 0.1 }, seed)
}

fn arrived(link: &mut Link) -> Vec<Packet> {
    std::iter::from_fn(|| link.receive()).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
