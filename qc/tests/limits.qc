void() unheard_of = #777;

void() test_an_unknown_builtin_fails_when_called_and_names_itself = {
    expect_fault("`unheard_of` (#777)");
    unheard_of();
};

void() test_the_world_stays_read_only = {
    expect_fault("world");
    self.health = 1;
};

void() fire_target = { self = self.enemy; self.use(); };

void() test_things_that_fire_each_other_overflow_the_stack = {
    self = spawn();
    self.enemy = spawn();
    self.enemy.enemy = self;
    self.use = self.enemy.use = fire_target;
    expect_fault("stack overflow");
    fire_target();
};

void() test_a_string_stops_growing = {
    string text = "x";
    for (float i = 0; i < 40; i++)
        text = strcat(text, text);
    assert_equal(strlen(text), 16383);
    assert_equal(strlen(sprintf("%99999999999d%.99999999f", 1, 1)), 16383);
    assert_equal(strlen(strpad(-1000000000, "x")), 16383);
};

void() test_zoned_strings_run_out = {
    string text = strpad(16000, "x");
    expect_fault("strings take more than");
    while (TRUE)
        strzone(text);
};

void() test_file_handles_run_out = {
    float count = 0;
    while (fopen("progs.src", FILE_READ) >= 0)
        count++;
    assert_equal(count, 256);
};

void() test_the_disk_is_not_filled = {
    float file = fopen("big.txt", FILE_WRITE);
    string text = strpad(16000, "x");
    expect_fault("may write 64 MiB");
    while (TRUE)
        fputs(file, text);
};
