// Only `pegasus test` defines TESTING, so none of this reaches progs.dat.
#ifdef TESTING
#include "pegasus:testing.qc"

// Each test starts in an empty room, with the player's start in the middle of its floor.
void() test_treasure_scores_and_returns = {
    entity treasure = spawn();
    self = treasure;
    self.origin = '128 0 0';
    item_treasure();

    entity player = client_does(1, "join Ranger");
    client_does(1, "move 320 0 0");
    run_seconds(1);
    assert_equal(player.frags, 1);
    assert_event("centerprint", "Treasure!");
    assert_equal(treasure.solid, SOLID_NOT);

    run_seconds(TREASURE_RETURNS);
    assert_equal(treasure.solid, SOLID_TRIGGER);
};
#endif
