// Loot: corpses that hold credits and items from a spreadsheet, first come, first served.
// Only pegasus has these builtins, so a mod that runs elsewhere tests for them first:
//     if (cvar("pr_checkextension")) has_loot = checkextension("PEGASUS_LOOT");
//
// If the mod defines these, they are called with self as the looter:
//     void(entity looter, entity corpse) LootBegin
//     void(entity looter, string item) LootTaken

.string loot_table;     // an entity with one gets its loot when it dies

float(string file) loot_load = #820;                        // the number of tables read
float(entity corpse, string table) loot_generate = #821;    // whether it is now lootable
float(entity corpse) loot_is_lootable = #822;
float(entity corpse) loot_count = #824;
string(entity corpse, float index) loot_item = #825;        // from 0; "" past the end

// These trust the mod: reach is checked only on a client's own requests.
float(entity looter, entity corpse) loot_begin = #823;      // opens the panel; the credits taken
float(entity looter, entity corpse, string item) loot_take = #826;  // whether it was there
float(entity looter, entity corpse) loot_take_all = #827;   // the number of items taken
void(entity looter) loot_close = #828;
void(float units) loot_reach = #836;                        // from the eye; 96 at first

float(entity owner) loot_credits = #830;
float(entity owner, string item) loot_owned = #831;         // the size of that stack
float(entity owner, float credits) loot_spend = #833;       // 0, and no change, if too poor
float(entity owner, string item, float count) loot_consume = #834;  // the same for items

// What a client sees.
entity(entity looter) loot_viewing = #829;                  // world when no panel is open
float(entity client, entity corpse) loot_sparkles = #832;   // lootable, and done with dying
string(entity client, float age) loot_notice = #835;        // its chat, newest first; "" past the end
