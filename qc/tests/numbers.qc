float PI = 3.14159265;

void() test_trigonometry_is_in_radians = {
    assert_equal(sin(PI / 6), 0.5, 0.000001);
    assert_equal(cos(PI), -1);
    assert_equal(tan(PI / 4), 1, 0.000001);
    assert_equal(asin(1), PI / 2);
    assert_equal(acos(-1), PI);
    assert_equal(atan(1), PI / 4);
    assert_equal(atan2(1, 0), PI / 2);
    assert_equal(atan2(0, -1), PI);
};

void() test_roots_and_powers = {
    assert_equal(sqrt(144), 12);
    assert_equal(pow(2, 10), 1024);
    assert_equal(pow(4, -0.5), 0.5);
};

void() test_min_and_max_take_only_the_arguments_given = {
    assert_equal(min(5, 4, 3, 2, 1, 0, -1, -2), -2);
    assert_equal(min(5, 4), 4);
    assert_equal(max(1, 9, 3), 9);
    assert_equal(bound(0, -1, 10), 0);
    assert_equal(bound(0, 5, 10), 5);
    assert_equal(bound(0, 11, 10), 10);
};

void() test_numbers_from_text = {
    assert_equal(stof(" -2.5 apples"), -2.5);
    assert_equal(stof("apples"), 0);
    assert_vector(stov(vtos('1 -2 3.5')), '1 -2 3.5');
    assert_vector(stov("4\t5"), '4 5 0');
};
