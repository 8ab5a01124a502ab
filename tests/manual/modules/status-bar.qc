#include "pegasus:testing.qc"
#include "pegasus:status_bar.qc"
void() worldspawn = {};
#include "example.qc"

entity(float slot, string join, vector place) add_player = {
    entity player = client_does(slot, join);
    player.health = 100;
    player.solid = SOLID_SLIDEBOX;
    setsize(player, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(player, place);
    return player;
};

void() test_line_0_shows_your_own_shells = {
    entity player = add_player(1, "join Ranger", '0 0 24');
    player.ammo_shells = 25;
    run_seconds(0.5);
    assert_string(sbar_render(player, 0), "Shells: 25");
    sbar_value(player, 5, TRUE);
    run_seconds(0.5);
    assert_string(sbar_render(player, 0), "Shells: 25 (reloading)");
};

void() test_line_1_names_who_is_under_the_crosshair = {
    entity player = add_player(1, "join Ranger", '0 0 24');
    add_player(2, "join Robin", '200 0 24');
    run_seconds(0.5);
    assert_string(sbar_render(player, 1), " Robin");
};
