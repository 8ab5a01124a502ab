#pragma target fte
#pragma flag enable lo
#define JOIN(a, b) a ## b
class monster { float health; };
accessor list : float { };
union { float a; } both;
enumflags { A, B };
void(__inout float a) swap = {};
float size = sizeof(float);
void() jump = { goto away; };
void() null = { local entity e = __NULL__; };
float whole = 5i;
void(int a) add = { a = a + a; };
void(int a) convert = { local float b = a; };
void(float *p, float x) read = { x = *p; p = &x; };
$modelname player
#if defined(A)
#endif
