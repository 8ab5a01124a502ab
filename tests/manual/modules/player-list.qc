#include "pegasus:testing.qc"
#include "pegasus:player_list.qc"
#include "example.qc"

void() test_a_filtered_name_is_dropped = {
    entity player = client_does(1, "join Ranger");
    client_does(2, "join TheGRUE");
    client_does(3, "join Robin");
    run_seconds(0.5);
    assert_event("leave", "\"entity\":2");
    assert_equal(players_count(player), 2);
    assert_string(players_name(player, 1), "Robin");
};
