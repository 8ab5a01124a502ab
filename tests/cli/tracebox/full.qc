// tracebox_full and tracebox_portable among entities, judged by the engine's own trace.

#include "pegasus:testing.qc"
#include "pegasus:tracebox.qc"

void() worldspawn = {};
void() func_door = { self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; setmodel(self, self.model); };

entity(vector place) add_box = {
    entity box = spawn();
    box.solid = SOLID_SLIDEBOX;
    setsize(box, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(box, place);
    return box;
};

// Both routes must stop at `x` on `obstacle`, on the way from x = -300 to 300.
void(float y, float nomonsters, entity ignore, float x, entity obstacle) expect = {
    vector line = '0 1 0' * y + '0 0 40';
    entity caller = self;
    for (float route = 0; route < 2; route++) {
        cvar_set("pr_checkextension", ftos(route));
        tracebox_portable(line - '300 0 0', VEC_HULL_MIN, VEC_HULL_MAX, line + '300 0 0', nomonsters, ignore);
        assert_vector(trace_endpos, line + '1 0 0' * x, 0.3);
        assert_equal(trace_fraction, (x + 300) / 600, 0.001);
        assert(trace_ent == obstacle && !trace_startsolid && self == caller);
        assert_equal(trace_plane_normal_x, 0 - (route && x < 300));
    }
};

void() test_it_stops_at_the_first_thing_that_is_not_ignored = {
    entity near = add_box('-100 0 40'), far = add_box('0 0 40'), door = find(world, classname, "func_door");
    expect(0, FALSE, world, -132, near);
    expect(0, FALSE, near, -32, far);
    expect(0, TRUE, world, 84, door);
    expect(200, FALSE, world, 184, world);
    expect(-200, FALSE, world, 300, world);
    far.owner = near;
    expect(0, FALSE, near, 84, door);
    expect(0, FALSE, far, 84, door);
    assert(near.solid == SOLID_SLIDEBOX && far.solid == SOLID_SLIDEBOX && door.solid == SOLID_BSP);
};

void() test_a_start_in_solid_gets_nowhere = {
    entity box = add_box('0 0 40');
    for (float route = 0; route < 2; route++) {
        cvar_set("pr_checkextension", ftos(route));
        tracebox_portable('8 0 40', VEC_HULL_MIN, VEC_HULL_MAX, '8 300 40', FALSE, world);
        assert(trace_startsolid && !trace_allsolid && trace_fraction == 0 && trace_endpos == '8 0 40' && trace_ent == box);
        tracebox_portable('8 0 40', VEC_HULL_MIN, VEC_HULL_MAX, '8 300 40', TRUE, world);
        assert(!trace_startsolid && trace_fraction == 1);
        tracebox_portable('0 -200 0', VEC_HULL_MIN, VEC_HULL_MAX, '9 -200 0', FALSE, box);
        assert(trace_startsolid && trace_allsolid && trace_ent == world);
    }
};

void() test_a_grazing_move_stops_where_the_engine_does = {
    // It would touch the floor 16 units further on.
    tracebox_full('-300 -200 24.5', VEC_HULL_MIN, VEC_HULL_MAX, '200 -200 23.5', FALSE, world);
    vector emulated = trace_endpos;
    tracebox('-300 -200 24.5', VEC_HULL_MIN, VEC_HULL_MAX, '200 -200 23.5', FALSE, world);
    assert_vector(emulated, trace_endpos, 0.5);
};

void() test_a_point_is_a_line = {
    entity box = add_box('0 0 40');
    tracebox_full('-100 0 30', '0 0 10', '0 0 10', '0 0 30', FALSE, world);
    assert_vector(trace_endpos, '-16 0 30', 0.1);
    assert(trace_ent == box);
};

void() test_a_walk_through_findradius_goes_on = {
    entity first = add_box('-100 0 40'), second = add_box('0 0 40');
    entity found = findradius('-50 0 40', 60);
    tracebox_full('-300 0 40', VEC_HULL_MIN, VEC_HULL_MAX, '300 0 40', TRUE, world);
    assert(found == second && second.chain == first && first.chain == world);
};
