// The engine's definitions: what a mod must declare, Quake's constants, and the 1996 builtins.
// A lone .qc file gets these in front of it.

// Up to end_sys_fields, names, types and order are fixed: engines check them by a CRC.

entity self;                    // whose function is running
entity other;                   // whom it touched or blocked
entity world;
float time;                     // seconds; a level starts at 1
float frametime;
float force_retouch;            // for this many frames, even still entities fire triggers
string mapname;
float deathmatch, coop, teamplay;
float serverflags;              // lasts from level to level
float total_secrets, total_monsters, found_secrets, killed_monsters;
float parm1, parm2, parm3, parm4, parm5, parm6, parm7, parm8;           // what a player carries
float parm9, parm10, parm11, parm12, parm13, parm14, parm15, parm16;    // to the next level
vector v_forward, v_up, v_right;                                        // set by makevectors

// Set by traceline.
float trace_allsolid, trace_startsolid, trace_fraction;
vector trace_endpos, trace_plane_normal;
float trace_plane_dist;
entity trace_ent;
float trace_inopen, trace_inwater;

entity msg_entity;              // who gets MSG_ONE

// The engine calls these. Pegasus skips one that has no body; other engines need them all.
void() main, StartFrame;
void() PlayerPreThink, PlayerPostThink;
void() ClientKill, ClientConnect, PutClientInServer, ClientDisconnect;
void() SetNewParms, SetChangeParms;
void end_sys_globals;

.float modelindex;
.vector absmin, absmax;         // the box in the level, kept by the engine
.float ltime;                   // a pusher's own clock
.float movetype, solid;
.vector origin;                 // change it with setorigin
.vector oldorigin, velocity, angles, avelocity, punchangle;
.string classname, model;
.float frame, skin, effects;
.vector mins, maxs, size;       // change them with setsize
.void() touch, use, think, blocked;
.float nextthink;
.entity groundentity;
.float health, frags, weapon;
.string weaponmodel;
.float weaponframe, currentammo;
.float ammo_shells, ammo_nails, ammo_rockets, ammo_cells;
.float items, takedamage;
.entity chain;                  // links what findradius found
.float deadflag;
.vector view_ofs;
.float button0, button1, button2;   // attack, unused, jump
.float impulse;
.float fixangle;                // turns a player's view to .angles
.vector v_angle;
.float idealpitch;
.string netname;
.entity enemy;
.float flags, colormap, team, max_health, teleport_time;
.float armortype, armorvalue;
.float waterlevel, watertype;
.float ideal_yaw, yaw_speed;
.entity aiment, goalentity;
.float spawnflags;
.string target, targetname;
.float dmg_take, dmg_save;
.entity dmg_inflictor;
.entity owner;                  // an entity and its owner never collide
.vector movedir;
.string message;
.float sounds;
.string noise, noise1, noise2, noise3;
void end_sys_fields;

float FALSE = 0, TRUE = 1;

float FL_FLY = 1, FL_SWIM = 2, FL_CLIENT = 8, FL_INWATER = 16, FL_MONSTER = 32, FL_GODMODE = 64;
float FL_NOTARGET = 128, FL_ITEM = 256, FL_ONGROUND = 512, FL_PARTIALGROUND = 1024;
float FL_WATERJUMP = 2048, FL_JUMPRELEASED = 4096;

float MOVETYPE_NONE = 0, MOVETYPE_WALK = 3, MOVETYPE_STEP = 4, MOVETYPE_FLY = 5, MOVETYPE_TOSS = 6;
float MOVETYPE_PUSH = 7, MOVETYPE_NOCLIP = 8, MOVETYPE_FLYMISSILE = 9, MOVETYPE_BOUNCE = 10;

float SOLID_NOT = 0, SOLID_TRIGGER = 1, SOLID_BBOX = 2, SOLID_SLIDEBOX = 3, SOLID_BSP = 4;

float CONTENT_EMPTY = -1, CONTENT_SOLID = -2, CONTENT_WATER = -3, CONTENT_SLIME = -4;
float CONTENT_LAVA = -5, CONTENT_SKY = -6;

