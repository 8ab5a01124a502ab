// Seeded doors: the sheep gates across the barn, which stand open until the first player comes.

float GATE_TICKS = 150;

float has_doors, gates_swing, told_of_gate;
.float gate;                        // which of the eight doors it is

void() gates_start =
{
    has_doors = has_extension("PEGASUS_DOORS");
};

void() func_gate =
{
    if (!has_doors) {
        remove(self);
        return;
    }
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    doors_bind(self, self.gate);
};

void() gates_connect =
{
    if (!has_doors || gates_swing)
        return;
    gates_swing = time + GATE_TICKS / 100;
    doors_keep_period(TRUE);
    doors_configure(DOORS_RANDOM, GATE_TICKS);
};

void() gates_think =
{
    local entity door;

    if (!gates_swing || time < gates_swing || told_of_gate)
        return;
    for (door = find(world, classname, "func_gate"); door; door = find(door, classname, "func_gate")) {
        if (self.origin_x > door.absmin_x && self.origin_x < door.absmax_x
            && self.origin_y > door.absmin_y && self.origin_y < door.absmax_y
            && self.origin_z < door.absmax_z) {
            told_of_gate = TRUE;
            say_time();
            dprint(self.netname, " slips through gate ", ftos(door.gate), " while it is open.\n");
        }
    }
};
