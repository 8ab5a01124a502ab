//! Sixteen clients for ten minutes. It has a program to itself, so as to count the heap.

#![allow(dead_code, reason = "the other tests use the rest of the rig")]

#[path = "net/client.rs"]
mod client;
#[path = "net/rig.rs"]
mod rig;

use rig::{FPS, Rig, Setup};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const CLIENTS: usize = 16;

/// The numbered lines that one client has had from the mod and from each client, and has said.
#[derive(Clone, Default)]
struct Counts {
    from_mod: u32,
    from_clients: [u32; CLIENTS],
    said: u32,
}

impl Counts {
    fn read(&mut self, line: &str) {
        let (count, number) = match line.trim_matches(['\x01', '\n']).split_once(' ') {
            Some(("count", number)) => (&mut self.from_mod, number),
            Some((name, number)) if let Some(speaker) = name.strip_suffix(':') => {
                (&mut self.from_clients[speaker[1..].parse::<usize>().unwrap()], number)
            }
            _ => return,
        };
        *count += 1;
        assert_eq!(number, count.to_string(), "a message was lost or repeated");
    }
}

#[test]
#[ignore = "sends a million packets"]
fn sixteen_clients_play_ten_minutes_on_a_bad_network() {
    let mut rig = Rig::new(Setup { bad_network: true, on_loopback: true, ..Setup::default() });
    (0..CLIENTS).for_each(|index| rig.add(&format!("P{index}")));
    rig.until(|rig| rig.clients.iter().all(|client| client.is_playing()));
    let mut counts = vec![Counts::default(); CLIENTS];
    let (mut random, mut heap) = (fastrand::Rng::with_seed(1), Vec::with_capacity(10));
    let (busy, frames) = (rig.busy, 600 * FPS);
    // The last ten seconds are for what is still on its way.
    for frame in 1..=frames + 10 * FPS {
        for (client, counts) in rig.clients.iter_mut().zip(&mut counts) {
            client.prints.drain(..).for_each(|line| counts.read(&line));
            (client.centre_prints, client.heard) = Default::default();
            client.keys.angles.y += random.f32();
            match random.u8(..FPS as u8 * 2) {
                0 if frame < frames && client.is_playing() => {
                    counts.said += 1;
                    client.command(format!("say {}", counts.said));
                }
                1 => client.keys.wish = [random.i16(-400..400), random.i16(-400..400), 0],
                2 => client.keys.impulse = random.choice([1, 10, 10, 20]).unwrap(),
                _ => {}
            }
        }
        if frame == frames / 2 + 30 * FPS {
            _ = rig.host.command(&rig.session.server, b"changelevel room", rig.now);
        }
        rig.frame();
        (rig.script, rig.host.log) = Default::default();
        if frame % (60 * FPS) == 0 {
            let stats = HEAP.stats();
            heap.push((stats.bytes_allocated - stats.bytes_deallocated) >> 10);
        }
    }
    assert!(rig.clients.iter().all(|client| client.is_playing() && client.levels == 2));
    let said: Vec<_> = counts.iter().map(|counts| counts.said).collect();
    assert!(counts.iter().all(|counts| counts.from_clients[..] == said && counts.from_mod > 2200));
    let lines = counts.iter().map(|it| it.from_mod + it.from_clients.iter().sum::<u32>());
    let frame = (rig.busy - busy) / (frames + 10 * FPS);
    let game = rig.session.cost().mean();
    println!("{} numbered lines; KiB of heap, by minute: {heap:?}", lines.sum::<u32>());
    println!("a frame took {frame:.1?}, of which the game and its messages {game:.1} µs");
    assert!(heap[9] <= heap[1] + 256, "the heap grew");
}
