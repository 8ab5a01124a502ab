// More builtins of DarkPlaces, FTE and QSS. They are apart from extensions.qc since mods often
// have functions of their own by these names. What follows "then" may be left out.

// DP_REGISTERCVAR, DP_SV_PRINT, DP_QC_STRFTIME, DP_QC_GETTIME and QSG_CVARSTRING
float(string name, string value, ...) registercvar = #93;   // whether it is new
string(string name) qsg_cvar_string = #103;
float(string name) cvar_type = #495;                        // 1 if it exists
void(string text, ...) print = #339;
string(float local_time, string format, ...) strftime = #478;
float(...) gettime = #519;                                  // seconds since the run began

// DP_SV_BOTCLIENT and DP_SV_DROPCLIENT. A bot moves by its .v_angle, its buttons and .movement.
float CLIENTTYPE_DISCONNECTED = 0, CLIENTTYPE_REAL = 1, CLIENTTYPE_BOT = 2, CLIENTTYPE_NOTACLIENT = 3;
entity() spawnclient = #454;                                // world if the server is full
float(entity client) clienttype = #455;
void(entity client) dropclient = #453;
string(entity e, string key) infokey = #80;
float(entity e, string key) infokeyf = #0;
void(entity client, string key, string value) forceinfokey = #213;

// DP_QC_RANDOMVEC, DP_QC_VECTORVECTORS, DP_QC_LOG, DP_QC_CHANGEPITCH and EXT_BITSHIFT
vector() randomvec = #91;
void(vector direction) vectorvectors = #432;
float(float f, ...) log = #532;                             // then the base
void(entity e) changepitch = #63;                           // to .idealpitch, by .pitch_speed
float(float f, float places) bitshift = #218;
float(float angle) anglemod = #102;
float(float f, float divisor) mod = #245;

// DP_QC_FINDFLAGS, DP_QC_FINDCHAINFLAGS, DP_QC_EDICT_NUM, DP_QC_NUM_FOR_EDICT and FTE_QC_CHECKPVS
entity(entity after, .float key, float bits) findflags = #449;
entity(.float key, float bits, ...) findchainflags = #450;  // then a field to link by, if not .chain
entity(float number) edict_num = #459;
float(entity e) num_for_edict = #512;
float(vector viewpoint, entity e) checkpvs = #240;
float(entity e) wasfreed = #353;
float(string name) isfunction = #607;
void(...) callfunction = #605;                              // the arguments, and last the name

// DP_QC_STRING_CASE_FUNCTIONS, DP_QC_STRREPLACE, DP_QC_TOKENIZEBYSEPARATOR and DP_QC_TOKENIZE_CONSOLE
string(string text) strtolower = #480;
string(string text) strtoupper = #481;
string(string old, string replacement, string text) strreplace = #484;
string(string old, string replacement, string text) strireplace = #485;
string(string text) strtrim = #0;
float(string text, string separator, ...) tokenizebyseparator = #479;
float(string text) tokenize_console = #514;
float(float index) argv_start_index = #515;
float(float index) argv_end_index = #516;

// DP_QC_STRINGBUFFERS
float() buf_create = #460;
void(float buffer) buf_del = #461;
float(float buffer) buf_getsize = #462;
void(float from, float to) buf_copy = #463;
void(float buffer, float first_bytes, float backwards) buf_sort = #464;
string(float buffer, string glue) buf_implode = #465;
string(float buffer, float index) bufstr_get = #466;
void(float buffer, float index, string text) bufstr_set = #467;
float(float buffer, string text, float at_end) bufstr_add = #468;
void(float buffer, float index) bufstr_free = #469;

// DP_TE_STANDARDEFFECTBUILTINS, with te_explosion2 of extensions.qc
void(vector place) te_gunshot = #418;
void(vector place) te_spike = #419;
void(vector place) te_superspike = #420;
void(vector place) te_explosion = #421;
void(vector place) te_tarexplosion = #422;
void(vector place) te_wizspike = #423;
void(vector place) te_knightspike = #424;
void(vector place) te_lavasplash = #425;
void(vector place) te_teleport = #426;
void(entity e, vector start, vector end) te_lightning1 = #428;
void(entity e, vector start, vector end) te_lightning2 = #429;
void(entity e, vector start, vector end) te_lightning3 = #430;
void(entity e, vector start, vector end) te_beam = #431;

// These only draw, and checkextension offers none of them.
void(vector place, vector speed, float count) te_blood = #405;
void(float number, float type, string name) globalstat = #233;
void(entity e, float effect, vector start, vector end) trailparticles = #336;
