void() test_joining_and_cutting = {
    assert_string(strcat("a", "", "bc", "d"), "abcd");
    assert_equal(strlen("quake"), 5);
    assert_string(substring("e1m1.bsp", 2, 2), "m1");
    assert_string(substring("e1m1.bsp", 5, 99), "bsp");
    assert_string(substring("e1m1.bsp", -3, -1), "bsp");
    assert_string(substring("e1m1.bsp", 0, -5), "e1m1");
    assert_string(substring("e1m1.bsp", 9, 1), "");
    assert_string(substring("e1m1.bsp", 4, -9), "");
    assert_string(strpad(4, "a", "b"), "ab  ");
    assert_string(strpad(-4, "ab"), "  ab");
    assert_string(strpad(1, "ab"), "ab");
};

void() test_searching_and_comparing = {
    assert_equal(strstrofs("a/b/c", "/"), 1);
    assert_equal(strstrofs("a/b/c", "/", 2), 3);
    assert_equal(strstrofs("a/b/c", "x"), -1);
    assert_equal(strstrofs("a/b/c", "/", 6), -1);
    assert_equal(strncmp("sky1", "sky4", 3), 0);
    assert_equal(strncmp("sky1", "sky4"), -1);
    assert_equal(strncmp("*water", "water", 5, 1), 0);
    assert_equal(strcasecmp("Ogre", "oGRE"), 0);
    assert_equal(strcasecmp("ogres", "OGRE"), 1);
    assert_equal(strncasecmp("Sky1", "SKY", 3), 0);
};

void() test_characters_and_colours = {
    assert_equal(str2chr("abc", 1), 98);
    assert_equal(str2chr("abc", -1), 99);
    assert_equal(str2chr("abc", 3), 0);
    assert_string(chr2str(72, 105), "Hi");
    assert_string(strconv(2, 0, 0, "e1", "m1"), "E1M1");
    assert_string(strconv(1, 2, 3, "A1"), chr2str(97 + 128, 19));
    assert_string(strconv(0, 1, 1, chr2str(65 + 128, 19 + 128)), "A1");
    assert_string(strconv(0, 5, 0, "ab"), chr2str(97 + 128, 98));
};

void() test_info_strings = {
    string info = infoadd(infoadd("", "name", "Ranger"), "team", "red");
    assert_string(info, "\\name\\Ranger\\team\\red");
    assert_string(infoget(infoadd(info, "name", "Bit", "terman"), "name"), "Bitterman");
    assert_string(infoget(info, "Ranger"), "");
    assert_string(infoadd(info, "name", ""), "\\team\\red");
    assert_string(infoadd(info, "a\\b", "c"), info);
};

void() test_tokens = {
    assert_equal(tokenize("give \"a b;\" x:1 // not this"), 5);
    assert_string(argv(1), "a b;");
    assert_string(argv(3), ":");
    assert_string(argv(-1), "1");
    assert_string(argv(5), "");
};

void() test_only_zoned_strings_last = {
    string classic = ftos(1), temporary = strcat("t"), zoned = strzone("z", "one");
    strunzone(temporary);
    for (float i = 0; i < 16; i++)
        strcat(ftos(2));
    assert_string(classic, "2");
    assert_string(temporary, "t");
    for (i = 0; i < 1024; i++)
        strcat("later");
    assert_string(temporary, "later");
    assert_string(zoned, "zone");
    strunzone(zoned);
    assert_string(zoned, "");
};

void() test_sprintf_whole_numbers = {
    assert_string(sprintf("%d|%5d|%-5d|%05d|%+d|% d", 3.9, 42, 42, -42, 7, 7), "3|   42|42   |-0042|+7| 7");
    assert_string(sprintf("%x %#X %o %.3d %c %u %%", 255, 255, 8, 5, 65, -1), "ff 0XFF 10 005 A 4294967295 %");
    assert_string(sprintf("%i %d", spawn(), 0), "5 0");
};

void() test_sprintf_fractions = {
    assert_string(sprintf("%f %.2f %8.3f %.0f", 1.5, 0.125, -2, 2.5), "1.500000 0.12   -2.000 2");
    assert_string(sprintf("%g %g %g %g %G", 100000, 1000000, 0.5, 0, 0.00001), "100000 1e+06 0.5 0 1E-05");
    assert_string(sprintf("%.2e %#g", 12345, 1), "1.23e+04 1.00000");
    assert_string(sprintf("%v|%4.3v", '1 2.5 -3', '1 2 3'), "1 2.5 -3|   1    2    3");
};

void() test_sprintf_arguments = {
    assert_string(sprintf("%2$s %1$s", "a", "b"), "b a");
    assert_string(sprintf("%*d|%-*.*s|", 3, 1, 4, 2, "xyz"), "  1|xy  |");
    assert_string(sprintf("%s%d."), "0.");
    assert_string(sprintf("cut %q here"), "cut ");
};
