// The triggers and markers of id's maps: as much of each as it takes to get about.

float TELEPORT_SPEED = 300;
float TRIGGER_NOT_TOUCHED = 1;      // a spawnflag

.float wait, count;
.string map, killtarget;

// Keys that id's maps have and the demo does without.
.float light_lev, style, delay, dmg, worldtype;
.string wad;
.vector mangle;

void() fire_targets =
{
    local entity source;

    source = self;
    if (source.killtarget != "") {
        for (self = find(world, targetname, source.killtarget); self; self = find(self, targetname, source.killtarget))
            remove(self);
    }
    if (source.target != "") {
        for (self = find(world, targetname, source.target); self; self = find(self, targetname, source.target)) {
            if (self.use)
                self.use();
        }
    }
    self = source;
};

// In a map, an angle of -1 is up and -2 is down.
void() angles_to_movedir =
{
    makevectors(self.angles);
    self.movedir = v_forward;
    if (self.angles_y == -1)
        self.movedir = '0 0 1';
    if (self.angles_y == -2)
        self.movedir = '0 0 -1';
    self.angles = '0 0 0';
};

float(entity e) is_living_player = { return e.flags & FL_CLIENT && !e.deadflag; };

void(void() touched) trigger_start =
{
    self.solid = SOLID_TRIGGER;
    setmodel(self, self.model);
    self.model = "";
    self.modelindex = 0;
    self.touch = touched;
};

void() trigger_fire =
{
    if (time < self.ready_at || (self.ready_at && self.wait < 0))
        return;
    self.ready_at = time + 0.2;
    if (self.wait > 0)
        self.ready_at = time + self.wait;
    fire_targets();
};

void() trigger_touch =
{
    if (!is_living_player(other) || self.spawnflags & TRIGGER_NOT_TOUCHED)
        return;
    if (self.message != "" && (self.wait >= 0 || !self.ready_at))
        centerprint(other, self.message);
    trigger_fire();
};

void() trigger_multiple = { trigger_start(trigger_touch); self.use = trigger_fire; };
void() trigger_once = { self.wait = -1; trigger_multiple(); };
void() trigger_secret = { trigger_once(); };
void() trigger_onlyregistered = { trigger_once(); };
void() trigger_relay = { self.use = trigger_fire; };

void() counter_use =
{
    self.count = self.count - 1;
    if (!self.count)
        fire_targets();
};

void() trigger_counter =
{
    if (!self.count)
        self.count = 2;
    self.use = counter_use;
};

void() teleport_touch =
{
    local entity there;
    local vector place;

    if (!is_living_player(other))
        return;
    there = find(world, targetname, self.target);
    place = there.origin + '0 0 27';
    tracebox(place, other.mins, other.maxs, place, FALSE, other);
    if (!there || (trace_startsolid && trace_ent.takedamage))
        return;     // somebody stands there
    setorigin(other, place);
    makevectors(there.angles);
    other.velocity = v_forward * TELEPORT_SPEED;
    other.angles = there.angles;
    other.fixangle = TRUE;
    other.teleport_time = time + 0.7;
};

void() trigger_teleport = { trigger_start(teleport_touch); };

void() push_touch =
{
    if (other.flags & FL_CLIENT)
        other.velocity = self.movedir * self.speed * 10;
};

void() trigger_push =
{
    if (!self.speed)
        self.speed = 1000;
    angles_to_movedir();
    trigger_start(push_touch);
};

void() exit_touch =
{
    if (is_living_player(other))
        changelevel(self.map);
};

void() trigger_changelevel = { trigger_start(exit_touch); };

// Places that other entities look for.
void() info_player_coop = {};
void() info_player_deathmatch = {};
void() info_teleport_destination = {};
void() path_corner = {};