float DEAD_NO = 0, DEAD_DYING = 1, DEAD_DEAD = 2, DEAD_RESPAWNABLE = 3;
float DAMAGE_NO = 0, DAMAGE_YES = 1, DAMAGE_AIM = 2;
float CHAN_AUTO = 0, CHAN_WEAPON = 1, CHAN_VOICE = 2, CHAN_ITEM = 3, CHAN_BODY = 4;
float ATTN_NONE = 0, ATTN_NORM = 1, ATTN_IDLE = 2, ATTN_STATIC = 3;
float MSG_BROADCAST = 0, MSG_ONE = 1, MSG_ALL = 2, MSG_INIT = 3;

// The boxes that a map's two clip hulls are made for.
vector VEC_HULL_MIN = '-16 -16 -24', VEC_HULL_MAX = '16 16 32';
vector VEC_HULL2_MIN = '-32 -32 -24', VEC_HULL2_MAX = '32 32 64';

// Entities
entity() spawn = #14;
void(entity e) remove = #15;
void(entity e, vector place) setorigin = #2;
void(entity e, vector low, vector high) setsize = #4;
void(entity e, string name) setmodel = #3;
void(entity e) makestatic = #69;
entity(entity after, .string key, string value) find = #18;
entity(vector centre, float radius) findradius = #22;
entity(entity after) nextent = #47;

// Asking about the level
void(vector start, vector end, float nomonsters, entity ignore) traceline = #16;
float(vector place) pointcontents = #41;
float(entity e) checkbottom = #40;
entity() checkclient = #17;
vector(entity shooter, float speed) aim = #44;

// Moving self
float(float yaw, float distance) walkmove = #32;
void(float distance) movetogoal = #67;
float() droptofloor = #34;
void() ChangeYaw = #49;

// Numbers and vectors
float() random = #7;
float(float f) rint = #36;
float(float f) floor = #37;
float(float f) ceil = #38;
float(float f) fabs = #43;
float(vector v) vlen = #12;
vector(vector v) normalize = #9;
float(vector v) vectoyaw = #13;
vector(vector v) vectoangles = #51;
void(vector angle) makevectors = #1;
string(float f) ftos = #26;
string(vector v) vtos = #27;

// Precaching, while the level spawns
string(string name) precache_model = #20;
string(string name) precache_sound = #19;
string(string name) precache_file = #68;
string(string name) precache_model2 = #75;
string(string name) precache_sound2 = #76;
string(string name) precache_file2 = #77;

// What clients see and hear. Each print joins up to eight arguments.
void(...) bprint = #23;
void(...) sprint = #24;         // a client, then text
void(...) centerprint = #73;    // a client, then text
void(entity client, string command) stuffcmd = #21;
void(entity e, float channel, string name, float volume, float attenuation) sound = #8;
void(vector place, string name, float volume, float attenuation) ambientsound = #74;
void(vector place, vector direction, float colour, float count) particle = #48;
void(float style, string pattern) lightstyle = #35;
void(float to, float f) WriteByte = #52;
void(float to, float f) WriteChar = #53;
void(float to, float f) WriteShort = #54;
void(float to, float f) WriteLong = #55;
void(float to, float f) WriteCoord = #56;
void(float to, float f) WriteAngle = #57;
void(float to, string text) WriteString = #58;
void(float to, entity e) WriteEntity = #59;

// The console
void(...) dprint = #25;
void(...) error = #10;          // ends the run
void(...) objerror = #11;       // removes self
void(entity e) eprint = #31;
void() coredump = #28;
void() traceon = #29;
void() traceoff = #30;
float(string name) cvar = #45;
void(string name, string value) cvar_set = #72;
void(string command) localcmd = #46;
void(string map) changelevel = #70;
void(entity client) setspawnparms = #78;

// Two that most later engines have. Test cvar("pr_checkextension") before calling either.
float(string name) checkextension = #99;
void(vector start, vector low, vector high, vector end, float nomonsters, entity ignore) tracebox = #90;

// Only in pegasus: tracebox at the box's true size, whatever the map's hulls.
void(vector start, vector low, vector high, vector end, float nomonsters, entity ignore) tracebox_exact = #800;
