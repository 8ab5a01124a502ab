#include "pegasus:testing.qc"
#include "pegasus:loot.qc"
#include "example.qc"

void() test_a_dead_ogre_gives_credits_and_shells = {
    entity ogre = spawn();
    self = ogre;
    monster_ogre();
    entity player = client_does(1, "join Ranger");
    player.health = 100;
    run_frames(2);
    assert(!loot_is_lootable(ogre));

    ogre.health = 0;
    ogre.deadflag = DEAD_DEAD;
    run_seconds(0.5);
    assert(loot_sparkles(player, ogre));
    client_does(1, "open");
    run_seconds(0.5);
    client_does(1, "takeall");
    run_seconds(0.5);
    assert_equal(loot_credits(player), 50);
    assert_equal(player.ammo_shells, 20);
    assert_equal(loot_owned(player, "shells"), 0);
};
