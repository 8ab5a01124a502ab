// Only `pegasus test` defines TESTING, so none of this reaches progs.dat.
#ifdef TESTING
#include "pegasus:testing.qc"

// Each test starts in an empty room, with the player's start in the middle of its floor.
void() test_treasure_scores_and_returns = {
    entity treasure = spawn_by_class("item_treasure", '128 0 0');

    entity player = client_does(1, "join Ranger");
    client_does(1, "move 320 0 0");
    run_seconds(1);
    assert_equal(player.frags, 1);
    assert_event("centerprint", "Treasure!");
    assert_equal(treasure.solid, SOLID_NOT);

    run_seconds(TREASURE_RETURNS);
    assert_equal(treasure.solid, SOLID_TRIGGER);
};

void() test_the_hunter_waits_for_a_way_that_it_fits_through = {
    // Two posts, with a gap between them that a line of sight passes and the hunter does not.
    entity post;
    for (float side = -1; side <= 1; side += 2) {
        post = spawn();
        post.solid = SOLID_BBOX;
        setsize(post, '-8 -32 0', '8 32 512');
        setorigin(post, '200 0 0' + '0 40 0' * side);
    }
    entity hunter = spawn_by_class("monster_hunter", '400 0 100');

    entity player = client_does(1, "join Ranger");
    run_seconds(2);
    assert_vector(hunter.origin, '400 0 100');

    client_does(1, "teleport 400 300 24");
    run_seconds(1.5);
    assert_equal(player.health, 100 - HUNTER_BITE);
};
#endif
