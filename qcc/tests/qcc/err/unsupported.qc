#pragma flag enable qccx
#merge "other.dat"
class monster : entity { float health; };
class flier { virtual void() think = { }; };
accessor list : float { get float length = count; };
__double precise;
void() classes = { local monster m; m.health = 1; };
float(list items) accessors = { return items.length; };
void() wide = { precise = 1; };
void(int a) add = { a = a + a; };
void(int a) convert = { local float b = a; };
void(float *p, float x) read = { x = *p; p = &x; };
void() assembly = { asm { DONE; } };
