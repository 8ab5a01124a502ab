string a = "never closed;
string b = "C:\quake";
vector c = '1 2 3 4';
float d = 1.2.3;
float e = 1 @ 2;
$frame walk1
float f = $wlak1;
#define PAIR(a, b) a
float g = PAIR(1);
#endif
#error stop here
#ifdef NEVER_ENDED
/* nor is this
