// run: test CHECK --map door.map
#include "pegasus:testing.qc"
#include "pegasus:doors.qc"
#include "example.qc"

void() test_the_door_is_in_the_way_while_its_bit_is_set = {
    entity shooter = spawn();
    float closed = 0;
    run_seconds(0.2);
    for (float step = 0; step < 40; step++) {
        run_seconds(1.5);
        traceline('0 0 32', '128 0 32', TRUE, shooter);
        assert_equal(trace_fraction < 1, (doors_state() & 2) != 0);
        closed += trace_fraction < 1;
    }
    // Door 1 is closed three times in four.
    assert_equal(closed, 30, 9);
};
