// The doors, buttons, lifts and trains of id's maps. A door that nothing targets is a seeded door,
// so no key is needed.

float DOOR_STARTS_OPEN = 1;         // a spawnflag
float CRUSH_DAMAGE = 10;

.float lip, height;
.vector rest, away;                 // a mover's two places
.vector goal;
.void() arrived;
float gates_made;

void() mover_arrive =
{
    self.velocity = '0 0 0';
    setorigin(self, self.goal);
    self.arrived();
};

void(vector place, void() then) mover_go =
{
    local float seconds;

    seconds = vlen(place - self.origin) / self.speed + 0.01;
    self.goal = place;
    self.arrived = then;
    self.velocity = (place - self.origin) * (1 / seconds);
    self.think = mover_arrive;
    self.nextthink = self.ltime + seconds;
};

void() mover_stop = { self.is_open = FALSE; };
void() mover_return = { mover_go(self.rest, mover_stop); };

void() mover_wait =
{
    self.think = mover_return;
    if (self.wait >= 0)
        self.nextthink = self.ltime + self.wait;
};

void() mover_open =
{
    if (self.is_open)
        return;
    self.is_open = TRUE;
    mover_go(self.away, mover_wait);
    fire_targets();
};

void() mover_touch =
{
    if (is_living_player(other))
        mover_open();
};

void() mover_crush = { hurt(other, other, CRUSH_DAMAGE); };

void() func_wall =
{
    self.angles = '0 0 0';
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
};

void() func_illusionary =
{
    self.angles = '0 0 0';
    setmodel(self, self.model);
    makestatic(self);
};

// The arguments stand in for keys that the map leaves out.
void(float usual_speed, float usual_wait, float usual_lip) mover_start =
{
    if (!self.speed)
        self.speed = usual_speed;
    if (!self.wait)
        self.wait = usual_wait;
    if (!self.lip)
        self.lip = usual_lip;
    angles_to_movedir();
    func_wall();
    self.rest = self.origin;
    self.away = self.origin + self.movedir * (fabs(self.movedir * self.size) - self.lip);
    self.use = mover_open;
    self.blocked = mover_crush;
};

void() mover_start_away =
{
    setorigin(self, self.away);
    self.away = self.rest;
    self.rest = self.origin;
};

float(entity a, entity b) boxes_touch =
{
    return a.absmin_x <= b.absmax_x && a.absmin_y <= b.absmax_y && a.absmin_z <= b.absmax_z
        && b.absmin_x <= a.absmax_x && b.absmin_y <= a.absmax_y && b.absmin_z <= a.absmax_z;
};

// The two leaves of one door share a bit.
void() become_gate =
{
    local entity leaf;

    if (!has_doors) {
        remove(self);
        return;
    }
    leaf = find(world, classname, "func_gate");
    while (leaf != world && !boxes_touch(leaf, self))
        leaf = find(leaf, classname, "func_gate");
    if (leaf) {
        self.gate = leaf.gate;
    } else {
        self.gate = gates_made & 7;
        gates_made = gates_made + 1;
    }
    self.classname = "func_gate";
    doors_bind(self, self.gate);
};

void() func_door_secret = { func_wall(); become_gate(); };

void() quake_door =
{
    if (self.targetname == "") {
        func_door_secret();
        return;
    }
    mover_start(100, 3, 8);
    if (self.spawnflags & DOOR_STARTS_OPEN)
        mover_start_away();
};

// A crate where the rocket launcher lay is a seeded door too, for maps that have no other.
void() weapon_rocketlauncher =
{
    precache_model("maps/b_explob.bsp");
    self.solid = SOLID_BBOX;
    setmodel(self, "maps/b_explob.bsp");
    become_gate();
};

void(entity attacker) button_shot =
{
    self.health = 1;
    self.takedamage = DAMAGE_YES;
    mover_open();
};

void() func_button =
{
    mover_start(40, 1, 4);
    self.touch = mover_touch;
    self.die = button_shot;
    self.takedamage = self.health > 0;
};

// A map draws a lift at its top.
void() func_plat =
{
    mover_start(150, 3, 8);
    if (!self.height)
        self.height = self.size_z - self.lip;
    self.away = self.origin - '0 0 1' * self.height;
    mover_start_away();
    self.touch = mover_touch;
};

void() train_leave;

void() train_wait =
{
    self.think = train_leave;
    self.nextthink = self.ltime + 0.1;
    if (self.goalentity.wait > 0)
        self.nextthink = self.ltime + self.goalentity.wait;
};

void() train_leave =
{
    self.use = mover_stop;
    self.goalentity = find(world, targetname, self.goalentity.target);
    if (self.goalentity)
        mover_go(self.goalentity.origin - self.mins, train_wait);
};

// Once all has spawned. A train that something targets waits for it.
void() train_place =
{
    self.goalentity = find(world, targetname, self.target);
    setorigin(self, self.goalentity.origin - self.mins);
    if (self.targetname == "")
        train_leave();
};

void() func_train =
{
    mover_start(100, 0, 0);
    self.use = train_leave;
    self.think = train_place;
    self.nextthink = self.ltime + 0.1;
};
