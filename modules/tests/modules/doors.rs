//! The doors: their generator, and staying in step with the server.

use pegasus_modules::Link;
use pegasus_modules::doors::{Client, Mode, Options, Seed, Server, Tick};

use crate::{arrived, bad_link, ms};

/// SubSpace's generator in its own form, one draw at a time.
fn draw(seed: &mut i32) -> i32 {
    *seed = 16807 * (*seed % 127773) - 2836 * (*seed / 127773) + 123;
    if *seed <= 0 {
        *seed += 0x7fffffff;
    }
    *seed
}

fn seeded(mode: Mode, delay: u32, seed: i32) -> Server {
    let mut server = Server::new(1, Tick::new(0));
    server.configure(mode, delay, Tick::new(0));
    server.reseed(Seed::new(seed as u32).unwrap(), Tick::new(0));
    server
}

#[test]
fn both_modes_follow_subspaces_generator() {
    // The last is the one seed whose draw is 0 before it is made positive.
    for start in [1, 127773, 0x7fffffff, 123456789, 0x2f5bc0a5, before_zero()] {
        let (random, weighted) =
            (seeded(Mode::Random, 10, start), seeded(Mode::Weighted, 10, start));
        assert_eq!(random.state(Tick::new(9)), 0, "a sync does not step");
        let (mut plain, mut sevens) = (start, start);
        for step in 1..500 {
            let now = Tick::new(step * 10 + step % 10);
            assert_eq!(random.state(now), draw(&mut plain) as u8, "seed {start}, step {step}");
            let bits = [(1, 0), (3, 1), (7, 2), (15, 3), (3, 5), (7, 6), (15, 7)];
            let bits = bits.map(|(mask, bit)| u8::from(draw(&mut sevens) & mask != 0) << bit);
            assert_eq!(weighted.state(now), bits.iter().sum::<u8>() | bits[0] << 4);
        }
    }
}

fn before_zero() -> i32 {
    let multiple = (1..).map(|n| n * 0x7fffffff_i64 - 123).find(|n| n % 16807 == 0).unwrap();
    (multiple / 16807) as i32
}

#[test]
fn only_positive_seeds_that_move_are_taken() {
    assert_eq!(draw(&mut 0x4a6b4c7f), 0x4a6b4c7f);
    assert_eq!([0, 0x4a6b4c7f, 0x8000_0000].map(Seed::new), [None; 3]);
}

#[test]
fn a_fixed_mode_holds_at_once_and_a_delay_of_zero_is_one() {
    let fixed = seeded(Mode::Fixed(0xa5), 10, 1);
    assert_eq!([0, 1000].map(|now| fixed.state(Tick::new(now))), [0xa5; 2]);
    assert_eq!(seeded(Mode::Random, 0, 1).state(Tick::new(1)), draw(&mut 1) as u8);
}

#[test]
fn weighted_doors_are_closed_as_often_as_promised() {
    let server = seeded(Mode::Weighted, 1, 2024);
    let states: Vec<u8> = (1..=1_000_000).map(|now| server.state(Tick::new(now))).collect();
    assert!(states.iter().all(|state| state & 1 == state >> 4 & 1));
    for (bit, promised) in [0.5, 0.75, 0.875, 0.9375].repeat(2).into_iter().enumerate() {
        let share = states.iter().filter(|&state| state >> bit & 1 == 1).count() as f64 / 1e6;
        println!("bit {bit}: {share:.4}");
        assert!((share - promised).abs() < 0.002, "bit {bit}: {share}");
    }
}

#[test]
fn a_reseed_restarts_the_period_unless_asked_to_keep_it() {
    for (keep_period, next_step) in [(false, 230), (true, 200)] {
        let mut server = seeded(Mode::Random, 100, 1);
        server.options.keep_period = keep_period;
        server.reseed(Seed::new(5).unwrap(), Tick::new(130));
        assert_eq!(server.state(Tick::new(next_step - 1)), draw(&mut 1) as u8);
        assert_eq!(server.state(Tick::new(next_step)), draw(&mut 5) as u8);
    }
}

