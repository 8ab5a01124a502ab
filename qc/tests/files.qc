void(string name, float mode, string text) put = {
    float file = fopen(name, mode);
    assert(file >= 0, name);
    fputs(file, text);
    fclose(file);
};

void() test_what_is_written_can_be_read = {
    put("log/a.txt", FILE_WRITE, "lost\n");
    put("log/a.txt", FILE_WRITE, "one\n\n");
    put("data/LOG/A.txt", FILE_APPEND, "last");
    float file = fopen("log/a.txt", FILE_READ);
    assert_string(fgets(file), "one");
    // An empty line is true, and the end is not.
    if (fgets(file)) {} else assert(FALSE, "an empty line ended the file");
    assert_string(fgets(file), "last");
    if (fgets(file)) assert(FALSE, "the file goes on");
};

void() test_a_fresh_server_has_the_mods_files_and_no_others = {
    assert_string(fgets(fopen("PROGS.SRC", FILE_READ)), "progs.dat");
    assert_equal(fopen("log/a.txt", FILE_READ), -1);
};

void() test_no_name_leaves_the_folder = {
    for (float mode = FILE_READ; mode <= FILE_WRITE; mode++) {
        assert_equal(fopen("../defs.qc", mode), -1);
        assert_equal(fopen("data\\..\\..\\defs.qc", mode), -1);
        assert_equal(fopen("/progs.src", mode), -1);
        assert_equal(fopen("c:progs.src", mode), -1);
    }
};

void() test_a_bad_handle_does_nothing = {
    fputs(-1, "text");
    fclose(999);
    assert_string(fgets(fopen("new.txt", FILE_WRITE)), "");
};
