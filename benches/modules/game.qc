// A busy game with no physics to speak of. The cvar "modules" is 0 for none, 1 for all four, and 2
// for all four with player ID.

float CREATURES = 64, GATES = 8;

float modules, beats;
var void() nothing;
entity victim, looter;

// Ten times a second, every bar changes.
void() beat =
{
    local entity client;

    self.nextthink = time + 0.1;
    beats = beats + 1;
    for (client = nextent(world); client.flags & FL_CLIENT; client = nextent(client)) {
        if (modules)
            sbar_value(client, 4, beats & 1023);
    }
};

// Once a second, a creature dies, the last one is looted, and a player changes name.
void() kill_and_loot =
{
    self.nextthink = time + 1;
    if (!modules || time < 2)
        return;
    looter = find(looter, classname, "player");
    if (!looter)
        looter = find(world, classname, "player");
    if (victim) {
        loot_begin(looter, victim);
        loot_take_all(looter, victim);
        victim.health = 100;
        victim.deadflag = DEAD_NO;
    }
    victim = find(victim, classname, "creature");
    if (!victim)
        victim = find(world, classname, "creature");
    victim.deadflag = DEAD_DEAD;
    players_register(looter, ftos(beats));
};

entity(string kind, void() think) make =
{
    local entity made = spawn();

    made.classname = kind;
    made.think = think;
    if (think)
        made.nextthink = time;
    return made;
};

void() worldspawn =
{
    local entity made;
    local float i;

    modules = cvar("modules");
    make("timer", beat);
    make("timer", kill_and_loot);
    for (i = 0; i < CREATURES; i = i + 1) {
        made = make("creature", nothing);
        made.health = 100;
        made.loot_table = "owl";
    }
    for (i = 0; i < GATES; i = i + 1) {
        made = make("gate", nothing);
        setorigin(made, '0 300 64' + '40 0 0' * i);
        setsize(made, '-16 -4 -64', '16 4 64');
        if (modules)
            doors_bind(made, i);
    }
    if (modules) {
        loot_load("loot.csv");
        doors_configure(DOORS_WEIGHTED, 50);
    }
};

// The players stand in a row, so that each looks at the next.
void() PutClientInServer =
{
    self.classname = "player";
    self.flags = FL_CLIENT;
    self.health = 100;
    self.solid = SOLID_SLIDEBOX;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, '0 0 25' + '48 0 0' * self.colormap);
    if (!modules)
        return;
    players_register(self, self.netname);
    sbar_text(self, 0, "Shells: %i4");
    sbar_auto_id(self, modules == 2);
};
