// Seeded doors: eight bits that change at random, in step on every client.
// Only pegasus has these builtins, so a mod that runs elsewhere tests for them first:
//     if (cvar("pr_checkextension")) has_doors = checkextension("PEGASUS_DOORS");

float DOORS_RANDOM = -2;        // each door is closed half of the time
float DOORS_WEIGHTED = -1;      // doors 0 to 3, and 4 to 7: 1/2, 3/4, 7/8 and 15/16 of the time

void(float mode, float delay) doors_configure = #840;   // 0 to 255 is a fixed state; 10 ms ticks
void(float high, float low) doors_seed = #841;          // seed = high * 65536 + low; syncs at once
float() doors_state = #842;                             // 8 bits; a set bit is a closed door
void(entity door, float bit) doors_bind = #843;         // solid and shown while bit 0 to 7 is set
float(entity client) doors_client_state = #844;         // the state as this client has it
void(float seconds) doors_interval = #845;              // between new seeds; 120 at first
void(float on) doors_keep_period = #846;                // a new seed leaves the running period whole
