// `pegasus test` compiles this after the mod's own files, as pegasus.toml says, so none of it reaches
// progs.dat. Each test_ function starts in an empty room, with a player's start on its floor.
#include "pegasus:testing.qc"

void() test_a_player_joins_and_walks = {
    run_seconds(1);
    entity walker = client_does(1, "join Ranger");
    run_seconds(1);
    assert(walker.health > 0, "the player is alive");

    vector start = walker.origin;
    client_does(1, "move 320 0 0");
    run_seconds(1);
    assert(vlen(walker.origin - start) > 100, "the player has moved");
};
