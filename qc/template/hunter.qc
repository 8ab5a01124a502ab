// A flyer that hovers until its whole box has a straight way to a player, and then swoops.

float HUNTER_SPEED = 300;
float HUNTER_BITE = 10;

// The first player that it could fly at. A line of sight is not enough: it may not fit through.
entity() hunter_find_prey = {
    entity player = find(world, classname, "player");
    while (player && !tracebox_reaches(self, player))
        player = find(player, classname, "player");
    return player;
};

void() hunter_think = {
    self.nextthink = time + 0.1;
    self.enemy = hunter_find_prey();
    self.velocity = '0 0 0';
    if (self.enemy) {
        self.velocity = normalize(self.enemy.origin - self.origin) * HUNTER_SPEED;
        self.angles_y = vectoyaw(self.velocity);
    }
};

void() hunter_touch = {
    if (other != self.enemy || !other.takedamage)
        return;
    other.health -= HUNTER_BITE;
    other.dmg_take += HUNTER_BITE;      // flashes the player's screen
    other.dmg_inflictor = self;
    if (other.health <= 0) {
        bprint(other.netname, " was caught\n");
        other.health = 100;
        other.frags = 0;
    }

    // It backs off for a second.
    self.enemy = world;
    self.velocity = normalize(self.origin - other.origin + '0 0 48') * HUNTER_SPEED / 2;
    self.nextthink = time + 1;
};

void() monster_hunter = {
    precache_model("progs/wizard.mdl");
    setmodel(self, "progs/wizard.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_FLY;
    self.flags = FL_MONSTER | FL_FLY;
    self.health = 80;
    self.touch = hunter_touch;
    self.think = hunter_think;
    self.nextthink = time + 0.1;
};

// On id's maps, a hunter takes the place of each dog.
void() monster_dog = { self.origin_z += 16; monster_hunter(); };
