void() test_rerelease_prints_fill_placeholders = {
    entity player = client_does(1, "join Ranger");
    ex_bprint("{1} ate {0}'s rocket{5} {x}", "A", "B");
    assert_event("print", "B ate A's rocket {x}");
    ex_centerprint(player, "$no_such_key ", "follows");
    assert_event("centerprint", "$no_such_key follows");
    bprint("{0}", "classic");
    assert_event("print", "{0}classic");
};

void() test_rerelease_questions_get_quakespasms_answers = {
    assert_equal(ex_walkpathtogoal(8, '0 0 0'), 0);
    assert_equal(ex_finaleFinished(), 0);
    assert_equal(ex_CheckPlayerEXFlags(world), 0);
};

void() test_what_only_draws_becomes_an_event = {
    float smoke = particleeffectnum("smoke");
    assert_equal(particleeffectnum("fire"), smoke + 1);
    assert_equal(particleeffectnum("smoke"), smoke);
    pointparticles(smoke, '1 2 3');
    assert_event("pointparticles", "{\"name\":\"smoke\",\"origin\":[1.0,2.0,3.0]}");
    te_particlesnow('0 0 0', '1 1 1', '0 0 -9', 50, 7);
    assert_event("snow", "\"count\":50.0");
    clientstat(40, 2, armorvalue);
    assert_event("clientstat", "armorvalue");
    ex_promptchoice(client_does(1, "join Ranger"), "Red", 141);
    assert_event("promptchoice", "\"impulse\":141.0");
};
