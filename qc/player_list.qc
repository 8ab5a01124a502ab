// The player list, and each client's feed of who came, went and changed their name.
// Only pegasus has these builtins, so a mod that runs elsewhere tests for them first:
//     if (cvar("pr_checkextension")) has_player_list = checkextension("PEGASUS_PLAYERLIST");

float PLAYERS_CLOSED = 0, PLAYERS_KICKED = 1, PLAYERS_TIMED_OUT = 2;

float(entity client, string name) players_register = #850;  // joins or renames; 0 if refused
void(entity client, float reason) players_drop = #851;      // disconnects the client
void(string word) players_filter = #855;                    // refuses names that contain the word
void(float seconds) players_timeout = #856;                 // of silence; 30 at first
void(entity client, float on) players_silence = #857;       // cuts its line, to try a timeout

// What a client sees. Changes go out at the end of the frame.
float(entity viewer) players_count = #852;
string(entity viewer, float index) players_name = #853;     // from 0, in order of slot
string(entity viewer, float index) players_notice = #854;   // oldest first; "" past the end
