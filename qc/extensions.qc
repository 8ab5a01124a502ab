// The builtins of later engines that pegasus has. In another engine, make sure first:
//     if (cvar("pr_checkextension")) if (checkextension("FRIK_FILE")) ...
// What follows "then" may be left out.

// DP_QC_SINCOSSQRTPOW and DP_QC_ASINACOSATANATAN2TAN. Angles are in radians.
float(float angle) sin = #60;
float(float angle) cos = #61;
float(float f) sqrt = #62;
float(float base, float exponent) pow = #97;
float(float f) asin = #471;
float(float f) acos = #472;
float(float f) atan = #473;
float(float y, float x) atan2 = #474;
float(float angle) tan = #475;

// DP_QC_MINMAXBOUND
float(float a, float b, ...) min = #94;
float(float a, float b, ...) max = #95;
float(float low, float f, float high) bound = #96;

// DP_QC_FINDFLOAT, DP_QC_FINDCHAIN, DP_QC_FINDCHAINFLOAT and DP_QC_COPYENTITY
entity(entity after, .float key, float value) findfloat = #98;
entity(entity after, .entity key, entity value) findentity = #98;
entity(.string key, string value, ...) findchain = #402;   // then a field to link by, if not .chain
entity(.float key, float value, ...) findchainfloat = #403;   // then a field to link by, if not .chain
entity(entity from, ...) copyentity = #400;   // then to

// DP_QC_ETOS, DP_QC_CVAR_STRING and DP_QC_SPRINTF
string(entity e) etos = #65;
string(string name) cvar_string = #448;
string(string format, ...) sprintf = #627;

// FRIK_FILE
float FILE_READ = 0, FILE_APPEND = 1, FILE_WRITE = 2;
float(string name, float mode) fopen = #110;                // a handle, or -1
void(float file) fclose = #111;
string(float file) fgets = #112;                            // null after the last line
void(float file, string text, ...) fputs = #113;

// In both FRIK_FILE and FTE_STRINGS. A result is temporary, unless it is from strzone.
float(string text) stof = #81;
vector(string text) stov = #117;
float(string text) strlen = #114;
string(string text, ...) strcat = #115;
string(string text, float start, float length) substring = #116;
string(string text, ...) strzone = #118;
void(string zoned) strunzone = #119;

// FTE_STRINGS
float(string text, string part, ...) strstrofs = #221;   // then start; -1 if it is not there
float(string text, float index) str2chr = #222;
string(float code, ...) chr2str = #223;
string(float letter_case, float letter_colour, float digit_style, string text, ...) strconv = #224;
string(float width, string text, ...) strpad = #225;        // a negative width pads in front
string(string info, string key, string value, ...) infoadd = #226;
string(string info, string key) infoget = #227;
float(string a, string b, ...) strncmp = #228;   // then length, start_a, start_b
float(string a, string b) strcasecmp = #229;
float(string a, string b, float length, ...) strncasecmp = #230;   // then start_a, start_b

// KRIMZON_SV_PARSECLIENTCOMMAND. Define void(string text) SV_ParseClientCommand to get what self types.
void(entity client, string text) clientcommand = #440;      // hands a command to the engine
float(string text) tokenize = #441;
string(float index) argv = #442;

// The rest are here because real mods call them. checkextension offers none of them.

void(entity client, float colours) setcolor = #401;         // shirt * 16 + trousers
void(float number, float type, ...) clientstat = #232;      // then a field
float(string name) particleeffectnum = #335;
void(float effect, vector place, ...) pointparticles = #337;   // then direction, count
void(vector low, vector high, vector speed, float count, float colour) te_particlerain = #409;
void(vector low, vector high, vector speed, float count, float colour) te_particlesnow = #410;
void(vector place, float first_colour, float colours) te_explosion2 = #427;

float(entity e, vector place) getsurfacenearpoint = #438;   // of the world; otherwise -1
string(entity e, float surface) getsurfacetexture = #437;   // "sky" or ""

// Quake's models have no bones, so skel_create gives 0.
float(float model_index) skel_create = #263;
float(float skeleton, entity e, float model_index, float retain, float first, float last) skel_build = #264;
float(float skeleton) skel_get_numbones = #265;
string(float skeleton, float bone) skel_get_bonename = #266;
float(float skeleton, float bone) skel_get_boneparent = #267;
float(float skeleton, string name) skel_find_bone = #268;
vector(float skeleton, float bone) skel_get_bonerel = #269;
vector(float skeleton, float bone) skel_get_boneabs = #270;
void(float skeleton, float bone, vector place) skel_set_bone = #271;
void(float skeleton) skel_delete = #275;

// The 2021 re-release binds its builtins by name. In its prints, {0} stands for the next argument.
void(string text, ...) ex_bprint = #0;
void(entity client, string text, ...) ex_sprint = #0;
void(entity client, string text, ...) ex_centerprint = #0;
void(entity client, string name) ex_localsound = #0;
void(entity client, string text, float choices) ex_prompt = #0;
void(entity client, string text, float impulse_sent) ex_promptchoice = #0;
void(entity client) ex_clearprompt = #0;
float() ex_finaleFinished = #0;
float(entity client) ex_CheckPlayerEXFlags = #0;
float(float distance, vector goal) ex_walkpathtogoal = #0;
