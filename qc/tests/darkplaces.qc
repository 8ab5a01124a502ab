var float autocvar_lives = 3;
var vector autocvar_wind = '1 2 3';
var string autocvar_motto = "onward";

void() test_cvars_are_registered_once_and_autocvars_follow_theirs = {
    assert(registercvar("rounds", "5") && !registercvar("rounds", "6"));
    assert(cvar("rounds") == 5 && cvar_type("rounds") && !cvar_type("wind_x"));
    assert(cvar("lives") == 3 && cvar_string("wind") == "1 2 3");
    cvar_set("motto", "back");
    localcmd("inc lives; wind \"4 5 6\"\n");
    run_frames(1);
    assert(autocvar_lives == 4 && autocvar_wind == '4 5 6' && autocvar_motto == "back");
};

void() test_the_clock_is_the_runs_own = {
    run_seconds(61);
    assert_equal(gettime(), 61);
    print(strftime(TRUE, "%Y-%m-%d %H:%M:%S \xe1"));
    assert_printed("1996-06-22 00:01:01");
    assert(strftime(FALSE, "\xe1 %a") == "\xe1 Sat" && strftime(FALSE, "%Q") == "");
};

.vector movement;

void() test_a_mod_steers_the_bots_that_it_makes = {
    checkextension("DP_SV_BOTCLIENT");
    entity player = client_does(1, "join Ranger"), bot = spawnclient();
    assert(clienttype(player) == CLIENTTYPE_REAL && clienttype(bot) == CLIENTTYPE_BOT);
    assert(clienttype(world) == CLIENTTYPE_NOTACLIENT && num_for_edict(bot) == 2);
    bot.health = 100;
    bot.movetype = MOVETYPE_NOCLIP;
    bot.v_angle = '0 90 0';
    bot.movement = '100 0 0';
    run_seconds(1);
    assert_vector(bot.origin, '0 100 0', 0.1);
    dropclient(bot);
    assert(clienttype(bot) == CLIENTTYPE_DISCONNECTED);
};

.float clientcolors;
void() SV_PlayerPhysics = { self.velocity = self.movement * 2; };

void() test_a_clients_fields_reach_its_record_once_the_mod_has_asked = {
    entity player = client_does(1, "join Ranger");
    client_does(1, "command noclip");
    client_does(1, "move 10 0 0");
    player.netname = "Anarki";
    player.clientcolors = 16 + 4;
    run_frames(1);
    assert(player.velocity == '10 0 0' && !player.movement_x && infokey(player, "name") == "Ranger");

    assert(checkextension("DP_SV_CLIENTNAME") && checkextension("dp_sv_clientcolors"));
    assert(checkextension("DP_SV_PLAYERPHYSICS"));
    run_frames(1);
    assert(player.velocity == '20 0 0' && player.team == 5 && infokey(player, "name") == "Anarki");
    client_does(1, "command color 2 3");
    assert_equal(player.clientcolors, 35);
};

void() test_info_keys_tell_of_the_server_and_its_clients = {
    entity player = client_does(1, "join Ranger");
    forceinfokey(player, "bottomcolor", "4");
    forceinfokey(player, "rank", "12");
    assert_string(strcat(infokey(player, "name"), infokey(player, "team")), "Rangert5");
    assert(infokeyf(player, "rank") == 12 && infokey(world, "sv_gravity") == "800");
    client_does(1, "join Other");
    assert(!infokey(player, "rank"));
};

.float pitch_speed;

void() test_more_arithmetic = {
    assert(bitshift(-3, 2) == 12 && bitshift(12, -2) == 3 && anglemod(-90) == 270);
    assert(mod(-7, 3) == -1 && mod(7, 0) == 0 && vlen(randomvec()) <= 1);
    assert_equal(log(8, 2) + log(1), 3, 0.0001);
    vectorvectors('0 5 0');
    assert(v_forward == '0 1 0' && v_right == '1 0 0' && v_up == '0 0 1');
    entity e = spawn();
    e.idealpitch = 300;
    e.pitch_speed = 20;
    changepitch(e);
    assert_equal(e.angles_x, 340);
};

void(float amount) add_kills = { kills += amount; };

void() test_entities_and_functions_by_number_flag_and_name = {
    entity a = make("ogre", 5), b = make("dog", 6);
    assert(findflags(world, health, 2) == b && findchainflags(health, 4).chain == a);
    assert(edict_num(num_for_edict(a)) == a && edict_num(9999) == world);
    setorigin(b, '0 0 50');
    remove(a);
    assert(wasfreed(a) && !wasfreed(b) && checkpvs('9 9 50', b));
    assert(isfunction("add_kills") && !isfunction("no_such"));
    callfunction(3, "add_kills");
    assert_equal(kills, 3);
};

void() test_more_text = {
    assert_string(strcat(strtolower("A\xc1"), strtoupper("b"), strtrim(" \tc d\n")), strcat("a\xc1", "Bc d"));
    assert_string(strcat(strreplace("a", "oo", "Banana"), strireplace("B", "", "bob")), "Boonoonooo");
    assert(tokenizebyseparator("a,,b::c,", ",", "::") == 4 && argv(1) == "" && argv(-1) == "c");
    assert(tokenize_console("say \"a \\\"b\\n\" it's,x // no") == 3);
    assert(argv(1) == "a \"b\\n" && argv(2) == "it's,x");
    assert(argv_start_index(1) == 4 && argv_end_index(1) == 13 && argv_end_index(3) == -1);
};

void() test_string_buffers = {
    float buffer = buf_create(), copy = buf_create();
    bufstr_set(buffer, 2, "ogre");
    assert(bufstr_add(buffer, "dog", FALSE) == 0 && bufstr_add(buffer, "fiend", TRUE) == 3);
    assert(buf_getsize(buffer) == 4 && !bufstr_get(buffer, 1));
    buf_copy(buffer, copy);
    buf_sort(copy, 0, TRUE);
    assert_string(buf_implode(copy, ","), "ogre,fiend,dog");
    bufstr_free(buffer, 3);
    assert(buf_getsize(buffer) == 3 && bufstr_get(buffer, 2) == "ogre");
    buf_del(buffer);
    assert(buf_getsize(buffer) == -1 && bufstr_add(buffer, "lost", TRUE) == -1);
    assert(buf_create() == buffer && bufstr_add(buffer, bufstr_get(buffer, 0), TRUE) == -1);
    bufstr_set(buffer, -1, "nowhere");
    assert_equal(buf_getsize(buffer), 0);
    bufstr_set(copy, 0, "");
    buf_sort(copy, 0, FALSE);
    assert_string(buf_implode(copy, ","), "dog,fiend,");
    expect_fault("holds 65536 strings");
    bufstr_set(copy, 65536, "too far");
};

void() test_standard_effects_are_ids_own_messages = {
    te_explosion('1 2 3');
    assert_event("message", "[23,3,1.0,2.0,3.0]");
    te_blood('1 2 3', '0 0 0', 9);
    assert_event("particle", "73");
    run_frames(1);
    te_beam(world, '1 2 3', '4 5 6');
    assert_event("message", "[23,13,0,1.0,2.0,3.0,4.0,5.0,6.0]");
};
