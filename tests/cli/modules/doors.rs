use super::{game, play};

const GATE: &str = "show(gate.solid); say(gate.model); traceline('64 150 64', '64 300 64', 1, ada); show(trace_ent == gate);";

#[test]
fn steps_by_the_seed_and_every_client_follows() {
    // From the seed 65538, the generator's low bytes are 201, 70 and 182.
    let states =
        "show(doors_state()); show(doors_client_state(ada)); show(doors_client_state(cy));";
    let frames = [
        (1, "doors_configure(DOORS_RANDOM, 100); doors_seed(1, 2);"),
        (100, states),
        (102, states),
        (202, states),
        (390, states),
    ];
    let game = game("", &frames, "202 3 join Cy");
    let seen = play(&game, "--latency 200 --jitter 50 --loss 0.1");
    assert_eq!(seen, ["0 0 0", "201 201 0", "70 70 0", "182 182 182"]);
}

#[test]
fn a_bound_door_is_solid_and_shown_while_its_bit_is_set() {
    let frames = [
        (1, &format!("doors_configure(8, 1); doors_bind(gate, 3); {GATE}")[..]),
        (2, &format!("doors_configure(247, 1); {GATE}")),
        (3, &format!("doors_configure(8, 1); {GATE}")),
    ];
    assert_eq!(play(&game("", &frames, ""), ""), ["4 [*1]1", "0 []0", "4 [*1]1"]);
}

#[test]
fn a_door_waits_for_whoever_stands_in_it_but_not_beside_it() {
    let frames =
        [(1, "doors_bind(gate, 0);"), (3, "doors_configure(1, 1);"), (50, GATE), (52, GATE)];
    let game = game("", &frames, "2 1 teleport 64 190 25\n51 1 teleport 64 183.9 25");
    assert_eq!(play(&game, ""), ["0 []0", "4 [*1]1"]);
}

#[test]
fn a_binding_dies_with_its_entity() {
    let frames = [
        (1, "doors_bind(gate, 0); remove(gate); show(spawn() == gate); gate.solid = SOLID_BBOX;"),
        (5, "show(gate.solid);"),
    ];
    assert_eq!(play(&game("", &frames, ""), ""), ["1", "2"]);
}
