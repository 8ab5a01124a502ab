// A small game with one of each thing that the explorer must master. Tests plant bugs in its text.

.string map;
.float wait, reload;
.vector home, away;
float GOLD_KEY = 262144;
float shots;

void() worldspawn = { precache_model("progs/player.mdl"); };
void() info_player_start = {};
void() info_player_deathmatch = {};
void() info_landing = {};
void() info_null = { remove(self); };

void() fire_targets = {
    entity firer = self;
    if (self.target == "")
        return;
    for (entity named = find(world, targetname, firer.target); named; named = find(named, targetname, firer.target)) {
        self = named;
        self.use();
    }
    self = firer;
};

void(vector goal, void() arrival) travel = {
    float seconds = vlen(goal - self.origin) / 200;
    self.velocity = (goal - self.origin) * (1 / seconds);
    self.nextthink = self.ltime + seconds;
    self.think = arrival;
};

void() mover_home = { setorigin(self, self.home); self.velocity = '0 0 0'; self.frame = 0; };
void() mover_return = { travel(self.home, mover_home); };
void() mover_away = {
    setorigin(self, self.away);
    self.velocity = '0 0 0';
    if (self.wait) {
        self.think = mover_return;
        self.nextthink = self.ltime + self.wait;
    }
};
void() mover_use = {
    if (self.frame)
        return;
    self.frame = 1;
    travel(self.away, mover_away);
    fire_targets();
};
void() mover_touch = {
    if (other.classname == "player" && (other.items & self.items) == self.items)
        mover_use();
};
void() mover_blocked = {};

// A door, a lift or a button. It moves by `away`, when it is used, touched or shot.
void() func_mover = {
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    self.use = mover_use;
    self.blocked = mover_blocked;
    if (self.health)
        self.takedamage = 1;
    else if (self.targetname == "")
        self.touch = mover_touch;
};

void(void() touched) make_trigger = {
    self.solid = SOLID_TRIGGER;
    setmodel(self, self.model);
    self.touch = touched;
};

void() teleport_touch = {
    entity landing = find(world, targetname, self.target);
    if (!landing)
        objerror("no landing");
    else
        setorigin(other, landing.origin);
};
void() trigger_teleport = { make_trigger(teleport_touch); };

void() exit_touch = { changelevel(self.map); };
void() trigger_exit = { make_trigger(exit_touch); };

void() secret_touch = {
    found_secrets += 1;
    centerprint(other, "A secret!");
    remove(self);
};
void() trigger_secret = { total_secrets += 1; make_trigger(secret_touch); };

void() key_touch = {
    other.items |= self.items;
    remove(self);
};
void() item_key = {
    self.items = GOLD_KEY;
    self.flags = FL_ITEM;
    self.solid = SOLID_TRIGGER;
    self.touch = key_touch;
    setsize(self, '-16 -16 -16', '16 16 16');
};

void() monster_die = {
    killed_monsters += 1;
    WriteByte(MSG_ALL, 27);
    self.takedamage = 0;
    self.solid = SOLID_NOT;
};
void() monster_wake = {
    self.flags = FL_MONSTER;
    self.health = 40;
    self.takedamage = 2;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_STEP;
    self.use = monster_die;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
};
void() monster_guard = {
    total_monsters += 1;
    self.use = monster_wake;
    if (self.targetname == "")
        monster_wake();
};

void() shoot = {
    entity shooter = self;
    shots += 1;
    self.reload = time + 0.3;
    self.ammo_shells -= 1;
    makevectors(self.v_angle);
    traceline(self.origin + '0 0 16', self.origin + '0 0 16' + v_forward * 2048, FALSE, self);
    if (!trace_ent.takedamage)
        return;
    self = trace_ent;
    self.health -= 20;
    if (self.health <= 0)
        self.use();
    self = shooter;
};

void() PutClientInServer = {
    entity start = find(world, classname, "info_player_start");
    self.classname = "player";
    self.health = 100;
    self.items = self.weapon = 1;
    self.ammo_shells = 3;
    self.flags = FL_CLIENT;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, start.origin + '0 0 1');
};

void() PlayerPreThink = {
    if (self.button2 && (self.flags & FL_ONGROUND)) {
        self.flags -= FL_ONGROUND;
        self.velocity_z = 270;
    }
};

void() PlayerPostThink = {
    if (self.button0 && time > self.reload && self.ammo_shells > 0)
        shoot();
    self.impulse = 0;
};

void() never_called = {
    dprint("never\n");
};

void() ClientKill = { localcmd("restart\n"); };
void() ClientConnect = {};
void() ClientDisconnect = {};
void() main = {};
void() StartFrame = {};
void() SetNewParms = {};
void() SetChangeParms = {};
