// On id's maps the demo uses id's models, sounds and lights. The barn needs no game data.

float EF_MUZZLEFLASH = 2, IT_SHOTGUN = 1, IT_SHELLS = 256;
float COLOUR_DUST = 0, COLOUR_BLOOD = 73;

// An animation is its first frame and its length.
vector PLAYER_RUN = '6 6 0', PLAYER_STAND = '12 5 0', PLAYER_FALL = '50 11 0';

.vector dying;                      // the animation of its death

void() looks_start =
{
    local float style;

    precache_model("progs/v_shot.mdl");
    precache_sound("weapons/guncock.wav");
    for (style = 0; style < 64; style = style + 1)
        lightstyle(style, "m");
};

// Loops at ten frames a second.
void(vector animation) animate =
{
    local float tick;

    tick = floor(time * 10);
    self.frame = animation_x + tick - floor(tick / animation_y) * animation_y;
};

void() looks_enter =
{
    setmodel(self, "progs/player.mdl");
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    self.weaponmodel = "progs/v_shot.mdl";
    self.weapon = IT_SHOTGUN;
    self.items = IT_SHOTGUN | IT_SHELLS;
    self.dying = PLAYER_FALL;
};

void() looks_think =
{
    if (self.velocity_x || self.velocity_y)
        animate(PLAYER_RUN);
    else
        animate(PLAYER_STAND);
};

// After the shot's traceline.
void() looks_shoot =
{
    sound(self, CHAN_WEAPON, "weapons/guncock.wav", 1, ATTN_NORM);
    self.effects = self.effects | EF_MUZZLEFLASH;
    self.punchangle_x = -2;
    if (trace_ent.takedamage)
        particle(trace_endpos, '0 0 0', COLOUR_BLOOD, 40);
    else
        particle(trace_endpos - v_forward * 4, '0 0 0', COLOUR_DUST, 20);
};

// A corpse is lootable once it has finished falling.
void() corpse_fall =
{
    if (self.frame < self.dying_x + self.dying_y - 1) {
        self.frame = self.frame + 1;
        self.nextthink = time + 0.1;
        return;
    }
    spoils_leave(self, self.spoils);
    self.think = corpse_fade;
    self.nextthink = time + CORPSE_LASTS;
};

// Swaps self's model for a corpse with loot from this table.
void(string table) looks_die =
{
    local entity corpse;

    corpse = leave_corpse();
    setmodel(corpse, self.model);
    setsize(corpse, self.mins, self.maxs - '0 0 1' * self.maxs_z);
    corpse.angles_y = self.angles_y;
    corpse.colormap = self.colormap;
    corpse.dying = self.dying;
    corpse.frame = self.dying_x;
    corpse.spoils = table;
    corpse.think = corpse_fall;
    corpse.nextthink = time + 0.1;
    self.model = "";
    self.weaponmodel = "";
};
