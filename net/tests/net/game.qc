// Impulses make things happen: 20 a corpse, 21 to 23 a centre print, 24 the finale, 25 a fault,
// 26 a drop, 27 a turn.

.float told, tell_at, team_at_connect;

void() worldspawn = {
    precache_model("progs/player.mdl");
    if (cvar("temp1"))
        return;     // with no modules
    loot_load("loot.csv");
    doors_configure(DOORS_RANDOM, 50);
};

void() func_gate = {
    self.solid = SOLID_BSP;
    self.movetype = MOVETYPE_PUSH;
    setmodel(self, self.model);
    if (!cvar("temp1"))
        doors_bind(self, 0);
};

void() SetNewParms = { parm1 = 0; };
void() SetChangeParms = { parm1 = self.told; };

void() ClientConnect = {
    self.told = parm1;
    self.team_at_connect = self.team;
    if (cvar("temp1"))
        return;
    players_register(self, self.netname);
    sbar_text(self, 0, "Credits %i4");
    sbar_auto_id(self, TRUE);
};

void() PutClientInServer = {
    self.health = 100;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    self.flags = FL_CLIENT;
    self.view_ofs = '0 0 22';
    setmodel(self, "progs/player.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, '0 -400 25' + '0 48 0' * self.colormap);
};

void() ClientDisconnect = { self.solid = SOLID_NOT; };

void(entity client, string text) clientcommand = #440;
void(string text) SV_ParseClientCommand = { clientcommand(self, text); };

void() fade = { remove(self); };

void() leave_corpse = {
    entity corpse = spawn();
    setorigin(corpse, self.origin);
    corpse.deadflag = DEAD_DEAD;
    corpse.loot_table = "ogre";
    corpse.think = fade;
    corpse.nextthink = time + 10;
};

void() PlayerPostThink = {
    // The engine also calls this while a new level settles, before the player is in it.
    if (!self.health)
        return;
    if (!self.tell_at)
        sprint(self, "Welcome to team ", ftos(self.team_at_connect), "\n");
    if (time >= self.tell_at) {
        self.tell_at = time + 0.25;
        self.told += 1;
        sprint(self, "count ", ftos(self.told), "\n");
    }
    if (!cvar("temp1"))
        sbar_value(self, 4, loot_credits(self));
    float impulse = self.impulse;
    self.impulse = 0;
    msg_entity = self;
    if (impulse == 20) {
        leave_corpse();
    } else if (impulse == 21) {
        centerprint(self, "You need the gold key");
    } else if (impulse == 22) {
        centerprint(self, "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13");
    } else if (impulse == 23) {
        WriteByte(MSG_ONE, 26);
        WriteString(MSG_ONE, "By hand");
    } else if (impulse == 24) {
        WriteByte(MSG_ALL, 31);
        WriteString(MSG_ALL, "The end");
    } else if (impulse == 25) {
        error("out of cheese");
    } else if (impulse == 26) {
        players_drop(self, PLAYERS_KICKED);
    } else if (impulse == 27) {
        self.angles = '0 90 0';
        self.fixangle = TRUE;
    } else if (impulse) {
        self.weapon = impulse;
    }
};
