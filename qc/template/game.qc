// Players gather treasure, which comes back after a while.

float TREASURE_RETURNS = 5;     // seconds

// A map's entity is set up by the function that has its classname.
void() worldspawn = {
    precache_model("progs/player.mdl");
    for (float style = 0; style < 64; style++)
        lightstyle(style, "m");
};

void() info_player_start = {};
void() light = { remove(self); };

void() treasure_appear = {
    self.solid = SOLID_TRIGGER;
    setmodel(self, "progs/backpack.mdl");
    setsize(self, '-16 -16 0', '16 16 32');
};

void() treasure_touch = {
    if (other.classname != "player")
        return;
    other.frags += 1;
    centerprint(other, "Treasure!");
    dprint(other.netname, " has ", ftos(other.frags), "\n");

    self.solid = SOLID_NOT;
    self.model = "";
    self.think = treasure_appear;
    self.nextthink = time + TREASURE_RETURNS;
};

void() item_treasure = {
    precache_model("progs/backpack.mdl");
    self.flags = FL_ITEM;
    self.touch = treasure_touch;
    treasure_appear();
};

// So that id's maps have something to gather.
void() item_health = { item_treasure(); };
void() item_shells = { item_treasure(); };

void() PutClientInServer = {
    entity start = find(world, classname, "info_player_start");
    self.classname = "player";
    self.health = 100;
    self.takedamage = DAMAGE_AIM;
    self.flags = FL_CLIENT;
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_WALK;
    self.view_ofs = '0 0 22';
    self.angles = start.angles;
    self.fixangle = TRUE;
    setmodel(self, "progs/player.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, start.origin + '0 0 1');
};

// Before a player moves, in every frame.
void() PlayerPreThink = {
    if (self.button2 && (self.flags & FL_ONGROUND)) {
        self.flags -= FL_ONGROUND;
        self.velocity_z = 270;
    }
};

void() ClientConnect = { bprint(self.netname, " has joined\n"); };
void() ClientDisconnect = { self.solid = SOLID_NOT; setmodel(self, ""); };
void() ClientKill = { PutClientInServer(); };

// Quake calls these too, so they need bodies.
void() main = {};
void() StartFrame = {};
void() PlayerPostThink = {};
void() SetNewParms = {};
void() SetChangeParms = {};
