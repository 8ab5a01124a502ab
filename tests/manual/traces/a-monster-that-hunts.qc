#include "pegasus:testing.qc"
#include "pegasus:tracebox.qc"
void() worldspawn = {};

float swoops;
void() swoop = { swoops++; };
void() decide = {
    #include "example.qc"
};

entity(vector place) add_box = {
    entity box = spawn();
    box.solid = SOLID_SLIDEBOX;
    setsize(box, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(box, place);
    return box;
};

void(string checkextension) hunt = {
    cvar_set("pr_checkextension", checkextension);
    self = add_box('400 0 200');
    self.enemy = add_box('0 0 25');
    decide();
    assert_equal(swoops, 1);

    // It is beside the line of sight, and in the way of the box.
    entity bystander = add_box('200 24 112');
    decide();
    assert_equal(swoops, 1);
    assert(trace_ent == bystander);
};

void() test_with_the_builtin = { hunt("1"); };
void() test_with_the_pegasus = { hunt("0"); };
