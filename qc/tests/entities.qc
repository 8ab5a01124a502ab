.entity next;

entity(string kind, float life) make = {
    entity e = spawn();
    e.classname = kind;
    e.health = life;
    return e;
};

void() test_finding_by_number_and_by_entity = {
    entity a = make("ogre", 7), b = make("dog", 7);
    b.enemy = a;
    assert(findfloat(world, health, 7) == a);
    assert(findfloat(a, health, 7) == b);
    assert(findfloat(b, health, 7) == world);
    assert(findentity(world, enemy, a) == b);
    assert_string(etos(a), "entity 5");
};

void() test_chains_run_backwards_and_skip_the_removed = {
    entity a = make("ogre", 7), b = make("ogre", 7), c = make("ogre", 8);
    remove(b);
    assert(findchain(classname, "ogre") == c && c.chain == a && a.chain == world);
    assert(findchain(classname, "ogre", next) == c && c.next == a);
    assert(findchainfloat(health, 7) == a);
    assert(findchain(classname, "dog") == world);
};

void() test_a_copy_is_linked_where_it_stands = {
    entity a = make("ogre", 7);
    a.solid = SOLID_BBOX;
    setsize(a, '-8 -8 -8', '8 8 8');
    setorigin(a, '100 0 50');
    entity b = copyentity(a);
    remove(a);
    traceline('0 0 50', '200 0 50', FALSE, make("gun", 0));
    assert(trace_ent == b && b.health == 7);
    copyentity(b, world);
    remove(a);
    copyentity(b, a);
    assert(world.health == 0 && a.solid == SOLID_NOT);
};

void() test_each_wall_is_a_surface = {
    float below = getsurfacenearpoint(world, '9 9 1');
    assert(below >= 0);
    assert(below != getsurfacenearpoint(world, '9 9 511'));
    assert_string(getsurfacetexture(world, below), "");
    assert_equal(getsurfacenearpoint(spawn(), '0 0 0'), -1);
};

void() test_no_model_has_a_skeleton = {
    assert_equal(skel_create(1), 0);
    assert_string(skel_get_bonename(0, 1), "");
    assert_vector(skel_get_boneabs(0, 1), '0 0 0');
    assert_vector(v_right, '0 -1 0');
};
