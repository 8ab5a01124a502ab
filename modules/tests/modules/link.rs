//! The simulated network: order, delay and loss.

use pegasus_modules::{Delivery, Transport};

use crate::{arrived, bad_link, ms};

/// Sends the numbers below 2000, one a millisecond, and gives each with its delay on arrival.
fn crossing(delivery: Delivery, seed: u64) -> Vec<(u64, u64)> {
    let mut link = bad_link(seed);
    let mut received = Vec::new();
    for now in 0..3000_u64 {
        link.set_time(ms(now));
        if now < 2000 {
            link.send(1, delivery, &now.to_le_bytes());
        }
        for packet in arrived(&mut link) {
            let sent = u64::from_le_bytes(packet.bytes.try_into().unwrap());
            received.push((sent, now - sent));
        }
    }
    assert!(received.iter().all(|(_, delay)| (200..=250).contains(delay)));
    received
}

#[test]
fn reliable_messages_all_arrive_in_order() {
    assert!(crossing(Delivery::Reliable, 1).iter().map(|&(sent, _)| sent).eq(0..2000));
}

#[test]
fn unreliable_messages_are_lost_and_overtaken_as_the_seed_says() {
    let received = crossing(Delivery::Unreliable, 1);
    assert!((1750..1850).contains(&received.len()), "{}", received.len());
    assert!(!received.is_sorted());
    assert_eq!(received, crossing(Delivery::Unreliable, 1));
    assert_ne!(received, crossing(Delivery::Unreliable, 2));
}

#[test]
fn a_reused_slot_gets_nothing_meant_for_the_last_client() {
    let mut link = bad_link(1);
    link.send(1, Delivery::Reliable, b"old");
    link.send(2, Delivery::Reliable, b"other");
    link.disconnect(1);
    link.set_time(ms(1000));
    assert_eq!(arrived(&mut link).iter().map(|packet| packet.client).collect::<Vec<_>>(), [2]);
}
