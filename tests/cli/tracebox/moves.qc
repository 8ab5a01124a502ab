// Prints what TRACE says of moves at a map's monsters and doors: whether each starts in solid, how
// many units it gets, and the place of what it hits.

void() main = {}; void() worldspawn = {}; void() SetNewParms = {}; void() SetChangeParms = {};
void() PlayerPreThink = {}; void() PlayerPostThink = {}; void() ClientKill = {};
void() ClientConnect = {}; void() PutClientInServer = {}; void() ClientDisconnect = {};

// DarkPlaces would turn a door by its angles.
void() func_door = { self.angles = '0 0 0'; self.solid = SOLID_BSP; self.movetype = MOVETYPE_PUSH; setmodel(self, self.model); };
void() monster_army = {
    self.solid = SOLID_SLIDEBOX;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, self.origin + '0 0 4');
};

void(entity goal, float turn) try_move = {
    local vector middle, start, end;
    local entity ignore;

    makevectors('0 47 0' * turn + '3 0 0' * (turn - 4));
    middle = (goal.absmin + goal.absmax) * 0.5;
    start = middle + v_forward * 70;
    end = middle - v_forward * 230;
    ignore = world;
    if (turn & 2)
        ignore = goal;
    TRACE(start, VEC_HULL_MIN, VEC_HULL_MAX, end, turn & 1, ignore);
    dprint("move ", ftos(trace_startsolid), " ", ftos(trace_fraction * 300), " ", ftos(rint(trace_ent.origin_x + trace_ent.mins_x) * (trace_ent != world)), "\n");
};

float done;
void() StartFrame = {
    local entity goal;
    local float turn;

    if (done)
        return;
    done = TRUE;
    for (goal = nextent(world); goal; goal = nextent(goal))
        if (goal.solid)
            for (turn = 0; turn < 8; turn = turn + 1)
                try_move(goal, turn);
};
