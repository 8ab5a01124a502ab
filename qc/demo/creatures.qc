// Creatures that flit from perch to perch, and fly only where the tracebox says that they can.

float DECISIONS_TOLD = 5;           // by each creature, so that the story fits a screen
float KILLS_TOLD = 3;
float PECK_REACH = 96;
float RETURN_AFTER = 8, CORPSE_LASTS = 30;

.float speed, peck;
.float decisions;
.entity perch;                      // the one that it last thought about
.vector home;
.string spoils;                     // the loot table of its corpse

void() creature_decide;

// A place to put one's feet, with a .netname.
void() info_perch = {};

entity(entity after) next_perch =
{
    after = find(after, classname, "info_perch");
    if (after)
        return after;
    return find(world, classname, "info_perch");
};

vector(entity place) seat_on =
{
    return place.origin - '0 0 1' * self.mins_z;
};

void() creature_peck =
{
    local entity near;

    near = findradius(self.origin, PECK_REACH);
    while (near) {
        if (near.flags & FL_CLIENT)
            hurt(near, self, self.peck);
        near = near.chain;
    }
};

void() creature_land =
{
    self.velocity = '0 0 0';
    creature_peck();
    self.think = creature_decide;
    self.nextthink = time + 0.3 + random() * 0.5;
};

void(vector seat) creature_fly =
{
    self.flags = self.flags - (self.flags & FL_ONGROUND);
    self.velocity = normalize(seat - self.origin) * self.speed;
    self.angles_y = vectoyaw(self.velocity);
    self.think = creature_land;
    self.nextthink = time + vlen(seat - self.origin) / self.speed;
};

void(entity wished, entity chosen) creature_tell =
{
    self.decisions = self.decisions + 1;
    if (self.decisions > DECISIONS_TOLD)
        return;
    say_time();
    dprint(self.netname);
    if (chosen == wished)
        dprint(" has a clear way to ", chosen.netname, ".\n");
    else if (chosen)
        dprint(" cannot reach ", wished.netname, ", and flies to ", chosen.netname, ".\n");
    else
        dprint(" finds every way blocked, and preens.\n");
};

// Goes once round the perches, and takes the first that it can reach.
void() creature_decide =
{
    local entity first, wished;
    local vector seat;

    first = next_perch(self.perch);
    wished = world;
    do {
        self.perch = next_perch(self.perch);
        seat = seat_on(self.perch);
        if (self.perch != world && vlen(seat - self.origin) > 32) {
            if (!wished)
                wished = self.perch;
            if (tracebox_emulated(self.origin, self.mins, self.maxs, seat)) {
                creature_tell(wished, self.perch);
                creature_fly(seat);
                return;
            }
        }
    } while (next_perch(self.perch) != first);
    creature_tell(self, world);
    creature_land();
};

void() creature_appear =
{
    self.nextthink = time + 1;
    if (!tracebox_careful(self.home, self.mins, self.maxs, self.home))
        return;     // somebody stands there
    self.solid = SOLID_SLIDEBOX;
    self.takedamage = DAMAGE_AIM;
    self.deadflag = DEAD_NO;
    self.health = self.max_health;
    setorigin(self, self.home);
    creature_land();
};

void() corpse_fade =
{
    remove(self);
};

entity() leave_corpse =
{
    local entity corpse;

    corpse = spawn();
    corpse.classname = "corpse";
    corpse.netname = self.netname;
    corpse.movetype = MOVETYPE_TOSS;
    setsize(corpse, self.mins, self.maxs);
    setorigin(corpse, self.origin);
    corpse.think = corpse_fade;
    corpse.nextthink = time + CORPSE_LASTS;
    return corpse;
};

void(entity attacker) creature_die =
{
    if (killed_monsters < KILLS_TOLD) {
        say_time();
        dprint(attacker.netname, " brings down ", self.netname, ".\n");
    }
    attacker.frags = attacker.frags + 1;
    killed_monsters = killed_monsters + 1;
    spoils_leave(leave_corpse(), self.spoils);

    self.solid = SOLID_NOT;
    self.velocity = '0 0 0';
    setorigin(self, self.home);
    self.think = creature_appear;
    self.nextthink = time + RETURN_AFTER;
};

void(string kind, vector low, vector high, float vigour, float pace, float bite) creature_start =
{
    self.spoils = kind;
    self.max_health = vigour;
    self.speed = pace;
    self.peck = bite;
    self.movetype = MOVETYPE_FLY;
    self.flags = FL_MONSTER | FL_FLY;
    self.die = creature_die;
    self.home = self.origin;
    setsize(self, low, high);
    total_monsters = total_monsters + 1;
    self.think = creature_appear;
    self.nextthink = time + 0.1;
};

// Small enough for the vent, but Quake takes any such box for a player's.
void() monster_moth = { creature_start("moth", '-6 -6 -6', '6 6 6', 20, 360, 2); };
void() monster_owl = { creature_start("owl", VEC_HULL_MIN, VEC_HULL_MAX, 60, 320, 15); };
void() monster_griffin = { creature_start("griffin", VEC_HULL2_MIN, VEC_HULL2_MAX, 200, 260, 45); };
