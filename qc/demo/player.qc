// Players: they run, jump, swim, shoot, die and come back.

float SHOT_DAMAGE = 20, SHOT_SECONDS = 0.5, SHOT_RANGE = 2048;
float JUMP_SPEED = 270, SWIM_SPEED = 100, CLIMB_OUT_SPEED = 300;
float DEAD_FOR = 1, LAVA_DAMAGE_A_SECOND = 72;

entity last_start;

void() info_player_start = {};
void() SetNewParms = {};
void() SetChangeParms = {};

void(entity attacker) player_die =
{
    bprint(self.netname, " falls to ", attacker.netname, ".\n");
    if (attacker == self)
        self.frags = self.frags - 1;
    else
        attacker.frags = attacker.frags + 1;
    self.solid = SOLID_NOT;
    self.movetype = MOVETYPE_TOSS;
    self.ready_at = time + DEAD_FOR;
    if (!in_barn)
        looks_die("ranger");
};

entity(string class) free_start =
{
    local entity start;

    start = find(world, classname, class);
    while (start != world && !tracebox_careful(start.origin + '0 0 1', self.mins, self.maxs, start.origin + '0 0 1'))
        start = find(start, classname, class);
    return start;
};

// Passes over any start on which somebody stands. Those of the barn are taken in turn.
entity() choose_start =
{
    local float tries;
    local entity start;

    if (!in_barn) {
        start = free_start("info_player_start");
        if (!start)
            start = free_start("info_player_coop");
        if (!start)
            start = free_start("info_player_deathmatch");
        if (start)
            return start;
    }
    tries = 8;
    do {
        last_start = find(last_start, classname, "info_player_start");
        if (!last_start)
            last_start = find(world, classname, "info_player_start");
        tries = tries - 1;
    } while (tries && !tracebox_careful(last_start.origin, self.mins, self.maxs, last_start.origin));
    return last_start;
};

void() PutClientInServer =
{
    local entity start;

    self.classname = "player";
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    self.flags = FL_CLIENT;
    self.takedamage = DAMAGE_AIM;
    self.deadflag = DEAD_NO;
    self.health = self.max_health = 100;
    self.currentammo = 1;           // it never runs out
    self.die = player_die;
    self.view_ofs = '0 0 22';
    self.velocity = '0 0 0';
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);

    start = choose_start();
    setorigin(self, start.origin);
    self.angles = start.angles;
    self.fixangle = TRUE;
    if (!in_barn)
        looks_enter();
};

void() ClientConnect =
{
    if (in_barn)
        bprint(self.netname, " comes into the barn.\n");
    hud_connect();
    gates_connect();
    roster_connect();
};

void() ClientDisconnect =
{
    if (in_barn)
        bprint(self.netname, " goes home.\n");
    self.model = "";
    roster_disconnect();
    self.solid = SOLID_NOT;
    self.takedamage = DAMAGE_NO;
    self.health = 0;
};

void() ClientKill =
{
    hurt(self, self, self.health);
};

void() player_jump =
{
    if (!self.button2)
        self.flags = self.flags | FL_JUMPRELEASED;
    else if (self.waterlevel == 2 && !in_barn)
        self.velocity_z = CLIMB_OUT_SPEED;
    else if (self.waterlevel >= 2)
        self.velocity_z = SWIM_SPEED;
    else if (self.flags & FL_ONGROUND && self.flags & FL_JUMPRELEASED) {
        self.flags = self.flags - FL_ONGROUND - FL_JUMPRELEASED;
        self.velocity_z = self.velocity_z + JUMP_SPEED;
    }
};

void() player_shoot =
{
    local vector eye;

    self.ready_at = time + SHOT_SECONDS;
    makevectors(self.v_angle);
    eye = self.origin + self.view_ofs;
    traceline(eye, eye + v_forward * SHOT_RANGE, FALSE, self);
    if (!in_barn)
        looks_shoot();
    hurt(trace_ent, self, SHOT_DAMAGE);
};

void() PlayerPreThink =
{
    if (!self.deadflag)
        player_jump();
};

void() PlayerPostThink =
{
    hud_think();
    spoils_think();
    gates_think();
    roster_think();
    if (!in_barn) {
        looks_think();
        if (self.watertype == CONTENT_LAVA)
            hurt(self, self, LAVA_DAMAGE_A_SECOND * frametime);
    }
    if (!self.button0 || time < self.ready_at)
        return;
    if (self.deadflag)
        PutClientInServer();
    else
        player_shoot();
};
