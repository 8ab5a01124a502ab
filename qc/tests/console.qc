void() test_localcmd_sets_cvars_before_the_next_frame = {
    localcmd("sv_gravity ");
    localcmd("100; set greeting \"a; b\"; wait; temp1 2\n");
    assert_equal(cvar("sv_gravity"), 800);
    run_frames(1);
    assert_equal(cvar("sv_gravity"), 100);
    assert_string(cvar_string("greeting"), "a; b");
    assert_equal(cvar("temp1"), 0);
    run_frames(1);
    assert_equal(cvar("temp1"), 2);
};

void() test_an_alias_that_calls_itself_is_dropped = {
    localcmd("alias again \"again; again\"; again\n");
    run_frames(1);
    localcmd("echo still here\n");
    run_frames(1);
    assert_printed("still here");
};

void(string text) SV_ParseClientCommand = {
    tokenize(text);
    if (argv(0) == "vote")
        self.message = strzone(argv(1));
    else
        clientcommand(self, text);
};

void() test_commands_go_to_the_mod_and_then_to_the_engine = {
    entity player = client_does(2, "join Ranger");
    client_does(2, "command vote \"the slipgate complex\"");
    assert_string(player.message, "the slipgate complex");
    client_does(2, "command name Bitterman");
    client_does(2, "command say hello there");
    assert_event("print", "Bitterman: hello there");
    client_does(2, "command color 4 12");
    assert_equal(player.team, 13);
    setcolor(player, 16 * 12 + 4);
    assert_equal(player.team, 5);
    client_does(2, "command god");
    assert_equal(player.flags & FL_GODMODE, FL_GODMODE);
    assert_event("print", "godmode ON");
};

void() test_give_sets_weapons_ammunition_and_armour = {
    entity player = client_does(1, "join Ranger");
    player.items = 8192;
    player.weapon = 32;
    client_does(1, "command give 7");
    client_does(1, "command give rockets 12x");
    client_does(1, "command give h 250");
    client_does(1, "command give a 150");
    assert_equal(player.items, 32 + 16384);
    assert(player.ammo_rockets == 12 && player.currentammo == 12 && player.health == 250);
    assert(player.armorvalue == 150 && player.armortype == 0.6);
};

void() test_pause_stops_the_time_unless_it_is_forbidden = {
    client_does(1, "join Ranger");
    run_frames(1);
    float before = time;
    client_does(1, "command pause");
    run_frames(5);
    assert_event("print", "Ranger paused the game");
    client_does(1, "command pause");
    cvar_set("pausable", "0");
    client_does(1, "command pause");
    assert_event("print", "Pause not allowed.");
    run_frames(1);
    assert(time > before && time < before + 1.5 * frametime);
};

void() test_players_and_the_console_talk_and_kick = {
    entity first = client_does(1, "join Ranger"), second = client_does(2, "join Bitterman");
    client_does(1, "command tell BITTERMAN run");
    assert_event("print", "Ranger: BITTERMAN run");
    client_does(1, "command kick Ranger");
    clientcommand(first, "kick # 2 too slow");
    assert_event("print", "Kicked by Ranger: too slow");
    assert(first.netname == "Ranger" && second.netname == "");
    localcmd("say \"last orders\"; kick ranger\n");
    run_frames(1);
    assert_event("print", "<UNNAMED> last orders");
    assert_string(first.netname, "");
};

void() test_only_the_living_can_kill_themselves = {
    client_does(1, "join Ranger");
    client_does(1, "kill");
    client_does(1, "kill");
    assert_equal(kills, 1);
    assert_event("print", "already dead");
};

void() test_coredump_prints_every_entity = {
    make("ogre", 7);
    make("dog", 8);
    coredump();
    assert_printed("worldspawn");
    assert_printed("ogre");
    assert_printed("dog");
};
