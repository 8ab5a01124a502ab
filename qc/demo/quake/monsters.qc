// id's monsters, with one simple mind among them: see a player, chase, and strike at arm's length.

float MONSTER_SIGHT = 800, MONSTER_REACH = 90, MONSTER_STEP = 12, STRIKE_SECONDS = 1;
float ZOMBIE_CRUCIFIED = 1;         // a spawnflag

.vector standing, running, striking;    // animations

void() monster_look =
{
    local entity player;

    player = checkclient();
    if (!is_living_player(player) || vlen(player.origin - self.origin) > MONSTER_SIGHT)
        return;
    traceline(self.origin + self.view_ofs, player.origin + player.view_ofs, TRUE, self);
    if (trace_fraction == 1)
        self.enemy = player;
};

void() monster_think =
{
    self.nextthink = time + 0.1;
    if (!self.enemy.takedamage) {
        self.enemy = world;
        animate(self.standing);
        monster_look();
        return;
    }
    self.goalentity = self.enemy;
    if (vlen(self.enemy.origin - self.origin) > MONSTER_REACH) {
        animate(self.running);
        movetogoal(MONSTER_STEP);
        return;
    }
    self.ideal_yaw = vectoyaw(self.enemy.origin - self.origin);
    ChangeYaw();
    animate(self.striking);
    if (time > self.ready_at) {
        self.ready_at = time + STRIKE_SECONDS;
        hurt(self.enemy, self, self.peck);
    }
};

// Once all has spawned, so that there is a floor.
void() monster_settle =
{
    if (!(self.flags & (FL_FLY | FL_SWIM))) {
        self.origin_z = self.origin_z + 1;
        droptofloor();
    }
    self.think = monster_think;
    self.nextthink = time + 0.1;
};

void(entity attacker) monster_die =
{
    local float SVC_KILLEDMONSTER = 27;

    attacker.frags = attacker.frags + 1;
    killed_monsters = killed_monsters + 1;
    WriteByte(MSG_ALL, SVC_KILLEDMONSTER);
    looks_die(self.spoils);
    fire_targets();
    remove(self);
};

void(string name, string file, float vigour, float width, vector stand, vector run, vector strike, vector fall) monster_start =
{
    precache_model(file);
    self.solid = SOLID_SLIDEBOX;
    self.movetype = MOVETYPE_STEP;
    setmodel(self, file);
    setsize(self, '-0.5 -0.5 0' * width - '0 0 24', '0.5 0.5 0' * width + '0 0 40');
    self.netname = name;
    self.health = vigour;
    self.peck = vigour / 10;
    self.spoils = "grunt";
    if (vigour >= 100)
        self.spoils = "brute";
    self.standing = stand;
    self.running = run;
    self.striking = strike;
    self.dying = fall;
    self.flags = self.flags | FL_MONSTER;
    self.takedamage = DAMAGE_AIM;
    self.view_ofs = '0 0 25';
    self.yaw_speed = 30;
    self.die = monster_die;
    self.think = monster_settle;
    self.nextthink = time + 0.1 + random() * 0.1;
    total_monsters = total_monsters + 1;
};

void() monster_army = { monster_start("a grunt", "progs/soldier.mdl", 30, 32, '0 8 0', '73 8 0', '81 9 0', '8 10 0'); };
void() monster_dog = { monster_start("a dog", "progs/dog.mdl", 25, 64, '69 9 0', '48 12 0', '0 8 0', '8 9 0'); };
void() monster_ogre = { monster_start("an ogre", "progs/ogre.mdl", 100, 64, '0 9 0', '25 8 0', '33 14 0', '112 14 0'); };
void() monster_knight = { monster_start("a knight", "progs/knight.mdl", 60, 32, '0 9 0', '9 8 0', '42 11 0', '76 10 0'); };
void() monster_hell_knight = { monster_start("a death knight", "progs/hknight.mdl", 120, 32, '0 9 0', '29 8 0', '112 10 0', '42 12 0'); };
void() monster_demon1 = { monster_start("a fiend", "progs/demon.mdl", 140, 64, '0 13 0', '21 6 0', '54 15 0', '45 9 0'); };
void() monster_shambler = { monster_start("a shambler", "progs/shambler.mdl", 240, 64, '0 17 0', '29 6 0', '35 12 0', '83 11 0'); };
void() monster_enforcer = { monster_start("an enforcer", "progs/enforcer.mdl", 60, 32, '0 7 0', '23 8 0', '31 10 0', '41 14 0'); };
void() monster_shalrath = { monster_start("a vore", "progs/shalrath.mdl", 160, 64, '23 1 0', '23 12 0', '0 11 0', '16 7 0'); };
void() monster_tarbaby = { monster_start("a spawn", "progs/tarbaby.mdl", 60, 32, '0 1 0', '25 25 0', '56 4 0', '0 1 0'); };

void() monster_wizard =
{
    self.flags = FL_FLY;
    monster_start("a scrag", "progs/wizard.mdl", 60, 32, '0 15 0', '15 14 0', '29 13 0', '46 8 0');
};

void() monster_fish =
{
    self.flags = FL_SWIM;
    monster_start("a rotfish", "progs/fish.mdl", 20, 32, '39 18 0', '39 18 0', '0 18 0', '18 21 0');
};

void() monster_zombie =
{
    if (self.spawnflags & ZOMBIE_CRUCIFIED)
        remove(self);
    else
        monster_start("a zombie", "progs/zombie.mdl", 60, 32, '0 15 0', '34 18 0', '52 13 0', '162 10 0');
};
