// Loot. Walking over a corpse opens it. The finder takes the credits and, being polite, one thing;
// whoever comes next takes the rest.

float CORPSES_TOLD = 2;
float PANEL_RANGE = 256;            // walking further off closes the panel
float APPLE_HEALS = 25;

float has_loot, corpses_shared;
.entity finder;
.string finder_name;
.string lasting_name;               // a copy of a player's .netname, which is emptied when they leave

string(string text) strzone = #118;

void() spoils_start =
{
    has_loot = has_extension("PEGASUS_LOOT");
    if (has_loot)
        loot_load("loot.csv");
};

void(entity looter, string item) LootTaken =
{
    if (item == "apple" && looter.health <= looter.max_health - APPLE_HEALS) {
        loot_consume(looter, item, 1);
        looter.health = looter.health + APPLE_HEALS;
    }
};

void() spoils_touch =
{
    local float taken;

    if (!(other.flags & FL_CLIENT) || other == self.finder || !loot_is_lootable(self))
        return;
    loot_begin(other, self);
    if (!self.finder) {
        self.finder = other;
        if (other.lasting_name != other.netname)
            other.lasting_name = strzone(other.netname);
        self.finder_name = other.lasting_name;
        loot_take(other, self, loot_item(self, 0));
        return;
    }
    taken = loot_take_all(other, self);
    self.solid = SOLID_NOT;
    corpses_shared = corpses_shared + 1;
    if (corpses_shared <= CORPSES_TOLD) {
        say_time();
        dprint(other.netname, " loots ", self.netname, " after ", self.finder_name);
        dprint(", and gets the last ", ftos(taken), " of its things.\n");
    }
};

// A corpse that is dead and names a table gets its loot by itself.
void(entity corpse, string table) spoils_leave =
{
    if (!has_loot)
        return;
    corpse.loot_table = table;
    corpse.deadflag = DEAD_DEAD;
    corpse.solid = SOLID_TRIGGER;
    corpse.flags = FL_ITEM;
    corpse.touch = spoils_touch;
    setorigin(corpse, corpse.origin);
};

void() spoils_think =
{
    local entity corpse;

    if (!has_loot)
        return;
    corpse = loot_viewing(self);
    if (corpse != world && vlen(corpse.origin - self.origin) > PANEL_RANGE)
        loot_close(self);
};
