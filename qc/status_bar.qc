// The status bar: two lines whose format is sent once, after which only changed numbers travel.
// Only pegasus has these builtins, so a mod that runs elsewhere tests for them first:
//     if (cvar("pr_checkextension")) has_status_bar = checkextension("PEGASUS_STATUSBAR");

// Sets line 0 or 1, up to 127 bytes. Each part between newlines that starts with a slot's number
// shows only while that value is not 0. %iN is value N, %pN the name of the client whose number is
// value N, and %% a percent sign.
void(entity client, float line, string text) sbar_text = #810;
void(entity client, float slot, float value) sbar_value = #811;     // slots 1 to 7, -32768 to 32767
string(entity client, float line) sbar_render = #812;               // what the client shows now
void(entity client, float on) sbar_auto_id = #813;                  // takes line 1 and slots 1 to 3
float(entity client) sbar_bytes = #814;                             // payload bytes sent so far

.float sbar_medic;      // if set, this player sees the health and armour of enemies too
.float maxarmor;        // what counts as 100% armour; 200 if 0
