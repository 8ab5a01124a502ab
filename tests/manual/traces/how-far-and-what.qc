#include "pegasus:testing.qc"
#include "pegasus:tracebox.qc"
void() worldspawn = {};

void() blink = {
    #include "example.qc"
};

void(string checkextension) blink_twice = {
    cvar_set("pr_checkextension", checkextension);
    entity monster = spawn();
    monster.solid = SOLID_SLIDEBOX;
    setsize(monster, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(monster, '700 0 40');
    self = spawn();
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, '600 0 40');
    makevectors('0 0 0');

    blink();
    assert_vector(self.origin, '856 0 40');
    blink();
    assert_vector(self.origin, '1008 0 40', 0.3);   // the wall is at 1024
};

void() test_with_the_builtin = { blink_twice("1"); };
void() test_with_the_pegasus = { blink_twice("0"); };