#[test]
fn an_overtaken_sync_is_ignored_and_a_confirmed_one_is_not_repeated() {
    let (mut server, mut client) = (seeded(Mode::Fixed(1), 10, 1), Client::new(1));
    let (mut down, mut up) = (Link::default(), Link::default());
    server.connect(1);
    server.update(Tick::new(0), &mut down);
    server.configure(Mode::Fixed(2), 10, Tick::new(0));
    server.update(Tick::new(0), &mut down);
    for packet in arrived(&mut down).iter().rev() {
        client.receive(&packet.bytes, Tick::new(0), &mut up).unwrap();
    }
    assert_eq!(client.state(Tick::new(0)), 2);

    arrived(&mut up).iter().for_each(|packet| server.receive(1, &packet.bytes).unwrap());
    server.update(Tick::new(11_999), &mut down);
    assert!(arrived(&mut down).is_empty());
    server.update(Tick::new(12_000), &mut down);
    assert_eq!(arrived(&mut down).len(), 1, "a new seed every 2 minutes");
}

/// The mean milliseconds for which a client is wrong, after joining and for each reseed.
fn disagreement(options: Options, seed: u64) -> (f64, f64) {
    const CLIENTS: u32 = 16;
    // Three reseeds, with the clock wrapping between the first two.
    let (start, ticks) = (0x7fff_ffff - 18_000, 37_000);
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut down, mut up) = (bad_link(seed), bad_link(!seed));
    let mut server = Server::new(seed, Tick::new(start));
    server.options = options;
    server.configure(Mode::Weighted, random.u32(50..=150), Tick::new(start));
    let joins: Vec<u32> = (0..CLIENTS).map(|_| random.u32(200..10_000)).collect();
    let mut clients: Vec<Client> = (1..=CLIENTS as u8).map(Client::new).collect();
    let (mut after_join, mut after_reseed) = (0, 0);
    for tick in 0..ticks {
        let now = Tick::new(start + tick);
        down.set_time(ms(u64::from(tick) * 10));
        up.set_time(ms(u64::from(tick) * 10));
        (1..).zip(&joins).filter(|(_, at)| **at == tick).for_each(|(slot, _)| server.connect(slot));
        for packet in arrived(&mut up) {
            server.receive(packet.client, &packet.bytes).unwrap();
        }
        server.update(now, &mut down);
        for packet in arrived(&mut down) {
            clients[usize::from(packet.client) - 1].receive(&packet.bytes, now, &mut up).unwrap();
        }
        for (client, &joined) in clients.iter().zip(&joins) {
            let joining = (joined..joined + 400).contains(&tick);
            let settling = joining || tick % 12_000 < 800;
            // Outside those windows, one look in each period is enough.
            let watched = tick >= joined && (settling || tick % 50 == 0);
            if watched && client.state(now) != server.state(now) {
                assert!(settling, "seed {seed}: still wrong at tick {tick}");
                *(if joining { &mut after_join } else { &mut after_reseed }) += 10;
            }
        }
    }
    (f64::from(after_join) / f64::from(CLIENTS), f64::from(after_reseed) / f64::from(3 * CLIENTS))
}

#[test]
fn every_client_reaches_the_servers_state_and_sooner_with_each_improvement() {
    const SEEDS: u64 = 12;
    let measure = |carry_state, keep_period| {
        let options = Options { carry_state, keep_period, ..Options::default() };
        let runs = (0..SEEDS).map(|seed| disagreement(options, seed));
        let sum = runs.fold((0.0, 0.0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
        let (join, reseed) = (sum.0 / SEEDS as f64, sum.1 / SEEDS as f64);
        println!(
            "carry_state {carry_state:5}, keep_period {keep_period:5}: wrong for {join:.0} ms a join, {reseed:.1} ms a reseed"
        );
        (join, reseed)
    };
    let (original, with_state) = (measure(false, false), measure(true, false));
    let (with_period, both) = (measure(false, true), measure(true, true));
    assert!(with_state.0 < 300.0 && with_state.0 < original.0 / 2.0);
    assert!(with_state.1 < original.1 / 2.0);
    assert!(with_period.1 < original.1 / 10.0 && both.1 < with_state.1 / 10.0);
}
