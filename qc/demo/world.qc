// The barn at dusk: a moth, an owl and a griffin look for somewhere to perch.
// On any other map, the files in quake/ fill it with id's monsters and models instead.

.void(entity attacker) die;
.float ready_at;                    // when it may next shoot, fire its targets, or come back
float in_barn;

void() main = {};
void() StartFrame = {};

// The four modules, a file each. In an engine that lacks one, the demo does without.
void() hud_start, spoils_start, gates_start, roster_start;
void() looks_start;

float(string name) has_extension =
{
    if (!cvar("pr_checkextension"))
        return FALSE;
    return checkextension(name);
};

void() worldspawn =
{
    in_barn = self.message == "The barn";
    precache_model("progs/player.mdl");     // every engine insists on it
    hud_start();
    spoils_start();
    gates_start();
    roster_start();
    if (in_barn)
        dprint("Dusk in the barn. Each creature asks the tracebox before it flies.\n\n");
    else
        looks_start();
};

// Starts a line of the story with the time since the level began.
void() say_time =
{
    local float tenths, seconds;

    tenths = rint((time - 1) * 10);
    seconds = floor(tenths / 10);
    if (seconds < 10)
        dprint(" ");
    // One at a time: ftos has a single buffer in the oldest engines.
    dprint(ftos(seconds), ".");
    dprint(ftos(tenths - seconds * 10), "s  ");
};

void(entity victim, entity attacker, float damage) hurt =
{
    local entity caller;

    if (!victim.takedamage || victim.flags & FL_GODMODE)
        return;
    victim.health = victim.health - damage;
    if (!in_barn) {
        victim.enemy = attacker;
        victim.dmg_inflictor = attacker;
        victim.dmg_take = victim.dmg_take + damage;
    }
    if (victim.health > 0)
        return;

    caller = self;
    self = victim;
    self.takedamage = DAMAGE_NO;
    self.deadflag = DEAD_DEAD;
    self.die(attacker);
    self = caller;
};
